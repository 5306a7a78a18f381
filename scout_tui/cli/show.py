"""`scout show`: a stored mission's report."""

import typer

from scout_agent.errors import Exit
from scout_agent.text.wording import count
from scout_tui.cli.output import Json, MissionId, print_json, print_markdown, say
from scout_tui.cli.stored import open_library


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout show last")(show)


def show(id: MissionId, json: Json = False) -> None:
    """Print a stored mission's report."""
    from scout_agent.export.data import to_data
    from scout_agent.export.markdown import to_markdown

    with open_library() as library:
        state, _ = library.load(id)
    if json:
        return print_json(to_data(state))
    if state.report:
        print_markdown(to_markdown(state.report))
    if state.status != "done" or not state.report:
        notes = count(len(state.notes), "note")
        has = f"a report and {notes}" if state.report else f"{notes} and no report"
        way_on = "watch" if state.status == "running" else "resume"
        parts = f"Mission {state.id} ({state.status}) has {has}.", state.reason
        say(" ".join(filter(None, (*parts, f'Go on with "scout {way_on} {state.id}".'))))
    if not state.report:
        raise typer.Exit(Exit.NO_REPORT)
    return None
