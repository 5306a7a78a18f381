"""Recognised words, laid out as a PDF's are, with the doubtful figures marked."""

import re
from statistics import median
from typing import NamedTuple

from scout_agent.sources.formats.pdf.blocks import write_pages
from scout_agent.sources.formats.pdf.cells import YEAR
from scout_agent.sources.formats.pdf.direction import is_right_to_left
from scout_agent.sources.formats.pdf.geometry import Page, Row, Span, rows_of
from scout_agent.sources.formats.pdf.hyphens import mend_hyphens
from scout_agent.sources.formats.pdf.lines import END_STRUCK, STRUCK, with_struck_marks
from scout_agent.sources.formats.pdf.pictures import FIGURE
from scout_agent.sources.ocr.cache import PlacedLine
from scout_agent.sources.ocr.retouch import Rule

# Tesseract's confidence goes up to 100. It must reach these in a line, and in a figure.
LEGIBLE, SURE, TYPED = 65, 85, 101
FONT_SIZE = 10  # points, to which the picture is scaled
WIDEST_SPACE, WIDEST_SPACE_IN_A_NUMBER = 1.0, 0.5  # in font sizes
LATIN = re.compile("[A-Za-z]{3}")
UNGROUPED, GROUPED, DECIMALS = map(re.compile, (r"\d{4}", r"\d+[.,]\d{3}", r"[.,]\d\d?$"))
LONE_FIGURE = re.compile(rf"[^\w§]{{0,2}}{FIGURE.pattern}\W{{0,3}}")
# Stands for the mark until the tables are found. It is no letter, so a figure is still one.
DOUBT = "\ue002"
DOUBTED = re.compile(rf"[^\s{STRUCK}]*{DOUBT}[^\s{END_STRUCK}]*")


class Word(NamedTuple):
    """In pixels, from the top left."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    confidence: float
    is_struck: bool = False

    @property
    def figures(self) -> list[str]:
        return FIGURE.findall(self.text)

    @property
    def is_doubtful(self) -> bool:
        return bool(self.figures) and self.confidence < SURE

    def doubted(self) -> "Word":
        return self._replace(confidence=min(self.confidence, LEGIBLE)) if self.figures else self

    def meets(self, other: "Word") -> bool:
        shared = min(self.right, other.right) - max(self.left, other.left)
        narrower = min(self.right - self.left, other.right - other.left)
        return shared > narrower / 3 and abs(self.baseline - other.baseline) < 0.6 * self.size


Line = list[Word]


def letters_in(lines: list[Line]) -> int:
    return sum(sign.isalnum() for line in lines for word in line for sign in word.text)


def is_legible(line: Line) -> bool:
    """Another script, handwriting and specks all come out as words that Tesseract doubts."""
    if all(len(word.text) > 1 and re.fullmatch(r"\W*\d[\d\W]*", word.text) for word in line):
        return True  # a table's cell, which is marked if it is doubtful
    weighted = sum(word.confidence * len(word.text) for word in line)
    return weighted >= LEGIBLE * sum(len(word.text) for word in line)


def is_worth_rereading(lines: list[Line]) -> bool:
    """It has a table's cells, or a doubtful figure."""
    cells = sum(bool(LONE_FIGURE.fullmatch(line[0].text)) for line in lines if len(line) == 1)
    return cells > 2 or any(word.is_doubtful for line in lines for word in line)


def repeats(text: str, broken_text: str) -> bool:
    read = text.split()
    return sum(map(set(broken_text.split()).__contains__, read)) > len(read) / 2


def struck(lines: list[Line], rules: list[Rule]) -> list[Line]:
    def is_crossed(word: Word) -> bool:
        middle = (word.left + word.right) / 2
        return any(
            left < middle < right and 0.15 < (word.baseline - top) / word.size < 0.55
            for left, top, right, _ in rules
        )

    return [[word._replace(is_struck=is_crossed(word)) for word in line] for line in lines]


def corrected(lines: list[Line], second: list[Word]) -> list[Line]:
    """With those figures and Latin words of a second reading that are surer, or were missed."""
    lines = [list(line) for line in lines]
    for other in second:
        is_figure = bool(LONE_FIGURE.fullmatch(other.text))
        is_word = other.confidence == TYPED or (
            other.confidence > SURE and LATIN.search(other.text)
        )
        if not (is_figure or is_word):
            continue
        met = [(line, word) for line in lines for word in line if word.meets(other)]
        if not met and other.confidence >= LEGIBLE:
            lines.append([other])
        elif met and (
            better := (_figure if is_figure else _word)(other, [word for _, word in met])
        ):
            line, first = met[0]
            line[line.index(first)] = better
            for line, word in met[1:]:
                line.remove(word)
    return list(filter(None, lines))


