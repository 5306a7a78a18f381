"""Text that is in the file and that no reader of the page can see."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

import pypdfium2 as pdfium
import pypdfium2.raw as c
from PIL import ImageStat

from scout_agent.sources.formats.pdf import native
from scout_agent.sources.formats.pdf.characters import Characters
from scout_agent.sources.formats.pdf.drawings import Drawings
from scout_agent.sources.formats.pdf.geometry import (
    BY_BASELINE,
    Box,
    Colour,
    Span,
    overlap,
    standing_between,
)
from scout_agent.sources.formats.pdf.pictures import drawn, in_pixels

WORD = re.compile(r"\S+")
WHITE = (255, 255, 255)
LEAST_CONTRAST = 12  # of 255, in red, green or blue
PIXELS = 2_000_000


def hidden_characters(
    source: pdfium.PdfPage,
    spans: list[Span],
    characters: Characters,
    drawings: Drawings,
    frame: Box,
) -> set[int]:
    hidden = set(_painted_over(spans, characters, drawings))
    hidden.update(_in_background_colour(source, characters, drawings))
    for span in spans:
        ends = (span.order, span.order + len(span.text) - 1)
        is_unpainted = all(map(characters.is_unpainted, ends))
        if (
            not _touches(span, frame)
            # The recognised words of a scan are not painted either.
            or (is_unpainted and not any(_touches(span, box) for box in drawings.pictures))
            or all(_is_clipped(span, index, characters, drawings) for index in ends)
        ):
            hidden.update(range(ends[0], ends[1] + 1))
    return hidden


def _touches(span: Span, box: Box) -> bool:
    return overlap(span, box) and box.bottom <= span.baseline + span.size / 3 <= box.top


def _in_background_colour(
    source: pdfium.PdfPage, characters: Characters, drawings: Drawings
) -> Iterator[int]:
    """Drawing is slow, so the page is looked at only where words may lie on their own colour."""
    words = [word.span() for word in WORD.finditer(characters.text)]
    by_colour = defaultdict(list)
    for word, colour in zip(words, characters.colours([start for start, _ in words]), strict=True):
        by_colour[colour].append(word)
    look = cache(partial(drawn, source, PIXELS, grayscale=False))
    for colour, same in by_colour.items():
        alike = [
            box
            for fill, boxes in drawings.by_colour.items()
            if _are_alike(fill, colour)
            for box in boxes
        ]
        is_blank = _are_alike(colour, WHITE) or colour[3] < LEAST_CONTRAST
        if not (is_blank or alike or drawings.pictures):
            continue
        for (start, end), ink in zip(same, map(characters.ink_of, same), strict=True):
            if not characters.is_filled(start):
                continue
            box = Box(*characters.upright.on_rect(*ink))
            is_on_picture = _is_on_any(box, drawings.pictures)
            if is_on_picture and not colour[3]:  # a scan's recognised word
                continue
            if (
                is_on_picture
                or _is_on_any(box, alike)
                or (is_blank and _is_on_any(box, drawings.fills))
            ):
                part = look().crop(in_pixels(ink, source, look()))
                if all(high - low < LEAST_CONTRAST for low, high in ImageStat.Stat(part).extrema):
                    yield from range(start, end)
            elif is_blank:
                yield from range(start, end)


def _are_alike(first: Colour, second: Colour) -> bool:
    return all(abs(a - b) < LEAST_CONTRAST for a, b in zip(first[:3], second, strict=False))


def _is_on_any(word: Box, boxes: list[Box]) -> bool:
    x, y = (word.left + word.right) / 2, (word.bottom + word.top) / 2
    return any(box.left < x < box.right and box.bottom < y < box.top for box in boxes)


def _is_clipped(span: Span, index: int, characters: Characters, drawings: Drawings) -> bool:
    painter = characters.object_at(index)
    clip = native.clip_path(painter)
    for path in range(native.clip_count(clip)):
        count = c.FPDFClipPath_CountPathSegments(clip, path)
        points = [_point(c.FPDFClipPath_GetPathSegment(clip, path, n)) for n in range(count)]
        if points:
            xs, ys = zip(*points, strict=True)
            box = Box(*characters.upright.on_rect(min(xs), min(ys), max(xs), max(ys)))
            # In a nested object, the path has other coordinates than the page.
            if not _touches(span, box) and bytes(painter) in drawings.places:
                return True
    return False


def _painted_over(spans: list[Span], characters: Characters, drawings: Drawings) -> Iterator[int]:
    """The characters that a later box hides, as in a correction or a careless redaction."""

    def is_earlier(index: int, place: int) -> bool:
        return drawings.places.get(bytes(characters.object_at(index)), place) < place

    spans = sorted(spans, key=BY_BASELINE)
    for place, box in drawings.late_fills:
        for span in _under(box, spans):
            if is_earlier(span.order, place) and _is_opaque_box(drawings.objects[place]):
                for index, x in enumerate(characters.middles(span), span.order):
                    if box.left < x < box.right and is_earlier(index, place):
                        yield index


def _under(box: Box, rising: list[Span]) -> list[Span]:
    level = standing_between(rising, box.bottom - 1, box.top)
    return [
        span for span in level if overlap(span, box) and span.baseline + span.size / 2 < box.top
    ]


def _is_opaque_box(shape: object) -> bool:
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    if not c.FPDFPath_GetDrawMode(shape, fill, stroke) or fill.value == c.FPDF_FILLMODE_NONE:
        return False
    count = c.FPDFPath_CountSegments(shape)
    is_clipped = native.clip_count(native.clip_path(shape)) > 0
    if count > 5 or is_clipped or c.FPDFPageObj_HasTransparency(shape):
        return False
    corners = {_point(c.FPDFPath_GetPathSegment(shape, index)) for index in range(count)}
    return len(corners) == 4 and all(len(set(axis)) == 2 for axis in zip(*corners, strict=True))


def _point(segment: object) -> tuple[float, float]:
    x, y = ctypes.c_float(), ctypes.c_float()
    c.FPDFPathSegment_GetPoint(segment, x, y)
    return x.value, y.value
