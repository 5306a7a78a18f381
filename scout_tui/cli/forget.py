"""`scout forget`: delete a mission and what it taught."""

import typer

from scout_agent.text.wording import count
from scout_tui.cli.output import Json, MissionId, print_json, say
from scout_tui.cli.stored import open_library


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout forget 4f2a")(forget)


def forget(id: MissionId, json: Json = False) -> None:
    """Delete a mission, its later turns and all they taught."""
    with open_library() as library:
        first, *turns = library.to_forget(id)
        library.forget(first)
    if turns:
        later = count(len(turns), "later turn")
        say(f"Forgot mission {first} and {later} that built on it: {', '.join(turns)}.")
    elif not json:
        say(f"Forgot mission {first}.")
    if json:
        print_json({"forgotten": first, "turns": turns} if turns else {"forgotten": first})
