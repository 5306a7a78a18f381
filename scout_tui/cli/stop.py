"""`scout stop`."""

import time

import typer

from scout_agent.errors import ScoutError, UsageError
from scout_tui.cli.output import MissionId, say
from scout_tui.cli.stored import open_library


def stop(id: MissionId) -> None:
    """Stop a mission that is running in the background."""
    with open_library() as library:
        folder = library.folder(id)
    if not folder.is_running():
        raise UsageError(f"Mission {folder.path.name} is not running on this machine.")
    folder.stop_request.touch(mode=0o600)
    deadline = time.monotonic() + 10
    while folder.is_running():
        if time.monotonic() > deadline:
            raise ScoutError("The mission has not stopped yet; its process may be suspended.")
    say(f"Stopped. Go on with: scout resume {folder.path.name}")


def register(app: typer.Typer) -> None:
    app.command()(stop)
