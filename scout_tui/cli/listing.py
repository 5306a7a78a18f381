"""A command's list of results: a table on a terminal, and tab-separated lines in a pipe."""

import re
import sys
from collections.abc import Sequence

from scout_tui.cli.output import print_line

StyledText = str | tuple[str, str]  # a text, or a text and its style on a terminal


def on_terminal() -> bool:
    return sys.stdout.isatty()


def print_table(
    columns: Sequence[str], rows: Sequence[Sequence[StyledText]], caption: str = ""
) -> None:
    """A ruled table whose last column wraps; in a pipe, a line of tab-separated fields per row."""
    cells = [[(cell, "") if isinstance(cell, str) else cell for cell in row] for row in rows]
    if not on_terminal():
        print_line("\n".join("\t".join(flat(text) for text, _ in row) for row in cells))
    else:
        _print_ruled(columns, cells, caption)


def _print_ruled(columns: Sequence[str], cells: list[list[tuple[str, str]]], caption: str) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, border_style="dim", show_edge=False, collapse_padding=True)
    for name in columns:
        table.add_column(name, no_wrap=name != columns[-1], overflow="fold")
    for row in cells:
        table.add_row(*(Text(flat(text), style) for text, style in row))
    console = Console()
    console.print(table, width=min(console.width, 120), new_line_start=True)
    if caption:
        console.print(Text(f"\n {caption}", "dim"))


def flat(text: str) -> str:
    """One line with no control characters, whichever machine or page the text came from."""
    return text if text.isprintable() else re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
