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


async def conduct(
    journal: Journal, settings: Settings, library: Library, budget: Budget, secrets: Secrets
) -> None:
    state = journal.state
    async with open_run(journal, settings, library, budget, secrets) as run:
        if state.request.kind == "restore" and not state.request.follows_table:
            await restore(run)
        elif state.is_table or state.request.follows_table:
            await _table_workflow(state.request.kind)(run)
        else:
            await {"research": report, "ask": follow_up, "refresh": refresh}[state.request.kind](
                run
            )
            if state.is_table:  # the Planner has chosen one
                await _table_workflow("table")(run)
    tell_what_is_missing(journal)


def _table_workflow(kind: str) -> Callable[[Run], Awaitable[None]]:
    """Loaded only for a table."""
    from scout_agent.workflows.table.refresh import refresh_table
    from scout_agent.workflows.table.table import table
    from scout_agent.workflows.table.turn import restore_table, table_turn

    return {"ask": table_turn, "refresh": refresh_table, "restore": restore_table}.get(kind, table)
