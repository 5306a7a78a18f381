"""Searching within a report or a stored page."""

import re
from functools import partial
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Label

from scout_tui.look import BLANK, MUTED, WARN, ink
from scout_tui.widgets.fields import Field
from scout_tui.widgets.rows import Rows

T = TypeVar("T")
FOUND = "bold reverse $text-warning"


class Searchable(Rows[T]):
    has_cursor = False
    sought = ""

    def text_of(self, item: T) -> str:
        raise NotImplementedError

    def lay_out(self, item: T, width: int) -> list[Content]:
        raise NotImplementedError

    def draw(self, item: T, width: int) -> list[Content]:
        lines = self.lay_out(item, width)
        if not self._holds(item):
            return lines
        pattern = re.compile(re.escape(self.sought), re.IGNORECASE)
        if not any(pattern.search(line.plain) for line in lines):  # it runs over a line's end
            pattern = re.compile("|".join(map(re.escape, self.sought.split())), re.IGNORECASE)
        return [line.highlight_regex(pattern, style=FOUND) for line in lines]

    def _holds(self, item: T) -> bool:
        return bool(self.sought) and self.sought in " ".join(self.text_of(item).lower().split())

    def seek(self, words: str) -> list[int]:
        """Mark the words wherever they stand, and give the items that hold them."""
        self.sought = " ".join(words.lower().split())
        self.redraw_all()
        return [index for index, item in enumerate(self.items) if self._holds(item)]

    def bring_into_sight(self, index: int, style: str = FOUND) -> None:
        """Scroll to the first line of that item which has the style."""
        self.aim(partial(self._scroll_to_style, index, style))

    def _scroll_to_style(self, index: int, style: str) -> None:
        if index < len(self.items):
            lines = enumerate(self.lines_of(index))
            marked = (y for y, line in lines if any(span.style == style for span in line.spans))
            self.scroll_line(self.line_of(index) + next(marked, 0) - self.rows_in_sight // 3)


class FindBar(HorizontalGroup):
    """Hidden until `begin`. The keys stay in its field, so every letter can be searched for."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "step(1)", "Next", key_display="enter", priority=True),
        Binding("up", "step(-1)", "Previous"),
        Binding("escape", "close", "Close"),
    ]

    def __init__(self, within: Searchable[T]) -> None:
        super().__init__(classes="-absent")
        self._within, self._field, self._tally = within, Field("words to find"), Label(id="tally")
        self._found: list[int] = []
        self._at = 0

    def compose(self) -> ComposeResult:
        yield from (Label("/ ", id="sign"), self._field, self._tally)

    def begin(self) -> None:
        self.remove_class("-absent")
        self.screen.set_focus(self._field)

    def on_input_changed(self, event: Field.Changed) -> None:
        event.stop()
        top = self._within.index_at(self._within.scroll_offset.y)
        self._found = self._within.seek(event.value)
        self._at = next((n for n, index in enumerate(self._found) if index >= top), 0)
        self.action_step(0)

    def action_step(self, by: int) -> None:
        if not self._found:
            self._tally.update(ink(("not found", WARN)) if self._within.sought else BLANK)
            return
        self._at = (self._at + by) % len(self._found)
        self._tally.update(ink((f"{self._at + 1} of {len(self._found)}", MUTED)))
        self._within.bring_into_sight(self._found[self._at])

    def action_close(self) -> None:
        self._field.clear()
        self.screen.set_focus(self._within)
        self.add_class("-absent")
