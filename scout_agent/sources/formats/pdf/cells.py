"""Tell the cells of a row apart, and figures from words."""

import re
from dataclasses import replace

from scout_agent.sources.formats.pdf.geometry import Row, Span, joined

LIST_MARK = re.compile(
    r"[^\w\s$€£¥₹—–☐☒]|\(?(?:\d{1,2}|[a-zA-Z]|[ivx]{1,4})[.)]|[⁽⁾⁰¹²³⁴-⁹]+|\[\d+\]"
)
OPENS_A_FIGURE = re.compile(r"[$€£¥₹(]{1,2}")
CLOSES_A_CELL = re.compile(r"[)%]{1,2}(?: ?[$€£¥₹])?|\^\S+|⁽\S+⁾")
FIGURE = re.compile(r"\W*+\d[\d.,\s]*+\W*+[a-zA-Z]{0,3}[\W⁰¹²³⁴-⁹]*(?:\^\S+)?|[$ ]*[—–-]+ ?%?")
YEAR = re.compile(r"(?:(?:FY|Q[1-4]) ?)?(?:19|20)\d\d\D*")
LEADER = re.compile(r"(?: ?[.·]){5,} ?")
WIDEST_JUSTIFIED_SPACE = 1.8  # in font sizes
LETTER_WIDTH = 0.5  # roughly, in font sizes


def is_figure(text: str) -> bool:
    return bool(FIGURE.fullmatch(text)) and not YEAR.fullmatch(text)


def has_figures(row: Row) -> bool:
    return any(is_figure(cell.text) for cell in row[1:])


def has_years(row: Row) -> bool:
    return sum(bool(YEAR.fullmatch(cell.text)) for cell in row) >= 2 and not has_figures(row)


def spaced(first: str, second: str) -> str:
    """With only a space between them, 12 and 345 would read as one number."""
    if first[-1:].isdecimal() and second[:1].isdecimal() and not YEAR.match(second):
        return f"{first}; {second}"
    return f"{first} {second}".strip()


def cells_of(rows: list[Row]) -> list[Row]:
    """Join what only looks like several cells: a list's marks, currency signs, stretched spaces."""
    rows = [row for row in map(_without_leaders, rows) if row]
    return [
        _cells(row, rows[max(0, index - 2) : index] + rows[index + 1 : index + 3])
        for index, row in enumerate(rows)
    ]


def _without_leaders(row: Row) -> Row:
    """A line of dots stands for the gap between two cells."""
    cells = []
    for span in row:
        has_dots = "..." in span.text or ". . ." in span.text
        if not (has_dots and (leader := LEADER.search(span.text))):
            cells.append(span)
            continue
        letter = min(LETTER_WIDTH * span.size, (span.right - span.left) / len(span.text))
        if before := span.text[: leader.start()]:
            cells.append(replace(span, text=before, right=span.left + letter * len(before)))
        if after := LEADER.sub(" … ", span.text[leader.end() :]):
            cells.append(replace(span, text=after, left=span.right - letter * len(after)))
    return cells


def _cells(row: Row, near: list[Row]) -> Row:
    cells = row[:1]
    for span in row[1:]:
        last = cells[-1]
        if last.text.endswith(" $") and FIGURE.fullmatch(span.text):  # set close to the cell before
            cells[-1] = replace(last, text=last.text[:-2], right=last.right - last.size)
            cells.append(replace(span, text=f"${span.text}"))
        elif OPENS_A_FIGURE.fullmatch(last.text) or CLOSES_A_CELL.fullmatch(span.text):
            cells[-1] = joined(last, span, "")
        elif _goes_on(cells, span, near):
            cells[-1] = joined(last, span)
        else:
            cells.append(span)
    return cells


def _goes_on(cells: Row, span: Span, near: list[Row]) -> bool:
    last = cells[-1]
    if FIGURE.fullmatch(span.text):
        return False
    if len(cells) == 1 and LIST_MARK.fullmatch(last.text):
        return True
    if span.left - last.right > WIDEST_JUSTIFIED_SPACE * span.size:
        return False
    is_mid_sentence = span.text[0].islower() or last.text[-1] in ".,;:" or last.text.islower()
    return is_mid_sentence and not any(
        are_aligned(span, other) for row in near for other in row[1:]
    )


def are_aligned(first: Span, second: Span) -> bool:
    """At the left or the centre, or at the right if they are too short to be justified lines."""
    left, right = first.left - second.left, first.right - second.right
    if abs(left) < 0.5 or abs(left + right) < 1:
        return True
    return abs(right) < 0.5 and " " not in first.text + second.text
