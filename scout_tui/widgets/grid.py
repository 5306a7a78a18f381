"""The grid of a table. Its header and first column stay, and it draws only what is in sight."""

from collections.abc import Hashable, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from scout_agent.journal.table import Row, TableState
from scout_agent.report.grid import status_of
from scout_tui.look import ACCENT, BLANK, FAINT, KEY, MARKER, MUTED, RULE, WARN, bar, fit, ink
from scout_tui.widgets.cells import Cells, GridEntry

NARROWEST, WIDEST, BAR = 9, 36, 10
GAP, HEADER = 2, 2  # columns between cells, and lines above the rows
WHEEL, LINES_KEPT = 3, 400


class Grid(Widget, can_focus=True):
    ALLOW_SELECT = False
    auto_links = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "sort", "Sort", tooltip="By this column: up, down, then as it was"),
        Binding("up,k", "move(0, -1)", "Up", show=False),
        Binding("down,j", "move(0, 1)", "Down", show=False),
        Binding("left,h", "move(-1, 0)", "Left", show=False),
        Binding("right,l", "move(1, 0)", "Right", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home,g", "page(-1000)", "To the top", show=False),
        Binding("end,G", "page(1000)", "To the end", show=False),
    ]

    class Moved(Message):
        pass

    class Clicked(Message):
        pass

    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.border_title = "Table"
        self._strips = LRUCache[Hashable, Strip](LINES_KEPT)
        self._painted: dict[int, Hashable] = {}
        self.cells, self.is_filling = Cells(TableState()), False
        self.rows: Sequence[Row] = ()
        self.x = self.y = 0  # of the cursor
        self._top, self._left = 0, 1  # the first row and the first moving column in sight
        self._order: tuple[int, bool] | None = None  # the column, and whether descending
        self._spans: dict[int, range] = {}  # where each column in sight is drawn

    @property
    def current(self) -> GridEntry | None:
        return self.cells.entry(self.rows[self.y], self.x) if self.rows else None

    @property
    def cursor_region(self) -> Region:
        """In the screen's cells."""
        span, corner = self._spans.get(self.x, range(0)), self.content_region.offset
        return Region(span.start, HEADER + self.y - self._top, len(span), 1).translate(corner)

    def show(self, cells: Cells, is_filling: bool) -> None:
        """The cursor keeps to its row, wherever new cells sort that."""
        if cells.header != self.cells.header:
            self._order = None
        row = self.rows[self.y].id if self.rows else None
        self.cells, self.is_filling = cells, is_filling
        self.rows = cells.sorted_by(*self._order) if self._order else cells.table.rows
        self._place(self.x, next((y for y, r in enumerate(self.rows) if r.id == row), self.y))

    def _place(self, x: int, y: int) -> None:
        self.x = max(min(x, len(self.cells.header) - 1), 0)
        self.y = max(min(y, len(self.rows) - 1), 0)
        height = max(self.size.height - HEADER, 1)
        top = min(max(self._top, self.y - height + 1), self.y)
        self._top = max(min(top, len(self.rows) - height), 0)
        if self.x:
            self._left = min(self._left, self.x)
        self._spans = self._lay_out()
        while self._left < self.x and not self._is_whole(self.x):
            self._left += 1
            self._spans = self._lay_out()
        self._repaint_changes()

    def _is_whole(self, x: int) -> bool:
        return len(self._spans.get(x, ())) >= self._width(x)

    def _width(self, x: int) -> int:
        scale = self.cells.scale(x)
        wanted = scale.width + BAR + 1 if scale.largest else scale.width
        wanted = max(wanted, Content(self.cells.header[x]).cell_length + 2, NARROWEST)
        # Where there are few columns, long cells may use the room.
        most = max(WIDEST, self.size.width // len(self.cells.header))
        return min(wanted, most, self.size.width // 2 if x else self.size.width * 2 // 5)

    def _lay_out(self) -> dict[int, range]:
        spans, start, room = {}, 1, self.size.width - 1
        for x in range(len(self.cells.header)):
            if start < room and (not x or x >= self._left):
                spans[x] = range(start, min(start + self._width(x), room))
                start = spans[x].stop + GAP + (0 if x else 1)
        return spans

    def on_resize(self) -> None:
        self._place(self.x, self.y)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def _contents(self, y: int) -> Hashable:
        """All that a line's looks depend on, so that only what has changed is drawn again."""
        index, columns = self._top + y - HEADER, (*self._spans.items(), self.size.width)
        if y == 0:
            return self.cells, columns, self.x, self._order
        if y == 1:
            return columns, self.y, len(self.rows)
        if index >= len(self.rows):
            return self.size.width
        entries = [
            (self.cells.entry(self.rows[index], x), self.cells.scale(x)) for x in self._spans
        ]
        return *entries, columns, self.is_filling, self.x if index == self.y else None

    def _repaint_changes(self) -> None:
        for y in range(self.size.height):
            if self._painted.get(y) != self._contents(y):
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        contents = self._painted[y] = self._contents(y)
        if contents not in self._strips:
            strip = Strip(self._line(y).render_segments(self.visual_style))
            style = self.visual_style.rich_style
            self._strips[contents] = strip.adjust_cell_length(self.size.width, style)
        return self._strips[contents]

    def _line(self, y: int) -> Content:
        index = self._top + y - HEADER
        if not self.rows:
            return BLANK if y else ink((" The rows appear here.", MUTED))
        if y == 0:
            return self._joined([self._heading(x) for x in self._spans])
        if y == 1:
            return self._rule()
        if index < len(self.rows):
            return self._joined([self._cell(index, x) for x in self._spans])
        return BLANK

    def _joined(self, parts: list[Content]) -> Content:
        return Content.assemble(" ", *parts[:1], (" │ ", RULE), Content(" " * GAP).join(parts[1:]))

    def _rule(self) -> Content:
        """Arrows show that columns lie out of sight."""
        first, last = self._spans.get(0, range(0)).stop + 1, len(self.cells.header) - 1
        before = ("◂", KEY) if self._left > 1 else ("─", RULE)
        after = ("─", RULE) if self._is_whole(last) else ("▸", KEY)
        place = f" row {self.y + 1:,} of {len(self.rows):,} "
        rest = "─" * max(self.size.width - first - len(place) - 3, 0)
        return ink(("─" * first + "┼", RULE), before, (rest, RULE), (place, MUTED), after)

    def _heading(self, x: int) -> Content:
        arrow = {(x, False): " ↑", (x, True): " ↓"}.get(self._order or (-1, False), "")
        heading = ink((self.cells.header[x] + arrow, KEY if x == self.x else "bold"))
        return fit(heading, len(self._spans[x]))

    def _cell(self, y: int, x: int) -> Content:
        text = fit(self._text(self.cells.entry(self.rows[y], x), x), len(self._spans[x]))
        if y == self.y and x == self.x:
            return text.stylize(MARKER)
        return text.stylize(KEY) if y == self.y and not x else text

    def _text(self, entry: GridEntry, x: int) -> Content:
        text, scale = entry.statement.text[:400], self.cells.scale(x)
        if self.is_filling and not entry.is_given:
            if not entry.cell or entry.cell.failure:
                return ink(("·", FAINT))
            if entry.cell.awaits_judge:
                return ink(("checking…", FAINT))
        if not entry.has_value:
            return ink((text, f"italic {FAINT}"))
        if status_of(entry.statement) == "conflict":
            return ink((text, WARN))
        if entry.amount and scale.largest:
            share = float(entry.amount.value / scale.largest)
            return ink(" " * (scale.width - entry.width), text, " ", bar(share, BAR, ACCENT))
        return ink((text, MUTED)) if entry.is_given and x else ink(text)

    def action_move(self, right: int, down: int) -> None:
        self._place(self.x + right, self.y + down)
        self.post_message(self.Moved())

    def action_page(self, pages: int) -> None:
        self.action_move(0, pages * max(self.size.height - HEADER - 1, 1))

    def action_sort(self) -> None:
        if self.rows:
            turns = {(self.x, False): (self.x, True), (self.x, True): None}
            self._order = turns.get(self._order or (-1, False), (self.x, False))
            self.show(self.cells, self.is_filling)
            self.action_move(0, -self.y)

    def on_mouse_scroll_down(self) -> None:
        self.action_move(0, WHEEL)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(0, -WHEEL)

    def on_click(self, event: events.Click) -> None:
        if not (spot := event.get_content_offset(self)):
            return
        x = next((x for x, span in self._spans.items() if spot.x < span.stop + GAP), self.x)
        if spot.y < HEADER:
            self._place(x, self.y)
            self.action_sort()
        elif (y := self._top + spot.y - HEADER) < len(self.rows):
            self._place(x, y)
            self.post_message(self.Clicked())
