"""Open a PDF and read its pages."""

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document
from scout_agent.text.cleaning import clean

MOST_PAGES = 5_000


def read(body: bytes) -> Document:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(body) as document:
            if len(document) > MOST_PAGES:
                raise SourceError(f"a PDF of more than {MOST_PAGES:,} pages")
            pages = [page.get_textpage().get_text_bounded() for page in document]
            title = document.get_metadata_value("Title")
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise SourceError("an encrypted PDF" if locked else "a damaged PDF") from None
    if not any(page.strip() for page in pages):
        raise SourceError("a PDF of images, with no text")
    # PDFium marks a hyphen at a line's end with U+0002 or U+FFFE.
    pages = [clean(page).replace("\ufffe", "") for page in pages]
    return Document(title, "\f".join(pages) + "\f" * (len(pages) == 1))
