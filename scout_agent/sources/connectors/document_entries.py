"""What the index keeps of one local file. This runs in a worker process."""

import html
import re
import zlib
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from scout_agent.errors import SourceError
from scout_agent.report.labels import tag_for
from scout_agent.sources.connectors.document_ranking import Part, labels_in
from scout_agent.sources.folders import bytes_of
from scout_agent.sources.formats.document import Document, NotADocument, Photograph, Redirected
from scout_agent.sources.formats.extract import extract, is_pdf
from scout_agent.sources.formats.file import decode
from scout_agent.sources.formats.pdf.plain import count_pages, plain_pages
from scout_agent.sources.own_reports import is_by_scout
from scout_agent.text.cleaning import clean
from scout_agent.text.terms import terms

SECTION = re.compile(r".{1,3000}(?:\s|\Z)|.{3000}", re.DOTALL)
OPENING_LENGTH = 1500  # characters, in which a document says what it is and whose
LONG_PDF, OPENING_PAGES = 20, 2
# One that is marked, or a short line with no figure and no full stop.
HEADING = re.compile(r"^#+ .*|^[^\d|\n]{1,60}(?<!\.)$", re.MULTILINE)
AMOUNT = re.compile(r"[.,](?<=\d.)\d")
# A form's cover begins with its issuer: UNITED STATES SECURITIES AND EXCHANGE COMMISSION.
LETTERHEAD = re.compile(r"[A-Z]{2,} [A-Z]{2,}")
HTML_TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.IGNORECASE)
MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<[^<>]*>", re.IGNORECASE | re.DOTALL)
COMMON_WORDS = {
    "en": "the and of to with that for",
    "de": "der die und das mit ist für",
    "es": "el los las y del con para",
    "fr": "le les et des est une pour",
    "id": "yang dan untuk dengan dari ini pada",
    "it": "il che della per gli sono di",
    "nl": "het een van voor niet zijn op",
    "pt": "os não uma com ao são em",
}

# A key inside a file, or a recording attached to it, is passed over like a file of that kind.
HARMLESS_CAUSES = (": withheld", f": {NotADocument()}")

OWN_REPORT = "written by Scout, so not evidence"


class FileSummary(NamedTuple):
    """What is known of a file without looking at its text."""

    title: str = ""
    published: str = ""
    language: str = ""
    opening: str = ""  # its labels, with those of the title
    pages: int = 0
    is_begun: bool = False  # only its first pages are indexed so far
    pictures: int = 0  # of text, which are not indexed so far
    is_readable: bool = False
    fault: str = ""  # why it was not read, or which parts were not
    is_loss: bool = False  # the fault may keep an answer from the user, whatever the question
    failed_ocr: str = ""  # the method that left some of its pictures unread


@dataclass(frozen=True)
class Entry:
    summary: FileSummary
    parts: tuple[Part, ...] = ()
    packed: bytes = b""  # the document; empty if it is extracted only when it is opened


def first_entries(paths: list[Path]) -> list[Entry]:
    return [_first_entry(path) for path in paths]


def _first_entry(path: Path) -> Entry:
    try:
        body = _evidence_in(path)
        if is_pdf(body) and (pages := count_pages(body)) > LONG_PDF:
            return _begun(body, path, pages)
        if path.suffix.lower() in (".html", ".htm", ".xhtml") and (page := _skimmed(body)):
            return _entry(page)
        return whole_entry(extract(body, "", path.as_uri()), path)
    except SourceError as error:
        return failed_entry(error)


def _begun(body: bytes, path: Path, pages: int) -> Entry:
    try:
        opening = extract(body, "", path.as_uri(), most_pages=OPENING_PAGES)
    except SourceError:  # its first pages are blank, or the whole file will give the cause
        return whole_entry(read_evidence(path), path)
    entry = _entry(opening)
    if any(picture.broken_text for picture in opening.pictures):  # its plain text is of no use
        return replace(entry, summary=entry.summary._replace(pages=pages, pictures=pages))
    return replace(entry, summary=entry.summary._replace(pages=pages, pictures=0, is_begun=True))


