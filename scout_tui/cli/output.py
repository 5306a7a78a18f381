"""The one place that writes stdout (results) and stderr (everything else)."""

import json
import re
import sys
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from scout_agent.errors import ScoutError
from scout_agent.text.cleaning import clean

if TYPE_CHECKING:
    from scout_agent.export.captions import Citations
    from scout_agent.report.report import Report
    from scout_agent.settings import Settings

COMPLETIONS = 50


def complete_id(incomplete: str) -> list[tuple[str, str]]:
    """For the shell: the newest ids that start so, each with its goal."""
    from scout_agent.library import Library
    from scout_agent.settings import Settings

    try:
        with closing(Library(Settings.load())) as library:
            found = library.starting_with(incomplete, COMPLETIONS)
    except ScoutError:
        return []  # the command itself will say what is wrong
    # A shell evaluates what it is given, so a goal keeps only its words.
    ids = [(mission.id, " ".join(re.findall(r"\w+", mission.goal))[:60]) for mission in found]
    return [("last", "The newest mission started here"), *ids]


ID_ARGUMENT = typer.Argument(
    metavar="ID",
    help="A mission's id, a unique prefix of it, or 'last'.",
    autocompletion=complete_id,
)
MissionId = Annotated[str, ID_ARGUMENT]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
NoModel = Annotated[bool, typer.Option("--no-model", help="Work without a model or a key.")]


def load_settings() -> "Settings":
    from scout_agent.settings import Settings

    settings = Settings.load()
    for warning in settings.warnings:
        say(warning)
    return settings


def say(text: str) -> None:
    print(f"scout: {clean(text)}", file=sys.stderr, flush=True)


def print_line(text: str) -> None:
    print(text, flush=True)


def print_json(data: object) -> None:
    print_line(json.dumps(data, ensure_ascii=False))


def print_report(report: "Report", citations: "Citations" = "brief") -> None:
    """Drawn on a terminal, and as Markdown, byte for byte, in a pipe."""
    if sys.stdout.isatty():
        from scout_tui.cli.printing import draw_report

        draw_report(report, citations)
    else:
        from scout_agent.export.markdown import to_markdown

        sys.stdout.buffer.write(to_markdown(report, citations).encode())
        sys.stdout.flush()
