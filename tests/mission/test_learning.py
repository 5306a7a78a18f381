"""A second mission behaves differently from the first."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from scout_agent.export.markdown import to_markdown
from scout_agent.journal import events as ev
from scout_agent.sources import store
from tests.rig.analyst import call
from tests.rig.pages import skerrin
from tests.rig.running import assert_backed, of, resume, run

PRICE = "What price did tidal stream projects clear at in the auction?"


async def test_relevant_lessons_reach_the_planner(web, model):
    await run()
    await run("What do tidal power auctions pay?")
    await run("Who bakes the best sourdough?")
    assert [model.analyst.lessons[0] in prompt for prompt in model.prompts("planner")] == [
        False,
        True,
        False,
    ]


async def test_no_memory_neither_recalls_nor_learns(web, model):
    await run(use_memory=False)
    await run()
    await run(use_memory=False)
    assert not any("Lessons" in prompt for prompt in model.prompts("planner"))


@pytest.fixture
async def learned_last_year(web, monkeypatch):
    class Earlier(date):
        @classmethod
        def today(cls):
            return date.today() - timedelta(400)

    with monkeypatch.context() as patch:
        patch.setattr(store, "date", Earlier)
        await run(PRICE, use_model=False)
    web.pages.clear()
    return Earlier.today().isoformat()


async def test_a_finding_is_cited_with_its_age_once_its_page_is_gone(learned_last_year, web):
    mission = await run(PRICE, use_model=False)
    report, markdown = mission.state.report, to_markdown(mission.state.report)
    assert "£172" in markdown and f"recalled, read {learned_last_year}" in markdown
    assert mission.state.status == "partial" and "recalled findings alone" in report.notice
    assert len({source.url for source in report.sources}) == len(report.sources)
    assert_backed(mission.state, mission.journal.folder)
    web.pages += skerrin()
    assert (await resume(mission)).state.status == "done"


async def test_an_old_finding_does_not_answer_a_question_about_now(learned_last_year):
    assert (await run(f"{PRICE} The latest.", use_model=False)).state.report is None


async def test_memory_search_gives_citable_passages(learned_last_year, model):
    model.next("planner", {"steps": [{"question": "Anything?"}]})
    note = call("save_note", passages=["1.1"])
    model.next(
        "executor", ("", [call("memory_search", query="tidal auction price")]), ("Done.", [note])
    )
    state = (await run("Tell me of zebras")).state
    assert state.sources[state.notes[1].quotes[0].source].origin == "memory"


async def test_a_site_that_blocks_sinks_in_later_searches(web):
    web.pages.insert(
        0, replace(web.page("/auctions/2026"), site="wall.example", path="/wall", status=403)
    )
    places = []
    for _ in range(3):
        found = of(await run(PRICE, use_model=False), ev.SourceFound)
        places.append([e.source.url.endswith("/wall") for e in found].index(True))
    assert places[0] < places[-1]
