"""The typed events of a mission. They carry facts; the front ends word and colour them."""

import json
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from scout_agent.journal.request import MissionRequest, Outline, Step
from scout_agent.report.blocks import Block, Removed, Report
from scout_agent.report.evidence import Finding, Note, Source

FORMAT = 1
Phase = Literal["recall", "plan", "research", "write", "critique", "learn"]
Ending = Literal["done", "partial", "failed", "stopped"]


@dataclass(frozen=True)
class Event:
    at: float = field(default=0, kw_only=True)  # seconds of mission time, set by the journal


@dataclass(frozen=True)
class MissionStarted(Event):
    id: str
    request: MissionRequest
    started: str  # ISO time in UTC
    model: str  # empty without a model
    search: str
    memory: str
    currency: str = ""
    format: int = FORMAT


@dataclass(frozen=True)
class MissionResumed(Event):
    model: str


@dataclass(frozen=True)
class PhaseEntered(Event):
    phase: Phase


@dataclass(frozen=True)
class Indexing(Event):
    """Local documents are being read."""

    done: int
    total: int


@dataclass(frozen=True)
class Recalled(Event):
    lessons: tuple[str, ...]
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class StepPlanned(Event):
    """A new step, or a pending one reworded."""

    step: Step


@dataclass(frozen=True)
class PlanProposed(Event):
    """The mission waits for the user to approve the plan."""


@dataclass(frozen=True)
class PlanSettled(Event):
    """The first plan is complete and, if it was under review, approved."""

    makeshift: bool = False  # the Planner failed, and the goal stands in for a plan


@dataclass(frozen=True)
class Replanned(Event):
    """The steps that it adds or drops come as events of their own."""

    decision: Literal["continue", "revise", "finish"]
    reason: str = ""
    heard: int = 0  # how many lines of steering it had seen


@dataclass(frozen=True)
class Steered(Event):
    text: str


@dataclass(frozen=True)
class StepStarted(Event):
    step: int


@dataclass(frozen=True)
class StepFinished(Event):
    step: int
    outcome: Literal["done", "skipped", "dropped", "failed"]
    summary: str = ""


@dataclass(frozen=True)
class Thought(Event):
    """A piece of the model's reasoning; pieces with one `call` belong together."""

    call: int
    role: str
    step: int | None
    text: str


@dataclass(frozen=True)
class ModelCalled(Event):
    role: str
    step: int | None
    input_tokens: int
    output_tokens: int
    cost: float
    seconds: float


@dataclass(frozen=True)
class Waiting(Event):
    """A retry or a rate limit holds a call back."""

    service: str
    reason: str
    seconds: float


@dataclass(frozen=True)
class ToolCalled(Event):
    call: int
    step: int
    tool: str
    subject: str  # the query, address, expression or claim


@dataclass(frozen=True)
class ToolReturned(Event):
    call: int
    ok: bool
    summary: str  # a few words
    detail: str = ""  # the start of what the model was shown


@dataclass(frozen=True)
class SourceFound(Event):
    """An address that may now be opened."""

    source: Source


@dataclass(frozen=True)
class SourceRead(Event):
    """Its text is stored beside the journal."""

    source: Source
    step: int
    chars: int


@dataclass(frozen=True)
class SourceFailed(Event):
    source: int
    step: int
    reason: str


@dataclass(frozen=True)
class NoteSaved(Event):
    note: Note


@dataclass(frozen=True)
class Outlined(Event):
    outline: Outline


@dataclass(frozen=True)
class Drafted(Event):
    """A piece of unchecked Markdown; `restart` throws away what the section held."""

    section: int
    text: str
    restart: bool = False


@dataclass(frozen=True)
class SectionChecked(Event):
    section: int
    blocks: tuple[Block, ...]
    removed: tuple[Removed, ...] = ()
    failure: str = ""  # why nothing was written


@dataclass(frozen=True)
class ReportWritten(Event):
    """The report as it now stands; a later one replaces it."""

    report: Report


@dataclass(frozen=True)
class Critiqued(Event):
    """`kept` is false for a revision that scored worse and was dropped."""

    score: float
    gaps: tuple[str, ...] = ()
    kept: bool = True
    steps: tuple[Step, ...] = ()  # the gaps as research, should the score be too low


@dataclass(frozen=True)
class Learned(Event):
    lessons: tuple[str, ...]
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Noticed(Event):
    """Something was skipped, cut, merged, given up on or downgraded, and the mission goes on."""

    text: str
    changes_answer: bool = False  # it could; so the report says it too, and is partial
    resumable: bool = False  # `scout resume` tries again, and notices it again if it must


@dataclass(frozen=True)
class MissionEnded(Event):
    status: Ending
    reason: str = ""


KINDS = {kind.__name__: kind for kind in Event.__subclasses__()}


@cache
def _adapter(name: str) -> TypeAdapter[Event]:
    return TypeAdapter(KINDS[name])


def to_json(event: Event) -> str:
    name = type(event).__name__
    fields: dict[str, Any] = _adapter(name).dump_python(event)
    return json.dumps({"event": name, **fields}, ensure_ascii=False, separators=(",", ":"))


def from_json(line: str | bytes) -> Event:
    """Raises ValueError for anything that is not an event."""
    try:
        fields = json.loads(line)
        if "brief" in fields:
            fields["request"] = fields.pop("brief")
        return _adapter(fields["event"]).validate_python(fields)
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError("not an event") from error
