"""What screens share: help, feedback, work off the screen's thread, and panes."""

import asyncio
from collections.abc import Callable, Sequence
from time import monotonic
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual import events, messages
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Input, TextArea

from scout_agent.errors import ScoutError
from scout_tui import terminal
from scout_tui.look import KEY, MUTED, WARN, ink
from scout_tui.runner import MissionRunner
from scout_tui.screens.dialogs import Help
from scout_tui.widgets.bars import KeyBar, Line

if TYPE_CHECKING:
    from scout_tui.feeds import Feed

T = TypeVar("T")
NARROW = 100  # columns
SECOND_PRESS = 4  # seconds
BACK = Binding("escape", "back", "Back")
RESUME = Binding("c", "resume", "Resume", tooltip="Finish what was left undone")


class ScoutScreen(Screen[None]):
    app: MissionRunner
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,f1", "help", "Help"),
        Binding("tab", "app.focus_next", "Next field", show=False),
    ]
    ABOUT = ""  # opens its help
    shows_a_mission = False  # such a screen closes when another mission is opened
    _asked = ("", 0.0)

    async def on_event(self, event: events.Event) -> None:
        """A screen that is left before it has opened must start nothing."""
        opening = isinstance(event, events.Mount | events.Resize | events.ScreenResume)
        if not opening or self in self.app.screen_stack:
            await super().on_event(event)

    async def on_prune(self, event: messages.Prune) -> None:
        """Textual would let the workers run on until every widget has gone."""
        self.workers.cancel_node(self)

    def reload(self) -> None:
        """The stored missions have changed."""

    def may_close(self) -> bool:
        """False, once, if that would lose what the user has typed."""
        return True

    def query_in_sight(self) -> tuple[Sequence[str], str]:
        """The files and the SQL that the Query screen opens with."""
        return (), ""

    def shows(self, feed: "Feed") -> bool:
        return False

    def take_in(self, feed: "Feed") -> bool:
        """Show that mission here, if it belongs with what is shown already."""
        return False

    def field_for_stray_text(self) -> Widget | None:
        """Where text goes that is typed or pasted while no field has the focus."""
        return None

    def on_key(self, event: events.Key) -> None:
        if event.is_printable:
            self._redirect(events.Key(event.key, event.character))

    def on_paste(self, event: events.Paste) -> None:
        self._redirect(events.Paste(event.text))

    def _redirect(self, text: events.Key | events.Paste) -> None:
        field = self.field_for_stray_text()
        if field and field.focusable and not isinstance(self.focused, Input | TextArea):
            self.set_focus(field)
            field.post_message(text)

    def flash(self, message: str | Content) -> None:
        for bar in self.query(KeyBar):
            bar.flash(ink(message), SECOND_PRESS)

    def confirm(self, key: str, outcome: str | Content) -> bool:
        """True on the second press of a key; the first says what that will do."""
        message = ink((f"{key} again ", f"bold {WARN}"), outcome)
        asked, when = self._asked
        second = asked == message.plain and monotonic() - when < SECOND_PRESS
        self._asked = ("" if second else message.plain), monotonic()
        self.flash("" if second else message)
        return second

    def attempt(
        self, work: Callable[[], T], then: Callable[[T], object], name: str, delay: float = 0
    ) -> None:
        """Run `work` in a thread, in place of any other of that name, and show what goes wrong."""

        async def run() -> None:
            if delay:
                await asyncio.sleep(delay)
            try:
                # Shielded, so that leaving the screen at once does not undo a deletion.
                then(await asyncio.shield(asyncio.to_thread(work)))
            except (ScoutError, OSError) as error:
                self.app.warn(error)

        self.run_worker(run, group=name, exclusive=True)  # type: ignore[arg-type]

    def copy(self, text: str, what: str) -> None:
        def done(where: str) -> None:
            if not where:
                self.app.copy_to_clipboard(text)
            self.flash(f"{where or 'Sent to your terminal (needs OSC 52)'}: {what}")

        self.attempt(lambda: terminal.copy_natively(text), done, "copy")

    def hand_to(self, variable: str, text: str) -> str:
        try:
            return terminal.hand_to(self.app, variable, text)
        except (ScoutError, OSError) as error:
            self.app.warn(error)
            return text

    def action_help(self) -> None:
        self.app.push_screen(Help(self, self.ABOUT))

    def action_search(self) -> None:
        self.set_focus(self.query_one("#search"))

    def action_back(self) -> None:
        self.app.pop_screen()


class PanedScreen(ScoutScreen):
    """A screen of panes. On a narrow terminal, or zoomed, it shows one at a time, with tabs."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "turn(1)", "Next pane", show=False),
        Binding("shift+tab", "turn(-1)", "Previous pane", show=False),
        Binding("z", "zoom", "Zoom", show=False, tooltip="Give this pane the whole screen"),
    ]
    PANES: ClassVar[tuple[str, ...]]  # their ids, in the order of the tabs
    AUTO_FOCUS = ""
    current = ""
    zoomed = False

    def pane(self, id: str) -> Widget:
        return self.query_one(f"#{id}")

    @property
    def panes(self) -> list[str]:
        return [id for id in self.PANES if not self.pane(id).has_class("-absent")]

    @property
    def is_solo(self) -> bool:
        return self.zoomed or self.app.size.width < NARROW

    def turn_to(self, id: str, focus: bool = True) -> None:
        self.current = id
        if focus:
            self.set_focus(self.pane(id), scroll_visible=False)
        self.arrange_panes()

    def set_present(self, id: str, present: bool) -> None:
        if self.pane(id).has_class("-absent") == present:
            self.pane(id).set_class(not present, "-absent")
            if self.current in self.panes:
                self.arrange_panes()
            else:
                self.turn_to(self.panes[0])

    def arrange_panes(self) -> None:
        """By inline styles: a class on the screen would restyle every widget, for 30 ms."""
        if not self.current:
            return
        current = self.pane(self.current)
        for widget in self.query(".pane, .column"):
            is_current = widget in (current, current.parent)
            widget.display = is_current if self.is_solo else not widget.has_class("-absent")
            _fill_the_screen(widget, self.is_solo and is_current)
        tabs = self.query_one("#tabs", Line)
        tabs.display = self.is_solo
        names = (
            ink((f" {id.title()} ", f"reverse {KEY}" if id == self.current else MUTED)).stylize(
                f"@click=screen.show({id!r})"
            )
            for id in self.panes
        )
        tabs.show(ink(" ").join(names), ink(("tab", KEY), (" next", MUTED)))

    def on_resize(self) -> None:
        self.arrange_panes()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget.has_focus and event.widget.id in set(self.PANES) - {self.current}:
            self.turn_to(str(event.widget.id), focus=False)

    def action_show(self, id: str) -> None:
        self.turn_to(id)

    def action_turn(self, by: int) -> None:
        panes = self.panes
        self.turn_to(panes[(panes.index(self.current) + by) % len(panes)])

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.arrange_panes()


def _fill_the_screen(widget: Widget, fills: bool) -> None:
    styles = widget.styles
    if fills != styles.inline.has_rule("max_width"):
        styles.width = styles.height = "1fr" if fills else None
        styles.max_width = styles.max_height = "100%" if fills else None
