"""Tables as lines of text: ruled where they fit, and a row at a time where they do not."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from textual.content import Content

from scout_tui.look import BLANK, FAINT, MUTED, RULE, fit, hang, ink

NARROWEST_COLUMN = 12


def table_lines(
    header: list[Content], rows: list[list[Content]], width: int, is_framed: bool = True
) -> list[Content]:
    columns = list(zip_longest(header, *rows, fillvalue=BLANK))
    widths = _share([max(cell.cell_length for cell in cells) or 1 for cells in columns], width)
    header = [name.stylize_before("bold") for name in header]
    if not widths:
        return _records(header, rows, width)

    def rule(left: str, joint: str, right: str) -> Content:
        return ink((left + joint.join("─" * (size + 2) for size in widths) + right, RULE))

    def row(cells: list[Content]) -> Iterator[Content]:
        padded = cells + [BLANK] * (len(widths) - len(cells))
        wrapped = (cell.wrap(size) for cell, size in zip(padded, widths, strict=True))
        for line in zip_longest(*wrapped, fillvalue=BLANK):
            yield ink(("│ ", RULE), ink((" │ ", RULE)).join(map(fit, line, widths)), (" │", RULE))

    body = [list(row(cells)) for cells in rows]
    if not is_framed:
        return [*(row(header) if header else ()), *(line for lines in body for line in lines)]
    ruled = any(len(lines) > 1 for lines in body)
    lines = [rule("╭", "┬", "╮")]
    if header:
        lines += row(header)
    for index, drawn in enumerate(body):
        if (ruled and index > 0) or (header and index == 0):
            lines.append(rule("├", "┼", "┤"))
        lines += drawn
    return [*lines, rule("╰", "┴", "╯")]


def _share(wanted: list[int], width: int) -> list[int]:
    """Narrow the widest columns until the table fits; empty when that would make it unreadable."""
    room = width - 3 * len(wanted) - 1
    for most in range(width, NARROWEST_COLUMN - 1, -1):
        if sum(widths := [min(size, most) for size in wanted]) <= room:
            return widths
    return []


def _records(header: list[Content], rows: list[list[Content]], width: int) -> list[Content]:
    """A table that is too wide for the terminal, a row at a time."""
    edge, lines = ink(("│ ", RULE)), []
    for name, *cells in filter(None, rows):
        lines += [BLANK, *hang(edge, name.stylize_before("bold"), width, edge)]
        for label, cell in zip_longest(header[1:], cells, fillvalue=BLANK):
            named = ink(label.stylize(f"not bold {MUTED}"), (": ", FAINT), cell) if label else cell
            lines += hang(edge, named, width, edge)
    return lines[1:] or [BLANK]


def cells_of(markdown: str) -> list[list[str]]:
    """The rows of a table written with bars, which may break off anywhere."""
    lines = (line.strip() for line in markdown.split("\n") if line.strip("|-: "))
    rows = (re.split(r"(?<!\\)\|", line.removeprefix("|").removesuffix("|")) for line in lines)
    return [[cell.strip().replace("\\|", "|") for cell in row] for row in rows]
