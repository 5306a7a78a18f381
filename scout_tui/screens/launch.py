"""The Launch screen: a question, a few options, and the latest missions."""

import getpass
import platform
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widget import Widget
from textual.widgets import Static

from scout_agent.errors import UsageError
from scout_tui import terminal
from scout_tui.look import BLANK, FAINT, GOOD, KEY, MUTED, WARN, dotted, ink, keys
from scout_tui.screens.base import ScoutScreen
from scout_tui.screens.message_box import MessageBox
from scout_tui.widgets.bars import KeyBar, Line, TitleBar, wordmark
from scout_tui.widgets.missions import Threads
from scout_tui.widgets.options import MissionOptions

if TYPE_CHECKING:
    from scout_agent.journal.request import MissionRequest
    from scout_agent.library import Thread
    from scout_agent.mission import Mission

RECENT = 20


class Goal(MessageBox):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "screen.start", "Start")]

    def __init__(self) -> None:
        super().__init__("What do you want to find out?")
        self.border_title = "Question"

    def on_mount(self) -> None:
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        names = ", ".join(f"@{name}" for name in self.app.servers[:3]) or "@name"
        hint = ink((f"a path or {names} adds a source", FAINT))
        self.border_subtitle = self.additions() or hint


class LaunchScreen(ScoutScreen):
    AUTO_FOCUS = "Goal"
    ABOUT = "Type a question and press enter. Tab reaches the options and the latest missions."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "Go"),
        Binding("ctrl+t", "start(True)", "Table", tooltip="Research the question as a table"),
        Binding("f4", "edit", "Editor", show=False, tooltip="Write the question in $EDITOR"),
        Binding("f5", "app.demo", "Demo", show=False, tooltip="Replay a made-up mission"),
    ]

    _follows = False  # whether there is a SCOUT.md

    def compose(self) -> ComposeResult:
        yield TitleBar()
        with Vertical(id="form"):
            yield Static(wordmark(), id="wordmark")
            yield Goal()
            yield MissionOptions()
            yield Threads("Recent", id="recent")
            yield Line(id="services")
        yield KeyBar()

    def on_mount(self) -> None:
        where = f"{getpass.getuser()}@{platform.node()}" if terminal.is_remote() else ""
        self.query_one(TitleBar).show(BLANK, ink(where))

    def focus_question(self) -> None:
        for goal in self.query(Goal):
            self.set_focus(goal)

    def on_screen_resume(self) -> None:
        if self.app.screen is self:
            self.call_after_refresh(self.reload)

    def reload(self) -> None:
        def look() -> tuple[list["Thread"], str, str]:
            from scout_agent.instructions import current_project, personal_file

            library, project = self.app.library, current_project(self.app.settings)
            missions = library.threads(limit=RECENT, project=project)
            for warning in library.memory.take_warnings():
                self.app.warn(warning)
            self._follows = bool(project) or personal_file(self.app.settings).is_file()
            return missions, library.memory.name, project

        self._name_services()
        self.attempt(look, lambda found: self._list(*found), "recent")

    def _list(self, missions: list["Thread"], memory: str, project: str) -> None:
        recent = self.query_one(Threads)
        recent.empty = ink(("No missions yet. ", MUTED), keys(("f5", "plays a demo.")))
        recent.retitle(ink(f"Recent in {Path(project).name}" if project else "Recent"))
        recent.border_subtitle = keys(("^r", "all missions")) if project else None
        recent.show(missions)
        self._name_services(memory)

    def _name_services(self, memory: str = "…") -> None:
        settings = self.app.settings
        model = ink(("● ", GOOD), settings.model_name)
        if not settings.has_model:
            model = ink(("○ no model: quotes only ", WARN), keys(("f2", "set up")))
        line = dotted(
            model, ink(("search ", MUTED), settings.search), ink(("memory ", MUTED), memory)
        )
        follows = ink(("f6 ", KEY), "following SCOUT.md") if self._follows else BLANK
        self.query_one("#services", Line).show(dotted(follows, line))

    def field_for_stray_text(self) -> Widget:
        return self.query_one(Goal)

    def action_fold(self) -> None:
        options = self.query_one(MissionOptions)
        options.fold()
        self.query_one("#form").set_class(options.is_unfolded, "-unfolded")

    def on_input_submitted(self) -> None:
        self.action_start()

    def on_rows_chosen(self) -> None:
        self.action_enter()

    def action_edit(self) -> None:
        goal = self.query_one(Goal)
        goal.text = ink(self.hand_to("EDITOR", goal.text)).plain.strip()
        goal.move_cursor(goal.document.end)

    def action_enter(self) -> None:
        recent = self.query_one(Threads)
        if recent.has_focus and recent.current:
            self.app.open(recent.current.latest.id)
        else:
            self.action_start()

    def action_start(self, as_table: bool = False) -> None:
        goal, settings = self.query_one(Goal), self.app.settings
        if not (message := goal.message).text:
            self.focus_question()
            self.flash("Type a question first.")
            return
        try:
            request = self.query_one(MissionOptions).request(message, settings.has_model)
        except UsageError as error:
            self.app.warn(error)
            return
        if as_table:
            from scout_tui.screens.table_form import TableForm

            self.app.push_screen(TableForm(request), self._start)
        else:
            self._start(request)

    def _start(self, request: "MissionRequest | None") -> None:
        goal, settings = self.query_one(Goal), self.app.settings
        if not request:
            return
        pasted = goal.message.pasted

        def prepare(missions: type["Mission"]) -> "Mission":
            mission = missions.start(request, settings, pasted)
            goal.call_later(goal.empty)
            return mission

        self.app.start(prepare)
