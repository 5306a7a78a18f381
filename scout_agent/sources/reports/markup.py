"""A report's HTML tree as Markdown, with its links and footnotes kept."""

import re
import textwrap
from copy import deepcopy
from dataclasses import dataclass
from urllib.parse import quote, unquote

from lxml import etree

from scout_agent.sources.formats.html.blocks import as_text, blocks_of
from scout_agent.sources.formats.html.tree import Element, flat, replace_with
from scout_agent.sources.reports import structure

NOTE_MARK = re.compile(r"[\s\[(]*(?:\d{1,3}|[a-z]|[ivx]+|[*†‡]+)[\s\])]*")
NOT_TEXT = ("head", "script", "style", "template", "img")
HOLDS_A_NOTE = ("li", "p", "dd", "div", "aside", "tr")
HEADER_ROW = re.compile(r"^\|.*\|$", re.MULTILINE)


@dataclass(frozen=True)
class Converted:
    markdown: str
    notices: tuple[str, ...] = ()
    keeps_lines: bool = False  # whether its line numbers are the file's own
    asides: tuple[str, ...] = ()  # text that is left out of the Markdown
    words_of_evidence: int = 0  # in the report's own copies of its quotes and premises


def from_tree(page: Element) -> Converted:
    etree.strip_elements(page, *NOT_TEXT, with_tail=False)
    evidence = structure.take_evidence(page)
    notes = _take_notes(page)
    structure.join_quotations(page)
    asides = structure.take_asides(page)
    markdown = "\n\n".join([_markdown(page), *notes])
    return Converted(markdown, asides=tuple(asides), words_of_evidence=len(evidence.split()))


def markdown_link(words: str, address: str) -> str:
    words = " ".join(re.sub(r"[\[\]]", "", words).split())
    return f"[{words}](<{quote(address, safe='%/:?#@!$&()*+,;=')}>)"


def _markdown(root: Element) -> str:
    _write_inlines(root)
    blocks = blocks_of(root)
    for block in blocks:
        if block.tag == "pre":
            block.text = f"~~~~~~\n{textwrap.dedent(block.text)}\n~~~~~~"
        elif block.tag == "table":
            block.text = HEADER_ROW.sub(_ruled, block.text, count=1)
    return as_text(blocks)


def _write_inlines(root: Element) -> None:
    for text in root.xpath(".//text()[not(ancestor::pre or ancestor::code)]"):
        setattr(
            text.getparent(), "tail" if text.is_tail else "text", re.sub(r"[*_|]", r"\\\g<0>", text)
        )
    for element in reversed(root.xpath("(.//code | .//sup | .//a[@href])[not(ancestor::pre)]")):
        words = element.text_content()
        if element.tag == "a":
            written = markdown_link(words, element.get("href"))
        else:
            written = f"`{words.strip()}`" if element.tag == "code" else f"<sup>{words}</sup>"
        if words.strip():
            replace_with(element, words.replace(words.strip(), written))


def _ruled(header: re.Match[str]) -> str:
    columns = len(re.findall(r"(?<!\\)\|", header[0])) - 1
    return f"\n{header[0]}\n{'|---' * columns}|"


def _take_notes(page: Element) -> list[str]:
    """Turn each mark that links to a note on the page into `[^n]`, and give the definitions."""
    targets = {tag.get(key): tag for key in ("name", "id") for tag in page.xpath(f"//*[@{key}]")}
    numbers: dict[Element, int] = {}
    for link in page.xpath('//a[starts-with(@href, "#")]'):
        around = list(link.iterancestors())
        if any(parent in numbers for parent in around):
            link.drop_tree()  # the way back from a note
        elif NOTE_MARK.fullmatch(flat(link)):
            note = _note_at(targets.get(unquote(link.get("href")[1:])))
            if note is not None and note not in around:
                replace_with(link, f"[^{numbers.setdefault(note, len(numbers) + 1)}]")
    lists = {note.getparent() for note in numbers if note.tag == "li"}
    definitions = [f"[^{n}]: {_definition(note)}" for note, n in numbers.items()]
    for entries in lists:
        # A list with other entries stays whole, since a plain `[n]` may cite it by position.
        if all(item in numbers for item in entries.findall("li")):
            entries.drop_tree()
        else:
            entries.addprevious(structure.new("h5", "Sources"))
    return definitions


def _definition(note: Element) -> str:
    copy = structure.new("div", "")
    copy.append(deepcopy(note))
    copy[0].tag, copy[0].tail = "div", ""
    if note.tag != "li":
        note.drop_tree()
    return " ".join(_markdown(copy).split())


def _note_at(target: Element | None) -> Element | None:
    if target is not None and target.tag not in HOLDS_A_NOTE:
        target = next(target.iterancestors(*HOLDS_A_NOTE), None)
    is_section = target is not None and target.xpath(".//h1 | .//h2 | .//h3 | .//h4")
    return None if is_section else target
