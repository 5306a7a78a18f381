"""A workbook's sheets, with values as the spreadsheet shows them and rows under their numbers."""

import anydoc

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.marks import struck_out
from scout_agent.sources.formats.office.convert import parsed
from scout_agent.sources.formats.office.package import Package
from scout_agent.sources.formats.office.row_marks import MARK, MARKED, mark_ods, mark_xlsx
from scout_agent.sources.formats.sheets import Rows, Sheet, sheet_text


def read_workbook(body: bytes, kind: anydoc.Format, name: str) -> Document:
    sheets, unread = _sheets(body, kind, name)
    return Document("", "\n\n".join(map(sheet_text, sheets)), unread=tuple(unread))


def first_sheet(body: bytes, name: str) -> Sheet:
    kind = anydoc.format_from_bytes(body)
    if kind not in ("xlsx", "ods"):
        raise SourceError("not a spreadsheet that can be opened")
    return next(iter(_sheets(body, kind, name)[0]), Sheet(name, {}))


def _sheets(body: bytes, kind: anydoc.Format, name: str) -> tuple[list[Sheet], list[str]]:
    unread: list[str] = []
    if body.startswith(b"PK"):
        package = Package(body)
        unread += mark_ods(package) if kind == "ods" else mark_xlsx(package)
        body = package.as_bytes()
    sheets = []
    for block in parsed(body, kind).blocks:
        if block.kind == "heading":
            name = _text([block])
        elif block.table and (sheet := _sheet(block.table, name)).rows:
            sheets.append(sheet)
    return sheets, unread


def _sheet(table: anydoc.Table, name: str) -> Sheet:
    rows: Rows = {}
    number, is_numbered = 0, True
    for row in _grid(table):
        number += 1
        at = next((column for column, cell in enumerate(row) if cell.startswith(MARK)), None)
        if at is not None and (mark := MARKED.fullmatch(row[at])):
            # A row that the file repeats has the same mark each time.
            number, name = max(int(mark["number"]), next(reversed(rows), 0) + 1), mark["sheet"]
            row = _unmarked(row, at, mark["struck"])
        elif any(row):
            is_numbered = False
        if any(row):
            rows[number] = row
    return Sheet(name, rows, is_numbered)


def _unmarked(row: list[str], at: int, struck: str) -> list[str]:
    columns = {at - int(distance) for distance in struck.split()}
    row = [struck_out(cell) if column in columns else cell for column, cell in enumerate(row)]
    return [*row[:at], "", *row[at + 1 :]]


def _grid(table: anydoc.Table) -> list[list[str]]:
    """A merged cell is repeated wherever it reaches."""
    slots = table.grid
    grid = [[_text(slot.cell.blocks) if slot.cell else "" for slot in row] for row in slots]
    for number, row in enumerate(slots):
        for column, slot in enumerate(row):
            if slot.origin_row is not None and slot.origin_col is not None:
                grid[number][column] = grid[slot.origin_row][slot.origin_col]
    return grid


def _text(blocks: list[anydoc.Block]) -> str:
    return " ".join(" ".join(_inline_text(block.content or []) for block in blocks).split())


def _inline_text(inlines: list[anydoc.Inline]) -> str:
    pieces = []
    for inline in inlines:
        text = inline.text or _inline_text(inline.content or []) or " "
        if inline.kind == "checkbox":
            text = "[x]" if inline.checked else "[ ]"
        pieces.append(f" {struck_out(text)} " if inline.style and inline.style.strike else text)
    return "".join(pieces)
