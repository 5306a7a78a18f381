"""The Launch screen: a question, a few options, and the latest missions."""

import getpass
import platform
from typing import TYPE_CHECKING, ClassVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static, TextArea

from scout_tui import terminal
from scout_tui.look import BLANK, GOOD, MUTED, WARN, dotted, ink, keys
from scout_tui.screens.base import ScoutScreen
from scout_tui.widgets.bars import KeyBar, Line, TitleBar
from scout_tui.widgets.fields import Field, Labelled, Options
from scout_tui.widgets.missions import Missions

if TYPE_CHECKING:
    from scout_agent.journal.request import Depth
    from scout_agent.library import Summary
    from scout_agent.mission import Mission

WORDMARK = (
    "▄▀▀▀▀ ▄▀▀▀▀ ▄▀▀▀▄ █   █ ▀▀█▀▀",
    " ▀▀▀▄ █     █   █ █   █   █  ",
    "▀▀▀▀   ▀▀▀▀  ▀▀▀   ▀▀▀    ▀  ",
)
TAGLINE = "Research in which every sentence opens onto its source."
DEPTHS = {depth: depth for depth in ("quick", "standard", "deep")}
RECENT = 20


class Goal(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.start", "Start"),
        # Most terminals, and tmux, cannot tell shift+enter from enter.
        Binding("ctrl+j,shift+enter", "new_line", "New line"),
    ]

    def __init__(self) -> None:
        super().__init__(placeholder="What do you want to find out?", highlight_cursor_line=False)
        self.cursor_blink = False
        self.border_title = "Question"

    def action_new_line(self) -> None:
        self.insert("\n")

    def on_paste(self, event: events.Paste) -> None:
        event.text = ink(event.text.replace("\r\n", "\n").replace("\r", "\n")).plain


class LaunchScreen(ScoutScreen):
    AUTO_FOCUS = "Goal"
    ABOUT = "Type a question and press enter. Tab reaches the options and the latest missions."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "Go"),
        Binding("f4", "edit", "Editor", show=False, tooltip="Write the question in $EDITOR"),
        Binding("f5", "app.demo", "Demo", show=False, tooltip="Replay a made-up mission"),
    ]

    def compose(self) -> ComposeResult:
        yield TitleBar()
        with Vertical(id="form"):
            yield Static(wordmark(), id="wordmark")
            yield Goal()
            yield Labelled("Depth", Options(DEPTHS, "standard", id="depth"))
            plans = {"": "start at once", "review": "let me review it"}
            yield Labelled("Plan", Options(plans, "", id="review"))
            yield Labelled("Sites", Field("any; or example.org, -not-this.com", id="sites"))
            yield Labelled("Documents", Field("none; or files and folders, with commas", id="docs"))
            webs = {"": "documents only", "web": "the web too"}
            yield Labelled("Read", Options(webs, "", id="web")).add_class("-absent")
            yield Missions("Recent", id="recent")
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
        def look() -> tuple[list["Summary"], str]:
            library = self.app.library
            missions = library.history(limit=RECENT)
            for remark in library.memory.take_remarks():
                self.app.warn(remark)
            return missions, library.memory.name

        self._name_services()
        self.attempt(look, lambda found: self._list(*found), "recent")

    def _list(self, missions: list["Summary"], memory: str) -> None:
        recent = self.query_one(Missions)
        recent.empty = ink(("No missions yet. ", MUTED), keys(("f5", "plays a demo.")))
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
        self.query_one("#services", Line).show(line)

    def on_input_changed(self) -> None:
        self.query_one("#web-row").set_class(not self._entries("docs"), "-absent")

    def on_input_submitted(self) -> None:
        self.action_start()

    def on_rows_chosen(self) -> None:
        self.action_enter()

    def _entries(self, id: str) -> list[str]:
        text = self.query_one(f"#{id}", Field).value
        if id == "sites":
            return text.replace(",", " ").split()
        return [entry for part in text.split(",") if (entry := part.strip(" '\""))]

    def action_edit(self) -> None:
        goal = self.query_one(Goal)
        goal.text = ink(self.hand_to("EDITOR", goal.text)).plain.strip()
        goal.move_cursor(goal.document.end)

    def action_enter(self) -> None:
        recent = self.query_one(Missions)
        if recent.has_focus and recent.current:
            self.app.open(recent.current.id)
        else:
            self.action_start()

    def action_start(self) -> None:
        goal, settings = self.query_one(Goal), self.app.settings
        if not goal.text.strip():
            goal.focus()
            self.flash("Type a question first.")
            return
        from scout_agent.journal.request import MissionRequest

        sites = self._entries("sites")
        request = MissionRequest(
            goal.text.strip(),
            cast("Depth", self.query_one("#depth", Options).value),
            docs=tuple(self._entries("docs")),
            web=bool(self.query_one("#web", Options).value),
            sites=tuple(site for site in sites if not site.startswith("-")),
            exclude_sites=tuple(site[1:] for site in sites if site.startswith("-")),
            use_model=settings.has_model,
            review_plan=bool(self.query_one("#review", Options).value),
        )

        def prepare(missions: type["Mission"]) -> "Mission":
            mission = missions.start(request, settings)
            goal.call_later(goal.clear)
            return mission

        self.app.start(prepare)


def wordmark() -> Content:
    """The name, shading from one of the theme's colours into the other."""
    tones = ("$primary", "$primary", "$text-primary", "$text-secondary", "$secondary")
    rows = (
        ink(*((row[n * 6 : n * 6 + 6], tone) for n, tone in enumerate(tones))) for row in WORDMARK
    )
    return ink("\n").join([*rows, ink((TAGLINE, MUTED))])
