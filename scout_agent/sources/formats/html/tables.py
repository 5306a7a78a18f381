"""An HTML table as pipe rows, with every value under its own column."""

import re
from collections.abc import Iterator

from scout_agent.data.layout import names_columns_of_groups, one_header
from scout_agent.errors import SourceError
from scout_agent.sources.formats.html.tree import BLOCKS, Element, flat
from scout_agent.sources.formats.marks import pipe_row
from scout_agent.text.wording import abridged

WIDEST_SPAN = 100
LONGEST_CELL = 1_500  # of a table with no header cells; a longer one only lays the page out
LONGEST_REPEAT = 200
MOST_REPEATS_A_CELL = 30  # on average, so that spans cannot blow a small page up

Spanning = dict[int, tuple[int, str]]  # by column: the row that a cell ends before, and its text


def table_text(table: Element) -> str:
    """Empty for a table that only lays the page out."""
    rows = [cells for row in table.xpath("tr|*/tr") if (cells := row.xpath("td|th"))]
    if not _holds_data(table, rows):
        return ""
    grid = list(_grid(rows))
    caption = [flat(caption) for caption in table.findall("caption")]
    # A first row that is one cell across the whole table is its title.
    while len(rows) > 2 and len(rows[0]) == 1 and _span(rows[0][0], "colspan") > 1:
        caption.append(grid[0][0])
        rows, grid = rows[1:], grid[1:]
    lines = [pipe_row(row) for row in _with_one_header(grid, _header_depth(rows, grid)) if any(row)]
    return "\n".join(filter(None, [*caption, *lines]))


def _holds_data(table: Element, rows: list[list[Element]]) -> bool:
    has_columns = table.find("thead") is not None or max(map(len, rows), default=0) > 1
    if len(rows) < 2 or not has_columns or table.xpath("boolean(.//h1 or .//h2)"):
        return False
    if _is_header(rows[0]):
        return not table.xpath("boolean(.//pre[contains(., '\n')])")
    if table.xpath("boolean(.//table or .//h3 or .//pre)"):
        return False
    return all(len(cell.text_content()) <= LONGEST_CELL for row in rows for cell in row)


def _is_header(row: list[Element]) -> bool:
    if row[0].getparent().getparent().tag == "thead":
        return True
    tags = {cell.tag for cell in row if flat(cell)}
    return len(row) > 1 and tags == {"th"}


def _header_depth(rows: list[list[Element]], grid: list[list[str]]) -> int:
    depth = next((number for number, row in enumerate(rows) if not _is_header(row)), 0)
    has_groups = any(_span(cell, "colspan") > 1 for cell in rows[0])
    if has_groups and len(rows) > 2 and names_columns_of_groups(grid[0], grid[1]):
        return max(depth, 2)
    return depth


def _with_one_header(grid: list[list[str]], depth: int) -> list[list[str]]:
    return [one_header(grid[:depth]), *grid[depth:]] if depth > 1 else grid


def _grid(rows: list[list[Element]]) -> Iterator[list[str]]:
    """A cell that spans rows or columns is repeated, so that each row can be read alone."""
    spanning: Spanning = {}
    room = 10_000 + MOST_REPEATS_A_CELL * sum(map(len, rows))
    for number, row in enumerate(rows):
        spanning = {column: span for column, span in spanning.items() if span[0] > number}
        line = _line(row, number, spanning)
        if (room := room - len(line)) < 0:
            raise SourceError("a table whose cells span too many rows and columns")
        yield line


def _line(row: list[Element], number: int, spanning: Spanning) -> list[str]:
    """The row's cells among those that reach down into it; its own are added to `spanning`."""
    line = {column: text for column, (_, text) in spanning.items()}
    is_subheading = len(row) == 1 and not line
    column = 0
    for cell in row:
        while column in line:
            column += 1
        text = _cell_text(cell)
        repeat = abridged(text, LONGEST_REPEAT) if _spans(cell) else text
        width = 1 if is_subheading else min(_span(cell, "colspan"), WIDEST_SPAN)
        for covered in range(column, column + width):
            line[covered] = repeat
            spanning[covered] = number + _span(cell, "rowspan"), repeat
        line[column] = text
    return [line.get(column, "") for column in range(max(line) + 1)]


def _spans(cell: Element) -> bool:
    return _span(cell, "rowspan") > 1 or _span(cell, "colspan") > 1


def _cell_text(cell: Element) -> str:
    for inner in cell.iterdescendants("br", *BLOCKS):
        inner.text, inner.tail = f" {inner.text or ''}", f" {inner.tail or ''}"
    # Two figures on separate lines, such as 12 and 500, must not read as 12 500.
    return " ".join(re.sub(r"(?<=\d)\s{2,}(?=\d{3}(?!\d))", "; ", cell.text_content()).split())


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*(\d{1,5})", cell.get(name, ""))
    if not digits:
        return 1
    return int(digits[1]) or (65_534 if name == "rowspan" else 1)  # 0 means to the last row
