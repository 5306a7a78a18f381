"""The one place that writes stdout (results) and stderr (everything else)."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from scout_agent.settings import Settings

MissionId = Annotated[
    str, typer.Argument(metavar="ID", help="A mission's id, a unique prefix of it, or 'last'.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
NoModel = Annotated[bool, typer.Option("--no-model", help="Work without a model or a key.")]


def load_settings() -> "Settings":
    from scout_agent.settings import Settings

    settings = Settings.load()
    for remark in settings.remarks:
        say(remark)
    return settings


def say(text: str) -> None:
    print(f"scout: {text}", file=sys.stderr, flush=True)


def print_line(text: str) -> None:
    print(text, flush=True)


def print_json(data: object) -> None:
    print_line(json.dumps(data, ensure_ascii=False))


def print_markdown(markdown: str) -> None:
    """Rendered on a terminal, and byte for byte in a pipe."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(markdown.encode())
        sys.stdout.flush()
        return
    from rich.console import Console
    from rich.markdown import Markdown

    console = Console()
    console.print(Markdown(markdown), width=min(console.width, 100))
