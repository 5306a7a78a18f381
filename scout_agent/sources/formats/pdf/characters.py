"""A page's characters, asked of PDFium word by word, as asking for each would be slow."""

import ctypes
import math
import re
from collections import deque
from collections.abc import Iterator
from ctypes import byref
from functools import lru_cache
from itertools import pairwise, repeat
from statistics import mode

import pypdfium2 as pdfium
import pypdfium2.raw as c

from scout_agent.sources.formats.marks import RAISED
from scout_agent.sources.formats.pdf import native
from scout_agent.sources.formats.pdf.direction import RIGHT_TO_LEFT, as_seen
from scout_agent.sources.formats.pdf.geometry import Box, Colour, Span

# Each digit is looked at alone, as any of them may be raised.
TOKEN = re.compile(r"[^\s\d]+|\d")
DIGIT = re.compile(r"[0-9]")
CHARACTER = re.compile(r"\S")
BOLD = re.compile(r"bold|black|heavy|demi|-medi$|(?:cm|sf)bx", re.IGNORECASE)
WIDEST_SPACE, SLACK = 0.4, 0.125  # of the line's height; a run ends at a wider gap or a step
SAME_PLACE = 0.4  # points
SAMPLES = 15
Run = tuple[int, int, float, float]  # a range of characters, and its left and right edges


