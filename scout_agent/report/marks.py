"""The marks by which a writer says what kind each statement is, read and written.

[n3, p12.4] is a fact from a note and a passage; [lead: words] a fact with no note; [so n3 = 2 * 4]
reasoning with its premises and its sum; [gap] says only that something was not found.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import pairwise

from scout_agent.report.blocks import Statement
from scout_agent.report.citing import cite, verbatim
from scout_agent.report.evidence import Note
from scout_agent.text.sentences import sentence_spans

# Gives the note for a reference such as "n3" or "p12.4", or None if there is no such thing.
Evidence = Callable[[str], Note | None]

REFERENCE = r"n\d{1,9}|p\d{1,9}\.\d{1,9}"
REFERENCES = (
    rf"\^?(?:{REFERENCE})(?:\s?[,;，–-]?\s?(?:{REFERENCE})|\s?[,;，–-]\s?\d{{1,9}}){{0,40}}"
)
REASONING = rf"(?:so|†)[:,]?(?:\s?{REFERENCES})?(?:\s?[;,]?\s?=[^\[\]]{{1,200}})?"
LEAD = r"lead(?::[^\[\]]{0,300})?"
# Code comes first, so that nothing inside it is taken for a mark.
MARK = re.compile(
    rf"`[^`]+`|\s?[\[【](?P<mark>{REFERENCES}|{REASONING}|{LEAD}|gap)[\]】]"
    rf"|\s?\((?P<rounded>{REFERENCES})\)|\s(?P<foreign>(?:\[\d{{1,3}}\])+)",
    re.IGNORECASE,
)
LONGEST_RANGE = 20


def unmarked(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without its marks, and where in it each mark stood."""
    marks, removed = [], 0

    def take(found: re.Match[str]) -> str:
        nonlocal removed
        if not found.lastgroup:
            return found[0]
        if mark := found["mark"] or found["rounded"]:
            marks.append((found.start() - removed, mark))
        removed += len(found[0])
        return ""

    return MARK.sub(take, " ".join(text.split())), marks


def sentences(text: str, evidence: Evidence) -> tuple[Statement, ...]:
    bare, marks = unmarked(text)
    spans = list(_spans(bare, [position for position, _ in marks]))
    if not spans:
        return ()
    starts = [start for start, _ in spans]
    owned: list[list[str]] = [[] for _ in spans]
    for position, mark in marks:
        owned[max(bisect_left(starts, position) - 1, 0)].append(mark)
    pairs = zip(spans, owned, strict=True)
    return tuple(_statement(bare[start:end], own, evidence) for (start, end), own in pairs)


def _spans(text: str, marks: list[int]) -> Iterator[tuple[int, int]]:
    """A full stop after a mark ends its sentence, even after what looks like an abbreviation."""
    stops = [position + 1 for position in marks if text.startswith(". ", position)]
    for start, end in pairwise(dict.fromkeys([0, *stops, len(text)])):
        yield from ((start + a, start + b) for a, b in sentence_spans(text[start:end]))


def whole(text: str, evidence: Evidence) -> Statement:
    """Text that is checked as one statement, however many sentences it has."""
    bare, marks = unmarked(text)
    return _statement(bare, [mark for _, mark in marks], evidence)


def notes_named(text: str, evidence: Evidence) -> list[Note]:
    named = dict.fromkeys(_references(text))
    return [note for reference in named if (note := evidence(reference))]


def _references(marks: str) -> Iterator[str]:
    pattern = r"(p\d{1,9}\.\d{1,9})|(?<![\w.])n?(\d{1,9})(?:\s?[–-]\s?n?(\d{1,9}))?"
    for passage, first, last in re.findall(pattern, marks.lower()):
        if passage:
            yield passage
        else:
            numbers = range(int(first), max(int(first), int(last or first)) + 1)
            yield from (f"n{number}" for number in numbers[:LONGEST_RANGE])


def _statement(text: str, marks: list[str], evidence: Evidence) -> Statement:
    """A statement that names no real note, and is neither reasoning nor a label, is a lead."""
    text = text.strip()
    if len(marks) > 1 and "`" not in text:
        text = re.sub(r",+(?=[.,]|$)", "", text)  # left behind by "[n1], [n2]."
    leads = [mark for mark in marks if mark.lower().startswith("lead")]
    others = [mark.partition("=") for mark in marks if mark not in leads]
    notes = notes_named(" ".join(named for named, _, _ in others), evidence)
    if leads:
        words = " ".join(mark.partition(":")[2].strip() for mark in leads).strip()
        return Statement(text, cite(notes), "unchecked", lead=words or text)
    if any(mark.lower().startswith(("so", "†")) for mark in marks):
        sums = "; ".join(expression.strip() for _, _, expression in others if expression)
        premises = tuple(map(verbatim, notes))
        return Statement(text, (), "unchecked", 0, sums, "reasoning", premises)
    if notes:
        sums = "; ".join(dict.fromkeys(note.calculation for note in notes if note.calculation))
        return Statement(text, cite(notes), "unchecked", calculation=sums)
    if "gap" in map(str.lower, marks) or text.endswith((":", "：")):
        return Statement(text, (), "unchecked", kind="label")
    return Statement(text, (), "unchecked", lead=text)


def references(statement: Statement) -> str:
    return ", ".join(f"n{number}" for number in statement.notes)


def marked(statement: Statement) -> str:
    """A sentence as a writer would have written it."""
    words, stop = statement.parts()
    named = references(statement)
    if statement.kind == "reasoning":
        expressions = (worked.partition("=")[0] for worked in statement.calculation.split(";"))
        sums = "; ".join(expression.strip() for expression in expressions)
        mark = " ".join(filter(None, ("so", named, sums and f"= {sums}")))
    elif statement.kind == "label":
        mark = "" if stop.endswith(":") or not stop else "gap"
    else:
        mark = named or "lead"
    if statement.is_bold:
        words = f"**{words}**"
    return f"{words} [{mark}]{stop}" if mark else words + stop
