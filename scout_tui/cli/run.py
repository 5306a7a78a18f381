"""`scout run`, and the commands that go on from a stored mission: resume, ask and refresh."""

import sys
from collections.abc import Callable
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from scout_tui.cli.output import Json, MissionId, NoModel

Out = Annotated[
    Path | None, Option("-o", "--output", metavar="FILE", help="Write the report here.")
]
Events = Annotated[bool, Option("--events", help="Print each event as a line of JSON.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Show the model's reasoning too.")]
Detach = Annotated[bool, Option("--detach", help="Run in the background and print the id.")]


def start(
    goal: str,
    own: dict[str, Any],
    *,
    depth: Annotated[
        Literal["quick", "standard", "deep"], Option(help="How thorough to be.")
    ] = "standard",
    max_steps: Annotated[int | None, Option(metavar="N", help="At most N steps in all.")] = None,
    parallel: Annotated[
        int | None, Option(metavar="N", help="Steps at once.  [default: 8]")
    ] = None,
    words: Annotated[int | None, Option(metavar="N", help="At most about N words.")] = None,
    docs: Annotated[
        list[str] | None, Option(metavar="PATH", help="Research these files instead of the web.")
    ] = None,
    web: Annotated[bool, Option("--web", help="With --docs: use the web as well.")] = False,
    papers: Annotated[bool, Option("--papers", help="Search scholarly indexes as well.")] = False,
    site: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Read only these sites.")
    ] = None,
    exclude_site: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Never read these sites.")
    ] = None,
    recent: Annotated[
        Literal["day", "week", "month", "year"] | None, Option(help="Search only this far back.")
    ] = None,
    language: Annotated[
        str, Option(metavar="NAME", help="The report's language, if not the goal's.")
    ] = "",
    max_cost: Annotated[
        float | None, Option(metavar="AMOUNT", help="In the model's currency.")
    ] = None,
    max_time: Annotated[
        float | None, Option(metavar="SECONDS", help="Deliver within this time.")
    ] = None,
    no_model: NoModel = False,
    no_memory: Annotated[bool, Option("--no-memory", help="Neither recall nor learn.")] = False,
    detach: Detach = False,
    output: Out = None,
    as_json: Json = False,
    events: Events = False,
    verbose: Verbose = False,
) -> None:
    """Start a mission from the flags that `run` and `table` share, and the command's `own`."""
    from scout_agent.journal.request import MissionRequest
    from scout_tui.cli.headless import Delivery

    request = MissionRequest(
        sys.stdin.read(1_000_000) if goal == "-" else goal,
        depth,
        max_steps,
        parallel,
        words,
        tuple(docs or ()),
        web,
        tuple(site or ()),
        tuple(exclude_site or ()),
        recent,
        language,
        max_cost,
        max_time,
        papers,
        use_model=not no_model,
        use_memory=not no_memory,
        **own,
    )
    Delivery(output, as_json, events, verbose, detach).start(request)


def with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the flags of `start` in place of the command's `**flags`."""
    own = [p for p in signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
    shared = [p for p in signature(start).parameters.values() if p.kind == p.KEYWORD_ONLY]
    command.__signature__ = Signature(own + shared)  # type: ignore[attr-defined]
    return command


@with_shared_flags
def run(
    goal: Annotated[str, Argument(metavar="GOAL", help="The question; - reads it from stdin.")],
    **flags: Any,
) -> None:
    """Research a question and print a cited report.

    The report goes to stdout, and progress to stderr.

    Example: scout run "How do tidal stream turbines affect seals?" -o seals.md
    """
    start(goal, {}, **flags)


def resume(
    id: MissionId,
    detach: Detach = False,
    output: Out = None,
    as_json: Json = False,
    events: Events = False,
    verbose: Verbose = False,
) -> None:
    """Go on with a mission that did not finish."""
    from scout_agent.mission import Mission
    from scout_tui.cli.headless import Delivery

    Delivery(output, as_json, events, verbose, detach).go_on(id, Mission.resume)


def ask(
    id: MissionId,
    text: Annotated[str, Argument(metavar="TEXT", help="A question, or a change to make.")],
    no_model: NoModel = False,
    output: Out = None,
    as_json: Json = False,
    events: Events = False,
    verbose: Verbose = False,
) -> None:
    """Take a turn in a mission's thread: ask a question, or change the report.

    The thread's stored sources come first.

    Example: scout ask last "Make it shorter, and add what it costs"
    """
    from scout_agent.mission import Mission
    from scout_tui.cli.headless import Delivery

    delivery = Delivery(output, as_json, events, verbose)
    delivery.go_on(id, lambda id, settings: Mission.ask(id, text, settings, not no_model))


def refresh(
    id: MissionId,
    no_model: NoModel = False,
    output: Out = None,
    as_json: Json = False,
    events: Events = False,
    verbose: Verbose = False,
) -> None:
    """Run a mission again and say what changed."""
    from scout_agent.mission import Mission
    from scout_tui.cli.headless import Delivery

    delivery = Delivery(output, as_json, events, verbose)
    delivery.go_on(id, lambda id, settings: Mission.refresh(id, settings, not no_model))


def register(app: typer.Typer) -> None:
    for command in (run, resume, ask, refresh):
        app.command()(command)
