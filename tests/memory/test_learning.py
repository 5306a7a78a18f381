"""Whole missions: the second behaves differently for what the first one taught."""

from scout_agent.journal import events as ev
from scout_agent.journal.brief import Brief
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from tests.rig.model import refusal
from tests.rig.pages import GOAL


async def run(goal=GOAL, settings=None, **options):
    mission = Mission.start(Brief(goal, **options), settings or Settings.load())
    await mission.run()
    return mission


async def test_a_lesson_reaches_the_planner_of_a_related_mission_only(web, model):
    for goal in (GOAL, "What does tidal power cost?", "How is sourdough baked?"):
        await run(goal)
    [lesson] = model.analyst.lessons
    assert [lesson in prompt for prompt in model.prompts("planner")] == [False, True, False]


async def test_a_finding_is_cited_with_its_date_after_its_page_is_gone(web, model):
    first = (await run()).state
    web.pages = []
    report = (await run()).state.report
    assert {source.origin for source in report.sources} == {"memory"}
    assert (
        {(f.url, f.retrieved, f.quote) for f in first.findings}
        >= {
            (report.sources[c.n - 1].url, report.sources[c.n - 1].retrieved, quote.text)
            for claim in report.claims
            for c in claim.citations
            for quote in c.quotes
        }
        != set()
    )


async def test_a_site_that_failed_sinks_in_the_next_search(web, model):
    blocked = web.page("/articles/seals")
    web.hits = lambda query: [blocked, web.page("/monitoring"), web.page("/array")]

    async def first_hit():
        events = (await run()).journal.events
        found = (e.source for e in events if isinstance(e, ev.SourceFound))
        return next(source.url for source in found if source.origin == "web")

    assert await first_hit() == web.address(blocked)
    assert await first_hit() != web.address(blocked)


async def test_another_machine_finishes_a_mission(web, model, mongo_uri, tmp_path):
    one, two = (Settings.load(home=tmp_path / name, mongodb_uri=mongo_uri) for name in "12")
    model.always["writer"] = refusal(402, "No credit", "insufficient_quota_error")
    begun = (await run(settings=one)).state
    assert begun.status == "partial"
    del model.always["writer"]
    ended = await Mission.resume(begun.id, two).run()
    assert (ended.status, ended.notes) == ("done", begun.notes)
    assert Mission.resume(begun.id, one).state.report == ended.report
