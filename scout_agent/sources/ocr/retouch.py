"""Prepare a picture for Tesseract: large, straight, black on white, and without a table's lines."""

import re
from statistics import pvariance

from PIL import Image, ImageChops, ImageFilter, ImageOps, ImageStat

from scout_agent.sources.formats.images import edges_of

PIXELS = 8_500_000  # a page at 300 dpi, at which the lengths here are meant
MOST_ENLARGEMENT = 2
MOST_SKEW = 8  # degrees
PAPER = 215  # of 255; what is lighter is grain or shading
GAMMA = 1.6  # darkens faint print, whose decimal points would be lost
THICKEST_RULE = 12
LONG_RUN = re.compile(rb"\xff{90}")
# An underline may break at each letter that goes below the line.
BROKEN_RUN = re.compile(rb"\xff{20,}+(?:\0{1,22}+\xff{20,}+)*+")
Rule = tuple[int, int, int, int]  # left, top, right, bottom


def enlarged(image: Image.Image) -> Image.Image:
    scale = min(MOST_ENLARGEMENT, (PIXELS / (image.width * image.height)) ** 0.5)
    size = round(image.width * scale), round(image.height * scale)
    return image.resize(size, Image.Resampling.LANCZOS)


def on_white(image: Image.Image) -> Image.Image:
    """Without the shadows of a photographed page, and with light text on a dark slide made dark."""
    statistics = ImageStat.Stat(image)
    if statistics.median[0] < min(128, statistics.mean[0]):
        image = ImageOps.invert(image)
    paper = image.reduce(4).filter(ImageFilter.MaxFilter(3)).reduce(8)
    paper = paper.filter(ImageFilter.MaxFilter(5)).resize(image.size, Image.Resampling.BILINEAR)
    even = ImageOps.autocontrast(ImageOps.invert(ImageChops.subtract(paper, image)), (0.05, 0))
    return even.point(lambda level: 255 * min(1, level / PAPER) ** GAMMA)


def straightened(image: Image.Image) -> Image.Image:
    """Turned until its rows of pixels differ most, so that a table's cells keep to their rows."""
    edges = edges_of(image.reduce(2)).reduce(2)

    def contrast(angle: float) -> float:
        return pvariance(edges.rotate(angle).reduce((edges.width, 1)).tobytes())

    angle = 0.0
    for reach, step in ((MOST_SKEW, 1.0), (5, 0.1)):
        steps = sorted(range(-reach, reach + 1), key=abs)
        angle = max((angle + n * step for n in steps), key=contrast)
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def without_rules(image: Image.Image) -> tuple[Image.Image, list[Rule]]:
    """Lines, and leaders of dots, are read as letters and spoil the figures that they touch."""
    ink = image.point(lambda level: 255 * (level < 150))
    is_thick = _blurred(ink, 0, THICKEST_RULE // 2, above=250)
    thin = ImageChops.subtract(ink, _blurred(is_thick, 0, THICKEST_RULE))
    rules = _runs(thin, bridged=ink)
    is_letter = _blurred(ink, 0, 12, above=90)
    dots = ImageChops.subtract(ink, _blurred(is_letter, 20, 12))
    leaders = _runs(_blurred(dots, 12, 0), shortest=150)
    boxes = [
        (left - 2, top - 1, right + 2, bottom + 1)
        for left, top, right, bottom in (*rules, *leaders)
    ]
    clean = image.copy()
    for box in boxes:
        clean.paste(255, box)
    # A stroke that goes on above and below a line belongs to a letter, and is drawn again.
    strokes = ImageChops.lighter(ImageChops.offset(clean, 0, 5), ImageChops.offset(clean, 0, -5))
    for box in boxes:
        clean.paste(strokes.crop(box), box)
    return clean, rules


def _runs(mask: Image.Image, bridged: Image.Image | None = None, shortest: int = 0) -> list[Rule]:
    pixels = mask.tobytes()
    runs = []
    for run in BROKEN_RUN.finditer((bridged or mask).tobytes()):
        (top, left), length = divmod(run.start(), mask.width), len(run[0])
        if (
            length > shortest
            and LONG_RUN.search(run[0])
            and pixels.count(255, *run.span()) > length / 2
        ):
            runs.append((left, top, left + length, top + 1))
    return runs


def _blurred(mask: Image.Image, across: int, down: int, above: int = 0) -> Image.Image:
    """White wherever the mean of the pixels around is above this."""
    return mask.filter(ImageFilter.BoxBlur((across, down))).point(lambda mean: 255 * (mean > above))
