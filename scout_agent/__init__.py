"""Scout's agent: a question in, a cited report out."""

from collections.abc import AsyncIterator, Iterable
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scout_agent.journal.events import Event
    from scout_agent.mission import Mission
    from scout_agent.settings import Settings


def research(goal: str, settings: "Settings | None" = None, **options: Any) -> dict[str, Any]:
    """Run a mission and return what `scout run --json` prints."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from scout_agent.export.data import to_data

    mission = _start(goal, settings, options)
    # In a thread, as the caller's may be running a loop already, as a notebook's does.
    with ThreadPoolExecutor(1) as thread:
        try:
            return to_data(thread.submit(asyncio.run, mission.run()).result())
        finally:
            mission.stop()


def table(
    goal: str,
    settings: "Settings | None" = None,
    *,
    rows: str | PathLike[str] | Iterable[str] | None = None,
    columns: Iterable[str] = (),
    **options: Any,
) -> dict[str, Any]:
    """Research a table and return what `scout table --json` prints.

    `rows` is a file or a list of names. A column is "NAME" or "NAME: question".
    """
    from scout_agent.errors import UsageError

    if isinstance(rows, str | PathLike):
        options["rows_file"] = fspath(rows)
    elif rows is not None:
        options["rows"] = [[name] for name in rows]
        if not options["rows"]:
            raise UsageError("The list of rows is empty.")
    columns = [columns] if isinstance(columns, str) else list(columns)
    return research(goal, settings, kind="table", columns=columns, **options)


def events(goal: str, settings: "Settings | None" = None, **options: Any) -> "AsyncIterator[Event]":
    """Run a mission, yielding each event as it happens."""
    return _start(goal, settings, options).events()


def _start(goal: str, settings: "Settings | None", options: dict[str, Any]) -> "Mission":
    from dataclasses import fields

    from scout_agent.errors import UsageError
    from scout_agent.journal.request import MissionRequest
    from scout_agent.mission import Mission
    from scout_agent.settings import Settings

    if unknown := options.keys() - {field.name for field in fields(MissionRequest)}:
        raise UsageError(f"There is no option {', '.join(sorted(unknown))}.")
    for name in options.keys() & {"docs", "sites", "exclude_sites"}:
        options[name] = (
            [options[name]] if isinstance(options[name], str | PathLike) else options[name]
        )
    return Mission.start(MissionRequest(goal, **options), settings or Settings.load())
