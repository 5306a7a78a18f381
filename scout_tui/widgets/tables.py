"""Tables as lines of text: ruled where they fit, and a row at a time where they do not."""

import re
from itertools import chain, zip_longest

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

    bands = [_row(cells, widths) for cells in rows]
    is_wrapped = any(len(band) > 1 for band in bands)
    if not is_wrapped:
        bands = [list(chain(*bands))]  # rules are needed only between rows of several lines
    if header:
        bands.insert(0, _row(header, widths))
    return _framed(bands, widths) if is_framed else list(chain(*bands))


def _row(cells: list[Content], widths: list[int]) -> list[Content]:
    padded = cells + [BLANK] * (len(widths) - len(cells))
    wrapped = (cell.wrap(size) for cell, size in zip(padded, widths, strict=True))
    return [
        ink(("│ ", RULE), ink((" │ ", RULE)).join(map(fit, line, widths)), (" │", RULE))
        for line in zip_longest(*wrapped, fillvalue=BLANK)
    ]


def _framed(bands: list[list[Content]], widths: list[int]) -> list[Content]:
    def rule(left: str, joint: str, right: str) -> Content:
        return ink((left + joint.join("─" * (size + 2) for size in widths) + right, RULE))

    lines = [rule("╭", "┬", "╮")]
    for index, band in enumerate(filter(None, bands)):
        if index > 0:
            lines.append(rule("├", "┼", "┤"))
        lines += band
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
