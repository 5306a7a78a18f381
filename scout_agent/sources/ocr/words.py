"""Recognised words, laid out as a PDF's are, with the doubtful ones marked."""

import re
from statistics import median
from typing import NamedTuple

from scout_agent.sources.formats.pdf.blocks import write_pages
from scout_agent.sources.formats.pdf.geometry import Page, Span
from scout_agent.sources.formats.pdf.hyphens import mend_hyphens

LEGIBLE, SURE = 65, 85  # of Tesseract's confidence, up to 100: in a line, and in a figure
WIDEST_SPACE = 1.0  # in font sizes
FONT_SIZE = 10  # points, to which the picture is scaled
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
# Stands for the mark until the tables are found, and is no letter, so a figure is still one.
DOUBT = "\ue002"
DOUBTED = re.compile(rf"\S*{DOUBT}\S*")


class Word(NamedTuple):
    """In pixels, from the top left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    confidence: float


Line = list[Word]


def is_legible(line: Line) -> bool:
    """Another script, handwriting and specks all come out as words that Tesseract doubts."""
    if all(FIGURE.search(word.text) for word in line if len(word.text) > 1):
        return any(FIGURE.search(word.text) or word.confidence >= LEGIBLE for word in line)
    weighted = sum(word.confidence * len(word.text) for word in line)
    return weighted >= LEGIBLE * sum(len(word.text) for word in line)


def text_of(lines: list[Line], broken_text: str) -> str:
    scale = FONT_SIZE / median(word.size for line in lines for word in line)
    known = set(FIGURE.findall(broken_text))
    spans: list[Span] = []
    for phrase in (phrase for line in lines for phrase in _phrases(line)):
        text = " ".join(word.text + DOUBT * _is_doubtful(word, known) for word in phrase)
        left, right = min(word.left for word in phrase), max(word.right for word in phrase)
        baseline = -median(word.baseline for word in phrase)
        spans.append(
            Span(text, left * scale, right * scale, baseline * scale, FONT_SIZE, len(spans))
        )
    text = mend_hyphens(write_pages([Page(spans)], FONT_SIZE))
    return DOUBTED.sub(lambda word: _unclear(word[0]), text)


def places_of(lines: list[Line], height: int) -> list[tuple[str, float, float]]:
    """Each line's text, with its top and bottom as shares of the picture's height."""
    return [
        (
            " ".join(word.text for word in line),
            (line[0].baseline - line[0].size) / height,
            (line[0].baseline + line[0].size / 3) / height,
        )
        for line in sorted(lines, key=lambda line: line[0].baseline)
    ]


def _phrases(line: Line) -> list[Line]:
    """A lone bar is a table's upright rule."""
    phrases: list[Line] = []
    for word in (word for word in line if word.text.strip("|_")):
        last = phrases[-1][-1] if phrases else None
        if last and max(word.left - last.right, last.left - word.right) < WIDEST_SPACE * word.size:
            phrases[-1].append(word)
        else:
            phrases.append([word])
    return phrases


def _is_doubtful(word: Word, known: set[str]) -> bool:
    figures = set(FIGURE.findall(word.text))
    if known:
        return not figures <= known
    return bool(figures) and word.confidence < SURE


def _unclear(word: str) -> str:
    word = word.replace(DOUBT, "").replace("[", "(").replace("]", ")")
    figure = word.rstrip(".,;:")
    return f"[unclear: {figure}]{word[len(figure) :]}"
