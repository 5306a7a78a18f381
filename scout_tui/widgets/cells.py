"""A table's cells as the grid reads them, each worked out only when it is first needed."""

from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from rich.cells import cell_len

from scout_agent.journal.table import Cell, Row, TableState
from scout_agent.report.blocks import Statement
from scout_agent.report.grid import Amount, amount_in
from scout_agent.workflows.table.composing import statement_at

YEARS = range(1000, 2200)  # which get no bars


@dataclass(frozen=True, eq=False)
class GridEntry:
    statement: Statement
    amount: Amount | None
    width: int
    cell: Cell | None = None
    is_given: bool = False

    @property
    def has_value(self) -> bool:
        return bool(self.statement.text if self.is_given else self.statement.verdict)


class ColumnScale(NamedTuple):
    """What a column holds, as far as drawing it goes."""

    width: int
    largest: Decimal  # 0 if it gets no bars


class Cells:
    def __init__(self, table: TableState) -> None:
        self.table = table
        self.header = list(table.plan.headings) if table.plan else []
        self._entries: dict[tuple[int, int], GridEntry] = {}
        self._scales: dict[int, ColumnScale] = {}

    def rescale(self) -> None:
        """Take the cells that have been filled into the columns' widths and bars."""
        self._scales = {}

    def entry(self, row: Row, x: int) -> GridEntry:
        entry, cell = self._entries.get((row.id, x)), self.table.cells.get((row.id, self.header[x]))
        if not entry or entry.cell is not cell:
            statement = statement_at(self.table, row, self.header[x])
            entry = _entry(statement, cell, is_given=not statement.column)
        self._entries[row.id, x] = entry
        return entry

    def scale(self, x: int) -> ColumnScale:
        if x not in self._scales:
            self._scales[x] = _scale([self.entry(row, x) for row in self.table.rows])
        return self._scales[x]

    def sorted_by(self, x: int, descending: bool) -> list[Row]:
        """Numbers by their unit and value, then words; what has no value comes last either way."""
        entries = [(row, self.entry(row, x)) for row in self.table.rows]
        numbers = [((a.unit, a.value), row) for row, e in entries if (a := e.amount)]
        words = [(e.statement.text.casefold(), row) for row, e in entries if _is_words(e)]
        numbers.sort(key=lambda pair: pair[0], reverse=descending)
        words.sort(key=lambda pair: pair[0], reverse=descending)
        empty = [row for row, entry in entries if not entry.has_value]
        return [row for _, row in numbers] + [row for _, row in words] + empty


def _is_words(entry: GridEntry) -> bool:
    return entry.has_value and not entry.amount


def _entry(statement: Statement, cell: Cell | None, is_given: bool = False) -> GridEntry:
    return GridEntry(statement, amount_in(statement.text), cell_len(statement.text), cell, is_given)


def _scale(entries: list[GridEntry]) -> ColumnScale:
    # A cell that awaits its check holds a whole quote, which would make the column jump.
    values = [e for e in entries if e.has_value and not (e.cell and e.cell.awaits_judge)]
    units = {entry.amount.unit for entry in values if entry.amount}
    numbers = [entry.amount.value for entry in values if entry.amount]
    are_years = units == {""} and all(number in YEARS for number in map(int, numbers))
    if len(units) != 1 or len(numbers) <= len(values) / 2 or are_years:
        return ColumnScale(max((entry.width for entry in values), default=0), Decimal(0))
    return ColumnScale(
        max(entry.width for entry in values if entry.amount), max(Decimal(0), *numbers)
    )
