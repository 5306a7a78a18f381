"""`scout history`: stored missions, their scores and the trend."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from scout_tui.cli.output import Json, print_json, say
from scout_tui.cli.stored import Cell, on_terminal, open_library, print_table

if TYPE_CHECKING:
    from scout_agent.library import Summary

SCREENFUL = 20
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
    with open_library() as library:
        found = library.history(" ".join(words or ()))
    if json:
        print_json([vars(summary) for summary in found[:limit]])
    elif not found:
        say("No goal has those words." if words else 'No missions yet. Start one with "scout run".')
    else:
        shown = found[: limit or (SCREENFUL if on_terminal() else None)]
        columns = ("Id", "Started", "Status", "Score", "Time", "Goal")
        print_table(columns, list(map(_row, shown)), _caption(shown, len(found)))


def _row(mission: "Summary") -> list[Cell]:
    started = datetime.fromisoformat(mission.started).astimezone().isoformat(" ")[:16]
    minutes, seconds = divmod(round(mission.seconds), 60)
    kind = "" if mission.kind == "research" else f"{mission.kind}: "
    return [
        (mission.id[:8] if on_terminal() else mission.id, "cyan"),
        (started[:10] if on_terminal() else started, "dim"),
        (mission.status, TONES.get(mission.status, "yellow")),
        ("-", "dim") if mission.score is None else (f"{mission.score:.1f}", "bold"),
        (f"{minutes}:{seconds:02}", "dim"),
        kind + mission.goal[: 200 if on_terminal() else None],
    ]


def _caption(shown: list["Summary"], total: int) -> str:
    caption = f"{total:,} mission{'s' * (total != 1)}"
    if len(shown) < total:
        caption = f"{len(shown)} of {caption} (-n shows more)"
    scores = [mission.score for mission in shown if mission.score is not None][:30][::-1]
    if len(scores) > 1:
        trend = "".join(BARS[round(score / 10 * (len(BARS) - 1))] for score in scores)
        caption += f" · scores {trend} mean {sum(scores) / len(scores):.1f}"
    return caption
