"""Parse HTML, and the few operations on its tree that every step needs."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urldefrag, urljoin

from lxml import etree, html

from scout_agent.errors import SourceError

Element = Any  # lxml ships no types

HEADINGS = {f"h{level}": "#" * level + " " for level in range(1, 7)}
BLOCKS = {
    *HEADINGS,
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"),
    *("legend", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th"),
    *("tr", "ul"),
}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
CONTROL_REFERENCE = re.compile(
    r"&#(?:0*(?:[1-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|x0*(?:[1-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?",
    re.IGNORECASE,
)


def parse(source: str) -> Element:
    parser = html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # Browsers read on past a stray closing tag, and so must this.
    source = re.sub(r"(?i)</(?:body|html)\s*>", "", source)
    # lxml parses control characters, but refuses any text that is set with one in it.
    source = CONTROL_REFERENCE.sub(" ", NOT_IN_XML.sub(" ", source))
    try:
        tree = html.document_fromstring(source.encode(), parser)
    except etree.ParserError:
        raise SourceError("no text") from None
    if any("depth" in error.message for error in parser.error_log):
        raise SourceError("nested too deeply")
    return tree


def flat(element: Element) -> str:
    return " ".join(etree.tostring(element, method="text", encoding=str, with_tail=False).split())


def names(element: Element) -> str:
    """Its classes and its id, which often say what it is for."""
    return f"{element.get('class', '')} {element.get('id', '')}".lower()


def replace_with(element: Element, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", text


def remove(element: Element) -> None:
    replace_with(element, "")


def text_before(element: Element) -> str:
    """The nearest text on the element's left, within its block."""
    return _beside(element, preceding=True)


def text_after(element: Element) -> str:
    return _beside(element, preceding=False)


def _beside(element: Element, preceding: bool) -> str:
    spaces = ""
    for _, piece in zip(range(12), _pieces_beside(element, preceding), strict=False):
        if piece.strip():
            return piece + spaces if preceding else spaces + piece
        spaces += piece
    return ""


def _pieces_beside(element: Element, preceding: bool) -> Iterator[str]:
    while element.tag not in BLOCKS and (parent := element.getparent()) is not None:
        if not preceding:
            yield element.tail or ""
        for sibling in element.itersiblings(preceding=preceding):
            if preceding:
                yield sibling.tail or ""
            if sibling.tag in BLOCKS or sibling.tag == "br":
                return
            yield "".join(sibling.itertext())
            if not preceding:
                yield sibling.tail or ""
        if preceding:
            yield parent.text or ""
        element = parent


def absolute(links: Iterable[str], base: str) -> Iterator[str]:
    """The links that lead to the web."""
    for link in links:
        with suppress(ValueError):
            address = urldefrag(urljoin(base, link.strip())).url
            if address.startswith(("http://", "https://")) and address.isprintable():
                yield address
