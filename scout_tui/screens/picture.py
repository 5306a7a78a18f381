"""The part of a scanned page that a quote was read from, drawn with two pixels in each cell."""

from io import BytesIO
from typing import ClassVar

from PIL import Image
from rich.segment import Segment
from rich.style import Style
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Static

from scout_tui.look import MUTED, ink
from scout_tui.screens.base import BACK, ScoutScreen
from scout_tui.widgets.bars import KeyBar, TitleBar

ZOOM = 1.4


class PictureView(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "pan(1)", "Move", key_display="←→"),
        Binding("left,h", "pan(-1)", show=False),
        Binding("plus,equals_sign", f"zoom({ZOOM})", "Zoom", key_display="-+"),
        Binding("minus", f"zoom({1 / ZOOM})", show=False),
    ]

    def __init__(self, png: bytes) -> None:
        super().__init__(classes="pane")
        scan = Image.open(BytesIO(png)).convert("L")
        inked = scan.point(lambda grey: grey < 128).getbbox()
        self._shown = self._original = scan.crop(inked)

    def on_mount(self) -> None:
        self.action_zoom(0.4)  # the smallest at which print is legible

    def action_zoom(self, by: float) -> None:
        width, height = self._original.size
        scale = min(max(self._shown.width * by / width, 0.05), 2)
        self.virtual_size = Size(max(round(width * scale), 1), max(round(height * scale / 2), 1))
        self._shown = self._original.resize((self.virtual_size.width, self.virtual_size.height * 2))
        self.refresh()

    def action_pan(self, way: int) -> None:
        self.scroll_relative(x=way * self.size.width // 2, animate=False)

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset.x, 2 * (self.scroll_offset.y + y)
        width = min(self.size.width, self._shown.width - left) if top < self._shown.height else 0
        greys = self._shown.crop((left, top, left + max(width, 0), top + 2)).tobytes()
        colours = [f"#{f'{grey // 16:x}' * 6}" for grey in greys]
        pairs = zip(colours[:width], colours[width:], strict=True)
        cells = [Segment("▀", Style.parse(f"{upper} on {lower}")) for upper, lower in pairs]
        return Strip(cells).adjust_cell_length(self.size.width, self.rich_style)


class PictureScreen(ScoutScreen):
    ABOUT = "The picture that the quote was read from."
    AUTO_FOCUS = "PictureView"
    BINDINGS: ClassVar[list[BindingType]] = [BACK]
    shows_a_mission = True

    def __init__(self, title: str, words: str, png: bytes) -> None:
        super().__init__()
        self._heading, self._words, self._png = title, words, png

    def compose(self) -> ComposeResult:
        reading = Static(ink(("Read as: ", MUTED), f"“{self._words}”"))
        yield from (TitleBar(), PictureView(self._png), reading, KeyBar())

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(ink(self._heading))
