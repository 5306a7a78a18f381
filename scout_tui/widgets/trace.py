"""The trace: a line for each thought, tool call and turn of events, with its details folded."""

from dataclasses import dataclass, replace
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_tui.look import (
    ACCENT,
    BLANK,
    FAINT,
    MUTED,
    RULE,
    SIGNS,
    TONES,
    fit,
    hang,
    ink,
    keys,
    spread,
)
from scout_tui.widgets.rows import Rows
from scout_tui.wording import EventLine, lines_for, thought_line, tool_line


@dataclass(eq=False)
class TraceRow:
    line: EventLine
    at: float
    is_open: bool = False
    is_pending: bool = False


class Trace(Rows[TraceRow]):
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
        self.rows: list[TraceRow] = []
        self.calls: dict[int, tuple[ev.ToolCalled, TraceRow]] = {}  # not yet returned
        self._thoughts: dict[tuple[str, int | None], TraceRow] = {}  # by role and step

    def add(self, event: ev.Event, state: AgentState) -> None:
        """Take in an event that `state` has applied; `sync` then shows it."""
        match event:
            case ev.Thought():
                self._think(event)
            case ev.ModelCalled(role, step) if (role, step) in self._thoughts:
                thought = self._thoughts.pop((role, step))
                self._finish(thought, thought.line)
            case ev.ToolCalled(call):
                self.calls[call] = event, self._append(tool_line(event, state), event.at, True)
            case ev.ToolReturned(call) if call in self.calls:
                called, row = self.calls.pop(call)
                self._finish(row, tool_line(called, state, event))
            case ev.MissionEnded() | ev.MissionResumed():
                self._cut_short()
        for line in lines_for(event, state):
            self._append(line, event.at)

    def _think(self, event: ev.Thought) -> None:
        key = event.role, event.step
        if key not in self._thoughts:
            self._thoughts[key] = self._append(thought_line("", event.step), event.at, True)
        row = self._thoughts[key]
        row.line = thought_line(row.line.text + event.text, event.step)
        self.redraw(row)

    def _cut_short(self) -> None:
        for _, row in self.calls.values():
            self._finish(row, replace(row.line, result="cut short"))
        for row in self._thoughts.values():
            self._finish(row, row.line)
        self.calls, self._thoughts = {}, {}

    def _append(self, line: EventLine, at: float, is_pending: bool = False) -> TraceRow:
        self.rows.append(TraceRow(line, at, line.in_full, is_pending))
        return self.rows[-1]

    def _finish(self, row: TraceRow, line: EventLine) -> None:
        row.line, row.is_pending = line, False
        row.is_open |= line.in_full
        self.redraw(row)

    def sync(self) -> None:
        if self.step is None:
            self.show(self.rows)
            self.retitle(ink("Trace"))
        else:
            self.show([row for row in self.rows if row.line.step == self.step])
            self.retitle(ink(f"Trace · step {self.step}"))

    def filter(self, step: int | None) -> None:
        self.step, self.following = step, True
        self.sync()

    def on_rows_moved(self) -> None:
        self.border_subtitle = "" if self.following else keys(("end", "follow"))

    def action_filter(self) -> None:
        later = (step for row in self.rows if (step := row.line.step) and step > (self.step or 0))
        self.filter(min(later, default=None))

    def action_fold(self) -> None:
        if row := self.current:
            row.is_open = not row.is_open
            self.redraw(row)
            self.select(self.cursor)

    def action_choose(self) -> None:
        self.action_fold()

    def draw(self, item: TraceRow, width: int) -> list[Content]:
        line = item.line
        clock = ink((f"{item.at:5.1f} " if item.at < 1000 else f"{item.at:5.0f} ", FAINT))
        if line.is_heading:
            rule = ink(clock, ("── ", RULE), _heading(line), (" " + "─" * width, RULE))
            return [rule.truncate(width)]
        lead = ink(clock, (f"{line.step or '':>2} ", MUTED), (f"{line.tag:<7} ", TONES[line.tone]))
        text = _text(item, width - lead.cell_length - 4)
        is_trouble = line.tone in ("warning", "error")
        result = ink((line.result, TONES[line.tone] if is_trouble else MUTED))
        if item.is_pending:
            result = ink(("…", ACCENT))
        if not item.is_open:
            return [spread(ink(lead, text), result.truncate(width // 2, ellipsis=True), width)]
        lines = hang(lead, ink(text, "  ", result), width)
        if line.detail and line.detail not in line.result:
            gutter = ink(fit(BLANK, lead.cell_length), ("│ ", RULE))
            lines += hang(gutter, ink((line.detail.strip(), MUTED)), width, gutter)
        return lines


def _heading(line: EventLine) -> Content:
    if ending := SIGNS.get(line.tag.lower()):
        sign, tone = ending
        return ink((f"{sign} {line.tag}", f"bold {tone}"))
    return ink((line.tag, "bold"))


def _text(row: TraceRow, room: int) -> Content:
    words = row.line.text.strip()
    if row.line.prominent:
        return ink((words, f"bold {TONES[row.line.tone]}"))
    if row.line.tag != "think":
        return ink(words)
    if row.is_pending and not row.is_open and len(words) > room > 0:
        words = f"…{words[-room:]}"  # a thought in progress shows its newest words
    return ink((words, f"italic {MUTED}"))