def plain_entry(path: Path, begun: FileSummary) -> Entry:
    """A long PDF's words, which take a fifth of the time of its layout and are never quoted."""
    if begun.language not in ("", *COMMON_WORDS):  # other scripts come out in pieces
        return whole_entry(read_evidence(path), path)
    try:
        pages = plain_pages(bytes_of(path))
    except SourceError:  # the layout passes over a damaged page
        return whole_entry(read_evidence(path), path)
    summary = begun._replace(is_begun=False, pictures=sum(page.is_scan for page in pages))
    return Entry(summary, tuple(_part(page.text) for page in pages))


def whole_entry(document: Document, path: Path) -> Entry:
    return replace(_entry(document), packed=pack(document, path))


def failed_entry(error: SourceError) -> Entry:
    if isinstance(error, Photograph):  # nobody expects it to be read
        return Entry(FileSummary())
    is_loss = not isinstance(error, NotADocument | Redirected)
    return Entry(FileSummary(fault=str(error), is_loss=is_loss))


def read_evidence(path: Path) -> Document:
    return extract(_evidence_in(path), "", path.as_uri())


def pack(document: Document, path: Path) -> bytes:
    """A PDF's pictures are places in the file itself. With any others, nothing is kept."""
    if document.pictures and {p.body for p in document.pictures} != {bytes_of(path)}:
        return b""
    bare = replace(document, pictures=tuple(replace(p, body=b"") for p in document.pictures))
    return zlib.compress(_adapter().dump_json(bare), level=1)


def unpack(packed: bytes, path: Path) -> Document:
    document = _adapter().validate_json(zlib.decompress(packed))
    body = bytes_of(path) if document.pictures else b""
    return replace(document, pictures=tuple(replace(p, body=body) for p in document.pictures))


@cache
def _adapter() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


def _entry(document: Document) -> Entry:
    text, opening = document.text, document.text[:OPENING_LENGTH]
    has_pages = "\f" in text
    pieces = text.removesuffix("\f").split("\f") if has_pages else SECTION.findall(text)
    is_harmless = all(part.endswith(HARMLESS_CAUSES) for part in document.unread)
    title = _pdf_title(document.title, opening) if has_pages else document.title
    summary = FileSummary(
        title,
        document.published,
        _language_of(text[: 10 * OPENING_LENGTH]),
        " ".join(dict.fromkeys(labels_in(f"{title} {document.published} {opening}"))),
        pages=len(pieces) if has_pages else 0,
        pictures=len(document.pictures),
        is_readable=True,
        fault="; ".join(document.unread),
        is_loss=not (is_harmless or document.is_nearly_whole),
    )
    return Entry(summary, tuple(map(_part, pieces)))


def _pdf_title(title: str, opening: str) -> str:
    """Its properties may be left over from another document."""
    is_its_own = set(terms(title)) <= set(terms(opening))
    return title if is_its_own and not LETTERHEAD.match(title) else ""


def _part(text: str) -> Part:
    figures = len(AMOUNT.findall(text)) / (text.count(" ") + 1)
    return Part(_terms("\n".join(HEADING.findall(text))), _terms(text), figures)


def _terms(text: str) -> str:
    return " ".join(filter(None, map(_terms_of_word, text.split())))


@lru_cache(maxsize=100_000)
def _terms_of_word(word: str) -> str:
    return " ".join(terms(word))


def _language_of(text: str) -> str:
    if tag := tag_for("", text):
        return tag
    words = set(text.lower().split())
    found = {tag: len(words.intersection(common.split())) for tag, common in COMMON_WORDS.items()}
    likeliest = max(found, key=found.__getitem__)
    return likeliest if found[likeliest] >= 2 else ""


def _skimmed(body: bytes) -> Document | None:
    """Finding a web page's main text is slow, and the index can do without it."""
    if b"</" not in body or is_pdf(body):
        return None
    markup = decode(body)
    text = " ".join(html.unescape(MARKUP.sub(" ", markup)).split())
    named = HTML_TITLE.search(markup)
    title = " ".join(html.unescape(named[1]).split()) if named else ""
    if len(text) <= len(title):  # a stub or an empty shell: extraction says which
        return None
    return Document(clean(title), text)


def _evidence_in(path: Path) -> bytes:
    body = bytes_of(path)
    if not body.strip():
        raise NotADocument("empty")
    if is_by_scout(body):
        raise NotADocument(OWN_REPORT)
    return body
