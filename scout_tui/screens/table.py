"""The Table screen: a grid that fills in as a table is researched, with a line to add to it."""

from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Static

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.text.wording import count
from scout_tui.feeds import Feed, Live, Replay, Watched
from scout_tui.look import MUTED, dotted, ink
from scout_tui.screens.base import BACK, RESUME
from scout_tui.screens.evidence import EvidenceScreen
from scout_tui.screens.message_box import AskBar
from scout_tui.screens.mission import BATCH
from scout_tui.screens.report import ReportScreen
from scout_tui.screens.table_plan import ApprovedTable, TableReview
from scout_tui.widgets.bars import KeyBar, Line, TitleBar
from scout_tui.widgets.cells import Cells
from scout_tui.widgets.grid import Grid
from scout_tui.widgets.marks import Mark, Records
from scout_tui.widgets.progress import services, telemetry
from scout_tui.widgets.table_status import ending_line, progress_line

FRAME_SECONDS = 0.5  # each frame measures whole columns, and keys must not wait for that
RESHAPING = (ev.TablePlanned, ev.RowsListed, ev.PlanReopened)


def is_table(feed: Feed) -> bool:
    """A mission that has only just started has no events yet."""
    request = feed.request
    if request.kind == "table" or (request.kind == "refresh" and request.follows_table):
        return True
    return any(isinstance(event, ev.TableChosen | ev.TablePlanned) for event in feed.events[:])


