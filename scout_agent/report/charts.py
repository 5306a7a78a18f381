"""A chart's table as the numbers that every front end draws."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from scout_agent.report.blocks import Chart

# One figure, with its sign before or after its currency, or in an accountant's brackets.
FIGURE = re.compile(
    r"(?P<before>[^\d.]{0,6}?)(?P<number>\d*\.?\d+(?:e[-+]?\d+)?)\s?(?P<unit>[^\W\d]*)\D{0,20}"
)
GROUPING = re.compile(r"(?<=\d),(?=(?:\d\d,)*\d{3}(?!\d))")  # of thousands, or of lakhs
POWERS = {
    **dict.fromkeys(("thousand", "k"), 3),
    **dict.fromkeys(("lakh", "लाख"), 5),
    **dict.fromkeys(("million", "mn", "m"), 6),
    **dict.fromkeys(("crore", "करोड"), 7),
    **dict.fromkeys(("billion", "bn", "b"), 9),
    "trillion": 12,
}


@dataclass(frozen=True)
class Plot:
    labels: list[str]  # of the bars, or along the x axis
    positions: list[float | None]  # the labels as numbers, for a scatter chart
    series: dict[str, list[float | None]]  # by the name of its column; None is a gap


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
    """Millions beside billions are brought to the scale of `unit`."""
    figures = list(map(_figure, cells))
    scales = {figure[1] for figure in figures if figure}
    named = [POWERS[word] for word in re.findall(r"[^\W\d]{2,}", unit.lower()) if word in POWERS]
    if not named and len(scales) == 1:
        return [float(figure[0]) if figure else None for figure in figures]
    base = named[0] if named else 0
    return [float(f[0].scaleb(POWERS.get(f[1], base) - base)) if f else None for f in figures]


def _figure(text: str) -> tuple[Decimal, str] | None:
    """Its number, and the word after it."""
    found = FIGURE.fullmatch(GROUPING.sub("", text.strip().replace("Rs.", "₹")))
    if not found or re.search(r"[^\W\d]", re.sub(r"[A-Z]{3}|[A-Z]{1,2}\$|Rs", "", found["before"])):
        return None
    number = Decimal(found["number"])
    is_negative = any(sign in found["before"] for sign in "-−–(")
    return -number if is_negative else number, found["unit"].lower()
