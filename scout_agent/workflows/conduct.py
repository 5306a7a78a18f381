"""Chooses a mission's workflow, once, and runs it."""

from collections.abc import Awaitable, Callable

from scout_agent.journal.files import Journal
from scout_agent.library import Library
from scout_agent.settings import Settings
from scout_agent.sources.access import Secrets
from scout_agent.workflows.follow_up import follow_up, restore
from scout_agent.workflows.refresh import refresh
from scout_agent.workflows.report import report
from scout_agent.workflows.stages.budget import Budget
from scout_agent.workflows.stages.publishing import tell_what_is_missing
from scout_agent.workflows.stages.run import Run, open_run

WORKFLOWS: dict[str, Callable[[Run], Awaitable[None]]] = {
    "research": report,
    "ask": follow_up,
    "restore": restore,
    "refresh": refresh,
}


async def conduct(
    journal: Journal, settings: Settings, library: Library, budget: Budget, secrets: Secrets
) -> None:
    async with open_run(journal, settings, library, budget, secrets) as run:
        await WORKFLOWS[journal.state.request.kind](run)
    tell_what_is_missing(journal)
