"""The full-screen app: where it opens, how screens lead to each other, and the missions it runs."""

import asyncio
import gc
import os
import sys
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme
from textual.widgets import Input

from scout_agent.errors import ScoutError
from scout_agent.settings import Settings
from scout_tui import terminal
from scout_tui.look import THEMES, ink
from scout_tui.screens.base import ScoutScreen
from scout_tui.screens.launch import LaunchScreen
from scout_tui.widgets.chrome import working_keys

if TYPE_CHECKING:
    from scout_agent.library import Library
    from scout_agent.mission import Mission
    from scout_tui.feeds import Feed, Live

KEY_NAMES = {"escape": "esc", "⏎": "enter"}


class ScoutApp(App[None]):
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
        Binding("ctrl+p", "command_palette", "Commands", priority=True, tooltip="And themes"),
        Binding("ctrl+q", "quit", "Quit", priority=True),
    ]

    def __init__(self, settings: Settings, opening: "Feed | None" = None) -> None:
        super().__init__()
        self.settings, self._opening = settings, opening
        self.missions: dict[str, Live] = {}
        self.is_starting = False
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

    @cached_property
    def library(self) -> "Library":
        from scout_agent.library import Library

        return Library(self.settings)

    @property
    def page(self) -> ScoutScreen:
        """The screen in sight, under any dialogs."""
        return next(s for s in reversed(self.screen_stack) if isinstance(s, ScoutScreen))

    @property
    def running(self) -> list["Live"]:
        return [feed for feed in list(self.missions.values()) if feed.is_moving]

    def get_default_screen(self) -> Screen[Any]:
        return LaunchScreen()

    def on_mount(self) -> None:
        # Each running mission holds a thread, and lookups must never queue behind them.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))
        self.theme_changed_signal.subscribe(self, self._keep_theme)
        self._first_theme = self.theme
        if self._opening:
            self.show(self._opening)
        elif not self.settings.has_model:
            self.action_go("setup")
        for remark in self.settings.remarks:
            self.warn(remark)

    async def on_event(self, event: events.Event) -> None:
        """Over a slow line keys come in bursts; those after one that opens a screen wait for it."""
        while isinstance(event, events.Key) and self.screen_stack and not self.screen.is_mounted:
            if self.return_code is not None:
                return
            await asyncio.sleep(0.002)
        await super().on_event(event)

    def on_unmount(self) -> None:
        if "library" in vars(self):
            self.library.close()

    def on_command_palette_opened(self) -> None:
        for field in self.screen.query(Input):
            field.cursor_blink = False

    def _keep_theme(self, theme: Theme) -> None:
        if theme.name != self._first_theme or self._theme_file.exists():
            with suppress(OSError):
                self.settings.save()
                self._theme_file.write_text(theme.name)

    def warn(self, problem: object) -> None:
        text = ink(self.settings.redact(str(problem))).plain
        severe = isinstance(problem, Exception)
        self.notify(text, severity="error" if severe else "warning", timeout=12, markup=False)

    def action_go(self, place: str) -> None:
        while len(self.screen_stack) > 1:
            self.pop_screen()
        if place != "launch":
            module = import_module(f"scout_tui.screens.{place}")
            self.push_screen(getattr(module, f"{place.title()}Screen")())

    def show(self, feed: "Feed") -> None:
        """A mission takes the place of any other that is in sight."""
        from scout_tui.screens.control import screen_for

        while hasattr(self.screen, "feed") or self.screen.is_modal:
            self.pop_screen()
        self.push_screen(screen_for(feed))

    def open(self, id: str, replay: bool = False) -> None:
        from scout_tui.feeds import stored

        if (live := self.missions.get(id)) and live.is_moving and not replay:
            self.show(live)
        else:
            self.page.attempt(lambda: stored(self.library, id, replay), self.show, "open")

    def action_demo(self) -> None:
        from scout_tui.feeds import demo

        self.show(demo())

    def start(self, prepare: Callable[[type["Mission"]], "Mission"]) -> None:
        """Run the mission that `prepare` makes, loading the agent off the screen's thread."""
        if not self.is_starting:
            self.is_starting = True
            self.page.flash("Starting…")
            self.run_worker(self._start(prepare), description="mission")

    async def _start(self, prepare: Callable[[type["Mission"]], "Mission"]) -> None:
        def load() -> "Live":
            from scout_agent.mission import Mission
            from scout_tui.feeds import Live

            terminal.allow_workers()
            return Live(prepare(Mission))

        try:
            feed = await asyncio.to_thread(load)
        except ScoutError as error:
            self.warn(error)
            return
        finally:
            self.is_starting = False
            self.page.flash("")
        self.missions[feed.id] = feed
        # Nothing that befalls the screen from here on may keep the mission from running.
        ending = asyncio.shield(asyncio.get_running_loop().run_in_executor(None, feed.run))
        self.show(feed)
        await ending
        self.announce(feed)

    def resume(self, id: str, wrap_up: bool = False) -> None:
        def prepare(missions: type["Mission"]) -> "Mission":
            mission = missions.resume(id, self.settings)
            if wrap_up:
                mission.wrap_up()
            return mission

        self.start(prepare)

    def announce(self, feed: "Feed") -> None:
        self.bell()
        if getattr(self.page, "feed", None) is not feed:
            self.notify(f"Mission {feed.id} has ended. It is in History (^r).", markup=False)
            self.page.reload()

    async def action_quit(self) -> None:
        unstopped = [feed for feed in self.running if not feed.stopping]
        if unstopped and not self.page.confirm("^q", "stops the mission and quits; it can resume"):
            return
        for feed in unstopped:
            feed.stop()
        self.exit()

    def finish_missions(self) -> None:
        """Wait, without a screen, for whatever is still running."""
        for feed in (running := self.running):
            feed.go_on_alone()
        for feed in running:
            feed.finished.wait()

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

    def _fatal_error(self) -> None:
        """Textual's own traceback shows local variables, and those can hold keys."""
        self._exit_renderables.append(Text(self.settings.redact(traceback.format_exc())))
        self._close_messages_no_wait()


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
