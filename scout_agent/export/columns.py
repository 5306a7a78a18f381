"""How wide a table's columns are on paper, and which hold figures."""

from collections.abc import Sequence
from statistics import fmean

from scout_agent.export.elements import PageColumn
from scout_agent.report.charts import is_figure

LINE = 100  # the characters of a table's text that fit across a page
PADDING = 4


def columns_of(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[PageColumn]:
    """Each gets room for its longest word, and what is left goes to those with the most to say."""
    columns = list(zip(*filter(None, (header, *rows)), strict=False))
    least = [_longest_word(cells) + PADDING for cells in columns]
    wanted = [max(fmean(map(len, cells)) + 1, max(map(len, cells)) / 2) ** 0.8 for cells in columns]
    whole = sum(max(map(len, cells)) + 2 * PADDING for cells in columns)
    spare = max(min(whole, LINE) - sum(least), 0)
    widths = [own + spare * want / sum(wanted) for own, want in zip(least, wanted, strict=True)]
    across = max(sum(widths), LINE)
    return [
        PageColumn(width / across, place > 0 and are_figures(cells[bool(header) :]))
        for place, (width, cells) in enumerate(zip(widths, columns, strict=True))
    ]


def _longest_word(cells: Sequence[str]) -> int:
    return min(max((len(word) for cell in cells for word in cell.split()), default=0), 24)


def are_figures(cells: Sequence[str]) -> bool:
    return 2 * sum(is_figure(cell) and len(cell) < 18 for cell in cells) > len(cells)
