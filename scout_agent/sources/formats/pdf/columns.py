"""Put the columns of a page in reading order."""

import re
from collections import Counter
from itertools import groupby, pairwise

from scout_agent.sources.formats.pdf.direction import is_right_to_left
from scout_agent.sources.formats.pdf.geometry import Box, Row, Span, drop, rows_of, text_of

PROSE = re.compile(r"[^\W\d] (?:[^\W\d]\S*+ ){2}\S|[\u0e01-\u0e4e\u3041-\u9fff\uac00-\ud7a3]{8}")
MOST_GUTTERS = 4  # that are tried
MOST_SPLITS = 6  # of one region, by recursion


def regions_of(spans: list[Span], rules: list[Box], splits: int = MOST_SPLITS) -> list[list[Row]]:
    """The parts of a page that are each read from top to bottom."""
    rows = rows_of(spans)
    for gutter in _gutters(spans) if splits else ():
        parts = _split(rows, gutter, rules)
        if len(parts) > 1:
            return [region for part in parts for region in regions_of(part, rules, splits - 1)]
    return [rows]


def _gutters(spans: list[Span]) -> list[float]:
    """Just left of where several lines of prose begin, far from the left margin."""
    if not spans:
        return []
    left, right = min([span.left for span in spans]), max([span.right for span in spans])
    least = left + (right - left) / 6
    prose = _prose([span for span in spans if span.left > least])
    if is_right_to_left(text_of(prose)):  # its lines begin at the right
        return [(left + right) / 2]
    starts = Counter(round(span.left / 2) * 2 for span in prose)
    return sorted(x - 3 for x, count in starts.most_common(MOST_GUTTERS) if count > 1)


def _split(rows: list[Row], gutter: float, rules: list[Box]) -> list[list[Span]]:
    parts: list[list[Span]] = [[]]
    for is_crossed, group in groupby(rows, lambda row: _crosses(row, gutter)):
        for band in [list(group)] if is_crossed else _bands(list(group), gutter, rules):
            spans = [span for row in band for span in row]
            left = [span for span in spans if span.left < gutter]
            right = [span for span in spans if span.left >= gutter]
            if is_crossed or not _are_columns(left, right, gutter):
                parts[-1] += spans
            elif is_right_to_left(text_of(spans)):
                parts += [right, left, []]
            else:
                parts += [left, right, []]
    return [part for part in parts if part]


def _crosses(row: Row, gutter: float) -> bool:
    return any(span.left < gutter < span.right for span in row)


def _bands(rows: list[Row], gutter: float, rules: list[Box]) -> list[list[Row]]:
    """Unless it is drawn column by column, a gap or a line across both sides starts anew."""
    if _is_drawn_by_column([span for row in rows for span in row], gutter):
        return [rows]
    across = [rule.top for rule in rules if rule.left < gutter < rule.right]
    bands = [rows[:1]]
    for above, row in pairwise(rows):
        if drop(above, row) > 3 or any(row[0].baseline < y < above[0].baseline for y in across):
            bands.append([])
        bands[-1].append(row)
    return bands


def _is_drawn_by_column(spans: list[Span], gutter: float) -> bool:
    sides = [span.left < gutter for span in sorted(spans, key=lambda span: span.order)]
    changes = sum(before != after for before, after in pairwise(sides))
    return changes <= min(4, 1 + len(spans) // 12)  # a header or a footnote may come out of turn


def _are_columns(left: list[Span], right: list[Span], gutter: float) -> bool:
    """Or are they the cells of a table, or labels beside their values?"""
    if len(left) < 2 or len(right) < 2:
        return False
    widths = [max(span.right - span.left for span in side) for side in (left, right)]
    if _is_drawn_by_column(left + right, gutter):
        extents = [max(s.right for s in side) - min(s.left for s in side) for side in (left, right)]
        return min(extents) > 0.4 * max(extents) and (_flows(left) or _flows(right))
    is_all_prose = all(len(_prose(side)) > len(side) / 2 for side in (left, right))
    return is_all_prose and min(widths) > 0.7 * max(widths) and _flows(left) and _flows(right)


def _prose(spans: list[Span]) -> list[Span]:
    return [span for span in spans if PROSE.search(span.text)]


def _flows(spans: list[Span]) -> bool:
    """Whether sentences go on from line to line."""
    prose = _prose(spans)
    going_on = sum(span.text[0].isalpha() and not span.text[0].isupper() for span in prose)
    return len(prose) > 1 and going_on >= len(prose) / 4
