"""Scout's agent: a question in, a cited report out."""

from collections.abc import AsyncIterator, Callable, Collection, Iterable
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from scout_agent.errors import UsageError

if TYPE_CHECKING:
    from scout_agent.journal.events import Event
    from scout_agent.mission import Mission
    from scout_agent.settings import Settings

Data = dict[str, Any]
File = str | PathLike[str]


def research(goal: str, settings: "Settings | None" = None, **options: Any) -> Data:
    """Run a mission and return what `scout run --json` prints."""
    return _deliver(lambda options: _start(goal, settings, options), **options)


def ask(id: str, text: str, settings: "Settings | None" = None, **options: Any) -> Data:
    """Take a turn in a mission's thread and return what `scout ask --json` prints."""
    from scout_agent.mission import Mission
    from scout_agent.settings import Settings

    def start(options: Data) -> Mission:
        options = _known(options, ("docs", "web", "sources", "strict", "pasted", "use_model"))
        return Mission.ask(id, text, settings or Settings.load(), **options)

    return _deliver(start, **options)


def table(
    goal: str,
    settings: "Settings | None" = None,
    *,
    rows: File | Iterable[str] | None = None,
    columns: Iterable[str] = (),
    **options: Any,
) -> Data:
    """Research a table and return what `scout table --json` prints.

    `rows` is a file or a list of names. A column is "NAME", "NAME: question" or "NAME = formula".
    """
    if isinstance(rows, str | PathLike):
        options["rows_file"] = fspath(rows)
    elif rows is not None:
        options["rows"] = [[name] for name in rows]
    if rows is not None and not (options.get("rows") or options.get("rows_file")):
        raise UsageError("The list of rows is empty.")
    return research(goal, settings, kind="table", columns=_listed(columns), **options)


def query(
    sql: str = "", docs: File | Iterable[File] = (), settings: "Settings | None" = None
) -> Data:
    """Run SQL on the tables in `docs`, or with none list them, as `scout query --json` does."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from scout_agent.settings import Settings
    from scout_agent.sources.query import run_query

    paths, cache_dir = list(map(fspath, _listed(docs))), (settings or Settings.load()).cache_dir
    with ThreadPoolExecutor(1) as thread:
        found = thread.submit(asyncio.run, run_query(sql, paths, cache_dir)).result()
    rows, notices = list(map(list, found.rows)), [{"text": text} for text in found.notices]
    return {"columns": list(found.columns), "rows": rows, "notices": notices}


def events(goal: str, settings: "Settings | None" = None, **options: Any) -> "AsyncIterator[Event]":
    """Run a mission, yielding each event as it happens."""
    return _start(goal, settings, options).events()


def _start(goal: str, settings: "Settings | None", options: Data) -> "Mission":
    from dataclasses import fields

    from scout_agent.journal.request import MissionRequest
    from scout_agent.mission import Mission
    from scout_agent.settings import Settings

    options = _known(options, ["pasted", *(field.name for field in fields(MissionRequest))])
    pasted = options.pop("pasted", ())
    return Mission.start(MissionRequest(goal, **options), settings or Settings.load(), pasted)


def _deliver(
    start: Callable[[Data], "Mission"],
    /,
    output: File | None = None,
    citations: str = "",
    title: str = "",
    **options: Any,
) -> Data:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor
    from pathlib import Path

    from scout_agent.export import files
    from scout_agent.export.data import to_data

    if file := Path(output).expanduser() if output else None:
        files.check_format(files.format_of(file), citations)
        files.check_target(file, ())
    elif citations or title:
        raise UsageError("citations and title shape a file.", "Name one with output.")
    mission = start(options)
    # In a thread, as the caller's may be running a loop already, as a notebook's does.
    with ThreadPoolExecutor(1) as thread:
        try:
            state = thread.submit(asyncio.run, mission.run()).result()
        finally:
            mission.stop()
    if file and state.report:
        files.export(state, files.format_of(file), file, citations=citations, title=title)
    return to_data(state)


def _known(options: Data, names: Collection[str]) -> Data:
    if unknown := options.keys() - names:
        raise UsageError(f"There is no option {', '.join(sorted(unknown))}.")
    lists = options.keys() & {"docs", "sources", "sites", "exclude_sites", "pasted"}
    return options | {name: _listed(options[name]) for name in lists}


def _listed(given: File | Iterable[Any]) -> list[Any]:
    return [given] if isinstance(given, str | PathLike) else list(given)
