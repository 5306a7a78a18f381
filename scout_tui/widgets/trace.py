"""The trace: a line for each thought, tool call and turn of events, with its details folded."""

from dataclasses import dataclass
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import statements_in
from scout_agent.text.wording import count
from scout_tui.look import (
    ACCENT,
    BAD,
    BLANK,
    FAINT,
    GOOD,
    MUTED,
    RULE,
    SECOND,
    SIGNS,
    WARN,
    dotted,
    fit,
    hang,
    ink,
    keys,
    spread,
)
from scout_tui.widgets.rows import Rows

TOOLS = {
    "web_search": "search",
    "fetch_page": "fetch",
    "wikipedia": "wiki",
    "calculator": "calc",
    "save_note": "note",
    "memory_search": "recall",
}
TONES = {
    **dict.fromkeys(("think", "read", "index"), MUTED),
    **dict.fromkeys(("plan", "replan", "critic", "learn", "you"), SECOND),
    **dict.fromkeys(("wait", "notice"), WARN),
    **dict.fromkeys(("note", "check"), GOOD),
}
PENDING = ink(("…", ACCENT))


@dataclass(eq=False)
class Entry:
    tag: str  # empty for the rule that opens a phase
    text: Content
    result: Content = BLANK
    detail: str = ""
    step: int | None = None
    at: float = 0
    is_open: bool = False


