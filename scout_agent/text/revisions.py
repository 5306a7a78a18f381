"""How a sentence of a page differs from the sentence that has taken its place."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from scout_agent.text import quantities
from scout_agent.text.contradiction import contradiction
from scout_agent.text.figures import missing_figures, without_struck_out
from scout_agent.text.quantities import Amount
from scout_agent.text.terms import WORD, terms

# `word` is a small edit, which is seldom made for style; `reworded` is one that code cannot weigh.
RevisionKind = Literal["figure", "reversed", "word", "reworded"]
NEGATION = re.compile(r"\b(?:not|no|never|cannot|nicht|pas)\b|n['’]t\b|नहीं|[不没未]", re.IGNORECASE)
FORMER = re.compile(
    r"(?:\bfrom|\bwas|\bpreviously|\bformerly|\binstead of|\b(?:compared|replacing)(?: with| to)?"
    r"|\bversus|\bvs\.?):? \W{0,3}\d[\d.,]*",
    re.IGNORECASE,
)
FILLER = frozenset(
    WORD.findall("a an the that which who of in on at by it its s also now currently")
)
SMALL_EDIT = 2  # words


class Revision(NamedTuple):
    kind: RevisionKind
    old: str = ""  # the figures or words that went, and those that came
    new: str = ""


def revision_between(old: str, new: str) -> Revision | None:
    """None if they say the same."""
    old, new = without_struck_out(old), without_struck_out(new)
    if figures := _changed_figures(old, new) or _swapped_figures(old, new):
        return figures
    if bool(NEGATION.search(old)) != bool(NEGATION.search(new)) or contradiction(old, [new]):
        return Revision("reversed")
    return _changed_words(old, new)


def likeness(old: str, new: str) -> float:
    """The share of the old sentence's words, figures aside, that the new one has."""
    own, other = _worded(old), _worded(new)
    if not own:
        return 0 if other else 1
    # One word in a sentence of two or three may be just what has changed.
    spare = 1 if len(own) == len(other) and own & other else 0
    return min(1, len(own & other) / (len(own) - spare / 2))


def words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.casefold()) if word not in FILLER]


def _worded(text: str) -> set[str]:
    return {term for term in terms(text) if not term[0].isdecimal()}


def _changed_figures(old: str, new: str) -> Revision | None:
    """In "4.75%, down from 5.25%" the old figure still stands, but no longer holds."""
    lost, gained = missing_figures(old, [new]), missing_figures(new, [old])
    if not (lost or gained):
        return None
    if gained:
        lost = missing_figures(FORMER.sub(" ", old), [FORMER.sub(" ", new)]) or lost
    # $12 is a fair rounding of $12.40, but a page that has gone from one to the other has changed.
    lost, gained = lost or _not_written(old, new), gained or _not_written(new, old)
    return Revision("figure", ", ".join(lost), ", ".join(gained)) if lost else None


def _not_written(text: str, other: str) -> list[str]:
    """The amounts of a text whose very digits the other lacks."""
    written = {amount.digits for amount in quantities.find(other)[1]}
    amounts = reversed(quantities.find(text)[1])
    return [text[a.start : a.end] for a in amounts if a.digits and a.digits not in written]


def _swapped_figures(old: str, new: str) -> Revision | None:
    """Whether a figure now stands by the words, or in the place, that one of its kind had."""
    before, after = _with_subjects(old), _with_subjects(new)
    values = {amount.values for amount, _ in before}
    same_words = [subject for _, subject in before] == [subject for _, subject in after]
    for place, (amount, subject) in enumerate(before):
        successor = after[place][0] if same_words else _beside(subject, amount, after)
        if successor.values != amount.values and successor.values in values:
            return Revision(
                "figure", old[amount.start : amount.end], new[successor.start : successor.end]
            )
    return None


def _beside(subject: set[str], amount: Amount, amounts: list[tuple[Amount, set[str]]]) -> Amount:
    """The amount in the same unit that stands nearest these words, or else the amount itself."""
    alike = [(other, its) for other, its in amounts if amount.unit and other.unit == amount.unit]

    def nearness(candidate: tuple[Amount, set[str]]) -> tuple[int, bool]:
        other, its_subject = candidate
        return len(subject & its_subject), other.values == amount.values

    return max(alike, key=nearness)[0] if alike else amount


def _with_subjects(text: str) -> list[tuple[Amount, set[str]]]:
    """Each amount, with the words between it and the one before."""
    found, end = [], 0
    for amount in sorted(quantities.find(text)[1], key=lambda amount: amount.start):
        found.append((amount, _worded(text[end : amount.start])))
        end = amount.end
    return found


def _changed_words(old: str, new: str) -> Revision | None:
    before, after = words(old), words(new)
    lost, gained = Counter(before) - Counter(after), Counter(after) - Counter(before)
    if not (lost or gained):
        return _exchanged_words(before, after) or _changed_signs(old, new)
    if max(lost.total(), gained.total()) > SMALL_EDIT:
        return Revision("reworded")
    return Revision("word", " ".join(lost), " ".join(gained))


def _exchanged_words(before: list[str], after: list[str]) -> Revision | None:
    """Ann beat Bo, and now Bo beat Ann."""
    differing = [pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]]
    return Revision("word", *differing[0]) if len(differing) == 2 else None


def _changed_signs(old: str, new: str) -> Revision | None:
    """A table may say it all with ticks and crosses."""
    before, after = (re.findall("[\u2600-\u27bf\U0001f300-\U0001faff×<>]", t) for t in (old, new))
    return Revision("word", " ".join(before), " ".join(after)) if before != after else None
