"""Tables and charts of any shape fit their width, and lose nothing."""

import random

import pytest
from rich.cells import cell_len

from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Chart, Table, label
from scout_tui.charts import chart_lines
from scout_tui.cli.printing import draw_report
from scout_tui.look import ink
from scout_tui.widgets.tables import Ruled
from tests.app.stories import figures

NAMES = ("North", "東京都の西側", "2024", "", "A name that is longer than any bar has room for")
VALUES = ("0", "-3", "0.0004", "1,250,000", "12%", "$4.5", "not found", "7")


def chart(form, rows):
    header = tuple(label(f"S{n}") for n in range(len(rows[0])))
    return Chart(label("T"), form, Table(header, tuple(tuple(map(label, row)) for row in rows)))


@pytest.mark.parametrize("form", ["bar", "line", "scatter"])
def test_any_chart_fits(form):
    dice = random.Random(3)
    for _ in range(40):
        series, width = dice.randint(1, 4), dice.choice((52, 74, 100))
        names = dice.choice((NAMES, ("1", "2.5", "40")))
        count = dice.choice((1, 2, 7, 60))
        rows = [(dice.choice(names), *dice.choices(VALUES, k=series)) for _ in range(count)]
        assert all(cell_len(line) <= width for line in chart_lines(chart(form, rows), width)), rows


def test_bars_are_to_scale_and_losses_point_left():
    lines = chart_lines(chart("bar", [("A", "40"), ("B", "10"), ("C", "-10")]), 57 + 1)
    assert [line.count("▇") for line in lines] == [40, 10, 10]
    assert lines[2].endswith("▇│ -10")


def test_every_word_of_a_table_is_whole_in_some_part():
    dice = random.Random(5)
    for _ in range(40):
        columns, width = dice.randint(1, 12), dice.choice((50, 74, 130))
        words = iter(f"w{n}x" for n in range(9999))
        header, *rows = [
            [ink(" ".join(next(words) for _ in range(dice.choice((1, 9))))) for _ in range(columns)]
            for _ in range(3)
        ]
        table = Ruled(header, rows, width)
        lines = [line for part in range(len(table.parts)) for line in table.lines(part)]
        assert max(line.cell_length for line in lines) <= width
        drawn = {word for line in lines for word in line.plain.split()}
        assert drawn >= {word for row in (header, *rows) for c in row for word in c.plain.split()}


def test_the_command_line_draws_charts_and_cuts_no_figure(offline, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    draw_report(AgentState.fold(figures(offline).read()[0]).report)
    printed = capsys.readouterr().out
    assert "Revenue by region (euros)" in printed and "▇ 412,300" in printed
    assert "● North   ◇ South" in printed
    assert "4,123,000" in printed and "160,666" in printed and "…" not in printed
