"""Inputs. No cursor blinks, so an idle screen writes nothing."""

import asyncio
from collections.abc import Mapping
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.reactive import reactive
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Label, TextArea

from scout_tui.look import KEY, MUTED, ink
from scout_tui.message import rest_of_path

SEARCH = Binding("slash", "search", "Search")
SHORT_NAMES = ("slash", "backslash", "plus", "minus", "at", "underscore")  # of keys that type


class Field(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "Go on")]

    def __init__(self, placeholder: str = "", value: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def check_consume_key(self, key: str, character: str | None) -> bool:
        """Textual does not know these names for text, and would let a screen's keys take them."""
        return key in SHORT_NAMES or super().check_consume_key(key, character)

    def on_paste(self, event: events.Paste) -> None:
        """Textual would keep the first line alone."""
        event.text = ink(" ".join(event.text.strip("\r\n").splitlines())).plain


class PathSuggester(Suggester):
    """Completes the last of the paths, which commas divide, as far as all its matches agree."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        typed = value.rpartition(",")[2].lstrip()
        rest = await asyncio.to_thread(rest_of_path, typed) if typed else ""
        return value + ink(rest).plain if rest else None


class PathField(Field):
    """The right arrow takes the completion that is shown."""

    def __init__(self, placeholder: str, id: str | None = None) -> None:
        super().__init__(placeholder, id=id)
        self.suggester = PathSuggester()

    @property
    def paths(self) -> list[str]:
        return [path for part in self.value.split(",") if (path := part.strip(" '\""))]


class SearchField(Field):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "leave", "To the results", key_display="enter"),
        Binding("escape", "give_up", "Clear"),
    ]

    def __init__(self, placeholder: str, results: Widget) -> None:
        super().__init__(placeholder, id="search")
        self._results = results

    def action_leave(self) -> None:
        self.screen.set_focus(self._results)

    def action_give_up(self) -> None:
        self.clear()
        self.action_leave()


class Editor(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        # Most terminals, and tmux, cannot tell shift+enter from enter.
        Binding("ctrl+j,shift+enter", "new_line", "New line"),
    ]

    def __init__(self, placeholder: str, classes: str = "") -> None:
        super().__init__(placeholder=placeholder, highlight_cursor_line=False, classes=classes)
        self.cursor_blink = False

    def check_consume_key(self, key: str, character: str | None = None) -> bool:
        return key in SHORT_NAMES or super().check_consume_key(key, character)

    def action_new_line(self) -> None:
        self.insert("\n")

    def on_paste(self, event: events.Paste) -> None:
        event.text = ink(event.text.replace("\r\n", "\n").replace("\r", "\n")).plain


class Options(Widget, can_focus=True):
    """A choice of one, with all its options in sight."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space", "step(1)", "Change", key_display="←→"),
        Binding("left", "step(-1)", show=False),
    ]
    auto_links = False
    value = reactive("", init=False)

    class Changed(Message):
        pass

    def __init__(self, labels: Mapping[str, str], value: str, id: str) -> None:
        super().__init__(id=id)
        self.labels = labels
        self.set_reactive(Options.value, value)

    def watch_value(self) -> None:
        self.post_message(self.Changed())

    def action_step(self, by: int) -> None:
        self.action_pick(list(self.labels).index(self.value) + by)

    def action_pick(self, index: int) -> None:
        self.value = list(self.labels)[index % len(self.labels)]

    def relabel(self, labels: Mapping[str, str]) -> None:
        self.labels = labels
        self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return ink("\n").join(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        """A line breaks between options, never within one."""
        lines: list[Content] = []
        for index, (value, label) in enumerate(self.labels.items()):
            option = ink((f"● {label}", KEY) if value == self.value else (f"○ {label}", MUTED))
            option = option.stylize(f"@click=pick({index})")
            if lines and lines[-1].cell_length + 2 + option.cell_length <= width:
                lines[-1] = ink(lines[-1], "  ", option)
            else:
                lines.append(option)
        return lines


class Labelled(HorizontalGroup):
    def __init__(self, label: str, field: Widget) -> None:
        super().__init__(id=f"{field.id}-row")
        self._label, self._field = label, field

    def compose(self) -> ComposeResult:
        yield Label(self._label)
        yield self._field
