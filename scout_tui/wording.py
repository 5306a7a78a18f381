"""A mission's events in words, for the app's trace and for the command's progress lines alike."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.report.evidence import Note
from scout_agent.report.marks import unmarked
from scout_agent.text.wording import abridged, count

Tone = Literal["plain", "quiet", "decision", "success", "warning", "error"]
TOOLS = {
    "web_search": "search",
    "fetch_page": "fetch",
    "wikipedia": "wiki",
    "calculator": "calc",
    "save_note": "note",
    "memory_search": "recall",
}
EDITS = {"replace": "reworded", "delete": "deleted", "move": "moved"}
OUTCOMES: dict[str, Tone] = {
    "done": "success",
    "partial": "warning",
    "stopped": "warning",
    "skipped": "quiet",
    "dropped": "quiet",
    "failed": "error",
}


@dataclass(frozen=True)
class EventLine:
    tag: str  # a word; a capital letter marks a heading, such as a phase
    text: str = ""
    result: str = ""
    detail: str = ""  # shown on request
    step: int | None = None
    tone: Tone = "plain"
    in_full: bool = False  # it may not be cut short or folded away
    prominent: bool = False

    @property
    def is_heading(self) -> bool:
        return self.tag.istitle()


def lines_for(event: ev.Event, state: AgentState) -> Iterator[EventLine]:
    """`state` has applied the event. Thoughts and tool calls span events, and are worded below."""
    for word in (_of_mission, _of_memory, _of_plan, _of_research, _of_report, _of_table):
        yield from word(event, state)


def tool_line(
    called: ev.ToolCalled, state: AgentState, returned: ev.ToolReturned | None = None
) -> EventLine:
    tag = TOOLS.get(called.tool, called.tool)
    if not returned:
        return EventLine(tag, called.subject, step=called.step)
    if not returned.ok:
        result = f"✗ {returned.summary}"
        return EventLine(tag, called.subject, result, returned.detail, called.step, "error", True)
    if called.tool != "save_note":
        return EventLine(tag, called.subject, returned.summary, returned.detail, called.step)
    # The passages' labels mean nothing to a reader, so it names whose they are.
    notes = state.notes_of(called.step)
    sites = dict.fromkeys(state.sources[note.quotes[0].source].site for note in notes)
    whose = ", ".join(sites) or "nothing to keep"
    return EventLine(tag, whose, returned.summary, _quoted(notes), called.step, "success")


def _quoted(notes: Iterable[Note]) -> str:
    quotes = (quote.text for note in notes for quote in note.quotes)
    return "\n".join(f"“{abridged(' '.join(quote.split()), 300)}”" for quote in quotes)


def thought_line(text: str, step: int | None) -> EventLine:
    return EventLine("think", text, step=step, tone="quiet")


def usage(state: AgentState) -> str:
    used = state.usage
    parts = [f"{count(len(state.read_afresh), 'source')} read", count(len(state.notes), "note")]
    if state.model:
        parts.append(count(used.model_calls, "model call"))
        parts.append(f"{used.input_tokens + used.output_tokens:,} tokens")
    if used.cost:
        parts.append(f"about {state.currency}{used.cost:.2f}")
    return " · ".join(parts)


def _of_mission(event: ev.Event, state: AgentState) -> Iterator[EventLine]:
    match event:
        case ev.PhaseEntered(phase):
            yield EventLine(phase.title())
        case ev.MissionResumed():
            yield EventLine("Resumed")
        case ev.MissionEnded(status):
            yield EventLine(status.title(), usage(state), tone=OUTCOMES[status])
        case ev.Waiting(service, reason, seconds):
            how_long = f"{seconds:.3g} s" if seconds else ""
            yield EventLine("wait", f"{service}: {reason}", how_long, tone="warning")
        case ev.Noticed(text, changes_answer=True):
            result = "this could change the answer"
            yield EventLine("notice", text, result, tone="warning", in_full=True, prominent=True)
        case ev.Noticed(text):
            yield EventLine("notice", text, tone="warning", in_full=True)


def _of_memory(event: ev.Event, state: AgentState) -> Iterator[EventLine]:
    if isinstance(event, ev.Recalled | ev.Learned) and (event.lessons or event.findings):
        tag = "recall" if isinstance(event, ev.Recalled) else "learn"
        text = f"{count(len(event.lessons), 'lesson')}, {count(len(event.findings), 'finding')}"
        detail = "\n".join([*event.lessons, *(finding.claim for finding in event.findings)])
        yield EventLine(tag, text, detail=detail, tone="decision")


def _of_plan(event: ev.Event, state: AgentState) -> Iterator[EventLine]:
    match event:
        case ev.PlanFramed(assumption=assumption) if assumption:
            yield EventLine("assume", assumption, tone="decision", in_full=True)
        case ev.StepPlanned(step):
            detail = "\n".join([*(f"covers {point}" for point in step.covers), *step.queries])
            yield EventLine("plan", step.question, detail=detail, step=step.id, tone="decision")
        case ev.Replanned(decision, reason) if reason:
            yield EventLine("replan", f"{decision}: {reason}", tone="decision")
        case ev.Steered(text) | ev.PlanReopened(text):
            yield EventLine("you", text, tone="decision", in_full=True)
        case ev.TurnPlanned(question, is_change):
            yield EventLine("change" if is_change else "answer", question, tone="decision")


def _of_research(event: ev.Event, state: AgentState) -> Iterator[EventLine]:
    match event:
        case ev.StepFinished(step, outcome, summary):
            notes, text = state.notes_of(step), summary or state.steps[step].step.question
            kept = count(len(notes), "note")
            yield EventLine(outcome, text, kept, _quoted(notes), step, OUTCOMES[outcome])
        case ev.SourceRead(source, step, chars, unread):
            text = " · ".join(filter(None, (source.site, source.title)))
            yield EventLine("read", text, f"{chars:,} chars", source.url, step, "quiet")
            for part in unread:
                yield EventLine("unread", part, source.site, step=step, tone="warning")
        case ev.SourceFailed(number, step, reason):
            yield EventLine("read", state.sources[number].url, f"✗ {reason}", "", step, "error")


def _of_report(event: ev.Event, state: AgentState) -> Iterator[EventLine]:
    match event:
        case ev.DraftEnded(failure) if failure:
            yield EventLine("write", "cut short", f"✗ {failure}", tone="error", in_full=True)
        case ev.Judged(statements):
            if passed := [s.text for s in statements if s.verdict == "supported"]:
                result = f"{len(passed)} passed"
                yield EventLine("judge", passed[0], result, "\n".join(passed[1:]), tone="success")
            for failed in (s for s in statements if s.verdict == "unsupported"):
                yield EventLine("failed", failed.text, failed.reason, tone="warning", in_full=True)
        case ev.Edited(_, edits):
            for edit in edits:
                text = unmarked(edit.text)[0] or f"block {edit.place}"
                yield EventLine("edit", text, EDITS.get(edit.action, "added"), tone="decision")
        case ev.Critiqued(score, gaps, _, objections):
            text = " ".join([f"{score:g}/10", *gaps])
            detail = "\n".join(objection.text for objection in objections)
            result = count(len(objections), "objection") if objections else ""
            yield EventLine("critic", text, result, detail, tone="decision", in_full=True)


def _of_table(event: ev.Event, state: AgentState) -> Iterator[EventLine]:
    match event:
        case ev.TablePlanned(plan):
            yield EventLine("columns", "; ".join(map(str, plan.columns)), tone="decision")
        case ev.RowsListed(rows, _, coverage) if rows:
            yield EventLine("rows", count(len(rows), "row"), coverage, tone="decision")
    if isinstance(event, ev.HeadingsJudged | ev.RowsListed | ev.CellsFilled):
        for gone in event.removed:
            yield EventLine("removed", gone.text, gone.reason, tone="warning", in_full=True)
