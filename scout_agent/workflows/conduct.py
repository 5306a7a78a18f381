"""Chooses a mission's workflow, once, and runs it."""

from collections.abc import Awaitable, Callable

from scout_agent.journal.files import Journal
from scout_agent.journal.state import AgentState
from scout_agent.library import Library
from scout_agent.settings import Settings
from scout_agent.sources.access import Secrets
from scout_agent.workflows.follow_up import follow_up, restore
from scout_agent.workflows.refresh import refresh
from scout_agent.workflows.report import report
from scout_agent.workflows.stages.budget import Budget
from scout_agent.workflows.stages.publishing import tell_what_is_missing
from scout_agent.workflows.stages.roles import HandedOver
from scout_agent.workflows.stages.run import Run, open_run
from scout_agent.workflows.table.refresh import refresh_table
from scout_agent.workflows.table.table import table
from scout_agent.workflows.table.turn import table_turn

Workflow = Callable[[Run], Awaitable[None]]
WORKFLOWS: dict[str, Workflow] = {
    "research": report,
    "ask": follow_up,
    "restore": restore,
    "refresh": refresh,
}
TABLE_WORKFLOWS: dict[str, Workflow] = {
    "table": table,
    "research": table,
    "ask": table_turn,
    "restore": restore,
    "refresh": refresh_table,
}


async def conduct(
    journal: Journal, settings: Settings, library: Library, budget: Budget, secrets: Secrets
) -> None:
    async with open_run(journal, settings, library, budget, secrets) as run:
        try:
            await _workflow(journal.state)(run)
        except* HandedOver:
            journal.notice(
                "The goal asks for the same facts about many things, so it gets a table."
            )
            await _workflow(journal.state)(run)
    tell_what_is_missing(journal)


def _workflow(state: AgentState) -> Workflow:
    is_tabular = state.is_table or state.request.follows_table
    return (TABLE_WORKFLOWS if is_tabular else WORKFLOWS)[state.request.kind]
