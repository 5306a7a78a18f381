"""What a workbook's cell holds besides its text: a number, its format, or a formula."""

import re
from collections.abc import Mapping, Sequence

from xlsxwriter.utility import xl_rowcol_to_cell

from scout_agent.data import formulas
from scout_agent.journal.table import Original, TableState
from scout_agent.report.blocks import Statement, Table
from scout_agent.report.grid import amount_in, is_researched

INTEGER = re.compile(r"0|-?[1-9]\d{0,14}|")
AS_TEXT = "@"
CellPlace = tuple[int, int]  # a row and a column of the sheet


def originals(state: TableState, table: Table) -> dict[CellPlace, Original]:
    """What the mission knows of its table's cells besides their text."""
    known: dict[CellPlace, Original] = {}
    is_same = [row.name for row in state.rows] == [row[0].text for row in table.rows]
    if not (state.plan and is_same and any(map(is_researched, table.header))):
        return known
    for y, (row, cells) in enumerate(zip(state.rows, table.rows, strict=True), 1):
        for x, (heading, cell) in enumerate(zip(state.plan.headings, cells, strict=False)):
            text, original = state.own(row, heading)
            if text and row.originals:
                known[y, x] = original
            elif cell.calculations and (filled := state.cells.get((row.id, heading))):
                amount = amount_in(cell.text)
                number = filled.values[0].number if filled.values else None
                known[y, x] = Original(number, amount.format if amount else "")
    return known


def numbers_in(cells: Sequence[Statement]) -> list[Original]:
    """Read from their text. An amount is a number only where its column can be added up."""
    amounts = [amount_in(cell.text) for cell in cells if cell.kind != "label"]
    units = [amount.unit for amount in amounts if amount]
    has_unit = len(set(units)) == 1 and len(units) > len(amounts) / 2
    # In the user's own cells "0150" is a code, "3.10" a version and "1,250" ambiguous.
    are_counts = all(INTEGER.fullmatch(cell.text) for cell in cells if cell.kind == "label")
    numbers = []
    for cell in cells:
        amount = amount_in(cell.text)
        if amount and (are_counts if cell.kind == "label" else has_unit or not amount.unit):
            numbers.append(Original(float(amount.value), amount.format))
        else:
            numbers.append(Original())
    return numbers


def is_number(original: Original) -> bool:
    return original.number is not None and original.format != AS_TEXT


def formula_of(table: Table, y: int, cell: Statement, typed: Mapping[CellPlace, Original]) -> str:
    """Empty unless the sheet holds each input as the calculation took it."""
    formula, addresses = formulas.parse(cell.calculations[0].formula), {}
    for x, (heading, given) in enumerate(zip(table.header, table.rows[y - 1], strict=True)):
        is_text = given.text and not amount_in(given.text) and (given.quotes or not given.column)
        if is_number(typed[y, x]) or is_text:
            addresses[heading.text.casefold()] = xl_rowcol_to_cell(y, x)
    if any(name.casefold() not in addresses for name in formula.names):
        return ""
    written = formula.in_spreadsheet(addresses)
    if written and cell.text in ("yes", "no") and formula.term.operation != "if":
        return f'=IF({written[1:]},"yes","no")'
    return written
