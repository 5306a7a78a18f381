"""Text that is in the file and that no reader of the page can see."""

import ctypes
from collections.abc import Iterator

import pypdfium2.raw as c

from scout_agent.sources.formats.pdf import native
from scout_agent.sources.formats.pdf.characters import Characters
from scout_agent.sources.formats.pdf.drawings import Drawings
from scout_agent.sources.formats.pdf.geometry import (
    BY_BASELINE,
    Box,
    Span,
    overlap,
    standing_between,
)


def hidden_characters(
    spans: list[Span], characters: Characters, drawings: Drawings, frame: Box
) -> set[int]:
    hidden = set(_painted_over(spans, characters, drawings))
    for span in spans:
        ends = (span.order, span.order + len(span.text) - 1)
        is_inkless = characters.is_inkless(ends[0]) and characters.is_inkless(ends[1])
        if (
            not _touches(span, frame)
            or (is_inkless and not _is_on_something(span, drawings))
            or all(_is_clipped(span, index, characters, drawings) for index in ends)
        ):
            hidden.update(range(ends[0], ends[1] + 1))
    return hidden


def _touches(span: Span, box: Box) -> bool:
    return overlap(span, box) and box.bottom <= span.baseline + span.size / 3 <= box.top


def _is_on_something(span: Span, drawings: Drawings) -> bool:
    """As light text on a dark shape is, and the recognised words of a scan."""
    return any(_touches(span, box) for box in (*drawings.pictures, *drawings.fills))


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
