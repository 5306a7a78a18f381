"""The Extractor fills the cells of several rows in one call, by pointing at passages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Column, Row, TableState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.roles.excerpts import Excerpts
from scout_agent.roles.prompting import fitted, goal_of, language_of
from scout_agent.sources.store import Label

LONGEST_GIVEN, LONGEST_DESCRIPTION = 120, 600  # of one of a row's given cells, and of them all
NOTHING = ("", "not found", "not stated", "null")


@dataclass(frozen=True)
class Task:
    """One row's open cells, and the passages for them."""

    row: Row
    columns: Sequence[Column]
    labels: Sequence[Label]
    hints: dict[str, str] = field(default_factory=dict)  # by column


class Answer(NamedTuple):
    text: str
    labels: list[Label]
    look: str = ""  # with no text: words for another search


class Entry(Shape):
    row: int
    col: int
    value: str | bool = ""
    at: list[str] = []
    look: str = ""


class Entries(Shape):
    cells: list[Entry]


async def extract(
    state: AgentState, model: Model, tasks: Sequence[Task], excerpts: Excerpts
) -> dict[tuple[int, str], list[Answer]]:
    """By row and column. A cell that the model passed over is missing; one not found is empty."""
    columns = [c for c in state.table.columns if any(c in task.columns for task in tasks)]
    header = state.table.plan.header if state.table.plan else ()
    messages = fitted(
        "extractor",
        "passages",
        excerpts.text,
        goal=goal_of(state),
        language=language_of(state),
        columns="\n".join(
            f"{n}. {explained(column, state.table)}" for n, column in enumerate(columns, 1)
        ),
        rows="\n".join(f"{n}. {_asked(t, columns, header)}" for n, t in enumerate(tasks, 1)),
    )
    given = await model.ask_for(Entries, Request("extractor", messages))
    asked = {
        (n, columns.index(column) + 1): (task.row.id, column.name)
        for n, task in enumerate(tasks, 1)
        for column in task.columns
    }
    answers: dict[tuple[int, str], list[Answer]] = {}
    for entry in given.cells:
        if place := asked.get((entry.row, entry.col)):
            answers.setdefault(place, [])
            if (text := _text_of(entry.value)).casefold() not in NOTHING:
                answers[place].append(Answer(text, excerpts.named(*entry.at)))
            elif entry.look:
                answers[place].append(Answer("", [], entry.look))
    return answers


def explained(column: Column, table: TableState) -> str:
    """What fills a gap takes the form of the user's own cells."""
    rows = table.rows if table.plan and column.name in table.plan.header else ()
    own = next(filter(None, (table.own(row, column.name)[0] for row in rows)), "")
    form = f"like “{' '.join(own[:LONGEST_GIVEN].split())}”" if own else column.form
    return f"{column} (form: {form})" if form else str(column)


def described(row: Row, header: Sequence[str]) -> str:
    """Its name, with what sets it apart from a namesake."""
    given = zip(header[1:], row.given, strict=False)
    details = [f"{heading}: {cell[:LONGEST_GIVEN]}" for heading, cell in given if cell]
    details += [f"also called {name}" for name in row.spellings]
    if row.document:
        details.append("the document of this name")
    told = " ".join("; ".join(details)[:LONGEST_DESCRIPTION].split())
    return f"{row.name} ({told})" if told else row.name


def _asked(task: Task, columns: list[Column], header: Sequence[str]) -> str:
    numbers = {column.name: columns.index(column) + 1 for column in task.columns}
    lines = [
        described(task.row, header),
        f"columns {', '.join(map(str, numbers.values()))}; see {', '.join(map(str, task.labels))}",
        *(f"column {numbers[name]}: {hint}" for name, hint in task.hints.items()),
    ]
    return "\n   ".join(lines)


def _text_of(value: str | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else " ".join(value.split())
