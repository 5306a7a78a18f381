"""`scout stop`."""

import time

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
    say(f"Stopped. Go on with: scout resume {folder.path.name}")


def register(app: typer.Typer) -> None:
    app.command()(stop)
