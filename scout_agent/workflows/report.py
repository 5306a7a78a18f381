"""A report on a goal. This page is the whole loop.

recall ─ plan ─┬─ step: search, read, keep ─┬─ write ─┬─ judge ──┬─ edit ─ judge the edits ─ learn
               └─ step ─────────────────────┘         └─ critic ─┘

Each stage does only what the journal still lacks, so a resumed mission takes the same path. Each
has a fallback for a model that fails, and all the fallbacks together are `--no-model`.
"""

import asyncio

from scout_agent.errors import ScoutError
from scout_agent.workflows.stages.mending import criticise, gaps_to_research, mend, warn_of_errors
from scout_agent.workflows.stages.publishing import compose, publish, why_nothing
from scout_agent.workflows.stages.remembering import learn, prepare_sources, recall, reflect
from scout_agent.workflows.stages.research import research
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.stages.writing import check, write


async def report(run: Run) -> None:
    await prepare_sources(run)
    await recall(run)
    await research(run)  # each step starts as soon as the plan's stream has given it
    if run.state.is_table:
        return
    if not run.state.notes:
        raise ScoutError(why_nothing(run.state))
    async with asyncio.TaskGroup() as background:
        reflection = background.create_task(reflect(run))
        async with run.budget.writing():
            await write(run)  # the judge follows it, paragraph by paragraph
            await asyncio.gather(check(run), criticise(run))
        await research(run, gaps_to_research(run))
        async with run.budget.writing():
            await mend(run)
            await warn_of_errors(run)
        publish(run.journal, *compose(run))
        await learn(run, reflection)
        reflection.cancel()
