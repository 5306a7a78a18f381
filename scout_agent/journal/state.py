"""AgentState: a pure fold over a mission's events."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from scout_agent.journal import events as ev
from scout_agent.journal.plan import OPENING, Clarification, Outline, Rewrite, Step
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.table import TableState
from scout_agent.report.blocks import Heading, Section, flatten, label
from scout_agent.report.evidence import Finding, Note, Source
from scout_agent.report.report import Report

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
    ordered: tuple[Step, ...] = ()  # steps that a turn or a round calls for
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

    round: int = 1
    outline: Outline | None = None
    rewrites: dict[int, str] = field(default_factory=dict)  # this round's, by section
    earlier: dict[int, Section] = field(default_factory=dict)  # the sections being rewritten
    drafts: dict[int, str] = field(default_factory=dict)
    drafted: dict[int, ev.DraftEnded] = field(default_factory=dict)
    sections: dict[int, ev.SectionChecked] = field(default_factory=dict)
    report: Report | None = None
    published: int = 0  # the round of that report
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
        """The critic's word on the report that was kept."""
        return next((c for c in reversed(self.critiques) if c.kept), None)

    @property
    def score(self) -> float | None:
        return self.critique.score if self.critique else None

    @property
    def checklist(self) -> list[str]:
        """What an expert's answer must cover."""
        steps = self.steps_with("pending", "running", "done", "failed")
        return list(dict.fromkeys(point for step in steps for point in step.covers))

    @property
    def read_afresh(self) -> list[Source]:
        return [self.sources[n] for n in self.read if self.sources[n].origin != "memory"]

    def steps_with(self, *statuses: StepStatus) -> list[Step]:
        return [entry.step for entry in self.steps.values() if entry.status in statuses]

    def notes_of(self, step: int) -> list[Note]:
        return [note for note in self.notes.values() if note.step == step]

    @property
    def has_prose(self) -> bool:
        """Whether anything that a model has asserted has passed its check."""
        sections = [checked.content for checked in self.sections.values()]
        blocks = (b for b in flatten([*sections, *self.earlier.values()]) if b.kind != "quote")
        return any(s.verdict for b in blocks if not isinstance(b, Heading) for s in b.statements)

    def is_written(self, section: int) -> bool:
        """Whether any of it has passed, be it only the word that nothing was found."""
        if not (checked := self.sections.get(section)) or not checked.content.blocks:
            return False
        return not checked.removed or any(s.verdict for s in checked.content.statements)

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
                self._reopen_writing()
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
                self._begin_turn(event)

    def _apply_to_steps(self, event: ev.Event) -> None:
        match event:
            case ev.StepPlanned(step):
                self.steps[step.id] = StepState(step)
            case ev.StepStarted(number):
                self.steps[number].status = "running"
            case ev.StepFinished(number, outcome, summary):
                self.steps[number].status, self.steps[number].summary = outcome, summary
                if outcome == "done":
                    self.unreviewed.append(number)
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
            case ev.RoundStarted(number, rewrites, steps):
                self.round, self.ordered = number, steps
                self._send_back(rewrites)
            case ev.Outlined(outline):
                self._keep_unchanged_sections(outline)
                self.outline = outline
            case ev.Drafted(section, text, restart):
                self.drafts[section] = ("" if restart else self.drafts.get(section, "")) + text
            case ev.DraftEnded(section):
                self.drafted[section] = event
            case ev.SectionChecked(section):
                self.sections[section] = event
            case ev.ReportWritten(report, number):
                self.report, self.published = report, number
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
        self.sources = {source.id: source for source in event.sources}
        self.read = set(self.sources)
        self.notes = {note.id: note for note in event.notes}
        statements = (
            [s for part in event.report.sections for s in part.statements] if event.report else []
        )
        cited = (number for statement in statements for number in statement.notes)
        self.last_note = max([*self.notes, *cited], default=0)

    def _begin_turn(self, turn: ev.TurnPlanned) -> None:
        self.turn, self.outline, self.ordered = turn, turn.outline, turn.steps
        self.plan, self.frame = "settled", ev.PlanFramed(turn.outline.title, turn.language)
        self.dropped.update(turn.dropped)
        if turn.is_change and self.inherited and (report := self.inherited.report):
            wanted = {str(section.id) for section in turn.outline.sections}
            for section in report.body:
                if section.id == str(OPENING):
                    section = replace(section, heading=label(report.title))
                if section.id in wanted:
                    self.sections[int(section.id)] = ev.SectionChecked(int(section.id), section)
        self._send_back(turn.rewrites)

    def _send_back(self, rewrites: tuple[Rewrite, ...]) -> None:
        self.rewrites = {rewrite.section: rewrite.instruction for rewrite in rewrites}
        for number in self.rewrites:
            if number in self.sections:
                self.earlier[number] = self.sections[number].content
            self._forget_section(number)

    def _forget_section(self, number: int) -> None:
        self.sections.pop(number, None)
        self.drafts.pop(number, None)
        self.drafted.pop(number, None)

    def _keep_unchanged_sections(self, outline: Outline) -> None:
        """What was written stays only where the new outline asks for the very same section."""
        for section in self.outline.sections if self.outline else ():
            if section not in outline.sections:
                self._forget_section(section.id)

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

    def _reopen_writing(self) -> None:
        """A draft that was not judged is kept for its check. One that failed it is written anew."""
        if self.status == "partial":
            self.published = 0
        has_new_research = self.plan == "open" or self.steps_with("pending")
        if has_new_research and self.rewrites:
            for number in self.rewrites:
                self._forget_section(number)
        elif has_new_research:
            self.outline, self.sections, self.drafts, self.drafted = None, {}, {}, {}
            self.published = 0
        has_prose = self.has_prose
        for number, checked in list(self.sections.items()):
            if number in self.drafted and self.drafted[number].is_cut:
                self._forget_section(number)
            elif checked.failure:
                del self.sections[number]
            elif self.status == "partial" and not (has_prose and self.is_written(number)):
                self._forget_section(number)
