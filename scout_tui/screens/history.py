"""The History screen: a row for each thread, searched as you type, under the critic's scores."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scout_agent.library import Thread
from scout_agent.text.wording import count
from scout_tui.look import MUTED, ink, keys
from scout_tui.screens.base import BACK, ScoutScreen
from scout_tui.widgets.bars import KeyBar, TitleBar
from scout_tui.widgets.fields import SEARCH, Labelled, SearchField
from scout_tui.widgets.missions import Threads, Trend

MOST_MATCHES = 200
TYPING_PAUSE = 0.12


class HistoryScreen(ScoutScreen):
    CSS_PATH = "history.tcss"
    AUTO_FOCUS = "Threads"
    ABOUT = "Every thread, newest first. ↻ says what its latest refresh found."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open"),
        SEARCH,
        Binding("p", "replay", "Replay", tooltip="Play it back in about 20 seconds"),
        Binding("c", "resume", "Resume", tooltip="Go on from where it stopped"),
        Binding("u", "rerun", "Refresh", tooltip="Run it again and say what changed"),
        Binding("x,delete", "forget", "Forget", tooltip="Delete it, and what it taught"),
        Binding("n", "app.go('launch')", "New", show=False),
        BACK,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.threads, self.trend = Threads("Missions", "Looking…"), Trend()
        self._stored: list[Thread] = []
        self.search = SearchField("words of a question or of a report, or an id", self.threads)

    def compose(self) -> ComposeResult:
        yield from (
            TitleBar(),
            self.trend,
            Labelled("/ Search", self.search),
            self.threads,
            KeyBar(),
        )

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(ink("History"))

    def on_screen_resume(self) -> None:
        self.reload()

    def on_input_changed(self) -> None:
        self.threads.select(0)
        self._find(TYPING_PAUSE)

    def reload(self) -> None:
        self.attempt(lambda: self.app.library.threads(), self._keep, "history")

    def _keep(self, stored: list[Thread]) -> None:
        self._stored = stored
        self._find()

    def _find(self, delay: float = 0) -> None:
        words = self.search.value.strip()

        def find() -> list[Thread]:
            return self.app.library.threads(words, MOST_MATCHES + 1) if words else self._stored

        self.attempt(find, lambda found: self._list(found, words), "find", delay)

    def _list(self, found: list[Thread], words: str) -> None:
        tally = count(len(found), "mission")
        if words and len(found) > MOST_MATCHES:
            found, tally = found[:MOST_MATCHES], f"the newest {MOST_MATCHES} that match"
        nothing = ink(("No missions yet. ", MUTED), keys(("n", "starts one.")))
        self.threads.empty = ink(("No mission matches.", MUTED)) if words else nothing
        self.threads.border_subtitle, self.threads.sought = tally, words
        self.threads.show(found)
        self.trend.show([thread.first for thread in found])
        self.on_rows_moved()
        for warning in self.app.library.memory.take_warnings():
            self.app.warn(warning)

    def on_rows_moved(self) -> None:
        self.trend.choose(self._first)
        self.refresh_bindings()

    @property
    def _first(self) -> str:
        return self.threads.current.first.id if self.threads.current else ""

    @property
    def _latest(self) -> str:
        return self.threads.current.latest.id if self.threads.current else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if not (thread := self.threads.current):
            return action not in ("open", "replay", "resume", "rerun", "forget")
        is_running = thread.latest.status == "running"
        return {
            "resume": thread.latest.status not in ("done", "running"),
            "rerun": thread.first.status in ("done", "partial") and not is_running,
            "forget": not is_running,
        }.get(action, True)

    def on_rows_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        self.app.open(self._latest)

    def action_replay(self) -> None:
        self.app.open(self._first, replay=True)

    def action_resume(self) -> None:
        self.app.resume(self._latest)

    def action_rerun(self) -> None:
        id, settings = self._first, self.app.settings
        if self.confirm("u", f"runs {id} again on today's sources"):
            self.app.start(lambda missions: missions.refresh(id, settings, settings.has_model))

    def action_forget(self) -> None:
        id = self._first
        turns = self.threads.current.turns if self.threads.current else 1
        what = f"{id}, its {count(turns - 1, 'later turn')}" if turns > 1 else id
        if self.confirm("x", f"deletes {what} and what it taught, for good"):
            self.attempt(lambda: self.app.library.forget(id), lambda _: self.reload(), id)
