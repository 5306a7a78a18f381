"""A report in HTML or Word as Markdown, with its links and footnotes kept."""

import re
import zipfile
from dataclasses import dataclass
from io import BytesIO
from urllib.parse import unquote
from xml.parsers.expat import ExpatError

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from scout_agent.errors import SourceError
from scout_agent.report.imported import structure

LARGEST_UNPACKED = 200_000_000  # bytes
NOTE_MARK = re.compile(r"[\s\[(]*(?:\d{1,3}|[a-z]|[ivx]+|[*†‡]+)[\s\])]*")
NOT_TEXT = "head, script, style, template, img"
HOLDS_A_NOTE = ["li", "p", "dd", "div", "aside", "tr"]
WORD_STYLES = """
p[style-name='Title'] => h1
p[style-name='Subtitle'] => header:fresh
p[style-name='Notice'] => header:fresh
p[style-name='Caption'] => figcaption:fresh
p[style-name='Quote'] => blockquote:fresh
p[style-name='Source Code'] => pre:fresh
p[style-name='HTML Preformatted'] => pre:fresh
p[style-name='Bibliography'] => p[role='doc-biblioentry']:fresh
r[style-name='Inline Code'] => code
r[style-name='Citation Mark'] => a[role='doc-biblioref']
r[style-name='Aside'] => span[role='note']
r[style-name='Warning'] => span[role='note']
"""


@dataclass(frozen=True)
class Page:
    markdown: str
    asides: tuple[str, ...]
    words_of_evidence: int  # in the report's own copies of its quotes and premises


def from_word(body: bytes) -> Page:
    import mammoth  # type: ignore[import-untyped]

    try:
        with zipfile.ZipFile(BytesIO(body)) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED:
                raise SourceError(f"larger than {LARGEST_UNPACKED // 10**6} MB when unpacked")
        converted = mammoth.convert_to_html(
            BytesIO(body), style_map=WORD_STYLES, convert_image=lambda image: []
        )
    except (zipfile.BadZipFile, OSError, KeyError, ValueError, SyntaxError, ExpatError):
        raise SourceError("a damaged or encrypted Word file") from None
    return from_html(converted.value)


def from_html(html: str) -> Page:
    page = BeautifulSoup(html, "lxml")
    for element in page.select(NOT_TEXT):
        element.extract()
    try:
        evidence = structure.take_evidence(page)
        notes = _take_notes(page)
        structure.join_quotations(page)
        asides = structure.take_asides(page)
        markdown = "\n\n".join([_markdown(page), *notes])
        return Page(markdown, tuple(asides), len(evidence.split()))
    except RecursionError:
        raise SourceError("HTML that is nested too deeply") from None


def _markdown(element: Tag) -> str:
    converter = MarkdownConverter(
        heading_style="atx",
        sup_symbol="<sup>",
        table_infer_header=True,
        autolinks=False,
        wrap=True,
        wrap_width=None,
    )
    return converter.convert_soup(element).strip()


def _take_notes(page: BeautifulSoup) -> list[str]:
    """Turn each mark that links to a note on the page into `[^n]`, and give the definitions."""
    targets = _link_targets(page)
    notes: dict[int, Tag] = {}  # by identity, since equal tags may be different notes
    numbers: dict[int, int] = {}
    for link in page.select('a[href^="#"]'):
        if any(id(parent) in notes for parent in link.parents):
            link.decompose()  # the way back from a note
        elif NOTE_MARK.fullmatch(link.get_text()):
            note = _note_at(targets.get(unquote(str(link["href"])[1:])))
            if note and not any(parent is note for parent in link.parents):
                notes[id(note)] = note
                link.replace_with(f"[^{numbers.setdefault(id(note), len(numbers) + 1)}]")
    definitions = [
        f"[^{numbers[key]}]: {' '.join(_markdown(note).split())}" for key, note in notes.items()
    ]
    _remove(notes, page)
    return definitions


def _link_targets(page: BeautifulSoup) -> dict[str, Tag]:
    return {str(tag[key]): tag for key in ("name", "id") for tag in page.select(f"[{key}]")}


def _note_at(target: Tag | None) -> Tag | None:
    if target and target.name not in HOLDS_A_NOTE:
        target = target.find_parent(HOLDS_A_NOTE)
    is_section = target and target.find(["h1", "h2", "h3", "h4"])
    return None if is_section else target


def _remove(notes: dict[int, Tag], page: BeautifulSoup) -> None:
    """A list with other entries stays whole, since a plain `[n]` may cite it by position."""
    lists = {id(note.parent): note.parent for note in notes.values() if note.name == "li"}
    for note in notes.values():
        if note.name != "li":
            note.extract()
    for entries in filter(None, lists.values()):
        if all(id(item) in notes for item in entries.find_all("li", recursive=False)):
            entries.extract()
        else:
            entries.insert_before(page.new_tag("h6", string="Sources"))
