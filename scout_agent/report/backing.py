"""What a mark opens onto first: the few words that best back a statement."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from scout_agent.report.blocks import Statement
from scout_agent.report.citing import lines_of, on_one_line
from scout_agent.report.evidence import Quote
from scout_agent.text.terms import WORD, terms

SHORT = 40  # words: a quote or a premise that is read at a glance
MOST_SHOWN = 3


class Backing(NamedTuple):
    shown: list[Quote]  # sentences and rows, the best first
    folded: list[Quote]  # the statement's quotes that those do not show whole


def backing_of(statement: Statement) -> Backing:
    """A further sentence is shown only if it backs a figure, or words, that the others do not."""
    pieces = [piece for quote in statement.quotes for piece in _pieces(quote)]
    ranked = list(_ranked(statement, pieces))
    if any(new for _, new in ranked):
        enough = 1 if len(pieces) == 2 else 2  # two are as many as a judge would name
        adding = [p for p, new in ranked[1:] if len(new) >= enough or any(map(_is_figure, new))]
        shown = [ranked[0][0], *adding][:MOST_SHOWN]
    else:  # as when the quotes are in another language
        shown = statement.quotes[:2]
    return Backing(shown, [quote for quote in best_first(statement) if quote not in shown])


def best_first(statement: Statement) -> list[Quote]:
    """Its quotes, in the order of their best sentences."""
    whole = {piece: quote for quote in statement.quotes for piece in _pieces(quote)}
    ranked = [whole[piece] for piece, _ in _ranked(statement, list(whole))]
    return list(dict.fromkeys(ranked + statement.quotes))


def marked_spans(statement: Statement, text: str) -> list[tuple[int, int]]:
    """The `[start:end]` of each run of words in `text` that backs the statement."""
    wanted = set(terms(statement.in_context))
    phrases: list[list[re.Match[str]]] = []
    for word in WORD.finditer(text):
        if wanted.isdisjoint(terms(word[0])):
            continue
        if phrases and _is_joining(text[phrases[-1][-1].end() : word.start()]):
            phrases[-1].append(word)
        else:
            phrases.append([word])
    # Beside a phrase, a word that matches alone is mostly chance.
    telling = [words for words in phrases if len(words) > 1 or _is_figure(words[0][0])]
    return [(words[0].start(), words[-1].end()) for words in telling or phrases]


def in_short(premise: Statement, reasoning: Statement) -> str:
    """The premise as one short statement: its own, or the sentence that the reasoning draws on."""
    if not is_bare(premise):
        return premise.in_context
    best = backing_of(drawn_on(premise, reasoning)).shown[0]
    words = on_one_line(best.text).removeprefix("- ").split()
    return " ".join(words[:SHORT]) + (" …" if len(words) > SHORT else "")


def is_bare(statement: Statement) -> bool:
    """Whether it is only its quotes, with no wording of its own."""
    quoted = [word for quote in statement.quotes for word in WORD.findall(quote.text)]
    return bool(quoted) and sorted(WORD.findall(statement.text)) == sorted(quoted)


def drawn_on(premise: Statement, reasoning: Statement) -> Statement:
    """The statement by whose words a premise's quotes are ordered and marked."""
    return replace(premise, text=reasoning.text) if is_bare(premise) else premise


def under_one_mark(statements: Iterable[Statement]) -> list[list[Statement]]:
    """A run of reasoning shares the mark at its end; every other statement has its own."""
    groups: list[list[Statement]] = []
    for statement in statements:
        if groups and _is_plain_reasoning(groups[-1][-1]) and _is_plain_reasoning(statement):
            groups[-1].append(statement)
        else:
            groups.append([statement])
    return groups


def as_one(group: Sequence[Statement]) -> Statement:
    """What the mark of such a group stands for."""
    premises = dict.fromkeys(premise for statement in group for premise in statement.premises)
    text = " ".join(statement.text for statement in group)
    return replace(group[-1], text=text, premises=tuple(premises))


def _is_plain_reasoning(statement: Statement) -> bool:
    is_sound = statement.verdict == "supported"
    return statement.kind == "reasoning" and is_sound and not statement.calculations


def _pieces(quote: Quote) -> list[Quote]:
    """A long quote's sentences and rows, without the header that a row has in its context."""
    if len(quote.text.split()) <= SHORT or "```" in quote.text:
        return [quote]
    lines = lines_of(quote)
    headers = {line.context.rpartition("\n")[2] for line in lines}
    return [line for line in lines if line.text not in headers] or [quote]


def _ranked(statement: Statement, pieces: Sequence[Quote]) -> Iterator[tuple[Quote, set[str]]]:
    """Each with the statement's terms that it is the first to hold."""
    said, wanted = set(terms(statement.text)), set(terms(statement.in_context))
    held = {piece: wanted.intersection(terms(piece.text)) for piece in pieces}
    holders = Counter(term for found in held.values() for term in found)
    phrases = set(pairwise(terms(statement.text)))

    def weight(term: str) -> float:
        """A cell's own words count for more than its row's, and rare ones than common ones."""
        own = 1 if term in said else 0.4
        return float(own * (2 if _is_figure(term) else 1) / holders[term] ** 0.5)

    def worth(piece: Quote) -> float:
        in_order = len(phrases.intersection(pairwise(terms(piece.text))))
        return sum(map(weight, sorted(held[piece]))) + in_order / 2

    missing = set(said)
    for piece in sorted(held, key=worth, reverse=True):
        yield piece, held[piece] & missing
        missing -= held[piece]


def _is_figure(term: str) -> bool:
    return term[0].isdecimal()


def _is_joining(gap: str) -> bool:
    """Only small words and punctuation, within one sentence or cell."""
    return len(gap.split()) <= 3 and not terms(gap) and not re.search(r"[|\n]|[.!?।] ", gap)
