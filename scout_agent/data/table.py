"""A sheet as it was saved, and a table as it was found in one."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

Kind = Literal["text", "number", "date", "datetime", "time", "duration", "boolean"]
Value = str | Decimal | bool | date | time | timedelta | None
Stored = str | float | bool | date | time | timedelta | None


class Cell(NamedTuple):
    text: str = ""  # as it was typed; a workbook's number in full, however it is shown
    value: Value = None  # None if it is blank, or not of its column's kind
    link: str = ""
    format: str = ""  # a workbook's number format
    stored: Stored = None  # a workbook's own value


BLANK = Cell()
Grid = dict[int, list[Cell]]  # the rows that hold something, by their number from 1


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Grid
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()  # from 0
    decimal_mark: str = ""  # the usual one in such a file, for when its numbers do not tell
    unread: tuple[str, ...] = ()


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "text"
    unit: str = ""
    is_hidden: bool = False
    place: int = 0  # in the sheet, from 0
    decimal_mark: str = "."
    is_day_first: bool = True


class Row(NamedTuple):
    number: int
    cells: Sequence[Cell]
    is_hidden: bool = False


@dataclass(frozen=True)
class DataTable:
    sheet: str
    columns: tuple[Column, ...]
    rows: tuple[Row, ...]
    totals: tuple[Row, ...] = ()  # rows that sum others up, and so are not among `rows`
    header_row: int = 0  # the number of the header's last row; 0 if it has none
    asides: tuple[tuple[int, str], ...] = ()  # titles above it and notes below, by row number
    doubts: tuple[str, ...] = ()  # what is ambiguous, left out or not converted

    @property
    def titles(self) -> tuple[str, ...]:
        return tuple(line for number, line in self.asides if number < self.header_row)
