"""How a workbook shows its values, which only the file's XML tells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from lxml import etree

from scout_agent.data.spelling import amount_in
from scout_agent.errors import SourceError
from scout_agent.sources.formats.html.tree import Element
from scout_agent.sources.formats.office.package import Package, attribute
from scout_agent.sources.formats.office.runs import rewrite_ooxml_runs, rewrite_opendocument_spans

MOST_CELLS = 20_000_000  # in the rectangle that holds a sheet's values
TOO_WIDE = "a sheet whose cells lie millions of places apart"
TRUE = ("1", "true")
BUILT_IN_FORMATS = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%"}
UNCALCULATED = etree.XPath(
    "boolean(*/*/*[*[local-name()='f']][not(*[local-name()='v']/text())][not(@t='str')])"
)
Position = tuple[int, int]  # a row and a column, from 0


@dataclass
class Looks:
    """How a sheet shows its values."""

    formats: dict[Position, str] = field(default_factory=dict)
    struck: set[Position] = field(default_factory=set)
    links: dict[Position, str] = field(default_factory=dict)
    merged: list[tuple[Position, Position]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)  # from 1
    hidden_columns: set[int] = field(default_factory=set)
    unread: tuple[str, ...] = ()


def looks_of(package: Package) -> dict[str, Looks]:
    """By sheet. Raised and struck text is also written out, in the package itself."""
    return dict(_ods_looks(package) if "content.xml" in package.parts else _xlsx_looks(package))


def _xlsx_looks(package: Package) -> Iterator[tuple[str, Looks]]:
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


def _place(reference: str) -> Position:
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


def _note_ods_cell(looks: Looks, place: Position, cell: Element, struck_styles: set[str]) -> None:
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
