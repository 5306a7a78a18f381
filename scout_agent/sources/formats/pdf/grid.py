"""Put each cell of a table under its own column, and write the table as pipe rows."""

from dataclasses import dataclass, replace
from itertools import pairwise

from scout_agent.sources.formats.pdf.cells import FIGURE, has_figures, has_years, spaced
from scout_agent.sources.formats.pdf.direction import is_right_to_left
from scout_agent.sources.formats.pdf.geometry import Box, Row, Span, drop, text_of
from scout_agent.sources.formats.pdf.tables import LINE_SPACING

MOST_HEADER_ROWS = 7
NO_HEADER = "(no header row)"
WIDEST_PAIR = 2.2  # of rows, in font sizes; a third row would fit between any further apart


@dataclass
class Column:
    left: float
    right: float
    rows: set[int]  # that have a cell in this column alone


def write_table(rows: list[Row], rules: list[Box]) -> list[str]:
    """The first row is the header, which says so if the table has none."""
    count = _header_rows(rows)
    columns = _columns(rows, count)
    lines = [_header(rows[:count], columns, rules), *_body(rows[count:], columns)]
    if is_right_to_left(" ".join(map(text_of, rows))):
        lines = [line[::-1] for line in lines]
    return ["| " + " | ".join([cell.replace("|", "¦") for cell in line]) + " |" for line in lines]


def _header_rows(rows: list[Row]) -> int:
    """As a rule, those above the first figures."""
    first = next((index for index, row in enumerate(rows) if has_figures(row)), None)
    if first is None or first > MOST_HEADER_ROWS:
        return 1
    return _first_of_body(rows, first)


def _first_of_body(rows: list[Row], first: int) -> int:
    """`first` is the first row with figures, which may follow rows of words or a part's name."""
    label, second_cell = rows[first][:2]
    edge = max(label.right, second_cell.left - 4 * label.size)
    labelled = [index for index in range(first) if rows[index][0].left < edge]
    for index in labelled[1:]:
        if _is_row_of_words(rows[index], rows[index - 1]):
            return index
    while first > 1 and len(rows[first - 1]) == 1 and first - 1 in labelled:
        first -= 1
    return first


def _is_row_of_words(row: Row, above: Row) -> bool:
    """A row of the body that has no figures, rather than the header's next line."""
    if len(row) == 1 or has_years(row) or row[-1].is_bold or not row[0].text[0].isupper():
        return False
    return len(row) >= len(above) - 1 or above[-1].is_bold


def _columns(rows: list[Row], header_rows: int) -> list[Column]:
    """The body's narrow cells mark them out first, so that a wide one is seen to span several."""
    columns: list[Column] = []
    spanning: list[Span] = []
    cells = [(index, cell) for index, row in enumerate(rows) for cell in row if len(row) > 1]
    cells.sort(key=lambda item: (max(0, header_rows - item[0]), item[1].right - item[1].left))
    for index, cell in cells:
        met = _met_by(cell, columns)
        if not met:
            if index >= header_rows - 1:  # a heading over two columns may stand between them
                columns.append(Column(cell.left, cell.right, {index}))
        elif len(met) > 1 or index in met[0].rows:
            spanning.append(cell)
        else:
            met[0].left, met[0].right = min(met[0].left, cell.left), max(met[0].right, cell.right)
            met[0].rows.add(index)
    return _merged(sorted(columns, key=lambda column: column.left), spanning, header_rows)


def _met_by(cell: Span, columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.left < cell.right and cell.left < column.right]


def _merged(columns: list[Column], spanning: list[Span], header_rows: int) -> list[Column]:
    """Labels at two indents are one column, and so are a heading and the values beside it."""
    merged = columns[:1]
    for column in columns[1:]:
        last = merged[-1]
        if len(merged) == 1:
            are_one = any(cell.left < last.right and column.left < cell.right for cell in spanning)
        else:
            are_one = (max(last.rows) < header_rows) != (max(column.rows) < header_rows)
        if are_one and not last.rows & column.rows:
            last.right = column.right
            last.rows |= column.rows
        else:
            merged.append(column)
    return merged


