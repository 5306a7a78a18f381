"""What the index keeps of one local file. This runs in a worker process."""

import html
import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from scout_agent.errors import SourceError
from scout_agent.sources.folders import bytes_of
from scout_agent.sources.formats import pdf
from scout_agent.sources.formats.document import Document, NotADocument, Redirected
from scout_agent.sources.formats.extract import decode, extract
from scout_agent.text.cleaning import clean
from scout_agent.text.terms import terms

SECTION = re.compile(r".{1,3000}(?:\s|\Z)|.{3000}", re.DOTALL)
OPENING_LENGTH = 1500  # characters, in which a document says what it is and whose
# A heading, or one of the short lines that stand directly above a table.
HEADING = re.compile(r"^#+ .*|^[^|\n].{0,120}+(?=(?:\n[^|\n].{0,120}+){0,3}\n\|)", re.MULTILINE)
HTML_TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.IGNORECASE)
MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<[^<>]*>", re.IGNORECASE | re.DOTALL)

# A key inside a file, or a picture attached to it, is passed over like a file of that kind.
HARMLESS_CAUSES = (": withheld", f": {NotADocument()}")

OWN_REPORT = "written by Scout, so not evidence"
OWN_MARK = re.compile(r"^(?:<!-- Written by Scout -->|% Written by Scout)\s*$", re.MULTILINE)
# Reports had no mark at first, and are known by the list of sources that ends them.
OWN_SOURCES = re.compile(r"^## .*\n\s*(?:\d+\. .*\bread \d{4}-\d\d-\d\d\).*\s*)+\Z", re.MULTILINE)
OWN_PAGE = b'<meta name="generator" content="Scout">'
OWN_KEYS = (b'"goal":', b'"markdown":', b'"claims":')
OWN_CREATOR = re.compile(rb"<dc:creator\b[^>]*>Scout</dc:creator>")


class Part(NamedTuple):
    """The search terms of a PDF's page, or of a section of any other document."""

    headings: str
    body: str


@dataclass(frozen=True)
class IndexedFile:
    title: str = ""
    opening: str = ""  # as search terms
    parts: tuple[Part, ...] = ()
    has_pages: bool = False
    packed: bytes = b""  # the document; empty if it is extracted only when it is opened
    fault: str = ""  # why it was not read, or which parts were not
    is_loss: bool = False  # the fault may keep an answer from the user, whatever the question


def entries_of(paths: list[Path]) -> list[IndexedFile]:
    return [_entry_of(path) for path in paths]


def read_evidence(path: Path) -> Document:
    return extract(_evidence_in(path), "", path.as_uri())


def unpack(packed: bytes) -> Document:
    return TypeAdapter(Document).validate_json(zlib.decompress(packed))


def _entry_of(path: Path) -> IndexedFile:
    try:
        if path.suffix.lower() in (".html", ".htm", ".xhtml") and (page := _skim(path)):
            document, packed = page, b""
        else:
            document = read_evidence(path)
            packed = zlib.compress(TypeAdapter(Document).dump_json(document), level=1)
    except SourceError as error:
        return IndexedFile(
            fault=str(error), is_loss=not isinstance(error, NotADocument | Redirected)
        )
    has_pages = "\f" in document.text
    texts = document.text.split("\f") if has_pages else SECTION.findall(document.text)
    is_harmless = all(part.endswith(HARMLESS_CAUSES) for part in document.unread)
    return IndexedFile(
        document.title,
        _terms(document.text[:OPENING_LENGTH]),
        tuple(Part(_terms("\n".join(HEADING.findall(text))), _terms(text)) for text in texts),
        has_pages,
        packed,
        fault="; ".join(document.unread),
        is_loss=not (is_harmless or document.is_nearly_whole),
    )


def _terms(text: str) -> str:
    return " ".join(filter(None, map(_terms_of_word, text.split())))


@lru_cache(maxsize=100_000)
def _terms_of_word(word: str) -> str:
    return " ".join(terms(word))


def _skim(path: Path) -> Document | None:
    """Finding a web page's main text is slow, and the index can do without it."""
    body = _evidence_in(path)
    if b"</" not in body or body.startswith(b"%PDF-"):
        return None
    markup = decode(body)
    text = html.unescape(MARKUP.sub(" ", markup))
    named = HTML_TITLE.search(markup)
    title = " ".join(html.unescape(named[1]).split()) if named else ""
    if len(text.split()) <= len(title.split()):  # a stub or an empty shell: extraction says which
        return None
    return Document(clean(title or path.name), text.replace("\f", " "))


def _evidence_in(path: Path) -> bytes:
    body = bytes_of(path)
    if not body.strip():
        raise NotADocument("empty")
    if _is_by_scout(body):
        raise NotADocument(OWN_REPORT)
    return body


def _is_by_scout(body: bytes) -> bool:
    if body.startswith(b"%PDF-"):
        return "Scout" in pdf.makers(body)
    if body.startswith(b"PK"):
        return bool(OWN_CREATOR.search(_office_properties(body)))
    start = body[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"<") and OWN_PAGE in start:
        return True
    if start.startswith(b"{") and all(key in body for key in OWN_KEYS):
        return True
    end = body[-200_000:].decode(errors="replace")
    return bool(OWN_MARK.search(end) or OWN_SOURCES.search(end))


def _office_properties(body: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive, archive.open("docProps/core.xml") as xml:
            return xml.read(10_000)
    except (KeyError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        return b""  # not an Office file, or a damaged one, which extraction reports
