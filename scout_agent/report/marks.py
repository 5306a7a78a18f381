"""The marks in a writer's sentences, read and written.

[n3, n7] cites notes. [known] is a fact from memory, and [gap] says that something was not found.
{= a / b; a = 1; b = 2} stands for a figure, which code works out.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from scout_agent.report import arithmetic
from scout_agent.report.blocks import Statement, StatementKind
from scout_agent.report.citing import cite, holds
from scout_agent.report.evidence import Calculation, Note, Quote
from scout_agent.text.sentences import sentence_spans

Notes = Mapping[int, Note]
Mark = str | Calculation

WORD = r"n\d{1,9}|known|gap"
WORDS = rf"\^?(?:{WORD})(?:\s?[,;，–-]?\s?(?:{WORD})|\s?[,;，–-]\s?\d{{1,9}}){{0,40}}"
FORMULA = re.compile(r"\{=([^{}\n]*)\}")
# Code comes first, so that nothing inside it is taken for a mark.
MARK = re.compile(rf"`[^`]+`|\s?[\[【](?P<words>{WORDS})[\]】]|\{{=(?P<formula>[^{{}}\n]*)\}}")
LONGEST_RANGE = 20
NO_RESULT = "?"


def unmarked(text: str) -> tuple[str, list[tuple[int, Mark]]]:
    """The text with results in place of formulas and no marks, and where each of those stood."""
    marks: list[tuple[int, Mark]] = []
    removed = 0

    def take(found: re.Match[str]) -> str:
        nonlocal removed
        if not found.lastgroup:
            return found[0]
        mark = found["words"] or _calculated(found["formula"])
        result = "" if isinstance(mark, str) else mark.result
        marks.append((found.start() - removed + len(result), mark))
        removed += len(found[0]) - len(result)
        return result

    return MARK.sub(take, " ".join(text.split())), marks


def _calculated(formula: str) -> Calculation:
    try:
        return arithmetic.calculate(formula)
    except arithmetic.BadFormula:
        return Calculation(formula.strip(), (), NO_RESULT)  # its check says what is wrong


def sentences(text: str, notes: Notes) -> tuple[Statement, ...]:
    bare, marks = unmarked(text)
    spans = list(_spans(bare, [position for position, _ in marks]))
    if not spans:
        return ()
    starts = [start for start, _ in spans]
    owned: list[list[Mark]] = [[] for _ in spans]
    for position, mark in marks:
        owned[max(bisect_left(starts, position) - 1, 0)].append(mark)
    pairs = zip(spans, owned, strict=True)
    return tuple(_statement(bare[start:end], own, notes) for (start, end), own in pairs)


def _spans(text: str, marks: list[int]) -> Iterator[tuple[int, int]]:
    """A full stop after a mark ends its sentence, even after what looks like an abbreviation."""
    stops = [position + 1 for position in marks if text.startswith(". ", position)]
    for start, end in pairwise(dict.fromkeys([0, *stops, len(text)])):
        yield from ((start + a, start + b) for a, b in sentence_spans(text[start:end]))


def whole(text: str, notes: Notes) -> Statement:
    """Text that is checked as one statement, however many sentences it has."""
    bare, marks = unmarked(text)
    return _statement(bare, [mark for _, mark in marks], notes)


def quotes_named(text: str, notes: Notes) -> list[Quote]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d{1,9})(?:\s?[–-]\s?n?(\d{1,9}))?", text):
        numbers += range(int(first), max(int(first), int(last or first)) + 1)[:LONGEST_RANGE]
    return [quote for number in numbers if number in notes for quote in notes[number].quotes]


def _statement(text: str, marks: list[Mark], notes: Notes) -> Statement:
    """It counts as reasoning until the judge finds that it is a fact."""
    words = " ".join(mark for mark in marks if isinstance(mark, str))
    text = text.strip()
    if " " in words and "`" not in text:
        text = re.sub(r",+(?=[.,]|$)", "", text)  # left behind by "[n1], [n2]."
    kind: StatementKind = "reasoning"
    if "gap" in words:
        kind = "label"
    elif "known" in words:
        kind = "unconfirmed"
    return Statement(
        text,
        cite(quotes_named(words, notes)),
        "unchecked",
        kind=kind,
        calculations=tuple(mark for mark in marks if isinstance(mark, Calculation)),
        is_gap=kind == "label",
    )


def notes_behind(quotes: Iterable[Quote], notes: Notes) -> list[int]:
    """For each quote, the first note that holds it."""
    behind = (
        next((n for n, note in notes.items() if any(holds(q, quote) for q in note.quotes)), 0)
        for quote in quotes
    )
    return sorted(set(behind) - {0})


def mark_of(statement: Statement, notes: Notes) -> str:
    words = [f"n{number}" for number in notes_behind(statement.quotes, notes)]
    if statement.is_gap:
        words.append("gap")
    elif statement.kind == "unconfirmed":
        words.append("known")
    return f"[{', '.join(words)}]" if words else ""


def marked(statement: Statement, notes: Notes) -> str:
    """A sentence as a writer would have written it."""
    words, stop = replace(statement, text=_with_formulas(statement)).parts()
    if statement.is_bold:
        words = f"**{words}**"
    return " ".join(filter(None, (words, mark_of(statement, notes)))) + stop


def _with_formulas(statement: Statement) -> str:
    done, rest = "", statement.text
    for calculation in statement.calculations:
        if found := re.search(rf"(?<![\d.,]){re.escape(calculation.result)}(?![.,]?\d)", rest):
            done += f"{rest[: found.start()]}{{= {arithmetic.as_written(calculation)}}}"
            rest = rest[found.end() :]
    return done + rest
