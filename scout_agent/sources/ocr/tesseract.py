"""Read one picture with Tesseract. This runs in a worker process."""

import io
import os
import re
import subprocess
from dataclasses import dataclass, replace
from operator import attrgetter

from lxml import etree
from PIL import Image

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Picture
from scout_agent.sources.formats.pdf.pictures import typed_words
from scout_agent.sources.ocr import retouch, words
from scout_agent.sources.ocr.cache import Reading
from scout_agent.sources.ocr.images import image_of, jpeg
from scout_agent.sources.ocr.languages import LANGUAGES, install_command, languages_for, script_of
from scout_agent.sources.ocr.words import Line, Word

# Tesseract's ways to find text. The first reads each of a table's cells alone, and so best.
SCATTERED, BY_ROWS, BY_COLUMNS, ORIENTATION = "11", "6", "3", "0"
# Shares of a picture's letters that stand in legible lines.
CLEAN, MIXED, READABLE = 0.95, 0.85, 0.6
# A signature, or a chart's lines and bars, come out as a few illegible letters, and are no loss.
STRAY_ON_A_PAGE, STRAY_IN_A_FIGURE = 20, 60
LEAST_SCRIPT_CONFIDENCE = 2
# The zero of Telugu and Kannada looks like their sign for a nasal, which stands 0x64 before it.
ROUND_SIGN = re.compile("(?<=[\u0c05-\u0c4d\u0c85-\u0ccd])[\u0c66\u0ce6]")
# Tesseract puts one after an Indian word's last consonant, where nobody would type it in a search.
NON_JOINER = re.compile("\u200c(?!\\w)")
BY_SHARE = attrgetter("share")


@dataclass(frozen=True)
class _Attempt:
    image: Image.Image
    lines: list[Line]
    languages: list[str]

    @property
    def legible(self) -> list[Line]:
        return list(filter(words.is_legible, self.lines))

    @property
    def illegible_letters(self) -> int:
        return words.letters_in(self.lines) - words.letters_in(self.legible)

    @property
    def share(self) -> float:
        return words.letters_in(self.legible) / (words.letters_in(self.lines) or 1)


def read(picture: Picture, installed: tuple[str, ...]) -> Reading:
    image = image_of(picture, retouch.PIXELS)
    if script := script_of(picture.broken_text):
        best = _attempt(image, languages_for(script, installed), installed)
        if best.lines:
            best = _with_typed_words(best, picture)
    else:
        image = retouch.straightened(retouch.on_white(retouch.enlarged(image)))
        best, script = _in_any_script(image, installed)
    has_lost_text = best.illegible_letters > (
        STRAY_ON_A_PAGE if picture.is_page else STRAY_IN_A_FIGURE
    )
    if best.share < READABLE and not (picture.is_page or has_lost_text):
        return Reading()
    if best.share < READABLE and not languages_for(script, installed):
        return Reading(fault=f"in the {script} script. To read it: {install_command(script)}")
    if best.share < READABLE:
        return Reading(fault="too faint, handwritten, or in a language that Tesseract lacks")
    text = words.text_of(best.legible)
    if not script_of(picture.broken_text) and words.repeats(text, picture.broken_text):
        return Reading(fault="in a font that is neither in the file nor on this machine")
    fault = "of which a part could not be made out" if has_lost_text else ""
    return Reading(text, fault, jpeg(best.image), words.places_of(best.legible, best.image.height))


def _in_any_script(image: Image.Image, installed: tuple[str, ...]) -> tuple[_Attempt, str]:
    """In Latin letters; failing that, as Tesseract detects; then in all, as a page may mix them."""
    latin = _attempt(image, languages_for("Latin", installed), installed)
    turn, script = (0, "Latin") if latin.share >= CLEAN else _orientation(image)
    if turn:
        upright = retouch.straightened(image.rotate(-turn, expand=True))
        turned = _attempt(upright, latin.languages, installed)
        latin = turned if script != "Latin" else max(latin, turned, key=BY_SHARE)
    every = [name for other in LANGUAGES for name in languages_for(other, installed)[:1]]
    best = latin
    if script != "Latin":
        detected = _with_latin(latin, languages_for(script, installed), installed)
        best = max(best, detected, key=BY_SHARE)
    if best.share < CLEAN and best.illegible_letters > STRAY_ON_A_PAGE and len(every) > 1:
        mixed = _with_latin(latin, every, installed)
        best = max(best, mixed, key=BY_SHARE) if mixed.share > MIXED else best
    if best is latin and best.share >= READABLE and words.is_worth_rereading(best.lines):
        second = _lines(retouch.without_rules(best.image)[0], best.languages, BY_ROWS)
        figures = [word for line in second for word in line if word.figures]
        best = replace(best, lines=words.corrected(best.lines, figures))
    return best, script


