"""`scout export`: a report as a file, or all of them as a static site."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from scout_agent.errors import StorageError, UsageError
from scout_agent.text.wording import count
from scout_tui.cli.output import print_line, say
from scout_tui.cli.stored import open_library

if TYPE_CHECKING:
    from scout_agent.journal.state import AgentState
    from scout_agent.library import Library


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout export last -o report.pdf")(export)


def export(
    id: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="A mission's id, a unique prefix of it, or 'last'."),
    ] = None,
    format: Annotated[
        Literal["md", "html", "pdf", "json"] | None,
        typer.Option("--format", "-f", help="[default: the file's suffix, else md]"),
    ] = None,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - for stdout."),
    ] = "",
    everything: Annotated[
        bool, typer.Option("--all", help="Write every report as a static HTML site.")
    ] = False,
    include_local: Annotated[
        bool, typer.Option("--include-local", help="With --all: missions on local documents too.")
    ] = False,
) -> None:
    """Write a report as Markdown, HTML, PDF or JSON."""
    from scout_agent.export import files

    target = Path(output).expanduser()
    if everything == (id is not None):
        raise UsageError("Name one mission, or pass --all.", 'Try "scout export last".')
    if everything and (format not in (None, "html") or output in ("", "-")):
        raise UsageError("--all writes an HTML site.", "Pass --format html -o FOLDER.")
    with open_library() as library:
        if id is None:
            written = files.export_site(_reported(library, include_local), target)
            say(f"Wrote {count(written, 'report')}.")
            return print_line(str(target / files.INDEX))
        state, _ = library.load(id)
    chosen = format or files.format_of(target)
    if output == "-":
        return typer.echo(files.to_bytes(state, chosen), nl=False)
    if output.endswith(("/", os.sep)):
        return print_line(str(files.export_into(state, chosen, target)))
    return print_line(str(files.export(state, chosen, target)))


def _reported(library: "Library", include_local: bool) -> Iterator["AgentState"]:
    missions = library.history()
    wanted = [mission for mission in missions if include_local or not mission.is_local]
    if left_out := len(missions) - len(wanted):
        say(f"Left out {left_out} on local documents; --include-local adds them.")
    for mission in wanted:
        try:
            state, _ = library.load(mission.id)
        except StorageError as error:
            say(f"Skipped: {error}")
            continue
        if state.report:
            yield state
