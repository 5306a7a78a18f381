"""An HTML tree as a row of text blocks, each in the page's own words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lxml import etree

from scout_agent.sources.formats.html.controls import spell_out_controls
from scout_agent.sources.formats.html.notation import spell_out_notation
from scout_agent.sources.formats.html.styles import Styles
from scout_agent.sources.formats.html.tables import table_text
from scout_agent.sources.formats.html.tree import BLOCKS, HEADINGS, Element, absolute, flat, parse
from scout_agent.sources.formats.html.visibility import Visibility
from scout_agent.sources.formats.marks import indented

NOT_TEXT = ("script", "style", "template", "iframe", "rt", "rp")
STYLED = etree.XPath("//*[@class or @style or @id or @hidden or @role]")
LINE_BREAK = "\u2028"
MOST_LINKS = 300
DEEPEST_INDENT = 8
BOXES = {"note", "tip", "hint", "important", "caution", "warning", "admonition", "callout", "alert"}
ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


@dataclass
class Block:
    element: Element  # the nearest block element around the text
    text: str = ""
    links: list[str] = field(default_factory=list)
    linked: int = 0  # how many of its characters are links

    @property
    def tag(self) -> str:
        return str(self.element.tag)

    @property
    def is_mostly_links(self) -> bool:
        return self.linked > 0.7 * len(self.text)


def tidy(tree: Element, linked_sheets: Sequence[str] = ()) -> None:
    """Change the tree so that its text is what a reader of the rendered page takes in."""
    sheets, visibility = Styles(tree, linked_sheets), Visibility(tree)
    for shown in tree.xpath("//template[@shadowrootmode]"):
        shown.tag = "div"
    etree.strip_elements(tree, *NOT_TEXT, with_tail=False)
    styles = {element: sheets.of(element) for element in STYLED(tree)}
    visibility.apply(styles)
    spell_out_controls(tree)
    spell_out_notation(tree, styles)


def fragment_blocks(markup: str, linked_sheets: Sequence[str] = ()) -> list[Block]:
    """Markup that is all content, such as a converted document or the body of an email."""
    tree = parse(f"<body>{markup}")
    tidy(tree, linked_sheets)
    return blocks_of(tree)


def blocks_of(root: Element) -> list[Block]:
    blocks, around = [Block(root)], [root]
    parts: list[str] = []

    def close() -> None:
        text = "".join(parts)
        parts.clear()
        if text.strip():
            blocks[-1].text = _lines(text)
        else:
            blocks.pop()
        blocks.append(Block(around[-1]))

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in BLOCKS:
            if event == "start":
                around.append(element)
            else:
                around.pop()
            close()
        if event == "end":
            parts.append(element.tail or "")
        elif element.tag in ("pre", "table", "hr") and (whole := _whole(element)):
            blocks.insert(-1, whole)
            walk.skip_subtree()
        else:
            parts.append(LINE_BREAK if element.tag == "br" else element.text or "")
            if element.tag == "a" and element.get("href"):
                blocks[-1].links.append(element.get("href"))
                blocks[-1].linked += len(flat(element))
    close()
    return [block for block in blocks if block.text.strip()]


def _lines(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.split(LINE_BREAK)).strip()


def _whole(element: Element) -> Block | None:
    """Code and tables of data are one block each."""
    if element.tag == "hr" and element.get("data-ends-term") is not None:
        return Block(element, "---")
    if element.tag == "pre":
        return Block(element, indented(_code(element)))
    if element.tag == "table" and (text := table_text(element)):
        anchors = element.xpath(".//a[@href]")
        links = [anchor.get("href") for anchor in anchors]
        return Block(element, text, links, sum(len(flat(anchor)) for anchor in anchors))
    return None


def _code(pre: Element) -> str:
    for line_end in pre.iterdescendants("br", "div"):
        tail = line_end.tail or ""
        if line_end.tag == "br" or not (line_end.text_content().endswith("\n") or tail[:1] == "\n"):
            line_end.tail = f"\n{tail}"
    return str(pre.text_content())


def links_of(blocks: list[Block], base: str) -> tuple[str, ...]:
    written = dict.fromkeys(link.partition("#")[0] for block in blocks for link in block.links)
    return tuple(dict.fromkeys(absolute(list(filter(None, written))[:MOST_LINKS], base)))


def as_text(blocks: list[Block]) -> str:
    return "".join(_laid_out(blocks)).strip("\n")


def _laid_out(blocks: list[Block]) -> Iterator[str]:
    markers: dict[Element, str] = {}
    previous_tag, was_in_list = "", False
    for block in _with_ends_of_terms(blocks):
        items = list(block.element.xpath("ancestor-or-self::li"))
        in_list = bool(items) and block.tag not in (*HEADINGS, "pre", "table", "dt", "hr")
        is_second_term = block.tag == previous_tag == "dt"
        yield "\n" if is_second_term or (in_list and was_in_list) else "\n\n"
        if in_list:
            # After a blank line, four spaces would mean code.
            depth = min(len(items) - 1, DEEPEST_INDENT if was_in_list else 0)
            yield "  " * depth + _take_marker(items[-1], markers) + block.text
        else:
            yield block.text if is_second_term else _marked(block)
        previous_tag, was_in_list = block.tag, in_list


def _with_ends_of_terms(blocks: list[Block]) -> Iterator[Block]:
    """What follows a list of definitions is not about its last term, but about the one around."""
    terms: dict[Element, Block] = {}  # the latest of each open list, the innermost last
    for block in blocks:
        is_term = block.tag == "dt"
        if _is_heading(block):
            terms = {}
        elif terms or is_term:
            lists = block.element.xpath("ancestor-or-self::dl")
            around = {dl: term for dl, term in terms.items() if dl in lists}
            if is_term and lists:
                around[lists[-1]] = block
            elif len(around) < len(terms):
                yield next(reversed(around.values()), Block(etree.Element("hr"), "---"))
            terms = around
        yield block


def _is_heading(block: Block) -> bool:
    """The title of a box, such as "Note", is none: the section around goes on after the box."""
    if block.tag not in HEADINGS:
        return False
    if block.tag in ("h1", "h2"):
        return True
    box = block.element.getparent()
    return not (BOXES & set(box.get("class", "").lower().split()) or box.get("role") == "note")


def _marked(block: Block) -> str:
    if _is_heading(block) or block.tag == "dt":
        return HEADINGS.get(block.tag, HEADINGS["h6"]) + block.text.replace("\n", " ")
    # A line that passed for a heading could not be quoted.
    return re.sub(r"(?m)^(?=#{1,6} )", " ", block.text)


def _take_marker(item: Element, markers: dict[Element, str]) -> str:
    """An item's bullet or number the first time, and an indent for its further paragraphs."""
    if item not in markers:
        markers.update(_markers(item.getparent()))
    marker, markers[item] = markers[item], "  "
    return marker


def _markers(parent: Element) -> Iterator[tuple[Element, str]]:
    items = parent.findall("li")
    step = 1 if parent.get("reversed") is None else -1
    number = _number(parent.get("start"), 1 if step > 0 else len(items))
    for item in items:
        number = _number(item.get("value"), number)
        if label := item.get("data-label"):
            yield item, f"{label} "
        elif parent.tag == "ol":
            yield item, f"{_numeral(number, parent.get('type', '1'))}. "
        else:
            yield item, "- "
        number += step


def _number(written: str | None, default: int) -> int:
    return int(written) if written and re.fullmatch(r"-?\d{1,9}", written) else default


def _numeral(number: int, kind: str) -> str:
    numeral = str(number)
    if kind in ("a", "A") and 0 < number <= 26:
        numeral = chr(ord("a") + number - 1)
    elif kind in ("i", "I") and 0 < number < 40:
        numeral = "x" * (number // 10) + ROMAN_UNITS[number % 10]
    return numeral.upper() if kind.isupper() else numeral
