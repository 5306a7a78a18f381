"""A report's flat run of blocks, with its list items gathered into lists within lists."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from scout_agent.report.blocks import Code, Drawn, Prose


@dataclass
class Item:
    number: int
    words: Prose
    within: list["Nested"] = field(default_factory=list)


@dataclass
class List:
    is_numbered: bool
    items: list[Item] = field(default_factory=list)


Nested = Drawn | List


def nest(blocks: Iterable[Drawn]) -> list[Nested]:
    """A block whose item the checks removed moves out to the nearest level that is left."""
    top: list[Nested] = []
    open_items: list[tuple[int, Item]] = []
    for block in blocks:
        depth = block.depth if isinstance(block, Prose | Code) else 0
        while open_items and open_items[-1][0] >= depth:
            open_items.pop()
        siblings = open_items[-1][1].within if open_items else top
        if isinstance(block, Prose) and block.kind in ("bullet", "numbered"):
            open_items.append((depth, _add_item(block, siblings)))
        else:
            siblings.append(block)
    return top


def _add_item(block: Prose, siblings: list[Nested]) -> Item:
    is_numbered = block.kind == "numbered"
    last = siblings[-1] if siblings else None
    if not (isinstance(last, List) and last.is_numbered == is_numbered):
        last = List(is_numbered)
        siblings.append(last)
    item = Item(block.number or len(last.items) + 1, replace(block, kind="paragraph"))
    last.items.append(item)
    return item
