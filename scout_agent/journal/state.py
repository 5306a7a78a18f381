"""AgentState: a pure fold over a mission's events."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest, Outline, Step
from scout_agent.report.blocks import Report, sentences_in
from scout_agent.report.evidence import Finding, Note, Source

Status = ev.Ending | Literal["running", "interrupted"]
StepStatus = Literal["pending", "running", "done", "skipped", "dropped", "failed"]


@dataclass
class StepState:
    step: Step
    status: StepStatus = "pending"
    summary: str = ""


@dataclass
class Usage:
    seconds: float = 0
    model_calls: int = 0
    tool_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0


@dataclass
class AgentState:
    id: str = ""
    request: MissionRequest = field(default_factory=lambda: MissionRequest(""))
    started: str = ""
    model: str = ""
    search: str = ""
    memory: str = ""
    currency: str = ""
    status: Status = "running"  # "interrupted" is the reader's to set: only the lock tells
    reason: str = ""
    phases: list[ev.Phase] = field(default_factory=list)  # every phase entered, in order
    recalled: ev.Recalled | None = None
    plan: Literal["open", "proposed", "settled"] = "open"
    makeshift: bool = False
    steps: dict[int, StepState] = field(default_factory=dict)
    replans: list[ev.Replanned] = field(default_factory=list)
    steering: list[str] = field(default_factory=list)
    heard: int = 0  # lines of steering that the Replanner has seen
    sources: dict[int, Source] = field(default_factory=dict)
    read: set[int] = field(default_factory=set)
    unreadable: dict[int, str] = field(default_factory=dict)
    notes: dict[int, Note] = field(default_factory=dict)
    outline: Outline | None = None
    outlined: bool = False  # whether the outline is newer than the last step
    drafts: dict[int, str] = field(default_factory=dict)
    sections: dict[int, ev.SectionChecked] = field(default_factory=dict)
    report: Report | None = None
    critiques: list[ev.Critiqued] = field(default_factory=list)
    reviewed: bool = False  # whether the last critique is newer than the outline
    lessons: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    notices: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    events: int = 0

    @classmethod
    def fold(cls, events: Iterable[ev.Event]) -> Self:
        state = cls()
        for event in events:
            state.apply(event)
        return state

    @property
    def is_version(self) -> bool:
        """Whether its report is a version of the thread's report, not the answer to a question."""
        return bool(self.report) and self.request.kind != "ask"

    @property
    def phase(self) -> ev.Phase | None:
        return self.phases[-1] if self.phases else None

    @property
    def critique(self) -> ev.Critiqued | None:
        """The critic's word on the report that was kept."""
        return next((c for c in reversed(self.critiques) if c.kept), None)

    @property
    def score(self) -> float | None:
        return self.critique.score if self.critique else None

    def steps_with(self, *statuses: StepStatus) -> list[Step]:
        return [entry.step for entry in self.steps.values() if entry.status in statuses]

    def notes_of(self, step: int) -> list[Note]:
        return [note for note in self.notes.values() if note.step == step]

    @property
    def read_afresh(self) -> list[Source]:
        return [self.sources[n] for n in self.read if self.sources[n].origin != "memory"]

    @property
    def has_prose(self) -> bool:
        """Whether any sentence that a model wrote has passed its check."""
        return any(s.verdict for done in self.sections.values() for s in sentences_in(done.blocks))

    def is_written(self, section: int) -> bool:
        return section in self.sections and bool(self.sections[section].blocks)

    def apply(self, event: ev.Event) -> None:
        self.events += 1
        self.usage.seconds = event.at
        match event:
            case ev.MissionStarted():
                self.id, self.request, self.started = event.id, event.request, event.started
                self.model, self.search, self.memory = event.model, event.search, event.memory
                self.currency = event.currency
            case ev.MissionResumed(model):
                self._reopen()
                self.status, self.reason, self.model = "running", "", model
            case ev.PhaseEntered(phase):
                self.phases.append(phase)
            case ev.Recalled():
                self.recalled = event
            case ev.StepPlanned(step):
                self.steps[step.id] = StepState(step)
            case ev.PlanProposed():
                self.plan = "proposed"
            case ev.PlanSettled(makeshift):
                self.plan, self.makeshift = "settled", makeshift
            case ev.Replanned():
                self.replans.append(event)
                self.heard = event.heard
            case ev.Steered(text):
                self.steering.append(text)
            case ev.StepStarted(number):
                self.steps[number].status = "running"
            case ev.StepFinished(number, outcome, summary):
                self.steps[number].status, self.steps[number].summary = outcome, summary
                self.outlined = False
            case ev.ModelCalled():
                self.usage.model_calls += 1
                self.usage.input_tokens += event.input_tokens
                self.usage.output_tokens += event.output_tokens
                self.usage.cost += event.cost
            case ev.ToolCalled():
                self.usage.tool_calls += 1
            case ev.SourceFound(source):
                self.sources[source.id] = source
            case ev.SourceRead(source):
                self.sources[source.id] = source
                self.read.add(source.id)
                self.unreadable.pop(source.id, None)
            case ev.SourceFailed(number, _, reason):
                self.unreadable[number] = reason
            case ev.NoteSaved(note):
                self.notes[note.id] = note
            case ev.Outlined(outline):
                self._keep_unchanged_sections(outline)
                self.outline, self.outlined = outline, bool(outline.sections)
                self.reviewed = False
            case ev.Drafted(section, text, restart):
                self.drafts[section] = ("" if restart else self.drafts.get(section, "")) + text
            case ev.SectionChecked(section):
                self.sections[section] = event
            case ev.ReportWritten(report):
                self.report = report
            case ev.Critiqued():
                self.critiques.append(event)
                self.reviewed = True
            case ev.Learned(lessons, findings):
                self.lessons, self.findings = lessons, findings
            case ev.Noticed(text):
                self.notices.append(text)
            case ev.MissionEnded(status, reason):
                self.status, self.reason = status, reason

    def _reopen(self) -> None:
        """Finished work stays finished, unless all of it came to nothing, as with no network."""
        fruitless = self.status in ("failed", "partial") and not (self.notes and self.read_afresh)
        if fruitless:
            self.unreadable.clear()
        for step in self.steps_with("running", "failed") + self.steps_with("done") * fruitless:
            self.steps[step.id].status = "pending"
        if self.makeshift and not self.steps_with("done"):
            self.plan, self.makeshift, self.steps[1].status = "open", False, "dropped"
        if self.status == "partial" and not self.has_prose:
            self.sections, self.drafts = {}, {}

    def _keep_unchanged_sections(self, outline: Outline) -> None:
        """What was written stays only where the new outline asks for the very same section."""
        before = self.outline.sections if self.outline else ()
        same = {section.id for section in outline.sections if section in before}
        self.sections = {n: checked for n, checked in self.sections.items() if n in same}
        self.drafts = {n: draft for n, draft in self.drafts.items() if n in same}
