"""Scout's own PDF as HTML, by its tags, which tell what its layout does not."""

import ctypes
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from html import escape
from itertools import groupby

import pypdfium2
from pypdfium2 import raw

from scout_agent.sources.formats.pdf.file import without_surrogates
from scout_agent.sources.reports.pdf_links import addresses_by_sign

ELEMENTS = {
    **{"Title": "h1", **{f"H{level}": f"h{level + 1}" for level in range(1, 6)}},
    **{"P": "p", "Caption": "figcaption", "Code": "code", "Figure": "svg"},
    **{"L": "ul", "LI": "li", "Table": "table", "TR": "tr", "TH": "th", "TD": "td"},
}
UNTAGGED = -1
ISOLATES = re.compile("[\u2066-\u2069\xad]")
MARK = re.compile(r"\[(?:[†‡] )?\d[\d, ]*\]|(?<=[^\s>\[])[†‡]|(?<=\s)[†‡](?=\s*<)")
VERDICT_SIGN = re.compile(r"(?<=\[)[≈✓✗?](?=[\d†‡])")
BULLET = re.compile(r"•|\d{1,3}\.")
# A warning or a calculation, in brackets after a mark.
REMARKS = re.compile(r"(?<=</a>)(?:\s*\((?:[^()<]|\((?:[^()<]|\([^()<]*\))*\))*\))+")


@dataclass
class Node:
    kind: str = ""
    words: str = ""
    address: str = ""
    # By position, which is the same on each page that the element runs over.
    places: dict[int, "Node"] = field(default_factory=dict)

    @property
    def children(self) -> list["Node"]:
        return [self.places[place] for place in sorted(self.places)]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def text(self) -> str:
        return ISOLATES.sub("", "".join(node.words for node in self.walk()))


def to_html(body: bytes) -> str:
    """Empty if the file is not tagged as Scout tags it. Text outside the tags is a footer."""
    root, untagged = Node(), []
    with pypdfium2.PdfDocument(body) as document:
        for index in range(len(document)):
            with closing(document[index]) as page:
                contents = _contents(document, page)
                _read_tree(page, root, contents)
            untagged += [content.text for content in contents.values()]
    blocks = [block for top in root.children for block in top.children]
    if len(blocks) < 2 or not any(node.kind == "Caption" for node in blocks[0].walk()):
        return ""
    if any(unicodedata.bidirectional(sign) in ("R", "AL") for sign in set(root.text)):
        return ""  # its words are stored as they are drawn, and only the layout gives their order
    blocks[1].kind = "Title"  # it follows the dateline, and PDF 1.7 has no tag for it
    footers = (f"<footer>{escape(text)}</footer>" for text in untagged)
    return _document(blocks) + "".join(footers)


def _contents(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> dict[int, Node]:
    """The page's text by the number of its marked content."""
    contents, number = defaultdict[int, Node](Node), UNTAGGED
    with closing(page.get_textpage()) as text:
        addresses = addresses_by_sign(document, page, text)
        for index in range(text.count_chars()):
            sign = chr(raw.FPDFText_GetUnicode(text, index))
            if not raw.FPDFText_IsGenerated(text, index):
                drawn = raw.FPDFText_GetTextObject(text, index)
                number = raw.FPDFPageObj_GetMarkedContentID(drawn)
            contents[number].words += "-" if raw.FPDFText_IsHyphen(text, index) else sign
            contents[number].address = contents[number].address or addresses.get(index, "")
    for content in contents.values():
        content.words = without_surrogates(content.words)
    return dict(contents)


def _read_tree(page: pypdfium2.PdfPage, root: Node, contents: dict[int, Node]) -> None:
    tree = raw.FPDF_StructTree_GetForPage(page)
    try:
        for place in range(raw.FPDF_StructTree_CountChildren(tree)):
            if element := raw.FPDF_StructTree_GetChildAtIndex(tree, place):
                _read(element, root.places.setdefault(place, Node()), contents)
    finally:
        raw.FPDF_StructTree_Close(tree)


def _read(element: raw.FPDF_STRUCTELEMENT, node: Node, contents: dict[int, Node]) -> None:
    """Moves the element's text out of `contents`."""
    kind = ctypes.create_string_buffer(64)
    raw.FPDF_StructElement_GetType(element, kind, len(kind))
    node.kind = kind.raw.decode("utf-16-le", "replace").rstrip("\0")
    for place in range(raw.FPDF_StructElement_CountChildren(element)):
        number = raw.FPDF_StructElement_GetChildMarkedContentID(element, place)
        if child := raw.FPDF_StructElement_GetChildAtIndex(element, place):
            _read(child, node.places.setdefault(place, Node()), contents)
        elif number != UNTAGGED and number in contents:
            node.places[place] = contents.pop(number)


def _document(blocks: list[Node]) -> str:
    """The sources are grids, and what follows them is the evidence."""
    grids = [place for place, block in enumerate(blocks) if block.kind == "Div"]
    start, end = (grids[0], grids[-1] + 1) if grids else (len(blocks), len(blocks))
    report = VERDICT_SIGN.sub("", _blocks(blocks[:start]))
    report = MARK.sub(r"<a role='doc-biblioref'>\g<0></a>", report)
    evidence = escape(" ".join(block.text for block in blocks[end:]))
    return (
        REMARKS.sub(r"<span role='note'>\g<0></span>", report)
        + f"<section role='doc-bibliography'>{''.join(map(_source, blocks[start:end]))}"
        + f"<details>{evidence}</details></section>"
    )


def _source(grid: Node) -> str:
    cells = grid.children
    if len(cells) != 2 or not cells[0].text.strip().isdecimal():
        return f"<details>{escape(grid.text)}</details>"
    address = next((node.address for node in grid.walk() if node.address), "")
    link = f'<a href="{escape(address)}"></a>' if address else ""
    return f"<p role='doc-biblioentry'>[{cells[0].text.strip()}] {escape(cells[1].text)}{link}</p>"


def _blocks(nodes: list[Node]) -> str:
    """Code that stands outside any paragraph is a listing."""
    parts = []
    for is_code, run in groupby(nodes, lambda node: node.kind == "Code"):
        if is_code:
            parts.append(f"<pre>{escape(''.join(node.text for node in run))}</pre>")
        else:
            parts += map(_html, run)
    return "".join(parts)


def _html(node: Node) -> str:
    if node.kind == "Lbl" and BULLET.fullmatch(node.text.strip()):
        return ""
    if node.kind == "LBody":
        return _blocks(node.children)
    if node.kind == "BlockQuote":
        return f"<blockquote>{_blocks(node.children)}</blockquote>"
    words = escape(ISOLATES.sub("", re.sub(r"\s+", " ", node.words)))
    inner = words + "".join(map(_html, node.children))
    name = ELEMENTS.get(node.kind)
    return f"<{name}>{inner}</{name}>" if name else inner
