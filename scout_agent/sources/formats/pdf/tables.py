"""Find the tables among a page's rows."""

from collections.abc import Iterator
from itertools import pairwise

from scout_agent.sources.formats.pdf.cells import has_figures, has_years
from scout_agent.sources.formats.pdf.geometry import Row, drop

WIDEST_ROW_GAP, WIDEST_PADDED_GAP, LINE_SPACING = 3.6, 5, 1.45  # in font sizes
MOST_LABELS = 4  # lines on end with one cell: the names of a table's parts, and wrapped labels


def find_tables(rows: list[Row]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of rows that have several cells."""
    runs: list[list[int]] = []
    for index, row in enumerate(rows):
        if len(row) == 1:
            continue
        if runs and _continues(rows, runs[-1][-1], index):
            runs[-1].append(index)
        else:
            runs.append([index])
    return ((run[0], _end(rows, run[-1])) for run in runs if len(run) > 1)


def _continues(rows: list[Row], previous: int, index: int) -> bool:
    last, row = rows[previous], rows[index]
    is_padded = index == previous + 1 and len(last) == len(row) > 2
    widest = WIDEST_PADDED_GAP if is_padded else WIDEST_ROW_GAP
    if any(drop(*pair) > widest for pair in pairwise(rows[previous : index + 1])):
        return False
    if has_figures(last) and _starts_a_header(rows, index):
        return False
    if _is_prose(rows[previous + 1 : index], last, row):
        return False
    return has_figures(row) or _share_a_gap(last, row) or last[-1].right < row[0].left


def _is_prose(between: list[Row], above: Row, below: Row) -> bool:
    """The name of a table's part may reach over the first figures; a paragraph reaches further."""
    labels = [line[0] for line in between if line[0].left < min(above[1].left, below[1].left) - 2]
    edge = max(above[1].left, below[1].left)
    if has_figures(below):
        edge = max(above[1].right, below[1].right)
    return len(labels) > MOST_LABELS or any(label.right > edge for label in labels)


def _starts_a_header(rows: list[Row], index: int) -> bool:
    row = rows[index]
    if has_figures(row):
        return False
    is_set_apart = drop(rows[index - 1], row) > LINE_SPACING or row[-1].is_bold
    is_dated = any(map(has_years, rows[index : index + 2]))
    return is_set_apart and (is_dated or (row[-1].is_bold and not rows[index - 1][-1].is_bold))


def _share_a_gap(upper: Row, lower: Row) -> bool:
    return any(
        max(a.right, c.right) < min(b.left, d.left)
        for a, b in pairwise(upper)
        for c, d in pairwise(lower)
    )


def _end(rows: list[Row], last: int) -> int:
    """Take in the further lines of the last row's cells."""
    end = last + 1
    while end < len(rows) and len(rows[end]) == 1 and drop(rows[end - 1], rows[end]) < LINE_SPACING:
        if not any(abs(cell.left - rows[end][0].left) < 1 for cell in rows[last][1:]):
            break
        end += 1
    return end
