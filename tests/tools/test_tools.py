import asyncio
import json
from dataclasses import replace

import pytest

from scout_agent.journal import events as ev
from scout_agent.journal.plan import Step
from scout_agent.llm.reply import ToolCall
from scout_agent.sources.access import Secrets
from scout_agent.tools.showing import best_unseen, laid_out
from scout_agent.workflows.stages import step as steps
from scout_agent.workflows.stages.budget import Budget
from scout_agent.workflows.stages.run import open_run
from tests.rig.analyst import passages_in
from tests.rig.pages import Page
from tests.rig.running import of, start


@pytest.fixture
async def tools(web, monkeypatch):
    monkeypatch.setenv("SCOUT_WIKIPEDIA_URL", f"{web.url}/w/api.php")
    mission = start(f"See {web.url}/given.", use_model=False)
    surroundings = (mission.settings, mission.library, Budget(mission.state.request), Secrets())
    async with open_run(mission.journal, *surroundings) as run:
        toolbox = steps.toolbox_for(run, Step(1, "tidal power"))

        async def use(name, **arguments):
            (seen,) = await toolbox.dispatch([ToolCall("1", name, json.dumps(arguments))])
            context = toolbox.context
            labels = seen.passages or await best_unseen(context, context.searches[-1:])
            context.shown.update(labels)
            passages = laid_out(labels, run.searcher.store, run.state.sources)
            return replace(seen, text=f"{passages}\n{seen.summary}\n{seen.text}{seen.links}")

        use.mission, use.toolbox = mission, toolbox
        yield use
    mission.close()


def label_of(words, seen):
    return next(label for label, text in passages_in(seen.text) if words in text)


async def test_a_note_points_only_at_what_was_shown(tools):
    label = label_of("£172", await tools("web_search", query="tidal auction price"))
    assert not (await tools("save_note", passages=["9.9"])).ok and not tools.mission.state.notes
    assert (await tools("save_note", passages=f"[{label}], 9.9, {label}")).ok
    (note,) = tools.mission.state.notes.values()
    assert note.quotes[0].text.startswith("Tidal stream projects cleared")


async def test_a_focus_reaches_the_whole_page_and_reading_goes_on(tools, web):
    filler = [
        f"Paragraph {n} of the long report tells of harbour matters at some length. " * 4
        for n in range(80)
    ]
    web.pages.append(
        Page(
            "long.example", "/given", "Long", "\n".join([*filler, "The quokka census found nine."])
        )
    )
    assert (
        "quokka census"
        in (await tools("fetch_page", source=f"{web.url}/given", focus="quokka")).text
    )
    later = await tools("fetch_page", source="1", after="1.50")
    assert [label for label, _ in passages_in(later.text)][:2] == ["1.51", "1.52"]
    assert len(later.text) < 12_000 and len(web.asked("/given")) == 1


async def test_no_address_can_be_composed(tools, web):
    body = "<p>" + "Tidal words fill this page to a useful length. " * 9
    link = f'<html><body><article>{body}See the <a href="/array">array</a> page.</p></article>'
    web.routes["/given"] = lambda seen, exchange: exchange.send(link)
    assert (
        f"{web.url}/array"
        in (await tools("fetch_page", source=f"{web.url}/given", focus="array")).text
    )
    for address in (f"{web.url}/array?notes=secret", f"{web.url}/secret", "file:///etc/hostname"):
        assert not (await tools("fetch_page", source=address)).ok
    await tools("fetch_page", source=f"{web.url}/given?utm_source=secret")
    assert (await tools("fetch_page", source=f"{web.url}/array")).ok
    assert "secret" not in str(web.requests)


async def test_bad_calls_come_back_as_observations_in_order(tools, web):
    web.search_delay = 0.3
    calls = [
        ("web_search", '{"query": "tidal"}'),
        ("web_search", '{"query": " Tidal"}'),
        ("rm", "{}"),
        ("calculator", "{oops"),
        ("calculator", '{"expression": "1+1"}'),
    ]
    seen = await tools.toolbox.dispatch([ToolCall("1", *call) for call in calls])
    assert [observation.ok for observation in seen] == [True, False, False, False, True]
    assert "already tried" in seen[1].summary and "no such tool" in seen[2].summary
    assert {event.call for event in of(tools.mission, ev.ToolReturned)} == {1, 2, 3, 4, 5}


async def test_wikipedia_is_read_like_any_source(tools, web):
    seen = await tools("wikipedia", query="Maren Sound array")
    assert "§ Output" in seen.text and "17.9 GWh" in seen.text
    assert tools.mission.state.sources[1].url == f"{web.url}/wiki/The_Maren_Sound_tidal_array"
    assert web.requests[0].headers["user-agent"].startswith("Scout/")


async def test_wikipedias_refusal_reaches_the_model_and_the_trace(tools, web):
    web.routes["/w/api.php"] = lambda seen, exchange: exchange.send("Go away", 403, "text/plain")
    assert "HTTP 403" in (await tools("wikipedia", query="tides")).text
    assert not of(tools.mission, ev.ToolReturned)[0].ok


async def test_walls_and_shells_are_never_evidence(tools, web):
    web.pages[:] = [web.page(path) for path in ("/tidal", "/articles/seals", "/monitoring")]
    seen = await tools("web_search", query="live tidal auction prices, effects on seals")
    state = tools.mission.state
    assert len(state.unreadable) == 2
    assert not {int(label.split(".")[0]) for label, _ in passages_in(seen.text)} & set(
        state.unreadable
    )


async def test_reprints_are_one_source_and_the_original_is_preferred(tools, web):
    story = web.page("/array")
    copies = [
        replace(story, site=f"{n}.example", path=f"/{n}", published="2026-03-01") for n in "ab"
    ]
    web.pages[:] = [*copies, story]
    await tools("web_search", query="Maren Sound")
    await asyncio.gather(*(tools.toolbox.context.searcher.store.read(n, 1) for n in (1, 2, 3)))
    seen = await tools("web_search", query="Maren Sound tidal array")
    original = seen.text.partition("\n\nSource")[0]
    assert seen.text.count("17.9 GWh") == 1 and "17.9 GWh" in original
    assert "published 2026-02-11" in original


async def test_tracking_suffixes_do_not_make_more_sources(tools, web):
    results = [
        {"url": f"{web.url}/array?{suffix}", "title": "A"}
        for suffix in ("utm_source=a", "fbclid=b", "gclid=c")
    ]
    web.routes["/search"] = lambda seen, exchange: exchange.send({"results": results})
    await tools("web_search", query="Maren Sound")
    assert len(tools.mission.state.sources) == len(web.asked("/array")) == 1