def _header(rows: list[Row], columns: list[Column], rules: list[Box]) -> list[str]:
    header = [""] * len(columns)
    if not rows:
        header[0] = NO_HEADER
    for row in rows:
        covered = [_covered(_with_underline(cell, row, rules), columns) for cell in row]
        taken = {0, *(index for indices in covered for index in indices)}
        for cell, indices in zip(row, covered, strict=True):
            if len(indices) > 1:
                indices = _centred(cell, indices, columns, taken)
            for index in indices:
                header[index] = spaced(header[index], cell.text)
    return header


def _with_underline(cell: Span, row: Row, rules: list[Box]) -> Span:
    """The line under a heading shows which columns it is for."""
    for rule in rules:
        if 0 < cell.baseline - rule.top < 0.9 * cell.size:
            above = [other for other in row if rule.left < other.right and other.left < rule.right]
            off_centre = abs(rule.left + rule.right - cell.left - cell.right) / 2
            if above == [cell] and off_centre < 2 * cell.size:
                return replace(cell, left=rule.left + 1, right=rule.right - 1)
    return cell


def _centred(cell: Span, indices: list[int], columns: list[Column], taken: set[int]) -> list[int]:
    """A heading over several columns is also for the next one, if that puts it in their middle."""
    first, last = indices[0], indices[-1]
    ranges = [(first, last)]
    if first - 1 not in taken and first > 0:
        ranges.append((first - 1, last))
    if last + 1 not in taken and last + 1 < len(columns):
        ranges += [(start, last + 1) for start, _ in ranges]
    for start, end in ranges:
        off_centre = abs(columns[start].left + columns[end].right - cell.left - cell.right) / 2
        if off_centre < cell.size:
            return list(range(start, end + 1))
    return indices


def _covered(cell: Span, columns: list[Column]) -> list[int]:
    """The columns that it overlaps, or else the nearest, or the two that it stands between."""
    gaps = [max(column.left - cell.right, cell.left - column.right) for column in columns]
    widest = max(0, 2 * min(gaps))
    return [index for index, gap in enumerate(gaps) if gap <= widest]


def _body(rows: list[Row], columns: list[Column]) -> list[list[str]]:
    rows = _spread_tall_cells(rows)
    lines = [_line(row, columns) for row in rows[:1]]
    drops = [drop(above, row) for above, row in pairwise(rows)]
    for row, distance, following in zip(rows[1:], drops, [*drops[1:], 0], strict=False):
        line = _line(row, columns)
        if distance < LINE_SPACING and _is_wrapped(lines[-1], line, distance < 0.85 * following):
            lines[-1] = list(map(spaced, lines[-1], line))
        else:
            lines.append(line)
    return lines


def _spread_tall_cells(rows: list[Row]) -> list[Row]:
    """Cells that stand midway between two rows of figures belong to both."""
    rows = list(rows)
    for index in range(len(rows) - 2, 0, -1):
        above, row, below = rows[index - 1 : index + 2]
        upper, lower = drop(above, row), drop(row, below)
        is_midway = upper + lower < WIDEST_PAIR and abs(upper - lower) < 0.4
        if (
            is_midway
            and has_figures(above)
            and has_figures(below)
            and row[-1].right < min(above[0].left, below[0].left)
        ):
            rows[index - 1 : index + 2] = [
                [*_level_with(row, side[0]), *side] for side in (above, below)
            ]
    return rows


def _level_with(row: Row, other: Span) -> Row:
    return [replace(cell, baseline=other.baseline) for cell in row]


def _line(row: Row, columns: list[Column]) -> list[str]:
    line = [""] * len(columns)
    for cell in row:
        index = _covered(cell, columns)[0]
        line[index] = f"{line[index]}; {cell.text}" if line[index] else cell.text
    return line


def _is_wrapped(above: list[str], line: list[str], is_nearer_above: bool) -> bool:
    """Whether `line` is the rest of the row above it."""
    stacked = [cell for pair in zip(above, line, strict=True) if all(pair) for cell in pair]
    if any(map(FIGURE.fullmatch, stacked)):
        return False
    if line[0]:
        return _label_goes_on(above, line, is_nearer_above)
    return not any(above[1:]) or not any(map(FIGURE.fullmatch, line))


def _label_goes_on(above: list[str], line: list[str], is_nearer_above: bool) -> bool:
    if not above[0] or ":" in (above[0][-1], line[0][-1]):
        return False
    if not any(line[1:]):
        return line[0][0].islower() or is_nearer_above
    return line[0][0].islower() and not (any(above[1:]) and all(line[1:]))
