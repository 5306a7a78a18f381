"""A report's table as data, for spreadsheets, JSON and the app's grid."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from scout_agent.report.blocks import Statement, Table, flatten
from scout_agent.report.report import Report

NOT_FOUND, NOT_RESEARCHED = "not found", "not researched"
CONFLICT = "the sources disagree"  # the `reason` of a cell that gives each one's value
# Cells are asked for with a decimal point. A leading zero makes a code, and no number.
NUMBER = re.compile(r"[-+−]?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?", re.ASCII)
AMOUNT = re.compile(
    rf"([$€£¥₹]?)({NUMBER.pattern})( ?[^\d\s.,;:\"\\][^\d;\"\\]{{0,15}})?", re.ASCII
)
MOST_DIGITS = 15  # a spreadsheet rounds a longer number


class Amount(NamedTuple):
    """A cell that is one number, with the sign of its currency or its unit."""

    before: str
    number: Decimal
    after: str


def amount_in(text: str) -> Amount | None:
    found = AMOUNT.fullmatch(text)
    if not found or sum(map(str.isdigit, found[2])) > MOST_DIGITS:
        return None
    number = Decimal(found[2].replace(",", "").replace("−", "-"))
    return Amount(found[1], number, found[3] or "")


def shared_unit(amounts: Sequence[Amount | None]) -> tuple[str, str] | None:
    """Of a column's values, if most are amounts and those compare: "8 MB" and "1 GB" do not."""
    units = [(amount.before, amount.after) for amount in amounts if amount]
    if len(set(units)) == 1 and len(units) > len(amounts) / 2:
        return units[0]
    return None


def tables_in(report: Report) -> list[Table]:
    return [block for block in flatten(report.body) if isinstance(block, Table)]


def researched_table(report: Report) -> Table | None:
    """The table of `scout table`, whose header names the columns that were researched."""
    return next((t for t in tables_in(report) if any(map(is_researched, t.header))), None)


def is_researched(heading: Statement) -> bool:
    return heading.kind == "label" and heading.column == heading.text != ""


def status_of(cell: Statement) -> Literal["found", "not found", "conflict"]:
    if cell.reason == CONFLICT:
        return "conflict"
    return "found" if cell.quotes else "not found"
