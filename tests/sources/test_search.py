import asyncio
import multiprocessing
from functools import partial

import pytest

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.pacing import Service, cancel
from scout_agent.settings import Settings
from scout_agent.sources.connectors import search
from scout_agent.sources.fetch import http_client
from scout_agent.sources.workers import Workers
from tests.rig import engines


@pytest.fixture
def workers():
    workers = Workers(1)
    yield workers
    workers.close()


async def find(query, brief=None, **given):
    settings = Settings.load(**given)
    async with http_client(settings) as http:
        return await search.web_search(
            settings, brief or MissionRequest(""), http, None, print
        ).find(query)


def ddgs(workers, lookup, emit=print, seconds=20):
    return search.Ddgs(workers, Service("search", emit, 1), MissionRequest(""), seconds, lookup)


async def test_searxng_is_told_of_sites_and_recency(web):
    hits = await find("Maren Sound array", MissionRequest("", sites=("a.example",), recent="week"))
    assert hits[0].title == "The Maren Sound tidal array"
    assert web.requests[0].query == {
        "q": "Maren Sound array site:a.example",
        "format": "json",
        "time_range": "week",
    }


async def test_tavily_brings_page_text(web):
    hits = await find("Maren Sound array", search="tavily", tavily_api_key="tvly-1")
    assert "17.9 GWh" in hits[0].text
    assert web.requests[0].headers["authorization"] == "Bearer tvly-1"


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("No", 403, "search.formats"),
        ("<html>", 200, "not JSON"),
        ("[1]", 200, "not JSON"),
        ("", 503, "HTTP 503"),
    ],
)
async def test_a_failing_service_says_why(web, body, status, message):
    web.routes["/search"] = lambda seen, exchange: exchange.send(body, status)
    with pytest.raises(SourceError, match=message):
        await find("tidal")


async def test_real_ddgs_against_a_loopback_engine(web, workers):
    hits = await ddgs(workers, partial(engines.loopback_ddgs, f"{web.url}/html/")).find(
        "Maren Sound"
    )
    assert web.address(web.page("/array")) in [hit.url for hit in hits]


async def test_a_refusing_engine_is_retried_and_then_reported_honestly(web, workers):
    web.routes["/html/"] = lambda seen, exchange: exchange.send("", 403)
    events = []
    with pytest.raises(SourceError, match="No results, or the search engines refused"):
        await ddgs(workers, partial(engines.loopback_ddgs, f"{web.url}/html/"), events.append).find(
            "x"
        )
    assert [e.reason for e in events] == ["duckduckgo gave nothing", "yahoo gave nothing"]


async def test_a_search_that_holds_the_gil_is_timed_out(workers):
    (hit,) = await ddgs(workers, engines.hangs_on_the_first_backend, seconds=2).find("x")
    assert (hit.url, hit.title) == ("http://a.example/x", "yahoo")


async def test_stopping_kills_a_search_that_hangs(workers):
    before = set(multiprocessing.active_children())
    finding = asyncio.create_task(ddgs(workers, engines.hangs_on_the_first_backend).find("x"))
    await asyncio.sleep(1.5)
    (worker,) = set(multiprocessing.active_children()) - before
    await cancel(finding)
    workers.close()
    await asyncio.to_thread(worker.join, 5)
    assert not worker.is_alive()


async def test_calls_past_the_rate_limit_queue_in_view():
    events, made = [], []

    async def attempt():
        made.append(1)

    service = Service("model", events.append, at_once=9, rpm=2)
    calls = [asyncio.create_task(service.call(attempt)) for _ in range(3)]
    await asyncio.sleep(0.3)
    await cancel(*calls)
    assert len(made) == 2 and isinstance(events[0], ev.Waiting) and events[0].seconds > 59
