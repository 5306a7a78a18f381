"""Stand-ins for ddgs's look-up; they run in Scout's worker processes."""

import re

from scout_agent.sources.connectors.search import ask_ddgs


def loopback_ddgs(url, query, backend, timelimit):
    """The real library, left with one engine, which is pointed at the rig."""
    from ddgs.engines import ENGINES
    from ddgs.engines.duckduckgo import Duckduckgo

    for table in ENGINES.values():
        table.clear()
    ENGINES["text"]["duckduckgo"], Duckduckgo.search_url = Duckduckgo, url
    return ask_ddgs(query, backend, timelimit)


def hangs_on_the_first_backend(query, backend, timelimit):
    if backend == "duckduckgo":
        re.match(r"(a*)*b", "a" * 99)  # holds the GIL
    return [{"href": "http%3A%2F%2Fa.example%2Fx", "title": backend}]