class TableScreen(EvidenceScreen):
    DEFAULT_CSS = """
    TableScreen {
        #table { width: 1fr; overflow: hidden hidden; scrollbar-gutter: auto; }
        #pinned { width: 40%; padding-left: 1; }
        #status { padding: 0 2; height: auto; max-height: 3; }
    }
    """
    PANES = ("table", "pinned")
    ABOUT = "Every cell opens onto its quote: click it, or move there and press enter."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,space", "quote", "Quote", tooltip="Again to pin all of it beside the table"),
        Binding("escape", "stop", "Stop", tooltip="Press twice; finished rows are kept"),
        Binding("w", "wrap_up", "Finish now", tooltip="End the research with the cells so far"),
        RESUME,
        Binding("a", "ask", "Add or ask", tooltip="Add a column or rows, or ask a question"),
        Binding("e", "export", "Export", tooltip="As XLSX, CSV, HTML or Markdown"),
        Binding("r", "report", "Report", tooltip="With its sources, notices, changes and versions"),
        Binding("t", "trace", "Trace", tooltip="Every search and check"),
        Binding("y", "copy", "Copy", show=False, tooltip="The open quote, or else the cell"),
        BACK,
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self.grid = Grid("table")
        self.feed, self.state = feed, AgentState()
        # The mission in the grid. It stays there while a turn has no table of its own.
        self.shown, self._shown_feed = self.state, feed
        self._records = Records()
        self._queued: list[Feed] = []  # turns that wait for the one in sight
        self._stage: object = None  # the keys that work change only with this
        self._is_reshaped = self._is_filled = False  # since the grid was last drawn

    def compose(self) -> ComposeResult:
        yield TitleBar()
        yield Line(id="tabs")
        yield Horizontal(self.grid, self.pinned, id="panes")
        yield self.popover
        yield Static(id="status")
        yield AskBar(self.grid, "Add a column or rows, or ask a question…", lambda: self.feed.id)
        yield KeyBar()

    def on_mount(self) -> None:
        self.turn_to("table")
        self._clock = self.set_interval(FRAME_SECONDS, self._catch_up)
        self._follow(self.feed)

    def arrange_panes(self) -> None:
        super().arrange_panes()
        if self.current and not self.pinned.items:
            self.query_one("#tabs").display = False

    def shows(self, feed: Feed) -> bool:
        return feed is self.feed

    def take_in(self, feed: Feed) -> bool:
        """The same mission resumed, or a turn that has just begun in its thread."""
        if feed is not self.feed:
            is_next = feed.is_moving and feed.request.thread == self.state.thread
            if isinstance(feed, Replay) or not (feed.id == self.feed.id or is_next):
                return False
            if self.feed.is_moving and feed.id != self.feed.id:
                self._queued.append(feed)
            else:
                self._follow(feed)
        return True

    def _follow(self, feed: Feed) -> None:
        self.feed, self.state = feed, AgentState()
        if isinstance(feed, Watched) and feed.is_moving:
            self.app.watch_elsewhere(feed)
        self._is_reshaped = self._is_filled = True
        self.grid.border_subtitle = None
        self._clock.resume()
        self._catch_up()

    def _catch_up(self) -> None:
        # Asked in this order, a feed that has come to rest has handed over every event.
        is_over, due = self.feed.is_over, self.feed.due()
        for event in self.feed.events[self.state.events : min(due, self.state.events + 4 * BATCH)]:
            self.state.apply(event)
            self._is_reshaped |= isinstance(event, RESHAPING)
            self._is_filled |= isinstance(event, ev.CellsFilled)
        if self.state.events < due:
            self.set_timer(0.001, self._catch_up)
            return
        if is_over and self.state.status == "running":
            self.state.status = "interrupted"
        if is_over:
            self._clock.pause()
        if self.state.is_table:
            self._draw_grid(is_over)
        elif self.state.turn or self.state.draft:
            self._show_answer()
        self._draw_frame()
        self._review()
        if is_over and self._queued:
            self._follow(self._queued.pop(0))

    def _draw_grid(self, is_over: bool) -> None:
        cells, state = self.grid.cells, self.state
        if self._is_reshaped:
            cells, self.shown, self._shown_feed = Cells(state.table), state, self.feed
            self._records = Records(state.sources, self.feed.folder.source_text)
        if self._is_reshaped or self._is_filled or is_over:
            cells.rescale()
            self.grid.show(cells, is_filling=not is_over)
            self._is_reshaped = self._is_filled = False
            self.on_grid_moved()

    def _show_answer(self) -> None:
        """A question is answered beneath the report, and the table stays behind it."""
        question, self.feed, self.state = self.feed, self._shown_feed, self.shown
        self.app.push_screen(ReportScreen(question))

    def _draw_frame(self) -> None:
        state, plan = self.state, self.shown.table.plan
        title = plan.title if plan else self.feed.request.goal
        self.query_one(TitleBar).show(ink(title), services(state, False))
        status, seconds = self.query_one("#status", Static), state.usage.seconds + self.feed.quiet()
        # A border that changes repaints the whole grid, so it gets the figures only at the end.
        if self.feed.is_over:
            self.grid.border_subtitle = telemetry(state, seconds, self.size.width - 6)
            line = ending_line(
                state, self.app.settings.redact(str(self.feed.error or state.reason))
            )
        else:
            line = progress_line(state, telemetry(state, seconds, self.size.width - 50))
        if self._queued:
            line = dotted((f"{count(len(self._queued), 'turn')} waiting", MUTED), line)
        status.update(line, layout=status.size.height > 1 or len(line) > status.size.width)
        if (stage := (self.feed, self.feed.is_over, bool(state.table.cells))) != self._stage:
            self._stage = stage
            self.refresh_bindings()

    def _review(self) -> None:
        feed = self.feed
        if not (isinstance(feed, Live) and feed.take_review(self.state)):
            return

        def settle(answer: ApprovedTable | str | None) -> None:
            if isinstance(answer, str):
                feed.mission.replan(answer)
            elif answer:
                feed.mission.approve_table(answer.rows, answer.columns)
            else:
                feed.stop()

        self.app.bell()
        self.app.push_screen(TableReview(self.state, self.app.settings.prices), settle)

    def _mark(self) -> Mark | None:
        entry = self.grid.current
        if not (entry and (entry.statement.citations or entry.statement.calculations)):
            return None
        listed = self.shown.report.sources if self.shown.report else ()
        numbers = {source.id: n for n, source in enumerate(listed, 1)}
        cited = (replace(c, n=numbers.get(c.source, c.source)) for c in entry.statement.citations)
        return Mark(replace(entry.statement, citations=tuple(cited)), self._records)

    def _open(self) -> None:
        if mark := self._mark():
            self.open_popover(mark, self.grid.cursor_region, self.grid.region)
        else:
            self.close_popover()

    def on_grid_moved(self) -> None:
        if self.opened:
            self._open()

    def on_grid_clicked(self) -> None:
        self._open()

    def on_resize(self) -> None:
        self.close_popover()
        self._draw_frame()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_over = self.feed.is_over
        is_own = isinstance(self.feed, Live) and not (is_over or self.feed.stopping)
        return {
            "quote": self.current == "table",
            "stop": is_own and not (self.opened or self.pinned.items),
            "wrap_up": is_own and bool(self.state.table.cells),
            "resume": is_over and self.state.status != "done",
            "export": is_over and bool(self.shown.report),
            "report": is_over and bool(self.shown.report),
        }.get(action, True)

    def action_quote(self) -> None:
        if self.opened:
            self.pin(self.mark)
        elif self._mark():
            self._open()
        elif entry := self.grid.current:
            why = entry.cell.failure if entry.cell else ""
            self.flash(dotted(entry.statement.text, why or "This cell has no quote."))

    def action_copy(self) -> None:
        if self.mark:
            self.copy_evidence(self.mark)
        elif entry := self.grid.current:
            self.copy(entry.statement.text, "the cell")

    def action_stop(self) -> None:
        if isinstance(self.feed, Live) and self.confirm("esc", "stops; finished rows are kept"):
            self.feed.stop()

    def action_wrap_up(self) -> None:
        if isinstance(self.feed, Live) and self.confirm("w", "ends the research here"):
            self.feed.mission.wrap_up()

    def action_resume(self) -> None:
        self.app.resume(self.feed.id)

    def action_ask(self) -> None:
        self.close_popover()
        self.query_one(AskBar).begin()

    def action_export(self) -> None:
        from scout_tui.screens.export import ExportDialog

        self.app.push_screen(ExportDialog({"the table": self.shown}, "xlsx"))

    def action_report(self) -> None:
        self.app.push_screen(ReportScreen(self._shown_feed))

    def action_trace(self) -> None:
        self.app.show(self.feed, "trace")
