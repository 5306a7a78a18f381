"""The box in which a question or a turn is typed, with the sources that it adds named beneath."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Label, TextArea

from scout_agent.text.wording import count
from scout_tui.look import ACCENT, BLANK, MUTED, dotted, ink
from scout_tui.message import Message, completion, read_message
from scout_tui.runner import MissionRunner
from scout_tui.widgets.bars import Line
from scout_tui.widgets.fields import Editor

if TYPE_CHECKING:
    from scout_agent.mission import Mission

LONG_PASTE = 600  # characters


class MessageBox(Editor):
    app: MissionRunner
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", "Complete"),
    ]

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder)
        self._pastes: dict[str, str] = {}  # by the words that stand for each in the box

    @property
    def message(self) -> Message:
        return read_message(self.text, self._pastes, self.app.servers)

    def additions(self) -> Content:
        message = self.message
        names = [*map(os.path.basename, message.docs), *message.sources]
        names += ["the web"] if message.web else []
        names += ["what you pasted"] if message.pasted else []
        if not names:
            return BLANK
        hints = (
            "" if message.web else "@web adds the web",
            "paste again to edit" if message.pasted else "`…` is not read",
        )
        return ink(
            ("+ ", ACCENT),
            dotted(*((name, ACCENT) for name in names), *((hint, MUTED) for hint in hints)),
        )

    def update_suggestion(self) -> None:
        is_at_end = self.is_mounted and self.cursor_at_end_of_line
        line = self.document[self.cursor_location[0]] if is_at_end else ""
        self.suggestion = ink(completion(line, self.app.servers)).plain if line else ""

    def on_text_area_selection_changed(self) -> None:
        self.update_suggestion()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "complete" or bool(self.suggestion)

    def action_complete(self) -> None:
        self.insert(self.suggestion)

    def on_paste(self, event: events.Paste) -> None:
        """A block of text is kept aside, tabs and all, and a few words stand for it."""
        event.prevent_default()
        event.stop()
        pasted = event.text.replace("\r\n", "\n").replace("\r", "\n")
        lines = len(pasted.strip().splitlines())
        same = (words for words, text in self._pastes.items() if text == pasted)
        if again := next((words for words in same if words in self.text), ""):
            self.text = self.text.replace(again, ink(pasted).plain)
            self.move_cursor(self.document.end)
            return
        if lines > 2 or (lines == 2 and "\t" in pasted) or len(pasted) > LONG_PASTE:
            words = f"[pasted text {len(self._pastes) + 1}, {count(lines, 'line')}]"
            self._pastes[words], pasted = pasted, words
        self.replace(ink(pasted).plain, *self.selection, maintain_selection_offset=False)

    def empty(self) -> None:
        self._pastes.clear()
        self.load_text("")


class AskBar(VerticalGroup):
    """The box at a thread's foot. What is typed stays there until a turn has really begun."""

    app: MissionRunner
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", "Send", priority=True),
        Binding("escape", "leave", "Leave"),
    ]

    def __init__(self, page: Widget, hint: str, mission: Callable[[], str | None]) -> None:
        """`mission` gives an id in the thread, or None once it has said why it takes no turn."""
        super().__init__()
        self._page, self._mission = page, mission
        self.box, self._additions = MessageBox(hint), Line(classes="-absent")

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(Label("› ", id="sign"), self.box)
        yield self._additions

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        additions = self.box.additions()
        self._additions.display = bool(additions)
        self._additions.show(additions)

    def begin(self) -> None:
        self.screen.set_focus(self.box)

    def action_leave(self) -> None:
        self.screen.set_focus(self._page)

    def action_send(self) -> None:
        message, settings = self.box.message, self.app.settings
        if not (message and (id := self._mission())):
            return

        def ask(missions: type["Mission"]) -> "Mission":
            mission = missions.ask(
                id,
                message.text,
                settings,
                settings.has_model,
                docs=message.docs,
                web=message.web,
                sources=message.sources,
                pasted=message.pasted,
            )
            self.call_later(self.box.empty)
            return mission

        self.action_leave()
        self.app.start(ask)
