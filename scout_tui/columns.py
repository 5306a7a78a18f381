"""Where to cut a table that is wider than the terminal, for the app and the command line."""

from collections.abc import Sequence

from rich.cells import cell_len

PADDING = 3  # cells that a column's rule and margins take
NARROWEST_PROSE, LONGEST_WORD = 16, 24


def narrowest(heading: str, cells: Sequence[str], width: int) -> int:
    """The width of a column at which no word breaks and no short cell wraps."""
    words = (word for cell in (heading, *cells) for word in cell.split())
    longest = min(max(map(cell_len, words), default=1), LONGEST_WORD)
    widest = min(max(map(cell_len, cells), default=1), NARROWEST_PROSE)
    return max(min(max(longest, widest), width // 2 - PADDING - 1), 1)


def in_parts(widths: Sequence[int], width: int) -> list[list[int]]:
    """The columns of each part that fits. Every part begins with the first column."""
    parts = [[0] if widths else []]
    for x in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[c] + PADDING for c in (*parts[-1], x)) >= width:
            parts.append([0])
        parts[-1].append(x)
    return parts
