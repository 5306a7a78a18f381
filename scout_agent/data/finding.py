"""The tables of a sheet, with every cell's value."""

from collections.abc import Iterator, Sequence

from scout_agent.data.columns import named, typed, unconverted, value_of
from scout_agent.data.layout import Layout, layouts
from scout_agent.data.table import BLANK, Cell, Column, DataTable, Row, Sheet
from scout_agent.data.totals import rows_named, totals_among
from scout_agent.text.wording import count


def tables_of(sheet: Sheet) -> list[DataTable]:
    texts = {number: [cell.text for cell in row] for number, row in sheet.rows.items()}
    return [_table(sheet, layout) for layout in layouts(texts)]


def _table(sheet: Sheet, layout: Layout) -> DataTable:
    untyped = [
        Column(name, is_hidden=place in sheet.hidden_columns, place=place)
        for name, place in zip(layout.names, layout.places, strict=True)
    ]
    rows = [
        Row(number, _at(sheet.rows[number], layout.places), number in sheet.hidden_rows)
        for number in layout.body
    ]
    columns, doubts = typed(untyped, rows, sheet.decimal_mark)
    rows = with_values(rows, columns)
    totals, about_totals = totals_among(rows, columns)
    if totals:  # their labels may have made a column of dates or numbers pass for text
        numbers = {row.number for row in totals}
        rows = [row for row in rows if row.number not in numbers]
        columns, doubts = typed(untyped, rows, sheet.decimal_mark)
        rows, totals = with_values(rows, columns), with_values(totals, columns)
    doubts += [*_unconverted(rows, columns), *about_totals, *_about_layout(layout, rows, columns)]
    return DataTable(
        sheet.name,
        tuple(columns),
        tuple(rows),
        tuple(totals),
        layout.header_row,
        tuple(layout.asides),
        (*doubts, *(f"Not read: {part}." for part in sheet.unread)),
    )


def _at(cells: list[Cell], places: list[int]) -> list[Cell]:
    return [cells[place] if place < len(cells) else BLANK for place in places]


def with_values(rows: Sequence[Row], columns: Sequence[Column]) -> list[Row]:
    def valued(cell: Cell, column: Column) -> Cell:
        return Cell(cell.text, value_of(cell, column), *cell[2:]) if cell.text else cell

    return [Row(row.number, tuple(map(valued, row.cells, columns)), row.is_hidden) for row in rows]


def _unconverted(rows: Sequence[Row], columns: Sequence[Column]) -> Iterator[str]:
    for place, column in enumerate(columns):
        cells = (row.cells[place] for row in rows)
        if strays := [cell.text for cell in cells if cell.text and cell.value is None]:
            yield unconverted(column, len(strays), strays)


def _about_layout(layout: Layout, rows: Sequence[Row], columns: Sequence[Column]) -> Iterator[str]:
    if not layout.header_row:
        yield "Its first row looks like data, so its columns have no names."
    overlong = [row for row in rows if row.cells[-1].text and not columns[-1].name]
    if columns[0].name and 0 < len(overlong) < len(rows):
        yield f"More cells than the header has, which may be misplaced: {rows_named(overlong)}."
    firsts = [row.cells[0].text for row in rows]
    if len(columns) > 2 and firsts and firsts[0] and firsts.count("") > len(firsts) / 3:
        yield f"A blank in {named(columns[0])} may stand for the value above it."
    if hidden := sum(row.is_hidden for row in rows):
        yield f"It includes {count(hidden, 'hidden row')}."
    if names := [named(column) for column in columns if column.is_hidden]:
        yield f"It includes hidden columns: {', '.join(names[:5])}."
    if sum(column.kind == "number" for column in columns) > 1 and columns[0].kind == "text":
        lone = [row for row in rows if len({cell.text for cell in row.cells} - {""}) == 1]
        if lone and all(row.cells[0].text for row in lone):
            yield f"Counted as data, but may be headings: {rows_named(lone)}."
