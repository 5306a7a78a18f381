"""The structure of a source's text: its sentences, rows and code, and what each stands under.

Everything is derived from the text alone, which is all that a mission stores. The formats write:

- `#` headings, of which the sixth level is a term being defined, up to the next `---` line
- tables as pipe rows, the header first, with their caption and units on the lines directly above
- code indented by four spaces, or fenced
- a form feed between pages, `# Slide 4`, `# Attachment: NAME`, and lines such as `[cell 4]`
- `# Sheet: NAME`, after which the nth line is the sheet's nth row
- what OCR read between the lines `[read from a picture]` and `[end of picture]`
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from scout_agent.text.sentences import sentence_spans
from scout_agent.text.wording import cut_after

LONGEST_HEADING, LONGEST_HEADER = 300, 2_400
LONGEST_CAPTION_LINE, MOST_CAPTION_LINES = 250, 6
LONGEST_UNMARKED_HEADING, SHORTEST_PARAGRAPH = 70, 130
BLOCK = re.compile(
    r"""(?P<page>\f)
    |(?<![^\n\f])(?:
        \#{6}\ +(?P<term>\S[^\n\f]*)
        |(?P<level>\#{1,6})\ +(?P<heading>[^\n\f]+)
        |(?P<rule>---)(?![^\n\f])
        |\[(?P<place>(?:cell|page|at)\ [\d:]+)\](?![^\n\f])
        |\[(?P<picture>read\ from\ a|end\ of)\ picture\](?![^\n\f])
        |(?P<table>(?:\|[^\n\f]*\n?)++)
        |(?P<fenced>(?P<fence>`{3,}+)[^\n\f`]*+\n[^\f]*?(?:(?<=\n)(?P=fence)|(?=\f)|\Z))
        |(?P<indented>(?:\ {4}[^\S\n\f]*+\S[^\n\f]*+\n?)++)(?![^\n\f])
    )
    |(?P<prose>\S[^\n\f]*+(?:\n(?!\#{1,6}\ |\||```|[^\S\n]*+\n)[^\n\f]*+)*+)""",
    re.VERBOSE,
)
ROW = re.compile(r"(?<![^\n\f])(?![-|: ]*$).*\S", re.MULTILINE)
ITEM = re.compile(r"(?<![^\n\f]) *(?:[-*+•]|\d{1,3}[.)]|[a-z][.)]) ")
UNCLEAR = re.compile(r"\[unclear: ([^\]\n]*)\]")  # what OCR is not sure of
SLIDE = re.compile(r"Slide (\d+)\b")


@dataclass(frozen=True)
class Location:
    """Where a reader of the original would look."""

    page: int | None = None
    attachment: str = ""
    part: str = ""  # "slide 4", "sheet Costs", "cell 7"
    sheet_start: int | None = None  # the offset of the sheet's heading
    is_ocr: bool = False


@dataclass(frozen=True)
class Segment:
    """A sentence, a row or a code sample: what a passage is made of."""

    kind: Literal["sentence", "row", "code"]
    start: int
    end: int
    lead_in: str = ""  # the lines that introduce its list, table or sample


@dataclass(frozen=True)
class Section:
    """Segments that may share a passage."""

    segments: list[Segment]
    headings: str
    location: Location


def sections(text: str) -> Iterator[Section]:
    blocks = list(BLOCK.finditer(text))
    has_headings = any(block["heading"] for block in blocks)
    outline = _Outline(text)
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if not has_headings and _is_unmarked_heading(block, following):
            yield outline.close()
            outline.add_heading(1, block[0])
        if block["prose"]:
            outline.add_prose(*block.span())
        elif block["fenced"] or block["indented"]:
            outline.add_code(block.start(), block.start() + len(block[0].rstrip()))
        elif block["table"]:
            caption = outline.caption_above(block.start())
            yield outline.close()
            outline.add_table(caption, *block.span())
            yield outline.close()
        else:
            yield outline.close()
            outline.add_marker(block)
    yield outline.close()


def location_at(text: str, offset: int) -> Location:
    outline = _Outline(text)
    for block in BLOCK.finditer(text, 0, offset):
        if block.lastgroup in ("page", "place", "heading"):
            outline.add_marker(block)
    return outline.location


def from_a_picture(text: str) -> str:
    return f"[read from a picture]\n\n{text}\n\n[end of picture]"


class _Outline:
    """What a reader keeps in mind while going down the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.location = Location(page=1 if "\f" in text else None)
        self.headings: dict[int, str] = {}  # by level
        self.segments: list[Segment] = []
        self.lead_ins: dict[int, str] = {}  # of the list being read, by the indent of their line

    def close(self) -> Section:
        segments, self.segments, self.lead_ins = self.segments, [], {}
        return Section(segments, " › ".join(self.headings.values()), self.location)

    def add_marker(self, block: re.Match[str]) -> None:
        if block["page"]:
            self.location = replace(self.location, page=(self.location.page or 0) + 1)
        elif block["place"]:
            self.location = replace(self.location, part=block["place"])
        elif block["picture"]:
            self.location = replace(self.location, is_ocr=block["picture"] != "end of")
        elif block["rule"]:
            self.headings.pop(6, None)
        elif block["term"]:
            # A term, such as a signature, is worth quoting too.
            term, start = block["term"].rstrip(), block.start("term")
            self.add_heading(6, term)
            self.segments.append(Segment("sentence", start, start + len(term)))
        else:
            self.add_heading(len(block["level"]), block["heading"])
            if block["level"] == "#":
                self.location = _entered(self.location, block["heading"].strip(), block.start())

    def add_heading(self, level: int, heading: str) -> None:
        self.headings = {above: name for above, name in self.headings.items() if above < level}
        self.headings[level] = cut_after(heading.strip(), LONGEST_HEADING)

    def add_prose(self, block_start: int, block_end: int) -> None:
        lead_in = ""
        for first, last in sentence_spans(self.text[block_start:block_end]):
            start, end = block_start + first, block_start + last
            if (indent := self._item_indent(start)) is not None:
                lead_in = self._enter_item(indent, self.text[start:end])
            elif first == 0 and not self.text.endswith("  ", 0, start):
                self.lead_ins = {}
            self.segments.append(Segment("sentence", start, end, lead_in))

    def _item_indent(self, start: int) -> int | None:
        before = self.text[max(0, start - 20) : start]
        indent = len(before) - len(before.rstrip(" "))
        return indent if ITEM.match(self.text, start - indent) else None

    def _enter_item(self, indent: int, item: str) -> str:
        """The sentence before the list, and the items that this one is nested in."""
        outer = self.lead_ins or {-1: self._last_sentence()}
        outer = {depth: line for depth, line in outer.items() if depth < indent}
        self.lead_ins = {**outer, indent: cut_after(item, LONGEST_HEADING)}
        return " ".join(outer.values()).strip()

    def add_code(self, start: int, end: int) -> None:
        if self.segments and self.segments[-1].kind == "code":  # a blank line does not end a sample
            self.segments[-1] = replace(self.segments[-1], end=end)
        else:
            self.segments.append(Segment("code", start, end, self._last_sentence()))

    def caption_above(self, start: int) -> str:
        """The short lines directly above a table or, failing those, a line that announces it."""
        if not self.segments or self.segments[-1].kind != "sentence":
            return ""
        reach = start - MOST_CAPTION_LINES * (LONGEST_CAPTION_LINE + 1) - 1
        lines = self.text[max(self.segments[0].start, reach) : start].splitlines()
        caption = list(takewhile(_is_caption_line, reversed(lines[-MOST_CAPTION_LINES:])))
        if caption:
            return "\n".join(reversed(caption))
        sentence = self._last_sentence()
        is_announcement = not sentence.endswith(".") or "table" in sentence.lower()
        return sentence if is_announcement else ""

    def add_table(self, caption: str, start: int, end: int) -> None:
        if rows := list(ROW.finditer(self.text, start, end)):
            lead_in = f"{caption}\n{cut_after(rows[0][0], LONGEST_HEADER)}".lstrip()
            self.segments = [Segment("row", *row.span(), lead_in) for row in rows]

    def _last_sentence(self) -> str:
        if not self.segments or self.segments[-1].kind != "sentence":
            return ""
        sentence = " ".join(self.text[self.segments[-1].start : self.segments[-1].end].split())
        return sentence if len(sentence) <= LONGEST_HEADING else f"…{sentence[-LONGEST_HEADING:]}"


def _entered(location: Location, heading: str, start: int) -> Location:
    """The location after a top-level heading."""
    kind, _, name = heading.partition(": ")
    if kind == "Attachment":
        return Location(location.page, attachment=f"attachment {name}")
    if kind == "Sheet":
        return replace(location, part=f"sheet {name.partition(' · ')[0]}", sheet_start=start)
    if kind == "Sheet with unnumbered rows":
        return replace(location, part=f"sheet {name}", sheet_start=None)
    if slide := SLIDE.match(heading):
        return replace(location, part=f"slide {slide[1]}")
    if location.part.startswith(("sheet", "slide")):
        return Location(location.page, location.attachment)
    return location


def _is_caption_line(line: str) -> bool:
    return 0 < len(line.strip()) <= LONGEST_CAPTION_LINE


def _is_unmarked_heading(block: re.Match[str], following: re.Match[str] | None) -> bool:
    """In text with no `#` lines: a short line that stands alone above a paragraph."""
    line = block["prose"]
    if not line or not following or len(following["prose"] or "") <= SHORTEST_PARAGRAPH:
        return False
    is_short = len(line) < LONGEST_UNMARKED_HEADING and "\n" not in line
    return is_short and line[0].isalnum() and line[-1].isalnum()
