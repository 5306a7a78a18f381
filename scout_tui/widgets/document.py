"""A report as a page to read, with marks that the mouse and the keys can point at."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.style import Style

from scout_agent.report.blocks import Code, Heading
from scout_agent.report.labels import labels_for
from scout_agent.report.report import Report
from scout_agent.text.wording import count
from scout_tui.look import ACCENT, MUTED, WARN, dotted, ink
from scout_tui.widgets.finding import Searchable
from scout_tui.widgets.marks import Mark, Records
from scout_tui.widgets.quoting import about, address_of, caveats, name_of
from scout_tui.widgets.typeset import Piece, pieces, title_piece, typeset

MOST_LIT_LINES = 5


def body_pieces(report: Report, records: Records) -> Iterator[Piece]:
    if report.notice and report.mode == "digest" and not report.missing:
        yield Piece(ink((report.notice, MUTED)), ink(" "), tight=True)
    elif report.notice:
        yield Piece(ink((report.notice, WARN)), ink(("! ", f"bold {WARN}")))
    if report.unconfirmed:
        told = f"{count(len(report.unconfirmed), 'statement')} unconfirmed: from the model's memory"
        yield Piece(ink((told, MUTED)), ink(("‡ ", WARN)), tight=not report.notice)
    yield from pieces(report.blocks, records)


def report_pieces(report: Report, records: Records) -> Iterator[Piece]:
    yield title_piece(report.title)
    yield from body_pieces(report, records)
    if report.sources:
        yield Piece(Heading(labels_for(report.language).sources))
    for n, source in enumerate(report.sources, 1):
        lines = dotted(name_of(source), caveats(source)), about(source), address_of(source)
        text = ink("\n").join(filter(None, lines))
        yield Piece(text, ink((f"[{n}] ", ACCENT)), tight=n > 1)


class DocumentView(Searchable[Piece]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("l,shift+right", "shift(1)", "More columns", show=False, key_display="h l"),
        Binding("h,shift+left", "shift(-1)", show=False),
    ]
    lit: Mark | None = None

    @dataclass
    class Pointed(Message):
        """The mouse is over this mark, or has left one."""

        mark: Mark | None
        clicked: bool = False

    @dataclass
    class CodeClicked(Message):
        code: Code

    def __init__(self, title: str, id: str) -> None:
        super().__init__(title, "The report appears here as it is written.", id=id)
        self._pointed: Mark | None = None

    @property
    def marks(self) -> list[Mark]:
        return [mark for piece in self.items for mark in piece.marks]

    def text_of(self, item: Piece) -> str:
        return item.text

    def lay_out(self, item: Piece, width: int) -> list[Content]:
        return typeset(item, width, self.lit)

    def light(self, mark: Mark | None) -> None:
        if mark is self.lit:
            return
        for piece in self.items:
            if self.lit in piece.marks or mark in piece.marks:
                self.redraw(piece)
        self.lit = mark
        self.show(self.items)  # another part of a table may have another height

    def go_to(self, piece: Piece) -> None:
        def scroll() -> None:
            if piece in self.items:
                self.scroll_line(self.line_of(self.items.index(piece)))

        self.aim(scroll)

    def locate(self, mark: Mark) -> Region:
        """Where the lit statement is in the document: its last few lines, at its mark."""
        index = next(n for n, piece in enumerate(self.items) if mark in piece.marks)
        number = self.items[index].marks.index(mark)
        top, rows, x = self.line_of(index), [], 0
        for y, line in enumerate(self.lines_of(index)):
            for start, _, style in line.spans:
                meta = style.meta if isinstance(style, Style) else {}
                if "lit" in meta:
                    rows.append(y)
                if meta.get("mark") == number:
                    x = line[:start].cell_length
        last = max(rows, default=0)
        first = max(min(rows, default=0), last - MOST_LIT_LINES + 1)
        return Region(x, top + first, 3, last - first + 1)

    def neighbour(self, by: int) -> Mark | None:
        """The mark after or before the lit one; with none lit, the first in or below the view."""
        marks = self.marks
        if not marks:
            return None
        if self.lit in marks:
            return marks[(marks.index(self.lit) + by) % len(marks)]
        below = self.items[self.index_at(self.scroll_offset.y) :]
        return next((piece.marks[0] for piece in below if piece.marks), marks[0])

    def in_sight(self) -> list[Piece]:
        """From the top, but with the piece whose mark is lit first."""
        top = self.scroll_offset.y
        seen = self.items[self.index_at(top) : self.index_at(top + self.rows_in_sight - 1) + 1]
        return sorted(seen, key=lambda piece: self.lit not in piece.marks)

    def code_in_sight(self) -> Code | None:
        return next((p.block for p in self.in_sight() if isinstance(p.block, Code)), None)

    def action_shift(self, by: int) -> None:
        """Scroll the tables in sight sideways, which leaves any mark that is lit."""
        self.post_message(self.Pointed(None, clicked=True))
        self.light(None)
        for piece in self.in_sight():
            piece.part = min(max(piece.part + by, 0), piece.parts - 1)
            self.redraw(piece)
        self.show(self.items)

    def _piece_under(self, event: events.MouseEvent) -> Piece | None:
        spot = event.get_content_offset(self)
        index = self.index_at(spot.y + self.scroll_offset.y) if spot else len(self.items)
        return self.items[index] if index < len(self.items) else None

    def _mark_under(self, event: events.MouseEvent) -> Mark | None:
        piece, number = self._piece_under(event), event.style.meta.get("mark")
        if piece and isinstance(number, int) and number < len(piece.marks):
            return piece.marks[number]
        return None

    def _point(self, mark: Mark | None) -> None:
        if mark is not self._pointed:
            self._pointed = mark
            self.post_message(self.Pointed(mark))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._point(self._mark_under(event))

    def on_leave(self) -> None:
        self._point(None)

    def on_click(self, event: events.Click) -> None:
        piece = self._piece_under(event)
        if "copy" in event.style.meta and piece and isinstance(piece.block, Code):
            self.post_message(self.CodeClicked(piece.block))
        elif "shift" in event.style.meta:
            self.action_shift(event.style.meta["shift"])
        else:
            self.post_message(self.Pointed(self._mark_under(event), clicked=True))
