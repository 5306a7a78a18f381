"""A workbook's sheets. calamine reads the values; how they are shown comes from the file's XML."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Any

import python_calamine as calamine
from lxml import etree

from scout_agent.data.delimited import cell_of
from scout_agent.data.spelling import CURRENCY, amount_in
from scout_agent.data.summary import in_full
from scout_agent.data.table import BLANK, Cell, Grid, Sheet, Stored
from scout_agent.errors import SourceError
from scout_agent.sources.formats.html.tree import Element
from scout_agent.sources.formats.marks import struck_out
from scout_agent.sources.formats.office.package import Package, attribute
from scout_agent.sources.formats.office.runs import rewrite_ooxml_runs, rewrite_opendocument_spans

MOST_CELLS = 20_000_000  # in the rectangle that holds a sheet's values
TOO_WIDE = "a sheet whose cells lie millions of places apart"
UNSEEN_IN_XLS = "units, and hidden, struck or raised text, unless it is saved as .xlsx"
TRUE = ("1", "true")
BUILT_IN_FORMATS = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%"}
LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|([$€£¥₹])|\[[^\]]*\]|[_*].')
ODS_DURATION = re.compile(r"PT(\d+)H(\d\d)M(\d\d)S")
UNCALCULATED = etree.XPath(
    "boolean(*/*/*[*[local-name()='f']][not(*[local-name()='v']/text())][not(@t='str')])"
)
Place = tuple[int, int]  # a row and a column, from 0


@dataclass
class Looks:
    """How a sheet shows its values."""

    formats: dict[Place, str] = field(default_factory=dict)
    struck: set[Place] = field(default_factory=set)
    links: dict[Place, str] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)  # from 1
    hidden_columns: set[int] = field(default_factory=set)
    unread: tuple[str, ...] = ()


def sheets_of(body: bytes) -> list[Sheet]:
    """A hidden sheet has no rows."""
    looks: dict[str, Looks] = {}
    if body.startswith(b"PK"):
        package = Package(body)
        looks = dict(_ods_looks(package) if "content.xml" in package.parts else _looks(package))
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


def _repeat_merged(grid: Grid, merged: list[tuple[Place, Place]]) -> None:
    """So that each row can be read alone. A figure is not repeated, as it would be added again."""
    for (top, left), (bottom, right) in merged:
        row = grid.get(top + 1, [])
        if left < len(row) and (isinstance(row[left].stored, str) or _is_period(row[left])):
            numbers = (number for number in range(top + 1, bottom + 2) if number in grid)
            for number, column in product(numbers, range(left, min(right + 1, len(row)))):
                grid[number][column] = row[left]


def _is_period(cell: Cell) -> bool:
    return bool(re.fullmatch(r"(?:19|20)\d\d(?:-\d\d-\d\d)?", cell.text))


def _cell(value: Stored | calamine.CellError, place: Place, looks: Looks) -> Cell:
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


def _looks(package: Package) -> Iterator[tuple[str, Looks]]:
    rewrite_ooxml_runs(package, "xl/sharedStrings.xml", "xl/worksheets/*.xml")
    styles = package.tree("xl/styles.xml")
    codes = BUILT_IN_FORMATS | {
        found.get("numFmtId"): found.get("formatCode") for found in styles.iterfind("{*}numFmts/*")
    }
    strikes = (font.find("{*}strike") for font in styles.iterfind("{*}fonts/*"))
    fonts = {str(n) for n, s in enumerate(strikes) if s is not None and s.get("val", "1") in TRUE}
    shown = {
        str(index): (codes.get(style.get("numFmtId"), ""), style.get("fontId") in fonts)
        for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
    }
    parts = package.related("xl/workbook.xml")
    for entry in package.tree("xl/workbook.xml").iter("{*}sheet"):
        part = parts.get(attribute(entry, "id"), "")
        yield entry.get("name"), _sheet_looks(package.tree(part), shown, package.targets(part))


def _sheet_looks(
    sheet: Element, styles: dict[str, tuple[str, bool]], targets: dict[str, str]
) -> Looks:
    unread = ("formulas that were saved without their results",) if UNCALCULATED(sheet) else ()
    looks, height, width, number = Looks(unread=unread), 0, 0, 0
    for row in sheet.iterfind("{*}sheetData/*"):
        number, column = _integer(row, "r", number + 1), -1
        if row.get("hidden") in TRUE:
            looks.hidden_rows.add(number)
        for cell in row:
            column = _place(cell.get("r"))[1] if cell.get("r") else column + 1
            if len(cell):
                height, width = max(height, number), max(width, column + 1)
                format, is_struck = styles.get(cell.get("s"), ("", False))
                looks.formats.update({(number - 1, column): format} if format else {})
                looks.struck.update([(number - 1, column)] if is_struck else [])
    if height * width > MOST_CELLS:
        raise SourceError(TOO_WIDE)
    for columns in sheet.iterfind("{*}cols/*"):
        if columns.get("hidden") in TRUE:
            last = min(_integer(columns, "max"), width)
            looks.hidden_columns.update(range(_integer(columns, "min") - 1, last))
    for link in sheet.iterfind("{*}hyperlinks/*"):
        looks.links[_place(link.get("ref", ""))] = targets.get(attribute(link, "id"), "")
    corners = (merge.get("ref", "").partition(":") for merge in sheet.iterfind("{*}mergeCells/*"))
    looks.merged = [(_place(first), _place(last)) for first, _, last in corners]
    return looks


def _place(reference: str) -> Place:
    found = re.match(r"([A-Z]{1,3})(\d{1,7})", reference.upper())
    letters, row = found.groups() if found else ("A", "1")
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(row) - 1, column - 1


def _integer(element: Element, name: str, default: int = 1) -> int:
    written = attribute(element, name)
    return int(written) if re.fullmatch(r"[0-9]{1,9}", written) else default


def _ods_looks(package: Package) -> Iterator[tuple[str, Looks]]:
    rewrite_opendocument_spans(package)
    content = package.tree("content.xml")
    struck_styles = {
        attribute(properties.getparent(), "name")
        for properties in content.iter("{*}text-properties")
        if attribute(properties, "text-line-through-style") == "solid"
    }
    for table in content.iterfind("{*}body/{*}spreadsheet/{*}table"):
        looks = Looks()
        for columns, column in _repeated(table.iter("{*}table-column"), "columns"):
            if attribute(column, "visibility", "visible") != "visible":
                looks.hidden_columns.update(columns[:16_384])
        for rows, row in _repeated(table.iter("{*}table-row"), "rows"):
            for columns, cell in _repeated(iter(row), "columns"):
                if len(cell) and rows.stop * columns.stop > MOST_CELLS:
                    raise SourceError(TOO_WIDE)
                for place in product(rows, columns) if len(cell) else ():
                    _note_ods_cell(looks, place, cell, struck_styles)
                    if attribute(row, "visibility", "visible") != "visible":
                        looks.hidden_rows.add(place[0] + 1)
        yield attribute(table, "name"), looks


def _repeated(elements: Iterator[Element], what: str) -> Iterator[tuple[range, Element]]:
    start = 0
    for element in elements:
        end = start + _integer(element, f"number-{what}-repeated")
        yield range(start, end), element
        start = end


def _note_ods_cell(looks: Looks, place: Place, cell: Element, struck_styles: set[str]) -> None:
    shown = "".join(cell.itertext()).strip()
    if amount := amount_in(shown, ".") or amount_in(shown, ","):
        zeros = amount.digits.startswith("0") and amount.digits.isdigit()
        unit = "%" if amount.unit == "%" else amount.unit and f'"{amount.unit}"'
        looks.formats[place] = "0" * len(amount.digits) if zeros else unit and f"General{unit}"
    if attribute(cell, "style-name") in struck_styles:
        looks.struck.add(place)
    if link := attribute(cell.find(".//{*}a"), "href"):
        looks.links[place] = link
    height, width = _integer(cell, "number-rows-spanned"), _integer(cell, "number-columns-spanned")
    if height * width > 1:
        looks.merged.append((place, (place[0] + height - 1, place[1] + width - 1)))
