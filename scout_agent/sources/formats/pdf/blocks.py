"""Write a page as headings, paragraphs and tables."""

import re
from functools import reduce
from itertools import pairwise
from statistics import median_low

from scout_agent.sources.formats.pdf.cells import cells_of, spaced
from scout_agent.sources.formats.pdf.columns import regions_of
from scout_agent.sources.formats.pdf.direction import is_right_to_left
from scout_agent.sources.formats.pdf.geometry import Box, Page, Row, Span, drop, text_of
from scout_agent.sources.formats.pdf.grid import NO_HEADER, write_table
from scout_agent.sources.formats.pdf.tables import find_tables
from scout_agent.text.outline import from_a_picture

LONGEST_HEADING = 120  # characters; so also of a line in a caption
MOST_CAPTION_LINES, MOST_HEADING_LINES = 4, 3
WIDEST_CAPTION_GAP, DOUBLE_SPACING = 5, 2.5  # in font sizes
TABLE_HEAD = re.compile(r"(?:[^|\n].*\n)*(\|.*)")
FACT = re.compile(r"[$€£₹] ?\d|\d ?%|: \S|(?: \S+){5}[.,;]$")
WORD = re.compile(r"[^\W\d]{2}")
BULLET = re.compile(r"[•●▪◦■‣]")
# A line of the page that would pass for a heading or a table row.
MARKUP = re.compile(r"^(?=#+ |\|)")


def write_pages(pages: list[Page], body_size: float) -> str:
    written = [_page_blocks(page, body_size) for page in pages]
    for before, blocks in pairwise(written):
        if before and blocks:
            blocks[0] = _continued(before[-1], blocks[0])
    return "\f".join("\n\n".join(blocks) for blocks in written)


def _page_blocks(page: Page, body_size: float) -> list[str]:
    blocks = []
    for region in regions_of(page.spans, page.rules):
        blocks += _blocks(cells_of(region), page.rules, body_size)
    if page.turned:
        blocks.append(page.turned)
    if page.is_ocr and blocks:
        blocks = [from_a_picture("\n\n".join(blocks))]
    if page.picture:
        blocks.append(page.picture.placeholder)
    return blocks


def _continued(above: str, block: str) -> str:
    """A table that goes on from the page before gets that table's caption and header."""
    header, _, rows = block.partition("\n")
    head = TABLE_HEAD.match(above)
    if head and header.startswith(f"| {NO_HEADER} |") and header.count("|") == head[1].count("|"):
        return f"{head[0]}\n{rows}"
    return block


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
    widest = 1.25 * min(median_low(drops), DOUBLE_SPACING) if len(drops) > 3 else 1.75
    paragraphs = [rows[:1]]
    for (above, row), distance in zip(pairwise(rows), drops, strict=True):
        if _starts_a_paragraph(above[0], row[0], distance, widest):
            paragraphs.append([])
        paragraphs[-1].append(row)
    return paragraphs


def _starts_a_paragraph(above: Span, line: Span, distance: float, widest: float) -> bool:
    if abs(above.size - line.size) > 1.5 or BULLET.match(line.text):
        return True
    if line.text[0].islower():
        return distance > max(widest, DOUBLE_SPACING)
    return distance > widest or above.is_bold != line.is_bold


def _is_heading(rows: list[Row], body_size: float) -> bool:
    """A heading is never quoted, so whatever might state a fact is not one."""
    if len(rows) > MOST_HEADING_LINES or not all(_stands_out(row, body_size) for row in rows):
        return False
    text = " ".join(map(text_of, rows))
    if len(text) > LONGEST_HEADING or text[0] in "(•" or text[0].islower():
        return False
    return bool(WORD.search(text)) and not FACT.search(text)


def _stands_out(row: Row, body_size: float) -> bool:
    return all(span.is_bold or span.size > 1.15 * body_size for span in row)


def _line(row: Row) -> str:
    cells = [cell.text for cell in row]
    if len(cells) > 1 and is_right_to_left(text_of(row)):
        cells.reverse()
    return MARKUP.sub(" ", reduce(spaced, cells))
