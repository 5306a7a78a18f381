"""The line beneath a table's grid: how far it has come, or how it ended."""

from textual.content import Content

from scout_agent.journal.state import AgentState
from scout_agent.text.wording import count
from scout_agent.workflows.table.composing import summary_of
from scout_tui.look import ACCENT, BLANK, MUTED, SIGNS, WARN, bar, dotted, ink, keys


def progress_line(state: AgentState, figures: Content) -> Content:
    """A notice that could change the answer takes the place of the figures."""
    table = state.table
    phase = ink((f"● {(state.phase or 'starting').title()}", f"bold {ACCENT}"))
    grave = [(notice.text, WARN) for notice in state.notices if notice.changes_answer]
    aside = grave[-1] if grave else figures
    if state.plan != "settled" or not (cells := len(table.rows) * len(table.columns)):
        return dotted(phase, f"{count(len(table.rows), 'row')} so far", aside)
    done = len(table.cells)
    progress = ink(bar(done / cells, 8, ACCENT), f" {done:,} of {count(cells, 'cell')}")
    return dotted(phase, progress, aside)


def ending_line(state: AgentState, reason: str) -> Content:
    sign, tone = SIGNS[state.status]
    if state.status != "done":
        head = ink((f"{sign} {state.status.title()}", f"bold {tone}"))
        return dotted(head, keys(("c", "resume")), reason)
    in_the_report = []
    if state.report and state.report.changes:
        changed = sum(change.kind != "unchanged" for change in state.report.changes)
        in_the_report.append(f"{count(changed, 'cell')} changed")
    if state.report and state.report.charts:
        in_the_report.append(count(len(state.report.charts), "chart"))
    if state.notices:
        in_the_report.append(count(len(state.notices), "notice"))
    more = keys(("r", ", ".join(in_the_report))) if in_the_report else BLANK
    return ink((f"{sign} ", tone), (summary_of(state.table), MUTED), "  ", more)
