"""AgentState: a pure fold over a mission's events."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from scout_agent.journal import events as ev
from scout_agent.journal.plan import Clarification, Step
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.table import TableState
from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Finding, Note, Source
from scout_agent.report.report import Report

Status = ev.Ending | Literal["running", "interrupted"]
StepStatus = Literal["pending", "running", "done", "skipped", "dropped", "failed"]


@dataclass
class StepState:
    step: Step
    status: StepStatus = "pending"
    summary: str = ""
    answer: str = ""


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
    notices: list[ev.Noticed] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    events: int = 0
    is_private: bool = False  # its thread has had a private source

    recalled: ev.Recalled | None = None
    inherited: ev.Inherited | None = None
    turn: ev.TurnPlanned | None = None
    frame: ev.PlanFramed = field(default_factory=ev.PlanFramed)
    plan: Literal["open", "proposed", "settled"] = "open"
    questions: tuple[Clarification, ...] = ()
    makeshift: bool = False
    steps: dict[int, StepState] = field(default_factory=dict)
    replans: list[ev.Replanned] = field(default_factory=list)
    unreviewed: list[int] = field(default_factory=list)  # steps ended since the last replanning
    steering: list[str] = field(default_factory=list)
    heard: int = 0  # lines of steering that a plan has taken in

    sources: dict[int, Source] = field(default_factory=dict)
    read: set[int] = field(default_factory=set)
    partly_read: dict[int, tuple[str, ...]] = field(default_factory=dict)
    unreadable: dict[int, str] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)  # sources that may no longer be cited
    notes: dict[int, Note] = field(default_factory=dict)
    last_note: int = 0

    is_table: bool = False  # it researches a table, which a question about one does not
    table: TableState = field(default_factory=TableState)

    draft: str = ""
    draft_ending: ev.DraftEnded | None = None
    is_draft_outdated: bool = False  # research has gone on since
    rulings: dict[str, Statement] = field(default_factory=dict)
    is_judge_credulous: bool = False
    edits: list[ev.Edited] = field(default_factory=list)
    report: Report | None = None
    critiques: list[ev.Critiqued] = field(default_factory=list)
    lessons: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @classmethod
    def fold(cls, events: Iterable[ev.Event]) -> Self:
        state = cls()
        for event in events:
            state.apply(event)
        return state

    @property
    def thread(self) -> str:
        return self.request.thread or self.request.parent or self.id

    @property
    def is_version(self) -> bool:
        """Whether its report is a version of the thread's report, not the answer to a question."""
        is_answer = self.request.kind == "ask" and not (self.turn and self.turn.is_change)
        return bool(self.report) and (self.is_table or not is_answer)

    @property
    def language(self) -> str:
        return self.frame.language or self.request.language

    @property
    def phase(self) -> ev.Phase | None:
        return self.phases[-1] if self.phases else None

    @property
    def critique(self) -> ev.Critiqued | None:
        return self.critiques[-1] if self.critiques else None

    @property
    def score(self) -> float | None:
        return self.critique.score if self.critique else None

    @property
    def read_afresh(self) -> list[Source]:
        read = (self.sources[number] for number in self.read)
        return [s for s in read if s.origin != "memory" and not s.is_users_message]

    def steps_with(self, *statuses: StepStatus) -> list[Step]:
        return [entry.step for entry in self.steps.values() if entry.status in statuses]

    def notes_of(self, step: int) -> list[Note]:
        return [note for note in self.notes.values() if note.step == step]

    @property
    def is_revision(self) -> bool:
        """Whether it makes the next version of its thread's report out of the current one."""
        return self.request.kind == "refresh" or bool(self.turn and self.turn.is_change)

    def has_edits_to(self, purpose: str) -> bool:
        return any(edited.purpose == purpose for edited in self.edits)

    def apply(self, event: ev.Event) -> None:
        if isinstance(event, ev.TurnPlaced):
            anew = AgentState(usage=self.usage, events=self.events, steering=self.steering)
            vars(self).update(vars(anew))
        self.events += 1
        self.usage.seconds = event.at
        self._apply_to_mission(event)
        self._apply_to_plan(event)
        self._apply_to_steps(event)
        self._apply_to_evidence(event)
        self._apply_to_report(event)
        self._apply_to_table(event)

    def _apply_to_mission(self, event: ev.Event) -> None:
        match event:
            case ev.MissionStarted():
                self.id, self.request, self.started = event.id, event.request, event.started
                self.model, self.search, self.memory = event.model, event.search, event.memory
                self.currency, self.is_private = event.currency, event.is_private
            case ev.MissionResumed(model):
                self._reopen_research()
                self.edits = [edited for edited in self.edits if edited.purpose != "warn"]
                self.notices = [notice for notice in self.notices if not notice.resumable]
                self.status, self.reason, self.model = "running", "", model
            case ev.PhaseEntered(phase):
                self.phases.append(phase)
            case ev.ModelCalled():
                self.usage.model_calls += 1
                self.usage.input_tokens += event.input_tokens
                self.usage.output_tokens += event.output_tokens
                self.usage.cost += event.cost
            case ev.ToolCalled():
                self.usage.tool_calls += 1
            case ev.Learned(lessons, findings):
                self.lessons, self.findings = lessons, findings
            case ev.Noticed():
                self.notices.append(event)
            case ev.MissionEnded(status, reason):
                self.status, self.reason = status, reason

    def _apply_to_plan(self, event: ev.Event) -> None:
        match event:
            case ev.Recalled():
                self.recalled = event
            case ev.PlanFramed():
                self.frame = event
            case ev.PlanProposed(questions):
                self.plan, self.questions = "proposed", questions
            case ev.PlanReopened(remark):
                self.plan, self.questions, self.steps = "open", (), {}
                self.steering.append(remark)
                self.heard = len(self.steering)
            case ev.PlanSettled(makeshift):
                self.plan, self.makeshift = "settled", makeshift
            case ev.Steered(text):
                self.steering.append(text)
            case ev.TurnPlanned():
                self.turn, self.plan = event, "settled"
                self.frame = ev.PlanFramed(language=event.language)
                self.dropped.update(event.dropped)

    def _apply_to_steps(self, event: ev.Event) -> None:
        match event:
            case ev.StepPlanned(step):
                self.steps[step.id] = StepState(step)
            case ev.StepStarted(number):
                self.steps[number].status = "running"
            case ev.StepFinished(number, outcome, summary, answer):
                step = self.steps[number].step
                self.steps[number] = StepState(step, outcome, summary, answer)
                if outcome == "done":
                    self.unreviewed.append(number)
                    self.is_draft_outdated |= step.origin != "critic"
            case ev.Replanned():
                self.replans.append(event)
                self.heard, self.unreviewed = event.heard, []

    def _apply_to_evidence(self, event: ev.Event) -> None:
        match event:
            case ev.SourceFound(source):
                self.sources[source.id] = source
                self.is_private |= source.is_private
            case ev.SourceRead(source):
                self.sources[source.id] = source
                self.read.add(source.id)
                self.partly_read[source.id] = event.unread
                self.unreadable.pop(source.id, None)
            case ev.SourceFailed(number, _, reason):
                self.unreadable[number] = reason
            case ev.NoteSaved(note):
                self.notes[note.id] = note
                self.last_note = max(self.last_note, note.id)
            case ev.NoteWithdrawn(number):
                del self.notes[number]
            case ev.Inherited():
                self._inherit(event)

    def _apply_to_report(self, event: ev.Event) -> None:
        match event:
            case ev.Drafted(text, restart=True):
                self.draft, self.draft_ending, self.edits, self.critiques = text, None, [], []
            case ev.Drafted(text):
                self.draft += text
            case ev.DraftEnded():
                self.draft_ending, self.is_draft_outdated = event, False
            case ev.Judged(statements, is_credulous):
                self.rulings |= {statement.id: statement for statement in statements}
                self.is_judge_credulous |= is_credulous
            case ev.Edited():
                self.edits.append(event)
            case ev.ReportWritten(report):
                self.report = report
            case ev.Critiqued():
                self.critiques.append(event)

    def _apply_to_table(self, event: ev.Event) -> None:
        table = self.table
        match event:
            case ev.MissionStarted(request=request):
                is_refresh = request.kind == "refresh" and request.follows_table
                self.is_table = request.kind == "table" or is_refresh
            case ev.TableChosen():
                self.is_table = True
            case ev.TablePlanned(plan):
                self.is_table, table.plan = True, plan
                self.frame = ev.PlanFramed(plan.title, plan.language)
            case ev.PlanReopened():
                self.table = TableState()
            case ev.HeadingsJudged(passed, removed):
                table.pass_headings(passed)
                table.removed += removed
            case ev.RowsListed(rows, is_final, coverage, removed):
                table.list_rows(rows)
                table.is_listed, table.coverage = is_final, coverage
                table.removed += removed
            case ev.CellsFilled(row, cells, removed):
                table.cells |= {(row, cell.column): cell for cell in cells}
                table.removed += removed

    def _inherit(self, event: ev.Inherited) -> None:
        self.inherited, self.dropped = event, set(event.dropped)
        self.sources.update({source.id: source for source in event.sources})
        self.read = set(self.sources)
        self.notes = {note.id: note for note in event.notes}
        self.last_note = max(self.notes, default=0)

    def _reopen_research(self) -> None:
        """Finished work stays finished, unless all of it came to nothing, as with no network."""
        again = self.steps_with("running", "failed")
        if self.status in ("failed", "partial") and not (self.notes and self.read_afresh):
            self.unreadable.clear()
            again += self.steps_with("done")
        for step in again:
            self.steps[step.id].status = "pending"
        if self.makeshift and not self.steps_with("done"):
            self.plan, self.makeshift, self.steps[1].status = "open", False, "dropped"
