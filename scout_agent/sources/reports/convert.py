"""A report in any format that Scout reads, as the Markdown that `verify` checks."""

from pathlib import Path

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.extract import extract, is_html, is_pdf
from scout_agent.sources.formats.file import PACKAGE_START, decode
from scout_agent.sources.formats.html.tree import parse
from scout_agent.sources.reports.markup import Converted, from_tree
from scout_agent.sources.workers import Workers
from scout_agent.text.wording import count

SECONDS_TO_CONVERT = 60
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")


async def to_markdown(body: bytes, name: Path) -> Converted:
    """What the content is counts for more than what it is named. Raises SourceError."""
    if not (is_pdf(body) or PACKAGE_START.match(body)):
        if not body.strip():
            raise SourceError("it is empty")
        text = decode(body)
        # Markdown may begin with HTML, so only its name tells them apart.
        if name.suffix.lower() in MARKDOWN_SUFFIXES or not is_html(text, ""):
            return Converted(text, keeps_lines=True)
    workers = Workers(count=1)
    try:
        return await workers.run(SECONDS_TO_CONVERT, _convert, body, name)
    finally:
        workers.close()


def _convert(body: bytes, name: Path) -> Converted:
    if is_pdf(body):
        return _from_pdf(body)
    if not PACKAGE_START.match(body):
        return from_tree(parse(decode(body)))
    if body.startswith(b"PK") and b"word/document" in body:
        from scout_agent.sources.reports.word import to_tree

        return from_tree(to_tree(body))
    document = extract(body, "", name.absolute().as_uri())
    lost = "In this format only addresses that are written out are followed. Save it as .docx."
    return Converted(document.text, (lost, *_unread(document)))


def _from_pdf(body: bytes) -> Converted:
    from scout_agent.sources.formats.pdf.file import makers, read
    from scout_agent.sources.reports.pdf_links import with_links
    from scout_agent.sources.reports.pdf_tags import to_html

    document = read(body)
    is_sound = all(part.endswith(".xlsx: an attached file") for part in document.unread)
    if "Scout" in makers(body) and is_sound and (html := to_html(body)):
        return from_tree(parse(html))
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
