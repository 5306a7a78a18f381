"""The text that one page shows, as spans."""

from collections import defaultdict
from itertools import groupby

import pypdfium2 as pdfium

from scout_agent.sources.formats.pdf import fonts
from scout_agent.sources.formats.pdf.characters import Characters
from scout_agent.sources.formats.pdf.drawings import Drawings, drawings_on
from scout_agent.sources.formats.pdf.geometry import (
    BY_BASELINE,
    Box,
    Page,
    Span,
    overlap,
    standing_between,
)
from scout_agent.sources.formats.pdf.hidden import hidden_characters
from scout_agent.sources.formats.pdf.lines import END_STRUCK, STRUCK

SCANNED, BROKEN = "scanned images with no text", "a broken font encoding"
LONGEST_STAMP = 100  # characters; a scan may bear a page number or a date stamp as text
SHAPES_OF_A_TEXT = 300  # a page with no text and this many shapes has its letters drawn as curves


def read_page(source: pdfium.PdfPage) -> Page:
    characters = Characters(source)
    drawings = drawings_on(source, characters.upright)
    frame = Box(*characters.upright.on_rect(*source.get_bbox()))
    spans, turned = _spans(characters)
    if hidden := hidden_characters(spans, characters, drawings, frame):
        characters.erase(hidden)
        spans, turned = _spans(characters)
    page = Page(spans, drawings.rules, frame, turned)
    if broken := _broken_fonts(page.spans, characters):
        page.spans = [span for span in page.spans if span.font not in broken]
        page.turned, page.unread = "", BROKEN
    elif len(characters.text) < LONGEST_STAMP and _is_scan(drawings, frame, bool(page.spans)):
        page.unread = SCANNED
    strikes = _strikes(page.spans, drawings)
    for span in page.spans:
        shown = fonts.as_shown(span.text, span.font)
        if span.order in strikes:
            shown = _mark_struck(shown, characters.middles(span), strikes[span.order])
        span.text = " ".join(shown.split())
    page.turned = fonts.as_shown(" ".join(page.turned.split()), "")
    page.spans += drawings.values
    return page


def _spans(characters: Characters) -> tuple[list[Span], str]:
    """Those of the main text, and whatever runs in another direction."""
    spans, turned, turned_end = [], "", 0
    for run in characters.runs():
        start, end, _, _ = run
        if span := characters.span(run):
            spans.append(span)
            continue
        if start != turned_end:
            turned += " "
        turned += characters.text[start:end]
        turned_end = end
    return spans, turned


def _broken_fonts(spans: list[Span], characters: Characters) -> set[str]:
    by_font = defaultdict(list)
    for span in spans:
        by_font[span.font].append(span)
    return {
        font
        for font, same in by_font.items()
        if fonts.is_broken(
            font,
            " ".join([span.text for span in same]),
            all(characters.is_unmapped(span.order) for span in same),
        )
    }


def _is_scan(drawings: Drawings, frame: Box, has_text: bool) -> bool:
    covered = sum(map(_area, drawings.pictures)) / (_area(frame) or 1)
    if has_text:
        return covered > 0.6
    return covered > 0.1 or len(drawings.fills) > SHAPES_OF_A_TEXT


def _area(box: Box) -> float:
    return (box.right - box.left) * (box.top - box.bottom)


def _strikes(spans: list[Span], drawings: Drawings) -> dict[int, list[Box]]:
    """By a span's order, the lines that run through it."""
    strikes = defaultdict(list)
    spans = sorted(spans, key=BY_BASELINE)
    tallest = max([span.size for span in spans], default=0)
    for line in (*drawings.rules, *drawings.struck):
        y = (line.top + line.bottom) / 2
        crossed = [
            span
            for span in standing_between(spans, y - 0.55 * tallest, y)
            if 0.15 < (y - span.baseline) / span.size < 0.55 and overlap(span, line)
        ]
        if crossed and (line in drawings.struck or _keeps_to(line, crossed)):
            for span in crossed:
                strikes[span.order].append(line)
    return strikes


def _keeps_to(line: Box, spans: list[Span]) -> bool:
    """The lines of a chart or a table also cross words, but they go on past them."""
    covered = sum(min(span.right, line.right) - max(span.left, line.left) for span in spans)
    return line.right - line.left < covered * 1.3 + spans[0].size


def _mark_struck(text: str, middles: list[float], lines: list[Box]) -> str:
    is_struck = [any(line.left < x < line.right for line in lines) for x in middles]
    marked = ""
    for struck, indices in groupby(range(len(text)), is_struck.__getitem__):
        piece = "".join(text[index] for index in indices)
        if struck and (words := piece.strip()):
            piece = piece.replace(words, STRUCK + words + END_STRUCK)
        marked += piece
    return marked
