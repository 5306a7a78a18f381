"""The History screen: every mission, searched as you type, under a plot of the critic's scores."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scout_agent.library import Summary, mentions
from scout_agent.text.wording import count
from scout_tui.look import MUTED, ink, keys
from scout_tui.screens.base import BACK, ScoutScreen
from scout_tui.widgets.bars import KeyBar, TitleBar
from scout_tui.widgets.fields import SEARCH, Labelled, Search
from scout_tui.widgets.missions import Missions, Trend


class HistoryScreen(ScoutScreen):
    CSS_PATH = "history.tcss"
    AUTO_FOCUS = "Missions"
    ABOUT = "Every mission, newest first. ↳ marks a follow-up and ↻ a refresh."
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
        self.missions, self.trend = Missions("Missions", "Looking…"), Trend()
        self._stored: list[Summary] = []
        self.search = Search("words of the question, or an id", self.missions)

    def compose(self) -> ComposeResult:
        yield from (
            TitleBar(),
            self.trend,
            Labelled("/ Search", self.search),
            self.missions,
            KeyBar(),
        )

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(ink("History"))

    def on_screen_resume(self) -> None:
        self.reload()

    def on_input_changed(self) -> None:
        self._list()
        self.missions.select(0)

    def reload(self) -> None:
        self.attempt(lambda: self.app.library.history(), self._keep, "history")

    def _keep(self, stored: list[Summary]) -> None:
        self._stored = stored
        self._list()
        for remark in self.app.library.memory.take_remarks():
            self.app.warn(remark)

    def _list(self) -> None:
        """Searched here, as asking the library would look at every journal for every letter."""
        found = self._stored
        for word in self.search.value.casefold().split():
            found = [mission for mission in found if mentions(mission.id, mission.goal, word)]
        nothing = ink(("No missions yet. ", MUTED), keys(("n", "starts one.")))
        self.missions.empty = ink(("No mission matches.", MUTED)) if self.search.value else nothing
        self.missions.border_subtitle = count(len(found), "mission")
        self.missions.show(found)
        self.trend.show(found)
        self.on_rows_moved()

    def on_rows_moved(self) -> None:
        self.trend.choose(self._chosen)
        self.refresh_bindings()

    @property
    def _chosen(self) -> str:
        return self.missions.current.id if self.missions.current else ""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        status = self.missions.current.status if self.missions.current else ""
        return {
            "open": bool(status),
            "replay": bool(status),
            "resume": status not in ("", "done", "running"),
            "rerun": status in ("done", "partial"),
            "forget": status not in ("", "running"),
        }.get(action, True)

    def on_rows_chosen(self) -> None:
        self.action_open()

    def action_open(self) -> None:
        self.app.open(self._chosen)

    def action_replay(self) -> None:
        self.app.open(self._chosen, replay=True)

    def action_resume(self) -> None:
        self.app.resume(self._chosen)

    def action_rerun(self) -> None:
        id, settings = self._chosen, self.app.settings
        if self.confirm("u", f"runs {id} again on today's sources"):
            self.app.start(lambda missions: missions.refresh(id, settings, settings.has_model))

    def action_forget(self) -> None:
        id = self._chosen
        if self.confirm("x", f"deletes {id} and what it taught, for good"):
            self.attempt(lambda: self.app.library.forget(id), lambda _: self.reload(), id)
