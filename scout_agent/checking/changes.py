"""An earlier quote against its page today, sentence by sentence, each read under its heading."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from scout_agent.report.blocks import Statement
from scout_agent.report.citing import lines_of
from scout_agent.report.evidence import Quote
from scout_agent.text.contradiction import contradiction
from scout_agent.text.figures import missing_figures
from scout_agent.text.revisions import RevisionKind, likeness, revision_between, words
from scout_agent.text.terms import terms

SAME_SUBJECT = 0.6  # the share of its words that a sentence keeps when it is only edited
LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s")
LONGEST_LIST, LONGEST_LEAD_IN = 5_000, 120  # characters


@dataclass(frozen=True)
class Line:
    """A sentence, list item or table row."""

    text: str
    lead_in: str  # the line that introduces its list
    quote: Quote  # of this line alone, with its heading and table header


@dataclass(frozen=True)
class Difference:
    kind: RevisionKind | Literal["moved", "gone"]
    was: Line
    now: Line | None = None
    old: str = ""  # the figures, words or heading that went, and those that came
    new: str = ""


def _lines(quote: Quote, page_text: str) -> Iterator[Line]:
    """Of a mission from another machine there is no page, only the quote."""
    text, offset = page_text, 0
    if page_text[quote.start : quote.end] != quote.text:
        text, offset = quote.text, quote.start
    for line in lines_of(quote):
        if item := LIST_ITEM.match(line.text):
            yield Line(flat(line.text[item.end() :]), _lead_in(text, line.start - offset), line)
        else:
            yield Line(flat(line.text), "", line)


def _lead_in(text: str, start: int) -> str:
    for line in reversed(text[max(0, start - LONGEST_LIST) : start].splitlines()):
        if line.strip() and not (LIST_ITEM.match(line) or line[0].isspace()):
            is_lead_in = not line.rstrip().endswith(".")
            return line.strip("# ") if is_lead_in and len(line) < LONGEST_LEAD_IN else ""
    return ""


def flat(text: str) -> str:
    return " ".join(text.split())


class PageToday:
    def __init__(self, passages: Sequence[Quote], text: str) -> None:
        self.passages = passages
        self._lines = [line for passage in passages for line in _lines(passage, text)]
        self._by_text = defaultdict[str, list[Line]](list)
        for line in self._lines:
            self._by_text[line.text].append(line)

    def compare(
        self, quote: Quote, earlier_text: str, is_recalled: bool
    ) -> tuple[list[Quote], list[Difference]]:
        """The lines that now stand in the quote's place, and how they differ from it."""
        lines, differences = [], []
        for was in _lines(quote, earlier_text):
            now = self._successor(was, earlier_text, is_recalled)
            if now:
                lines.append(now.quote)
            if difference := _difference(was, now, is_recalled):
                differences.append(difference)
        return list(dict.fromkeys(lines)), differences

    def _successor(self, was: Line, earlier_text: str, is_recalled: bool) -> Line | None:
        def is_in_place(line: Line) -> bool:
            return _is_same_place(was, line, is_recalled)

        if same := self._by_text.get(was.text):
            return max(same, key=is_in_place)
        own = set(terms(was.text))

        def rank(line: Line) -> tuple[bool, float, int]:
            return (
                is_in_place(line),
                likeness(was.text, line.text),
                -len(own ^ set(terms(line.text))),
            )

        alike = (line for line in self._lines if likeness(was.text, line.text) >= SAME_SUBJECT)
        # A line that was there before is a neighbour, and no successor.
        earlier = flat(earlier_text)
        fresh = (line for line in alike if not stands_in(line.text, earlier))
        return max(fresh, key=rank, default=None)


def stands_in(sentence: str, flat_text: str) -> bool:
    """A sentence that ends in 6 does not stand in a text that says 60."""
    if sentence not in flat_text:
        return False
    escaped = re.escape(sentence)
    return bool(re.search(rf"{escaped}(?![0-9A-Za-z]|[.,]\d)(?<![0-9A-Za-z]{escaped})", flat_text))


def _is_same_place(was: Line, now: Line, is_recalled: bool) -> bool:
    if was.lead_in and words(was.lead_in) != words(now.lead_in):
        return False
    before, after = words(was.quote.context), words(now.quote.context)
    if is_recalled:  # memory keeps a heading loosely, or not at all
        return not before or set(after) <= set(before)
    return before == after


def _difference(was: Line, now: Line | None, is_recalled: bool) -> Difference | None:
    if not now:
        return Difference("gone", was)
    revision = revision_between(was.text, now.text) if was.text != now.text else None
    if revision and revision.kind in ("figure", "reversed"):
        return Difference(revision.kind, was, now, revision.old, revision.new)
    if not _is_same_place(was, now, is_recalled):
        return Difference("moved", was, now, *_places(was, now))
    return Difference(revision.kind, was, now, revision.old, revision.new) if revision else None


def _places(was: Line, now: Line) -> tuple[str, str]:
    """The heading, header or lead-in that differs."""
    before = [*was.quote.context.splitlines(), was.lead_in]
    after = [*now.quote.context.splitlines(), now.lead_in]
    old = dict.fromkeys(part for part in before if part and part not in after)
    new = dict.fromkeys(part for part in after if part and part not in before)
    return _without_bars(" ".join(old)), _without_bars(" ".join(new))


def _without_bars(header: str) -> str:
    return " · ".join(filter(None, map(str.strip, header.split("|"))))


def is_quoted(claim: Statement) -> bool:
    """Whether it is a source's own words, as in a digest."""
    return words(claim.text) == words(" ".join(quote.text for quote in claim.quotes))


def rests_on(claim: Statement, line: Line) -> bool:
    """A quote may be a whole passage, of which a sentence in Scout's words may use only a part."""
    if is_quoted(claim) or claim.calculations:
        return True
    own = set(terms(claim.in_context))
    shared = (
        len(own & set(terms(other.text))) for quote in claim.quotes for other in lines_of(quote)
    )
    return 2 * len(own & set(terms(line.text))) >= max(shared)


def undoes(difference: Difference, claim: Statement) -> bool:
    """Whether code alone can tell that the claim no longer holds as it was written."""
    if not rests_on(claim, difference.was):
        return False
    if difference.kind == "figure":
        figures = difference.old.split(", ")
        is_used = any(not missing_figures(figure, [claim.text]) for figure in figures)
        is_rounded = missing_figures(claim.text, []) != missing_figures(claim.text, figures)
        return is_used or is_rounded or bool(claim.calculations)
    if difference.kind == "moved":
        lost = set(terms(difference.old)) - set(terms(f"{difference.new} {difference.was.text}"))
        return is_quoted(claim) or not lost.isdisjoint(terms(claim.text))
    if difference.kind == "reversed" and difference.now:
        return is_quoted(claim) or bool(contradiction(claim.text, [difference.now.text]))
    return False
