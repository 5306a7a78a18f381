"""A chart as SVG for the web page and the PDF, and as a workbook with a native chart for Word."""

from collections.abc import Sequence
from io import BytesIO
from itertools import pairwise
from math import ceil
from typing import Any

from scout_agent.export.elements import Figure
from scout_agent.report.charts import Plot

# Told apart with any common colour blindness. chart.css has the same.
COLOURS = ("#1b7f80", "#d9822b", "#5b5ea6", "#b0485f", "#7a9a3a", "#8a8478")
FONT_SIZE = 12
LETTER_WIDTH = 0.6 * FONT_SIZE  # as pygal reckons it
MOST_LYING_BARS = 40
MOST_PRINTED_VALUES = 40
MOST_DOTS = 40


def lies_flat(figure: Figure, width: int = 640) -> bool:
    """Bars lie where their labels would not fit under them."""
    labels = figure.plot.labels
    fits = len(labels) * _label_width(labels) < width - 60
    return figure.form == "bar" and not fits and len(labels) <= MOST_LYING_BARS


def height_of(figure: Figure, width: int = 640) -> int:
    plot = figure.plot
    if lies_flat(figure, width):
        return min(70 + len(plot.labels) * (10 + 14 * len(plot.series)), 820)
    return 300


def to_svg(figure: Figure, width: int = 640) -> str:
    """Its text stays text, and chart.css gives it its look."""
    import pygal

    plot, is_flat = figure.plot, lies_flat(figure, width)
    style = pygal.style.Style(
        **{f"{part}_font_size": FONT_SIZE for part in ("label", "major_label", "legend", "title")},
        value_font_size=FONT_SIZE - 1,
    )
    settings = pygal.Config(
        width=width,
        height=height_of(figure, width),
        style=style,
        css=(),
        js=(),
        no_prefix=True,
        margin=8,
        margin_right=36,
        max_scale=6,
        min_scale=3,
        show_legend=len(plot.series) > 1,
        legend_at_bottom=True,
        legend_at_bottom_columns=min(len(plot.series), width // 160),
        truncate_legend=width // min(len(plot.series), width // 160) // 8,
        truncate_label=int(0.42 * width / LETTER_WIDTH),
        value_formatter=_number,
        x_value_formatter=_number,
        no_data_text="",
    )
    if figure.form == "bar":
        chart = (pygal.HorizontalBar if is_flat else pygal.Bar)(settings)
        _add_bars(chart, plot, is_flat, width)
    else:
        chart = pygal.XY(settings)
        _add_points(chart, figure, width)
    root = chart.render_tree()
    # What pygal leaves for its own script and style sheet, and the title that a browser would show.
    for parent in list(root.iter()):
        for child in list(parent):
            if str(child.tag).rpartition("}")[2] in ("defs", "desc", "title") or callable(
                child.tag
            ):
                parent.remove(child)
        parent.attrib.pop("id", None)
        parent.attrib.pop("style", None)
    return str(pygal.etree.etree.tostring(root, encoding="unicode"))


def _add_bars(chart: Any, plot: Plot, is_flat: bool, width: int) -> None:
    order = -1 if is_flat else 1  # pygal lays bars from the bottom up
    chart.x_labels = plot.labels[::order] if is_flat else _thinned(plot.labels, width)
    chart.print_values_position = "top"
    values = [_number(value) for series in plot.series.values() for value in series if value]
    fits = is_flat or len(values) * _label_width(values) < width
    chart.print_values = fits and len(values) <= MOST_PRINTED_VALUES
    if is_flat:
        chart.margin_right = 8 + _label_width(values)
    else:
        chart.margin_top = 22
    for name, series in plot.series.items():
        chart.add(name, series[::order])


def _add_points(chart: Any, figure: Figure, width: int) -> None:
    plot, across = figure.plot, positions_of(figure)
    if figure.form == "line" or None in plot.positions:
        labels = zip(across, _thinned(plot.labels, width), strict=True)
        chart.x_labels = [{"value": x, "label": label} for x, label in labels if label]
    if figure.form == "scatter":
        chart.x_title = figure.across
    chart.stroke = figure.form == "line"
    chart.dots_size = 3 if len(across) <= MOST_DOTS else 1.5
    for name, series in plot.series.items():
        points = [None if y is None else (x, y) for x, y in zip(across, series, strict=True)]
        chart.add(name, points, allow_interruptions=True)


def positions_of(figure: Figure) -> list[float]:
    """Years with gaps between them keep their distances; other labels are evenly spaced."""
    numbers = [x for x in figure.plot.positions if x is not None]
    is_ordered = figure.form == "scatter" or all(a < b for a, b in pairwise(numbers))
    if is_ordered and len(numbers) == len(figure.plot.labels):
        return numbers
    return list(range(len(figure.plot.labels)))


def to_workbook(figure: Figure) -> bytes:
    """Its data, and the chart drawn from them."""
    from xlsxwriter import Workbook

    plot, file, across = figure.plot, BytesIO(), positions_of(figure)
    is_uneven = len({b - a for a, b in pairwise(across)}) > 1
    is_xy = None not in plot.positions and (
        figure.form == "scatter" or (figure.form == "line" and is_uneven)
    )
    kind = {"type": "line"}
    if figure.form == "bar":
        kind = {"type": "bar" if lies_flat(figure) else "column"}
    elif is_xy:
        subtype = "marker_only" if figure.form == "scatter" else "straight_with_markers"
        kind = {"type": "scatter", "subtype": subtype}
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(file, options) as workbook:
        sheet, chart = workbook.add_worksheet("Data"), workbook.add_chart(kind)
        sheet.write_row(0, 0, [figure.across, *plot.series])
        sheet.write_column(1, 0, across if is_xy else plot.labels)
        for column, series in enumerate(plot.series.values(), 1):
            sheet.write_column(1, column, series)
            chart.add_series(_series(figure, column))
        _style(chart, figure)
        sheet.insert_chart(1, len(plot.series) + 2, chart)
    return file.getvalue()


def _series(figure: Figure, column: int) -> dict[str, Any]:
    rows, colour = len(figure.plot.labels), {"color": COLOURS[(column - 1) % len(COLOURS)]}
    series: dict[str, Any] = {
        "name": ["Data", 0, column],
        "categories": ["Data", 1, 0, rows, 0],
        "values": ["Data", 1, column, rows, column],
    }
    if figure.form == "bar":
        is_printed = rows * len(figure.plot.series) <= (
            MOST_PRINTED_VALUES if lies_flat(figure) else 12
        )
        labels = {"value": is_printed, "font": {"size": 8}, "num_format": _format(figure.plot)}
        return series | {"fill": colour, "gap": 60, "data_labels": labels}
    size = 5 if rows <= MOST_DOTS else 2
    return series | {
        "marker": {"type": "circle", "size": size, "fill": colour, "border": colour},
        "line": colour | {"width": 1.5} if figure.form == "line" else {"none": True},
    }


def _style(chart: Any, figure: Figure) -> None:
    font, faint = {"size": 9, "color": "#4a463e", "bold": False}, {"color": "#d9d3c5"}
    labels = {"num_font": font, "label_position": "low", "major_gridlines": {"visible": False}}
    values = {
        "num_font": font,
        "num_format": _format(figure.plot),
        "line": {"none": True},
        "label_position": "low",
        "major_gridlines": {"visible": True, "line": faint},
    }
    if figure.form == "scatter":
        labels |= {"name": ["Data", 0, 0], "name_font": font}
    if lies_flat(figure):
        chart.set_y_axis(labels | {"reverse": True, "interval_unit": 1})
        chart.set_x_axis(values)
    else:
        chart.set_x_axis(labels)
        chart.set_y_axis(values)
    chart.set_title({"none": True})
    chart.set_legend({"position": "bottom", "font": font, "none": len(figure.plot.series) == 1})
    chart.set_chartarea({"border": {"none": True}})


def _format(plot: Plot) -> str:
    values = [value for series in plot.series.values() for value in series if value]
    return "#,##0" if values and max(map(abs, values)) >= 1000 else "General"


def _thinned(labels: Sequence[str], width: int) -> list[str]:
    step = ceil(len(labels) * _label_width(labels) / (width - 60))
    return [label if place % step == 0 else "" for place, label in enumerate(labels)]


def _label_width(labels: Sequence[str]) -> float:
    return LETTER_WIDTH * (max(map(len, labels), default=0) + 1)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100_000 else f"{value:,.7g}"
