"""Columns that are calculated, and charts of columns."""

import io
import random
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from scout_agent.data import formulas
from scout_agent.errors import UsageError
from scout_agent.export.data import to_data
from scout_agent.export.files import to_bytes
from scout_agent.journal.table import Column
from scout_agent.report.charts import plot_of
from scout_agent.report.grid import researched_table
from scout_agent.report.report import plain_text
from tests.rig.running import finish
from tests.table.firms import ask, fill_file, grid, start_table

ACCOUNTS = {
    "Alder Pumps": "Its profit is $300 million. Its sales is $1.2 billion.",
    "Birch Valves": "Its profit is $45 million. Its sales is $700 million.",
    "Cedar Cables": "Its sales is $90 million.",
}


@pytest.fixture
def accounts(firms):
    for page, text in zip(firms.pages, ACCOUNTS.values(), strict=True):
        page.text += f"\n\n{text}"
    return firms


async def test_inputs_are_researched_and_each_result_opens_onto_them(accounts):
    mission = await finish(
        start_table(columns=["Margin = Profit / Sales", "Cost = Sales - Profit"])
    )
    assert grid(mission) == [
        ["Name", "Profit", "Sales", "Margin", "Cost"],
        ["Alder Pumps", "$300 million", "$1.2 billion", "0.25", "$900 million"],
        ["Birch Valves", "$45 million", "$700 million", "0.06429", "$655 million"],
        ["Cedar Cables", "not found", "$90 million", *["not calculated: Profit is missing"] * 2],
    ]
    margin = researched_table(mission.state.report).rows[0][3]
    [working] = margin.calculations
    assert margin.citations and all(given.value in given.quote.text for given in working.inputs)
    cell = to_data(mission.state)["rows"][2]["cells"]["Margin"]
    assert (cell["status"], cell["reason"]) == ("not found", "Profit is missing")
    sheet = openpyxl.load_workbook(io.BytesIO(to_bytes(mission.state, "xlsx")))["Table"]
    assert [cell.value for cell in sheet[2]][1:] == [3e8, 1.2e9, "=B2/C2", "=C2-B2"]
    assert sheet["C2"].number_format == '"$"0.0,,," billion"'


@pytest.mark.parametrize("is_sound", [True, False])
async def test_plain_words_become_a_formula_that_is_judged(accounts, model, is_sound):
    if not is_sound:
        model.analyst.lies.append("is worked out as")
    margin = {"name": "Margin", "formula": "Profit / Sales", "form": "%"}
    model.next("tabulator", {"columns": [{"name": "Profit"}, {"name": "Sales"}, margin]})
    table = grid(await finish(start_table(columns=["Margin"])))
    assert table[0] == ["Name", "Profit", "Sales", "Margin" if is_sound else "Column 3"]
    assert [row[3] for row in table[1:3]] == ["25%", "6.43%"]


async def test_what_cannot_be_calculated_is_named(firms):
    saved = "Firm,A,B\nAlder,6,0\nBirch,soon,2\nCedar,9,\nDamson,1,4\nElm,2,4\n"
    columns = ["R = A / B", "Twice = 2 * R", "Big = A > 5", "Sum = A + coalesce(B, 0)"]
    mission = await fill_file(saved, columns=columns, use_model=False)
    shown = [[cell.removeprefix("not calculated: ") for cell in row[3:]] for row in grid(mission)]
    assert shown[1:5] == [
        ["it divides by zero", "it divides by zero", "yes", "6"],
        ["A is no number"] * 4,
        ["B is missing", "B is missing", "yes", "9"],
        ["0.25", "0.5", "no", "5"],
    ]
    assert mission.state.report.mode == "model" and not firms.requests


async def test_a_turn_draws_a_chart_from_the_cells(accounts, model):
    first = await finish(start_table(columns=["Profit", "Sales", "Owner"]))
    model.next("amender", {"chart": {"form": "bar", "y": ["sales", "Profit", "Owner"]}})
    report = (await ask(first, "Show me the money as a picture")).state.report
    [chart] = report.charts
    assert plot_of(chart).series == {"Sales": [1200, 700, 90], "Profit": [300, 45, None]}
    assert chart.unit == "$ million" and chart.table.rows[0][1].quotes
    assert "“Owner” holds no numbers" in plain_text(report)
    assert not (await ask(first, "remove the chart")).state.report.charts


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (["A = Net sales"], "double quotes"),
        (["A = B +"], "syntax error"),
        (["A = (SELECT 1)"], "SUBQUERY"),
        (["A = read_text('notes.txt')"], "read_text"),
        (["A = sum(B) OVER ()"], "one row"),
        (["A = B FROM t"], "more than one"),
        (["A = B", "B = a + 1"], "from itself"),
    ],
)
def test_a_wrong_formula_is_refused_at_once(firms, columns, cause):
    with pytest.raises(UsageError, match=cause):
        start_table(columns=columns)


@pytest.mark.parametrize("typed", ["Risk (1 = low)", "Grade: where A = best", "Price <= 5"])
def test_an_equals_sign_in_passing_makes_no_formula(typed):
    assert not Column.parse(typed).formula


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_spreadsheet_gets_the_same_results_from_random_formulas():
    chance, cells = random.Random(3), {"a": 7.0, "né b": -2.5}
    forms = ["{} + {}", "{} - {}", "{} * {}", "{} / 4 * {}", "({}) * -({})", "greatest({}, {})"]
    forms += ["round({}) + abs({})", "CASE WHEN {} < 3 THEN {} ELSE 1 END", "({}) ^ 2 - {}"]

    def drawn(depth):
        if not depth:
            return chance.choice(["a", '"né b"', "3", "0.5"])
        return chance.choice(forms).format(drawn(depth - 1), drawn(depth - 1))

    parsed = [formulas.parse(drawn(3)) for _ in range(60)]
    book = openpyxl.Workbook()
    book.active.append(list(cells.values()))
    for formula in parsed:
        book.active.append([formula.in_spreadsheet({"a": "A1", "né b": "B1"})])
    book.save("sums.xlsx")
    profile = f"-env:UserInstallation={Path('office').absolute().as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "csv", "sums.xlsx"], check=True)
    results = [float(line.rstrip(",")) for line in Path("sums.csv").read_text().splitlines()[1:]]
    assert results == pytest.approx([formula.evaluate(cells) for formula in parsed])
