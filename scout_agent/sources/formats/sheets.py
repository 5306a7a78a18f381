"""Rows of cells as text in which the nth line is the nth row, so that a quote knows its row."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median_high

from scout_agent.sources.formats.marks import pipe_row

FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[-+(]?\W?\d[\d.,' ]*\W{0,2}")
MOST_TITLE_ROWS = 10

Rows = dict[int, list[str]]  # those that hold something, by their number from 1


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Rows
    is_numbered: bool = True  # whether the numbers are the spreadsheet's own


def sheet_text(sheet: Sheet) -> str:
    kind = "Sheet" if sheet.is_numbered else "Sheet with unnumbered rows"
    lines = [f"# {kind}: {' '.join(sheet.name.split())}"]
    for table in _tables(sheet.rows):
        header = _with_groups(table, header_row(table))
        rows = without_empty_columns({n: row for n, row in table.items() if n >= header})
        if len(rows) > 2 and names_columns_of_groups(rows[header], rows.get(header + 1, [])):
            rows[header], rows[header + 1] = [""], one_header([rows[header], rows[header + 1]])
        lines += [""] * (min(table) - len(lines))
        for number, row in table.items():
            # An empty pipe row keeps the count without ending the table.
            lines += ["| |" if number >= header else ""] * (number - len(lines))
            if number < header or len(table) == 1:
                lines.append(_as_line(row))
            else:
                lines.append(pipe_row(rows[number]))
    return "\n".join(lines)


def _with_groups(table: Rows, header: int) -> int:
    """A merged cell over some of the columns is the top of their header, not a title."""
    above = table.get(header - 1)
    if above is None:
        return header
    groups, below = without_empty_columns({0: above, 1: table[header]}).values()
    return header - 1 if not groups[0] and names_columns_of_groups(groups, below) else header


def header_row(rows: Rows) -> int:
    """The number of the first row below any titles and notes."""
    counts = {number: _filled(row) for number, row in rows.items()}
    usual = median_high(counts.values())
    for number, count in list(counts.items())[:MOST_TITLE_ROWS]:
        if count > usual / 2:
            return number
    return min(rows)


def names_columns_of_groups(groups: list[str], below: list[str]) -> bool:
    """Whether a header goes on in a second row, as "Height, Height" does in "high, low"."""
    if _has_figure(below):
        return False
    neighbours = pairwise(zip(groups, below, strict=False))
    grouped = [(left[1], right[1]) for left, right in neighbours if left[0] == right[0] != ""]
    is_named = bool(grouped) and all(left and right for left, right in grouped)
    # The first column has its name in one of the rows; two names there mean a row of values.
    return is_named and len({groups[0], below[0]} - {""}) < 2


def one_header(rows: list[list[str]]) -> list[str]:
    return [" ".join(dict.fromkeys(column)).strip() for column in zip_longest(*rows, fillvalue="")]


def without_empty_columns(rows: Rows) -> Rows:
    used = sorted({column for row in rows.values() for column, cell in enumerate(row) if cell})
    if len(used) * len(rows) > 1_000 + 20 * sum(map(len, rows.values())):
        return rows  # a few very long rows, to which the others are not worth padding
    return {
        number: [row[column] if column < len(row) else "" for column in used]
        for number, row in rows.items()
    }


def _filled(row: list[str]) -> int:
    """A title that is merged across the table fills one cell, however often it is repeated."""
    cells = [cell for cell in row if cell]
    return 1 if len(set(cells)) == 1 and not FIGURE.fullmatch(cells[0]) else len(cells)


def _as_line(row: list[str]) -> str:
    cells = [cell for cell in row if cell][: _filled(row)]
    line = " ".join(" · ".join(cells).split())
    return f" {line}" if line.startswith(("#", "|", "`")) else line


def _tables(rows: Rows) -> Iterator[Rows]:
    """After empty rows a table goes on, unless a header of its own follows its figures."""
    table: Rows = {}
    has_figures = False
    for run in _runs(rows):
        header = run[header_row(run)]
        is_header = len(run) > 1 and _filled(header) > 1 and not _has_figure(header)
        if has_figures and is_header and any(map(_has_figure, run.values())):
            yield table
            table, has_figures = {}, False
        table.update(run)
        has_figures |= any(_filled(row) > 1 and _has_figure(row) for row in run.values())
    if table:
        yield table


def _runs(rows: Rows) -> Iterator[Rows]:
    """Rows with no gap between them; a lone title belongs to the rows below it."""
    run: Rows = {}
    is_title = True
    for number, row in rows.items():
        if not is_title and number - 1 not in run:
            yield run
            run, is_title = {}, True
        run[number] = row
        is_title = is_title and _filled(row) == 1
    if run:
        yield run


def _has_figure(row: list[str]) -> bool:
    return any(map(FIGURE.fullmatch, row))
