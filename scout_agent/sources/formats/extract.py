"""Turn the bytes of a page or file into its title and main text, or say why there is none.

The text is the page's own words, with `#` heading lines, pipe-row tables, indented code and a form
feed between a PDF's pages. The heavy libraries load on first use, in a worker process.
"""

import codecs
import json
import re
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document, NotADocument
from scout_agent.sources.formats.names import is_document, is_secret
from scout_agent.text.cleaning import clean

__all__ = ["LARGEST_FILE", "decode", "extract", "is_document", "is_secret", "warm"]

LARGEST_FILE = 50_000_000  # bytes
LONGEST_TEXT = 10_000_000  # characters, markup included
MOST_PDF_PAGES = 5_000
# Servers claim Latin-1 and ASCII by default, so those two say nothing about a page.
CHARSET = re.compile(
    r"""charset=["']?(utf-8|windows-125[0-8]|iso-8859-[2-9]|koi8-r|gbk|big5|shift_jis|euc-jp)\b""",
    re.IGNORECASE,
)
HTML_START = re.compile(
    r"\s*+(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body|meta|title)\b",
    re.IGNORECASE | re.DOTALL,
)
HTML_TAG = re.compile(r"</(?:p|div|h[1-6]|li|td|body|article|script|span|a)>|<(?:p|br ?/?)>", re.I)
MARKDOWN_BLOCK = re.compile(r"(?:\A|\n\n)(?:#{1,6} .*\n\n|```)")
MARKDOWN_INLINE = re.compile(r"\]\([/#h]|\w\*\*\W|\n```")
WIKI_HEADING = re.compile(r"^(={2,6}) (.{1,200}) \1$", re.MULTILINE)
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
BINARY_SIGN = re.compile("[\x00-\x08\x0e-\x1a]")


def warm() -> None:
    """Reading one small page loads the libraries and the word lists that they read on first use."""
    extract(b"<html><p>Ready.</p></html>", "text/html", "file:///")


def extract(body: bytes, content_type: str, url: str) -> Document:
    """What the content is counts for more than what it is labelled."""
    if len(body) > LARGEST_FILE:
        raise SourceError(f"larger than {LARGEST_FILE // 10**6} MB")
    page = _pdf(body) if is_pdf(body) else _text_page(decode(body, content_type), content_type, url)
    text = "\f".join(map(clean, page.text.split("\f")))
    if not text.strip():
        raise SourceError("no text")
    title = " ".join(clean(page.title).split()) or name_of(url)
    return replace(page, title=title[:300], text=text)


def is_pdf(body: bytes) -> bool:
    return body[:1024].lstrip(codecs.BOM_UTF8 + b" \t\r\n").startswith(b"%PDF-")


def name_of(url: str) -> str:
    parts = urlsplit(url)
    return clean(unquote(parts.path.rstrip("/").rpartition("/")[2])) or parts.netloc


def decode(body: bytes, content_type: str = "") -> str:
    import chardet

    declared = not body.startswith((codecs.BOM_LE, codecs.BOM_BE)) and CHARSET.search(content_type)
    guess = chardet.detect(
        body,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        max_bytes=LARGEST_FILE,
    )
    text = body.decode(declared[1] if declared else guess["encoding"] or "utf-8", "replace")
    if len(BINARY_SIGN.findall(text[:4096])) > 2 + len(text[:4096]) / 100:
        raise NotADocument
    if len(text) > LONGEST_TEXT:
        raise SourceError(f"longer than {LONGEST_TEXT:,} characters")
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff").replace("\0", ""))


def is_html(text: str, content_type: str) -> bool:
    if HTML_START.match(text[:4096]):
        return True
    if "markdown" in content_type or text.lstrip().startswith(("{", "[", "# ")):
        return False
    return ("html" in content_type or text.lstrip().startswith("<")) and bool(HTML_TAG.search(text))


def _text_page(text: str, content_type: str, url: str) -> Document:
    from scout_agent.sources.formats.blocked_pages import refuse_wall

    if is_html(text, content_type):
        from scout_agent.sources.formats.html.page import read_html

        return read_html(text, url)
    text = COLOUR_CODE.sub("", text)
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return Document("", json.dumps(json.loads(text), ensure_ascii=False, indent=1))
    if "markdown" in content_type or url.endswith(".md") or _looks_like_markdown(text):
        from scout_agent.sources.formats.html.page import read_markdown

        return read_markdown(text, url)
    refuse_wall("", text, url)
    return Document("", WIKI_HEADING.sub(lambda line: f"{'#' * len(line[1])} {line[2]}", text))


def _looks_like_markdown(text: str) -> bool:
    return bool(MARKDOWN_BLOCK.search(text) and MARKDOWN_INLINE.search(text))


def _pdf(body: bytes) -> Document:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(body) as document:
            if len(document) > MOST_PDF_PAGES:
                raise SourceError(f"a PDF of more than {MOST_PDF_PAGES:,} pages")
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
