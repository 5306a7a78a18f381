"""What stands behind a mark: the popover, and the pinned pane that shows all of it."""

from textual.content import Content
from textual.geometry import Offset, Region
from textual.widget import Widget

from scout_tui.look import BLANK, ink, keys
from scout_tui.widgets.cards import folded_card, title_of, whole_card
from scout_tui.widgets.marks import Mark
from scout_tui.widgets.rows import Rows

WIDTH = 78
FRAME = 4  # the border and padding, across
TALLEST = 18
MOST_KEYED_GROUNDS = 9


class Popover(Widget):
    DEFAULT_CSS = """
    Popover {
        display: none;
        position: absolute;
        overlay: screen;
        padding: 0 1;
        text-wrap: nowrap;
        background: $surface;
        border: round $primary;
        border-title-color: $text-primary;
        border-title-style: bold;
        &.-docked { position: relative; overlay: none; }
    }
    """
    ALLOW_SELECT = False
    _text = BLANK

    def dock(self, mark: Mark, width: int, most: int) -> None:
        """Stand in the screen's layout, across it, in at most so many rows."""
        self.add_class("-docked")
        self.absolute_offset = None
        self._fill(mark, width, most)

    def float_beside(self, mark: Mark, spot: Region, within: Region) -> None:
        """Below the spot where that has the room, else on whichever side has more."""
        self.remove_class("-docked")
        # A sliver of the report beside it would only be noise.
        width = WIDTH if within.width > WIDTH + 14 else within.width - 3
        above, below = spot.y - within.y, within.bottom - spot.bottom
        height = self._fill(mark, width, max(above, below))
        left, right = within.x + 1, within.right - width - 2
        x = spot.x - width // 3
        if x < left + 8:
            x = left
        elif x > right - 6:
            x = right
        self.absolute_offset = Offset(x, spot.bottom if height <= below else spot.y - height)
        self.refresh(layout=True)

    def _fill(self, mark: Mark, width: int, most: int) -> int:
        lines = folded_card(mark, max(width - FRAME, 8), min(most, TALLEST) - 2)
        self._text = ink("\n").join(lines)
        self.border_title, self.border_subtitle = title_of(mark), _keys_for(mark)
        height = len(lines) + 2
        self.styles.width, self.styles.height = width, height
        self.display = True
        self.refresh()
        return height

    def render(self) -> Content:
        return self._text


class Pinned(Rows[Mark]):
    has_cursor = False

    def draw(self, item: Mark, width: int) -> list[Content]:
        return list(whole_card(item, width))


def _keys_for(mark: Mark) -> Content:
    if last := min(len(mark.grounds), MOST_KEYED_GROUNDS):
        return keys(("1" if last == 1 else f"1-{last}", "its quote"), ("enter", "pin"))
    if not mark.source:
        return keys(("esc", "close"))
    if mark.source.metadata.query:
        return keys(("enter", "pin"), ("v", "result"), ("y", "copy query"))
    copy = "copy code" if mark.statement.kind == "code" else "copy"
    return keys(("enter", "pin"), ("v", "page"), ("o", "open"), ("y", copy))
