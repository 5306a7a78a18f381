"""The terminal and what lies around it: hang-ups, the clipboard, the editor and the pager."""

import os
import select
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from pathlib import Path

from textual.app import App, SuspendNotSupported

from scout_agent.errors import UsageError

# Each clipboard program, after the variable that shows it has a clipboard to write to.
CLIPBOARDS = (
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("HOME", ["pbcopy"]),
)
FALLBACKS = (
    {"EDITOR": "notepad", "PAGER": "more"} if os.name == "nt" else {"EDITOR": "vi", "PAGER": "less"}
)


def is_remote() -> bool:
    return any(name in os.environ for name in ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"))


def has_browser() -> bool:
    desktop = sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY"} & {*os.environ}
    return bool(desktop) and not is_remote()


def on_hangup(finish: Callable[[], None]) -> None:
    """When the terminal goes away, cut loose from it, call `finish`, then end the process.

    Call this before any thread starts. The signal is blocked rather than handled because worker
    processes get it too, and they inherit a mask but not a handler.
    """
    if sys.platform == "win32":
        return
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
    first = threading.Lock()

    def leave() -> None:
        if first.acquire(blocking=False):
            os.dup2(os.pipe()[0], 0)  # never readable; reading /dev/null would spin
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            finish()
            os._exit(0)  # a screen that was writing at that moment may never wind down

    def wait_for_signal() -> None:
        signal.sigwait({signal.SIGHUP})
        leave()

    def wait_for_dead_line() -> None:
        watcher = select.poll()
        watcher.register(0, 0)
        if watcher.poll()[0][1] & select.POLLHUP:
            leave()

    threading.Thread(target=wait_for_signal, daemon=True).start()
    if sys.platform == "linux":
        threading.Thread(target=wait_for_dead_line, daemon=True).start()


def allow_workers() -> None:
    """The tracker behind every process pool needs a real stderr, which Textual has replaced."""
    if sys.platform != "win32":
        from multiprocessing import resource_tracker

        with redirect_stderr(sys.__stderr__):
            resource_tracker.ensure_running()


def copy_natively(text: str) -> str:
    """Returns where the text verifiably went, or nothing; OSC 52 never reports back."""
    here = () if is_remote() else CLIPBOARDS
    ways = [(*way, "Copied") for way in here]
    ways.append(("TMUX", ["tmux", "load-buffer", "-w", "-"], "Copied to tmux's paste buffer"))
    for variable, command, where in ways:
        if variable in os.environ and shutil.which(command[0]):
            with suppress(OSError, subprocess.SubprocessError):
                quiet = subprocess.DEVNULL
                subprocess.run(
                    command, input=text.encode(), stdout=quiet, stderr=quiet, timeout=2, check=True
                )
                return where
    return ""


def hand_to(app: App[None], variable: str, text: str) -> str:
    """Give the terminal to $EDITOR or $PAGER with `text` in a file; returns what the file holds."""
    program = os.environ.get(variable) or FALLBACKS[variable]
    problem = f"Cannot run {program}.", f"Set {variable} to a program that is installed."
    with tempfile.TemporaryDirectory(prefix="scout-") as folder:
        file, ran = Path(folder, "scout.md"), False
        file.write_text(text, encoding="utf-8")
        # An exception must not cross `suspend`, or the app never gets the terminal back.
        with suppress(SuspendNotSupported), app.suspend(), suppress(OSError, ValueError):
            subprocess.run([*shlex.split(program, posix=os.name != "nt"), file], check=False)
            ran = True
        if not ran:
            raise UsageError(*problem)
        return file.read_text(encoding="utf-8-sig", errors="replace")
