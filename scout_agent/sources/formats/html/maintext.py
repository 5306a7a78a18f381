"""Which of a web page's blocks are its main text.

trafilatura is good at telling content from furniture, but it drops a manual's headings and
flattens its code. So it only chooses among the page's blocks, which keep their own form.
"""

import re
import warnings
from collections import Counter
from copy import deepcopy

from lxml import etree

from scout_agent.sources.formats.html.blocks import Block, blocks_of
from scout_agent.sources.formats.html.controls import FILLED_FORM, FORM_WITH_CHOICES
from scout_agent.sources.formats.html.tree import HEADINGS, Element
from scout_agent.text.terms import UNSPACED

with warnings.catch_warnings(action="ignore"):  # urllib3 warns of a SOCKS extra that is not used
    import trafilatura

MOST_ELEMENTS = 12_000  # past this, a page is nearly all content and trafilatura is slow
LONG_PROSE = 12_000  # characters
RUN = 4  # words in a row by which a block is recognised
TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
FURNITURE = "self::nav or self::footer or self::aside or self::noscript or @role='navigation'"
IN_FURNITURE = etree.XPath(
    f"ancestor::*[{FURNITURE} or self::figure or starts-with(@class, 'nav')]"
)
HAS_COMMENTS = etree.XPath("//@*[name() = 'id' or name() = 'class'][contains(., 'omment')]")
IN_LIST = etree.XPath("ancestor-or-self::li")
IN_REFERENCE = etree.XPath(
    "self::p[code] or self::hr or ancestor::*/@data-panel or ancestor-or-self::*"
    "[self::pre or self::dl or @data-has-header]"
)


def main_blocks(tree: Element, posts: list[Element]) -> list[Block]:
    """`posts` are those of a thread, which are all kept."""
    if tree.xpath("count(//*)") <= MOST_ELEMENTS and not _is_long_document(tree):
        copy = deepcopy(tree)
        etree.strip_attributes(copy, "colspan", "rowspan")  # trafilatura would fill in every cell
        main = trafilatura.extract(copy, include_comments=False)
        for table in tree.xpath("//table[thead or tr[1]/th or tbody[1]/tr[1]/th]"):
            table.set("data-has-header", "")
        blocks = blocks_of(tree)
        if any(kept := _chosen(blocks, main or "")):
            return _with_parts(blocks, kept, [*posts, *tree.xpath(f"//*[@{FILLED_FORM}]")])
    for element in tree.xpath(f"//*[{FURNITURE}]"):
        element.clear(keep_tail=True)
    blocks = blocks_of(tree)
    return [b for b in blocks if b.tag in HEADINGS or not b.is_mostly_links] or blocks


def _with_parts(blocks: list[Block], kept: list[bool], parts: list[Element]) -> list[Block]:
    """The blocks kept, and those of parts that trafilatura takes for furniture."""
    inside: set[Element] = set()
    for part in parts:
        if part not in inside:
            inside.update(part.iter())
    return [
        block
        for block, keep in zip(blocks, kept, strict=True)
        if keep or (block.element in inside and _is_content(block))
    ]


def _is_long_document(tree: Element) -> bool:
    """A manual or a paper: so much prose, so few links and no comments that little is to choose."""
    prose = sum(map(len, tree.xpath("//p//text()[not(ancestor::a)]")))
    linked = sum(map(len, tree.xpath("//a//text()")))
    return prose > max(LONG_PROSE, 4 * linked) and not HAS_COMMENTS(tree)


def _chosen(blocks: list[Block], main: str) -> list[bool]:
    """The long blocks that `main` holds fix where the text lies; short ones are judged by that."""
    runs = Counter(_runs(main))
    kept = [_takes_runs(block, runs) for block in blocks]
    if not any(kept):
        return kept
    lines = {_letters(line) for line in main.split("\n")} - {""}
    listed = [_letters(b.text) in lines and not IN_FURNITURE(b.element) for b in blocks]
    reference = _references(blocks, kept)
    first, last = _extent(blocks, kept, listed, reference)
    for index in range(last, first - 1, -1):
        block = blocks[index]
        if block.tag in (*HEADINGS, "dt"):
            introduces = index < last and kept[index + 1]
            kept[index] = introduces or (block.tag == "dt" and reference[index])
        elif block.tag != "table" and block.linked > max(30, 0.9 * len(block.text)):
            kept[index] = False  # the headline of another story
        else:
            is_short_line = listed[index] and len(_runs(block.text)) <= RUN
            kept[index] |= reference[index] or is_short_line or _is_data(block)
    return kept


def _references(blocks: list[Block], kept: list[bool]) -> list[bool]:
    reference = [_is_reference(block) for block in blocks]
    # A list is taken whole, its short items too.
    items = [(i, b.element.getparent()) for i, b in enumerate(blocks) if b.tag == "li"]
    lists = {parent for index, parent in items if kept[index] or reference[index]}
    for index, parent in items:
        reference[index] = parent in lists
    return reference


def _extent(
    blocks: list[Block], kept: list[bool], listed: list[bool], reference: list[bool]
) -> tuple[int, int]:
    """The first and last block of the main text."""
    first, last = kept.index(True), len(kept) - 1 - kept[::-1].index(True)
    while any(listed[last + 1 : last + 3]) or any(reference[last + 1 : last + 2]):
        last += 1
    while first and (
        listed[first - 1] or reference[first - 1] or blocks[first - 1].tag in HEADINGS
    ):
        first -= 1
    return first, last


def _takes_runs(block: Block, runs: Counter[tuple[str, ...]]) -> bool:
    """Whether most of the block is main text that no earlier block, such as a teaser, has taken."""
    own = _runs(block.text)
    found = len(own) > RUN and sum(runs[run] > 0 for run in own) > len(own) / 2
    if found:
        runs.subtract(own)
    return found


def _is_reference(block: Block) -> bool:
    """Code, data, definitions and full list items belong to the main text that they touch."""
    if not _is_content(block):
        return False
    return bool(IN_REFERENCE(block.element) or (len(block.text) > 50 and IN_LIST(block.element)))


def _is_data(block: Block) -> bool:
    """Tables and choices have too few words to be recognised, but belong to the text around."""
    is_data = block.tag == "table" or block.element.xpath(
        f"ancestor-or-self::*/@{FORM_WITH_CHOICES}"
    )
    return bool(is_data) and _is_content(block)


def _is_content(block: Block) -> bool:
    return not block.is_mostly_links and not IN_FURNITURE(block.element)


def _letters(text: str) -> str:
    return "".join(TOKEN.findall(text))


def _runs(text: str) -> list[tuple[str, ...]]:
    words = TOKEN.findall(text)
    return list(zip(*(words[offset:] for offset in range(RUN)), strict=False))
