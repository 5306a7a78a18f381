"""The Report screen: a report and its thread on one page, with a line to ask for more."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scout_agent.errors import ScoutError
from scout_agent.journal.state import AgentState
from scout_agent.report.report import Report
from scout_tui.feeds import Feed, Live, Replay, Watched
from scout_tui.look import BLANK, ink, keys
from scout_tui.screens.base import BACK, RESUME
from scout_tui.screens.message_box import AskBar
from scout_tui.screens.reading import CITE, ReadingScreen
from scout_tui.widgets.bars import Line, TitleBar
from scout_tui.widgets.progress import activity, services, telemetry
from scout_tui.widgets.sidebar import check_rows, critic_rows, headline, notice_rows
from scout_tui.widgets.thread import WAITING, TurnView, thread_pieces
from scout_tui.widgets.typeset import Piece

FRAME_SECONDS = 0.1
HINT = "Ask a question or for a change. A path or @web adds a source."


class ReportScreen(ReadingScreen):
    ABOUT = (
        "[3] opens onto the words behind a fact, and † onto the facts behind a piece of reasoning."
        " ‡ is from the model's memory. Point at a mark, or press n."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        CITE,
        Binding("escape", "stop", "Stop", tooltip="Press twice to stop the turn that is running"),
        Binding("x", "challenge", "Challenge", tooltip="Look for evidence against this statement"),
        Binding("a", "ask", "Ask", tooltip="Ask a question, or ask for a change to the report"),
        Binding("e", "export", "Export", tooltip="Save what is in sight as a file"),
        Binding("t", "trace", "Trace", tooltip="The flow and the trace of the latest turn"),
        RESUME,
        Binding("left_square_bracket", "version(-1)", "Versions", show=False, key_display="[ ]"),
        Binding("right_square_bracket", "version(1)", show=False),
        Binding("d", "compare", "Compare", show=False, tooltip="What this version changed"),
        Binding("b", "restore", "Go back", show=False, tooltip="Make this version the latest"),
        BACK,
    ]

    def __init__(self, feed: Feed) -> None:
        super().__init__()
        self.feed, self.is_made_up = feed, feed.is_demo
        self.turns = [TurnView(feed)]
        self.shown: TurnView | None = None  # the version that is open
        self._visited = self.turns[0]  # the one that the page last went to
        self._comparing = False
        self._ended: list[Piece] = []  # the page, without the turns that are running
        self._is_drafting = False

    @property
    def state(self) -> AgentState:
        return (self.shown or self.turns[-1]).state

    @property
    def versions(self) -> list[TurnView]:
        return [turn for turn in self.turns if turn.version]

    @property
    def running(self) -> list[TurnView]:
        return [turn for turn in self.turns if turn.is_running]

    def foot(self) -> ComposeResult:
        yield Line(id="progress")
        yield AskBar(self.document, HINT, self._thread_to_ask)

    def on_mount(self) -> None:
        self._clock = self.set_interval(FRAME_SECONDS, self._catch_up, pause=True)
        self._show_turn(self.turns[0])
        if not isinstance(self.feed, Replay) and not self.feed.is_demo:
            self.attempt(self._load_thread, self._show_thread, "thread")

    def _load_thread(self) -> list[TurnView]:
        known, turns = {turn.feed.id: turn for turn in self.turns}, []
        for summary in self.app.library.thread(self.feed.id):
            try:
                turns.append(known.get(summary.id) or TurnView(self.app.feed_of(summary.id)))
            except ScoutError as error:
                self.app.warn(f"A turn is left out. {error}")
        return turns

    def _show_thread(self, stored: list[TurnView]) -> None:
        """Turns that began while it was loading stay as they are."""
        known = {turn.feed.id: turn for turn in self.turns}
        opened = known[self.feed.id]
        turns = [known.pop(turn.feed.id, turn) for turn in stored]
        if len(turns) + len(known) > len(self.turns):
            self.turns = [*turns, *known.values()]
            self._show_turn(self.turns[-1] if opened is self.turns[0] else opened)

    def shows(self, feed: Feed) -> bool:
        return any(turn.feed is feed for turn in self.turns)

    def take_in(self, feed: Feed) -> bool:
        if self.shows(feed):
            return True
        ids = [turn.feed.id for turn in self.turns]
        if isinstance(feed, Replay) or not (
            feed.id in ids or feed.request.thread == self.turns[0].state.thread
        ):
            return False
        if not feed.is_turn and feed.is_moving:
            return False
        turn = TurnView(feed)
        if feed.id in ids:
            self.turns[ids.index(feed.id)] = turn
        else:
            self.turns.append(turn)
        self._show_turn(turn)
        return True

    def _show_turn(self, turn: TurnView) -> None:
        """Go to a turn that has ended. One that is running leaves the report where it is."""
        if turn.version:
            self.shown = turn
        elif self.shown not in self.turns or turn is self.turns[-1]:
            self.shown = next(reversed(self.versions), None)
        self._comparing = self._is_drafting = False
        self._draw_page()
        if not turn.is_running:
            self._go_to_turn(turn)
        if turn.feed.error:
            self.app.warn(turn.feed.error)
        for running in self.running:
            self._clock.resume()
            if isinstance(running.feed, Watched):
                self.app.watch_elsewhere(running.feed)

    def _go_to_turn(self, turn: TurnView) -> None:
        self._visited = turn
        if turn is self.turns[0]:
            self.document.aim(partial(self.document.scroll_line, 0))
        else:
            self.document.go_to(turn.question)

    def _draw_page(self) -> None:
        self._ended = list(thread_pieces(self.turns, self.shown, self._comparing))
        self.document.redraw_all()
        self._draw_running()
        first, state = self.turns[0], self.state
        title = ink(first.feed.request.goal)
        # Going back calls no model, which says nothing of the thread's.
        named = first.state if state.request.kind == "restore" else state
        self.query_one(TitleBar).show(title, services(named, self.feed.is_demo))
        if report := state.report:
            checks = chain(
                critic_rows(state.critiques), check_rows(report), notice_rows(state.notices, report)
            )
            self.show_beside(report, (self.shown or self.turns[-1]).result, checks)
            self.document.retitle(headline(state, report))
        self._draw_telemetry()
        self.refresh_bindings()

    def _draw_running(self) -> None:
        drafts = [piece for turn in self.running for piece in (turn.question, *turn.draft())]
        self.show_page(self._ended + drafts)
        progress = self.query_one("#progress", Line)
        progress.display = bool(drafts)
        for turn in [turn for turn in self.running if not turn.is_waiting] or self.running:
            doing = WAITING if turn.is_waiting else activity(turn.state)
            progress.show(doing, keys(("t", "trace")))
            is_answering = bool(turn.state.draft) and not turn.is_change
            if is_answering and not self._is_drafting and not self.opened:
                self._is_drafting = True
                self.document.following = True
                self.document.show(self.document.items)

    def _draw_telemetry(self) -> None:
        room = self.size.width - 6 if self.popover_docks else self.size.width * 2 // 3 - 6
        figures = telemetry(self.state, self.state.usage.seconds, room)
        self.document.border_subtitle = figures if self.state.report else BLANK

    def on_resize(self) -> None:
        self._draw_telemetry()

    def _catch_up(self) -> None:
        changed = [turn for turn in self.running if turn.catch_up()]
        if ended := [turn for turn in changed if not turn.is_running]:
            self.document.following = False
            self._show_turn(ended[-1])
        elif changed:
            self._draw_running()
        if not self.running:
            self._clock.pause()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        may_ask = not self.feed.is_demo
        versions = self.versions
        return {
            "stop": bool(self._stoppable()) and not (self.opened or self.pinned.items),
            "challenge": may_ask and bool(self.opened or self.pinned.items),
            "export": self.report is not None,
            "resume": may_ask and self._latest().state.status not in ("done", "running"),
            "version": len(versions) > 1,
            "compare": self.shown in versions[1:],
            "restore": may_ask and self.shown in versions[:-1],
        }.get(action, True)

    def _stoppable(self) -> list[Live]:
        feeds = (turn.feed for turn in self.running)
        return [feed for feed in feeds if isinstance(feed, Live) and not feed.stopping]

    def _latest(self) -> TurnView:
        """The last turn, unless the reader has opened an earlier version."""
        if self.shown in self.versions[:-1] and self.shown and not self.running:
            return self.shown
        return self.turns[-1]

    def action_stop(self) -> None:
        if self.confirm("esc", "stops this turn; ^r leaves it running"):
            for feed in self._stoppable():
                feed.stop()

    def action_ask(self) -> None:
        self.close_popover()
        self.turn_to("report")
        self.query_one(AskBar).begin()

    def _thread_to_ask(self) -> str | None:
        if self.feed.is_demo:
            self.flash("The demo's web is made up, so it takes no questions. ^n starts a mission.")
            return None
        return self.feed.id

    def action_challenge(self) -> None:
        if self.mark:
            id, text, settings = self.feed.id, self.mark.statement.in_context, self.app.settings
            self.close_popover()
            self.app.start(lambda m: m.challenge(id, text, settings, settings.has_model))

    def action_version(self, by: int) -> None:
        versions = self.versions
        if self.shown and 0 <= (index := versions.index(self.shown) + by) < len(versions):
            self._show_turn(versions[index])

    def action_compare(self) -> None:
        self._comparing = not self._comparing
        self._draw_page()
        if self.shown:
            self._go_to_turn(self.shown)

    def action_back(self) -> None:
        if self._comparing and not (self.opened or self.pinned.items):
            self.action_compare()
        else:
            super().action_back()

    def action_restore(self) -> None:
        id = self.state.id
        if self.confirm("b", "makes this version the latest; the others stay"):
            self.app.start(lambda missions: missions.restore(id, self.app.settings))

    def action_export(self) -> None:
        from scout_tui.screens.export import ExportDialog

        self.app.push_screen(ExportDialog(self._exportable()))

    def query_in_sight(self) -> tuple[Sequence[str], str]:
        source = self.mark.source if self.mark else None
        query = source.metadata.query if source else None
        return self.turns[-1].state.request.docs, query.sql if query else ""

    def report_in_sight(self) -> Report | None:
        return next((state.report for state in self._exportable().values()), None)

    def _exportable(self) -> dict[str, AgentState]:
        """The answer or the version that the reader is at, and then the open version."""
        on_page = [t for t in self.turns if t is self.shown or (t.state.report and not t.version)]
        seen = self.document.in_sight()
        lit = [turn for turn in on_page if any(self.opened in p.marks for p in turn.result)]
        in_sight = [turn for turn in on_page if any(piece in seen for piece in turn.result)]
        if self._visited in in_sight:
            in_sight = [self._visited]
        states = {}
        for turn in filter(None, (*(lit or in_sight)[:1], self.shown)):
            name = f"version {self.versions.index(turn) + 1}" if turn.version else "this answer"
            states[name] = turn.state
        return states or {"the report": self.state}

    def action_resume(self) -> None:
        self.app.resume(self._latest().feed.id)

    def action_trace(self) -> None:
        self.close_popover()
        self.app.show(self._latest().feed, "trace")
