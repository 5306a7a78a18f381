"""A chart's table as the numbers that every front end draws."""

from dataclasses import dataclass

from scout_agent.report.blocks import Chart
from scout_agent.report.grid import amount_in


@dataclass(frozen=True)
class Plot:
    labels: list[str]  # of the bars, or along the x axis
    positions: list[float | None]  # the labels as numbers, for a scatter chart
    series: dict[str, list[float | None]]  # by the name of its column; None is a gap


def plot_of(chart: Chart) -> Plot:
    rows = [[cell.text for cell in row] for row in chart.table.rows]
    series = {
        heading.text: [_number(row[place]) for row in rows]
        for place, heading in enumerate(chart.table.header[1:], 1)
    }
    return Plot([row[0] for row in rows], [_number(row[0]) for row in rows], series)


def _number(text: str) -> float | None:
    amount = amount_in(text)
    return float(amount.number) if amount else None
