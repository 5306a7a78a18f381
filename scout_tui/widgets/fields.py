"""One-row inputs. No cursor blinks, so an idle screen writes nothing."""

import asyncio
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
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
from textual.widgets import Input, Label

from scout_tui.look import KEY, MUTED, ink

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
        rest = await asyncio.to_thread(_completion, typed) if typed else ""
        return value + rest if rest else None


def _completion(typed: str) -> str:
    folder, separator, start = typed.rpartition(os.sep)
    try:
        entries = Path(folder + separator).expanduser().iterdir()
        paths = [path for path in entries if path.name.startswith(start)]
    except (OSError, RuntimeError, ValueError):
        return ""  # the mission names what is wrong with a path, once it is whole
    shared = os.path.commonprefix([path.name for path in paths])  # noqa: RUF071 - letter by letter
    if len(paths) == 1 and paths[0].is_dir():
        shared += os.sep
    return ink(shared[len(start) :]).plain


class PathField(Field):
    """The right arrow takes the completion that is shown."""

    def __init__(self, placeholder: str, id: str | None = None) -> None:
        super().__init__(placeholder, id=id)
        self.suggester = PathSuggester()


class Search(Field):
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


class AskBar(HorizontalGroup):
    """The line at a thread's foot. What is typed stays there until a turn has really begun."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", "Send", priority=True),
        Binding("escape,up", "leave", "To the report"),
    ]

    @dataclass
    class Asked(Message):
        text: str

    def __init__(self, page: Widget) -> None:
        super().__init__()
        self._page = page
        self._field = Field("Ask a question, or ask for a change: shorter, as a table…", id="ask")

    def compose(self) -> ComposeResult:
        yield from (Label("› ", id="sign"), self._field)

    def begin(self) -> None:
        self.screen.set_focus(self._field)

    def clear(self) -> None:
        self._field.clear()

    def action_send(self) -> None:
        if text := ink(self._field.value).plain.strip():
            self.post_message(self.Asked(text))

    def action_leave(self) -> None:
        self.screen.set_focus(self._page)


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
