"""What every screen may ask of the app: its settings and library, and to run or open a mission."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from textual.app import App

from scout_agent.errors import ScoutError
from scout_agent.settings import Settings
from scout_agent.settings.servers import server_names
from scout_tui import terminal
from scout_tui.look import ink
from scout_tui.widgets.bars import KeyBar

if TYPE_CHECKING:
    from scout_agent.library import Library
    from scout_agent.mission import Mission
    from scout_tui.feeds import Feed, Live, Watched

View = Literal["best", "report", "trace"]  # "best" is the report once there is one
Prepare = Callable[[type["Mission"]], "Mission"]


class MissionRunner(App[None]):
    """It knows no screen. `ScoutApp` adds `show` and `announce`, which do."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings = settings
        self.missions: dict[str, Live] = {}
        self.is_starting = False

    def show(self, feed: "Feed", view: View = "best") -> None:
        raise NotImplementedError

    def announce(self, feed: "Feed") -> None:
        """Tell the user that a mission has ended."""
        raise NotImplementedError

    @cached_property
    def library(self) -> "Library":
        from scout_agent.library import Library

        return Library(self.settings)

    @cached_property
    def servers(self) -> list[str]:
        """The names in mcp.json."""
        try:
            return server_names(self.settings)
        except ScoutError as error:
            self.warn(error)
            return []

    @property
    def running(self) -> list["Live"]:
        return [feed for feed in list(self.missions.values()) if feed.is_moving]

    def on_mount(self) -> None:
        # Each running mission holds a thread, and lookups must never queue behind them.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(64))

    def on_unmount(self) -> None:
        if "library" in vars(self):
            self.library.close()

    def warn(self, problem: object) -> None:
        text = ink(self.settings.redact(str(problem))).plain
        severe = isinstance(problem, Exception)
        self.notify(text, severity="error" if severe else "warning", timeout=12, markup=False)

    def flash(self, message: str) -> None:
        for bar in self.screen.query(KeyBar):
            bar.flash(ink(message))

    def feed_of(self, id: str, replay: bool = False) -> "Feed":
        """It may read the disk or MongoDB, so call it off the screen's thread."""
        from scout_tui.feeds import stored

        if (live := self.missions.get(id)) and live.is_moving and not replay:
            live.reviewed = None  # its review may have been left open, and closed with its screen
            return live
        return stored(self.library, id, replay)

    def open(self, id: str, replay: bool = False) -> None:
        async def open() -> None:
            try:
                self.show(await asyncio.to_thread(self.feed_of, id, replay))
            except (ScoutError, OSError) as error:
                self.warn(error)

        self.run_worker(open, group="open", exclusive=True)  # type: ignore[arg-type]

    def watch_elsewhere(self, feed: "Watched") -> None:
        """Follow a mission of another process, whichever screen is open."""

        async def follow() -> None:
            await feed.follow(self.library)
            self.announce(feed)

        if not feed.is_followed:
            feed.is_followed = True
            self.run_worker(follow(), description="mission")

    def start(self, prepare: Prepare) -> None:
        """Run the mission that `prepare` makes, loading the agent off the screen's thread."""
        if not self.is_starting:
            self.is_starting = True
            self.flash("Starting…")
            self.run_worker(self._start(prepare), description="mission")

    async def _start(self, prepare: Prepare) -> None:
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
            self.flash("")
        self.missions[feed.id] = feed
        # Nothing that befalls the screen from here on may keep the mission from running.
        ending = asyncio.shield(asyncio.get_running_loop().run_in_executor(None, feed.run))
        self.show(feed)
        await ending
        for warning in feed.mission.library.memory.take_warnings():
            self.warn(warning)
        self.announce(feed)

    def resume(self, id: str, wrap_up: bool = False) -> None:
        def prepare(missions: type["Mission"]) -> "Mission":
            mission = missions.resume(id, self.settings)
            if wrap_up:
                mission.wrap_up()
            return mission

        self.start(prepare)

    def finish_missions(self) -> None:
        """Wait, without a screen, for whatever is still running."""
        for feed in (running := self.running):
            feed.go_on_alone()
        for feed in running:
            feed.finished.wait()
