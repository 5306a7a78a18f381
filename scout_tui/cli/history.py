"""`scout history`: stored missions, their scores and the trend."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from scout_agent.text.wording import count
from scout_tui.cli.output import Json, print_json, print_line, say
from scout_tui.cli.stored import Cell, flat, on_terminal, open_library, print_table

if TYPE_CHECKING:
    from scout_agent.library import Summary

SCREENFUL = 20
GOAL_CHARS = 160
BARS = "▁▂▃▄▅▆▇█"
TONES = {"done": "green", "running": "cyan", "failed": "red"}


def register(app: typer.Typer) -> None:
    app.command(epilog="Example: scout history tidal")(history)


def history(
    words: Annotated[list[str] | None, typer.Argument(help="Words that the goal holds.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit", "-n", min=1, help=f"[default: {SCREENFUL} on a terminal, else all]"
        ),
    ] = None,
    json: Json = False,
) -> None:
    """List missions, newest first, with their scores."""
    terminal = on_terminal() and not json
    limit = limit or (SCREENFUL if terminal else None)
    with open_library() as library:
        found = library.history(" ".join(words or ()), limit and limit + 1)
    shown = found[:limit]
    if json:
        print_json([vars(summary) for summary in shown])
    elif not found:
        say("No goal has those words." if words else 'No missions yet. Start one with "scout run".')
    elif terminal:
        columns = ("Id", "Started", "Status", "Score", "Time", "Goal")
        print_table(columns, list(map(_row, shown)), _caption(shown, found != shown))
    else:
        print_line("\n".join(map(_line, shown)))


def _line(mission: "Summary") -> str:
    score = "-" if mission.score is None else f"{mission.score:g}"
    fields = mission.id, mission.started, mission.status, score, f"{mission.seconds:.0f}"
    return "\t".join((*fields, flat(mission.goal)))


def _row(mission: "Summary") -> list[Cell]:
    minutes, seconds = divmod(round(mission.seconds), 60)
    kind = "" if mission.kind == "research" else f"{mission.kind}: "
    return [
        (mission.id[:8], "cyan"),
        (f"{datetime.fromisoformat(mission.started).astimezone():%Y-%m-%d}", "dim"),
        (mission.status, TONES.get(mission.status, "yellow")),
        ("-", "dim") if mission.score is None else (f"{mission.score:.1f}", "bold"),
        (f"{minutes}:{seconds:02}", "dim"),
        kind + mission.goal[:GOAL_CHARS] + "…" * (len(mission.goal) > GOAL_CHARS),
    ]


def _caption(shown: list["Summary"], more: bool) -> str:
    caption = f"{count(len(shown), 'mission')}{' (-n shows more)' * more}"
    scores = [mission.score for mission in shown if mission.score is not None][:30][::-1]
    if len(scores) > 1:
        trend = "".join(BARS[round(score / 10 * (len(BARS) - 1))] for score in scores)
        caption += f" · scores {trend} mean {sum(scores) / len(scores):.1f}"
    return caption
