"""Write a page as headings, paragraphs and tables."""

import re
from functools import reduce
from itertools import pairwise
from statistics import median_low

from scout_agent.sources.formats.pdf.columns import regions_of
from scout_agent.sources.formats.pdf.direction import is_right_to_left
from scout_agent.sources.formats.pdf.geometry import Box, Page, Row, drop, text_of
from scout_agent.sources.formats.pdf.cells import cells_of, spaced
from scout_agent.sources.formats.pdf.grid import write_table
from scout_agent.sources.formats.pdf.tables import find_tables

LONGEST_HEADING = 120  # characters; so also of a line in a caption
MOST_CAPTION_LINES, MOST_HEADING_LINES = 4, 3
WIDEST_CAPTION_GAP = 5  # in font sizes
WORD = re.compile(r"[^\W\d]{2}")
BULLET = re.compile(r"[•●▪◦■‣]")
# A line of the page that would pass for a heading or a table row.
MARKUP = re.compile(r"^(?=#+ |\|)")


def write_page(page: Page, body_size: float) -> str:
    blocks = []
    for region in regions_of(page.spans, page.rules):
        blocks += _blocks(cells_of(region), page.rules, body_size)
    if page.turned:
        blocks.append(page.turned)
    return "\n\n".join(blocks)


def _blocks(rows: list[Row], rules: list[Box], body_size: float) -> list[str]:
    blocks, done = [], 0
    for start, end in find_tables(rows):
        first = _caption_start(rows, done, start)
        blocks += _prose(rows[done:first], body_size)
        caption = [_line(row) for row in rows[first:start]]
        if caption and _is_heading(rows[first : first + 1], body_size):
            caption[0] = f"## {caption[0]}"
        blocks.append("\n".join([*caption, *write_table(rows[start:end], rules)]))
        done = end
    return blocks + _prose(rows[done:], body_size)


def _caption_start(rows: list[Row], earliest: int, table: int) -> int:
    start = table
    while start > max(earliest, table - MOST_CAPTION_LINES):
        row = rows[start - 1]
        if drop(row, rows[start]) > WIDEST_CAPTION_GAP or len(text_of(row)) > LONGEST_HEADING:
            break
        if text_of(row).endswith(".") and start < table:
            break
        start -= 1
    # The end of a paragraph stays with it.
    while earliest < start < table and drop(rows[start - 1], rows[start]) < 1.4:
        if len(text_of(rows[start - 1])) < LONGEST_HEADING / 2:
            break
        start += 1
    return start


def _prose(rows: list[Row], body_size: float) -> list[str]:
    blocks = []
    for paragraph in _paragraphs(rows):
        lines = [_line(row) for row in paragraph]
        if _is_heading(paragraph, body_size):
            level = "#" if paragraph[0][0].size > 1.4 * body_size else "##"
            blocks.append(f"{level} {' '.join(lines)}")
        else:
            blocks.append("\n".join(lines))
    return blocks


def _paragraphs(rows: list[Row]) -> list[list[Row]]:
    if not rows:
        return []
    drops = [drop(above, row) for above, row in pairwise(rows)]
    widest = 1.25 * min(median_low(drops), 2.4) if len(drops) > 3 else 1.75
    paragraphs = [rows[:1]]
    for (above, row), distance in zip(pairwise(rows), drops, strict=True):
        before, first = above[0], row[0]
        is_restyled = before.is_bold != first.is_bold or abs(before.size - first.size) > 1
        starts_anew = distance > widest or is_restyled or BULLET.match(first.text)
        if starts_anew and not (first.text[0].islower() and distance < 2.6):
            paragraphs.append([])
        paragraphs[-1].append(row)
    return paragraphs


def _is_heading(rows: list[Row], body_size: float) -> bool:
    """A heading is never quoted, so whatever might state a fact is not one."""
    if len(rows) > MOST_HEADING_LINES:
        return False
    text = " ".join(map(text_of, rows))
    if len(text) > LONGEST_HEADING or not WORD.search(text) or text[0] in "(•" or text[0].islower():
        return False
    is_sentence = text[-1] in ".,;" and len(text.split()) > 5
    if is_sentence or re.search(r"[$€£₹] ?\d|\d ?%|: \S", text):
        return False
    return all(span.is_bold or span.size > 1.15 * body_size for row in rows for span in row)


def _line(row: Row) -> str:
    cells = [cell.text for cell in row]
    if len(cells) > 1 and is_right_to_left(text_of(row)):
        cells.reverse()
    return MARKUP.sub(" ", reduce(spaced, cells))
