"""`scout run`, and the commands that go on from a stored mission: resume, ask and refresh."""

import sys
from collections.abc import Callable
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from scout_agent.errors import UsageError
from scout_tui.cli.output import Json, MissionId, NoModel

if TYPE_CHECKING:
    from scout_tui.cli.headless import Delivery

Command = Callable[..., None]
Out = Annotated[
    Path | None, Option("-o", "--output", metavar="FILE", help="Write the report here.")
]
Events = Annotated[bool, Option("--events", help="Print each event as a line of JSON.")]
Verbose = Annotated[bool, Option("--verbose", "-v", help="Show the model's reasoning too.")]
Detach = Annotated[bool, Option("--detach", help="Run in the background and print the id.")]
Sources = Annotated[
    list[str] | None, Option(metavar="NAME", help="Research through this server of mcp.json.")
]
Strict = Annotated[bool, Option("--strict", help="Publish no statement from the model's memory.")]
Citations = Annotated[
    str, Option(metavar="brief|full|none", help="With -o: how much of each quote to give.")
]
Title = Annotated[str, Option(metavar="TEXT", help="With -o: the title, in place of the report's.")]
LONGEST_INPUT = 20_000_000


def deliver(
    output: Out = None,
    citations: Citations = "",
    title: Title = "",
    as_json: Json = False,
    events: Events = False,
    verbose: Verbose = False,
    detach: Detach = False,
) -> "Delivery":
    """The flags of every command that runs a mission."""
    from scout_tui.cli.headless import Delivery

    return Delivery(output, citations, title, as_json, events, verbose, detach)


def with_flags_of(*others: Callable[..., object]) -> Callable[[Command], Command]:
    """Shows Typer the options of `others` in place of the command's `**flags`."""

    def extend(command: Command) -> Command:
        own = [p for p in signature(command).parameters.values() if p.kind != p.VAR_KEYWORD]
        shared = (p for other in others for p in signature(other).parameters.values())
        flags = [p.replace(kind=p.KEYWORD_ONLY) for p in shared if p.default is not p.empty]
        command.__signature__ = Signature(own + flags)  # type: ignore[attr-defined]
        return command

    return extend


def _message(text: str) -> str:
    if text == "-" and len(text := sys.stdin.read(LONGEST_INPUT + 1)) > LONGEST_INPUT:
        hint = "Pass it as a file, with --docs."
        raise UsageError(f"stdin has more than {LONGEST_INPUT:,} characters.", hint)
    return text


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
    source: Sources = None,
    web: Annotated[
        bool, Option("--web", help="With --docs or --source: use the web as well.")
    ] = False,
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
    strict: Strict = False,
    no_model: NoModel = False,
    no_memory: Annotated[bool, Option("--no-memory", help="Neither recall nor learn.")] = False,
    **flags: Any,
) -> None:
    """Start a mission from the flags that `run` and `table` share, and the command's `own`."""
    from scout_agent.journal.request import MissionRequest

    request = MissionRequest(
        _message(goal),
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
        strict=strict,
        sources=tuple(source or ()),
        **own,
    )
    deliver(**flags).start(request)


with_shared_flags = with_flags_of(start, deliver)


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


@with_flags_of(deliver)
def resume(id: MissionId, **flags: Any) -> None:
    """Go on with a mission that did not finish."""
    from scout_agent.mission import Mission

    deliver(**flags).go_on(id, Mission.resume)


@with_flags_of(deliver)
def ask(
    id: MissionId,
    text: Annotated[
        str, Argument(metavar="TEXT", help="A question or a change; - reads it from stdin.")
    ],
    docs: Annotated[
        list[str] | None, Option(metavar="PATH", help="Add these files to the thread.")
    ] = None,
    source: Sources = None,
    web: Annotated[bool, Option("--web", help="Add the web to the thread.")] = False,
    strict: Strict = False,
    no_model: NoModel = False,
    **flags: Any,
) -> None:
    """Take a turn in a mission's thread: ask a question, or change the report.

    Sources that you add stay for the thread, and so does a table or text pasted into TEXT.
    "Remember that ..." adds a line to SCOUT.md.

    Example: scout ask last "Make it shorter, and add what it costs"
    """
    from scout_agent.mission import Mission

    added: dict[str, Any] = {
        "docs": docs or (),
        "sources": source or (),
        "web": web,
        "strict": strict,
    }
    message = _message(text)
    deliver(**flags).go_on(
        id,
        lambda id, settings: Mission.ask(id, message, settings, not no_model, **added),
        docs or (),
    )


@with_flags_of(deliver)
def refresh(id: MissionId, no_model: NoModel = False, **flags: Any) -> None:
    """Bring a report up to date, and say what changed."""
    from scout_agent.mission import Mission

    deliver(**flags).go_on(id, lambda id, settings: Mission.refresh(id, settings, not no_model))


def register(app: typer.Typer) -> None:
    for command in (run, resume, ask, refresh):
        app.command()(command)
