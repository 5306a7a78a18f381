"""`scout export`: a report as a file, or all of them as a static site."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scout_agent.errors import StorageError, UsageError
from scout_agent.text.wording import count
from scout_tui.cli.output import print_line, say
from scout_tui.cli.stored import open_library

if TYPE_CHECKING:
    from scout_agent.journal.state import AgentState
    from scout_agent.library import Library


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout export last -o report.docx")(export)


def export(
    id: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="A mission's id, a unique prefix of it, or 'last'."),
    ] = None,
    format: Annotated[
        str,
        typer.Option(
            "--format",
            "-f",
            metavar="FORMAT",
            help="md, html, pdf, docx, bib or json. [default: the file's suffix, else md]",
        ),
    ] = "",
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - for stdout."),
    ] = "",
    exact: Annotated[
        bool,
        typer.Option(
            "--exact", help="This mission's own report or answer, not its thread's latest version."
        ),
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Write each thread's report into a static HTML site.")
    ] = False,
    include_local: Annotated[
        bool, typer.Option("--include-local", help="With --all: missions on local documents too.")
    ] = False,
) -> None:
    """Write a report as Markdown, HTML, PDF, Word, BibTeX or JSON."""
    if everything == (id is not None):
        raise UsageError("Name one mission, or pass --all.", 'Try "scout export last".')
    if id is not None:
        _export_one(id, format, output, exact)
    elif format in ("", "html") and output not in ("", "-") and not exact:
        _export_all(Path(output).expanduser(), include_local)
    else:
        hint = "Pass --format html -o FOLDER."
        raise UsageError("--all writes an HTML site of the latest versions.", hint)


def _export_one(id: str, format: str, output: str, exact: bool) -> None:
    from scout_agent.export import files

    target = Path(output).expanduser()
    is_folder = output.endswith(("/", os.sep)) or os.path.isdir(target)  # noqa: PTH112 (never raises)
    format = format or ("md" if is_folder else files.format_of(target))
    files.check_format(format)
    with open_library() as library:
        state = library.load(id)[0]
        if not exact and (latest := library.latest_version(state.id)) != state.id:
            say(f"This is the thread's latest version, {latest}; --exact gives {state.id} itself.")
            state = library.load(latest)[0]
    if output == "-":
        typer.echo(files.to_bytes(state, format), nl=False)
    elif is_folder:
        print_line(str(files.export_into(state, format, target)))
    elif (written := files.export(state, format, target)) != Path("/dev/stdout"):
        print_line(str(written))


def _export_all(folder: Path, include_local: bool) -> None:
    from scout_agent.export import site

    with open_library() as library:
        written = site.export_site(_latest_versions(library, include_local), folder)
    say(f"Wrote {count(written, 'report')}.")
    print_line(str(folder / site.INDEX))


def _latest_versions(library: "Library", include_local: bool) -> Iterator["AgentState"]:
    missions = library.history()
    local = {mission.thread for mission in missions if mission.is_local}
    if include_local:
        local.clear()
    elif local:
        say(f"Left out {len(local)} on local documents; --include-local adds them.")
    latest: dict[str, str] = {}
    for mission in missions:
        if mission.is_version and mission.thread not in local:
            # Clocks may disagree, so of several versions the library knows the last.
            is_revised = mission.thread in latest
            latest[mission.thread] = (
                library.latest_version(mission.id) if is_revised else mission.id
            )
    for id in latest.values():
        try:
            yield library.load(id)[0]
        except StorageError as error:
            say(f"Skipped: {error}")
