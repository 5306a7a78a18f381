"""How far quotes back a claim, judged without a model: by its figures, names and wording."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scout_agent.evidence.figures import missing_figures
from scout_agent.evidence.passages import Passage
from scout_agent.evidence.text import WORD, sentence_spans, terms

ENOUGH = 0.55


@dataclass(frozen=True)
class Match:
    score: float
    ok: bool
    reason: str = ""


def match(claim: str, quotes: Sequence[str]) -> Match:
    wanted = set(terms(claim))
    found = set(terms("\n".join(quotes)))
    score = len(wanted & found) / len(wanted) if wanted else 0
    if figures := missing_figures(claim, quotes):
        return Match(score / 2, False, f"the quotes lack {', '.join(figures)}")
    names = [w for w in WORD.findall(claim)[1:] if w[0].isupper() and not found >= set(terms(w))]
    score *= 0.85 ** len(names)
    if score < ENOUGH:
        return Match(score, False, "the quotes share too little of its wording")
    return Match(score, True)


def best_passages(claim: str, passages: Sequence[Passage], limit: int = 3) -> list[Passage]:
    """The few passages that together cover most of the claim, best first."""
    wanted = set(terms(claim))
    chosen: list[Passage] = []
    while passages and len(chosen) < limit:
        best = max(passages, key=lambda passage: len(wanted & passage.counts.keys()))
        if chosen and not wanted & best.counts.keys():
            break
        chosen.append(best)
        wanted -= best.counts.keys()
    return chosen


def is_verbatim(claim: str, quotes: Sequence[str]) -> bool:
    """Whether the claim is whole sentences of a quote; a fragment could drop a negation."""
    own = _sentences(claim)
    return bool(own) and any(f"\n{own}\n" in f"\n{_sentences(quote)}\n" for quote in quotes)


def _sentences(text: str) -> str:
    """One sentence a line, without the marks that quoting it may change."""
    flat = (" ".join(text[start:end].split()) for start, end in sentence_spans(text))
    return "\n".join(re.sub(r"^[-*•] |[`\"“”]|[.।。]$", "", s).replace("’", "'") for s in flat)
