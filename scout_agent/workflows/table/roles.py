"""What a table's workflows ask of a model, and what stands in for it without one."""

from collections.abc import Mapping
from dataclasses import dataclass

from scout_agent.errors import ModelError, ScoutError
from scout_agent.journal.table import TableState
from scout_agent.llm.client import Model
from scout_agent.roles import tabulator
from scout_agent.roles.tabulator import Amendment, Layout
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.filling import Filling, ModelFilling, Place
from scout_agent.workflows.table.listing import RowFinder


@dataclass
class TableRoles:
    run: Run

    async def lay_out(self) -> Layout:
        return tabulator.plain_layout(self.run.state.request)

    async def amend(self, table: TableState) -> Amendment:
        return tabulator.plain_amendment(self.run.state.request.goal)

    async def research_rows(self) -> None:
        """Only a model can tell which names in a page are rows."""

    async def fill(self, hints: Mapping[Place, str]) -> None:
        await Filling(self.run).run()


@dataclass
class ModelTableRoles(TableRoles):
    model: Model

    async def lay_out(self) -> Layout:
        request = self.run.state.request
        try:
            return await tabulator.lay_out(self.run.state, self.model)
        except ModelError as error:
            if not (request.rows and request.columns):
                raise ScoutError(f"The table could not be laid out. {error}") from None
            self.run.journal.notice(f"The columns have no set unit or format. {error}")
            return await super().lay_out()

    async def amend(self, table: TableState) -> Amendment:
        try:
            async with self.run.budget.writing():
                return await tabulator.amend(self.run.state.request.goal, table, self.model)
        except ModelError as error:
            raise ScoutError(f"The message could not be read. {error}") from None
        raise ScoutError(self.run.budget.reached())

    async def research_rows(self) -> None:
        await RowFinder(self.run, self.model).run()

    async def fill(self, hints: Mapping[Place, str]) -> None:
        await ModelFilling(self.run, self.model, hints).run()


def roles_for(run: Run) -> TableRoles:
    return ModelTableRoles(run, run.model) if run.model else TableRoles(run)
