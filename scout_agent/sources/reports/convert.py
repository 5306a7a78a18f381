"""A report in any format that Scout reads, as the Markdown that `verify` checks."""

from dataclasses import dataclass
from pathlib import Path

from scout_agent.errors import SourceError
from scout_agent.sources.folders import type_of
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.extract import decode, extract, is_html, is_pdf
from scout_agent.sources.formats.html.tree import Element, parse
from scout_agent.sources.reports.markup import from_tree
from scout_agent.sources.workers import Workers
from scout_agent.text.wording import count

SECONDS_TO_CONVERT = 60
ZIP = b"PK\x03\x04"
OTHER_CONTAINERS = (ZIP, b"{\\rtf", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Converted:
    markdown: str
    notices: tuple[str, ...] = ()
    keeps_lines: bool = False  # whether its line numbers are the file's own
    asides: tuple[str, ...] = ()  # text that is left out of the Markdown
    words_of_evidence: int = 0


async def to_markdown(body: bytes, name: Path) -> Converted:
    """What the content is counts for more than what it is named. Raises SourceError."""
    if not (is_pdf(body) or body.startswith(OTHER_CONTAINERS)):
        if not body.strip():
            raise SourceError("it is empty")
        text = decode(body)
        if type_of(name) == "text/markdown" or not is_html(text, type_of(name)):
            return Converted(text, keeps_lines=True)
    workers = Workers(count=1)
    try:
        return await workers.run(SECONDS_TO_CONVERT, _convert, body, name)
    finally:
        workers.close()


def _convert(body: bytes, name: Path) -> Converted:
    if is_pdf(body):
        return _from_pdf(body)
    if not body.startswith(OTHER_CONTAINERS):
        return _from_tree(parse(decode(body)))
    if body.startswith(ZIP) and b"word/document" in body:
        from scout_agent.sources.reports.word import to_tree

        return _from_tree(to_tree(body))
    document = extract(body, type_of(name), name.absolute().as_uri())
    lost = "In this format only addresses that are written out are followed. Save it as .docx."
    return Converted(document.text, (lost, *_unread(document)))


def _from_tree(tree: Element) -> Converted:
    page = from_tree(tree)
    return Converted(page.markdown, asides=page.asides, words_of_evidence=page.words_of_evidence)


def _from_pdf(body: bytes) -> Converted:
    from scout_agent.sources.formats.pdf.file import makers, read
    from scout_agent.sources.reports.pdf_links import with_links
    from scout_agent.sources.reports.pdf_tags import to_html

    document = read(body)
    is_sound = all(part.endswith(".xlsx: an attached file") for part in document.unread)
    if "Scout" in makers(body) and is_sound and (html := to_html(body)):
        return _from_tree(parse(html))
    notices = _unread(document)
    text, unplaced = with_links(body, document.text)
    if unplaced:
        links = ", ".join(dict.fromkeys(unplaced))
        notices.append(f"These links of the PDF could not be tied to a sentence: {links}")
    return Converted(text, tuple(notices))


def _unread(document: Document) -> list[str]:
    parts = list(document.unread)
    if document.pictures:
        if not document.text.strip():
            raise SourceError("it is a picture of text, which keeps no citations")
        parts.append(f"{count(len(document.pictures), 'picture')} of text")
    return [f"Part of the report was not read, and so not checked: {part}." for part in parts]
