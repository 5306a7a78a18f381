"""A table's cells as values, and the columns that are calculated from them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache

from scout_agent.data import formulas
from scout_agent.data.formulas import Formula
from scout_agent.errors import UsageError
from scout_agent.journal.table import Cell, Column, Row, TableState, Value
from scout_agent.report.evidence import Calculation, Input, Quote, Scalar
from scout_agent.report.grid import Amount, amount_in

SMALL_DIGITS = 4  # that a result below 1 shows; a larger one has two decimals


@dataclass(frozen=True)
class Reading:
    """A cell as a formula, a sort or a chart takes it."""

    text: str = ""
    number: float | None = None
    amount: Amount | None = None  # how the number is written
    quotes: tuple[Quote, ...] = ()
    lack: str = ""  # why it cannot be used, as words that follow its heading

    @property
    def unit(self) -> str:
        return self.amount.unit if self.amount else ""

    @property
    def value(self) -> Scalar:
        if self.lack:
            return None
        return self.text if self.number is None else self.number


def readings(table: TableState, heading: str) -> dict[int, Reading]:
    """By row. A column holds numbers if most of its cells do, and otherwise text."""
    cells = {row.id: _reading(table, row, heading) for row in table.rows}
    filled = [cell for cell in cells.values() if not cell.lack]
    units = Counter(cell.unit for cell in filled if cell.number is not None)
    if 2 * units.total() <= len(filled):
        return {row: replace(cell, number=None, amount=None) for row, cell in cells.items()}
    [(usual, _)] = units.most_common(1)

    def checked(cell: Reading) -> Reading:
        if cell.number is None:
            return replace(cell, lack=cell.lack or "is no number")
        # Each row may keep its own currency, but 1 GB must not pass for less than 8 MB.
        is_own_share = not cell.quotes and {cell.unit, usual} == {"%", ""}
        if cell.unit != usual and not (_currency(cell) or is_own_share):
            return replace(cell, lack="is in another unit than the rest of its column")
        return cell

    return {row: checked(cell) for row, cell in cells.items()}


def _reading(table: TableState, row: Row, heading: str) -> Reading:
    text, original = table.own(row, heading)
    if text:
        amount = amount_in(text)
        if original.number is not None:
            return Reading(text, original.number, amount)
        # Bare digits that the file's reader took for no number are a code or a version.
        return _read(text, None if row.originals and amount and not amount.unit else amount)
    cell = table.cells.get((row.id, heading), Cell(heading))
    match cell.shown:
        case []:
            return Reading(lack="is missing")
        case [Value(calculation=Calculation()) as value]:
            return Reading(value.text, value.number, amount_in(value.text), value.quotes)
        case [value] if value.text and value.is_judged:
            return replace(_read(value.text, amount_in(value.text)), quotes=value.quotes)
        case [_]:
            return Reading(lack="is only a quote")
    return Reading(lack="is in conflict")


def _read(text: str, amount: Amount | None) -> Reading:
    return Reading(text, float(amount.value) if amount else None, amount)


def _currency(cell: Reading) -> str:
    return cell.amount.before.strip() if cell.amount else ""


def missing_inputs(columns: Sequence[Column], header: Iterable[str]) -> list[str]:
    """The names in formulas that no column has. Raises UsageError for a formula that is wrong."""
    known = {name.casefold() for name in (*header, *(column.name for column in columns))}
    used = (name for c in columns if c.formula for name in _in_full(c, columns).names)
    return list({name.casefold(): name for name in used if name.casefold() not in known}.values())


def _in_full(column: Column, others: Sequence[Column], within: tuple[str, ...] = ()) -> Formula:
    """With other formulas written out, so that each input is a cell with a quote or the user's."""
    if column.name in within:
        raise UsageError(f"The column “{column.name}” is calculated from itself.")
    formula = formulas.parse(column.formula)
    for other in others:
        if other.formula and other.name.casefold() in map(str.casefold, formula.names):
            inner = _in_full(other, others, (*within, column.name))
            formula = formulas.parse(formula.with_sql_for({other.name: f"({inner.sql})"}))
    return formula


class Calculator:
    def __init__(self, table: TableState) -> None:
        assert table.plan
        self._table, plan = table, table.plan
        self._readings = cache(lambda name: readings(table, plan.heading(name)))

    def inputs(self, formula: Formula, row: Row) -> dict[str, Reading]:
        return {name: self._readings(name)[row.id] for name in formula.names}

    def cells(self, row: Row) -> Iterable[Cell]:
        columns = [c for c in self._table.columns if not self._table.own(row, c.name)[0]]
        for column in columns:
            if column.formula:
                formula = _in_full(column, columns)
                yield _calculated(column, formula, self.inputs(formula, row))


def result_of(formula: Formula, inputs: Mapping[str, Reading]) -> Scalar:
    """Raises ValueError, which says why there is none."""
    lacks = [f"{name} {cell.lack}" for name, cell in inputs.items() if cell.lack]
    if lacks and not (formula.allows_gaps and not any(c.text for c in inputs.values() if c.lack)):
        raise ValueError("; ".join(lacks))
    if len({_currency(cell) for cell in inputs.values()} - {""}) > 1:
        raise ValueError("its inputs are in different currencies")
    try:
        result = formula.evaluate({name: cell.value for name, cell in inputs.items()})
    except ValueError:
        texts = [f"{name} is no number" for name, cell in inputs.items() if cell.number is None]
        raise ValueError("; ".join(texts) or "the formula does not suit its inputs") from None
    if result is None:
        raise ValueError("; ".join(lacks) or "the formula gives no value")
    if isinstance(result, float) and not math.isfinite(result):
        raise ValueError("it divides by zero")
    return result


def _calculated(column: Column, formula: Formula, inputs: Mapping[str, Reading]) -> Cell:
    try:
        result = result_of(formula, inputs)
    except ValueError as error:
        return Cell(column.name, lack=str(error))
    text, number = str(result), None
    if isinstance(result, bool):
        text = "yes" if result else "no"
    elif isinstance(result, float):
        text, number = _shown(result, _style(column, formula, inputs.values())), result
    named = (
        Input(name, cell.text or "empty", cell.quotes[-1] if cell.quotes else None)
        for name, cell in inputs.items()
    )
    quotes = tuple(dict.fromkeys(quote for cell in inputs.values() for quote in cell.quotes))
    working = Calculation(formula.sql, tuple(named), text)
    return Cell(column.name, (Value(text, quotes, True, calculation=working, number=number),))


def _style(column: Column, formula: Formula, inputs: Iterable[Reading]) -> Amount:
    """An amount whose unit the result takes: a sum or a difference has that of its inputs."""
    if column.form == "%":
        return Amount("", Decimal(0), "%")
    amounts = [cell.amount for cell in inputs if cell.amount]
    if formula.keeps_unit and len({amount.unit for amount in amounts}) == 1:
        return min(amounts, key=lambda amount: amount.power)
    return Amount("", Decimal(0), "")


def _shown(result: float, style: Amount) -> str:
    number = Decimal(f"{result:.15g}").scaleb(-style.power)
    decimals = 2 if abs(number) >= 1 else SMALL_DIGITS - 1 - number.adjusted()
    grouping = "," if abs(number) >= 10_000 or style.is_grouped else ""
    digits = f"{abs(number):{grouping}.{decimals}f}"
    if abs(number) == Decimal(digits.replace(",", "")):
        digits = digits.rstrip("0").rstrip(".")
    return f"{'-' if number < 0 else ''}{style.before}{digits}{style.after}"
