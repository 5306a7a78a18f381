"""`scout show`: a stored mission's report."""

from typing import TYPE_CHECKING

import typer

from scout_agent.errors import Exit
from scout_agent.text.wording import count
from scout_tui.cli.output import Json, MissionId, print_json, print_report, say
from scout_tui.cli.stored import open_library

if TYPE_CHECKING:
    from scout_agent.journal.state import AgentState


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout show last")(show)


def show(id: MissionId, json: Json = False) -> None:
    """Print a stored mission's report."""
    from scout_agent.export.data import to_data

    with open_library() as library:
        state, _ = library.load(id)
        latest = library.latest_version(state.id) if state.is_version else state.id
    for notice in state.notices:
        say(notice.text)
    if latest != state.id:
        say(f'This report has a newer version: "scout show {latest}".')
    if json:
        print_json(to_data(state))
        return
    if not state.report:
        say(_unfinished(state))
        raise typer.Exit(Exit.NO_REPORT)
    print_report(state.report)
    if state.status != "done":
        say(_unfinished(state))


def _unfinished(state: "AgentState") -> str:
    notes = count(len(state.notes), "note")
    has = f"a report and {notes}" if state.report else f"{notes} and no report"
    command = "watch" if state.status == "running" else "resume"
    sentences = (
        f"Mission {state.id} ({state.status}) has {has}.",
        state.reason,
        f'Go on with "scout {command} {state.id}".',
    )
    return " ".join(filter(None, sentences))
