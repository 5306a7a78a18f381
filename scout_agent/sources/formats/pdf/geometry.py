"""Text and shapes at their places: in points, with y rising and the main text upright."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from scout_agent.sources.formats.document import Picture

BY_LEFT, BY_BASELINE = attrgetter("left"), attrgetter("baseline")
Colour = tuple[int, ...]  # red, green, blue and opacity, up to 255


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)


@dataclass(slots=True)
class Span:
    """Text on one baseline, with no wide gap in it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    order: int  # in which the file draws it
    font: str = ""
    is_bold: bool = False
    follows_space: bool = False


Row = list[Span]  # from left to right


@dataclass
class Page:
    spans: list[Span] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)  # horizontal lines
    frame: Box = field(default=Box(0, 0, 0, 0))
    turned: str = ""  # text that runs in another direction, such as a stamp in the margin
    picture: Picture | None = None  # what only OCR can read of it
    is_ocr: bool = False  # its text is what some program has recognised in a scan
    is_damaged: bool = False


def rows_of(spans: Iterable[Span], tolerance: float = 0.4) -> list[Row]:
    """From the top. `tolerance` is how far the baselines in a row may differ, in font sizes."""
    rows: list[Row] = []
    lowest = float("inf")
    for span in sorted(spans, key=BY_BASELINE, reverse=True):
        if span.baseline < lowest:
            rows.append([])
            lowest = span.baseline - tolerance * span.size
        rows[-1].append(span)
    for row in rows:
        row.sort(key=BY_LEFT)
    return rows


def standing_between(rising: list[Span], low: float, high: float) -> list[Span]:
    """Of spans sorted by baseline, those with a baseline in this range."""
    return rising[bisect(rising, low, key=BY_BASELINE) : bisect(rising, high, key=BY_BASELINE)]


def drop(above: Row, below: Row) -> float:
    """The distance between two rows' baselines, in font sizes."""
    return (above[0].baseline - below[0].baseline) / min(above[0].size, below[0].size)


def overlap(first: Span | Box, second: Span | Box) -> bool:
    """From left to right."""
    return first.left < second.right and second.left < first.right


def text_of(row: Row) -> str:
    return " ".join([span.text for span in row])


def joined(first: Span, second: Span, between: str = " ") -> Span:
    main = first if len(first.text) >= len(second.text) else second
    return Span(
        first.text + between + second.text,
        first.left,
        max(first.right, second.right),
        main.baseline,
        main.size,
        first.order,
        main.font,
        first.is_bold and second.is_bold,
    )
