"""Read one picture with Tesseract. This runs in a worker process."""

import io
import os
import re
import subprocess
from dataclasses import dataclass
from statistics import pvariance

from lxml import etree
from PIL import Image

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Picture
from scout_agent.sources.formats.images import edges_of
from scout_agent.sources.ocr.cache import Reading, image_of, jpeg
from scout_agent.sources.ocr.languages import LANGUAGES, install_command, languages_for, script_of
from scout_agent.sources.ocr.words import Line, Word, is_legible, places_of, text_of

PIXELS = 8_500_000  # a page at 300 dpi
MOST_ENLARGEMENT = 2
MOST_SKEW = 8  # degrees
CLEAN, READABLE = 0.95, 0.6  # shares of a picture's letters that stand in legible lines
PARTLY = "part of it could not be made out"


@dataclass(frozen=True)
class _Attempt:
    image: Image.Image
    lines: list[Line]

    @property
    def share(self) -> float:
        return _letters(self.legible) / (_letters(self.lines) or 1)

    @property
    def legible(self) -> list[Line]:
        return list(filter(is_legible, self.lines))


def read(picture: Picture, installed: tuple[str, ...]) -> Reading:
    image = _straightened(_enlarged(image_of(picture, PIXELS)))
    script = script_of(picture.broken_text) or "Latin"
    best = _attempt(image, languages_for(script, installed), installed)
    if best.share < CLEAN and script == "Latin":
        best, script = _in_any_script(best, installed)
    if best.share < READABLE and not languages_for(script, installed):
        return Reading(fault=f"in the {script} script. To read it: {install_command(script)}")
    if best.share < READABLE:
        return Reading(fault="too faint, handwritten, or in a language that Tesseract lacks")
    fault = PARTLY if best.share < CLEAN else ""
    lines = best.legible
    return Reading(
        text_of(lines, picture.broken_text),
        fault,
        jpeg(best.image),
        places_of(lines, best.image.height),
    )


def _in_any_script(first: _Attempt, installed: tuple[str, ...]) -> tuple[_Attempt, str]:
    """Upright and in the script that Tesseract detects, and then in all, as a page may mix them."""
    turn, script = _orientation(first.image)
    image = first.image.rotate(-turn, expand=True)
    best = first
    if turn or script != "Latin":
        best = max(best, _attempt(image, languages_for(script, installed), installed), key=_merit)
    others = [name for other in LANGUAGES for name in languages_for(other, installed)[:1]]
    if best.share < CLEAN and others[1:]:
        best = max(best, _attempt(best.image, others, installed), key=_merit)
    return best, script


def _merit(attempt: _Attempt) -> float:
    return attempt.share


def _attempt(image: Image.Image, languages: list[str], installed: tuple[str, ...]) -> _Attempt:
    if not languages:
        return _Attempt(image, [])
    if "eng" in installed and "eng" not in languages:
        languages = [*languages, "eng"]
    ran = _run(
        image,
        "-l",
        "+".join(languages),
        "--psm",
        os.environ.get("PSM", "3"),
        "-c",
        "tessedit_create_hocr=1",
    )
    if ran.returncode:
        raise SourceError(
            f"Tesseract failed ({ran.stderr.decode(errors='replace').strip()[-200:]})"
        )
    page = etree.fromstring(ran.stdout, etree.XMLParser(resolve_entities=False, recover=True))
    lines = map(_line, page.xpath("//*[*[@class='ocrx_word']]"))
    return _Attempt(image, [line for line in lines if line])


def _line(element: etree._Element) -> Line:
    about = _properties(element)
    start, _, _, bottom = about["bbox"]
    slope, offset = about.get("baseline", (0, 0))
    words = []
    for word in element:
        own = _properties(word)
        left, _, right, _ = own["bbox"]
        baseline = bottom + offset + slope * (left - start)
        if text := "".join(word.itertext()).strip():
            words.append(Word(text, left, right, baseline, about["x_size"][0], own["x_wconf"][0]))
    return words


def _properties(element: etree._Element) -> dict[str, list[float]]:
    """hOCR gives them as "bbox 10 20 90 40; x_wconf 96"."""
    entries = map(str.split, element.get("title").split(";"))
    return {name: list(map(float, values)) for name, *values in entries}


def _orientation(image: Image.Image) -> tuple[int, str]:
    report = _run(image, "--psm", "0", "-c", "min_characters_to_try=20").stdout.decode()
    found = re.search(r"Rotate: (\d+).*Script: (\w+)", report, re.DOTALL)
    return (int(found[1]), found[2]) if found else (0, "Latin")


def _run(image: Image.Image, *options: str) -> subprocess.CompletedProcess[bytes]:
    image.save(pixels := io.BytesIO(), "PPM")
    return subprocess.run(
        ["tesseract", "stdin", "stdout", "--dpi", "300", *options],
        input=pixels.getvalue(),
        capture_output=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # pages side by side are quicker than threads
    )


def _letters(lines: list[Line]) -> int:
    return sum(sign.isalnum() for line in lines for word in line for sign in word.text)


def _enlarged(image: Image.Image) -> Image.Image:
    scale = min(MOST_ENLARGEMENT, (PIXELS / (image.width * image.height)) ** 0.5)
    if scale < 1.2 or image.info.get("is_drawn"):
        return image
    size = round(image.width * scale), round(image.height * scale)
    return image.resize(size, Image.Resampling.LANCZOS)


def _straightened(image: Image.Image) -> Image.Image:
    """Turned until its rows of pixels differ most, so that a table's cells keep to their rows."""
    edges = edges_of(image.reduce(2)).reduce(2)

    def contrast(angle: float) -> float:
        rows = edges.rotate(angle).reduce((edges.width, 1))
        return pvariance(rows.tobytes())

    angle = 0.0
    for reach, step in ((MOST_SKEW, 1.0), (5, 0.1)):
        angle = max(
            (angle + n * step for n in sorted(range(-reach, reach + 1), key=abs)), key=contrast
        )
    if abs(angle) < 0.05:
        return image
    paper = max(range(256), key=image.histogram().__getitem__)
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=paper)
