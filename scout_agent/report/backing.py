"""What a card shows first: the quote that best backs a statement, and the words in it that do."""

from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Quote
from scout_agent.text.terms import WORD, terms


def best_first(statement: Statement) -> list[Quote]:
    wanted = set(terms(statement.in_context))
    return sorted(statement.quotes, key=lambda quote: -len(wanted.intersection(terms(quote.text))))


def marked_spans(statement: Statement, text: str) -> list[tuple[int, int]]:
    """The `[start:end]` of each run of words in `text` that backs the statement."""
    wanted = set(terms(statement.in_context))
    return [word.span() for word in WORD.finditer(text) if wanted.intersection(terms(word[0]))]


def in_short(premise: Statement, reasoning: Statement) -> str:
    """The premise as one short statement."""
    return premise.text
