"""Tell the office formats apart, and read each in its own way."""

import fnmatch
from collections.abc import Iterator
from dataclasses import replace

import anydoc

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document, NotADocument
from scout_agent.sources.formats.file import File
from scout_agent.sources.formats.html.blocks import as_text, fragment_blocks, links_of
from scout_agent.sources.formats.html.tree import Element
from scout_agent.sources.formats.images import Embedded
from scout_agent.sources.formats.office import runs, slides
from scout_agent.sources.formats.office.convert import Markup, parsed
from scout_agent.sources.formats.office.epub import read_epub
from scout_agent.sources.formats.office.package import Package
from scout_agent.sources.formats.office.workbook import sheets_of
from scout_agent.sources.formats.sheets import document_of
from scout_agent.sources.formats.symbols import PRIVATE

# Text that anydoc passes over, under the heading that it is given: its parts, and its elements.
ASIDES = {
    "Page headers and footers": (("word/header*.xml", "word/footer*.xml"), ("p",)),
    "Comments": (
        ("word/comments.xml", "xl/comments*.xml", "ppt/comments/*.xml", "content.xml"),
        ("comment", "cm", "annotation"),
    ),
}
OBJECTS = {"charts": "xl/charts/chart*.xml", "embedded objects": "*/embeddings/*.bin"}
OLD_FORMAT = "any exponents and symbols: read as plain digits and letters, or left out,"


def read(file: File) -> Document:
    kind = _kind_of(file)
    if not file.body.startswith(b"PK"):
        return _read_older_format(file, kind)
    package = Package(file.body)
    if kind == "epub":
        return read_epub(package)
    runs.rewrite_ooxml_runs(package, "word/header*.xml", "word/footer*.xml", "word/comments.xml")
    asides = list(_asides(package))
    if kind in ("xlsx", "ods"):
        document = document_of(sheets_of(file.body))
        document = _with_pictures(document, package)
    else:
        document = _read_text(_prepared(package, kind), kind, file.url)
    text = "\n\n".join(filter(None, [document.text, *asides]))
    return replace(document, text=text, unread=(*document.unread, *_objects(package)))


def _kind_of(file: File) -> anydoc.Format:
    kind = anydoc.format_from_bytes(file.body) or anydoc.format_from_extension(file.suffix)
    if kind is not None and kind not in ("pdf", "csv"):
        return kind
    if file.suffix == ".msg":
        raise SourceError("an Outlook message, which Scout cannot read.", "Save it as .eml.")
    raise NotADocument


def _read_older_format(file: File, kind: anydoc.Format) -> Document:
    if kind == "xlsx":
        return replace(document_of(sheets_of(file.body)), is_nearly_whole=True)
    if kind == "rtf":
        return _read_text(runs.rewrite_rtf(file.body), kind, file.url)
    body = runs.strike_doc_deletions(file.body) if kind == "doc" else file.body
    document = _read_text(body, kind, file.url)
    is_affected = kind == "doc" and bool(
        runs.DOC_UNREAD.search(file.body) or PRIVATE.search(document.text)
    )
    # A run in the Symbol font, or any in a presentation, cannot be told from the file's bytes.
    unread = (*document.unread, f"{OLD_FORMAT} unless it is saved as .{kind}x")
    return replace(document, unread=unread, is_nearly_whole=not (is_affected or document.unread))


def _with_pictures(workbook: Document, package: Package) -> Document:
    pictures = Embedded()
    names = (name for name in package.parts if name.startswith(("xl/media/", "Pictures/")))
    if marks := "".join(pictures.add(package.parts[name]) for name in names):
        workbook = replace(workbook, text=f"{workbook.text}\n\n# Pictures\n\n{marks}".lstrip())
    return pictures.within(workbook)


def _objects(package: Package) -> Iterator[str]:
    """anydoc reads the charts of documents and slides, but not those of sheets."""
    for what, pattern in OBJECTS.items():
        if count := len(fnmatch.filter(package.parts, pattern)):
            yield f"{what} ({count}): not read"


def _prepared(package: Package, kind: anydoc.Format) -> bytes:
    runs.rewrite_ooxml_runs(package, "word/document*.xml", "word/*notes.xml", "ppt/*lides/*.xml")
    runs.rewrite_opendocument_spans(package)
    if kind == "pptx":
        slides.mark_pptx_slides(package)
    elif kind == "odp":
        slides.mark_odp_slides(package)
    return package.as_bytes()


def _read_text(body: bytes, kind: anydoc.Format, url: str) -> Document:
    document = parsed(body, kind)
    is_presentation = kind in ("pptx", "odp", "ppt")
    pictures = Embedded()
    markup = Markup(document, pictures)
    html = slides.slides_markup(document, markup) if is_presentation else markup.whole()
    blocks = fragment_blocks(html)
    # The title in a file's properties is often that of the template that it was made from.
    title_tag = "h2" if is_presentation else "h1"
    title = next((block.text for block in blocks[:2] if block.tag == title_tag), "")
    return pictures.within(Document(title, as_text(blocks), links=links_of(blocks, url)))


def _asides(package: Package) -> Iterator[str]:
    for heading, (parts, tags) in ASIDES.items():
        wanted = [f"{{*}}{tag}" for tag in tags]
        texts = (_text(element) for tree in package.trees(*parts) for element in tree.iter(*wanted))
        lines = [text for text in dict.fromkeys(texts) if any(map(str.isalpha, text))]
        if lines:
            yield "\n\n".join([f"# {heading}", *lines])


def _text(element: Element) -> str:
    pieces = []
    for inner in element.iter("{*}p", "{*}tab", "{*}br", "{*}t", "{*}text", "{*}span"):
        is_within_a_line = inner.tag.endswith(("}t", "}span"))
        pieces.append(
            f"{inner.text or ''}{inner.tail or ''}" if is_within_a_line else f" {inner.text or ''}"
        )
    return " ".join("".join(pieces).split())
