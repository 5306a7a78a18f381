"""`scout history`: stored missions, their scores and the trend."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from scout_agent.text.wording import count
from scout_tui.cli.listing import StyledText, flat, on_terminal, print_table
from scout_tui.cli.output import Json, print_json, print_line, say
from scout_tui.cli.stored import open_library

if TYPE_CHECKING:
    from scout_agent.library import Summary, Thread

SCREENFUL = 20
LINE_CHARS = 160
TREND_SCORES = 30
BARS = "▁▂▃▄▅▆▇█"
TONES = {"done": "green", "running": "cyan", "failed": "red"}


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout history tidal")(history)


def history(
    words: Annotated[
        list[str] | None, typer.Argument(help="Words that the goal or report holds.")
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit", "-n", min=1, help=f"[default: {SCREENFUL} on a terminal, else all]"
        ),
    ] = None,
    json: Json = False,
) -> None:
    """List or search missions, newest first. A terminal gets one row for each thread."""
    search = " ".join(words or ())
    if on_terminal() and not json:
        _print_threads(search, limit or SCREENFUL)
        return
    with open_library() as library:
        found = library.matches(search, limit)
    if json:
        print_json([vars(mission) | {"match": match} for mission, match in found])
    elif found:
        print_line("\n".join(_line(mission) for mission, _ in found))
    else:
        _say_none(search)


def _print_threads(search: str, limit: int) -> None:
    with open_library() as library:
        found = library.threads(search, limit + 1)
    if not found:
        _say_none(search)
        return
    shown = found[:limit]
    caption = count(len(shown), "thread")
    if len(found) > limit:
        caption += " (-n shows more)"
    rows = [row for thread in shown for row in _rows(thread, search)]
    print_table(("Id", "Latest", "Status", "Score", "Time", "Goal"), rows, caption + _trend(shown))


def _say_none(search: str) -> None:
    if search:
        say("No goal or report has those words.")
    else:
        say('No missions yet. Start one with "scout run".')


def _line(mission: "Summary") -> str:
    score = "-" if mission.score is None else f"{mission.score:g}"
    fields = mission.id, mission.started, mission.status, score, f"{mission.seconds:.0f}"
    return "\t".join((*fields, flat(mission.goal)))


def _rows(thread: "Thread", search: str) -> list[list[StyledText]]:
    """The thread's own row, and under its goal what came after and the line that matched."""
    first, latest = thread.first, thread.latest
    minutes, seconds = divmod(round(first.seconds), 60)
    goal = first.goal if first.kind == "research" else f"{first.kind}: {first.goal}"
    row: list[StyledText] = [
        (first.id[:8], "cyan"),
        (f"{datetime.fromisoformat(latest.started).astimezone():%Y-%m-%d}", "dim"),
        (latest.status, TONES.get(latest.status, "yellow")),
        ("-", "dim") if first.score is None else (f"{first.score:.1f}", "bold"),
        (f"{minutes}:{seconds:02}", "dim"),
        _excerpt(goal),
    ]
    rows, blanks = [row], [""] * (len(row) - 1)
    if thread.turns > 1 or thread.changed is not None:
        rows.append([*blanks, _later_turns(thread)])
    if thread.match and thread.match != first.goal:
        rows.append([*blanks, (f"“{_excerpt(thread.match, search)}”", "italic")])
    return rows


def _later_turns(thread: "Thread") -> tuple[str, str]:
    text = f"{count(thread.turns, 'turn')}, latest {thread.latest.id[:8]}"
    if thread.changed is None:
        return text, "dim"
    if thread.changed:
        return f"{text} · refresh found changes", "yellow"
    return f"{text} · refresh found no change", "dim"


def _excerpt(line: str, search: str = "") -> str:
    """A long line is cut so that the first word found stays in view."""
    if len(line) <= LINE_CHARS:
        return line
    places = [line.casefold().find(word) for word in search.casefold().split()]
    first = min((place for place in places if place >= 0), default=0)
    if first > LINE_CHARS // 2:
        line = "…" + line[first - LINE_CHARS // 4 :]
    return line if len(line) <= LINE_CHARS else line[:LINE_CHARS] + "…"


def _trend(threads: list["Thread"]) -> str:
    scored = [thread.first.score for thread in threads if thread.first.score is not None]
    scores = scored[:TREND_SCORES][::-1]
    if len(scores) < 2:
        return ""
    bars = "".join(BARS[round(score / 10 * (len(BARS) - 1))] for score in scores)
    return f" · scores {bars} mean {sum(scores) / len(scores):.1f}"
