"""An HTML tree as a row of text blocks, each in the page's own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from lxml import etree

Element = Any  # lxml ships no types

HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
BLOCKS = {
    *HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
UNSEEN = (
    *("title", "script", "style", "template", "svg", "button", "select", "textarea", "iframe"),
    *("annotation", "rt", "rp", etree.Comment, etree.ProcessingInstruction),
)
HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden")
FOOTNOTE_MARK = re.compile(r"\[\w{1,3}\]|\[(?:edit|citation needed)\]|[¶#§🔗]")
SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")
LONGEST_ASIDE = 500
WIDEST_SPAN, WIDEST_TABLE, LONGEST_CELL = 30, 100, 1_500


@dataclass
class Block:
    element: Element  # the nearest block element around the text
    text: str = ""
    links: list[str] = field(default_factory=list)
    linked: int = 0  # how many of its characters are links

    @property
    def tag(self) -> str:
        return str(self.element.tag)


def tidy(tree: Element) -> None:
    """Remove what a reader does not see as text, and keep 10<sup>6</sup> from reading as 106."""
    etree.strip_elements(tree, *UNSEEN, with_tail=False)
    for element in list(tree.iter("a", "sup", "span", "div", "p")):
        hidden = HIDDEN.search(element.get("style", "")) or element.get("hidden") == ""
        text = _opening(element) if hidden or element.tag in ("a", "sup") else ""
        # A large hidden part is content that a script reveals, such as a tab.
        aside = hidden and len(text) < LONGEST_ASIDE
        mark = text.strip()
        if aside or FOOTNOTE_MARK.fullmatch(mark):
            element.clear(keep_tail=True)
        elif element.tag == "sup" and re.fullmatch(r"[-−+]?\d+", mark):
            element.clear(keep_tail=True)
            element.text = mark.translate(SUPERSCRIPTS)


def _opening(element: Element) -> str:
    text = ""
    for piece in element.itertext():
        if len(text := text + piece[:LONGEST_ASIDE]) >= LONGEST_ASIDE:
            break
    return text


def blocks_of(root: Element) -> list[Block]:
    blocks, around = [Block(root)], [root]
    parts: list[str] = []

    def close() -> None:
        blocks[-1].text = _lines("".join(parts))
        parts.clear()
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
        elif whole := _whole(element):
            blocks.insert(-1, whole)
            walk.skip_subtree()
        else:
            parts.append("\u2028" if element.tag == "br" else element.text or "")
            if element.tag == "a" and element.get("href"):
                blocks[-1].links.append(element.get("href"))
                blocks[-1].linked += len(_flat(element))
    close()
    return [block for block in blocks if block.text.strip()]


def as_text(blocks: list[Block]) -> str:
    return "".join(_laid_out(blocks)).strip("\n")


def _laid_out(blocks: list[Block]) -> Iterator[str]:
    previous = ""
    for block in blocks:
        yield "\n" if previous == block.tag and block.tag in ("li", "dt") else "\n\n"
        if block.tag in HEADINGS or (block.tag == "dt" and previous != "dt"):
            yield HEADINGS.get(block.tag, HEADINGS["h6"]) + block.text.replace("\n", " ")
        else:
            yield "- " * (block.tag == "li") + block.text
        previous = block.tag


def _lines(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.split("\u2028")).strip()


def _flat(element: Element) -> str:
    return " ".join(element.text_content().split())


def _whole(element: Element) -> Block | None:
    """Code and tables of data are one block each."""
    if element.tag == "pre":
        for line_break in element.iter("br"):
            line_break.text = "\n"
        lines = element.text_content().strip("\n").split("\n")
        return Block(element, "\n".join(f"    {line}".rstrip() for line in lines).rstrip())
    if element.tag != "table" or element.xpath("boolean(.//table|.//h1|.//h2|.//h3|.//pre)"):
        return None
    rows = [row.xpath("td|th") for row in element.iter("tr")]
    longest = max((len(cell.text_content()) for row in rows for cell in row), default=0)
    has_columns = any(len(row) > 1 for row in rows) or element.find("thead") is not None
    if len(rows) < 2 or not has_columns or longest > LONGEST_CELL:
        return None  # it only lays the page out
    lines = [f"| {' | '.join(row)} |" for row in _with_one_header(rows) if any(row)]
    anchors = element.xpath(".//a[@href]")
    return Block(
        element,
        "\n".join([*map(_flat, element.findall("caption")), *lines]),
        [anchor.get("href") for anchor in anchors],
        sum(len(_flat(anchor)) for anchor in anchors),
    )


def _with_one_header(rows: list[list[Element]]) -> list[list[str]]:
    grid = list(_grid(rows))
    depth = next((n for n, row in enumerate(rows) if any(c.tag == "td" for c in row)), 0)
    if depth < 2 or len({len(row) for row in grid[:depth]}) > 1:
        return grid
    columns = zip(*grid[:depth], strict=True)
    return [[" ".join(dict.fromkeys(column)).strip() for column in columns], *grid[depth:]]


def _grid(rows: list[list[Element]]) -> Iterator[list[str]]:
    """A cell that spans rows or columns is repeated, so that each row can be read alone."""
    carried: dict[tuple[int, int], str] = {}
    for number, row in enumerate(rows):
        line: list[str] = []
        for cell in (*row, None):
            while (number, len(line)) in carried:
                line.append(carried.pop((number, len(line))))
            if cell is None or len(line) > WIDEST_TABLE:
                break
            for inner in cell.iterdescendants("br", *BLOCKS):
                inner.text, inner.tail = f" {inner.text or ''}", f" {inner.tail or ''}"
            text = _flat(cell)
            repeated = text if len(text) < 100 else ""
            for column in range(_span(cell, "colspan") if len(row) > 1 else 1):
                for below in range(1, _span(cell, "rowspan")):
                    carried[number + below, len(line)] = repeated
                line.append(repeated if column else text)
        yield line


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"[1-9]\d?", cell.get(name, ""))
    return min(int(digits[0]), WIDEST_SPAN) if digits else 1
