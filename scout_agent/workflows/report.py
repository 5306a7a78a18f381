"""A report on a goal.

recall ─ plan ─ research ─ outline ─ write ─ check ─ critique ─ learn
                   └────────────────────────────────────┘ once, for a low score or an error
"""

import asyncio

from scout_agent.errors import ScoutError
from scout_agent.journal import events as ev
from scout_agent.workflows.stages.drafting import send_back, write_and_review
from scout_agent.workflows.stages.publishing import compose, publish, why_nothing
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
        await learn(run, reflection)
        reflection.cancel()


def _keep_the_better(run: Run, critique: ev.Critiqued | None) -> None:
    state = run.state
    if state.round > 1 and not (critique and critique.kept) and state.report:
        run.journal.notice("The revision was no better, so the first report stands.")
    elif state.published != state.round:
        publish(run.journal, compose(state))
    if critique and critique not in state.critiques:
        run.journal.emit(critique)
