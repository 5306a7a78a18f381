"""Open a PDF and read its pages."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.marks import page_ranges
from scout_agent.sources.formats.pdf.about import date_of, title_of
from scout_agent.sources.formats.pdf.blocks import write_pages
from scout_agent.sources.formats.pdf.geometry import Page
from scout_agent.sources.formats.pdf.hyphens import mend_hyphens
from scout_agent.sources.formats.pdf.lines import phrases_of, with_struck_marks
from scout_agent.sources.formats.pdf.running import drop_running_lines

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument

MOST_PAGES = 5_000
COVER_PAGES = 6


def read(body: bytes, most_pages: int | None = None) -> Document:
    with opened(body) as document:
        if len(document) > MOST_PAGES:
            raise SourceError(f"a PDF of more than {MOST_PAGES:,} pages")
        document.init_forms()
        pages = [_page(document, index, body) for index in range(len(document))[:most_pages]]
        is_opening = len(pages) < len(document)
        title, created = map(document.get_metadata_value, ("Title", "CreationDate"))
        attached = tuple(_attachments(document))
    damaged = [number for number, page in enumerate(pages, 1) if page.is_damaged]
    body_size = _body_size(pages)
    first = next((page.spans for page in pages if page.spans), [])
    title = title_of(title, [page.spans for page in pages[:COVER_PAGES]] or [[]], body_size)
    published = date_of(created, first)
    drop_running_lines(pages, body_size)
    text = write_pages(pages, body_size)
    if not text.strip() and not is_opening:
        raise SourceError(f"a PDF with {'damaged content' if damaged else 'no text'}")
    if len(pages) == 1:
        text += "\f"  # so that its quotes have a page number too
    return Document(
        _finish(title),
        _finish(text),
        published,
        unread=(f"{page_ranges(damaged)}: damaged content", *attached) if damaged else attached,
        is_nearly_whole=not attached and len(damaged) <= len(pages) / 10,
        pictures=tuple(page.picture for page in pages if page.picture),
    )


def makers(body: bytes) -> list[str]:
    """The author and the program that the file names."""
    with opened(body) as document:
        return [document.get_metadata_value(key) for key in ("Author", "Creator")]


@contextmanager
def opened(body: bytes) -> Iterator["PdfDocument"]:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(body) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower() or "security" in str(error).lower()
        raise SourceError("an encrypted PDF" if locked else "a damaged PDF") from None


def _page(document: "PdfDocument", index: int, body: bytes) -> Page:
    import pypdfium2

    from scout_agent.sources.formats.pdf.page import read_page
    from scout_agent.sources.formats.pdf.pictures import confirmed

    try:
        with closing(document[index]) as source:
            page = read_page(source)
            page.picture = page.picture and confirmed(page.picture, source, body, index)
    except (pypdfium2.PdfiumError, ValueError, OverflowError):  # or a position is not a number
        return Page(is_damaged=True)
    page.spans = phrases_of(page.spans)
    return page


def _attachments(document: "PdfDocument") -> Iterator[str]:
    for index in range(document.count_attachments()):
        name = document.get_attachment(index).get_name()
        if not name.endswith(".joboptions"):  # a printer's settings
            yield f"{name}: an attached file"


def _body_size(pages: list[Page]) -> float:
    sizes = Counter[float]()
    for page in pages:
        for span in page.spans:
            sizes[span.size] += len(span.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _finish(text: str) -> str:
    return with_struck_marks(mend_hyphens(without_surrogates(text)))


def without_surrogates(text: str) -> str:
    """PDFium gives a character beyond U+FFFF as two."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
