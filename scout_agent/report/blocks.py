"""What a report is made of: statements, and the blocks that hold them.

Each kind of block gives its own `statements` and a `revised` copy of itself, which is all that
checking and composing know of it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scout_agent.report.evidence import Calculation, Quote
from scout_agent.report.verdicts import Verdict

# A label asserts nothing: a heading, a table's header, a lead-in, "not found".
# What is unconfirmed is settled knowledge from the model's memory, for which no quote was found.
StatementKind = Literal["fact", "reasoning", "unconfirmed", "code", "label"]


@dataclass(frozen=True)
class Citation:
    """One `[n]` in one statement, with the quotes from that source which back it."""

    source: int
    quotes: tuple[Quote, ...]
    n: int = 0  # given by `assemble`


@dataclass(frozen=True)
class Statement:
    """A sentence, a table's cell or a block of code. Backticks in its text mark code."""

    text: str
    citations: tuple[Citation, ...] = ()  # of a fact or of code; reasoning has premises instead
    verdict: Verdict | None = None  # None for a label that has passed
    score: float = 0
    kind: StatementKind = "fact"
    premises: tuple["Statement", ...] = ()  # the facts that reasoning rests on
    reason: str = ""  # why it has its verdict, where that is not `supported`
    id: str = ""  # the same in every version of a report that leaves it untouched
    row: str = ""
    column: str = ""
    is_bold: bool = False  # it states the point of its paragraph, for a reader who skims
    calculations: tuple[Calculation, ...] = ()  # one for each figure in it that code worked out
    is_gap: bool = False  # it says that something was not found, or cannot be done

    @property
    def quotes(self) -> list[Quote]:
        """Its own, or those of its premises."""
        own = [quote for citation in self.citations for quote in citation.quotes]
        borrowed = [quote for premise in self.premises for quote in premise.quotes]
        return list(dict.fromkeys(own + borrowed))

    @property
    def in_context(self) -> str:
        """Its text as it reads alone: a cell comes with its row and column."""
        place = ", ".join(filter(None, (self.row, self.column)))
        return f"{place}: {self.text}" if place else self.text

    def parts(self) -> tuple[str, str]:
        """The words and the closing punctuation; marks are drawn between the two."""
        words = self.text.rstrip(".!?;:।。！？")
        return words, self.text[len(words) :]


def label(text: str) -> Statement:
    return Statement(text, kind="label")


# What takes a statement's place: itself, nothing, or several.
Revision = Callable[[Statement], Sequence[Statement]]
BLANK = "—"


@dataclass(frozen=True)
class Prose:
    """A paragraph, one list item, or a source's own words."""

    statements: tuple[Statement, ...]
    kind: Literal["paragraph", "bullet", "numbered", "quote"] = "paragraph"
    depth: int = 0  # how many list items it lies within
    number: int = 0  # of a numbered item

    def revised(self, revise: Revision) -> "Prose | None":
        statements = tuple(new for old in self.statements for new in revise(old))
        return replace(self, statements=statements) if statements else None


@dataclass(frozen=True)
class Table:
    header: tuple[Statement, ...]
    rows: tuple[tuple[Statement, ...], ...]
    kind: Literal["table"] = "table"

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(cell for row in (self.header, *self.rows) for cell in row)

    def revised(self, revise: Revision) -> "Table | None":
        """A lost cell leaves a blank, and a row goes with its first cell."""
        header = tuple(_only(revise(cell)) for cell in self.header)
        revised = ([revise(cell) for cell in row] for row in self.rows)
        rows = tuple(tuple(map(_only, row)) for row in revised if row[0])
        return Table(header, rows) if rows else None


def _only(cell: Sequence[Statement]) -> Statement:
    return cell[0] if cell else label(BLANK)


@dataclass(frozen=True)
class Code:
    statement: Statement
    language: str = ""
    origin: Literal["quoted", "written"] = "written"
    depth: int = 0
    kind: Literal["code"] = "code"

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.statement,)

    def revised(self, revise: Revision) -> "Code | None":
        for statement in revise(self.statement):
            is_quoted = any(_is_sample_in(statement.text, q.text) for q in statement.quotes)
            return replace(self, statement=statement, origin="quoted" if is_quoted else "written")
        return None


def _is_sample_in(code: str, quote: str) -> bool:
    """From one blank line to another: `DELETE FROM t` is no quote if a `WHERE` line follows."""

    def spaced(text: str) -> str:
        lines = (" ".join(line.split()) for line in text.splitlines())
        return "\n".join(
            ["", "", *("" if line.startswith("```") else line for line in lines), "", ""]
        )

    return spaced(code) in spaced(quote)


@dataclass(frozen=True)
class Chart:
    """Drawn by code from its table, whose first column holds the labels or the x values."""

    title: Statement
    form: Literal["bar", "line", "scatter"]
    table: Table
    unit: str = ""  # of the values
    kind: Literal["chart"] = "chart"

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.title, *self.table.statements)

    def revised(self, revise: Revision) -> "Chart | None":
        title, table = _only(revise(self.title)), self.table.revised(revise)
        return replace(self, title=title, table=table) if table else None


@dataclass(frozen=True)
class Section:
    id: str  # "2", and "2.1" for the first section within it
    heading: Statement  # with no text for a report's opening
    blocks: tuple["Block", ...]
    kind: Literal["section"] = "section"

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.heading, *statements_in(self.blocks))

    def revised(self, revise: Revision) -> "Section | None":
        heading = next(iter(revise(self.heading)), label(""))
        blocks = revised(self.blocks, revise)
        return replace(self, heading=heading, blocks=blocks) if blocks else None


Block = Prose | Table | Chart | Code | Section


@dataclass(frozen=True)
class Heading:
    """Where a section begins, for whatever draws a report from top to bottom."""

    text: str
    level: int = 2
    id: str = ""
    kind: Literal["heading"] = "heading"


Drawn = Heading | Prose | Table | Chart | Code


@dataclass(frozen=True)
class Removed:
    text: str
    reason: str


def statements_in(blocks: Iterable[Block]) -> Iterator[Statement]:
    for block in blocks:
        yield from block.statements


def revised(blocks: Iterable[Block], revise: Revision) -> tuple[Block, ...]:
    return tuple(filter(None, (block.revised(revise) for block in blocks)))


def flatten(blocks: Iterable[Block], level: int = 2) -> Iterator[Drawn]:
    for block in blocks:
        if not isinstance(block, Section):
            yield block
            continue
        if block.heading.text:
            yield Heading(block.heading.text, level, block.id)
        yield from flatten(block.blocks, level + 1)


def runs(text: str) -> Iterator[tuple[str, bool]]:
    """Split text into runs, each with whether it is code."""
    for index, run in enumerate(re.split(r"`([^`]+)`", text)):
        if run:
            yield run, index % 2 == 1
