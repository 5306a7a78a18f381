"""Put a PDF's links back into its text, as Markdown links.

A PDF keeps a link apart from its words, as a rectangle on the page. The words in that rectangle,
with those just before them, are looked for in the text.
"""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import pypdfium2
from pypdfium2 import raw

from scout_agent.sources.reports.markup import markdown_link

FOOTNOTE = re.compile("\n\n[⁰¹²³⁴-⁹]")
CONTEXTS = (24, 8, 0)  # how many letters before a link's words are tried, to tell it from its like


@dataclass(frozen=True)
class Link:
    address: str
    words: str  # letters and digits only, like `before`
    before: str


def with_links(body: bytes, text: str) -> tuple[str, list[str]]:
    """`text` has a form feed between pages. Also gives the addresses that found no place."""
    pages, unplaced = text.split("\f"), []
    with pypdfium2.PdfDocument(body) as document:
        for index, page_text in enumerate(pages[: len(document)]):
            with closing(document[index]) as page:
                pages[index], lost = _linked(page_text, list(_links(document, page)))
            unplaced += lost
    return "".join(map(_ended, pages, [*pages[1:], ""])), unplaced


def _ended(page: str, following: str) -> str:
    """A sentence may run on to the next page, unless footnotes stand between."""
    runs_on = following.lstrip()[:1].islower() and not FOOTNOTE.search(page)
    return page.strip() + (" " if runs_on else "\n\n")


def _linked(text: str, links: list[Link]) -> tuple[str, list[str]]:
    places = [place for place, sign in enumerate(text) for _ in _letters(sign)]
    letters = "".join(map(_letters, text))
    spans, lost = {}, []
    for link in links:
        if (start := _find(link, letters)) is None:
            lost.append(link.address)
        else:
            spans[places[start]] = places[start + len(link.words) - 1] + 1, link.address
    linked, done = "", 0
    for start, (end, address) in sorted(spans.items()):
        if start >= done:
            linked += text[done:start] + markdown_link(text[start:end], address)
            done = end
    return linked + text[done:], lost


def _find(link: Link, letters: str) -> int | None:
    for length in CONTEXTS if link.words else ():
        before = link.before[max(0, len(link.before) - length) :]
        if letters.count(before + link.words) == 1:
            return letters.index(before + link.words) + len(before)
    return None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))


def _links(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[Link]:
    """The lines of a link that wraps are one link."""
    with closing(page.get_textpage()) as text:
        addresses = addresses_by_sign(document, page, text)
        signs = [(_letters_at(text, index), address) for index, address in addresses.items()]
    seen, link = "", None
    for letters, address in signs:
        if link and link.address != address:
            yield link
            link = None
        if address:
            link = link or Link(address, "", seen[-max(CONTEXTS) :])
            link = Link(address, link.words + letters, link.before)
        seen += letters
    if link:
        yield link


def addresses_by_sign(
    document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage
) -> dict[int, str]:
    """Where each letter or digit leads, if anywhere, by its index. Empty on a page of no links."""
    areas, addresses = list(_areas(document, page)), {}
    for index in range(text.count_chars() if areas else 0):
        if _letters_at(text, index):
            left, bottom, right, top = text.get_charbox(index)
            x, y = (left + right) / 2, (bottom + top) / 2
            addresses[index] = next((to for to, area in areas if _holds(area, x, y)), "")
    return addresses


def _letters_at(text: pypdfium2.PdfTextPage, index: int) -> str:
    return _letters(chr(raw.FPDFText_GetUnicode(text, index)))


def _holds(area: raw.FS_RECTF, x: float, y: float) -> bool:
    low, high = sorted((area.bottom, area.top))
    return bool(area.left <= x <= area.right and low <= y <= high)


def _areas(
    document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage
) -> Iterator[tuple[str, raw.FS_RECTF]]:
    """Each line of each link that leads out of the file."""
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
            continue
        buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0))
        raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
        for area in _lines(link):
            yield buffer.value.decode(errors="replace"), area


def _lines(link: raw.FPDF_LINK) -> Iterator[raw.FS_RECTF]:
    count = raw.FPDFLink_CountQuadPoints(link)
    for index in range(count):
        quad = raw.FS_QUADPOINTSF()
        raw.FPDFLink_GetQuadPoints(link, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield raw.FS_RECTF(min(xs), max(ys), max(xs), min(ys))
    if not count:
        area = raw.FS_RECTF()
        raw.FPDFLink_GetAnnotRect(link, area)
        yield area
