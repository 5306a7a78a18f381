"""The plan, for the user to change or to answer before any research is paid for."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_tui.look import ACCENT, FAINT, KEY, MUTED, SECOND, WARN, dotted, ink
from scout_tui.screens.dialogs import Dialog, Prompt
from scout_tui.widgets.rows import Listing, Row


class PlanReview(Dialog[list[Step] | str]):
    """Gives the steps to research, or a remark for a new plan, or None to stop."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "approve", "Start"),
        Binding("enter", "answer", "Replan with these answers"),
        Binding("right,space", "choose(1)", "Answer", key_display="←→"),
        Binding("left", "choose(-1)", show=False),
        Binding("r", "remark", "Remark", tooltip="Say what to do differently, and plan again"),
        Binding("e", "edit", "Edit"),
        Binding("a", "add", "Add"),
        Binding("x,delete", "drop", "Drop"),
        Binding("escape", "dismiss", "Stop"),
    ]

    def __init__(self, state: AgentState) -> None:
        super().__init__()
        self._proposed = state.steps_with("pending")
        self.steps = list(self._proposed)
        self._assumption, self._questions = state.frame.assumption, state.questions
        self._answers: dict[str, str] = {}  # by question
        self._ids = count(max(state.steps, default=0) + 1)
        self._listing = Listing("Review the plan", "No steps are left. Press a to add one.")

    def compose(self) -> ComposeResult:
        yield self._listing

    def on_mount(self) -> None:
        self._list()

    def on_rows_moved(self) -> None:
        self.refresh_bindings()

    def _list(self) -> None:
        self._listing.show(list(self._rows()))
        self.refresh_bindings()

    def _rows(self) -> Iterator[Row]:
        """A question's key is its text, and a step's is its place."""
        for asked in self._questions:
            chosen = self._answers.get(asked.question)
            choices = (
                ink((f"● {choice}", KEY) if choice == chosen else (f"○ {choice}", MUTED))
                for choice in asked.choices
            )
            under = ink("  ").join(choices) or ink(("answer with r", MUTED))
            yield Row(
                ink(asked.question), ink(("? ", f"bold {WARN}")), under=under, key=asked.question
            )
        if self._assumption:
            yield Row(ink((self._assumption, f"italic {SECOND}")), ink(("~ ", SECOND)))
        for place, step in enumerate(self.steps):
            covers = dotted(*((point, MUTED) for point in step.covers))
            queries = dotted(*((query, f"italic {FAINT}") for query in step.queries))
            under = ink("\n").join(filter(None, (covers, queries)))
            yield Row(ink(step.question), ink((f"{step.id} ", ACCENT)), under=under, key=place)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        is_on_step = isinstance(self._listing.key, int)
        return {
            "approve": bool(self.steps) and not self._answers,
            "answer": bool(self._answers),
            "choose": isinstance(self._listing.key, str),
            "edit": is_on_step,
            "drop": is_on_step,
        }.get(action, True)

    def action_approve(self) -> None:
        self.dismiss(self.steps)

    def action_choose(self, by: int) -> None:
        asked = next(q for q in self._questions if q.question == self._listing.key)
        choices = ("", *asked.choices)
        at = choices.index(self._answers.pop(asked.question, ""))
        if choice := choices[(at + by) % len(choices)]:
            self._answers[asked.question] = choice
        self._list()

    def action_answer(self) -> None:
        self._replan("")

    def action_remark(self) -> None:
        Prompt("Remark", "What should the plan do differently?", "replan").ask(self._replan)

    def _replan(self, remark: str) -> None:
        """The new plan takes the place of every step, so edits to them go into the remark."""
        said = [f"{question} {answer}." for question, answer in self._answers.items()]
        kept = {step.id for step in self.steps}
        said += [f"Leave out: {s.question}" for s in self._proposed if s.id not in kept]
        said += [f"Include: {step.question}" for step in self.steps if step.origin == "user"]
        self.dismiss(" ".join([remark, *said]).strip())

    def action_edit(self) -> None:
        def reword(text: str) -> None:
            if text != step.question:
                # The suggested queries and points were for the old question.
                self.steps[at] = replace(step, question=text, queries=(), covers=(), origin="user")
                self._list()

        if isinstance(key := self._listing.key, int):
            at, step = key, self.steps[key]
            Prompt(f"Step {step.id}", "", "keep", step.question).ask(reword)

    def action_add(self) -> None:
        def add(text: str) -> None:
            self.steps.append(Step(next(self._ids), text, origin="user"))
            self._list()

        Prompt("New step", "What else should be found out?", "add").ask(add)

    def action_drop(self) -> None:
        if isinstance(at := self._listing.key, int):
            gone = self.steps.pop(at).id
            self.steps = [
                replace(s, needs=tuple(n for n in s.needs if n != gone)) for s in self.steps
            ]
            self._list()
