"""`scout stop`."""

import time
from pathlib import Path

import typer

from scout_agent.errors import ScoutError, StorageError, UsageError
from scout_tui.cli.output import MissionId, say
from scout_tui.cli.stored import open_library

WAIT_SECONDS = 10


def stop(id: MissionId) -> None:
    """Stop a mission that is running in the background."""
    with open_library() as library:
        folder = library.folder(id)
    if not folder.is_running():
        raise UsageError(f"Mission {folder.path.name} is not running on this machine.")
    try:
        folder.stop_request.touch(mode=0o600)
    except OSError as error:
        raise StorageError(f"Cannot write {folder.stop_request}: {error.strerror}.") from None
    deadline = time.monotonic() + WAIT_SECONDS
    while folder.is_running():
        if time.monotonic() > deadline:
            raise ScoutError("The mission has not stopped yet; its process may be suspended.")
        time.sleep(0.01)
    note = resume_note(folder.path)
    command = note.read_text("utf-8") if note.exists() else f"scout resume {folder.path.name}"
    say(f"Stopped. Go on with: {command}")


def resume_note(folder: Path) -> Path:
    """It holds the command that goes on with a mission that was to write a file."""
    return folder / "resume"


def register(app: typer.Typer) -> None:
    app.command()(stop)
