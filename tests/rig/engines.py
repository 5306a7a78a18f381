"""Stand-ins for ddgs's look-up; they run in Scout's worker processes."""

import re

from scout_agent.sources.connectors.web.ddgs_worker import look_up


def loopback_ddgs(url, query, backend, timelimit, count):
    """The real library, left with one engine, which is pointed at the rig.

    It bears the backend's name but is always DuckDuckGo's: the others have fixed addresses.
    """
    from ddgs.engines import ENGINES
    from ddgs.engines.duckduckgo import Duckduckgo

    for table in ENGINES.values():
        table.clear()
    ENGINES["text"][backend], Duckduckgo.search_url = Duckduckgo, f"{url}/engines/{backend}"
    return look_up(query, backend, timelimit, count)


def hangs_on_the_first_backend(query, backend, timelimit, count):
    if backend == "duckduckgo":
        re.match(r"(a*)*b", "a" * 99)  # holds the GIL
    return [{"href": "http%3A%2F%2Fa.example%2Fx", "title": backend}]
