"""A mission's state in words: its plan, what it recalled, and what it has used."""

from collections import Counter

from textual.content import Content

from scout_agent.journal.state import AgentState, StepState
from scout_agent.text.wording import count
from scout_tui.look import (
    ACCENT,
    BAD,
    FAINT,
    GOOD,
    MUTED,
    SECOND,
    SIGNS,
    WARN,
    dotted,
    duration,
    ink,
)
from scout_tui.widgets.rows import Row

ORIGINS = {"plan": "", "replan": "+ replanned", "critic": "+ critic's gap", "user": "+ yours"}


def services(state: AgentState, is_demo: bool) -> Content:
    if is_demo:
        return ink(("demo · made-up web", WARN))
    return dotted(state.model or "no model", state.memory and f"memory: {state.memory}")


def activity(state: AgentState) -> Content:
    """What a running turn is doing, in one line. A notice that matters takes the line over."""
    phase = ink(("● ", ACCENT), ((state.phase or "starting").title(), f"bold {ACCENT}"))
    if grave := [notice for notice in state.notices if notice.changes_answer]:
        return dotted(phase, (grave[-1].text, WARN))
    if steps := state.steps_with("running"):
        return dotted(
            phase, steps[0].question, (f"{count(len(state.read_afresh), 'page')} read", MUTED)
        )
    return dotted(phase, state.turn.question if state.turn else state.request.goal)


def plan_rows(state: AgentState, summarise: bool) -> list[Row]:
    notes = Counter(note.step for note in state.notes.values())
    rows = [_step_row(entry, notes[number], summarise) for number, entry in state.steps.items()]
    changes = [("↻", r.reason) for r in state.replans if r.decision == "revise" and r.reason]
    changes += [("›", f"For the replanner: {text}") for text in state.steering[state.heard :]]
    return rows + [Row(ink((why, f"italic {MUTED}")), ink((f"{s} ", SECOND))) for s, why in changes]


def _step_row(entry: StepState, notes: int, summarise: bool) -> Row:
    step, status = entry.step, entry.status
    sign, tone = SIGNS[status]
    gone = f"strike {MUTED}"
    style = {"running": "bold", "pending": MUTED, "skipped": gone, "dropped": gone}.get(status, "")
    waits = f"after {', '.join(map(str, step.needs))}" if step.needs and status == "pending" else ""
    facts = dotted(
        (status if status in ("skipped", "dropped", "failed") else "", tone),
        (count(notes, "note") if notes else "", GOOD),
        (waits, FAINT),
        (ORIGINS[step.origin], SECOND),
    )
    if summarise and entry.summary:
        facts = ink((entry.summary, MUTED), "\n" if facts else "", facts)
    lead = ink((sign, tone), (f" {step.id} ", MUTED))
    return Row(ink((step.question, style)), lead, under=facts, key=step.id)


def memory_rows(state: AgentState) -> list[Row]:
    rows = []
    if recalled := state.recalled:
        rows += [Row(ink((text, MUTED)), ink(("◆ ", SECOND))) for text in recalled.lessons]
        rows += [
            Row(ink((found.claim, MUTED), (f" read {found.retrieved}", FAINT)), ink(("◇ ", SECOND)))
            for found in recalled.findings
        ]
    return rows + [
        Row(ink(("learned ", SECOND), text), ink(("◆ ", SECOND))) for text in state.lessons
    ]


def reading_rows(state: AgentState) -> list[Row]:
    """The sources that were opened: those that gave the most notes first, the unreadable last."""
    notes = Counter(n for note in state.notes.values() for n in {q.source for q in note.quotes})
    rows = [
        Row(
            ink((state.sources[n].title or state.sources[n].site, "" if notes[n] else MUTED)),
            ink(("● ", GOOD) if notes[n] else ("○ ", FAINT)),
            ink((str(notes[n] or ""), GOOD)),
            wraps=False,
        )
        for n in sorted(state.read, key=lambda n: (-notes[n], n))
    ]
    return rows + [
        Row(ink((state.sources[n].site, MUTED)), ink(("✗ ", BAD)), under=ink((reason, FAINT)))
        for n, reason in state.unreadable.items()
    ]


def telemetry(state: AgentState, seconds: float, width: int) -> Content:
    """The less room, the fewer words."""
    usage, short, tight = state.usage, width < 100, width < 70
    tokens = usage.input_tokens + usage.output_tokens
    total = ink(f"{tokens / 1000:.1f}k" if tokens >= 1000 else str(tokens), (" tokens", MUTED))
    cost = f"{state.currency}{usage.cost:.2f}"
    return dotted(
        ink(duration(seconds)).highlight_regex("[a-z]+", style=MUTED),
        _figure(usage.model_calls, "call" if short else "model call") if state.model else "",
        "" if tight else _figure(usage.tool_calls, "tool" if short else "tool call"),
        total if state.model else "",
        _figure(len(state.read), "source"),
        ink(("~" if short else "about ", MUTED), cost) if usage.cost else "",
    )


def _figure(number: int, noun: str) -> Content:
    return ink(count(number, noun)).highlight_regex("[a-z]+", style=MUTED)
