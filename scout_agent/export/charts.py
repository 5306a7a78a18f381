"""A chart as SVG for the web page and the PDF, as Word's own, and as a workbook of its data."""

from collections.abc import Sequence
from io import BytesIO
from itertools import pairwise
from math import ceil
from typing import Any

from scout_agent.export.elements import Figure
from scout_agent.export.templating import template

COLOURS = ("1B7F80", "D9822B", "5B5EA6", "B0485F", "7A9A3A", "8A8478")  # as in chart.css
WIDTH = 640  # pixels
FONT_SIZE = 11
LETTER = 0.6 * FONT_SIZE  # its width, as pygal reckons it
MOST_ROWS = 40  # that can each have a label, a value or a full dot
LEGEND_COLUMN = 160
ANCHORS = {
    ".//*[starts-with(@class, 'axis x')]//text | .//text[@class='title']": "middle",
    ".//*[starts-with(@class, 'axis y')]//text": "end",
}
DRAWN = ("g", "path", "rect", "circle", "text")


def height_of(figure: Figure, width: int = WIDTH) -> int:
    plot = figure.plot
    if _lies_flat(figure, width):
        return min(70 + len(plot.labels) * (10 + 14 * len(plot.series)), 820)
    return 280


def to_svg(figure: Figure, width: int = WIDTH) -> str:
    """Its text stays text, and chart.css gives it its look."""
    import pygal

    is_flat, columns = _lies_flat(figure, width), width // LEGEND_COLUMN
    sizes = {f"{part}_font_size": FONT_SIZE for part in ("label", "major_label", "value", "legend")}
    settings = pygal.Config(
        width=width,
        height=height_of(figure, width),
        style=pygal.style.Style(**sizes),
        css=(),
        js=(),
        margin=12,
        margin_right=32,
        max_scale=6 if width == WIDTH else 4,
        min_scale=2,
        show_legend=len(figure.plot.series) > 1,
        legend_at_bottom=True,
        legend_at_bottom_columns=min(len(figure.plot.series), columns),
        truncate_label=-1,
        value_formatter=_number,
        x_value_formatter=lambda x: f"{x:.12g}",  # with no comma, since it may be a year
        no_data_text="",
    )
    if figure.form == "bar":
        chart = (pygal.HorizontalBar if is_flat else pygal.Bar)(settings)
        _add_bars(chart, figure, width)
    else:
        chart = pygal.XY(settings)
        _add_points(chart, figure, width)
    root = chart.render_tree()
    for node in [root, *root.findall(".//*")]:
        # The rest is for pygal's own script, or would show as a tooltip.
        node[:] = [part for part in node if part.tag in DRAWN]
        node.attrib.pop("id", None)
        node.attrib.pop("style", None)  # which the page's policy forbids
        if is_flat and node.get("class") == "value":
            node.set("text-anchor", "end" if node.text.startswith("-") else "start")
    for path, anchor in ANCHORS.items():
        for text in root.xpath(path):
            text.set("text-anchor", anchor)
    return str(pygal.etree.etree.tostring(root, encoding="unicode"))


def to_word(figure: Figure) -> str:
    from xlsxwriter.utility import xl_col_to_name

    values, is_flat = _values(figure), _lies_flat(figure)
    are_whole = all(value.is_integer() for value in values) and max(map(abs, values), default=0) > 9
    return template("word/chart.xml").render(
        figure=figure,
        across=_across(figure),
        is_flat=is_flat,
        has_values=_has_values(figure),
        label_step=1 if is_flat else _label_step(figure.plot.labels),
        starts_at_zero=figure.form == "bar" and min(values, default=0) >= 0,
        number_format="#,##0" if are_whole else "General",
        colours=COLOURS,
        column_name=xl_col_to_name,
    )


def to_workbook(figure: Figure) -> bytes:
    from xlsxwriter import Workbook

    file = BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(file, options) as workbook:
        sheet = workbook.add_worksheet("Data")
        sheet.write_row(0, 0, [figure.across, *figure.plot.series])
        for column, values in enumerate([_across(figure), *figure.plot.series.values()]):
            sheet.write_column(1, column, values)
    return file.getvalue()


def _add_bars(chart: Any, figure: Figure, width: int) -> None:
    labels, values, order = figure.plot.labels, _values(figure), 1
    if _lies_flat(figure, width):
        order, room = -1, int(0.36 * width / LETTER)  # pygal lays bars from the bottom up
        chart.x_labels = [_cut(label, room) for label in reversed(labels)]
    else:
        chart.x_labels = _thinned(labels, width)
    if values and _has_values(figure, width):
        chart.print_values, chart.print_values_position = True, "top"
        low, high = min(0, *values), max(0, *values)
        spare = (high - low) * (
            2 * _width(list(map(_number, values))) / width if order < 0 else 0.08
        )
        chart.range = (low and low - spare, high and high + spare)
    for name, series in figure.plot.series.items():
        chart.add(name, series[::order])


def _add_points(chart: Any, figure: Figure, width: int) -> None:
    across = _positions(figure) or list(range(len(figure.plot.labels)))
    if figure.form == "line" or not _positions(figure):
        labels = zip(across, _thinned(figure.plot.labels, width), strict=True)
        chart.x_labels = [{"value": x, "label": label} for x, label in labels if label]
    if figure.form == "scatter":
        chart.x_title = figure.across
    chart.stroke = figure.form == "line"
    chart.dots_size = 3 if len(across) <= MOST_ROWS else 1.5
    for name, series in figure.plot.series.items():
        points = [None if y is None else (x, y) for x, y in zip(across, series, strict=True)]
        chart.add(name, points, allow_interruptions=True)


def _positions(figure: Figure) -> list[float]:
    """Of its rows along the x axis, unless they are evenly spaced. Years may have gaps."""
    numbers = [x for x in figure.plot.positions if x is not None]
    steps = {after - before for before, after in pairwise(numbers)}
    is_uneven = figure.form == "line" and len(steps) > 1 and min(steps) > 0
    are_all_numbers = len(numbers) == len(figure.plot.labels)
    return numbers if are_all_numbers and (figure.form == "scatter" or is_uneven) else []


def _across(figure: Figure) -> Sequence[float | str]:
    return _positions(figure) or figure.plot.labels


def _values(figure: Figure) -> list[float]:
    return [v for series in figure.plot.series.values() for v in series if v is not None]


def _lies_flat(figure: Figure, width: int = WIDTH) -> bool:
    """Bars lie where their labels would not fit under them."""
    labels = figure.plot.labels
    return figure.form == "bar" and _label_step(labels, width) > 1 and len(labels) <= MOST_ROWS


def _has_values(figure: Figure, width: int = WIDTH) -> bool:
    printed = list(map(_number, _values(figure)))
    fits = _lies_flat(figure, width) or _label_step(printed, width) == 1
    return fits and len(printed) <= MOST_ROWS


def _thinned(labels: Sequence[str], width: int) -> list[str]:
    labels = [_cut(label, 20) for label in labels]
    step = _label_step(labels, width)
    return [label if place % step == 0 else "" for place, label in enumerate(labels)]


def _label_step(labels: Sequence[str], width: int = WIDTH) -> int:
    """Every how many labels one fits along the axis."""
    return max(ceil(len(labels) * _width(labels) / (width - 100)), 1)


def _width(labels: Sequence[str]) -> float:
    return LETTER * (max(map(len, labels), default=0) + 2)


def _cut(label: str, room: int) -> str:
    return label if len(label) <= room else f"{label[: room - 1].rstrip()}…"


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100_000 else f"{value:,.7g}"
