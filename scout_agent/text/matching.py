"""How far quotes back a claim, judged without a model: by its figures, names and wording."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from scout_agent.text.figures import missing_figures
from scout_agent.text.passages import KIN, Passage
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import WORD, terms
from scout_agent.text.vocabulary import MONTHS, UNITS

ENOUGH = 0.5  # the share of a claim's terms that its quotes must hold
# What is left of the score for each thing that the quotes lack.
PER_NAME, PER_FIGURE = 0.7, 0.4
COMPANY = 1  # other words of the claim that a passage must hold for its figures to count
ATTRIBUTION = re.compile(r"\A\(.*(?:\n\|.*)?\)\n")
NAME = re.compile(r"(?<![.:!?|] )(?<![\w\"“‘(])[A-ZÀ-ÞА-Я][^\W\d_]+")
OPENING = re.compile(r"([A-Z][^\W\d_]+)( [A-Z]|['’]s | [a-z]+ed\b| (?:built|won|said|made|has)\b)")


@dataclass(frozen=True)
class Match:
    score: float
    ok: bool
    reason: str = ""


def match(claim: str, quotes: Sequence[str]) -> Match:
    """Blind to negation and to who did what to whom; that takes a model."""
    quoted = "\n".join(quotes)
    found = {_key(term) for term in terms(quoted)}
    wanted = {_key(term) for term in terms(claim)}
    share = len(wanted & found) / len(wanted) if wanted else 0
    figures, names = missing_figures(claim, quotes), _missing_names(claim, quoted)
    score = share * PER_NAME ** len(names) * PER_FIGURE ** min(len(figures), 2)
    if lacking := figures + names:
        return Match(score, False, f"its quotes lack {', '.join(lacking[:6])}")
    if share < ENOUGH:
        return Match(score, False, "its quotes share too little of its wording")
    return Match(score, True)


def _key(term: str) -> str:
    return term[:KIN] if term.isalpha() else term


def _missing_names(claim: str, quoted: str) -> list[str]:
    """Italian is found in Italy, NASA in the words it stands for, and the other way round."""
    words = WORD.findall(quoted)
    found = {term[:4] for term in terms(quoted)}
    initials = "".join(word[0] for word in words if word[0].isupper())
    spelled = {w for w in words if w.isupper() and len(w) > 1}
    names = [name[0] for name in NAME.finditer(claim, 1)]
    # A capital does not make the first word a name, but another name in its place does.
    if (opening := OPENING.match(claim)) and re.search(rf"[A-Z]\w+{opening[2]}", quoted):
        names.insert(0, opening[1])
    for run in re.findall(r"[A-Z]\w+(?: (?:of |and |for )?[A-Z]\w+)+", claim):
        if any(short in re.sub("[^A-Z]", "", run) for short in spelled):
            found |= {term[:4] for term in terms(run)}
    return [
        name
        for name in dict.fromkeys(names)
        if not (found >= {term[:4] for term in terms(name)} or name in initials)
        and name.lower() not in MONTHS
        and name not in UNITS
    ]


def best_passages(claim: str, passages: Sequence[Passage], limit: int = 3) -> list[Passage]:
    """The few passages that together cover most of the claim, best first."""
    holders = {
        term: {i for i, p in enumerate(passages) if term in p.counts or _key(term) in p.kin}
        for term in terms(claim)
    }
    weights = {t: math.log(1 + len(passages) / len(held)) for t, held in holders.items() if held}
    # A figure that stands anywhere on a long page proves nothing, so it needs company.
    shared = Counter(i for term, held in holders.items() if term.isalpha() for i in held)
    needed = min(COMPANY, max(shared.values(), default=0))
    for term in (term for term in holders if term[0].isdecimal()):
        holders[term] = {index for index in holders[term] if shared[index] >= needed}
    uncovered, chosen = {term for term in weights if holders[term]}, list[int]()
    while uncovered and len(chosen) < limit:
        gains = defaultdict[int, float](float)
        for term, weight in weights.items():
            for index in holders[term]:
                # Terms already covered still tell which passage is about the same thing.
                gains[index] += weight if term in uncovered else weight / 5
        useful = sorted(set().union(*(holders[term] for term in uncovered)))
        chosen.append(max(useful, key=gains.__getitem__))
        uncovered = {term for term in uncovered if chosen[-1] not in holders[term]}
    best = [passages[index] for index in chosen] or list(passages[:1])
    # The day, month and year of a date may each be covered while the date is not.
    for figure in missing_figures(claim, [passage.in_context for passage in best])[:limit]:
        digits = (term for term in terms(figure) if term[0].isdecimal())
        held: list[set[int]] = sorted((holders.get(term, set()) for term in digits), key=len)
        others = [passages[index] for index in sorted(held[0])[:20]] if held else []
        stating = next((p for p in others if not missing_figures(figure, [p.in_context])), None)
        if stating and stating not in best:
            best = [*best[: limit - 1], stating]
    return best


def is_verbatim(claim: str, quotes: Sequence[str]) -> bool:
    """Whether the claim is whole sentences of a quote; a fragment could drop a negation."""
    own = _sentences(claim)
    quoted = (_sentences(ATTRIBUTION.sub("", quote)) for quote in quotes)
    return bool(own) and any(f"\n{own}\n" in f"\n{sentences}\n" for sentences in quoted)


def _sentences(text: str) -> str:
    """One sentence a line, without the marks that quoting it may change."""
    text = re.sub(r"(?<![\n|])\n(?![-\n|])", " ", text)  # a line may break after "not true that"
    flat = (" ".join(text[start:end].split()) for start, end in sentence_spans(text))
    return "\n".join(re.sub(r"^[-*•] |[`\"“”]|[.।。]$", "", s).replace("’", "'") for s in flat)
