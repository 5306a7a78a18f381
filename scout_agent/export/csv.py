"""A report's table as CSV, in which no text can become a formula."""

import csv
import io

from scout_agent.errors import UsageError
from scout_agent.export.privacy import report_of
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Table
from scout_agent.report.grid import NUMBER, tables_in
from scout_agent.report.report import Report

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_bytes(state: AgentState) -> bytes:
    """Several tables follow each other, with an empty line between them."""
    text = io.StringIO()
    writer = csv.writer(text)
    for number, table in enumerate(tables_of(report_of(state))):
        if number:
            writer.writerow([])
        writer.writerows(
            [_as_text(cell.text) for cell in row] for row in (table.header, *table.rows)
        )
    # Without the byte order mark, Excel reads UTF-8 as a local encoding.
    return text.getvalue().encode("utf-8-sig", errors="replace")


def tables_of(report: Report) -> list[Table]:
    if not (tables := tables_in(report)):
        raise UsageError(
            "This report has no table for a spreadsheet.", 'Make one with "scout table".'
        )
    return tables


def _as_text(text: str) -> str:
    if text.startswith(FORMULA_STARTS) and not NUMBER.fullmatch(text):
        return f"'{text}"
    return text
