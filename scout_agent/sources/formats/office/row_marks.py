"""Give each row of a workbook a cell that says what anydoc would not pass on.

It holds the row's number, which of its cells are struck out, and its sheet's name.
"""

import re
from collections.abc import Iterator

from lxml import etree

from scout_agent.sources.formats.html.tree import Element, flat
from scout_agent.sources.formats.marks import struck_out
from scout_agent.sources.formats.office.package import Package, attribute, sibling_tag
from scout_agent.sources.formats.office.runs import rewrite_ooxml_runs, rewrite_opendocument_spans

MARK = "\ue000"
# Struck cells are given by how far they stand to the left of the mark.
MARKED = re.compile(rf"{MARK}(?P<number>\d+);(?P<struck>[\d ]*);(?P<sheet>.*)")
ODF_TEXT = "urn:oasis:names:tc:opendocument:xmlns:text:1.0"
LAST_COLUMN = 16_384
TRUE = ("1", "true")
UNCALCULATED = etree.XPath(
    "boolean(*/*/*[*[local-name()='f']][not(*[local-name()='v']/text())][not(@t='str')])"
)


def mark_xlsx(package: Package) -> Iterator[str]:
    """Yields what cannot be read."""
    rewrite_ooxml_runs(package, "xl/sharedStrings.xml", "xl/worksheets/*.xml")
    parts = package.related("xl/workbook.xml")
    struck_styles = _struck_styles(package.tree("xl/styles.xml"))
    for entry in package.tree("xl/workbook.xml").iter("{*}sheet"):
        name = entry.get("name")
        if entry.get("state", "visible") == "visible":
            sheet = package.tree(parts.get(attribute(entry, "id"), ""))
            yield from (f"sheet {name}: {what}" for what in _mark_sheet(sheet, name, struck_styles))
        else:
            yield f"sheet {name}: hidden"


def _struck_styles(styles: Element) -> set[str]:
    strikes = (font.find("{*}strike") for font in styles.iterfind("{*}fonts/*"))
    fonts = {str(n) for n, s in enumerate(strikes) if s is not None and s.get("val", "1") in TRUE}
    formats = enumerate(styles.iterfind("{*}cellXfs/*"))
    return {str(index) for index, format in formats if format.get("fontId") in fonts}


def _mark_sheet(sheet: Element, name: str, struck_styles: set[str]) -> Iterator[str]:
    rows = [row for row in sheet.iter("{*}row") if any(map(len, row))]
    for row in rows:
        while not len(row[-1]):
            del row[-1]
    end = 1 + max((_column(row[-1]) or len(row) for row in rows), default=0)
    hidden = _hidden_columns(sheet, end)
    if hidden:
        yield f"hidden columns ({len(hidden)})"
    if count := sum(row.get("hidden") in TRUE for row in rows):
        yield f"hidden rows ({count})"
    if UNCALCULATED(sheet):
        yield "formulas that were saved without their results"
    shown = [column for column in range(end, 0, -1) if column not in hidden]
    distances = {column: str(distance) for distance, column in enumerate(shown)}
    for row in rows:
        _append_mark(row, name, _letters(end), distances, struck_styles)


def _append_mark(
    row: Element, sheet: str, column: str, distances: dict[int, str], struck_styles: set[str]
) -> None:
    if not (number := row.get("r")):
        return
    struck = (distances.get(_column(cell), "") for cell in row if cell.get("s") in struck_styles)
    text = f"{MARK}{number};{' '.join(struck)};{sheet}"
    cell = etree.SubElement(row, sibling_tag(row, "c"), r=f"{column}{number}", t="inlineStr")
    string = etree.SubElement(cell, sibling_tag(row, "is"))
    etree.SubElement(string, sibling_tag(row, "t")).text = text


def _column(cell: Element) -> int:
    column = 0
    for letter in cell.get("r", "").rstrip("0123456789")[:3].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return min(column, LAST_COLUMN)


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column > 0 else ""


def _hidden_columns(sheet: Element, end: int) -> set[int]:
    """Those that may hold values. The rest are shown, as one of them takes the mark."""
    hidden: set[int] = set()
    for columns in sheet.iterfind("{*}cols/*"):
        if columns.get("hidden") in TRUE:
            first, last = _integer(columns, "min"), min(_integer(columns, "max"), end - 1)
            hidden.update(range(first, last + 1))
            columns.attrib.update({"max": str(last)} if first <= last else {"hidden": "0"})
    return hidden


def _integer(element: Element, name: str) -> int:
    written = attribute(element, name)
    return int(written) if re.fullmatch(r"[0-9]{1,9}", written) else 1


def mark_ods(package: Package) -> Iterator[str]:
    rewrite_opendocument_spans(package)
    content = package.tree("content.xml")
    hidden_styles = _ods_styles(content, "table-properties", "display", "false")
    struck_styles = _ods_styles(content, "text-properties", "text-line-through-style", "solid")
    for table in content.findall("{*}body/{*}spreadsheet/{*}table"):
        name = attribute(table, "name")
        if attribute(table, "style-name") in hidden_styles:
            table.getparent().remove(table)
            yield f"sheet {name}: hidden"
        elif hidden := _mark_ods_rows(table, name):
            yield f"sheet {name}: hidden rows ({hidden})"
    for cell in content.iter("{*}table-cell") if struck_styles else ():
        if attribute(cell, "style-name") in struck_styles and len(cell):
            _write_ods_cell(cell, struck_out(flat(cell)))


def _ods_styles(content: Element, kind: str, name: str, value: str) -> set[str]:
    chosen = (found for found in content.iter(f"{{*}}{kind}") if attribute(found, name) == value)
    return {attribute(properties.getparent(), "name") for properties in chosen} - {""}


def _mark_ods_rows(table: Element, sheet: str) -> int:
    """Returns how many rows are hidden."""
    number, hidden = 1, 0
    for row in table.iter("{*}table-row"):
        if attribute(row, "visibility", "visible") != "visible":
            hidden += any(map(len, row))
            del row[:]
        has_values = any(map(len, row))
        row.insert(0, row.makeelement(sibling_tag(row, "table-cell")))
        if has_values:
            _write_ods_cell(row[0], f"{MARK}{number};;{sheet}")
        number += _integer(row, "number-rows-repeated")
    return hidden


def _write_ods_cell(cell: Element, text: str) -> None:
    del cell[:]
    etree.SubElement(cell, f"{{{ODF_TEXT}}}p").text = text
