"""What each mark of the web page opens onto."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from scout_agent.export import captions
from scout_agent.export.appendix import Appendix
from scout_agent.export.elements import Excerpt, Text
from scout_agent.export.excerpts import parts_of
from scout_agent.report.backing import backing_of, drawn_on, in_short, is_bare, marked_spans
from scout_agent.report.blocks import Citation, Statement
from scout_agent.report.evidence import Input

SHORT_RESULT = 10  # rows; of a longer one, only those that back the statement come first


@dataclass(frozen=True)
class Card:
    statement: Statement  # whose words are marked in the quotes
    is_quotation: bool
    workings: list[tuple[str, list["Ground"]]]  # each with its inputs
    shown: list[Excerpt]  # each has the anchor of the whole quote that it is a piece of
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
    grounds = [_premise(premise, statement, appendix) for premise in statement.premises]
    premises = list({ground.words: ground for ground in grounds}.values())
    pieces, folded = backing_of(statement) if statement.citations else ([], [])
    if is_quotation := is_bare(statement):  # every word of it backs it
        pieces, folded = statement.quotes, []
    # A figure's inputs show their own quotes.
    if inputs := {given.quote for c in statement.calculations for given in c.inputs} - {None}:
        pieces, folded = [], [quote for quote in statement.quotes if quote not in inputs]
    shown: list[Excerpt] = []
    for piece in pieces:
        whole = next(
            q for q in statement.quotes if q.source == piece.source and piece.text in q.text
        )
        excerpt = replace(appendix.excerpt(piece), anchor=appendix.anchor(whole))
        if (query := appendix.query(piece)) and len(query.rows) > SHORT_RESULT:
            excerpt = replace(excerpt, parts=[excerpt.parts[0], *parts_of(piece)])
            folded.append(whole)
        if excerpt not in shown:
            shown.append(excerpt)
    rest = {excerpt.anchor: excerpt for excerpt in map(appendix.excerpt, folded)}
    others = [excerpt for excerpt in rest.values() if excerpt not in shown]
    return Card(statement, is_quotation, workings, shown, others, premises)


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
