"""A refresh: an earlier report's claims against today's pages, leading today's report."""

from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.journal.plan import Step
from scout_agent.pacing import in_thread
from scout_agent.report.blocks import label
from scout_agent.report.report import Report, assemble
from scout_agent.text.wording import count
from scout_agent.workflows.stages.changes import changes_section
from scout_agent.workflows.stages.comparing import Comparison
from scout_agent.workflows.stages.drafting import write_and_review
from scout_agent.workflows.stages.publishing import compose, mark_partial, publish
from scout_agent.workflows.stages.remembering import learn, prepare_sources, recall
from scout_agent.workflows.stages.research import research
from scout_agent.workflows.stages.run import Run

NOT_COMPARED = "The time limit was reached before the two reports were compared."


async def refresh(run: Run) -> None:
    await prepare_sources(run)
    await recall(run)
    await _take_over_plan(run)
    await research(run)
    critique = await write_and_review(run) if run.state.notes else None
    today = compose(run.state)
    report = mark_partial(today, [NOT_COMPARED])
    async with run.budget.writing():
        report = await _lead_with_changes(today, run)
    publish(run.journal, report)
    if critique and critique not in run.state.critiques:
        run.journal.emit(critique)
    await learn(run)


async def _take_over_plan(run: Run) -> None:
    """The same questions and queries, so that a difference comes from the sources."""
    if run.state.plan == "settled":
        return
    line = [(await in_thread(run.library.load, run.state.request.parent))[0]]
    while line[-1].request.kind in ("ask", "restore"):
        line.append((await in_thread(run.library.load, line[-1].request.parent))[0])
    steps: list[Step] = []
    for mission in filter(lambda earlier: earlier.is_version, reversed(line)):
        offset = max((step.id for step in steps), default=0)
        for step in mission.steps_with("done", "failed"):
            origin = "replan" if step.origin == "critic" else step.origin
            needs = () if offset else step.needs
            steps.append(replace(step, id=step.id + offset, needs=needs, origin=origin))
    for step in steps or [Step(1, run.state.request.goal)]:
        run.journal.emit(ev.StepPlanned(step))
    first = line[-1].frame
    run.journal.emit(ev.PlanFramed(first.title, first.language, first.assumption))
    run.journal.emit(ev.PlanSettled())


async def _lead_with_changes(today: Report, run: Run) -> Report:
    comparison = await _comparison(run)
    outcomes = await comparison.outcomes(today, run.judge)
    sections = list(today.sections)
    if sections and not sections[0].heading.text:
        sections[0] = replace(sections[0], heading=label(comparison.labels.todays_report))
    changes = changes_section(outcomes, comparison.earlier.started[:10], comparison.labels)
    whole = assemble(today.title, [changes, *sections], run.state.sources)
    report = replace(
        today,
        sections=whole.sections,
        sources=whole.sources,
        changes=tuple(outcome.change for outcome in outcomes),
        change_sections=1,
    )
    causes = []
    if unread := sum(outcome.is_unread for outcome in outcomes):
        causes.append(f"A page could not be read, so {count(unread, 'claim')} went unchecked.")
    if run.judge.failure:
        causes.append(f"Edited pages were compared without a model. {run.judge.failure}")
    return mark_partial(report, causes)


async def _comparison(run: Run) -> Comparison:
    """A refresh that ended before it compared anything has reported nothing, and is passed over."""
    earlier = run.state
    while True:
        folder = await in_thread(run.library.folder, earlier.request.parent)
        earlier, _ = await in_thread(folder.load)
        if earlier.report and NOT_COMPARED not in earlier.report.missing:
            return Comparison(earlier, earlier.report, folder, run.searcher.store, run.state)
