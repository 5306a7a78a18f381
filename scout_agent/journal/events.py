"""The typed events of a mission. They carry facts; the front ends word and colour them.

An event is stored under its tag, so a class can be renamed. Its fields' names are stored too, and
tests/fixtures/format-3.json pins them.
"""

import json
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Literal

from pydantic import TypeAdapter

from scout_agent.journal.plan import Clarification, Exchange, Objection, Step
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.table import Cell, Row, TablePlan
from scout_agent.report.blocks import Removed, Statement
from scout_agent.report.edits import Edit
from scout_agent.report.evidence import Finding, Note, Source
from scout_agent.report.report import Report

FORMAT = 3
Phase = Literal["recall", "plan", "research", "write", "critique", "edit", "learn"]
Ending = Literal["done", "partial", "failed", "stopped"]


_TAGGED: dict[str, type["Event"]] = {}


@dataclass(frozen=True)
class Event:
    tag: ClassVar[str]
    at: float = field(default=0, kw_only=True)  # seconds of mission time, set by the journal

    def __init_subclass__(cls, tag: str) -> None:
        cls.tag = tag
        _TAGGED[tag] = cls


@dataclass(frozen=True)
class MissionStarted(Event, tag="MissionStarted"):
    id: str
    request: MissionRequest
    started: str  # ISO time in UTC
    model: str  # empty without a model
    search: str
    memory: str
    currency: str = ""
    format: int = FORMAT
    is_private: bool = False  # it is given private sources, or goes on from a thread that was


@dataclass(frozen=True)
class TurnPlaced(MissionStarted, tag="TurnPlaced"):
    """The thread went on while the turn waited or was stopped, so it begins anew from there."""


@dataclass(frozen=True)
class MissionResumed(Event, tag="MissionResumed"):
    model: str


@dataclass(frozen=True)
class PhaseEntered(Event, tag="PhaseEntered"):
    phase: Phase


@dataclass(frozen=True)
class Indexing(Event, tag="Indexing"):
    """Local documents are being read."""

    done: int
    total: int


@dataclass(frozen=True)
class ReadingPictures(Event, tag="ReadingPictures"):
    """Pictures of text are being read."""

    done: int
    total: int


@dataclass(frozen=True)
class Recalled(Event, tag="Recalled"):
    lessons: tuple[str, ...]
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class StepPlanned(Event, tag="StepPlanned"):
    """A new step, or a pending one reworded."""

    step: Step


@dataclass(frozen=True)
class PlanFramed(Event, tag="PlanFramed"):
    """What the Planner says of the whole report."""

    title: str = ""
    language: str = ""  # a BCP 47 tag
    assumption: str = ""  # how it read a goal that could be read in several ways


@dataclass(frozen=True)
class PlanProposed(Event, tag="PlanProposed"):
    """The mission waits for the user to approve the plan."""

    questions: tuple[Clarification, ...] = ()


@dataclass(frozen=True)
class PlanReopened(Event, tag="PlanReopened"):
    """The user has answered the proposed plan with a remark, and it is made again."""

    remark: str


@dataclass(frozen=True)
class PlanSettled(Event, tag="PlanSettled"):
    """The first plan is complete and, if it was under review, approved."""

    makeshift: bool = False  # the Planner failed, and the goal stands in for a plan


@dataclass(frozen=True)
class Replanned(Event, tag="Replanned"):
    """The steps that it adds or drops come as events of their own."""

    decision: Literal["continue", "revise"]
    reason: str = ""
    heard: int = 0  # how many lines of steering it had seen


@dataclass(frozen=True)
class Steered(Event, tag="Steered"):
    text: str


@dataclass(frozen=True)
class StepStarted(Event, tag="StepStarted"):
    step: int


@dataclass(frozen=True)
class StepFinished(Event, tag="StepFinished"):
    step: int
    outcome: Literal["done", "skipped", "dropped", "failed"]
    summary: str = ""
    answer: str = ""  # in a few words, for the queries of steps that have waited for it


@dataclass(frozen=True)
class Thought(Event, tag="Thought"):
    """A piece of the model's reasoning; pieces with one `call` belong together."""

    call: int
    role: str
    step: int | None
    text: str


@dataclass(frozen=True)
class ModelCalled(Event, tag="ModelCalled"):
    role: str
    step: int | None
    input_tokens: int
    output_tokens: int
    cost: float
    seconds: float


@dataclass(frozen=True)
class Waiting(Event, tag="Waiting"):
    """A retry or a rate limit holds a call back."""

    service: str
    reason: str
    seconds: float


@dataclass(frozen=True)
class ToolCalled(Event, tag="ToolCalled"):
    call: int
    step: int
    tool: str
    subject: str  # the query, address, formula or labels


@dataclass(frozen=True)
class ToolReturned(Event, tag="ToolReturned"):
    call: int
    ok: bool
    summary: str  # a few words
    detail: str = ""  # the start of what the model was shown


