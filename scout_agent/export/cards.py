"""What each mark of the web page opens onto."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from scout_agent.export import captions
from scout_agent.export.appendix import Appendix
from scout_agent.export.elements import Excerpt, Text
from scout_agent.report.backing import backing_of, drawn_on, in_short, marked_spans
from scout_agent.report.blocks import Citation, Statement
from scout_agent.report.evidence import Input


@dataclass(frozen=True)
class Card:
    statement: Statement  # whose words are marked in the quotes
    workings: list[tuple[str, list["Ground"]]]  # each with its inputs
    shown: list[tuple[Excerpt, str]]  # each with the anchor of the whole quote that it is from
    folded: list[Excerpt]
    premises: list["Ground"]


@dataclass(frozen=True)
class Ground:
    """A premise or an input: one line, which unfolds onto its own evidence if it has any."""

    words: Text
    numbers: list[int]
    card: Card | None


def card_of(statement: Statement, appendix: Appendix) -> Card:
    workings = [
        (captions.working(calculation), [_input(given, appendix) for given in calculation.inputs])
        for calculation in statement.calculations
    ]
    premises = [_premise(premise, statement, appendix) for premise in statement.premises]
    shown, folded = backing_of(statement) if statement.citations else ([], [])
    # A figure's inputs show their own quotes.
    if inputs := {given.quote for c in statement.calculations for given in c.inputs} - {None}:
        shown, folded = [], [quote for quote in statement.quotes if quote not in inputs]
    leading = {}
    for piece in shown:
        whole = next(
            q for q in statement.quotes if q.source == piece.source and piece.text in q.text
        )
        quote = whole if appendix.is_query(piece) else piece
        leading[appendix.anchor(quote) or quote] = (appendix.excerpt(quote), appendix.anchor(whole))
    rest = {appendix.anchor(quote): appendix.excerpt(quote) for quote in folded}
    others = [excerpt for anchor, excerpt in rest.items() if anchor not in leading]
    return Card(statement, workings, list(leading.values()), others, premises)


def marked(text: str, statement: Statement | None) -> Iterator[tuple[str, bool]]:
    """Text in pieces, each with whether it backs the statement."""
    edges = [edge for span in marked_spans(statement, text) for edge in span] if statement else []
    for index, (start, end) in enumerate(pairwise([0, *edges, len(text)])):
        yield text[start:end], index % 2 == 1


def _premise(premise: Statement, reasoning: Statement, appendix: Appendix) -> Ground:
    card = card_of(drawn_on(premise, reasoning), appendix)
    words = appendix.text(in_short(premise, reasoning))
    return Ground(words, captions.cited_numbers(premise), card)


def _input(given: Input, appendix: Appendix) -> Ground:
    words, n = f"{given.name} = {given.value}", appendix.number(given.quote)
    if not (given.quote and n):
        return Ground(appendix.text(words), [], None)
    cited = Statement(words, (Citation(given.quote.source, (given.quote,), n=n),))
    return Ground(appendix.text(words), [n], card_of(cited, appendix))
