"""`scout`, `open`, `replay`, `watch` and `demo`: the full-screen app, at that place."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from scout_agent.errors import Exit, UsageError
from scout_tui.cli.output import MissionId


def register(app: typer.Typer) -> None:
    app.callback(invoke_without_command=True)(launch)
    app.command("open")(open_mission)
    for command in (replay, watch, demo):
        app.command()(command)


def launch(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        typer.echo(f"scout {metadata.version('scout-agent')}")
        raise typer.Exit
    if context.invoked_subcommand:
        return
    if not _has_terminal():
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(Exit.USAGE)
    _open_app()


def open_mission(id: MissionId) -> None:
    """Read a mission's report in the app. Example: scout open last"""
    _open_app(id)


def replay(id: MissionId) -> None:
    """Play a mission back in about 20 seconds. Example: scout replay last"""
    _open_app(id, replay=True)


def watch(id: MissionId) -> None:
    """Follow a mission that is running elsewhere. Example: scout watch last"""
    _open_app(id)


def demo() -> None:
    """Replay a mission on a made-up web; needs no key and no network."""
    _open_app(replay=True)


def _has_terminal() -> bool:
    """Textual draws on stderr."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def _open_app(id: str | None = None, replay: bool = False) -> None:
    if not _has_terminal():
        hint = 'Without one, use "scout run" and "scout show"; over SSH, pass -t.'
        raise UsageError("The app needs a terminal.", hint)
    from scout_agent.settings import Settings
    from scout_tui.app import run

    settings, opening = Settings.load(), None
    if id is not None:
        from scout_agent.library import Library
        from scout_tui.feeds import stored

        with closing(Library(settings)) as library:
            opening = stored(library, id, replay)
    elif replay:
        from scout_tui import feeds

        opening = feeds.demo()
    raise typer.Exit(run(settings, opening))
