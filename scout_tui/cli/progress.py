"""A mission's events as lines on stderr: plain in a pipe, with colour and a bar on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Self

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_tui.wording import EventLine, Tone, lines_for, thought_line, tool_line, usage

STYLES: dict[Tone, str] = {
    "plain": "cyan",
    "quiet": "dim",
    "decision": "magenta",
    "success": "green",
    "warning": "yellow",
    "error": "red",
}
LONGEST_GOAL = 200  # characters
AFTER_RESEARCH = ("write", "critique", "edit", "learn")  # each counts as a step on the bar


class Progress:
    def __init__(self, verbose: bool, stored: int) -> None:
        self.verbose, self.state, self._stored = verbose, AgentState(), stored
        self._calls: dict[int, ev.ToolCalled] = {}
        self._thoughts: dict[tuple[str, int | None], str] = {}
        self._stack = ExitStack()
        self._terminal = _Terminal(self._stack) if sys.stderr.isatty() else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._stack.close()

    def show(self, event: ev.Event) -> None:
        self.state.apply(event)
        if 1 < self.state.events <= self._stored:
            return  # what a resumed mission did before
        for line in self._lines(event):
            if self._terminal:
                self._terminal.print(event.at, line)
            else:
                print(_plain(event.at, line), file=sys.stderr, flush=True)
        if self._terminal:
            self._terminal.update(self.state, event)

    def _lines(self, event: ev.Event) -> Iterator[EventLine]:
        match event:
            case ev.TurnPlaced():
                pass  # its start has been told
            case ev.MissionStarted():
                goal = event.request.goal
                if len(goal) > LONGEST_GOAL:
                    goal = f"{goal[:LONGEST_GOAL]}…"
                about = f"{event.id}, {event.model or 'no model'}, {event.search}"
                yield EventLine("scout", goal, about)
            case ev.Indexing(done, total) | ev.ReadingPictures(done, total):
                if done == total or not self._terminal:
                    yield EventLine("index", f"{done:,} of {total:,} {_what_is_read(event)}")
            case ev.Thought(_, role, step, text) if self.verbose:
                self._thoughts[role, step] = self._thoughts.get((role, step), "") + text
            case ev.ModelCalled(role, step) if (role, step) in self._thoughts:
                thought = thought_line(self._thoughts.pop((role, step)), step)
                yield replace(thought, result=role, in_full=True)
            case ev.ToolCalled(call):
                self._calls[call] = event
            case ev.ToolReturned(call):
                yield tool_line(self._calls.pop(call), self.state, event)
            case _:
                yield from lines_for(event, self.state)


def _what_is_read(event: ev.Indexing | ev.ReadingPictures) -> str:
    return "documents" if isinstance(event, ev.Indexing) else "pictures of text"


def _plain(at: float, line: EventLine) -> str:
    words = f"{line.text} ({line.result})" if line.result else line.text
    return f"{at:6.1f} s {line.step or '':>2} {line.tag:<9} {' '.join(words.split())}"


class _Terminal:
    def __init__(self, stack: ExitStack) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn
        from rich.progress import Progress as Bar

        self.console = Console(stderr=True, highlight=False)
        columns = (
            SpinnerColumn(),
            TimeElapsedColumn(),
            BarColumn(16),
            TextColumn("{task.description}", markup=False),
        )
        bar = Bar(
            *columns,
            console=self.console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self.bar, self.task = bar, bar.add_task("", total=None)
        stack.enter_context(bar)

    def print(self, at: float, line: EventLine) -> None:
        from rich.text import Text

        style = f"bold {STYLES[line.tone]}" if line.is_heading else STYLES[line.tone]
        head = Text.assemble(
            (f"{at:6.1f} s {line.step or '':>2} ", "dim"), (f"{line.tag:<9} ", style)
        )
        words = Text(" ".join(line.text.split()), f"bold {style}" if line.prominent else "")
        result = Text(f"  {line.result}".rstrip(), "dim")
        if not line.in_full:
            room = self.console.width - head.cell_len
            result.truncate(max(room // 2, room - words.cell_len), overflow="ellipsis")
            words.truncate(room - result.cell_len, overflow="ellipsis")
        self.console.print(head + words + result)

    def update(self, state: AgentState, event: ev.Event) -> None:
        if isinstance(event, ev.Indexing | ev.ReadingPictures):
            text = f"Reading {_what_is_read(event)}: {event.done:,} of {event.total:,}"
            self.bar.update(
                self.task, description=text, completed=event.done, total=event.total + 1
            )
            return
        parts = len(state.steps) + len(AFTER_RESEARCH)
        done = len(state.steps) - len(state.steps_with("pending", "running"))
        done += sum(phase in state.phases for phase in AFTER_RESEARCH)
        text = f"{(state.phase or '').capitalize()} · {usage(state)}"
        self.bar.update(self.task, description=text, completed=done, total=parts + 1)
