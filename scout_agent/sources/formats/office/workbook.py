"""A workbook's sheets. calamine reads the values, and `looks` how they are shown."""

import io
import re
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Any

import python_calamine as calamine

from scout_agent.data.delimited import cell_of
from scout_agent.data.spelling import CURRENCY, amount_in
from scout_agent.data.summary import in_full
from scout_agent.data.table import BLANK, Cell, Grid, Sheet, Stored
from scout_agent.errors import SourceError
from scout_agent.sources.formats.marks import struck_out
from scout_agent.sources.formats.office.looks import Looks, Position, looks_of
from scout_agent.sources.formats.office.package import Package

UNSEEN_IN_XLS = "units, and hidden, struck or raised text, unless it is saved as .xlsx"
LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|([$€£¥₹])|\[[^\]]*\]|[_*].')
ODS_DURATION = re.compile(r"PT(\d+)H(\d\d)M(\d\d)S")


def sheets_of(body: bytes) -> list[Sheet]:
    """A hidden sheet has no rows."""
    looks: dict[str, Looks] = {}
    if body.startswith(b"PK"):
        package = Package(body)
        looks = looks_of(package)
        body = package.as_bytes()
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(body))
        return [
            _sheet(book, about.name, looks.get(about.name))
            if about.visible == calamine.SheetVisibleEnum.Visible
            else Sheet(about.name, {}, unread=("hidden",))
            for about in book.sheets_metadata
            if about.typ == calamine.SheetTypeEnum.WorkSheet
        ]
    except calamine.PasswordError:
        raise SourceError("a document that is locked with a password") from None
    except calamine.CalamineError as error:
        raise SourceError(f"a damaged spreadsheet ({error})") from None


def _sheet(book: calamine.CalamineWorkbook, name: str, looks: Looks | None) -> Sheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=looks is None)
    looks = looks or Looks(merged=sheet.merged_cell_ranges, unread=(UNSEEN_IN_XLS,))
    grid: Grid = {}
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row, values in enumerate(rows):
        cells = [_cell(value, (row, column), looks) for column, value in enumerate(values)]
        if any(cell.text for cell in cells):
            grid[row + 1] = cells
    _repeat_merged(grid, looks.merged)
    used = {place for row in grid.values() for place, cell in enumerate(row) if cell.text}
    hidden = frozenset(looks.hidden_rows & grid.keys()), frozenset(looks.hidden_columns & used)
    return Sheet(name, grid, *hidden, unread=looks.unread)


def _repeat_merged(grid: Grid, merged: list[tuple[Position, Position]]) -> None:
    """So that each row can be read alone. A figure is not repeated, as it would be added again."""
    for (top, left), (bottom, right) in merged:
        row = grid.get(top + 1, [])
        if left < len(row) and (isinstance(row[left].stored, str) or _is_period(row[left])):
            numbers = (number for number in range(top + 1, bottom + 2) if number in grid)
            for number, column in product(numbers, range(left, min(right + 1, len(row)))):
                grid[number][column] = row[left]


def _is_period(cell: Cell) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d(?:-\d\d-\d\d)?", cell.text))


def _cell(value: Stored | calamine.CellError, place: Position, looks: Looks) -> Cell:
    if value == "":
        return BLANK
    format = looks.formats.get(place, "")
    if isinstance(value, calamine.CellError):
        return Cell(value.value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        value = float(value)
        text = _number_text(value, format)
    elif isinstance(value, str) and (duration := ODS_DURATION.fullmatch(value)):
        text = ":".join(duration.groups())
    elif isinstance(value, datetime) and value.time() == time():
        text = str(value.date())
    else:
        text = cell_of(in_full(value)).text
    if place in looks.struck:
        return Cell(struck_out(text))
    return Cell(text, None, looks.links.get(place, ""), format, value)


def _number_text(value: float, format: str) -> str:
    """With the format's unit and zeros, but never its rounding, scaling or colour for a sign."""
    before, least_digits, least_decimals, after = _parts_of(format)
    number = Decimal(f"{value:.15g}") * (100 if after == "%" else 1)
    whole, _, decimals = in_full(abs(number)).partition(".")
    digits = f"{whole.zfill(least_digits)}.{decimals.ljust(least_decimals, '0')}".rstrip(".")
    return f"{'-' * (number < 0)}{before}{digits}{after}"


@lru_cache
def _parts_of(format: str) -> tuple[str, int, int, str]:
    first = format.partition(";")[0]
    pattern = LITERAL.sub("", first)
    zeros = re.search(r"(0*)(?:\.(0*))?[^0]*$", pattern.partition("E")[0])
    whole, decimals = map(len, zeros.groups("") if zeros else ("", ""))
    unit = "".join("".join(parts) for parts in LITERAL.findall(first)).strip(" ()-+")
    if "%" in pattern:
        return "", whole, decimals, "%"
    if len(unit) == 1 and re.fullmatch(CURRENCY, unit):
        return unit, whole, decimals, ""
    is_scaled = re.search(r"[0#],+(?![,0#])", pattern)
    is_unit = unit and not is_scaled and amount_in(f"1 {unit}", ".")
    return "", whole, decimals, f" {unit}" if is_unit else ""
