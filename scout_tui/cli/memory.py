"""`scout memory`: the lessons, findings and site reputations that missions have left."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scout_agent.errors import UsageError
from scout_tui.cli.listing import StyledText, on_terminal, print_table
from scout_tui.cli.output import Json, print_json, say
from scout_tui.cli.stored import open_library

if TYPE_CHECKING:
    from scout_agent.memory import Domain, Known, Lesson, Memory

BAR = 10
FEW = 10


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout memory tidal turbines")(memory)


def memory(
    words: Annotated[list[str] | None, typer.Argument(help="Search for these words.")] = None,
    limit: Annotated[
        int | None,
        typer.Option("--limit", "-n", min=1, help=f"Of each kind. [default: {FEW} on a terminal]"),
    ] = None,
    remove: Annotated[
        str | None,
        typer.Option(metavar="ENTRY", help="Remove a lesson or finding by its id, or a site."),
    ] = None,
    json: Json = False,
) -> None:
    """Show or search what missions have taught."""
    if not limit:
        limit = FEW if on_terminal() and not json else sys.maxsize
    with open_library() as library:
        library.history(limit=1)  # takes in missions that were killed before they were remembered
        if remove is None:
            _list(library.memory, " ".join(words or ()), limit, json)
            return
        kind = _remove(library.memory, remove)
    if json:
        print_json({kind: remove})
    else:
        say(f"Removed {kind} {remove}.")


def _list(store: "Memory", query: str, limit: int, json: bool) -> None:
    lessons = [lesson for lesson in store.lessons() if _holds(lesson.text, query)]
    known = store.knowledge(query, min(limit + 1, sys.maxsize))
    sites = [domain for domain in store.domains() if _holds(domain.site, query)]
    sites.sort(key=lambda site: -site.read - site.failed)
    if json:
        kinds: dict[str, list[Any]] = {"lessons": lessons, "knowledge": known, "domains": sites}
        print_json({kind: list(map(asdict, items[:limit])) for kind, items in kinds.items()})
    elif lessons or known or sites:
        _section(("Id", "Taught", "Lesson"), list(map(_lesson, lessons)), limit)
        _section(("Id", "Read", "Finding"), list(map(_finding, known)), limit)
        _section(("Reputation", "Read", "Failed", "Cited", "Site"), list(map(_site, sites)), limit)
    else:
        say("Nothing matches." if query else "Memory is empty. Each mission adds to it.")


def _remove(store: "Memory", entry: str) -> str:
    for kind in ("lesson", "finding", "domain"):
        try:
            store.remove(kind, entry)
        except UsageError:
            continue
        return kind
    raise UsageError(f"Memory holds no entry {entry!r}.", 'List them with "scout memory".')


def _holds(text: str, query: str) -> bool:
    return all(word in text.casefold() for word in query.casefold().split())


def _section(columns: tuple[str, ...], rows: list[list[StyledText]], limit: int) -> None:
    caption = f"The first {limit:,} (-n shows more)" if len(rows) > limit else ""
    if not on_terminal():
        rows = [[columns[-1].lower(), *row] for row in rows]  # a pipe has no headings
    if rows:
        print_table(columns, rows[:limit], caption)


def _lesson(lesson: "Lesson") -> list[StyledText]:
    return [(lesson.id, "cyan"), (f"{lesson.count}×", "bold"), lesson.text]


def _finding(known: "Known") -> list[StyledText]:
    found = known.finding
    return [(known.id, "cyan"), (found.retrieved, "dim"), f"{found.claim} <{found.url}>"]


def _site(domain: "Domain") -> list[StyledText]:
    score = f"{domain.score:.2f}"
    if on_terminal():
        score += " " + ("━" * round(domain.score * BAR)).ljust(BAR, "·")
    counts = map(str, (domain.read, domain.failed, domain.cited))
    return [(score, _tone(domain.score)), *counts, domain.site]


def _tone(score: float) -> str:
    if score >= 0.5:
        return "green"
    return "yellow" if score >= 0.25 else "red"
