"""A refresh: the current version against today's pages, edited where they differ.

read the cited pages again ─┬─ compare ─ edit ─ judge the edits ─ lead with what changed
repeat the searches ────────┘      └─ with no difference, no model is asked
"""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scout_agent.checking.changes import flat, stands_in
from scout_agent.journal import events as ev
from scout_agent.journal.plan import Objection, Step
from scout_agent.journal.state import AgentState
from scout_agent.pacing import in_thread
from scout_agent.report.citing import holds, joined, lines_of
from scout_agent.report.draft import from_report, statements_of
from scout_agent.report.evidence import Quote
from scout_agent.report.marks import notes_behind
from scout_agent.report.report import Change, Report
from scout_agent.sources.searcher import Found
from scout_agent.tools.notes import keep
from scout_agent.tools.reading import PAGES_READ
from scout_agent.workflows import digest
from scout_agent.workflows.stages.changes import led_by_changes
from scout_agent.workflows.stages.comparing import Outcome, carry_over
from scout_agent.workflows.stages.inheriting import inherit, take_over, was_edited
from scout_agent.workflows.stages.mending import mend
from scout_agent.workflows.stages.publishing import compose, publish
from scout_agent.workflows.stages.remembering import learn, prepare_sources
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.stages.step import queries_of, toolbox_for

NEWS_A_STEP = 6  # passages
NEWS = "These notes are new since you wrote it. Work in what changes or adds to the answer: "


async def refresh(run: Run) -> None:
    state = run.state
    await prepare_sources(run)
    line = await _line(run)
    run.journal.enter("research")
    await take_over(run)
    assert state.inherited and state.inherited.report
    earlier, failure = state.inherited.report, ""
    async with run.budget.research():
        _, failure = await asyncio.gather(inherit(run), _search_again(run, line))
    outcomes = await carry_over(run, statements_of(from_report(earlier)))
    news = await _news(run, outcomes)
    async with run.budget.writing():
        keep(run.journal, 0, news)
        notes = notes_behind(news, state.notes)
        named = ", ".join(f"n{number}" for number in notes)
        await mend(
            run, [Objection(NEWS + named)] if news and earlier.mode == "model" else [], notes
        )
    report, shortfalls = compose(
        run, [] if state.has_edits_to("mend") else _unworded(outcomes, news)
    )
    outcomes = [o for o in outcomes if o.today.kind != "code"] + list(
        _new_claims(report, news, state)
    )
    lasting = next((m.report.missing for m in line if m.report and m.request.kind != "refresh"), "")
    shortfalls += filter(None, [lasting, failure, run.budget.reached()])
    publish(run.journal, *led_by_changes(report, outcomes, line[0].started, state, shortfalls))
    await learn(run)


async def _line(run: Run) -> list[AgentState]:
    """The missions that this one builds on, the latest first, back to a first one or a refresh."""
    line = [(await in_thread(run.library.load, run.state.request.parent))[0]]
    while line[-1].request.kind in ("ask", "restore"):
        line.append((await in_thread(run.library.load, line[-1].request.parent))[0])
    return line


async def _search_again(run: Run, line: Sequence[AgentState]) -> str:
    """The same queries, so that a difference comes from the sources. Only new pages are read.

    Returns why a search failed, if one did.
    """
    state, searcher = run.state, run.searcher
    known = {source.url for mission in line for source in mission.sources.values()}
    if state.plan != "settled":
        for number, step in enumerate(_earlier_steps(line), 1):
            run.journal.emit(ev.StepPlanned(replace(step, id=number)))
        run.journal.emit(ev.PlanSettled())

    def is_new(number: int) -> bool:
        source = state.sources[number]
        return was_edited(source, line[0].started) if source.is_local else source.url not in known

    async def search(step: Step, query: str) -> Found:
        found = await searcher.search(query, step.id, searcher.policy.may_query_web(step), pages=0)
        new = filter(is_new, list(found.hits)[:PAGES_READ])
        await asyncio.gather(*(asyncio.shield(searcher.store.read(n, step.id)) for n in new))
        return found

    steps = [entry.step for entry in state.steps.values()]
    searches = await asyncio.gather(*(search(s, query) for s in steps for query in s.queries))
    for step in state.steps_with("pending"):
        run.journal.emit(ev.StepFinished(step.id, "done"))
    return searcher.failure(searches)


def _earlier_steps(line: Sequence[AgentState]) -> Iterator[Step]:
    for mission in (mission for mission in reversed(line) if mission.is_version):
        for step in mission.steps_with("done", "failed"):
            # Such a query was written in sight of private text, if there was any.
            is_exposed = step.needs or step.origin == "critic" or not mission.request.uses_web
            origin = "replan" if is_exposed else step.origin
            yield replace(step, queries=tuple(queries_of(step, mission)), needs=(), origin=origin)


async def _news(run: Run, outcomes: Sequence[Outcome]) -> list[Quote]:
    """What bears on the research in today's pages, and stood in none that the thread has read."""
    state, store = run.state, run.searcher.store
    assert state.inherited
    earlier = {source.id: store.text(source.id) for source in state.inherited.sources}
    texts = set(earlier.values())
    today = [n for n in store.current() if n not in earlier and store.text(n) not in texts]
    if not today:
        return []
    quoted = [quote.text for outcome in outcomes for quote in outcome.today.quotes]
    quoted += (outcome.change.new_quote for outcome in outcomes)
    seen = "\n".join(map(flat, [*texts, *quoted]))
    news: list[Quote] = []
    for step in (entry.step for entry in state.steps.values()):
        context = toolbox_for(run, step).context
        ranked = await store.rank(" ".join([step.question, *step.queries]), dict.fromkeys(today, 1))
        bearing = (n for n, _ in ranked if digest.coverage(context, [n]) >= digest.LEAST_COVERAGE)
        found: list[Quote] = []
        for passage in map(store.quote, bearing):
            lines = (line for line in lines_of(passage) if not stands_in(flat(line.text), seen))
            found += joined(lines, [passage])
            if len(found) >= NEWS_A_STEP:
                break
        news += found
    return list(dict.fromkeys(news))


def _unworded(outcomes: Sequence[Outcome], news: list[Quote]) -> list[Quote]:
    """Where no model edits the report, today's words are added as quotes, and so stay watched."""
    changed = (o.today for o in outcomes if o.change.kind == "changed")
    return [*(quote for s in changed if s.verdict == "unsupported" for quote in s.quotes), *news]


def _new_claims(report: Report, news: list[Quote], state: AgentState) -> Iterator[Outcome]:
    for claim in report.claims:
        if quote := next((q for q in claim.quotes if any(holds(new, q) for new in news)), None):
            url = state.sources[quote.source].url
            alone = replace(claim, text=claim.in_context, row="", column="")
            yield Outcome(Change("new", alone.text, url, new_quote=quote.text), claim, (alone,))
