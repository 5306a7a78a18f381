"""The plan, for the user to change before any research is paid for."""

from dataclasses import replace
from itertools import count
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scout_agent.journal.plan import Step
from scout_tui.look import ACCENT, MUTED, dotted, ink, keys
from scout_tui.screens.dialogs import Dialog, Prompt
from scout_tui.widgets.rows import Listing, Row


class Review(Dialog[list[Step]]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "approve", "Start"),
        Binding("e", "edit", "Edit"),
        Binding("a", "add", "Add"),
        Binding("x,delete", "drop", "Drop"),
    ]

    def __init__(self, steps: list[Step]) -> None:
        super().__init__()
        self.steps = steps
        self._ids = count(max((step.id for step in steps), default=0) + 1)
        self._listing = Listing("Review the plan", "No steps are left. Press a to add one.")
        self._listing.border_subtitle = keys(
            ("enter", "start"), ("e", "edit"), ("a", "add"), ("x", "drop"), ("esc", "stop")
        )

    def compose(self) -> ComposeResult:
        yield self._listing

    def on_mount(self) -> None:
        self._list()

    def _list(self) -> None:
        self._listing.show(
            [
                Row(
                    ink(step.question),
                    ink((f"{step.id} ", ACCENT)),
                    under=dotted(*((query, f"italic {MUTED}") for query in step.queries)),
                )
                for step in self.steps
            ]
        )

    def action_approve(self) -> None:
        if self.steps:
            self.dismiss(self.steps)

    def action_edit(self) -> None:
        def reword(text: str | None) -> None:
            if text and text != step.question:
                # The suggested queries were for the old question.
                self.steps[at] = replace(step, question=text, queries=(), origin="user")
                self._list()

        if self.steps:
            step = self.steps[at := self._listing.cursor]
            self.app.push_screen(Prompt(f"Step {step.id}", "", "keep", step.question), reword)

    def action_add(self) -> None:
        def add(text: str | None) -> None:
            if text:
                self.steps.append(Step(next(self._ids), text, origin="user"))
                self._list()

        self.app.push_screen(Prompt("New step", "What else should be found out?", "add"), add)

    def action_drop(self) -> None:
        if self.steps:
            gone = self.steps.pop(self._listing.cursor).id
            self.steps = [
                replace(s, needs=tuple(n for n in s.needs if n != gone)) for s in self.steps
            ]
            self._list()
