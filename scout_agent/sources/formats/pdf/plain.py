"""A PDF's words with no layout and with hidden text left in: fit for ranking, not for quoting."""

from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from scout_agent.sources.formats.pdf.file import opened

if TYPE_CHECKING:
    from pypdfium2 import PdfPage

LONGEST_STAMP = 200  # characters


class PlainPage(NamedTuple):
    text: str
    is_scan: bool


def count_pages(body: bytes) -> int:
    with opened(body) as document:
        return len(document)


def plain_pages(body: bytes) -> list[PlainPage]:
    with opened(body) as document:
        return [_plain(page) for page in document]


def _plain(page: "PdfPage") -> PlainPage:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    with closing(page):
        text = page.get_textpage().get_text_range().replace("\r", "")
        if len(text) > LONGEST_STAMP:
            return PlainPage(text, is_scan=False)
        edges = (image.get_bounds() for image in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in edges)
        return PlainPage(text, is_scan=covered > page.get_width() * page.get_height() / 2)
