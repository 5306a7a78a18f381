"""A page of checked text to read, beside its outline, its sources and its checks."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.geometry import Region

from scout_agent.export.markdown import to_markdown
from scout_agent.report.report import Report
from scout_tui.screens.base import BACK
from scout_tui.screens.evidence import EvidenceScreen
from scout_tui.screens.message_box import AskBar
from scout_tui.widgets.bars import KeyBar, Line, TitleBar
from scout_tui.widgets.document import DocumentView
from scout_tui.widgets.fields import SEARCH, Editor, Field
from scout_tui.widgets.finding import FindBar
from scout_tui.widgets.marks import Mark
from scout_tui.widgets.rows import Listing, Row, TextPane
from scout_tui.widgets.sidebar import outline_rows, source_rows
from scout_tui.widgets.typeset import Piece

POPOVER_ROWS = 14  # kept free beside a mark that the keyboard moves to
SIDE_PANES = ("outline", "sources", "checks")
CITE = Binding("n,right", "cite(1)", "Citations", key_display="n p")


class ReadingScreen(EvidenceScreen):
    CSS_PATH = "reading.tcss"
    PANES = ("report", "pinned", *SIDE_PANES)
    BINDINGS: ClassVar[list[BindingType]] = [
        CITE,
        Binding("p,left", "cite(-1)", show=False),
        Binding("enter", "choose", "Pin or go to", show=False, tooltip="Pin a source, or go there"),
        SEARCH,
        Binding("y", "copy", "Copy", tooltip="The open quote or code, or else the whole report"),
        Binding("Y", "copy_code", "Copy code", show=False, tooltip="The block of code in sight"),
        BACK,
        Binding("f3", "pager", "Pager", show=False, tooltip="Read it in $PAGER"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.report: Report | None = None  # the one that the side panes tell of
        self.document = DocumentView("Report", id="report")
        self.outline = Listing("Outline", id="outline")
        self.sources = Listing("Sources", id="sources")
        self.checks = TextPane("Checks", id="checks")
        self._report_marks: Sequence[Mark] = ()
        self._pin: Mark | None = None
        self._hovering, self._placed_at = False, 0

    def compose(self) -> ComposeResult:
        yield TitleBar()
        yield Line(id="tabs")
        with Horizontal(id="panes"):
            yield self.document
            with Vertical(id="side", classes="column"):
                yield from (self.pinned, self.outline, self.sources, self.checks)
        yield self.popover
        yield FindBar(self.document)
        yield from self.foot()
        yield KeyBar()

    def foot(self) -> ComposeResult:
        yield from ()

    def on_mount(self) -> None:
        self.turn_to("report")

    def show_page(self, pieces: Sequence[Piece]) -> None:
        self.document.show(pieces)
        self.outline.show(list(outline_rows(pieces)))
        if self.opened and self.opened not in self.document.marks:
            self.close_popover()

    def show_beside(self, report: Report, pieces: Iterable[Piece], checks: Iterable[Row]) -> None:
        self.report = report
        self._report_marks = [mark for piece in pieces for mark in piece.marks]
        self.sources.show(list(source_rows(report, self._report_marks)))
        self.checks.show(list(checks))

    @property
    def mark(self) -> Mark | None:
        if self.current == "sources":
            return self._first_use(self.sources.key)[1]
        return super().mark

    def _first_use(self, n: object) -> tuple[Mark | None, Mark | None]:
        """Where source `n` is first used, and the mark that cites it: that one, or its premise."""
        uses = [(mark, mark) for mark in self._report_marks]
        uses += [(mark, premise) for mark in self._report_marks for premise in mark.premises]
        cited = (use for use in uses if any(citation.n == n for citation in use[1].citations))
        return next(cited, (None, None))

    def cite(self, mark: Mark, scroll: bool = True) -> None:
        """Light a mark and open its popover, moving the report no more than that needs."""
        self.turn_to("report")
        self.document.light(mark)
        self.opened = mark
        if self.popover_docks:
            self._make_room(True)
            self.open_popover(mark, Region(), Region())
            if scroll:
                self.document.aim(partial(self._scroll_above_popover, mark))
        else:
            self.document.aim(partial(self._float_popover, mark, scroll))

    def _float_popover(self, mark: Mark, scroll: bool) -> None:
        if mark is not self.opened:
            return
        document = self.document
        spot, top = document.locate(mark), document.scroll_offset.y
        room_above, room_below = spot.y - top, top + document.rows_in_sight - spot.bottom
        if scroll and (
            max(room_above, room_below) < POPOVER_ROWS or min(room_above, room_below) < 0
        ):
            document.scroll_line(spot.y - 2)
        self._placed_at = document.scroll_offset.y
        origin = document.content_region.offset - document.scroll_offset
        within = document.region.shrink((1, 0, 1, 0))
        self.open_popover(mark, document.locate(mark).translate(origin), within)

    def _scroll_above_popover(self, mark: Mark) -> None:
        if mark is self.opened:
            spot, document = self.document.locate(mark), self.document
            lowest = spot.bottom - document.rows_in_sight
            document.scroll_line(min(spot.y, max(document.scroll_offset.y, lowest)))

    def close_popover(self) -> None:
        super().close_popover()
        self._hovering = False
        self.document.light(self._pin)
        self._make_room(False)

    def _make_room(self, for_popover: bool) -> None:
        """A docked popover takes the rows of the tabs and of the input line first."""
        self.query_one("#tabs").display = self.is_solo and not for_popover
        for bar in self.query(AskBar):
            bar.display = not for_popover

    def on_document_view_pointed(self, event: DocumentView.Pointed) -> None:
        if isinstance(self.focused, Field | Editor) and not event.clicked:
            return  # it would take the focus, and the next letters would act as keys
        if event.mark and event.mark in self.document.marks:
            # A docked popover can open under the mouse, so it has to outstay the mouse's leaving.
            self._hovering = not self.popover_docks
            self.cite(event.mark, scroll=False)
            if event.clicked:
                self.pin(event.mark)
        elif self._hovering or event.clicked:
            self.close_popover()

    def on_document_view_code_clicked(self, event: DocumentView.CodeClicked) -> None:
        self.copy(event.code.statement.text, "the code")

    def on_rows_moved(self) -> None:
        has_moved = self.document.scroll_offset.y != self._placed_at
        if self.opened and has_moved and not self.popover_docks:
            self.close_popover()

    def on_resize(self) -> None:
        self.close_popover()

    def action_turn(self, by: int) -> None:
        self.close_popover()
        super().action_turn(by)

    def action_cite(self, by: int) -> None:
        self._hovering = False
        if mark := self.document.neighbour(by):
            self.cite(mark)

    def on_rows_chosen(self) -> None:
        self.action_choose()

    def action_choose(self) -> None:
        if self.current == "outline" and isinstance(index := self.outline.key, int):
            self.turn_to("report")
            self.document.go_to(self.document.items[index])
        elif self.current == "sources":
            if use := self._first_use(self.sources.key)[0]:
                self.cite(use)
        elif self.opened:
            self.pin(self.mark)
        else:
            self.action_cite(1)

    def pin(self, mark: Mark | None) -> None:
        self._pin = self.opened if mark else None
        super().pin(mark)
        self.query_one("#side").set_class(mark is not None, "-pinned")
        for id in SIDE_PANES:
            self.set_present(id, mark is None)

    def action_search(self) -> None:
        self.close_popover()
        self.turn_to("report")
        self.query_one(FindBar).begin()

    def report_in_sight(self) -> Report | None:
        return self.report

    def action_copy(self) -> None:
        if self.mark:
            self.copy_evidence(self.mark)
        elif report := self.report_in_sight():
            self.copy(to_markdown(report), report.title)

    def action_copy_code(self) -> None:
        if code := self.document.code_in_sight():
            self.copy(code.statement.text, "the code")
        else:
            self.flash("No block of code is in sight.")

    def action_pager(self) -> None:
        if report := self.report_in_sight():
            self.hand_to("PAGER", to_markdown(report))
