"""The part of a ddgs search that runs in a worker process, which should import little else."""

import os
from importlib import import_module
from types import SimpleNamespace

from scout_agent.errors import SourceError

NO_REGION = "wt-wt"  # so that the query's own language decides
SECONDS = 5


class Result(SimpleNamespace):
    """In place of the library's own, which decodes an address at every step, and so breaks it."""


def load() -> None:
    import_module("ddgs.engines")


def look_up(query: str, backend: str, timelimit: str | None, count: int) -> list[object]:
    """The engine is asked directly, since the library's front door also reorders the hits."""
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    if backend not in ENGINES["text"]:
        raise SourceError("not in this version of ddgs")
    engine = type(backend, (ENGINES["text"][backend],), {"result_type": Result})
    try:
        searcher = engine(proxy=os.environ.get("DDGS_PROXY"), timeout=SECONDS)
        results = searcher.search(query, region=NO_REGION, timelimit=timelimit)
    except TimeoutException:
        raise SourceError("no answer") from None
    except DDGSException:
        raise SourceError("no connection") from None
    except Exception as error:  # noqa: BLE001 - an engine's page changes without warning
        raise SourceError(f"its page was not understood: {type(error).__name__}") from None
    # A refusal and a CAPTCHA give no results too.
    return [vars(result) for result in results or []][:count]
