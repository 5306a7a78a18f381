"""Taking statements out of a draft so that what remains still reads, and means, as it should."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise, takewhile

from scout_agent.report.blocks import Chart, Code, Prose, Statement, Table
from scout_agent.report.draft import Draft, Piece, emptied, renumbered

LEANS_BACK = re.compile(
    r"(It|Its|They|Their|This|These|That|Those|He|She|Such|Both|Otherwise)\b|यह|वह|इस|这|它"
)
CONNECTIVE = re.compile(
    r"(?:However|Also|Moreover|Instead|Therefore|Similarly|(?:In|By) (?:contrast|addition|turn))"
    r", (?=\w)"
)


def without(draft: Draft, faults: Mapping[str, str]) -> tuple[Draft, dict[str, str]]:
    """The draft less the statements with those ids, and why each that went had to go."""
    gone, reworded = dict(faults), dict[str, str]()
    for piece in draft:
        if isinstance(piece, Prose):
            _close_up(piece, gone, reworded)
        elif isinstance(piece, Table):
            gone = dict(_rows_without_a_name(piece, gone)) | gone
        elif isinstance(piece, Chart) and piece.title.id in gone:
            gone = {s.id: "its chart's title was removed" for s in piece.statements} | gone
    gone = dict(_leading_nowhere(draft, gone)) | gone

    def revise(statement: Statement) -> list[Statement]:
        if statement.id in gone:
            return []
        return [replace(statement, text=reworded.get(statement.id, statement.text))]

    return renumbered(piece.revised(revise) or emptied(piece) for piece in draft), gone


def lost_steps(draft: Draft, gone: Mapping[str, str]) -> int:
    """How many numbered items and blocks of code went, from a procedure that looks complete."""
    steps = (p for p in draft if isinstance(p, Code) or _kind_of_list(p) == "numbered")
    return sum(_is_gone(step, gone) for step in steps)


def _kind_of_list(piece: Piece) -> str:
    return piece.kind if isinstance(piece, Prose) and piece.kind in ("bullet", "numbered") else ""


def _is_gone(piece: Piece, gone: Mapping[str, str]) -> bool:
    return all(statement.id in gone for statement in piece.statements)


def _close_up(prose: Prose, gone: dict[str, str], reworded: dict[str, str]) -> None:
    """A sentence that points back at a removed one would now point at another, so it goes too."""
    for before, statement in pairwise(prose.statements):
        if before.id not in gone or statement.id in gone:
            continue
        text = statement.text
        if connective := CONNECTIVE.match(text):
            rest = text[connective.end() :]
            text = reworded[statement.id] = rest[0].upper() + rest[1:]
        if LEANS_BACK.match(text):
            gone[statement.id] = "it leaned on a sentence that was removed"


def _rows_without_a_name(table: Table, gone: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for name, *cells in table.rows:
        if name.id in gone:
            yield from ((cell.id, "its row's name was removed") for cell in cells)


def _leading_nowhere(draft: Draft, gone: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for position, piece in enumerate(draft, 1):
        if not isinstance(piece, Prose) or not piece.statements[-1].text.endswith((":", "：")):
            continue
        following = list(takewhile(_kind_of_list, draft[position:])) or draft[position:][:1]
        if following and all(_is_gone(other, gone) for other in following):
            yield piece.statements[-1].id, "what it introduced was removed"
