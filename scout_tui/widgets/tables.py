"""Tables as lines of text. One that is too wide is cut between columns, and never unravelled."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from textual.content import Content

from scout_agent.export.columns import are_figures
from scout_tui.columns import PADDING, in_parts, narrowest
from scout_tui.look import BLANK, RULE, fit, ink

MARKS = re.compile(r"(?:\[\d+\])+")


class Ruled:
    """A table in parts that each fit the width and each begin with its first column."""

    def __init__(self, header: Sequence[Content], rows: Sequence[Sequence[Content]], width: int):
        header = [name.stylize_before("bold") for name in header]
        self._has_header, self._room = bool(header), width - 1
        self.columns = list(zip_longest(*filter(None, (header, *rows)), fillvalue=BLANK))
        self._least = [
            narrowest(column[0].plain, [cell.plain for cell in self._body(x)], width)
            for x, column in enumerate(self.columns)
        ]
        self.parts = in_parts(self._least, width)

    def _body(self, x: int) -> Sequence[Content]:
        return self.columns[x][1:] if self._has_header else self.columns[x]

    def _holds_figures(self, x: int) -> bool:
        return are_figures([MARKS.sub("", cell.plain) for cell in self._body(x)])

    def part_with(self, wanted: Callable[[Content], bool]) -> int | None:
        """The first part in which a cell beyond the first column is wanted."""
        for number, part in enumerate(self.parts):
            if any(wanted(cell) for x in part[1:] for cell in self._body(x)):
                return number
        return None

    def place_of(self, part: int) -> str:
        first, last = self.parts[part][1] + 1, self.parts[part][-1] + 1
        shown = f"column {first}" if first == last else f"columns {first}–{last}"
        return f"{shown} of {len(self.columns)}"

    def lines(self, part: int, is_framed: bool = True) -> list[Content]:
        shown = self.parts[part]
        widths = self._widths(shown)
        to_the_right = [x > 0 and self._holds_figures(x) for x in shown]
        rows = zip(*(self.columns[x] for x in shown), strict=True)
        bands = [_row(cells, widths, to_the_right) for cells in rows]
        head, body = (bands[:1], bands[1:]) if self._has_header else ([], bands)
        if all(len(band) == 1 for band in body):
            body = [list(chain(*body))]  # rules are needed only between rows of several lines
        return _framed([*head, *body], widths) if is_framed else list(chain(*bands))

    def _widths(self, shown: list[int]) -> list[int]:
        """Room that is left over goes to the column whose cells would wrap the most."""
        widths = {x: self._least[x] for x in shown}
        wanted = {x: max(cell.cell_length for cell in self.columns[x]) for x in shown}
        for _ in range(self._room - sum(widths.values()) - PADDING * len(shown)):
            if cramped := [x for x in shown if widths[x] < wanted[x]]:
                widths[max(cramped, key=lambda x: wanted[x] / widths[x] ** 2)] += 1
        return list(widths.values())


def _row(cells: Sequence[Content], widths: list[int], to_the_right: list[bool]) -> list[Content]:
    def aligned(line: Content, width: int, is_figure: bool) -> Content:
        words = line.rstrip()
        return fit(words.pad_left(max(width - words.cell_length, 0)) if is_figure else words, width)

    wrapped = (cell.wrap(width) for cell, width in zip(cells, widths, strict=True))
    rule = ink((" │ ", RULE))
    return [
        ink(("│ ", RULE), rule.join(map(aligned, line, widths, to_the_right)), (" │", RULE))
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