def _with_latin(latin: _Attempt, languages: list[str], installed: tuple[str, ...]) -> _Attempt:
    """The models of other scripts drop and mistake Latin digits, and know no Latin words."""
    other = _attempt(latin.image, languages, installed)
    if not other.lines:
        return other
    second = [word for line in latin.lines for word in line if word.confidence >= words.LEGIBLE]
    return replace(other, lines=words.corrected(other.lines, second))


def _with_typed_words(attempt: _Attempt, picture: Picture) -> _Attempt:
    """A broken text layer has its digits and Latin letters right, so other figures are doubtful."""
    typed = [
        Word(text, left, right, bottom, 1.4 * (bottom - top), words.TYPED)
        for text, (left, top, right, bottom) in typed_words(picture, attempt.image)
    ]
    lines = [[word.doubted() for word in line] for line in attempt.lines]
    return replace(attempt, lines=words.corrected(lines, typed))


def _attempt(image: Image.Image, languages: list[str], installed: tuple[str, ...]) -> _Attempt:
    if not languages:
        return _Attempt(image, [], languages)
    if languages != languages_for("Latin", installed):  # its words may hang from lines of their own
        return _Attempt(image, _lines(image, languages, BY_COLUMNS), languages)
    clean, rules = retouch.without_rules(image)
    return _Attempt(image, words.struck(_lines(clean, languages, SCATTERED), rules), languages)


def _lines(image: Image.Image, languages: list[str], way: str) -> list[Line]:
    ran = _run(image, "-l", "+".join(languages), "--psm", way, "-c", "tessedit_create_hocr=1")
    if ran.returncode:
        cause = " ".join(ran.stderr.decode(errors="replace").split())[-200:]
        raise SourceError(f"on which Tesseract failed ({cause})")
    page = etree.fromstring(ran.stdout, etree.XMLParser(resolve_entities=False, recover=True))
    return list(filter(None, map(_line, page.xpath("//*[*[@class='ocrx_word']]"))))


def _line(element: etree._Element) -> Line:
    """One that runs up or down cannot be laid out, and counts as illegible."""
    about = _properties(element)
    start, _, _, bottom = about["bbox"]
    slope, offset = about.get("baseline", (0, 0))
    line = []
    for word in element:
        own = _properties(word)
        left, _, right, _ = own["bbox"]
        baseline = bottom + offset + slope * (left - start)
        if text := "".join(word.itertext()).strip().strip("|_"):  # what is left of a table's rules
            confidence = 0 if "textangle" in about else own["x_wconf"][0]
            text = ROUND_SIGN.sub(lambda zero: chr(ord(zero[0]) - 0x64), NON_JOINER.sub("", text))
            line.append(Word(text, left, right, baseline, about["x_size"][0], confidence))
    return line


def _properties(element: etree._Element) -> dict[str, list[float]]:
    """hOCR gives them as "bbox 10 20 90 40; x_wconf 96"."""
    entries = map(str.split, element.get("title").split(";"))
    return {name: list(map(float, values)) for name, *values in entries}


def _orientation(image: Image.Image) -> tuple[int, str]:
    report = _run(image, "--psm", ORIENTATION, "-c", "min_characters_to_try=20").stdout.decode()
    found = re.search(r"Rotate: (\d+).*Script: (\w+).*confidence: ([\d.]+)", report, re.DOTALL)
    if not found:
        return 0, "Latin"
    is_likely = found[2] in LANGUAGES and float(found[3]) >= LEAST_SCRIPT_CONFIDENCE
    return int(found[1]), found[2] if is_likely else "Latin"


def _run(image: Image.Image, *options: str) -> subprocess.CompletedProcess[bytes]:
    image.save(pixels := io.BytesIO(), "PPM")
    return subprocess.run(
        ["tesseract", "stdin", "stdout", "--dpi", "300", *options],
        input=pixels.getvalue(),
        capture_output=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # pages side by side are quicker than threads
    )
