"""Small dialogs over a dimmed screen: a line of text, and help."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen, Screen

from scout_tui.look import BLANK, KEY, MUTED, ink, keys
from scout_tui.widgets.bars import KeyBar, working_keys
from scout_tui.widgets.fields import Field, PathField
from scout_tui.widgets.rows import Row, TextPane

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]

    def __init__(self) -> None:
        super().__init__()
        self.compose_add_child(KeyBar())  # over the screen's own keys, which do not work here


class Prompt(Dialog[str]):
    def __init__(
        self, title: str, hint: str, verb: str, value: str = "", is_path: bool = False
    ) -> None:
        super().__init__()
        field = PathField(hint) if is_path else Field(hint, value)
        self._box = Vertical(field, classes="pane")
        self._box.border_title = ink(title)
        self._box.border_subtitle = keys(("enter", verb), ("esc", "cancel"))

    def ask(self, then: Callable[[str], None]) -> None:
        """Opens it. `then` gets what was typed, and nothing happens if the user cancels."""
        self.app.push_screen(self, lambda text: then(text) if text else None)

    def compose(self) -> ComposeResult:
        yield self._box

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Field))

    def on_input_submitted(self, event: Field.Submitted) -> None:
        event.stop()
        if text := ink(event.value).plain.strip():
            self.dismiss(text)


class Help(Dialog[None]):
    """Built from the bindings, so it lists exactly the keys that work here and now."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,f1,q", "dismiss", "Close")]

    def __init__(self, screen: Screen[None], about: str) -> None:
        super().__init__()
        self._sheet = TextPane("Help")
        self._sheet.border_subtitle = keys(("↑↓", "scroll"), ("esc", "close"))
        rows = [Row(ink(about)), Row(BLANK)]
        # The screen's own keys lead; those that work everywhere follow.
        for _, binding in sorted(working_keys(screen), key=lambda e: e[0] is not screen):
            key = (f"{screen.app.get_key_display(binding):>9}  ", KEY)
            rows.append(Row(ink((binding.tooltip, MUTED)), ink(key, f"{binding.description:<17} ")))
        self._sheet.items = rows

    def compose(self) -> ComposeResult:
        yield self._sheet
