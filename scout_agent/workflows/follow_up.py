"""A turn in a thread: a question, or a change to the report.

inherit ─ answer at once ─────────────────┬─ check ─ learn
        └ plan ─ research what is missing ─ write ┘
"""

from dataclasses import replace

from scout_agent.errors import ScoutError
from scout_agent.journal import events as ev
from scout_agent.workflows.stages.drafting import write
from scout_agent.workflows.stages.inheriting import inherit
from scout_agent.workflows.stages.publishing import compose, publish, why_nothing
from scout_agent.workflows.stages.remembering import learn, prepare_sources
from scout_agent.workflows.stages.research import research
from scout_agent.workflows.stages.run import Run


async def follow_up(run: Run) -> None:
    await prepare_sources(run)
    await inherit(run)
    if not run.state.turn:
        run.journal.enter("plan")
        async with run.budget.writing():
            await run.roles.plan_turn()
    _withdraw_notes_of_dropped_sources(run)
    await research(run)
    await write(run)
    report = compose(run.state)
    if not report.sections:
        raise ScoutError(report.missing or why_nothing(run.state))
    publish(run.journal, report)
    await learn(run)


async def restore(run: Run) -> None:
    """Go back: an earlier version of the report becomes the latest one."""
    await inherit(run)
    assert run.state.inherited and run.state.inherited.report
    report = run.state.inherited.report
    publish(run.journal, replace(report, sections=report.body, changes=(), change_sections=0))


def _withdraw_notes_of_dropped_sources(run: Run) -> None:
    for note in list(run.state.notes.values()):
        if any(quote.source in run.state.dropped for quote in note.quotes):
            run.journal.emit(ev.NoteWithdrawn(note.id))
