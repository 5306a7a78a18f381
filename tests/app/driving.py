"""Drives the app: headless through Textual's pilot, or as a process on a real terminal."""

import asyncio
import os
import re
import select
import subprocess
import sys
import time
from contextlib import asynccontextmanager, suppress

from textual.events import Key
from textual.keys import _character_to_key, key_to_character

from scout_tui.app import ScoutApp
from scout_tui.feeds import DEMO, Feed, Running, demo

SURROUNDINGS = (
    *("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY", "TMUX", "DISPLAY", "WAYLAND_DISPLAY"),
    *("NO_COLOR", "FORCE_COLOR", "TEXTUAL_THEME", "EDITOR", "PAGER", "COLUMNS", "LINES"),
)
SCOUT = (sys.executable, "-m", "scout_tui")
ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07]*\x07)")
PATIENCE = 30


def feed_of(folder=DEMO):
    return Feed(folder, folder.read()[0])


def running(events):
    """A mission that stands still after these events, until more are added."""
    feed = Running(DEMO)
    feed.events += events
    return feed


def paused_demo(share):
    replay = demo()
    replay.toggle()
    replay.seek(share)
    return replay


def lines_of(app):
    return [strip.text for strip in app.screen._compositor.render_strips()]


def text_of(app):
    return "\n".join(lines_of(app))


def is_busy(app):
    """Whether a key, a message or a layout is on its way. The pilot goes by CPU time for that."""
    screen = app.screen
    if app.keyboard.waiting or not screen.is_mounted or screen._callbacks:
        return True
    widgets = screen.walk_children(with_self=True)
    return any(w.message_queue_size or w._layout_required or w._scroll_required for w in widgets)


def is_looking_up(app):
    return any(w.description != "mission" and not w.is_finished for w in app.workers)


async def settle(pilot):
    """Wait until nothing is on its way and the screen has stopped changing."""
    app, before = pilot.app, None
    deadline = time.monotonic() + PATIENCE
    while True:
        await pilot.pause(0.02)
        now = None if is_busy(app) or is_looking_up(app) else text_of(app)
        if now and now == before:
            return
        assert time.monotonic() < deadline, text_of(app)
        before = now


def send(app, keys):
    """In one burst, as over a slow line."""
    for key in keys:
        name = _character_to_key(key) if len(key) == 1 else key
        app.post_message(Key(name, key if len(key) == 1 else key_to_character(key)))


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def text(self):
        return text_of(self.app)

    async def press(self, *keys):
        send(self.app, keys)
        await self.rest()

    async def rest(self):
        await self.pilot.pause()
        await self._wait(lambda: not is_busy(self.app))

    async def type(self, text):
        await self.press(*text)

    async def until(self, condition):
        await self._wait(condition)
        await self.rest()

    async def _wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline and self.app.is_running, self.text
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def loses(self, text):
        await self.until(lambda: text not in self.text)


@asynccontextmanager
async def driving(settings, opening=None, size=(140, 40)):
    app = ScoutApp(settings, opening)
    try:
        async with app.run_test(size=size, notifications=True) as pilot:
            driver = Driver(pilot)
            await driver.rest()
            yield driver
    finally:
        for feed in app.running:
            feed.stop()
        await asyncio.to_thread(app.finish_missions)


class Terminal:
    """A process on a pseudo-terminal of its own, which is its controlling one if `controls`."""

    def __init__(self, *command, size=(100, 30), controls=True, **variables):
        import termios

        self.line, end = os.openpty()
        termios.tcsetwinsize(end, size[::-1])
        login = "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"
        self.process = subprocess.Popen(
            (sys.executable, "-SIc", login, *command) if controls else command,
            stdin=end,
            stdout=end,
            stderr=end,
            start_new_session=not controls,
            env=os.environ | {"TERM": "xterm-256color", "COLORTERM": ""} | variables,
        )
        os.close(end)
        self.output = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def read(self, seconds):
        """Whatever arrives first within that time."""
        with suppress(OSError):
            if select.select([self.line], [], [], seconds)[0]:
                self.output += (chunk := os.read(self.line, 1 << 16))
                return chunk
        return b""

    def listen(self, seconds):
        """All that arrives in that time."""
        start, deadline = len(self.output), time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.read(left)
        return self.output[start:]

    def send(self, keys):
        self.output = b""
        os.write(self.line, keys.encode())

    def expect(self, text, seconds=PATIENCE):
        """Wait for `text` to be drawn, since the last key."""
        deadline = time.monotonic() + seconds
        while text not in (drawn := ESCAPES.sub("", self.output.decode(errors="replace"))):
            assert time.monotonic() < deadline, (text, " ".join(drawn.split())[-2000:])
            self.read(0.1)

    def wait(self):
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            self.read(0.01) if self.line else time.sleep(0.01)
        return self.process.returncode

    def hang_up(self):
        if self.line:
            os.close(self.line)
        self.line = None
