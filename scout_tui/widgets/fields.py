"""One-row inputs. No cursor blinks, so an idle screen writes nothing."""

from collections.abc import Mapping
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive
from textual.widget import Widget
from textual.widgets import Input, Label, TextArea

from scout_tui.look import KEY, MUTED, ink

SEARCH = Binding("slash", "search", "Search", priority=True)


async def edit_in_turn(field: Input | TextArea, event: events.Key) -> None:
    """Letters are typed at once and bindings later, so in a burst an edit would come too late."""
    kind = Input if isinstance(field, Input) else TextArea
    for binding in Binding.make_bindings(kind.BINDINGS):
        edits = binding.action.startswith(("delete", "cursor_left", "cursor_right", "home", "end"))
        if edits and binding.key == event.key:
            event.stop().prevent_default()
            await field.run_action(binding.action)


class Field(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "Go on")]

    def __init__(self, placeholder: str = "", value: str = "", id: str | None = None) -> None:
        super().__init__(value, placeholder, id=id, compact=True, select_on_focus=False)
        self.cursor_blink = False

    async def on_key(self, event: events.Key) -> None:
        await edit_in_turn(self, event)


class Search(Field):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,down", "leave", "To the results"),
        Binding("escape", "give_up", "Clear"),
    ]

    def __init__(self, placeholder: str, results: Widget) -> None:
        super().__init__(placeholder, id="search")
        self._results = results

    def action_leave(self) -> None:
        self._results.focus()

    def action_give_up(self) -> None:
        self.clear()
        self.action_leave()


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

    def render(self) -> Content:
        return ink("  ").join(
            ink((f"● {label}", KEY) if value == self.value else (f"○ {label}", MUTED)).stylize(
                f"@click=pick({index})"
            )
            for index, (value, label) in enumerate(self.labels.items())
        )


class Labelled(HorizontalGroup):
    def __init__(self, label: str, field: Widget) -> None:
        super().__init__(id=f"{field.id}-row")
        self._label, self._field = label, field

    def compose(self) -> ComposeResult:
        yield Label(self._label)
        yield self._field
