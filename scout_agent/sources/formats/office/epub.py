"""An EPUB book, whose chapters are web pages."""

import re

from scout_agent.errors import SourceError
from scout_agent.report.evidence import Metadata
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import decode
from scout_agent.sources.formats.html.blocks import as_text, fragment_blocks
from scout_agent.sources.formats.html.tree import flat
from scout_agent.sources.formats.office.package import Package, attribute, resolve

# In HTML these would stay open, and swallow the chapter.
EMPTY_ELEMENT = re.compile(r"<(title|script|style|a|span|div|p)\b([^<>]*)/>")


def read_epub(package: Package) -> Document:
    root = attribute(package.tree("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
    book = package.tree(root)
    items = {item.get("id"): resolve(root, item.get("href", "")) for item in book.iter("{*}item")}
    names = dict.fromkeys(items.get(entry.get("idref"), "") for entry in book.iter("{*}itemref"))
    locked = package.tree("META-INF/encryption.xml").iter("{*}CipherReference")
    if any(reference.get("URI") in names for reference in locked):
        raise SourceError("a book that is locked against copying")
    chapters = (_chapter(package.parts[name]) for name in names if package.parts.get(name))
    date = re.match(r"\d{4}(-\d\d){0,2}", book.findtext(".//{*}date", ""))
    return Document(
        book.findtext(".//{*}title", ""),
        "\n\n".join(filter(None, chapters)),
        date[0] if date else "",
        metadata=Metadata(authors=tuple(map(flat, book.iter("{*}creator")))),
        unread=tuple(f"chapter {name}: missing" for name in names if name not in package.parts),
    )


def _chapter(body: bytes) -> str:
    return as_text(fragment_blocks(EMPTY_ELEMENT.sub(r"<\1\2></\1>", decode(body))))
