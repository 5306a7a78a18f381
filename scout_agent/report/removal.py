"""Taking statements out of a draft so that what remains still reads, and means, as it should."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from scout_agent.report.blocks import (
    Block,
    Drawn,
    Heading,
    Prose,
    Section,
    Statement,
    Table,
    flatten,
    label,
)

LEANS_BACK = re.compile(
    r"(It|Its|They|Their|This|These|That|Those|He|She|Such|Both|Otherwise)\b|यह|वह|इस|这|它"
)
CONNECTIVE = re.compile(
    r"(?:However|Also|Moreover|Instead|Therefore|Similarly|(?:In|By) (?:contrast|addition|turn))"
    r", (?=\w)"
)


def without(section: Section, faults: Mapping[str, str]) -> tuple[Section, dict[str, str]]:
    """The section less the statements with those ids, and why each that went had to go."""
    gone, reworded = dict(faults), dict[str, str]()
    blocks = list(flatten(section.blocks))
    for block in blocks:
        if isinstance(block, Prose):
            _close_up(block, gone, reworded)
        elif isinstance(block, Table):
            gone = dict(_rows_without_a_name(block, gone)) | gone
    gone = dict(_leading_nowhere(blocks, gone)) | gone

    def revise(statement: Statement) -> list[Statement]:
        if statement.id in gone:
            return []
        return [replace(statement, text=reworded.get(statement.id, statement.text))]

    left = section.revised(revise) or Section(section.id, label(""), ())
    return replace(left, blocks=tuple(_renumbered(left.blocks, section.blocks))), gone


def lost_steps(section: Section, gone: Mapping[str, str]) -> int:
    """How many numbered items went whole, which leaves a procedure that looks complete."""
    items = (b for b in flatten(section.blocks) if isinstance(b, Prose) and b.kind == "numbered")
    return sum(_is_gone(item, gone) for item in items)


def _is_gone(block: Drawn, gone: Mapping[str, str]) -> bool:
    return not isinstance(block, Heading) and all(s.id in gone for s in block.statements)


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


def _leading_nowhere(blocks: list[Drawn], gone: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for position, block in enumerate(blocks):
        if not isinstance(block, Prose) or not block.statements[-1].text.endswith((":", "：")):
            continue
        following = blocks[position + 1 : position + 2]
        if following and following[0].kind in ("bullet", "numbered"):
            following = list(_list_from(blocks[position + 1 :]))
        if following and all(_is_gone(other, gone) for other in following):
            yield block.statements[-1].id, "what it introduced was removed"


def _list_from(blocks: list[Drawn]) -> Iterator[Drawn]:
    for block in blocks:
        if block.kind not in ("bullet", "numbered"):
            return
        yield block


def _renumbered(blocks: tuple[Block, ...], before: tuple[Block, ...]) -> Iterator[Block]:
    """Each numbered item moves up by the items that its list has lost."""
    kept = {s.id for block in blocks for s in block.statements}
    numbers, lost = dict[str, int](), dict[int, int]()
    for item in before:
        if isinstance(item, Prose) and item.kind == "numbered":
            if item.number == 1:
                lost[item.depth] = 0
            numbers |= {s.id: item.number - lost.get(item.depth, 0) for s in item.statements}
            if kept.isdisjoint(s.id for s in item.statements):
                lost[item.depth] = lost.get(item.depth, 0) + 1
    earlier = {block.id: block.blocks for block in before if isinstance(block, Section)}
    for block in blocks:
        if isinstance(block, Section):
            yield replace(block, blocks=tuple(_renumbered(block.blocks, earlier[block.id])))
        elif isinstance(block, Prose) and block.kind == "numbered":
            yield replace(block, number=numbers[block.statements[0].id])
        else:
            yield block
