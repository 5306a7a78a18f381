"""Finds where each input of a calculation comes from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

from scout_agent.report import arithmetic
from scout_agent.report.blocks import Statement
from scout_agent.report.citing import cite, lines_of
from scout_agent.report.evidence import Calculation, Input, Quote
from scout_agent.report.marks import NO_RESULT
from scout_agent.text import quantities
from scout_agent.text.figures import without_struck_out
from scout_agent.text.outline import UNCLEAR
from scout_agent.text.terms import terms

TELLING_DIGITS = 3  # a shorter number in a note that it does not cite may be there by chance


def with_inputs(statement: Statement, kept: Sequence[Quote], nearby: str) -> Statement:
    """Each input with its quote. One without must stand in `nearby`, as a stated assumption."""
    for calculation in statement.calculations:
        nearby = nearby.replace(calculation.result, "")
    try:
        worked = [_traced(one, statement, kept, nearby) for one in statement.calculations]
    except arithmetic.BadFormula as error:
        return replace(statement, verdict="unsupported", reason=f"its formula fails: {error}")
    quotes = [given.quote for one in worked for given in one.inputs if given.quote]
    return replace(statement, calculations=tuple(worked), citations=cite(statement.quotes + quotes))


def _traced(
    calculation: Calculation, statement: Statement, kept: Sequence[Quote], nearby: str
) -> Calculation:
    if calculation.result == NO_RESULT:
        arithmetic.calculate(calculation.formula)  # raises with the cause

    def traced(given: Input) -> Input:
        quote = _line_with(given, statement, statement.quotes)
        if not quote and len(given.value.strip("-0.").replace(".", "")) >= TELLING_DIGITS:
            quote = _line_with(given, statement, kept)
        if not quote and not _states(nearby, given):
            raise arithmetic.BadFormula(
                f"{given.value} is in none of its notes, and is no stated assumption"
            )
        return replace(given, quote=quote)

    return replace(calculation, inputs=tuple(map(traced, calculation.inputs)))


def _line_with(given: Input, statement: Statement, quotes: Iterable[Quote]) -> Quote | None:
    """Of the sentences and rows that state the value, the one that best fits its name."""
    name, said = set(terms(given.name)), set(terms(statement.in_context))

    def fit(line: Quote) -> tuple[int, int]:
        own = terms(line.text)
        return len(name.intersection(own)), len(said.intersection(own + terms(line.context)))

    lines = (line for quote in quotes if _states(quote.text, given) for line in lines_of(quote))
    return max((line for line in lines if _states(line.text, given)), key=fit, default=None)


def _states(text: str, given: Input) -> bool:
    """2.5 million states 2.5 and 2500000, and 12% states 0.12. Accounts put a loss in brackets."""
    wanted = abs(Decimal(given.value))
    for amount in quantities.find(UNCLEAR.sub("", without_struck_out(text)))[1]:
        scales = [Decimal(1), amount.scale, *([Decimal("0.01")] if "%" in amount.written else [])]
        if any(abs(value) * scale == wanted for value in amount.values for scale in scales):
            return True
    return False
