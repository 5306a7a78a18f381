"""Put the columns of a page in reading order."""

import re
from collections import Counter
from itertools import chain, groupby, pairwise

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
        if is_crossed:
            parts[-1] += chain.from_iterable(group)
            continue
        for band in _bands(list(group), gutter, rules):
            spans = list(chain.from_iterable(band))
            if columns := _as_columns(spans, gutter):
                parts += [*columns, []]
            else:
                parts[-1] += spans
    return [part for part in parts if part]


def _as_columns(spans: list[Span], gutter: float) -> list[list[Span]]:
    """Nothing if they are the cells of a table, or labels beside their values."""
    left = [span for span in spans if span.left < gutter]
    right = [span for span in spans if span.left >= gutter]
    if len(left) < 2 or len(right) < 2 or not _are_columns(left, right, gutter):
        return []
    return [right, left] if is_right_to_left(text_of(spans)) else [left, right]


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
    narrower, wider = sorted(map(_width, (left, right)))
    if _is_drawn_by_column(left + right, gutter):
        return narrower > 0.4 * wider and (_flows(left) or _flows(right))
    # The right side may hold further columns.
    narrower, wider = sorted(max(_width([span]) for span in side) for side in (left, right))
    return narrower > 0.7 * wider and all(_is_all_prose(side) for side in (left, right))


def _is_all_prose(spans: list[Span]) -> bool:
    return len(_prose(spans)) > len(spans) / 2 and _flows(spans)


def _width(spans: list[Span]) -> float:
    return max(span.right for span in spans) - min(span.left for span in spans)


def _prose(spans: list[Span]) -> list[Span]:
    return [span for span in spans if PROSE.search(span.text)]


def _flows(spans: list[Span]) -> bool:
    """Whether sentences go on from line to line."""
    prose = _prose(spans)
    going_on = sum(span.text[0].isalpha() and not span.text[0].isupper() for span in prose)
    return len(prose) > 1 and going_on >= len(prose) / 4
