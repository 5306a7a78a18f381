"""A mission's events as lines on stderr: plain in a pipe, with colour and a bar on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import NamedTuple, Self

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.text.wording import count

VERBS = {
    "web_search": "search",
    "fetch_page": "read",
    "save_note": "note",
    "memory_search": "recall",
    "calculator": "sum",
}
COLOURS = {
    "scout": "bold",
    "note": "green",
    "done": "green",
    "failed": "red",
    "wait": "yellow",
    "notice": "yellow",
}


class Line(NamedTuple):
    tag: str
    text: str
    step: int | None = None
    aside: str = ""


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
                words = " ".join(f"{line.text} {line.aside and f'({line.aside})'}".split())
                print(
                    f"{event.at:6.1f} s {line.step or '':>2} {line.tag:<9} {words}",
                    file=sys.stderr,
                    flush=True,
                )
        if self._terminal:
            self._terminal.update(self.state, event)

    def _lines(self, event: ev.Event) -> Iterator[Line]:
        state = self.state
        match event:
            case ev.MissionStarted():
                yield Line(
                    "scout",
                    event.request.goal[:200],
                    aside=f"{event.id}, {event.model or 'no model'}, {event.search}",
                )
            case ev.PhaseEntered(phase):
                yield Line(phase.capitalize(), "")
            case ev.Indexing(done, total) if done == total or not self._terminal:
                yield Line("index", f"{done:,} of {total:,} documents")
            case ev.Recalled(lessons, findings) if lessons or findings:
                yield Line(
                    "recall", f"{count(len(lessons), 'lesson')}, {count(len(findings), 'finding')}"
                )
            case ev.StepPlanned(step):
                yield Line("step", step.question, step.id)
            case ev.StepFinished(step, outcome, summary):
                yield Line(outcome, summary, step, count(len(state.notes_of(step)), "note"))
            case ev.Replanned(decision, reason) if reason:
                yield Line("replan", f"{decision}: {reason}")
            case ev.Thought(_, role, step, text) if self.verbose:
                self._thoughts[role, step] = self._thoughts.get((role, step), "") + text
            case ev.ModelCalled(role, step) if (role, step) in self._thoughts:
                yield Line("think", self._thoughts.pop((role, step)), step, role)
            case ev.ToolCalled(call):
                self._calls[call] = event
            case ev.ToolReturned(call, ok, summary):
                called = self._calls.pop(call)
                verb = VERBS.get(called.tool, called.tool)
                yield Line(
                    verb if ok else "failed",
                    called.subject if ok else f"{verb} {called.subject}",
                    called.step,
                    summary,
                )
            case ev.SourceFailed(source, step, reason):
                yield Line("failed", state.sources[source].url, step, reason)
            case ev.Waiting(service, reason, seconds):
                yield Line("wait", f"{service}: {reason}", aside=f"{seconds:g} s")
            case ev.SectionChecked(_, _, removed):
                yield from (Line("removed", gone.text, aside=gone.reason) for gone in removed)
            case ev.Critiqued(score, gaps):
                yield Line("score", f"{score:g}/10", aside=" ".join(gaps))
            case ev.Noticed(text):
                yield Line("notice", text)
            case ev.MissionEnded(status):
                yield Line(status, _telemetry(state))


def _telemetry(state: AgentState) -> str:
    usage = state.usage
    parts = [f"{count(len(state.read_afresh), 'source')} read", count(len(state.notes), "note")]
    if state.model:
        parts += [
            count(usage.model_calls, "model call"),
            f"{usage.input_tokens + usage.output_tokens:,} tokens",
        ]
    return " · ".join(parts + [f"about {state.currency}{usage.cost:.2f}"] * bool(usage.cost))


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

    def print(self, at: float, line: Line) -> None:
        from rich.text import Text

        style = COLOURS.get(line.tag, "bold" if line.tag.istitle() else "cyan")
        head = Text.assemble(
            (f"{at:6.1f} s {line.step or '':>2} ", "dim"), (f"{line.tag:<9} ", style)
        )
        words, aside = Text(" ".join(line.text.split())), Text(f"  {line.aside}".rstrip(), "dim")
        if line.tag not in ("think", "notice"):
            room = self.console.width - head.cell_len
            aside.truncate(max(room // 2, room - words.cell_len), overflow="ellipsis")
            words.truncate(room - aside.cell_len, overflow="ellipsis")
        self.console.print(head + words + aside)

    def update(self, state: AgentState, event: ev.Event) -> None:
        if isinstance(event, ev.Indexing):
            text = f"Reading documents: {event.done:,} of {event.total:,}"
            self.bar.update(
                self.task, description=text, completed=event.done, total=event.total + 1
            )
            return
        parts = len(state.steps) + (
            len(state.outline.sections) if state.outlined and state.outline else 4
        )
        done = len(state.steps) - len(state.steps_with("pending", "running")) + len(state.sections)
        text = f"{(state.phase or '').capitalize()} · {_telemetry(state)}"
        self.bar.update(self.task, description=text, completed=done, total=parts + 1)
