"""`scout forget`: delete a mission and what it taught."""

import typer

from scout_tui.cli.output import Json, MissionId, print_json, say
from scout_tui.cli.stored import open_library


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout forget 4f2a")(forget)


def forget(id: MissionId, json: Json = False) -> None:
    """Delete a mission and all that it taught, for good."""
    with open_library() as library:
        name = library.forget(id)
    if json:
        print_json({"forgotten": name})
    else:
        say(f"Forgot mission {name}.")
