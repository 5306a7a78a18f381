"""Small dialogs over a dimmed screen: a line of text, a menu, and help."""

from collections.abc import Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from scout_tui.look import BLANK, KEY, MUTED, ink, keys
from scout_tui.screens.base import ScoutScreen
from scout_tui.widgets.chrome import working_keys
from scout_tui.widgets.fields import Field
from scout_tui.widgets.rows import Listing, Row, Sheet

T = TypeVar("T")


class Dialog(ModalScreen[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]


class Prompt(Dialog[str]):
    def __init__(self, title: str, hint: str, verb: str, value: str = "") -> None:
        super().__init__()
        self._box = Vertical(Field(hint, value), classes="pane")
        self._box.border_title = ink(title)
        self._box.border_subtitle = keys(("enter", verb), ("esc", "cancel"))

    def compose(self) -> ComposeResult:
        yield self._box

    def on_mount(self) -> None:
        self.set_focus(self.query_one(Field))

    def on_input_submitted(self, event: Field.Submitted) -> None:
        event.stop()
        if text := ink(event.value).plain.strip():
            self.dismiss(text)


class Menu(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "Choose")]

    def __init__(self, title: str, rows: Sequence[Row]) -> None:
        super().__init__()
        self._listing = Listing(title)
        self._listing.border_subtitle = keys(("enter", "choose"), ("esc", "cancel"))
        self._listing.items = rows

    def compose(self) -> ComposeResult:
        yield self._listing

    def action_choose(self) -> None:
        self.dismiss(str(self._listing.key))

    def on_rows_chosen(self) -> None:
        self.action_choose()


class Help(Dialog[None]):
    """Built from the bindings, so it lists exactly the keys that work here and now."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,f1,q", "dismiss", "Close")]

    def __init__(self, screen: ScoutScreen) -> None:
        super().__init__()
        self._sheet = Sheet("Help")
        self._sheet.border_subtitle = keys(("↑↓", "scroll"), ("esc", "close"))
        rows = [Row(ink(screen.ABOUT)), Row(BLANK)]
        # The screen's own keys lead; those that work everywhere follow.
        for _, binding in sorted(working_keys(screen), key=lambda e: e[0] is not screen):
            key = (f"{screen.app.get_key_display(binding):>9}  ", KEY)
            rows.append(Row(ink((binding.tooltip, MUTED)), ink(key, f"{binding.description:<17} ")))
        self._sheet.items = rows

    def compose(self) -> ComposeResult:
        yield self._sheet
