"""A chart's table as the numbers that every front end draws."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from scout_agent.report import grid
from scout_agent.report.blocks import Chart

# One figure, with its sign before or after its currency, or in an accountant's brackets.
FIGURE = re.compile(
    r"(?P<before>[^\d.]{0,6}?)(?P<number>\d*\.?\d+(?:e[-+]?\d+)?)\s?(?P<unit>[^\W\d]*)\D{0,20}"
)
GROUPING = re.compile(r"(?<=\d),(?=(?:\d\d,)*\d{3}(?!\d))")  # of thousands, or of lakhs
POWERS = {word: power for word, power in grid.POWERS.items() if power > 0} | {"लाख": 5, "करोड": 7}
LETTERS = {"k": "thousand", "m": "million", "b": "billion"}


@dataclass(frozen=True)
class Plot:
    labels: list[str]  # of the bars, or along the x axis
    positions: list[float | None]  # the labels as numbers, for a scatter chart
    series: dict[str, list[float | None]]  # by the name of its column; None is a gap


class _Figure(NamedTuple):
    number: Decimal
    unit: str  # the word after it, or none


def plot_of(chart: Chart) -> Plot:
    labels = [row[0].text for row in chart.table.rows]
    series: dict[str, list[float | None]] = {}
    for place, heading in enumerate(chart.table.header[1:], 1):
        name = f"{heading.text} ({place})" if heading.text in series else heading.text
        series[name] = _numbers([row[place].text for row in chart.table.rows], chart.unit)
    return Plot(labels, _numbers(labels), series)


def is_figure(text: str) -> bool:
    return _figure(text) is not None


def _numbers(cells: Sequence[str], unit: str = "") -> list[float | None]:
    """Millions beside billions come to one scale. A value in another unit than most is a gap."""
    figures = list(map(_figure, cells))
    words = Counter(figure.unit for figure in figures if figure)
    named = [POWERS[word] for word in re.findall(r"[^\W\d]{2,}", unit.lower()) if word in POWERS]
    base = named[0] if named else 0
    powers = {word: POWERS[word] - base for word in words if word in POWERS}
    if len(words) == 1 and not named:
        powers = {}
    usual = next((word for word, _ in words.most_common() if word and word not in POWERS), "")
    powers = dict.fromkeys(["", usual, *POWERS], 0) | powers
    return [
        float(f.number.scaleb(powers[f.unit])) if f and f.unit in powers else None for f in figures
    ]


def _figure(text: str) -> _Figure | None:
    found = FIGURE.fullmatch(GROUPING.sub("", text.strip().replace("Rs.", "₹")))
    if not found or re.search(r"[^\W\d]", re.sub(r"[A-Z]{3}|[A-Z]{1,2}\$|Rs", "", found["before"])):
        return None
    number = Decimal(found["number"])
    is_negative = any(sign in found["before"] for sign in "-−–(")
    unit = found["unit"].lower().removesuffix("s")
    # "$5m" and "5M" are millions, and "5m" is a length.
    if re.search(grid.CURRENCY, found["before"]) or re.search(r"\d[kKMB]\b", text):
        unit = LETTERS.get(unit, unit)
    return _Figure(-number if is_negative else number, unit)
