"""Photographs a terminal screen cell by cell, so that lines and blocks join as they do there."""

from collections.abc import Iterable
from functools import cache

from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.app import App

FACES = {
    (False, False): "DejaVuSansMono.ttf",
    (True, False): "DejaVuSansMono-Bold.ttf",
    (False, True): "DejaVuSansMono-Oblique.ttf",
    (True, True): "DejaVuSansMono-BoldOblique.ttf",
}
SIZE, WIDE, HIGH = 15, 9, 18
Colour = tuple[int, int, int]


@cache
def cell(sign: str, ink: Colour, paper: Colour, bold: bool, italic: bool) -> Image.Image:
    image = Image.new("RGB", (WIDE * max(cell_len(sign), 1), HIGH), paper)
    pen = ImageDraw.Draw(image)
    if "▁" <= sign <= "█":
        pen.rectangle((0, HIGH - HIGH * (ord(sign) - ord("▀")) // 8, WIDE, HIGH), ink)
    elif sign == "▀":
        pen.rectangle((0, 0, WIDE, HIGH // 2 - 1), ink)
    else:
        face = FACES[(bold, italic) if sign < "─" else (False, False)]
        pen.text((0, 14), sign, ink, ImageFont.truetype(face, SIZE), anchor="ls")
    return image


def paint(lines: Iterable[Iterable[Segment]], columns: int, rows: int) -> Image.Image:
    image = Image.new("RGB", (columns * WIDE, rows * HIGH))
    pen = ImageDraw.Draw(image)
    for row, line in enumerate(lines):
        x, y = 0, row * HIGH
        for text, style, _ in line:
            style, start = style or Style(), x
            ink = style.color.get_truecolor() if style.color else (220, 220, 220)
            paper = style.bgcolor.get_truecolor(foreground=False) if style.bgcolor else (0, 0, 0)
            ink, paper = (paper, ink) if style.reverse else (ink, paper)
            for sign in text:
                image.paste(cell(sign, ink, paper, bool(style.bold), bool(style.italic)), (x, y))
                x += WIDE * cell_len(sign)
            if style.underline:
                pen.line((start, y + 16, x, y + 16), ink)
            if style.strike:
                pen.line((start, y + 9, x, y + 9), ink)
    return image


def photograph(app: App) -> Image.Image:
    behind = app._background_screens
    with app._context():
        frame = app.screen._compositor.render_update(full=True, screen_stack=behind)
        lines = Segment.split_lines(app.console.render(frame))
        return paint(([s for s in line if not s.control] for line in lines), *app.size)
