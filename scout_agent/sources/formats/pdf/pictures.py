"""The part of a page that only OCR can read, and how it looks."""

import math
from dataclasses import replace

import pypdfium2 as pdfium
from PIL import Image

from scout_agent.sources.formats.document import Edges, Picture
from scout_agent.sources.formats.images import GLANCE_PIXELS, if_text
from scout_agent.sources.formats.pdf.drawings import Drawings
from scout_agent.sources.formats.pdf.geometry import Box, Page, Span

SMALLEST = 0.015  # of the page's area; less is an icon, a logo or a signature
SHAPES_OF_A_TEXT = 300  # with more shapes than this and than characters, letters may be curves
FINEST_SCALE = 300 / 72


def picture_on(
    page: Page, drawings: Drawings, broken_text: str, upright: pdfium.PdfMatrix
) -> Picture | None:
    """Whatever may hold more text than the page's spans; `confirmed` then looks at it."""
    typed_length = sum(len(span.text) for span in page.spans)
    has_curves = len(drawings.fills) > max(SHAPES_OF_A_TEXT, typed_length)
    region = page.frame if broken_text or has_curves else _around(drawings.pictures, page.frame)
    if not region:
        return None
    back = pdfium.PdfMatrix(upright.a, upright.c, upright.b, upright.d)  # the opposite turn
    return Picture(
        b"",
        region=back.on_rect(*region),
        typed=tuple(back.on_rect(*_box_of(span)) for span in page.spans),
        broken_text=broken_text,
        is_page=region.area > page.frame.area / 2,
    )


def confirmed(picture: Picture, source: pdfium.PdfPage, body: bytes, index: int) -> Picture | None:
    return if_text(replace(picture, body=body, page=index), _drawn(source, picture, GLANCE_PIXELS))


def rendered(picture: Picture, most_pixels: int) -> Image.Image:
    with pdfium.PdfDocument(picture.body) as document:
        return _drawn(document[picture.page], picture, most_pixels)


def _drawn(source: pdfium.PdfPage, picture: Picture, most_pixels: int) -> Image.Image:
    scale = min(FINEST_SCALE, math.sqrt(most_pixels / math.prod(source.get_size())))
    bitmap = source.render(scale, grayscale=True, may_draw_forms=False)
    image: Image.Image = bitmap.to_pil().copy()
    to_pixel = bitmap.get_posconv(source).to_bitmap

    def in_pixels(edges: Edges) -> tuple[int, int, int, int]:
        xs, ys = zip(to_pixel(*edges[:2]), to_pixel(*edges[2:]), strict=True)
        return min(xs), min(ys), max(xs) + 1, max(ys) + 1

    for edges in picture.typed:
        image.paste(255, in_pixels(edges))
    return image.crop(in_pixels(picture.region)) if picture.region else image


def _around(pictures: list[Box], frame: Box) -> Box | None:
    """A scan may be stored in strips or tiles, which are small only one by one."""
    if sum(box.area for box in pictures) < frame.area / 4:
        pictures = [box for box in pictures if box.area > SMALLEST * frame.area]
    if not pictures:
        return None
    lefts, bottoms, rights, tops = zip(*pictures, strict=True)
    left, bottom = max(frame.left, min(lefts)), max(frame.bottom, min(bottoms))
    right, top = min(frame.right, max(rights)), min(frame.top, max(tops))
    return Box(left, bottom, right, top) if left < right and bottom < top else None


def _box_of(span: Span) -> Box:
    return Box(
        span.left, span.baseline - span.size / 4, span.right, span.baseline + 0.8 * span.size
    )
