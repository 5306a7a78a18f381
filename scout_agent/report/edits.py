"""A draft as a model reads it, with a number at every place, and the edits that name those."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from textwrap import dedent, indent
from typing import Literal, NamedTuple

from scout_agent.report import marks
from scout_agent.report.blocks import Chart, Code, Prose, Statement, Table
from scout_agent.report.draft import Draft, Headline, Piece, emptied, renumbered, statements_of
from scout_agent.report.marks import Notes
from scout_agent.report.parsing import parse

Action = Literal["replace", "before", "after", "delete", "move"]
NUMBER = re.compile(r"<\d{1,4}(?:\.\d{1,4})?> ?")
PLACE = re.compile(r"\D*(\d{1,4})(?:\.(\d{1,4}))?(?:(?:[-–]|to)(\d{1,4})(?:\.(\d{1,4}))?)?\D*")


class Place(NamedTuple):
    """Blocks from `first` to `last`, or the sentences or rows `parts` of one. All count from 1."""

    first: int
    last: int
    parts: tuple[int, ...] = ()

    def __str__(self) -> str:
        if self.parts:
            return f"{self.first}.{self.parts[0]}"
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"


@dataclass(frozen=True)
class Edit:
    place: Place
    action: Action
    text: str = ""  # Markdown with marks
    old: str = ""  # the only words at that place which are replaced
    to: int = 0  # the block that moved ones are to follow


def place_in(draft: Draft, written: str) -> Place | None:
    """From "7", "7-9", "7.2" or "7.2-7.4"; None if the draft has no such place."""
    found = PLACE.fullmatch(re.sub(r"[\s<>]", "", written))
    if not found:
        return None
    first, start, last, end = (int(number or 0) for number in found.groups())
    if not last:
        last, end = first, start
    elif start and not end:  # "7.2-4"
        last, end = first, last
    if not 1 <= first <= last <= len(draft):
        return None
    size = len(_parts(draft[last - 1]))
    if start <= 1 and end in (0, size):
        return Place(first, last)
    if first == last and 1 <= start <= end <= size:
        return Place(first, last, tuple(range(start, end + 1)))
    return None


def places_of(draft: Draft) -> Iterator[tuple[Place, Statement]]:
    for number, piece in enumerate(draft, 1):
        parts = _parts(piece)
        for position, part in enumerate(parts, 1):
            place = Place(number, number, (position,) if len(parts) > 1 else ())
            yield from ((place, statement) for statement in part)


def statements_at(draft: Draft, place: Place) -> list[Statement]:
    if not place.parts:
        return statements_of(draft[place.first - 1 : place.last])
    parts = _parts(draft[place.first - 1])
    return [statement for position in place.parts for statement in parts[position - 1]]


def as_written(draft: Iterable[Piece], notes: Notes, is_numbered: bool = False) -> str:
    """As a writer would have written it."""
    blocks = []
    for number, piece in enumerate(draft, 1):
        parts = _written_parts(piece, notes)
        if is_numbered and len(parts) > 1:
            parts = [f"<{number}.{n}> {part}" for n, part in enumerate(parts, 1)]
        text = indent(_joined(piece, parts), "   " * _depth(piece))
        if is_numbered and len(parts) == 1:
            text = f"<{number}>\n{text}" if "\n" in text else f"<{number}> {text}"
        blocks.append(text)
    return "\n\n".join(blocks)


def holds_words(draft: Draft, edit: Edit, notes: Notes) -> bool:
    """Whether the words that it replaces stand once at its place."""
    parts = _written_parts(draft[edit.place.first - 1], notes)
    named = [parts[position - 1] for position in edit.place.parts] or parts
    return edit.place.first == edit.place.last and sum(p.count(edit.old) for p in named) == 1


def apply(draft: Draft, edits: Sequence[Edit], notes: Notes) -> Draft:
    """Every place is one of `draft`. What is written again unchanged keeps its ruling."""
    own = {number: [piece] for number, piece in enumerate(draft, 1)}
    before, after = defaultdict[int, list[Piece]](list), defaultdict[int, list[Piece]](list)
    within = [edit for edit in edits if edit.place.parts or edit.old]
    for number in {edit.place.first for edit in within}:
        its = [edit for edit in within if edit.place.first == number]
        own[number] = _parsed(_edited(draft[number - 1], its, notes), draft[number - 1], notes)
    whole = (edit for edit in edits if edit not in within)
    for edit in sorted(whole, key=lambda edit: edit.action == "move"):
        first, last, _ = edit.place
        new = _parsed(edit.text, draft[first - 1], notes, edit.action == "replace")
        if edit.action == "before":
            before[first] += new
        elif edit.action == "after":
            after[last] += new
        else:
            if edit.action == "move":
                after[edit.to] += (piece for n in range(first, last + 1) for piece in own[n])
            own |= {n: [emptied(draft[n - 1])] for n in range(first, last + 1)}
            own[first] = new or own[first]
    if draft and isinstance(draft[0], Headline) and draft[0].level == 1:  # nothing precedes a title
        after[1] = after.pop(0, []) + before.pop(1, []) + after[1]
    numbers = range(len(draft) + 1)
    pieces = (piece for n in numbers for piece in before[n] + own.get(n, []) + after[n])
    return renumbered(_with_old_rulings(pieces, draft, notes))


def _edited(piece: Piece, edits: Iterable[Edit], notes: Notes) -> str:
    parts = _written_parts(piece, notes)
    before, after = [""] * len(parts), [""] * len(parts)
    gap = " " if isinstance(piece, Prose) else "\n"
    for edit in edits:
        positions = [position - 1 for position in edit.place.parts] or range(len(parts))
        text = NUMBER.sub("", edit.text)
        if isinstance(piece, Prose) and "\n" in text.strip():
            text = f"\n\n{text}\n\n"
        for position in positions if edit.old else ():
            parts[position] = parts[position].replace(edit.old, text, 1)
        if edit.old:
            continue
        if edit.action == "before":
            before[positions[0]] += text + gap
        elif edit.action == "after":
            after[positions[-1]] += gap + text
        else:
            parts[positions[0] : positions[-1] + 1] = [text] + [""] * (len(positions) - 1)
    whole = ("".join(sides).strip(gap) for sides in zip(before, parts, after, strict=True))
    return _joined(piece, list(filter(None, whole)))


def _parsed(text: str, beside: Piece, notes: Notes, takes_its_place: bool = True) -> list[Piece]:
    """As deep in a list as the block beside it, and of its kind if it gives none of its own."""
    text = dedent(NUMBER.sub("", text))
    if takes_its_place and text.strip():
        if isinstance(beside, Code) and "```" not in text:
            text = f"```{beside.language} {marks.mark_of(beside.statement, notes)}\n{text}\n```"
        elif isinstance(beside, Headline) and "\n" not in text.strip() and text[0] != "#":
            text = _joined(beside, [text])
    pieces = list(parse(text, notes))
    first = pieces[0] if pieces else None
    if takes_its_place and isinstance(beside, Prose) and isinstance(first, Prose):
        is_item = beside.kind in ("bullet", "numbered")
        if is_item and first.kind in ("paragraph", beside.kind):
            pieces[0] = replace(first, kind=beside.kind, number=beside.number)
    return [
        replace(p, depth=p.depth + _depth(beside)) if isinstance(p, Prose | Code) else p
        for p in pieces
    ]


def _with_old_rulings(pieces: Iterable[Piece], draft: Draft, notes: Notes) -> Iterator[Piece]:
    passed = defaultdict(list)
    for statement in statements_of(draft):
        if statement.verdict in ("supported", None):
            passed[statement.in_context].append(statement)

    def same(new: Statement) -> list[Statement]:
        if new.verdict == "unchecked":
            for old in passed[new.in_context]:
                if marks.marked(replace(old, is_bold=new.is_bold), notes) == marks.marked(
                    new, notes
                ):
                    return [replace(old, is_bold=new.is_bold)]
        return [new]

    return (piece.revised(same) or piece for piece in pieces)


def _depth(piece: Piece) -> int:
    return piece.depth if isinstance(piece, Prose | Code) else 0


def _parts(piece: Piece) -> list[tuple[Statement, ...]]:
    if isinstance(piece, Prose):
        return [(statement,) for statement in piece.statements]
    if isinstance(piece, Table):
        return [piece.header, *piece.rows]
    return [piece.statements]


def _written_parts(piece: Piece, notes: Notes) -> list[str]:
    match piece:
        case Table():
            rows = ((marks.marked(cell, notes) for cell in row) for row in _parts(piece))
            return ["| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in rows]
        case Chart(title, form, table):
            return [f"```chart {form}\n{title.text}\n{as_written([table], notes)}\n```"]
        case Code(statement, language):
            fence = "````" if "```" in statement.text else "```"
            opening = f"{fence}{language} {marks.mark_of(statement, notes)}".strip()
            return [f"{opening}\n{statement.text}\n{fence}"]
    return [marks.marked(statement, notes) for statement in piece.statements]


def _joined(piece: Piece, parts: list[str]) -> str:
    match piece:
        case Headline(_, level) if parts:
            return f"{'#' * level} {parts[0]}"
        case Table() if parts:
            columns = len(re.findall(r"(?<!\\)\|", parts[0].partition("\n")[0])) - 1
            return "\n".join([parts[0], "|" + "-|" * columns, *parts[1:]])
        case Prose(_, kind, _, number) if parts:
            sign = {"bullet": "- ", "numbered": f"{number}. ", "quote": "> "}.get(kind, "")
            return sign + " ".join(parts)
    return "\n".join(parts)
