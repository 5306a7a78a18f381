"""Image files, and whether a picture shows text. Reading that text is the work of `sources.ocr`."""

import hashlib
import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import median_high

from PIL import Image, ImageChops, ImageOps

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document, Photograph, Picture
from scout_agent.sources.formats.file import IMAGE_START, File

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "AVIF")
EMF_TEXT = b"\x54\0\0\0"  # opens a record that draws text
MOST_FRAMES = 5_000
GLANCE_PIXELS = 1_500_000  # enough to tell text from a photograph
STRIP = 128  # pixels; so narrow that the lines of a skewed scan still stand apart
LEAST_CONTRAST = 56  # of 255
# In a strip, a line of text is some rows with many edges, between rows with almost none.
LINE = re.compile(rb"(?<![^\0-\2])[\3-\xff]{5,90}(?![^\0-\2])")
# A letter has about two strokes. In a photograph, most edges are in no line.
LEAST_STROKES, STROKES_OF_A_LOGO, STROKES_OF_A_PAGE = 14, 70, 400
SHARE_IN_LINES = 0.45


def read(file: File) -> Document:
    with _opened(file.body) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if count > MOST_FRAMES:
        raise SourceError(f"more than {MOST_FRAMES:,} pages")
    pages = [picture_in(file.body, page) for page in range(count)]
    if not any(pages):
        raise Photograph
    text = "\f".join(page.placeholder if page else "" for page in pages)
    return Document("", text, pictures=tuple(filter(None, pages)))


class Embedded:
    """The pictures among a document's text."""

    def __init__(self) -> None:
        self._found: dict[bytes, Picture | None] = {}
        self._unread: list[str] = []

    def add(self, body: bytes) -> str:
        """The placeholder to put into the text, if the picture shows any text itself."""
        if body not in self._found:
            self._found[body] = None
            if body[40:44] == b" EMF" and body.count(EMF_TEXT) > 2:
                self._unread.append("a drawing with text (EMF): not read, unless saved as a PDF")
            elif IMAGE_START.match(body):
                try:
                    self._found[body] = picture_in(body, is_page=False)
                except SourceError as error:
                    self._unread.append(f"{error}: not read")
        return picture.placeholder if (picture := self._found[body]) else ""

    def within(self, document: Document) -> Document:
        pictures = (*document.pictures, *filter(None, self._found.values()))
        unread = (*document.unread, *dict.fromkeys(self._unread))
        return replace(document, pictures=pictures, unread=unread)


def picture_in(body: bytes, page: int = 0, is_page: bool = True) -> Picture | None:
    return if_text(Picture(body, page, is_page=is_page), grey_image(body, page, GLANCE_PIXELS))


def if_text(picture: Picture, look: Image.Image) -> Picture | None:
    """Nothing for a photograph, an icon or a blank page."""
    # Its letters may be very large, or it may lie on its side.
    views = (look, look.reduce(3), look.transpose(Image.Transpose.ROTATE_90))
    strokes, share = max(map(_lines_in, views))
    is_textured = share < SHARE_IN_LINES
    least, slight = (
        (STROKES_OF_A_LOGO, STROKES_OF_A_PAGE)
        if is_textured
        else (LEAST_STROKES, STROKES_OF_A_LOGO)
    )
    if strokes < least and not picture.broken_text:
        return None
    digest = hashlib.sha256(look.tobytes()).hexdigest()[:32]
    is_scanned_page = picture.is_page and picture.region and not is_textured
    is_slight = strokes < slight and not (picture.broken_text or is_scanned_page)
    return replace(picture, digest=digest, is_slight=is_slight)


def grey_image(body: bytes, page: int, most_pixels: int) -> Image.Image:
    """Upright, and on white where it is transparent."""
    with _opened(body) as opened:
        opened.seek(page)
        opened.draft("L", _fitted(opened.size, most_pixels))
        image = ImageOps.exif_transpose(opened)
        if image.has_transparency_data:
            image = Image.alpha_composite(
                Image.new("RGBA", image.size, "white"), image.convert("RGBA")
            )
        if image.mode.startswith("I"):  # 16 bits, which converting would clip
            image = image.convert("I").point(lambda level: level / 256)
        return image.convert("L").resize(_fitted(image.size, most_pixels))


def _fitted(size: tuple[int, int], most_pixels: int) -> tuple[int, int]:
    scale = min(1, math.sqrt(most_pixels / math.prod(size)))
    return math.ceil(size[0] * scale), math.ceil(size[1] * scale)


@contextmanager
def _opened(body: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(body), formats=FORMATS) as image:
            yield image
    except Image.DecompressionBombError:
        raise SourceError("a picture of more than 178 million pixels") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise SourceError("a damaged picture, or one of an unknown kind") from None


def edges_of(image: Image.Image) -> Image.Image:
    """White where a pixel differs sharply from the one beside it, as at a letter's strokes."""
    difference = ImageChops.difference(image, ImageChops.offset(image, 2, 0))
    return difference.point(lambda level: 255 * (level > LEAST_CONTRAST))


def _lines_in(image: Image.Image) -> tuple[int, float]:
    """The strokes in what look like lines of text, and the share of all edges that those have."""
    edges = edges_of(ImageOps.autocontrast(image))
    starts = ImageChops.subtract(edges, ImageChops.offset(edges, 1, 0))
    padded = starts.crop((0, 0, math.ceil(image.width / STRIP) * STRIP, image.height))
    counts = padded.reduce((STRIP, 1)).point(lambda mean: round(mean * STRIP / 255))
    strips = counts.transpose(Image.Transpose.TRANSPOSE).tobytes()
    lines = [line for line in LINE.findall(strips) if median_high(line) > 5]
    return sum(map(median_high, lines)), sum(map(sum, lines)) / (sum(strips) or 1)