class Trace(Rows[Entry]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "fold", "Details", tooltip="Fold or unfold this line"),
        Binding("f", "filter", "Filter", tooltip="Show one step at a time"),
    ]
    follows = True

    def __init__(self) -> None:
        super().__init__("Trace", "Thoughts, searches and notes appear here.", id="trace")
        self.step: int | None = None
        self.clear()

    def clear(self) -> None:
        self.entries: list[Entry] = []
        self.calls: dict[int, Entry] = {}  # the tool calls that have not returned
        self._thoughts: dict[tuple[str, int | None], Entry] = {}  # by role and step

    def add(self, event: ev.Event, state: AgentState) -> None:
        """Take in an event that `state` has applied; `sync` then shows it."""
        match event:
            case ev.Thought(_, role, step, text):
                if (role, step) not in self._thoughts:
                    thought = Entry("think", BLANK, PENDING, step=step)
                    self._thoughts[role, step] = self._append(thought, event)
                self._thoughts[role, step].detail += text
                self.redraw(self._thoughts[role, step])
            case ev.ModelCalled(role, step) if (role, step) in self._thoughts:
                thought = self._thoughts.pop((role, step))
                thought.result = BLANK
                self.redraw(thought)
            case ev.ToolCalled(call, step, tool, subject):
                self.calls[call] = Entry(TOOLS.get(tool, "tool"), ink(subject), PENDING, step=step)
                self.calls[call].at = event.at
                if tool != "save_note":  # the note itself is the better line
                    self._append(self.calls[call], event)
            case ev.ToolReturned(call, ok, summary, detail) if entry := self.calls.pop(call, None):
                entry.result = ink((summary, MUTED) if ok else (f"✗ {summary}", BAD))
                entry.detail, entry.is_open = detail, not ok
                self.redraw(entry)
                if entry.tag == "note" and not ok:
                    self._append(entry, event)
            case _ if entry := _entry(event, state):
                self._append(entry, event)
        if isinstance(event, ev.MissionEnded | ev.MissionResumed):
            for unfinished in (*self.calls.values(), *self._thoughts.values()):
                unfinished.result = ink(("cut short", MUTED))
                self.redraw(unfinished)
            self.calls, self._thoughts = {}, {}

    def _append(self, entry: Entry, event: ev.Event) -> Entry:
        entry.at = event.at
        self.entries.append(entry)
        return entry

    def sync(self) -> None:
        everything = self.step is None
        self.show(self.entries if everything else [e for e in self.entries if e.step == self.step])
        self.retitle(ink("Trace" if everything else f"Trace · step {self.step}"))

    def filter(self, step: int | None) -> None:
        self.step, self.following = step, True
        self.sync()

    def on_rows_moved(self) -> None:
        self.border_subtitle = "" if self.following else keys(("end", "follow"))

    def action_filter(self) -> None:
        later = (e.step for e in self.entries if e.step and e.step > (self.step or 0))
        self.filter(min(later, default=None))

    def action_fold(self) -> None:
        if entry := self.current:
            entry.is_open = not entry.is_open
            self.redraw(entry)
            self.select(self.cursor)

    def action_choose(self) -> None:
        self.action_fold()

    def draw(self, item: Entry, width: int) -> list[Content]:
        clock = ink((f"{item.at:5.1f} " if item.at < 1000 else f"{item.at:5.0f} ", FAINT))
        if not item.tag:
            return [ink(clock, ("── ", RULE), item.text, (" " + "─" * width, RULE)).truncate(width)]
        tag = (f"{item.tag:<7}", TONES.get(item.tag, ACCENT))
        lead = ink(clock, (f"{item.step or '':>2} ", MUTED), tag)
        thought = item.tag == "think"
        words, room = item.detail.strip(), max(width - lead.cell_length - 4, 1)
        if item.result is PENDING and not item.is_open and len(words) > room:
            words = f"…{words[-room:]}"  # a thought in progress shows its newest words
        text = ink((words, f"italic {MUTED}")) if thought else item.text
        if not item.is_open:
            return [spread(ink(lead, text), item.result.truncate(width // 2, ellipsis=True), width)]
        lines = hang(lead, ink(text, "  ", item.result), width)
        if item.detail and not thought and item.detail not in item.result.plain:
            gutter = ink(fit(BLANK, lead.cell_length), ("│ ", RULE))
            lines += hang(gutter, ink((words, MUTED)), width, gutter)
        return lines


def _entry(event: ev.Event, state: AgentState) -> Entry | None:
    match event:
        case ev.PhaseEntered(phase):
            return Entry("", ink((phase.title(), "bold")))
        case ev.MissionResumed():
            return Entry("", ink(("Resumed", "bold")))
        case ev.MissionEnded(status):
            sign, tone = SIGNS[status]
            return Entry("", ink((f"{sign} {status.title()}", f"bold {tone}")))
        case ev.Recalled(lessons, findings) if lessons or findings:
            return _remembered("recall", lessons, [finding.claim for finding in findings])
        case ev.Learned(lessons, findings):
            return _remembered("learn", lessons, [finding.claim for finding in findings])
        case ev.StepPlanned(step):
            return Entry("plan", ink(step.question), detail="\n".join(step.queries), step=step.id)
        case ev.StepFinished(step, outcome, summary):
            sign, tone = SIGNS[outcome]
            return Entry("step", ink((f"{sign} {outcome}", tone), "  ", summary), step=step)
        case ev.Replanned(decision, reason):
            return Entry("replan", ink((decision, "bold"), "  ", reason))
        case ev.Steered(text):
            return Entry("you", ink((text, "bold")), is_open=True)
        case ev.SourceRead(source, step, chars):
            size = ink((f"{chars:,} chars", MUTED))
            return Entry("read", dotted(source.site, (source.title, MUTED)), size, source.url, step)
        case ev.SourceFailed(number, step, reason):
            source = state.sources[number]
            return Entry("read", ink(source.site), ink((f"✗ {reason}", BAD)), source.url, step)
        case ev.NoteSaved(note):
            quotes = (f"“{q.text}” {state.sources[q.source].site}" for q in note.quotes)
            detail = "\n".join((note.calculation, *quotes))
            return Entry("note", ink(note.claim), detail=detail, step=note.step)
        case ev.Outlined(outline) if outline.sections:
            headings = "\n".join(section.heading for section in outline.sections)
            size = ink((count(len(outline.sections), "section"), MUTED))
            return Entry("write", ink(outline.title or "The outline"), size, headings)
        case ev.SectionChecked(number, blocks, removed, failure):
            sections = state.outline.sections if state.outline else ()
            heading = next((s.heading for s in sections if s.id == number), "") or "The answer"
            claims = sum(bool(sentence.verdict) for sentence in statements_in(blocks))
            kept = (f"✗ {failure}", BAD) if failure else (f"{count(claims, 'claim')} kept", MUTED)
            result = dotted(kept, (f"{len(removed)} removed" if removed else "", WARN))
            cuts = "\n".join(f"{cut.text} ({cut.reason})" for cut in removed)
            return Entry("check", ink(heading), result, cuts, is_open=bool(removed or failure))
        case ev.Critiqued(score, gaps):
            fate = "" if event.kept else "worse, so the earlier draft stays"
            verdict = dotted((f"{score:g}/10", "bold"), count(len(gaps), "gap"), fate)
            return Entry("critic", verdict, detail="\n".join(gaps), is_open=True)
        case ev.Waiting(service, reason, seconds):
            return Entry("wait", dotted(service, reason), ink((f"{seconds:.3g} s", WARN)))
        case ev.Noticed(text):
            return Entry("notice", ink(text), is_open=True)
    return None


def _remembered(tag: str, lessons: tuple[str, ...], claims: list[str]) -> Entry:
    text = dotted(count(len(lessons), "lesson"), count(len(claims), "finding"))
    return Entry(tag, text, detail="\n".join((*lessons, *claims)))
