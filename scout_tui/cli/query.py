"""`scout query`: SQL on the tables in some files, with no model."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

import typer

from scout_agent.errors import Exit
from scout_agent.text.cleaning import clean
from scout_tui.cli.output import Json, load_settings, print_json, print_line, say

WIDEST = 70  # a longer cell is given whole, but pads no other


def register(app: typer.Typer) -> None:
    example = 'scout query "SELECT region, sum(amount) FROM orders GROUP BY 1" --docs orders.csv'
    app.command(epilog=f"Example: {example}")(query)


def query(
    docs: Annotated[
        list[str],
        typer.Option(metavar="PATH", help="A data file, or a folder of them. Repeatable."),
    ],
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SQL]", help="One SELECT. Without it, the tables are listed."),
    ] = None,
    json: Json = False,
) -> None:
    """Run SQL on the tables in your files, with no model."""
    import asyncio
    import os

    from scout_agent.sources.query import run_query

    # A shell turns `--docs *.csv` into one option and several arguments.
    paths = [word for word in words or [] if os.path.exists(word)]  # noqa: PTH110
    sql = " ".join(word for word in words or [] if word not in paths)
    result = asyncio.run(run_query(sql, [*docs, *paths], load_settings().cache_dir))
    if json:
        print_json({"columns": result.columns, "rows": result.rows})
    elif sql.strip():
        _print_table(result.columns, result.rows)
    else:
        for (name, size), rows in groupby(result.rows, lambda row: row[:2]):
            print_line(f"{name} ({size:,} rows)\n")
            _print_table(result.columns[2:], [row[2:] for row in rows])
            print_line("")
    for notice in result.notices:
        say(notice)
    if result.is_partial:
        raise typer.Exit(Exit.PARTIAL)


def _print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """A Markdown table whose columns line up, with figures to the right."""
    from rich.cells import cell_len

    from scout_agent.data.summary import in_full

    texts = [
        [" ".join(in_full(c).split()).replace("|", "\\|") for c in r] for r in (columns, *rows)
    ]
    widths = [min(WIDEST, max(3, *map(cell_len, column))) for column in zip(*texts, strict=True)]
    is_figure = [any(type(row[n]) in (int, float) for row in rows) for n in range(len(columns))]
    texts.insert(1, ["-" * width for width in widths])
    lines = []
    for row in texts:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=True)]
        cells = zip(row, gaps, is_figure, strict=True)
        lines.append(f"| {' | '.join(g + t if right else t + g for t, g, right in cells)} |")
    print_line(clean("\n".join(lines)))
