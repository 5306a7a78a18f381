"""`scout table`."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from scout_tui.cli.run import start, with_shared_flags


@with_shared_flags
def table(
    goal: Annotated[
        str, Argument(metavar="GOAL", help="What the table is about; - reads it from stdin.")
    ],
    rows: Annotated[
        str | None,
        Option(metavar="FILE", help="Lines of text, or a CSV or XLSX file with a header."),
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help='A column; "NAME: question" explains it, and "NAME = formula" calculates it.',
        ),
    ] = None,
    **flags: Any,
) -> None:
    """Research a table, with a quote behind every cell.

    Rows come from --rows, from --docs (a row for each document) or from research. Without
    --column, Scout proposes the columns. At most 1,000 rows and 30 columns.

    Example: scout table "Due diligence" --rows suppliers.csv --column Founded -o filled.xlsx
    """
    if rows == "":
        raise typer.BadParameter("it names no file.", param_hint="--rows")
    start(goal, {"kind": "table", "rows_file": rows or "", "columns": tuple(column or ())}, **flags)


def register(app: typer.Typer) -> None:
    app.command()(table)