def _word(latin: Word, words: list[Word]) -> Word | None:
    if latin.confidence < min(word.confidence for word in words):
        return None
    return latin._replace(baseline=words[0].baseline, size=words[0].size)


def _figure(figure: Word, words: list[Word]) -> Word | None:
    """What should stand in the place of the words that a second reading took for this figure."""
    first = words[0]
    text, confidence = "".join(word.text for word in words), min(word.confidence for word in words)
    found = FIGURE.findall(text)
    if figure.figures[0] in found and len(words) == 1:
        return first._replace(confidence=max(confidence, figure.confidence))
    if figure.confidence < (confidence if found else max(confidence, SURE)):
        is_disputed = bool(found) and figure.confidence >= SURE and len(words) == 1
        return first._replace(confidence=LEGIBLE) if is_disputed else None
    has_lost_digits = all(part in figure.text for part in found)
    is_disputed = confidence >= SURE and not has_lost_digits and figure.confidence < TYPED
    left, right = min(word.left for word in words), max(word.right for word in words)
    if left < figure.left - first.size / 2 or right > figure.right + first.size / 2:
        # The figure is only a part of the word, such as a year with its case ending.
        text = text.replace(found[0], figure.figures[0], 1) if len(found) == 1 else text
        is_disputed = is_disputed or len(found) != 1
    elif found and figure.confidence == TYPED:
        text = re.sub(r"\d(?:.*\d)?", figure.text, text)
    else:
        text = figure.text
    confidence = LEGIBLE if is_disputed else figure.confidence
    return first._replace(text=text, left=left, right=right, confidence=confidence)


def _with_odd_cells_doubted(lines: list[Line]) -> list[Line]:
    """A faint point or comma is lost with full confidence, but the rest of its column has one."""
    cells = [line[-1] for line in lines if len(line) < 3 and LONE_FIGURE.fullmatch(line[-1].text)]

    def is_odd(cell: Word) -> bool:
        column = [other.figures[0] for other in cells if abs(other.right - cell.right) < cell.size]
        figure = cell.figures[0]
        if UNGROUPED.match(figure) and any(map(GROUPED.match, column)):
            return True
        has_decimals = sum(bool(DECIMALS.search(other)) for other in column) > len(column) / 2
        return has_decimals and not DECIMALS.search(figure)

    odd = {
        cell
        for cell in cells
        if cell.confidence < TYPED and not YEAR.fullmatch(cell.text) and is_odd(cell)
    }
    return [[word.doubted() if word in odd else word for word in line] for line in lines]


def text_of(lines: list[Line]) -> str:
    lines = _with_odd_cells_doubted(lines)
    scale = FONT_SIZE / median(word.size for line in lines for word in line)
    spans = [_span(word, line, scale, order) for order, line in enumerate(lines) for word in line]
    phrases = [phrase for row in rows_of(spans) for phrase in _phrases(row)]
    text = mend_hyphens(write_pages([Page(phrases)], FONT_SIZE))
    return with_struck_marks(DOUBTED.sub(lambda word: _unclear(word[0]), text))


def places_of(lines: list[Line], height: int) -> list[PlacedLine]:
    spans = [_span(word, line, 1, 0) for line in lines for word in line]
    size = median(word.size for line in lines for word in line)
    return [
        (
            " ".join(span.text for span in row).replace(DOUBT, ""),
            (-row[0].baseline - size) / height,
            (-row[0].baseline + size / 3) / height,
        )
        for row in rows_of(spans, 0.4 * size / FONT_SIZE)
    ]


def _span(word: Word, line: Line, scale: float, order: int) -> Span:
    text = word.text + DOUBT * word.is_doubtful
    text = f"{STRUCK}{text}{END_STRUCK}" if word.is_struck else text
    baseline = -median(other.baseline for other in line)
    return Span(text, word.left * scale, word.right * scale, baseline * scale, FONT_SIZE, order)


def _phrases(row: Row) -> list[Span]:
    groups = [row[:1]]
    for span in row[1:]:
        last = groups[-1][-1]
        are_cells = LONE_FIGURE.fullmatch(last.text) and LONE_FIGURE.fullmatch(span.text)
        widest = WIDEST_SPACE_IN_A_NUMBER if are_cells else WIDEST_SPACE
        if span.left - last.right > widest * FONT_SIZE:
            groups.append([])
        groups[-1].append(span)
    for group in groups:
        texts = [span.text for span in group]
        text = " ".join(texts[::-1] if is_right_to_left("".join(texts)) else texts)
        group[0].text, group[0].right = text, group[-1].right
    return [group[0] for group in groups]


def _unclear(word: str) -> str:
    word = word.replace(DOUBT, "").replace("[", "(").replace("]", ")")
    figure = word.rstrip(".,;:")
    return f"[unclear: {figure}]{word[len(figure) :]}"
