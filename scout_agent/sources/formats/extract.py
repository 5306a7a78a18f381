"""Turn the bytes of a page or file into its title and main text, or say why there is none.

The text is the document's own words, laid out as `scout_agent.text.outline` describes. Each format
is a module with a `read` function and a line in `FORMATS`. It is loaded on first use, with its
libraries.
"""

import re
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import chain

from scout_agent.errors import SourceError
from scout_agent.sources.formats.code import is_source
from scout_agent.sources.formats.document import Document, NotADocument
from scout_agent.sources.formats.file import IMAGE_START, PACKAGE_START, File, within_limit
from scout_agent.sources.formats.names import is_secret
from scout_agent.sources.formats.secrets import PRIVATE_KEY, without_tokens
from scout_agent.text.cleaning import clean, clean_line

LARGEST_FILE = 50_000_000  # bytes
LONGEST_TITLE = 300
DEEPEST_ATTACHMENT = 5
PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,1024}%PDF-")
PLACEHOLDER = re.compile("\ufffc[0-9a-f]+\ufffc")
BLOCK_START = re.compile(r"(?=\n\n|\f)")
PROLOGUE = r"\s*+(?:<\?[^>]*>\s*|<!--.*?-->\s*)*+"
JATS_START = rf"{PROLOGUE}(?:<!DOCTYPE[^>]*>\s*)?<(?:pmc-)?article[^>]*>.*<front"


@dataclass(frozen=True)
class Format:
    module: str
    suffixes: str = ""
    content_type: str = ""  # a part of it
    opening: str = ""  # a pattern by which the text is known, whatever its label

    def opens(self, text: str) -> bool:
        return bool(self.opening and re.match(self.opening, text[:4096], re.DOTALL))

    def labels(self, file: File) -> bool:
        is_typed = any(label in file.content_type for label in self.content_type.split())
        return is_typed or file.suffix in self.suffixes.split()


FORMATS = (
    Format("jats", ".nxml", "jats", JATS_START),
    Format("html.page", "", "", rf"(?i){PROLOGUE}<(?:!doctype\s+html|html|head|body|meta|title)\b"),
    Format("mail", ".eml .mht .mhtml .mbox", "message/rfc822"),
    Format("notebook", ".ipynb", "ipynb", r'\s*\{\s*"cells":\s*\[\s*\{.*"cell_type"'),
    Format("subtitles", ".srt .vtt", "text/vtt", r"WEBVTT|\s*1\n[\d:,]+ --> "),
    Format("sheets", ".csv .tsv .tab", "text/csv tab-separated"),
    Format("json_data", ".json .geojson .jsonl .ndjson", "json", r'\s*(?:\[\s*)?\{\s*"'),
    Format("markdown", ".md .markdown .mdx .qmd .rmd", "markdown"),
)
HTML_TAG = re.compile(r"</(?:p|div|h[1-6]|li|td|body|article|script|span|a)>|<(?:p|br ?/?)>", re.I)
MARKDOWN_BLOCK = re.compile(r"(?:\A|\n\n)(?:#{1,6} .*\n\n|```)")
MARKDOWN_INLINE = re.compile(r"\]\([/#h]|\w\*\*\W|\n```")


def warm() -> None:
    """Reading one small page loads the libraries and the word lists that they read on first use."""
    extract(b"<html><p>Ready.</p></html>", "text/html", "file:///")


def extract(
    body: bytes,
    content_type: str,
    url: str,
    style_sheets: tuple[str, ...] = (),
    most_pages: int | None = None,
) -> Document:
    """What the content is counts for more than what it is labelled, and the label may be empty.

    Pictures of text are only found, and left in `pictures` for the Reader.
    """
    file = File(body, content_type.lower(), url, partial(_attached, 1), style_sheets, most_pages)
    document = _extract(file)
    return _with_pictures_placed(document) if document.pictures else document


def _attached(depth: int, body: bytes, content_type: str, url: str) -> Document:
    if depth > DEEPEST_ATTACHMENT:
        raise SourceError(f"attached more than {DEEPEST_ATTACHMENT} messages deep")
    return _extract(File(body, content_type.lower(), url, partial(_attached, depth + 1)))


def _with_pictures_placed(document: Document) -> Document:
    """Each goes after the paragraph or table that holds it, and one that recurs is read once."""
    waiting = {picture.placeholder: picture for picture in document.pictures}
    text, placed = "", []
    for block in BLOCK_START.split(document.text):
        marks = PLACEHOLDER.findall(block)
        text += PLACEHOLDER.sub("", block).rstrip("\n ") if marks else block
        placed += [replace(waiting.pop(mark), at=len(text)) for mark in marks if mark in waiting]
    return replace(document, text=text, pictures=tuple(placed))


def _extract(file: File) -> Document:
    if len(file.body) > LARGEST_FILE:
        raise SourceError(f"larger than {LARGEST_FILE // 10**6} MB")
    document = _read(file)
    if file.is_local:
        document = without_tokens(document)
    text = "\f".join(map(clean, document.text.split("\f")))
    if not text.strip() and not is_pdf(file.body):  # which says so itself
        raise SourceError("no text")
    title = clean_line(PLACEHOLDER.sub("", document.title) or file.name)
    metadata = document.metadata
    return replace(
        document,
        title=title[:LONGEST_TITLE],
        text=text,
        unread=tuple(map(clean, document.unread)),
        metadata=replace(
            metadata,
            authors=tuple(map(clean, metadata.authors)),
            venue=clean(metadata.venue),
            doi=clean(metadata.doi),
        ),
    )


def _read(file: File) -> Document:
    # On the web a bare name such as /wiki/Password is a page about secrets, not a file of them.
    is_a_file = file.is_local or ("." in file.name and "html" not in file.content_type)
    if is_a_file and is_secret(file.name):
        raise SourceError("named like a file of keys or passwords, which Scout never reads")
    if is_pdf(file.body):
        from scout_agent.sources.formats import pdf

        return pdf.read(file.body, file.most_pages)
    document: Document = import_module(f"{__package__}.{_module_for(file)}").read(file)
    within_limit(document.text)
    if is_a_file and PRIVATE_KEY.search(document.text):
        raise SourceError("holds a private key, which Scout never reads")
    return document


def _module_for(file: File) -> str:
    if PACKAGE_START.match(file.body):
        return "office"
    if IMAGE_START.match(file.body):
        return "images"
    if file.suffix in (".heic", ".heif"):
        raise NotADocument("a HEIC picture, which Scout cannot read.", "Save it as JPEG.")
    if is_source(file):
        return "code"
    by_content = (format for format in FORMATS if format.opens(file.text))
    by_label = (format for format in FORMATS if format.labels(file))
    if format := next(chain(by_content, by_label), None):
        return format.module
    if is_html(file.text, file.content_type + file.suffix):
        return "html.page"
    if MARKDOWN_BLOCK.search(file.text) and MARKDOWN_INLINE.search(file.text):
        return "markdown"
    return "plain"


def is_pdf(body: bytes) -> bool:
    return bool(PDF_START.match(body))


def is_html(text: str, label: str) -> bool:
    """Whether the text is a page, or a piece of one."""
    opening = text.lstrip()[:2]
    if opening.startswith(("{", "[", "# ")):
        return False
    return ("htm" in label or opening.startswith("<")) and bool(HTML_TAG.search(text))
