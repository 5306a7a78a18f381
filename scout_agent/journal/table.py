"""What a table is made of while it is researched: its plan, rows and cells."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from scout_agent.errors import UsageError
from scout_agent.report.blocks import Removed
from scout_agent.report.evidence import Calculation, Quote

MOST_ROWS, MOST_COLUMNS = 1000, 30
NAMES_HEADING = "Name"
AGAIN = "The new look at some cells was not finished."  # the `failure` of a cell that is to get one
Place = tuple[int, str]  # a row's id and a column's heading
# An equals sign in brackets or in a question, as in "Risk (1 = low)", makes no formula.
WITH_FORMULA = re.compile(r"((?:[^:=()<>!]|\([^()]*\))+)=(.*\S.*)", re.DOTALL)


def check_size(rows: int, columns: int) -> None:
    for number, most, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if number > most:
            message = f"The table would have {number:,} {what}; the limit is {most:,}."
            raise UsageError(message, "Split it into several tables.")


@dataclass(frozen=True)
class Column:
    """One that Scout fills. Under a heading of the rows file, it fills only the gaps."""

    name: str
    question: str = ""
    form: str = ""  # the one unit and format of its cells
    keywords: str = ""  # the words that a page would use for it
    formula: str = ""  # in SQL; such a column is calculated, and never researched
    is_public: bool = False  # its words are the user's, or a model's that had seen nothing private
    keeps_gaps: bool = False  # nobody asked for it by name, so what is not found stays blank

    @classmethod
    def parse(cls, typed: str) -> "Column":
        """From "NAME", "NAME: question" or "NAME = formula"."""
        if found := WITH_FORMULA.fullmatch(typed):
            return cls(" ".join(found[1].split()).strip('"'), formula=found[2].strip())
        name, _, question = " ".join(typed.split()).partition(": ")
        return cls(name.strip(" :"), question, is_public=True)

    def __str__(self) -> str:
        if self.formula:
            return f"{self.name} = {self.formula}"
        return f"{self.name}: {self.question}" if self.question else self.name


@dataclass(frozen=True)
class Sorting:
    column: str
    descending: bool = False


@dataclass(frozen=True)
class ChartPlan:
    form: Literal["bar", "line", "scatter"]
    columns: tuple[str, ...]  # the labels or x values first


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
    is_public: bool = False  # as of a column, but of the topic
    order: tuple[str, ...] = ()  # the headings that come first after the names
    sort: tuple[Sorting, ...] = ()
    keep_where: str = ""  # conditions in SQL, which hold for this version alone
    drop_where: str = ""
    charts: tuple[ChartPlan, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "header", told_apart(self.header))

    @property
    def headings(self) -> tuple[str, ...]:
        """Of all columns, from left to right."""
        names = [*self.header, *(column.name for column in self.columns)]
        return tuple(dict.fromkeys([names[0], *(n for n in self.order if n in names), *names]))

    def heading(self, name: str) -> str:
        """The heading that is this name but for its case, if there is one."""
        return next((h for h in self.headings if h.casefold() == name.casefold()), "")


def told_apart(header: Iterable[str]) -> tuple[str, ...]:
    """Columns are known by their headings, which a file may repeat or leave out."""
    headings: dict[str, str] = {}
    for place, heading in enumerate(header, 1):
        heading = heading or f"Column {place}"
        while heading.casefold() in headings:
            heading = f"{heading} ({place})"
        headings[heading.casefold()] = heading
    return tuple(headings.values())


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
    originals: tuple[Original, ...] = ()  # of its name, then of `given`


@dataclass(frozen=True)
class Value:
    text: str  # empty where the quote speaks for itself
    quotes: tuple[Quote, ...]
    is_judged: bool = False
    score: float = 1
    calculation: Calculation | None = None
    number: float | None = None  # the calculation's result before it was rounded


@dataclass(frozen=True)
class Cell:
    """With no value it was not found, and with several the sources disagree."""

    column: str
    values: tuple[Value, ...] = ()
    failure: str = ""  # why its research is unfinished; a resumed mission takes it up
    earlier: tuple[Value, ...] = ()  # what it held, which stays unless another value passes
    lack: str = ""  # why it could not be calculated

    @property
    def sources(self) -> set[int]:
        return {quote.source for value in self.values + self.earlier for quote in value.quotes}

    @property
    def awaits_judge(self) -> bool:
        return any(value.text and not value.is_judged for value in self.values)

    @property
    def is_worded(self) -> bool:
        """Whether it has values that have passed, and not just passages."""
        return bool(self.values) and all(value.text and value.is_judged for value in self.values)

    @property
    def shown(self) -> tuple[Value, ...]:
        return self.values if self.is_worded else self.earlier or self.values


@dataclass
class TableState:
    plan: TablePlan | None = None
    rows: tuple[Row, ...] = ()
    is_listed: bool = False  # no more rows are being looked for
    coverage: str = ""  # whether a list that was found is likely complete
    cells: dict[Place, Cell] = field(default_factory=dict)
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

    def own(self, row: Row, heading: str) -> tuple[str, Original]:
        """The row's name or its cell from the rows file; empty where there is none."""
        header = self.plan.header if self.plan else ()
        texts = dict(zip(header, (row.name, *row.given), strict=False))
        originals = dict(zip(header, row.originals, strict=False))
        return texts.get(heading, ""), originals.get(heading, Original())

    def researched_columns(self, row: Row) -> list[Column]:
        return [c for c in self.columns if not (c.formula or self.own(row, c.name)[0])]

    def open_columns(self, row: Row) -> list[Column]:
        """Those that are still to be researched for this row. Without a name, none can be."""
        if not row.name:
            return []
        cells = ((column, self.cell(row, column)) for column in self.researched_columns(row))
        return [column for column, cell in cells if not cell or cell.failure]
