"""What a table is made of while it is researched: its plan, rows and cells."""

from dataclasses import dataclass, field, replace
from typing import Literal

from scout_agent.errors import UsageError
from scout_agent.report.blocks import Removed
from scout_agent.report.evidence import Quote

MOST_ROWS, MOST_COLUMNS = 1000, 30
NAMES_HEADING = "Name"


def check_size(rows: int, columns: int) -> None:
    for number, most, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if number > most:
            message = f"The table would have {number:,} {what}; the limit is {most:,}."
            raise UsageError(message, "Split it into several tables.")


@dataclass(frozen=True)
class Column:
    name: str
    question: str = ""
    form: str = ""  # the one unit and format of its cells
    keywords: str = ""  # the words that a page would use for it

    @classmethod
    def parse(cls, typed: str) -> "Column":
        """From "NAME" or "NAME: question"."""
        name, _, question = " ".join(typed.split()).partition(": ")
        return cls(name.strip(" :"), question)

    def __str__(self) -> str:
        return f"{self.name}: {self.question}" if self.question else self.name


@dataclass(frozen=True)
class TablePlan:
    title: str
    columns: tuple[Column, ...]
    header: tuple[str, ...] = (NAMES_HEADING,)  # of the names, then of the rows file's others
    rows_from: Literal["user", "documents", "research"] = "user"
    topic: str = ""  # a few words that set a row's name apart from its namesakes in a search
    each: str = ""  # what a thing must be to get a row
    queries: tuple[str, ...] = ()  # that find rows
    language: str = ""
    unjudged: tuple[str, ...] = ()  # the title and headers that are a model's, until they pass


@dataclass(frozen=True)
class Original:
    """What a cell of a rows file holds besides its text."""

    number: float | None = None  # a date is its count of days, as in a spreadsheet
    format: str = ""  # a spreadsheet's code for how the number is shown
    link: str = ""


@dataclass(frozen=True)
class Row:
    id: int
    name: str
    given: tuple[str, ...] = ()  # the rows file's other cells
    document: str = ""  # the address of the local document that the row stands for
    spellings: tuple[str, ...] = ()  # other names of the same thing
    quotes: tuple[Quote, ...] = ()  # for a row found by research, what shows that it belongs
    is_judged: bool = True
    is_private: bool = False  # its name comes from local text, and so is in no web query


@dataclass(frozen=True)
class Value:
    text: str  # empty where the quote speaks for itself
    quotes: tuple[Quote, ...]
    note: int = 0  # it gets one when it passes its check
    score: float = 1


@dataclass(frozen=True)
class Cell:
    """With no value it was not found, and with several the sources disagree."""

    column: str
    values: tuple[Value, ...] = ()
    failure: str = ""  # why its research is unfinished; a resumed mission takes it up

    @property
    def sources(self) -> set[int]:
        return {quote.source for value in self.values for quote in value.quotes}

    @property
    def awaits_judge(self) -> bool:
        return any(value.text and not value.note for value in self.values)


@dataclass
class TableState:
    plan: TablePlan | None = None
    rows: tuple[Row, ...] = ()
    is_listed: bool = False  # no more rows are being looked for
    coverage: str = ""  # whether a list that was found is likely complete
    cells: dict[tuple[int, str], Cell] = field(default_factory=dict)  # by row and column
    removed: list[Removed] = field(default_factory=list)

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.plan.columns if self.plan else ()

    def list_rows(self, rows: tuple[Row, ...]) -> None:
        """A row that goes takes its cells along, as its id may be given to another."""
        self.rows, ids = rows, {row.id for row in rows}
        self.cells = {place: cell for place, cell in self.cells.items() if place[0] in ids}

    def pass_headings(self, passed: tuple[str, ...]) -> None:
        if self.plan:
            left = tuple(text for text in self.plan.unjudged if text not in passed)
            self.plan = replace(self.plan, unjudged=left)

    def cell(self, row: Row, column: Column) -> Cell | None:
        return self.cells.get((row.id, column.name))

    def open_columns(self, row: Row) -> list[Column]:
        """Those that are still to be researched for this row. Without a name, none can be."""
        if not row.name:
            return []
        cells = ((column, self.cell(row, column)) for column in self.columns)
        return [column for column, cell in cells if not cell or cell.failure]
