"""The text that one page shows, as spans."""

from collections import defaultdict
from itertools import groupby

import pypdfium2 as pdfium

from scout_agent.sources.formats.pdf import fonts, shaped
from scout_agent.sources.formats.pdf.characters import Characters
from scout_agent.sources.formats.pdf.drawings import Drawings, drawings_on
from scout_agent.sources.formats.pdf.geometry import (
    BY_BASELINE,
    Box,
    Page,
    Span,
    overlap,
    rows_of,
    standing_between,
    text_of,
)
from scout_agent.sources.formats.pdf.hidden import hidden_characters
from scout_agent.sources.formats.pdf.lines import END_STRUCK, STRUCK
from scout_agent.sources.formats.pdf.pictures import picture_on

LONGEST_STAMP = 100  # characters; a scan with more hidden text has been through OCR already


def read_page(source: pdfium.PdfPage) -> Page:
    characters = Characters(source)
    drawings = drawings_on(source, characters.upright)
    frame = Box(*characters.upright.on_rect(*source.get_bbox()))
    spans, turned = _spans(characters)
    if hidden := hidden_characters(source, spans, characters, drawings, frame):
        characters.erase(hidden)
        spans, turned = _spans(characters)
    is_ocr = bool(drawings.pictures) and _is_recognised(spans, characters)
    broken_fonts = _broken_fonts(spans, characters)
    broken = [span for span in spans if span.font in broken_fonts]
    if not (broken or is_ocr) and shaped.LETTER.search(characters.text):
        spans, broken = _in_indian_script(source, characters, spans)
    broken_text = ""
    if broken:
        spans, broken_text, turned = *_without_lines_of(broken, spans), ""
    strikes = _strikes(spans, drawings)
    for span in spans:
        shown = fonts.as_shown(span.text, span.font)
        if span.order in strikes:
            shown = _mark_struck(shown, characters.middles(span), strikes[span.order])
        span.text = " ".join(shown.split())
    turned = fonts.as_shown(" ".join(turned.split()), "")
    page = Page(spans + drawings.values, drawings.rules, frame, turned, is_ocr=is_ocr)
    if broken or not is_ocr:
        page.picture = picture_on(page, drawings, broken_text, characters.upright)
    return page


def _is_recognised(spans: list[Span], characters: Characters) -> bool:
    unpainted = (span.text for span in spans if characters.is_unpainted(span.order))
    return sum(map(len, unpainted)) > LONGEST_STAMP


def _in_indian_script(
    source: pdfium.PdfPage, characters: Characters, spans: list[Span]
) -> tuple[list[Span], list[Span]]:
    """The page's spans, and those of them whose letters cannot be trusted."""
    spelt = shaped.spelt_out(source, characters)
    spans = spelt or spans
    if shaped.is_misspelt(text_of(spelt) or characters.text) or (
        not spelt and shaped.shares_letters(characters)
    ):
        return spans, [span for span in spans if shaped.LETTER.search(span.text)]
    return spans, []


def _without_lines_of(broken: list[Span], spans: list[Span]) -> tuple[list[Span], str]:
    """OCR reads those lines whole, so that a figure in another font stays in its sentence."""
    orders = {span.order for span in broken}
    kept, text = [], ""
    for row in rows_of(spans):
        if any(span.order in orders for span in row):
            text += f"{text_of(row)}\n"
        else:
            kept += row
    if len(text_of(kept)) < len(text) / 4:  # a few stray lines would lose their places
        return [], f"{text}{text_of(kept)}"
    return kept, text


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
