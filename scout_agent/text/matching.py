"""How far quotes back a claim, judged without a model: by its figures, names and wording."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from scout_agent.text.contradiction import contradiction
from scout_agent.text.figures import missing_figures, without_struck_out
from scout_agent.text.passages import KIN, Passage
from scout_agent.text.terms import WORD, terms
from scout_agent.text.vocabulary import MONTHS, UNITS

ENOUGH = 0.5  # the share of a claim's terms that its quotes must hold
# What is left of the score for each thing that the quotes lack.
PER_NAME, PER_FIGURE, PER_CONTRADICTION = 0.7, 0.4, 0.4
MOST_CANDIDATES = 20  # passages searched for a date that the best ones lack
NAME = re.compile(r"(?<![.:!?|] )(?<![\w\"“‘(])[A-ZÀ-ÞА-Я][^\W\d_]+")
OPENING = re.compile(r"([A-Z][^\W\d_]+)( [A-Z]|['’]s | [a-z]+ed\b| (?:built|won|said|made|has)\b)")
COLUMN = re.compile(r"\A([^,:]{1,80}), [^,:]{1,40}:")  # a header's capitals make no name
LONG_NAME = re.compile(r"[A-Z]\w+(?: (?:of |and |for )?[A-Z]\w+)+")
Holders = dict[str, set[int]]  # the indices of the passages that hold each term


@dataclass(frozen=True)
class Match:
    score: float
    ok: bool
    reason: str = ""


def match(claim: str, quotes: Sequence[str]) -> Match:
    """Sees only plain negations and opposites, and not who did what to whom; that takes a model."""
    figures = missing_figures(claim, quotes)
    claim = without_struck_out(claim)
    quotes = [without_struck_out(quote) for quote in quotes]
    quoted = "\n".join(quotes)
    names = _missing_names(claim, quoted)
    share = _share_found(claim, quoted)
    score = share * PER_NAME ** len(names) * PER_FIGURE ** min(len(figures), 2)
    if lacking := list(dict.fromkeys(figures + names)):
        return Match(score, False, f"its quotes lack {', '.join(lacking[:6])}")
    if share < ENOUGH:
        return Match(score, False, "its quotes share too little of its wording")
    if reason := contradiction(claim, quotes):
        return Match(score * PER_CONTRADICTION, False, reason)
    return Match(score, True)


def _share_found(claim: str, quoted: str) -> float:
    wanted = {_key(term) for term in terms(claim)}
    found = {_key(term) for term in terms(quoted)}
    return len(wanted & found) / len(wanted) if wanted else 0


def _key(term: str) -> str:
    return term[:KIN] if term.isalpha() else term


def _missing_names(claim: str, quoted: str) -> list[str]:
    """Italian is found in Italy, NASA in the words it stands for, and the other way round."""
    words = WORD.findall(quoted)
    initials = "".join(word[0] for word in words if word[0].isupper())
    found = _beginnings(quoted) | _beginnings(_abbreviated(claim, words))
    return [
        name
        for name in _names(claim, quoted)
        if not (_beginnings(name) <= found or name in initials)
    ]


def _names(claim: str, quoted: str) -> list[str]:
    names = [name[0] for name in NAME.finditer(COLUMN.sub(r"\1:", claim), 1)]
    # A capital does not make the first word a name, but another name in its place does.
    if (opening := OPENING.match(claim)) and re.search(rf"[A-Z]\w+{opening[2]}", quoted):
        names.insert(0, opening[1])
    return [name for name in dict.fromkeys(names) if not (name.lower() in MONTHS or name in UNITS)]


def _beginnings(text: str) -> set[str]:
    return {term[:4] for term in terms(text)}


def _abbreviated(claim: str, quoted_words: list[str]) -> str:
    """The claim's long names that the quotes give by their initials."""
    acronyms = {word for word in quoted_words if word.isupper() and len(word) > 1}
    return " ".join(
        name
        for name in LONG_NAME.findall(claim)
        if any(acronym in re.sub("[^A-Z]", "", name) for acronym in acronyms)
    )


def best_passages(claim: str, passages: Sequence[Passage], limit: int = 3) -> list[Passage]:
    """The few passages that together cover most of the claim, best first."""
    holders = {term: _holders(term, passages) for term in terms(claim)}
    weights = {t: math.log(1 + len(passages) / len(held)) for t, held in holders.items() if held}
    holders = _without_lone_figures(holders)
    best = [passages[index] for index in _cover(holders, weights, limit)] or list(passages[:1])
    # The day, month and year of a date may each be covered while the date is not.
    for figure in missing_figures(claim, [passage.in_context for passage in best])[:limit]:
        stating = _passage_stating(figure, passages, holders)
        if stating and stating not in best:
            best = [*best[: limit - 1], stating]
    return _rivals_first(claim, best)


def _rivals_first(claim: str, passages: list[Passage]) -> list[Passage]:
    """A wrong figure draws no passage to the top, so one with another in its place goes there."""
    missing = missing_figures(claim, [passage.in_context for passage in passages])
    wrong = set(terms(" ".join(missing)))
    places = {place for place, figure in _figure_places(claim) if figure in wrong}
    if not places:
        return passages
    return sorted(passages, key=lambda p: places.isdisjoint(dict(_figure_places(p.text))))


def _figure_places(text: str) -> Iterator[tuple[str, str]]:
    """Each figure with a word beside it, as ("version #", "3.7") or ("# turbin", "4")."""
    for first, second in pairwise(terms(text)):
        if first.isalpha() and second[0].isdecimal():
            yield f"{first} #", second
        elif first[0].isdecimal() and second.isalpha():
            yield f"# {second}", first


def _holders(term: str, passages: Sequence[Passage]) -> set[int]:
    key = _key(term)
    return {i for i, passage in enumerate(passages) if term in passage.counts or key in passage.kin}


def _without_lone_figures(holders: Holders) -> Holders:
    """A figure anywhere on a long page proves nothing: a word of the claim must be beside it."""
    worded = {index for term, held in holders.items() if term.isalpha() for index in held}
    if not worded:
        return holders
    return {term: held & worded if term[0].isdecimal() else held for term, held in holders.items()}


def _cover(holders: Holders, weights: dict[str, float], limit: int) -> list[int]:
    """Each time, the passage that adds most of what is not yet covered."""
    uncovered = {term for term in weights if holders[term]}
    chosen: list[int] = []
    while uncovered and len(chosen) < limit:
        gains = defaultdict[int, float](float)
        for term, weight in weights.items():
            for index in holders[term]:
                # Terms already covered still tell which passage is about the same thing.
                gains[index] += weight if term in uncovered else weight / 5
        useful = sorted(set().union(*(holders[term] for term in uncovered)))
        chosen.append(max(useful, key=gains.__getitem__))
        uncovered = {term for term in uncovered if chosen[-1] not in holders[term]}
    return chosen


def _passage_stating(figure: str, passages: Sequence[Passage], holders: Holders) -> Passage | None:
    held = [holders.get(term, set()) for term in terms(figure) if term[0].isdecimal()]
    rarest = min(held, key=len, default=set())
    candidates = (passages[index] for index in sorted(rarest)[:MOST_CANDIDATES])
    return next((p for p in candidates if not missing_figures(figure, [p.in_context])), None)
