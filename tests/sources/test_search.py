import asyncio
import multiprocessing
from functools import partial
from typing import get_args
from urllib.parse import quote

import pytest

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.pacing import cancel
from scout_agent.settings import Settings
from scout_agent.sources.connectors import registry
from scout_agent.sources.connectors.web import ddgs, ddgs_worker
from tests.rig import engines
from tests.rig.services import KEY
from tests.sources.connecting import connected

QUERY = "Maren Sound array"
PAID = ["tavily", "brave", "exa", "serper"]


async def find(settings, query=QUERY, **options):
    async with connected(settings, **options) as session:
        return await session.web.search(query)


def test_every_choice_of_service_has_a_connector():
    choices = get_args(Settings.model_fields["search"].annotation)
    assert set(choices) == set(registry.SEARCH_SERVICES)


@pytest.mark.parametrize("name", ["searxng", *PAID])
async def test_a_service_finds_pages_that_open(services, name):
    async with connected(services.settings(name)) as session:
        best, *_ = await session.web.search(QUERY)
        assert best.title == "The Maren Sound tidal array"
        assert best.snippet and "<" not in best.snippet
        assert best.published == ("2025-06-01" if name in ("brave", "exa") else "")
        assert "17.9 GWh" in (await session.web.open(best)).text
        assert await session.web.search("xyzzy") == []
    assert bool(services.asked("/array")) == (name not in ("tavily", "exa"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("searxng", {"q": f"{QUERY} site:a.example", "time_range": "week"}),
        ("brave", {"q": f"{QUERY} site:a.example", "freshness": "pw"}),
        ("serper", {"q": f"{QUERY} site:a.example", "tbs": "qdr:w"}),
        ("tavily", {"include_domains": ["a.example"], "time_range": "week"}),
        ("exa", {"includeDomains": ["a.example"]}),
    ],
)
async def test_a_service_is_told_of_sites_and_recency(services, name, expected):
    options = {"sites": ("a.example",), "exclude_sites": ("b.a.example",), "recent": "week"}
    await find(services.settings(name), **options)
    (seen,) = services.requests
    assert expected.items() <= (seen.json if seen.body else seen.query).items()


@pytest.mark.parametrize("name", PAID)
@pytest.mark.parametrize("fault", ["is out of credit", "refused its key"])
async def test_a_service_without_credit_or_key_is_asked_once(services, name, fault):
    key = KEY
    if fault == "is out of credit":
        services.credit = 0
    else:
        key = "a-wrong-key"
    async with connected(services.settings(name, **{f"{name}_api_key": key})) as session:
        for _ in range(2):
            with pytest.raises(SourceError, match=f"{name.title()} {fault}"):
                await session.web.search(QUERY)
    assert len(services.requests) == 1


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("No", 403, "search.formats"),
        ("<html>", 200, "not JSON"),
        ("[1]", 200, "not JSON"),
        ("", 503, "HTTP 503"),
        ({"error": {"message": f"Bad\x1b query for {KEY}"}}, 400, r"400 \(Bad query for \*\*\*\)"),
    ],
)
async def test_a_failing_service_says_why(services, body, status, message):
    services.routes["/searxng/search"] = lambda seen, exchange: exchange.send(body, status)
    with pytest.raises(SourceError, match=message):
        await find(services.settings())


async def test_a_long_pause_is_not_waited_for_and_is_kept(services):
    services.routes["/exa/search"] = lambda _, exchange: exchange.send(
        "", 429, headers={"Retry-After": "100"}
    )
    async with connected(services.settings("exa")) as session:
        for message in ("a pause of 100 s", "rate limit is reached"):
            with pytest.raises(SourceError, match=message):
                await session.web.search(QUERY)
    assert len(services.requests) == 1


async def test_a_key_does_not_follow_a_redirect(services):
    elsewhere = {"Location": f"http://127.0.0.2:{services.port}/array"}
    services.routes["/exa/search"] = lambda _, exchange: exchange.send("", 307, headers=elsewhere)
    with pytest.raises(SourceError, match="HTTP 307"):
        await find(services.settings("exa"))
    assert not services.asked("/array")


