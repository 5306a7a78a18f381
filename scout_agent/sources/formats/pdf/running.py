"""Drop running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from scout_agent.sources.formats.pdf.geometry import Page, Row, drop, rows_of, text_of

MOST_ROWS, MOST_CELLS = 3, 3  # at the top or the bottom; more make a table or a text
MARGIN = 0.1  # of the page's height
LEAST_GAP = 1.7  # in font sizes, between a running line and the page's own text
NEARBY = 4  # pages; a chapter has its own header, and left and right pages differ
NUMBER = re.compile(r"(?<![\d.,$€£])\d{1,4}(?![\d%]|[.,]\d)")
UNITS = re.compile(r"\b(thousands|millions|billions|lakhs|crores?)\b", re.IGNORECASE)
Key = tuple[str, int, int | None]  # the text, its size, and its page number less the page's index


def drop_running_lines(pages: list[Page], body_size: float) -> None:
    candidates = []
    seen: dict[Key, set[int]] = defaultdict(set)
    for index, page in enumerate(pages):
        rows = rows_of(page.spans)
        for row in _edge(rows, body_size) + _edge(rows[::-1], body_size):
            candidates.append((index, row))
            for key in _keys(row, index):
                seen[key].add(index)
    for index, row in candidates:
        page = pages[index]
        in_margin = _is_in_margin(row, page)
        if any(_runs(key, seen[key], index, len(pages), in_margin) for key in _keys(row, index)):
            dropped = set(map(id, row))
            page.spans = [span for span in page.spans if id(span) not in dropped]


def _edge(rows: list[Row], body_size: float) -> list[Row]:
    """Those of the first few small rows that a gap sets apart from the rest."""
    edge: list[Row] = []
    for count, (row, following) in enumerate(pairwise(rows[: MOST_ROWS + 1]), 1):
        if len(row) > MOST_CELLS or row[0].size > 1.25 * body_size or UNITS.search(text_of(row)):
            break
        gap = abs(drop(row, following))
        is_table_row = len(row) > 1 and len(following) > 1 and gap < 2 * LEAST_GAP
        if gap > LEAST_GAP and not is_table_row:
            edge = rows[:count]
    return edge


def _keys(row: Row, index: int) -> Iterator[Key]:
    text, size = text_of(row), round(row[0].size)
    yield text, size, None
    for number in NUMBER.finditer(text):
        yield f"{text[: number.start()]}#{text[number.end() :]}", size, int(number[0]) - index


def _is_in_margin(row: Row, page: Page) -> bool:
    margin = MARGIN * (page.frame.top - page.frame.bottom)
    return not page.frame.bottom + margin < row[0].baseline < page.frame.top - margin


def _runs(key: Key, indices: set[int], index: int, page_count: int, in_margin: bool) -> bool:
    text, _, offset = key
    nearby = len(indices.intersection(range(index - NEARBY, index + NEARBY + 1)))
    if nearby < max(2, min(3, page_count)):
        return False
    if offset is None:
        return in_margin
    # "Invoice 1041" and "Year 2021" may also count up page by page.
    is_page_number = bool(re.fullmatch(r"\W*(?:page )?#(?: (?:of|/) \d+)?\W*", text, re.IGNORECASE))
    return is_page_number or (in_margin and offset <= 1)
