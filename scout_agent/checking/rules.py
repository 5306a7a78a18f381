"""What code can see is wrong with a statement. No judge overrules it."""

import re
from collections.abc import Sequence

from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Quote
from scout_agent.text import quantities
from scout_agent.text.contradiction import NEGATION, contradiction
from scout_agent.text.figures import check_figures, without_struck_out
from scout_agent.text.outline import UNCLEAR
from scout_agent.text.terms import terms
from scout_agent.text.vocabulary import CURRENCIES, UNITS

RESTATES = 0.8  # the share of a statement's words that a sentence holds if it says the same
ABOUT_NOW = re.compile(
    r"\b(?:currently|today|this year|(?:latest|newest) (?:version|release))\b", re.I
)
CONDITION = re.compile(r"\b(?:if|unless|when|without)\b", re.IGNORECASE)
LARGEST_SETTING = 999  # a larger number with no unit of time or data is taken for a statistic
MEASURES = {UNITS["s"].dimension, UNITS["MB"].dimension}


def invented_link(statement: Statement, known: Sequence[str]) -> str:
    links = re.findall(r"(?:https?://|www\.)\S+", re.sub("`[^`]+`", "", statement.text))
    for link in (link.rstrip(".,;)") for link in links):
        if not any(link in text for text in known):
            return f"its quotes lack {link}"
    return ""


def invented_amount(label: Statement, known: Sequence[str]) -> str:
    """A heading may count and number things, but has no price or percentage of its own."""
    for amount in quantities.find(label.text)[1]:
        is_claim = amount.unit and amount.unit.dimension in (*CURRENCIES, UNITS["%"].dimension)
        if is_claim and check_figures(amount.written, known).absent:
            return f"neither the notes nor the text give {amount.written.strip()}"
    return ""


def has_figures(text: str) -> bool:
    return bool(check_figures(text, []).absent)


def absent_figures(statement: Statement, known: Sequence[str]) -> list[str]:
    worked = [f"{calculation.result} ({calculation})" for calculation in statement.calculations]
    return check_figures(statement.in_context, [*known, *worked]).absent


def misquotation(statement: Statement, sentences: Sequence[str], known: Sequence[str]) -> str:
    """How it says what one of the sentences says, but for a negation or a figure.

    Advice may bring figures of its own, though no price beside a citation that lacks it.
    """
    own = _words(statement.text)
    alike = [s for s in sentences if len(own) > 2 and len(own & _words(s)) >= RESTATES * len(own)]
    # Where both deny something, or one only supposes it, it takes a judge to compare them.
    is_denial = NEGATION.search(statement.text)
    plain = [s for s in alike if not (CONDITION.search(s) or (is_denial and NEGATION.search(s)))]
    if reason := contradiction(statement.text, plain):
        return reason
    absent = absent_figures(statement, known)
    if not absent:
        return ""
    said = quantities.find(statement.text)[1]
    values = {value for amount in said for value in amount.values}
    for amount in (amount for amount in said if amount.written.strip() in " ".join(absent)):
        is_price = amount.unit and amount.unit.dimension in CURRENCIES
        for sentence in sentences if is_price else alike:
            for rival in quantities.find(without_struck_out(sentence))[1]:
                if rival.unit == amount.unit and values.isdisjoint(rival.values):
                    return f"it gives {amount.written} where its quote gives {rival.written}"
        if is_price and statement.quotes:
            return f"its quotes lack {amount.written}"
    return ""


def needs_a_quote(statement: Statement) -> str:
    """Why it is no settled, general knowledge, as far as code can tell."""
    text = re.sub("`[^`]+`", "", statement.in_context)
    dates, amounts = quantities.find(text)
    if dates or any(amount.is_year for amount in amounts) or ABOUT_NOW.search(text):
        return "a date or a status needs a quote, and none was found"
    for amount in amounts:
        is_large = max(map(abs, amount.values), default=0) * amount.scale > LARGEST_SETTING
        if amount.unit.dimension not in MEASURES if amount.unit else is_large:
            return "a price or a statistic needs a quote, and none was found"
    return ""


def _words(text: str) -> set[str]:
    return {term for term in terms(text) if term.isalpha() and term not in ("no", "not")}


def with_doubts(text: str, quotes: Sequence[Quote]) -> str:
    """A figure that OCR was not sure of says so in the report too."""
    for doubt in (found for quote in quotes for found in UNCLEAR.finditer(quote.text)):
        for figure in re.findall(r"\d[\d,.]*\d|\d", doubt[1]):
            digits = ",?".join(map(re.escape, figure.replace(",", "")))
            alone = rf"(?<![\d,.])(?<!unclear: ){digits}(?![,.]?\d)"
            text = re.sub(alone, r"[unclear: \g<0>]", text)
    return text
