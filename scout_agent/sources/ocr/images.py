"""A picture as an image to read, and as a JPEG to keep or send."""

import io

from PIL.Image import Image

from scout_agent.sources.formats.document import Picture
from scout_agent.sources.formats.images import grey_image
from scout_agent.sources.formats.pdf.pictures import rendered

KEPT_SIZE = (1200, 3600)  # pixels, at most


def image_of(picture: Picture, most_pixels: int) -> Image:
    if picture.region:
        return rendered(picture, most_pixels)
    return grey_image(picture.body, picture.page, most_pixels)


def jpeg(image: Image, size: tuple[int, int] = KEPT_SIZE) -> bytes:
    small = image.copy()
    small.thumbnail(size)
    small.save(packed := io.BytesIO(), "JPEG", quality=70)
    return packed.getvalue()
