"""`scout export`: a report as a file, or all of them as a static site."""

import os
from pathlib import Path
from typing import Annotated

import typer

from scout_agent.errors import UsageError
from scout_agent.text.wording import count
from scout_tui.cli.output import ID_ARGUMENT, print_line, say
from scout_tui.cli.stored import open_library

CITATIONS_OPTION = typer.Option(
    "--citations",
    metavar="brief|full|none",
    help="Marks and sources; those with the quotes and workings; or clean text. "
    "[default: full for a web page, else brief]",
    autocompletion=lambda: ["brief", "full", "none"],
)
TITLE_OPTION = typer.Option("--title", metavar="TEXT", help="In place of the report's own title.")


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout export last -o report.docx")(export)


def _formats() -> list[str]:
    from scout_agent.export.files import FORMATS

    return list(FORMATS)


def export(
    id: Annotated[str | None, ID_ARGUMENT] = None,
    format: Annotated[
        str,
        typer.Option(
            "--format",
            "-f",
            metavar="FORMAT",
            help="md, html, pdf, docx, bib, json, csv or xlsx. [default: the file's suffix, or md]",
            autocompletion=_formats,
        ),
    ] = "",
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - for stdout."),
    ] = "",
    citations: Annotated[str, CITATIONS_OPTION] = "",
    title: Annotated[str, TITLE_OPTION] = "",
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
    """Write a report as Markdown, HTML, PDF, Word, BibTeX or JSON; a table as CSV or Excel."""
    if everything == (id is not None):
        raise UsageError("Name one mission, or pass --all.", 'Try "scout export last".')
    if id is not None:
        _export_one(id, format, output, exact, citations, title)
    elif citations or title:
        raise UsageError("--citations and --title are for one report.", "Leave them out of --all.")
    elif format in ("", "html") and output not in ("", "-") and not exact:
        _export_all(Path(output).expanduser(), include_local)
    else:
        hint = "Pass --format html -o FOLDER."
        raise UsageError("--all writes an HTML site of the latest versions.", hint)


def _export_one(id: str, format: str, output: str, exact: bool, citations: str, title: str) -> None:
    from scout_agent.export import files

    target = Path(output).expanduser()
    is_folder = output.endswith(("/", os.sep)) or os.path.isdir(target)  # noqa: PTH112 (never raises)
    format = format or ("md" if is_folder else files.format_of(target))
    files.check_format(format, citations)
    with open_library() as library:
        state = library.load(id)[0]
        if not exact and (latest := library.latest_version(state.id)) != state.id:
            say(f"This is the thread's latest version, {latest}; --exact gives {state.id} itself.")
            state = library.load(latest)[0]
    options = {"citations": citations, "title": title}
    if output == "-":
        typer.echo(files.to_bytes(state, format, **options), nl=False)
    elif is_folder:
        print_line(str(files.export_into(state, format, target, **options)))
    elif (written := files.export(state, format, target, **options)) != Path("/dev/stdout"):
        print_line(str(written))


def _export_all(folder: Path, include_local: bool) -> None:
    from scout_agent.export import site

    with open_library() as library:
        written, withdrawn = site.export_site(library.publishable(include_local), folder)
    say(f"Wrote {count(written, 'report')}.")
    if withdrawn:
        say(f"Withdrew {count(withdrawn, 'page')} that an earlier export had written.")
    print_line(str(folder / site.INDEX))
