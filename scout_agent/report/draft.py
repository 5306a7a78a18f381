"""A draft: a report as a flat run of blocks, which can be judged and edited one by one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from scout_agent.report.blocks import (
    Block,
    Chart,
    Code,
    Prose,
    Revision,
    Section,
    Statement,
    Table,
    label,
)
from scout_agent.report.report import Report

OPENING = "0"  # the id of the section that gives the answer


@dataclass(frozen=True)
class Headline:
    statement: Statement
    level: int  # 1 for the title

    @property
    def statements(self) -> tuple[Statement, ...]:
        return (self.statement,)

    def revised(self, revise: Revision) -> "Headline":
        """Without its words it still parts its text from the section before."""
        return replace(self, statement=next(iter(revise(self.statement)), label("")))


Piece = Headline | Prose | Table | Chart | Code
Draft = tuple[Piece, ...]


def statements_of(draft: Iterable[Piece]) -> list[Statement]:
    return [statement for piece in draft for statement in piece.statements]


def with_rulings(draft: Iterable[Piece], rulings: Mapping[str, Statement]) -> Draft:
    """Each statement as the judge has left it, where there is a ruling under its id."""

    def ruled(statement: Statement) -> list[Statement]:
        return [replace(rulings.get(statement.id, statement), is_bold=statement.is_bold)]

    return tuple(piece.revised(ruled) or piece for piece in draft)


def opening_of(draft: Draft) -> tuple[Statement, ...]:
    """The paragraph that gives the answer."""
    return next((piece.statements for piece in draft if isinstance(piece, Prose)), ())


def from_report(report: Report) -> Draft:
    return (Headline(label(report.title), 1), *_flat(report.body, 2))


def _flat(blocks: Iterable[Block], level: int) -> Iterator[Piece]:
    for block in blocks:
        if not isinstance(block, Section):
            yield block
            continue
        if block.heading.text and block.id != OPENING:  # a refresh heads it "Today's report"
            yield Headline(block.heading, level)
        yield from _flat(block.blocks, level + 1)


def title_and_sections(draft: Draft, nameless: str) -> tuple[str, list[Section]]:
    """`nameless` heads a section whose own heading has failed its check."""
    title = ""
    if draft and isinstance(first := draft[0], Headline) and first.level == 1:
        title, draft = first.statement.text, draft[1:]
    blocks = _nested(list(draft), "", nameless)
    opening = tuple(block for block in blocks if not isinstance(block, Section))
    sections = [block for block in blocks if isinstance(block, Section)]
    return title, [Section(OPENING, label(""), opening), *sections]


def _nested(pieces: list[Piece], prefix: str, nameless: str) -> tuple[Block, ...]:
    blocks: list[Block] = []
    groups: list[tuple[Headline, list[Piece]]] = []
    for piece in pieces:
        if isinstance(piece, Headline) and not (groups and piece.level > groups[-1][0].level):
            groups.append((piece, []))
        elif groups:
            groups[-1][1].append(piece)
        elif not isinstance(piece, Headline):
            blocks.append(piece)
    for number, (headline, within) in zip(count(1), groups, strict=False):
        heading = headline.statement if headline.statement.text else label(nameless)
        own = f"{prefix}{number}"
        blocks.append(Section(own, heading, _nested(within, f"{own}.", nameless)))
    return tuple(blocks)


def renumbered(pieces: Iterable[Piece]) -> Draft:
    """Each list counts on from its first item. Prose with no statements left is dropped."""
    draft: list[Piece] = []
    following: dict[int, int] = {}  # the next number, by depth
    for piece in pieces:
        if isinstance(piece, Prose) and piece.kind == "numbered":
            following = {depth: n for depth, n in following.items() if depth <= piece.depth}
            piece = replace(piece, number=following.get(piece.depth, piece.number))
            following[piece.depth] = piece.number + bool(piece.statements)
        elif piece.statements and not isinstance(piece, Code):
            within = piece.depth if isinstance(piece, Prose) else 0
            following = {depth: n for depth, n in following.items() if depth < within}
        if piece.statements:
            draft.append(piece)
    return tuple(draft)


def emptied(piece: Piece) -> Prose:
    """What holds the place of a block that has gone, until its list is renumbered."""
    return replace(piece, statements=()) if isinstance(piece, Prose) else Prose(())
