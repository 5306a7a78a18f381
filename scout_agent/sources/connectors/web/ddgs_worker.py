"""The part of a ddgs search that runs in a worker process, which should import little else."""

from importlib import import_module

from scout_agent.errors import SourceError


def load() -> None:
    import_module("ddgs.ddgs")


def look_up(query: str, backend: str, timelimit: str | None, count: int) -> list[object]:
    from ddgs import DDGS
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    if backend not in ENGINES["text"]:
        # ddgs would send the query to engines of its own choice instead.
        raise SourceError("not in this version of ddgs")
    try:
        return list(DDGS().text(query, timelimit=timelimit, max_results=count, backend=backend))
    except TimeoutException:
        raise SourceError("no answer") from None
    except DDGSException as error:
        # It says this of a refusal and of a CAPTCHA too.
        if "No results" in str(error):
            return []
        raise SourceError("no connection") from None
