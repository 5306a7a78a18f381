"""The one-row frame of every screen: the title above, the keys that work now below."""

from typing import Any

from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen
from textual.style import Style
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Input, TextArea

from scout_tui.look import BLANK, KEY, MUTED, fit, ink, keys, spread

WORDMARK = (
    "▄▀▀▀▀ ▄▀▀▀▀ ▄▀▀▀▄ █   █ ▀▀█▀▀",
    " ▀▀▀▄ █     █   █ █   █   █  ",
    "▀▀▀▀   ▀▀▀▀  ▀▀▀   ▀▀▀    ▀  ",
)
TAGLINE = "An expert's answer, in which every fact opens onto its source."


class Line(Widget):
    """One row with a left and a right end, redrawn only when its words change."""

    ALLOW_SELECT = False
    auto_links = False
    left = right = BLANK

    def show(self, left: Content, right: Content = BLANK) -> None:
        if not (left.is_same(self.left) and right.is_same(self.right)):
            self.left, self.right = left, right
            self.refresh()

    def render(self) -> Content:
        """The right end is left out where there is no room for both."""
        width = self.size.width
        fits = self.left.cell_length + self.right.cell_length + 2 <= width
        return spread(self.left, self.right if fits else BLANK, width)


class TitleBar(Line):
    def render(self) -> Content:
        title = ink(("◈ Scout", KEY), "  ", self.left.stylize_before("bold"))
        right = self.right.stylize_before(MUTED)
        fits = min(title.cell_length, 36) + right.cell_length + 2 <= self.size.width
        return spread(title, right if fits else BLANK, self.size.width)


def working_keys(screen: Screen[Any]) -> list[tuple[DOMNode, Binding]]:
    """Each action that a key starts now, and whose it is; footer, help and palette share this."""
    found: dict[tuple[int, str], tuple[DOMNode, Binding]] = {}
    for node, binding, _, _ in screen.active_bindings.values():
        if binding.description and not _is_textuals_own(node, binding):
            found.setdefault((id(node), binding.action), (node, binding))
    # Textual lists what a class inherits first; here a class's own keys lead.
    nodes = (screen.focused or screen).ancestors_with_self
    classes = (kind for node in (*nodes, screen.app) for kind in type(node).__mro__)
    order = [
        b.action for kind in classes for b in vars(kind).get("BINDINGS", ()) if type(b) is Binding
    ]
    return sorted(found.values(), key=lambda entry: order.index(entry[1].action))


def _is_textuals_own(node: DOMNode, binding: Binding) -> bool:
    edits = isinstance(node, Input | TextArea) and not binding.show
    return edits or "scroll" in binding.action or binding.key in ("ctrl+c", "super+c")


class KeyBar(Widget):
    """As many keys as fit, most useful first, or for a moment a word of feedback."""

    ALLOW_SELECT = False
    auto_links = False
    _message = BLANK
    _timer: Timer | None = None

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def flash(self, message: Content, seconds: float = 4) -> None:
        if self._timer:
            self._timer.stop()
        self._message = message
        self._timer = self.set_timer(seconds, lambda: self.flash(BLANK)) if message else None
        self.refresh()

    def render(self) -> Content:
        if self._message:
            return fit(self._message, self.size.width)
        hints = {b.action: self._hint(b) for _, b in working_keys(self.screen) if b.show}
        left, right = BLANK, hints.pop("help", BLANK)
        for hint in hints.values():
            if left.cell_length + hint.cell_length + right.cell_length + 2 <= self.size.width:
                left = ink(left, hint, "  ")
        return spread(left.rstrip(), right, self.size.width)

    def _hint(self, binding: Binding) -> Content:
        hint = keys((self.app.get_key_display(binding), binding.description.lower()))
        return hint.stylize(Style.from_meta({"@click": f"app.simulate_key({binding.key!r})"}))


def wordmark() -> Content:
    """The name, shading from one of the theme's colours into the other."""
    tones = ("$primary", "$primary", "$text-primary", "$text-secondary", "$secondary")
    rows = (
        ink(*((row[n * 6 : n * 6 + 6], tone) for n, tone in enumerate(tones))) for row in WORDMARK
    )
    return ink("\n").join([*rows, ink((TAGLINE, MUTED))])