class Characters:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.get_textpage()
        self._raw = self._page.raw
        count = self._page.count_chars()
        self.text: str = self._page.get_text_range()
        if len(self.text) != count:  # some were left out, so the positions would not fit
            codes = (c.FPDFText_GetUnicode(self._raw, index) for index in range(count))
            self.text = "".join(chr(code or 0xFFFD) for code in codes).replace("\2", "\ufffe")
        # PDFium's order is not to be trusted in right-to-left text, so each letter is placed.
        self._by_letter = bool(RIGHT_TO_LEFT.search(self.text))
        # Where PDFium writes its answers.
        self._matrix = c.FS_MATRIX()
        self._name = ctypes.create_string_buffer(256)
        self._lengths, self._colour = (ctypes.c_double * 4)(), (ctypes.c_uint * 4)()
        self._to_lengths = [byref(self._lengths, 8 * index) for index in range(4)]
        self._to_colour = [byref(self._colour, 4 * index) for index in range(4)]

        self._turn = self._usual_turn()
        self.upright = pdfium.PdfMatrix().rotate(self._turn) if self._turn else pdfium.PdfMatrix()
        if not self._by_letter:  # a Persian zero floats above the line
            self._raise_superior_figures()

    def runs(self) -> Iterator[Run]:
        """The stretches of text that keep to one line and size, with no wide gap."""
        pattern = CHARACTER if self._by_letter else TOKEN
        tokens = [token.span() for token in pattern.finditer(self.text)]
        if self._by_letter:
            tokens = self._glyphs(tokens)
        lefts, tops, _, bottoms = self.edges([start for start, _ in tokens])
        _, _, rights, last_bottoms = self.edges([end - 1 for _, end in tokens])
        first = last = 0
        run_left = run_right = run_top = run_bottom = slack = space = 0.0
        for (start, end), left, right, top, bottom, last_bottom in zip(
            tokens, lefts, rights, tops, bottoms, last_bottoms, strict=True
        ):
            if (
                -slack < bottom - run_bottom < slack
                and -slack < top - run_top < slack
                and -space < left - run_right < space
            ):
                last, run_right = end, right
            else:
                if last:
                    yield first, last, run_left, run_right
                first, last, run_left, run_right = start, end, left, right
                run_top, run_bottom = top, bottom
                slack = 0 if self._by_letter else (top - bottom) * SLACK
                space = (top - bottom) * WIDEST_SPACE
            if slack and not -slack < last_bottom - bottom < slack:
                # The word ends in a raised mark, or goes on in the next line.
                *whole, rest = self._split(first, start, end, run_left)
                yield from whole
                first, last, run_left, run_right = rest
                slack = 0
        if last:
            yield first, last, run_left, run_right

    def _glyphs(self, letters: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The letters of a ligature stand at one place, which cannot tell their order."""
        lefts, *_ = self.edges([start for start, _ in letters])
        glyphs = letters[:1]
        for (start, end), (before, left) in zip(letters[1:], pairwise(lefts), strict=True):
            is_joined = glyphs[-1][1] == start and RIGHT_TO_LEFT.match(self.text, start)
            if is_joined and abs(left - before) < SAME_PLACE:
                glyphs[-1] = glyphs[-1][0], end
            else:
                glyphs.append((start, end))
        return glyphs

    def _split(self, first: int, start: int, end: int, left: float) -> list[Run]:
        """The run from `first`, cut wherever its last word, from `start`, changes its level."""
        lefts, tops, rights, bottoms = self.edges(list(range(start, end)))
        runs = []
        for i in range(1, end - start):
            if abs(bottoms[i] - bottoms[i - 1]) > (tops[0] - bottoms[0]) * SLACK:
                runs.append((first, start + i, left, rights[i - 1]))
                first, left = start + i, lefts[i]
        return [*runs, (first, end, left, rights[-1])]

    def edges(self, indices: list[int]) -> list[list[float]]:
        """The left, top, right and bottom edges of these characters, as four lists."""
        boxes = (c.FS_RECTF * len(indices))()
        offsets = range(0, ctypes.sizeof(boxes), ctypes.sizeof(c.FS_RECTF))
        places = map(byref, repeat(boxes), offsets)
        deque(map(native.loose_box, repeat(self._raw), indices, places), maxlen=0)
        flat: list[float] = list(memoryview(bytes(boxes)).cast("f"))
        if self._turn:
            for i in range(0, len(flat), 4):
                box = Box(*self.upright.on_rect(flat[i], flat[i + 3], flat[i + 2], flat[i + 1]))
                flat[i : i + 4] = box.left, box.top, box.right, box.bottom
        return [flat[side::4] for side in range(4)]

    def span(self, run: Run) -> Span | None:
        """Nothing if the run goes in another direction than the page's main text."""
        start, end, left, right = run
        turn, scale = self._turn_and_scale(start)
        if turn != self._turn:
            return None
        size = abs(native.font_size(self._raw, start)) * scale
        if size < 2:  # a bitmap font has its scale inside it
            _, (top,), _, (bottom,) = self.edges([start])
            size = max(1, size, round(top - bottom))
        font = self._font_at(start)
        is_bold = _is_bold(font) and _is_bold(self._font_at(end - 1))
        text, baseline = self.text[start:end], self._baseline(start)
        if self._by_letter:
            text = as_seen(text)
        follows_space = not self._by_letter and self.text[start - 1 : start] in (" ", "\xa0")
        return Span(text, left, right, baseline, size, start, font, is_bold, follows_space)

    def middles(self, span: Span) -> list[float]:
        """The x of each of its characters."""
        if not self.text.startswith(span.text, span.order):  # it was put together from syllables
            step = (span.right - span.left) / len(span.text)
            return [span.left + step * (index + 0.5) for index in range(len(span.text))]
        lefts, _, rights, _ = self.edges(list(range(span.order, span.order + len(span.text))))
        return [(left + right) / 2 for left, right in zip(lefts, rights, strict=True)]

    def object_at(self, index: int) -> "c.FPDF_PAGEOBJECT":
        return native.text_object(self._raw, index)

    def erase(self, indices: set[int]) -> None:
        self.text = "".join(" " if i in indices else sign for i, sign in enumerate(self.text))

    def is_generated(self, index: int) -> bool:
        """A space or a line break that PDFium has guessed."""
        return bool(c.FPDFText_IsGenerated(self._raw, index))

    def look(self, index: int) -> tuple[str, float, float]:
        """The font, size and width of its glyph."""
        (left,), _, (right,), _ = self.edges([index])
        size = abs(native.font_size(self._raw, index)) * self._turn_and_scale(index)[1]
        return self._font_at(index), size, right - left

    def is_unpainted(self, index: int) -> bool:
        return bool(native.render_mode(self.object_at(index)) == c.FPDF_TEXTRENDERMODE_INVISIBLE)

    def is_unmapped(self, index: int) -> bool:
        """Its font does not say which character the glyph is."""
        return bool(c.FPDFText_HasUnicodeMapError(self._raw, index) == 1)

    def colours(self, indices: list[int]) -> list[Colour]:
        colours = []
        for index in indices:
            native.fill_colour(self._raw, index, *self._to_colour)
            colours.append(tuple(self._colour[:]))
        return colours

    def ink_of(self, word: tuple[int, int]) -> Box:
        """Around its first and last characters, on the page as it is stored."""
        first, last = self._page.get_charbox(word[0]), self._page.get_charbox(word[1] - 1)
        return Box(*map(min, first[:2], last[:2]), *map(max, first[2:], last[2:]))

    def is_filled(self, index: int) -> bool:
        return bool(native.render_mode(self.object_at(index)) == c.FPDF_TEXTRENDERMODE_FILL)

    def _raise_superior_figures(self) -> None:
        """Some fonts have raised digits of their own, which only their outlines give away."""
        digits = [digit.start() for digit in DIGIT.finditer(self.text)]
        _, tops, _, bottoms = self.edges(digits)
        for index, top, bottom in zip(digits, tops, bottoms, strict=True):
            foot, head = self._outline(index)
            if foot - bottom < 0.35 * (top - bottom):
                continue
            if foot - self._baseline(index) > (head - foot) / 3 > 0:
                start = index
                is_signed = self.text[index - 1 : index] in ("-", "−", "–", "+")
                if is_signed and self._outline(index - 1)[1] > foot + (head - foot) / 4:
                    start -= 1
                raised = self.text[start : index + 1].translate(RAISED)
                self.text = self.text[:start] + raised + self.text[index + 1 :]

    def _outline(self, index: int) -> tuple[float, float]:
        """The bottom and top of the glyph's ink."""
        native.tight_box(self._raw, index, *self._to_lengths)
        left, right, bottom, top = self._lengths[:]
        if self._turn:
            _, bottom, _, top = self.upright.on_rect(left, bottom, right, top)
        return bottom, top

    def _baseline(self, index: int) -> float:
        native.origin(self._raw, index, *self._to_lengths[:2])
        x, y = self._lengths[:2]
        return float(self.upright.on_point(x, y)[1] if self._turn else y)

    def _font_at(self, index: int) -> str:
        self._name.value = b""
        native.font_name(self._raw, index, self._name, ctypes.c_ulong(len(self._name)), None)
        return self._name.value.decode("latin-1")

    def _turn_and_scale(self, index: int) -> tuple[int, float]:
        matrix = self._matrix
        native.matrix(self._raw, index, byref(matrix))
        return _turn_and_scale(matrix.a, matrix.b, matrix.c, matrix.d)

    def _usual_turn(self) -> int:
        starts = range(0, len(self.text), len(self.text) // SAMPLES + 1)
        shown = (CHARACTER.search(self.text, start) for start in starts)
        return mode([self._turn_and_scale(found.start())[0] for found in shown if found] or [0])


@lru_cache(maxsize=256)
def _is_bold(font: str) -> bool:
    return bool(BOLD.search(font))


@lru_cache(maxsize=256)
def _turn_and_scale(xx: float, xy: float, yx: float, yy: float) -> tuple[int, float]:
    """The turn is to the nearest 15 degrees, as a scan's text is a little askew."""
    turn = round(math.degrees(math.atan2(xy, xx)) / 15) * 15 % 360
    return turn, abs(xx * yy - xy * yx) / (math.hypot(xx, xy) or 1)
