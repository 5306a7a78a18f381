"""The report as a document to read, and as a draft that streams in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from textual import events
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.style import Style

from scout_agent.export.markdown import describe
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import (
    Block,
    Citation,
    Heading,
    Prose,
    Statement,
    Table,
    statements_in,
)
from scout_agent.report.report import Report
from scout_tui.look import ACCENT, GOOD, MUTED, WARN, ink
from scout_tui.widgets.rows import Rows
from scout_tui.widgets.typeset import LISTS, Piece, pieces, typeset

MEASURE = 100  # longer lines of prose are hard to read
RAW_CITATION = re.compile(r"\[n\d[n\d, ]*(\]|$)|\[n?$")
RAW_LINE = re.compile(r"\s*(?:(#+)\s|([-*+])\s|(\d+\.)\s)?(.*)")


@dataclass(frozen=True)
class Mark:
    """One `[n]` in the report."""

    sentence: Statement
    citation: Citation
    piece: int


class Document(Rows[Piece]):
    has_cursor = False
    active: int | None = None

    @dataclass
    class Pointed(Message):
        """The mouse is over this citation, or has left one."""

        mark: int | None
        clicked: bool = False

    def __init__(self, title: str, id: str) -> None:
        super().__init__(title, "The report appears here as it is written.", id=id)
        self.marks: list[Mark] = []
        self._pointed: int | None = None

    def set_report(self, report: Report) -> None:
        parts = [_title(report.title)]
        if report.notice:
            parts.append(Piece(ink((report.notice, f"italic {WARN}")), ink(("! ", WARN))))
        self.marks = []
        for piece, block in zip(pieces(report.blocks), report.blocks, strict=True):
            piece.first = len(self.marks)
            cited = ((s, citation) for s in statements_in([block]) for citation in s.citations)
            self.marks += [Mark(sentence, citation, len(parts)) for sentence, citation in cited]
            parts.append(piece)
        parts.append(Piece(Heading(report.sources_heading)))
        for n, source in enumerate(report.sources, 1):
            text = ink(source.title or source.site, (f"  {describe(source)}\n{source.url}", MUTED))
            parts.append(Piece(text, ink((f"[{n}] ", ACCENT)), tight=n > 1))
        self.show(parts)

    def draw(self, item: Piece, width: int) -> list[Content]:
        margin = max(width - MEASURE, 0) // 2
        return [line.pad_left(margin) for line in typeset(item, min(width, MEASURE), self.active)]

    def light(self, mark: int | None) -> None:
        for changed in {self.active, mark}:
            if changed is not None:
                self.redraw(self.items[self.marks[changed].piece])
        self.active = mark
        self.refresh()

    def locate(self, mark: int) -> Region:
        """Where the lit sentence is in the document: its last few lines, at its `[n]`."""
        piece = self.marks[mark].piece
        top, rows, x = self.line_of(piece), [], 0
        for y, line in enumerate(self.lines_of(piece)):
            for start, _, style in line.spans:
                meta = style.meta if isinstance(style, Style) else {}
                rows += [y] * ("lit" in meta)
                x = line[:start].cell_length if meta.get("citation") == mark else x
        last = max(rows, default=0)
        first = max(min(rows, default=0), last - 4)
        return Region(x, top + first, 3, last - first + 1)

    def first_in_sight(self) -> int:
        """The first citation that is not above the view."""
        top = self.index_at(self.scroll_offset.y)
        return next((n for n, mark in enumerate(self.marks) if mark.piece >= top), 0)

    def _point(self, mark: int | None) -> None:
        if mark != self._pointed:
            self._pointed = mark
            self.post_message(self.Pointed(mark))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._point(event.style.meta.get("citation"))

    def on_leave(self) -> None:
        self._point(None)

    def on_click(self, event: events.Click) -> None:
        self.post_message(self.Pointed(event.style.meta.get("citation"), clicked=True))


class Draft(Document):
    """Each section is grey until it has been checked."""

    follows = True

    def __init__(self) -> None:
        super().__init__("Draft", id="draft")
        self._report: Report | None = None
        self._sections: dict[int, tuple[object, list[Piece]]] = {}
        self._lines: dict[tuple[str, bool], Piece] = {}

    def sync(self, state: AgentState) -> None:
        if state.report and (state.phase != "write" or state.status != "running"):
            if state.report is not self._report:
                self._report, self.following = state.report, False
                self.retitle(ink("Draft · ", ("✓ checked", GOOD)))
                self.set_report(state.report)
                self.scroll_line(0)
        elif outline := state.outline:
            self.following |= self._report is not None
            self._report = None
            self.retitle(ink("Draft · ", ("grey is not yet checked", WARN)))
            parts = [_title(outline.title or state.request.goal)]
            for section in sorted(outline.sections, key=lambda section: section.id != 0):
                parts += self._section(state, section.id, section.heading)
            self.show(parts)

    def _section(self, state: AgentState, number: int, heading: str) -> list[Piece]:
        checked, text = state.sections.get(number), state.drafts.get(number, "")
        version = heading, checked or text
        if number not in self._sections or self._sections[number][0] != version:
            body = list(pieces(checked.blocks) if checked else self._unchecked(text))
            headed = not number or not heading or (body and isinstance(body[0].block, Heading))
            head = [] if headed else [Piece(Heading(heading))]
            self._sections[number] = version, head + body
        return self._sections[number][1]

    def _unchecked(self, markdown: str) -> Iterator[Piece]:
        """Lines are read one by one, so that a new word costs one line and not a whole section."""
        listing = False
        for is_table, group in groupby(markdown.split("\n"), lambda line: line.startswith("|")):
            for chunk in ["\n".join(group)] if is_table else filter(str.strip, group):
                if (chunk, listing) not in self._lines:
                    block = _sketch(chunk)
                    piece = self._lines[chunk, listing] = next(pieces([block]))
                    piece.style, piece.tight = MUTED, listing and block.kind in LISTS
                piece = self._lines[chunk, listing]
                listing = bool(piece.lead)
                yield piece


def _title(text: str) -> Piece:
    return Piece(ink((text, "bold")), ink(("▍", ACCENT)))


def _sketch(chunk: str) -> Block:
    """A rough reading of a line or a table that may end in the middle of a word."""
    text = RAW_CITATION.sub("[·]", chunk).replace("**", "")
    if text.startswith("|"):
        lines = (line for line in text.split("\n") if line.strip("|-: "))
        rows = [[cell.strip() for cell in line.strip("| ").split("|")] for line in lines] or [[""]]
        return Table(tuple(rows[0]), tuple(tuple(map(Statement, row)) for row in rows[1:]))
    hashes, bullet, number, words = RAW_LINE.findall(text)[0]
    if hashes:
        return Heading(words, len(hashes))
    return Prose((Statement(words),), "bullet" if bullet or number else "paragraph")
