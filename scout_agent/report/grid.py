"""A report's table as data, for spreadsheets, JSON and the app's grid."""

import re
from decimal import Decimal
from typing import Literal, NamedTuple

from scout_agent.report.blocks import Statement, Table, flatten
from scout_agent.report.report import Report

NOT_FOUND, NOT_RESEARCHED, NOT_CALCULATED = "not found", "not researched", "not calculated"
CONFLICT = "the sources disagree"  # the `reason` of a cell that gives each one's value
# Cells are asked for with a decimal point. A leading zero makes a code, and no number.
DIGITS = r"(?:0|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d*)(?:\.\d+)?"
NUMBER = re.compile(rf"[-+−]?{DIGITS}", re.ASCII)
CURRENCY = r"[A-Z]{0,2}[$€£¥₹]|(?:USD|EUR|GBP|INR|JPY|CNY|CHF|CAD|AUD|Rs\.?) ?"
AMOUNT = re.compile(
    rf"([-−]?)({CURRENCY}|)({NUMBER.pattern})( ?[^\d\s.,;:\"\\][^\d;\"\\]{{0,20}})?", re.ASCII
)
POWERS = {"%": -2, "thousand": 3, "lakh": 5, "million": 6, "mn": 6, "crore": 7}
POWERS |= {"billion": 9, "bn": 9, "trillion": 12}
POWERS_OF_MONEY = {"k": 3, "m": 6, "mm": 6, "cr": 7, "b": 9, "t": 12}  # or else metres and tonnes
MOST_DIGITS = 15  # a spreadsheet rounds a longer number


class Amount(NamedTuple):
    """A cell that is one number, with the sign of its currency or its unit."""

    before: str
    number: Decimal  # as it is written
    after: str
    is_grouped: bool = False  # by commas

    @property
    def power(self) -> int:
        """Of ten, as a word such as "million" gives it."""
        word = self.after.strip().partition(" ")[0].lower()
        powers = POWERS | POWERS_OF_MONEY if self.before else POWERS
        return powers.get(word) or powers.get(word.removesuffix("s"), 0)

    @property
    def value(self) -> Decimal:
        """In full: 5000000 for "$5 million", and 0.12 for "12%"."""
        return self.number.scaleb(self.power)

    @property
    def unit(self) -> str:
        """The same for amounts whose values compare."""
        words = self.after.split()
        return " ".join([*self.before.split(), *(words[1:] if self.power > 0 else words)])

    @property
    def format(self) -> str:
        """The code with which a spreadsheet shows its value as it is written."""
        decimals = len(f"{self.number:f}".partition(".")[2])
        digits = ("#,##0" if self.is_grouped else "0") + ("." + "0" * decimals if decimals else "")
        after = self.after
        if self.power < 0:
            digits, after = f"{digits}%", after.partition("%")[2]
        elif self.power % 3:  # the code can count only in thousands
            digits, after = "#,##0", after.strip().partition(" ")[2]
        else:
            digits += "," * (self.power // 3)
        return digits.join(f'"{text}"' if text else "" for text in (self.before, after))


def amount_in(text: str) -> Amount | None:
    found = AMOUNT.fullmatch(text)
    if not found or sum(map(str.isdigit, found[3])) > MOST_DIGITS:
        return None
    number = Decimal(found[3].replace(",", "").replace("−", "-"))
    return Amount(found[2], -number if found[1] else number, found[4] or "", "," in found[3])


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
    return "found" if cell.quotes or cell.calculations else "not found"