@dataclass(frozen=True)
class SourceFound(Event, tag="SourceFound"):
    """An address that may now be opened."""

    source: Source


@dataclass(frozen=True)
class SourceRead(Event, tag="SourceRead"):
    """Its text is stored beside the journal."""

    source: Source
    step: int
    chars: int
    unread: tuple[str, ...] = ()  # parts of it that could not be read


@dataclass(frozen=True)
class SourceFailed(Event, tag="SourceFailed"):
    source: int
    step: int
    reason: str


@dataclass(frozen=True)
class NoteSaved(Event, tag="NoteSaved"):
    note: Note


@dataclass(frozen=True)
class NoteWithdrawn(Event, tag="NoteWithdrawn"):
    """Its page no longer says so, or the user has dropped its source."""

    note: int


@dataclass(frozen=True)
class Inherited(Event, tag="Inherited"):
    """What a turn takes over from its thread. Sources and notes keep their numbers."""

    topic: str  # the thread's first goal
    exchanges: tuple[Exchange, ...]
    report: Report | None  # the current version
    sources: tuple[Source, ...]
    notes: tuple[Note, ...]
    dropped: tuple[int, ...] = ()  # sources that may no longer be cited


@dataclass(frozen=True)
class TurnPlanned(Event, tag="TurnPlanned"):
    """What a turn comes to. Its answer or its edits follow as events of their own."""

    question: str  # the user's words, with "that" and "the second one" resolved
    is_change: bool
    steps: tuple[Step, ...] = ()
    dropped: tuple[int, ...] = ()
    language: str = ""
    is_rewrite: bool = False  # the whole report is written anew


@dataclass(frozen=True)
class Drafted(Event, tag="Drafted"):
    """A piece of unchecked Markdown; `restart` throws away the draft so far."""

    text: str
    restart: bool = False


@dataclass(frozen=True)
class DraftEnded(Event, tag="DraftEnded"):
    failure: str = ""  # why it is not whole; a resumed mission writes it again


@dataclass(frozen=True)
class Judged(Event, tag="Judged"):
    """Statements with their verdicts and evidence, each under the id that it has in the draft."""

    statements: tuple[Statement, ...]
    is_credulous: bool = False  # the judge has vouched for a false statement from memory


@dataclass(frozen=True)
class Edited(Event, tag="Edited"):
    """The places of its edits are those of the draft as it stood."""

    purpose: Literal["change", "mend", "warn"]
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class TableChosen(Event, tag="TableChosen"):
    """The Planner has found the goal to ask for a table, and that workflow takes over."""


@dataclass(frozen=True)
class TablePlanned(Event, tag="TablePlanned"):
    """A later one replaces it."""

    plan: TablePlan


@dataclass(frozen=True)
class HeadingsJudged(Event, tag="HeadingsJudged"):
    """Of the title and headers that a model has proposed for a table."""

    passed: tuple[str, ...]
    removed: tuple[Removed, ...] = ()


@dataclass(frozen=True)
class RowsListed(Event, tag="RowsListed"):
    """All of the table's rows as they now stand."""

    rows: tuple[Row, ...]
    is_final: bool = True  # no more are being looked for
    coverage: str = ""  # whether a list that was found is likely complete
    removed: tuple[Removed, ...] = ()


@dataclass(frozen=True)
class CellsFilled(Event, tag="CellsFilled"):
    """Cells of one row. They come once as they were extracted, and again when they are judged."""

    row: int
    cells: tuple[Cell, ...]
    removed: tuple[Removed, ...] = ()


@dataclass(frozen=True)
class ReportWritten(Event, tag="ReportWritten"):
    """The report as it now stands; a later one replaces it."""

    report: Report


@dataclass(frozen=True)
class Critiqued(Event, tag="Critiqued"):
    """The first is of the draft. Where that found errors, a second is of the mended draft."""

    score: float
    gaps: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()  # the gaps as research, should the score be too low
    objections: tuple[Objection, ...] = ()


@dataclass(frozen=True)
class Learned(Event, tag="Learned"):
    lessons: tuple[str, ...]
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Noticed(Event, tag="Noticed"):
    """Something was skipped, cut, merged, given up on or downgraded, and the mission goes on."""

    text: str
    changes_answer: bool = False  # it could; so the report says it too, and is partial
    resumable: bool = False  # `scout resume` tries again, and notices it again if it must


@dataclass(frozen=True)
class MissionEnded(Event, tag="MissionEnded"):
    status: Ending
    reason: str = ""


@cache
def _adapter(tag: str) -> TypeAdapter[Event]:
    return TypeAdapter(_TAGGED[tag])


def to_json(event: Event) -> str:
    fields: dict[str, Any] = _adapter(event.tag).dump_python(event)
    return json.dumps({"event": event.tag, **fields}, ensure_ascii=False, separators=(",", ":"))


def from_fields(fields: dict[str, Any]) -> Event:
    """Raises ValueError, KeyError or TypeError for anything that is not an event."""
    return _adapter(fields["event"]).validate_python(fields)
