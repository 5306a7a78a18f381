"""The full-screen app: where it opens, and how keys and screens lead to each other."""

import asyncio
import gc
import os
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import SystemCommand
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme
from textual.widgets import Input

from scout_agent.settings import Settings
from scout_tui import terminal
from scout_tui.keyboard import Keyboard
from scout_tui.look import THEMES
from scout_tui.runner import MissionRunner, View
from scout_tui.screens.base import ScoutScreen
from scout_tui.screens.dialogs import Prompt
from scout_tui.screens.launch import LaunchScreen
from scout_tui.widgets.bars import working_keys

if TYPE_CHECKING:
    from scout_tui.feeds import Feed

KEY_NAMES = {"escape": "esc", "⏎": "enter"}


class ScoutApp(MissionRunner):
    """Screens are imported when they open, so that the first paint waits for none of them."""

    TITLE = "Scout"
    CSS_PATH = ["app.tcss", "screens/launch.tcss"]
    HORIZONTAL_BREAKPOINTS = [(0, "-tight"), (80, "-roomy"), (170, "-vast")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (24, "-tall"), (32, "-lofty")]
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+n", "go('launch')", "New mission", show=False),
        Binding("ctrl+r", "go('history')", "History", tooltip="Every stored mission"),
        Binding("ctrl+l", "go('memory')", "Memory", tooltip="What Scout has learned"),
        Binding("f2", "go('setup')", "Set-up", show=False, tooltip="Choose a model and a key"),
        Binding(
            "f6",
            "go('instructions')",
            "Instructions",
            show=False,
            priority=True,
            tooltip="SCOUT.md",
        ),
        Binding(
            "f7",
            "query",
            "Query",
            show=False,
            priority=True,
            tooltip="SQL on your files, with no model",
        ),
        Binding("f8", "verify", "Verify", tooltip="Check anyone's report against its sources"),
        Binding("ctrl+p", "command_palette", "Commands", priority=True, tooltip="And themes"),
        Binding("ctrl+q", "quit", "Quit", priority=True),
    ]

    def __init__(self, settings: Settings, opening: "Feed | None" = None) -> None:
        super().__init__(settings)
        self._opening = opening
        self.keyboard = Keyboard(self, super().on_event)
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        for name in [name for name, theme in self.available_themes.items() if theme.ansi]:
            self.unregister_theme(name)  # highlights are tints, which 16 colours cannot mix
        self._theme_file = settings.config_file.with_name("theme")
        wanted = os.environ.get("TEXTUAL_THEME", "")
        with suppress(OSError):
            wanted = wanted or self._theme_file.read_text(errors="replace").strip()
        self.theme = wanted if wanted in self.available_themes else THEMES[0].name

    @property
    def main_screen(self) -> ScoutScreen:
        """The screen in sight, under any dialogs."""
        return next(s for s in reversed(self.screen_stack) if isinstance(s, ScoutScreen))

    def get_default_screen(self) -> Screen[Any]:
        return LaunchScreen()

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._keep_theme)
        self._first_theme = self.theme
        if self._opening:
            self.show(self._opening)
        elif not self.settings.has_model:
            self.action_go("setup")
        for warning in self.settings.warnings:
            self.warn(warning)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            self.keyboard.take(event)
        else:
            await super().on_event(event)

    def on_command_palette_opened(self) -> None:
        for field in self.screen.query(Input):
            field.cursor_blink = False

    def _keep_theme(self, theme: Theme) -> None:
        if theme.name != self._first_theme or self._theme_file.exists():
            try:
                self.settings.save()
                self._theme_file.write_text(theme.name)
            except OSError as error:
                self.warn(f"The theme will not be kept: {error.strerror}.")

    def action_go(self, place: str) -> None:
        if not self.main_screen.may_close():
            return
        while len(self.screen_stack) > 1:
            self.pop_screen()
        if isinstance(self.screen, LaunchScreen):
            self.screen.focus_question()
        if place != "launch":
            module = import_module(f"scout_tui.screens.{place}")
            self.push_screen(getattr(module, f"{place.title()}Screen")())

    def show(self, feed: "Feed", view: View = "best") -> None:
        """A mission takes the place of any other in sight; a trace lies over its own report."""
        from scout_tui.screens.routes import screen_for

        if view != "trace":
            while self.screen.is_modal or self.main_screen.shows_a_mission:
                if isinstance(self.screen, ScoutScreen) and self.screen.take_in(feed):
                    return
                self.pop_screen()
        self.push_screen(screen_for(feed, view))

    def action_demo(self) -> None:
        from scout_tui.feeds import demo

        self.show(demo())

    def action_query(self) -> None:
        from scout_tui.screens.query import QueryScreen

        self.push_screen(QueryScreen(*self.main_screen.query_in_sight()))

    def action_verify(self) -> None:
        from scout_tui.screens.audit import AuditScreen

        def verify(typed: str) -> None:
            file = Path(os.path.expanduser(typed.strip("'\"")))  # noqa: PTH111 - never raises
            self.push_screen(AuditScreen(file))

        hint = "The path of a report: Markdown, Word, PDF or HTML"
        Prompt("Verify a report", hint, "check", is_path=True).ask(verify)

    def announce(self, feed: "Feed") -> None:
        self.bell()
        if not self.main_screen.shows(feed):
            self.notify(f"Mission {feed.id} has ended. It is in History (^r).", markup=False)
            self.main_screen.reload()

    async def action_quit(self) -> None:
        if not self.main_screen.may_close():
            return
        unstopped = [feed for feed in self.running if not feed.stopping]
        outcome = "stops the mission and quits; it can resume"
        if unstopped and not self.main_screen.confirm("^q", outcome):
            return
        for feed in unstopped:
            feed.stop()
        self.exit()

    def get_key_display(self, binding: Binding) -> str:
        shown = super().get_key_display(binding)
        return KEY_NAMES.get(shown, shown)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for node, binding in working_keys(screen):
            if node in (screen, self) and binding.action != "command_palette":
                run = partial(self.run_action, binding.action, node)
                hint = f"{self.get_key_display(binding)}  {binding.tooltip}"
                yield SystemCommand(binding.description, hint, run)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)
        yield SystemCommand("Demo", "Replay a mission on a made-up web", self.action_demo)

    def pop_screen(self) -> AwaitComplete:
        """Taken down while it opens, a screen would mount only some of its widgets."""
        screen = self.screen

        def take_down() -> None:
            self.uninstall_screen(screen)
            screen.remove()

        if not screen.is_mounted:
            self.install_screen(screen, f"opening-{id(screen)}")  # so Textual does not remove it
            screen.call_later(take_down)
        return super().pop_screen()

    def _fatal_error(self) -> None:
        """Textual's own traceback shows local variables, which can hold keys, with no setting."""
        self.panic(Text(self.settings.redact(traceback.format_exc())))


def run(settings: Settings, opening: "Feed | None" = None) -> int:
    """Only the user's own quit stops a mission: it outlives a hang-up and a crash of the screen."""
    app = ScoutApp(settings, opening)

    def carry_on() -> None:
        with suppress(RuntimeError):
            app.call_later(app.exit)
        app.finish_missions()

    terminal.on_hangup(carry_on)
    sys.setswitchinterval(0.001)  # a busy agent must hand the interpreter back to a key quickly
    gc.freeze()
    gc.set_threshold(2000, 10, 1000)  # a full collection holds the screen for a tenth of a second
    loop = asyncio.new_event_loop()
    try:
        app.run(loop=loop)
        if any(not feed.stopping for feed in app.running):
            print("scout: finishing the mission; ctrl+c stops it.", file=sys.stderr)
        app.finish_missions()
    finally:
        for feed in app.running:
            feed.stop()
    for id, feed in app.missions.items():
        if feed.mission.state.status == "stopped":
            print(f'scout: stopped. Go on with "scout resume {id}".', file=sys.stderr)
    return app.return_code or 0
