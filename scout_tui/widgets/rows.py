"""The scrolling pane under every list, trace and document. It lays out only what is in sight."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from scout_tui.look import ACCENT, BLANK, MUTED, fit, hang, ink, spread

T = TypeVar("T")
NEARBY = 12  # lines laid out beyond the visible ones; an item further off counts as one line


class Rows(ScrollView, Generic[T], can_focus=True):
    """Items are known by identity: hand over a new object, or call `redraw`, to change one."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home,g", "first", "To the top", show=False),
        Binding("end,G", "last", "To the end", show=False),
    ]
    has_cursor = True
    follows = False  # whether it keeps to the tail until the reader scrolls up

    @dataclass
    class Chosen(Message):
        rows: "Rows[object]"

        @property
        def control(self) -> "Rows[object]":
            return self.rows

    class Moved(Message):
        """The cursor or the view has moved."""

    def __init__(self, title: str, empty: Content | str = "", id: str | None = None) -> None:
        super().__init__(name=title, id=id, classes="pane")
        self.border_title = self._title = ink(title)
        self.empty = ink((empty, MUTED)) if isinstance(empty, str) else empty
        self.items: Sequence[T] = ()
        self.cursor = 0
        self.following = self.follows
        self._drawn: dict[int, tuple[T, list[Content]]] = {}
        self._painted: dict[int, tuple[Content, bool]] = {}
        self._starts = [0]
        self._width = 0
        self._placing = False
        self._aim: Callable[[], None] | None = None

    def draw(self, item: T, width: int) -> list[Content]:
        raise NotImplementedError

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    @property
    def rows_in_sight(self) -> int:
        return self.scrollable_content_region.height

    def show(self, items: Sequence[T]) -> None:
        if items is not self.items:
            self._drawn = {key: self._drawn[key] for key in self._drawn.keys() & map(id, items)}
        self.items = items
        last = max(len(items) - 1, 0)
        self.cursor = last if self.following else min(self.cursor, last)
        self._place(last if self.following else None)

    def retitle(self, title: Content) -> None:
        """Setting a title repaints the whole pane, even when it is the same."""
        if title != self._title:
            self.border_title = self._title = title

    def redraw(self, item: T) -> None:
        self._drawn.pop(id(item), None)

    def redraw_all(self) -> None:
        self._drawn = {}
        self._place()

    def lines_of(self, index: int) -> list[Content]:
        item = self.items[index]
        if id(item) not in self._drawn:
            self._drawn[id(item)] = item, self.draw(item, max(self._width, 12))
        return self._drawn[id(item)][1]

    def line_of(self, index: int) -> int:
        """The line at which an item starts."""
        self._place(index)
        return self._starts[index]

    def select(self, index: int) -> None:
        if self.items:
            self.cursor = min(max(index, 0), len(self.items) - 1)
            self.following = self.follows and self.cursor == len(self.items) - 1
            top = self.line_of(self.cursor)
            bottom = top + len(self.lines_of(self.cursor))
            self.scroll_line(min(top, max(self.scroll_offset.y, bottom - self.rows_in_sight)))
            self.post_message(self.Moved())

    def scroll_line(self, line: int) -> None:
        self.scroll_to(y=line, animate=False, force=True)

    def aim(self, scroll: Callable[[], None]) -> None:
        """Call `scroll` now and after each change of size, until something else moves the view.

        A pane learns its size some time after its neighbours change, and no refresh waits for that.
        """
        if self.rows_in_sight:
            scroll()
        self._aim = scroll

    def index_at(self, line: int) -> int:
        return bisect_right(self._starts, line) - 1

    def _place(self, near: int | None = None) -> None:
        """Measure the items around `near`, keeping the top line where it is."""
        width = self.scrollable_content_region.width - (3 if self.has_cursor else 1)
        if width > 0 and width != self._width:
            self._width, self._drawn = width, {}
        top = min(self.index_at(self.scroll_offset.y), len(self.items))
        into = self.scroll_offset.y - self._starts[top]
        if width > 0:
            near = top if near is None else near
            self._lay_out(range(near, len(self.items)), self.rows_in_sight + into)
            self._lay_out(reversed(range(min(near, len(self.items)))), self.rows_in_sight)
        self._starts = [0, *accumulate(self._heights())]
        if width > 0:
            self._placing = True
            self.virtual_size = Size(width, self._starts[-1] or len(self._placeholder()))
            self.scroll_line(self._starts[-1] if self.following else self._starts[top] + into)
            self.vertical_scrollbar.position = self.scroll_y  # it hears of no move while hidden
            self._placing = False
            self._repaint_changes()

    def _heights(self) -> list[int]:
        drawn = self._drawn
        return [len(drawn[key][1]) if key in drawn else 1 for key in map(id, self.items)]

    def _lay_out(self, indexes: Iterable[int], lines: int) -> None:
        for index in indexes:
            lines -= len(self.lines_of(index))
            if lines < -NEARBY:
                return

    def _repaint_changes(self) -> None:
        """Over a slow line, a word that streams in should cost one row and not the pane."""
        for y in range(self.rows_in_sight):
            (line, lit), (was, was_lit) = self._line_at(y), self._painted.get(y, (None, False))
            if line is not was or lit != was_lit:
                self.refresh_line(y + self.scroll_offset.y)

    def _line_at(self, y: int) -> tuple[Content, bool]:
        """What a row of the pane holds, and whether the cursor is on it."""
        y += self.scroll_offset.y
        index = self.index_at(y)
        if not self.items:
            return (self._placeholder()[y:] or [BLANK])[0], False
        if index >= min(len(self.items), len(self._starts) - 1):
            return BLANK, False
        line = (self.lines_of(index)[y - self._starts[index] :] or [BLANK])[0]
        here = self.has_cursor and index == self.cursor and line is not BLANK
        return line, here and self.has_focus and not self.following

    def _placeholder(self) -> list[Content]:
        return hang(BLANK, self.empty, max(self._width, 12))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._placing:
            self._aim = None
            at_end = new_value >= self.max_scroll_y
            self.following = self.follows and at_end and (self.following or not self.has_cursor)
            self._place()
            self.post_message(self.Moved())

    def on_resize(self) -> None:
        aim = self._aim
        self.show(self.items)
        if aim and not self.following:
            self.aim(aim)

    def render_line(self, y: int) -> Strip:
        line, lit = self._painted[y] = self._line_at(y)
        style = self.visual_style + Style.parse("on $foreground 10%") if lit else self.visual_style
        if self.has_cursor:
            line = Content.assemble(("▌ ", ACCENT) if lit else "  ", line)
        strip = Strip(line.render_segments(style))
        return strip.adjust_cell_length(self.size.width, style.rich_style)

    def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        if spot and self.has_cursor:
            index = self.index_at(spot.y + self.scroll_offset.y)
            if index < len(self.items):
                self.select(index)
                self.action_choose()

    def action_choose(self) -> None:
        if self.items:
            self.post_message(self.Chosen(self))  # type: ignore[arg-type]

    def action_move(self, by: int) -> None:
        if self.has_cursor:
            self.select(self.cursor + by)
        else:
            self.scroll_line(self.scroll_offset.y + by)

    def action_page(self, way: int) -> None:
        self.action_move(way * max(self.rows_in_sight - 2, 1))

    def action_first(self) -> None:
        self.select(0)

    def action_last(self) -> None:
        self.select(len(self.items))
        self.scroll_line(self.max_scroll_y)


@dataclass(frozen=True)
class Row:
    """Text that wraps between a lead and an aside, with more beneath it."""

    text: Content
    lead: Content = BLANK
    aside: Content = BLANK
    under: Content = BLANK
    key: int | str | None = None  # what the row stands for
    wraps: bool = True


class Listing(Rows[Row]):
    def draw(self, item: Row, width: int) -> list[Content]:
        room = width - (item.aside.cell_length + 2 if item.aside else 0)
        indent = Content.blank(item.lead.cell_length)
        if item.wraps:
            first, *rest = hang(item.lead, item.text, room)
            under = hang(indent, item.under, width)
        else:
            first, rest = item.lead + item.text, []
            under = [fit(indent + item.under, width)]
        lines = [spread(fit(first, room), item.aside, width), *rest]
        return lines + under if item.under else lines

    @property
    def key(self) -> int | str | None:
        return self.current.key if self.current else None


class TextPane(Listing):
    """Rows that are only read."""

    has_cursor = False