async def test_rows_of_any_shape_are_passed_over(services):
    rows = [
        None,
        3,
        {"url": None},
        {"url": "javascript:x"},
        {"url": "http://a.example", "title": 1},
    ]
    services.routes["/searxng/search"] = lambda _, exchange: exchange.send({"results": rows})
    assert [hit.url for hit in await find(services.settings())] == ["http://a.example"]


async def test_a_query_too_long_for_brave_is_cut_and_told(services):
    async with connected(services.settings("brave")) as session:
        assert await session.web.search(QUERY + " tide" * 90)
    assert "cut to the 50 words" in session.notices[0]


async def test_searxng_names_its_blocked_engines(services):
    services.silent_engines = [["google", "CAPTCHA"]]
    async with connected(services.settings()) as session:
        with pytest.raises(SourceError, match=r"engines did not answer \(google: CAPTCHA\)"):
            await session.web.search("xyzzy")
        assert await session.web.search(QUERY) and await session.web.search("tidal seals")
    assert session.notices == ["SearXNG answers without one of its engines (google: CAPTCHA)."]


def wikipedia_at(services, **more):
    return services.settings(wikipedia_url=f"{services.url}/w/api.php", **more)


async def test_wikimedia_gets_the_contact_and_three_requests_at_once(services):
    services.search_delay = 0.05
    async with connected(wikipedia_at(services, contact="me@a.example")) as session:
        wikipedia = session.named["Wikipedia"]
        hit = (await wikipedia.search(QUERY))[0]
        work = [wikipedia.search(QUERY) for _ in range(5)] + [wikipedia.open(hit) for _ in range(5)]
        *_, article = await asyncio.gather(*work)
    assert "17.9 GWh" in article.text and not session.notices
    assert services.most_at_once["wikimedia"] == 3


async def test_the_contact_goes_to_wikimedia_alone(services):
    away = {"Location": f"{services.url}/array"}
    services.routes["/wiki/Away"] = lambda _, exchange: exchange.send("", 302, headers=away)
    async with connected(wikipedia_at(services, contact="me@a.example")) as session:
        await session.reader.open(f"{services.url}/wiki/Away")
        covers = session.reader.network.wikimedia.covers
    assert [seen.headers["user-agent"] for seen in services.requests] == [
        "Scout/0.3 (me@a.example)",
        "Scout/0.3 (research agent)",
    ]
    assert covers("https://de.wikipedia.org/wiki/A") and covers("https://upload.wikimedia.org/a")
    assert not covers("https://notwikipedia.org/wiki/A")


async def test_wikimedias_refusal_is_explained_once(services):
    async with connected(wikipedia_at(services)) as session:
        for _ in range(2):
            with pytest.raises(SourceError, match="HTTP 403"):
                await session.named["Wikipedia"].search(QUERY)
        with pytest.raises(SourceError, match="HTTP 403"):
            await session.reader.open(f"{services.url}/wiki/The_Maren_Sound_tidal_array")
    (notice,) = session.notices
    assert "Set SCOUT_CONTACT" in notice and len(services.asked("/w/api.php")) == 1


async def test_look_ups_past_wikimedias_limit_are_refused_without_a_wait(web):
    async with connected({"wikipedia_url": f"{web.url}/w/api.php"}) as session:
        look_ups = [session.named["Wikipedia"].search(QUERY) for _ in range(12)]
        outcomes = await asyncio.gather(*look_ups, return_exceptions=True)
    assert [type(outcome) is list for outcome in outcomes] == [True] * 10 + [False] * 2
    assert "rate limit" in str(outcomes[-1]) and "SCOUT_CONTACT" in session.notices[0]
    assert not any(isinstance(event, ev.Waiting) for event in session.events)


async def test_an_article_without_a_page_is_read_through_the_api(web):
    async with connected({"wikipedia_url": f"{web.url}/w/api.php"}) as session:
        wikipedia = session.named["Wikipedia"]
        article = await wikipedia.open((await wikipedia.search(QUERY))[0])
    assert "17.9 GWh" in article.text and "==" not in article.text
    assert "without its tables (HTTP 404)" in session.notices[0]


