"""A chart in characters, for the app and the command line. Series differ by sign, not by colour."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from math import ceil, floor, log10

from rich.cells import cell_len, set_cell_size

from scout_agent.report.blocks import Chart
from scout_agent.report.charts import Plot, plot_of

BARS, POINTS = "▇▒░▓▚▞", "●◇▲□◆○"
HEIGHT = 13  # rows of a plot, which with its title and caption fits a terminal of 24


def chart_lines(chart: Chart, width: int) -> list[str]:
    """Without its title and unit. Several series end with their legend."""
    plot = plot_of(chart)
    if not any(value is not None for values in plot.series.values() for value in values):
        return []
    if chart.form == "bar":
        lines, signs = list(_bars(chart, plot, width)), BARS
    else:
        lines, signs = _plotted(chart, plot, width), POINTS
    if len(plot.series) > 1:
        named = [f"{sign} {name}" for sign, name in zip(cycle(signs), plot.series)]
        legend = "   ".join(named)
        lines += [legend] if cell_len(legend) <= width else named
    return lines


def _bars(chart: Chart, plot: Plot, width: int) -> Iterator[str]:
    """They lie on their side, so that each has room for its name and its exact figure."""
    names = min(max(map(cell_len, plot.labels)), width // 3)
    figures = max(cell_len(cell.text) for row in chart.table.rows for cell in row[1:])
    numbers = [value or 0 for values in plot.series.values() for value in values]
    low, high = min(0, *numbers), max(0, *numbers)
    scale = max(width - names - figures - 4, 4) / (high - low or 1)
    zero = round(-low * scale)
    for place, row in enumerate(chart.table.rows):
        name = _cut(plot.labels[place], names)
        for sign, values, cell in zip(cycle(BARS), plot.series.values(), row[1:]):
            value = values[place] or 0
            bar = sign * round(abs(value) * scale)
            left, right = (bar, "") if value < 0 else ("", bar)
            yield f"{set_cell_size(name, names)} {left:>{zero}}│{right} {cell.text}"
            name = ""


def _plotted(chart: Chart, plot: Plot, width: int) -> list[str]:
    import plotext

    is_numeric = None not in plot.positions
    places = [x or 0 for x in plot.positions] if is_numeric else list(range(len(plot.labels)))
    is_one_line = chart.form == "line" and len(plot.series) == 1
    signs = ["hd"] if is_one_line else POINTS  # "hd": quarter cells
    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, HEIGHT)
    # plotext breaks a line at None, so that a gap is not drawn as a value.
    for values in plot.series.values() if chart.form == "line" else ():
        plotext.plot(places, values, marker="hd" if is_one_line else "·")
    for sign, values in zip(cycle(signs), plot.series.values()):
        plotext.scatter(places, values, marker=sign)
    ticks = _round_steps([y for values in plot.series.values() for y in values if y is not None])
    plotext.ylim(ticks[0], ticks[-1])
    plotext.yticks(ticks, [f"{tick:,.12g}" for tick in ticks])
    if chart.form == "scatter" and is_numeric:
        ticks = _round_steps(places)
        plotext.xlim(ticks[0], ticks[-1])
        plotext.xticks(ticks, [f"{tick:.12g}" for tick in ticks])
    else:
        labels = [_cut(label, 14) for label in plot.labels]
        every = ceil(len(labels) * (max(map(cell_len, labels)) + 5) / max(width - 12, 1))
        # plotext takes every character for one cell wide, so a wide one gets a filler.
        filled = [label.ljust(cell_len(label), "\0") for label in labels[::every]]
        plotext.xticks(places[::every], filled)
    lines = plotext.uncolorize(plotext.build()).replace("\0", "").splitlines()
    return [line.rstrip() for line in (*lines, chart.table.header[0].text.center(width))]


def _round_steps(values: Sequence[float]) -> list[float]:
    """Three to six round numbers that span the values."""
    low, high = min(values), max(values)
    rough = (high - low or abs(high) or 1) / 4
    power = 10.0 ** floor(log10(rough))
    step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough)
    first = floor(low / step)
    return [n * step for n in range(first, max(ceil(high / step), first + 2) + 1)]


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else f"{set_cell_size(text, width - 1)}…"
