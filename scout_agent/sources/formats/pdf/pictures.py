"""The part of a page that only OCR can read, and how it looks."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as c
from PIL import Image

from scout_agent.sources.formats.document import Edges, Picture
from scout_agent.sources.formats.images import GLANCE_PIXELS, if_text
from scout_agent.sources.formats.pdf.drawings import Drawings
from scout_agent.sources.formats.pdf.geometry import Box, Page, Span

SMALLEST = 0.015  # of the page's area; less is an icon, a logo or a signature
SHAPES_OF_A_TEXT = 300  # with more shapes than this and than characters, letters may be curves
FINEST_SCALE = 300 / 72
FIGURE = re.compile(r"\d+(?:[.,:/-]\d+)*")
FIGURE_OR_LATIN = re.compile(rf"[A-Za-z][!-~]*|{FIGURE.pattern}")
Pixels = tuple[int, int, int, int]  # left, top, right, bottom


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
    return if_text(
        replace(picture, body=body, page=index), _untyped(source, picture, GLANCE_PIXELS)
    )


def rendered(picture: Picture, most_pixels: int) -> Image.Image:
    with pdfium.PdfDocument(picture.body) as document:
        return _untyped(document[picture.page], picture, most_pixels)


def typed_words(picture: Picture, image: Image.Image) -> Iterator[tuple[str, Pixels]]:
    """The figures and Latin words of the page's text layer that show in its `rendered` image."""
    with pdfium.PdfDocument(picture.body) as document:
        source = document[picture.page]
        layer = source.get_textpage()
        codes = (c.FPDFText_GetUnicode(layer, index) for index in range(layer.count_chars()))
        for word in FIGURE_OR_LATIN.finditer("".join(map(chr, codes))):
            first, last = layer.get_charbox(word.start()), layer.get_charbox(word.end() - 1)
            box = in_pixels((*first[:2], *last[2:]), source, image)
            if any(image.crop(box).histogram()[:128]):
                yield word[0], box


def drawn(source: pdfium.PdfPage, most_pixels: int, grayscale: bool = True) -> Image.Image:
    scale = min(FINEST_SCALE, math.sqrt(most_pixels / math.prod(source.get_size())))
    image: Image.Image = source.render(scale, grayscale=grayscale, may_draw_forms=False).to_pil()
    return image.copy()


def _untyped(source: pdfium.PdfPage, picture: Picture, most_pixels: int) -> Image.Image:
    image = drawn(source, most_pixels)
    for edges in picture.typed:
        image.paste(255, in_pixels(edges, source, image))
    if picture.region and not picture.broken_text:
        return image.crop(in_pixels(picture.region, source, image))
    return image


def in_pixels(edges: Edges, source: pdfium.PdfPage, image: Image.Image) -> Pixels:
    to_pixel = pdfium.PdfPosConv(source, (0, 0, *image.size, 0)).to_bitmap
    xs, ys = zip(to_pixel(*edges[:2]), to_pixel(*edges[2:]), strict=True)
    return min(xs), min(ys), max(xs) + 1, max(ys) + 1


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
