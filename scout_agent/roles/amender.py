"""The Amender reads what a message changes in a table, as data. Code makes the change."""

from scout_agent.journal.state import AgentState
from scout_agent.journal.table import TableState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.roles.prompting import listed, prompt
from scout_agent.roles.tabulator import SHARED, Arrangement

ROWS_SHOWN, VALUES_SHOWN, LONGEST_VALUE, MESSAGES_SHOWN = 200, 6, 40, 3


class Renaming(Shape):
    old: str
    new: str


class Amendment(Arrangement):
    rows: list[str] = []
    queries: list[str] = []
    each: str = ""
    drop_columns: list[str] = []
    drop_rows: list[str] = []
    drop_charts: bool = False
    rename: list[Renaming] = []
    order: list[str] = []
    again: list[str] = []
    title: str = ""


async def amend(state: AgentState, table: TableState, model: Model) -> Amendment:
    assert table.plan and state.inherited
    names = [row.name for row in table.rows[:ROWS_SHOWN]]
    earlier = state.inherited.exchanges[-MESSAGES_SHOWN:]
    shown = listed("Its columns", (_described(table, name) for name in table.plan.headings))
    shown += listed(f"Of its {len(table.rows)} rows", names)
    shown += listed("Earlier messages", (exchange.asked for exchange in earlier))
    messages = prompt(
        "amender", title=table.plan.title, table=shown, message=state.request.goal, **SHARED
    )
    return await model.ask_for(Amendment, Request("amender", messages))


def _described(table: TableState, heading: str) -> str:
    """With a few of its values, so that a condition spells them as the table does."""
    texts = [table.own(row, heading)[0] for row in table.rows]
    cells = (table.cells.get((row.id, heading)) for row in table.rows)
    texts += [value.text for cell in cells if cell for value in cell.shown]
    values = dict.fromkeys(" ".join(text[:LONGEST_VALUE].split()) for text in texts if text)
    column = next((column for column in table.columns if column.name == heading), heading)
    return f"{column} (such as {' | '.join(list(values)[:VALUES_SHOWN])})"
