"""A report on a goal.

recall ─ plan ─ research ─ outline ─ write ─ check ─ critique ─ learn
                   └────────────────────────────────────┘ for a low score or an error
"""

import asyncio

from scout_agent.errors import ScoutError
from scout_agent.journal import events as ev
from scout_agent.workflows.stages.drafting import MOST_ROUNDS, send_back, write_and_review
from scout_agent.workflows.stages.publishing import (
    compose,
    mark_partial,
    publish,
    shortfalls,
    why_nothing,
)
from scout_agent.workflows.stages.remembering import learn, prepare_sources, recall, reflect
from scout_agent.workflows.stages.research import research
from scout_agent.workflows.stages.run import Run


async def report(run: Run) -> None:
    await prepare_sources(run)
    await recall(run)
    await research(run)
    if not run.state.notes:
        raise ScoutError(why_nothing(run.state))
    async with asyncio.TaskGroup() as background:
        reflection = background.create_task(reflect(run))
        while True:
            critique = await write_and_review(run)
            _keep_the_better(run, critique)
            if not send_back(run, critique):
                break
            await research(run)
        _tell_of_errors(run)
        await learn(run, reflection)
        reflection.cancel()


def _keep_the_better(run: Run, critique: ev.Critiqued | None) -> None:
    state = run.state
    faults = shortfalls(state)
    if critique and not critique.kept:
        faults.append("It scored worse.")
    if state.round > 1 and state.report and faults:
        run.journal.notice(" ".join(["The earlier report stands, and not its revision.", *faults]))
    elif state.published != state.round:
        publish(run.journal, compose(state))
    if critique and critique not in state.critiques:
        run.journal.emit(critique)


def _tell_of_errors(run: Run) -> None:
    """The Critic's own words are unchecked, so they go into a notice but not into the report."""
    state, critique = run.state, run.state.critique
    if not (state.report and critique and critique.round == state.published):
        return
    errors = [rewrite for rewrite in critique.rewrites if rewrite.is_error]
    for error in errors:
        run.journal.notice(f"The critic still objects: {error.instruction}")
    if errors and state.published < MOST_ROUNDS:
        cause = "The critic found an error, which was not mended."
        publish(run.journal, mark_partial(state.report, [cause]), state.published)