@pytest.fixture
def keyless(services, monkeypatch):
    """The real ddgs, which must never be run without this."""
    monkeypatch.setattr(ddgs, "AT_ONCE", 1)
    monkeypatch.setattr(ddgs, "HEAD_START", 20)
    monkeypatch.setattr(ddgs_worker, "look_up", partial(engines.loopback_ddgs, services.url))
    return {"search": "ddgs"}


async def test_a_blocked_engine_is_passed_over_in_later_missions_too(services, keyless):
    services.engines["duckduckgo"] = "blocked"
    async with connected(keyless) as session:
        found = await asyncio.gather(*(session.web.search(QUERY) for _ in range(24)))
    assert {hits[0].url for hits in found} == {services.address(services.page("/array"))}
    (notice,) = session.notices
    assert "yahoo in place of duckduckgo" in notice
    assert await find(keyless) and len(services.asked("/engines/duckduckgo")) == 1


async def test_when_every_engine_refuses_the_error_says_so(services, keyless):
    services.engines = dict.fromkeys(ddgs.BACKENDS, "blocked")
    with pytest.raises(SourceError, match=r"search engines refused .*startpage: no results, or"):
        await find(keyless)


async def test_an_engine_that_holds_the_gil_is_overtaken_and_killed(keyless, monkeypatch):
    monkeypatch.setattr(ddgs, "BACKENDS", ("duckduckgo", "yahoo"))
    monkeypatch.setattr(ddgs, "HEAD_START", 0.3)
    monkeypatch.setattr(ddgs_worker, "look_up", engines.hangs_on_the_first_backend)
    before = set(multiprocessing.active_children())
    async with connected(keyless) as session:
        await session.web.prepare()
        while not (workers := set(multiprocessing.active_children()) - before):
            await asyncio.sleep(0.01)
        (hit,) = await session.web.search("x")
    assert (hit.url, hit.title) == ("http://a.example/x", "yahoo")
    await assert_ended(workers)


async def test_stopping_kills_a_search_that_hangs(services, keyless):
    services.engines["duckduckgo"] = "hanging"
    before = set(multiprocessing.active_children())
    finding = asyncio.create_task(find(keyless))
    while not services.requests:
        await asyncio.sleep(0.02)
    workers = set(multiprocessing.active_children()) - before
    await cancel(finding)
    await assert_ended(workers)


async def assert_ended(workers):
    (worker,) = workers
    async with asyncio.timeout(5):
        while worker in multiprocessing.active_children():
            await asyncio.sleep(0.02)


async def test_keyless_hits_keep_their_addresses_and_their_order(services, keyless):
    addresses = [
        "https://a.example/view?id=7&lang=de",
        "https://a.example/Annual%20Report%2B2024%25.pdf",
        "https://en.wikipedia.org/wiki/C%2B%2B",
    ]
    links = [f"//duckduckgo.com/l/?uddg={quote(a, safe='')}&amp;rut=1" for a in addresses]
    page = "".join(
        f'<div class="body"><h2>A</h2><a href="{link}">B</a></div>'
        for link in [*links, "https://b.example/a%20b?c=%26"]
    )
    services.routes["/engines/duckduckgo"] = lambda _, exchange: exchange.send(page)
    assert [hit.url for hit in await find(keyless)] == [*addresses, "https://b.example/a%20b?c=%26"]
    assert services.requests[0].query["l"] == "wt-wt"


async def test_a_free_serper_key_is_sent_plain_words(services):
    services.is_free = True
    async with connected(services.settings("serper"), sites=("a.example", "b.example")) as session:
        assert await session.web.search(f'"{QUERY}"') and await session.web.search(QUERY)
    sent = [seen.json["q"] for seen in services.requests]
    assert sent[1:] == [f"{QUERY} a.example b.example"] * 2 and len(session.notices) == 1


async def test_a_query_too_long_for_wikipedia_is_cut_between_words(web):
    async with connected({"wikipedia_url": f"{web.url}/w/api.php"}) as session:
        assert await session.named["Wikipedia"].search(QUERY + " tide" * 76)
    assert web.requests[0].query["srsearch"] == QUERY + " tide" * 56
    assert "300 characters" in session.notices[0]
