"""The grid, through real keys; its looks are in snapshots/."""

from pathlib import Path

import openpyxl

from scout_agent.journal.state import AgentState
from scout_tui.screens.table import TableScreen
from scout_tui.screens.table_plan import TableReview
from tests.app.driving import driving, feed_of, running
from tests.app.stories import HOSTILE, store
from tests.app.test_snapshots import both_sizes, looks  # noqa: F401 - a fixture
from tests.table.firms import FIRMS, profile
from tests.table.stories import suppliers


def stored(settings, **options):
    return feed_of(store(settings, *suppliers(**options)))


def standing_still(filled):
    feed = running(suppliers(filled=filled)[0])
    feed.quiet = lambda: 0
    return feed


@both_sizes
def test_grid_fills_in(looks, size):  # noqa: F811
    assert looks(standing_still(filled=9), size=size)


@both_sizes
def test_grid_sorted_with_a_conflict_open(looks, offline, size):  # noqa: F811
    assert looks(stored(offline), "right right s s right down down down down enter", size=size)


@both_sizes
def test_table_review(looks, size):  # noqa: F811
    feed = standing_still(filled=0)
    review = TableReview(AgentState.fold(feed.events), (30, 10, 70))
    assert looks(feed, size=size, first=lambda app: app.push_screen(review))


async def test_the_first_column_stays_and_numbers_sort_by_value(offline):
    async with driving(offline, stored(offline, count=60), size=(80, 24)) as app:
        await app.sees("Alder Pumps")
        assert "Certified" not in app.text
        await app.press("right", "right", "s")
        grid = app.app.screen.grid
        revenues = [grid.cells.entry(row, 2).amount.number for row in grid.rows]
        assert revenues == sorted(revenues) and revenues[0] < 10 < 100 < revenues[-1]
        await app.press("right", "right", "right", "end")
        await app.sees("Certified", "Supplier", "row 60 of 60", grid.rows[-1].name)
        assert "Country" not in app.text
        await app.press("enter", "enter")
        await app.sees("as filed", "Register of suppliers")


async def test_markup_in_a_cell_is_text(offline):
    async with driving(offline, stored(offline, count=2, name=lambda n: HOSTILE)) as app:
        await app.sees("[/ x [b + [PDF]")
        await app.pilot.click("#table", offset=(56, 3))
        await app.sees("as filed")
        assert "\x1b" not in app.text


async def test_a_table_is_started_reviewed_extended_and_exported(settings, web, model):
    web.pages = [profile(name, *facts) for name, facts in FIRMS.items()]
    Path("rows.csv").write_text("Firm,Country\nAlder Pumpz,Norway\nBirch Valves,Chile\n")
    async with driving(settings) as app:
        await app.type("Supplier list")
        await app.press("ctrl+t")
        await app.type("rows.csv")
        await app.press("down")
        await app.type("Colour; Founded")
        await app.press("enter")
        await app.sees("Review the table", "2 rows · 2 columns · about 3 model calls")
        await app.press("x", "down", "e", "backspace", "s", "enter", "down", "x", "a")
        await app.type("Cedar Cables")
        await app.press("enter", "enter")
        await app.sees("1987", "1961", "Norway", "2 found")
        assert "Birch" not in app.text and "Colour" not in app.text
        await app.press("a")
        await app.type("Add a column for Owner")
        await app.press("enter")
        await app.sees("Tern Capital", "4 found")
        await app.press("e", "enter")
        await app.sees("Saved")
        await app.press("a")
        await app.type("Who owns Alder Pumps?")
        await app.press("enter")
        await app.sees("› Who owns Alder Pumps?", "Version 2", "esc back")
        await app.press("escape")
        await app.sees("row 1 of 2", "Tern Capital")
    sheet = openpyxl.load_workbook(next(Path().glob("*.xlsx")))["Table"]
    assert [cell.value for cell in sheet[2]] == ["Alder Pumps", "Norway", 1987, "Mira Holding"]


async def test_a_calculated_cell_opens_onto_its_formula(settings):
    Path("rows.csv").write_text("Firm,Sales,Profit\nAlder,200,30\nBirch,80,20\n")
    async with driving(settings, size=(80, 24)) as app:
        await app.press(*"Margins", "ctrl+t", *"rows.csv", "down")
        await app.press(*"Margin = Profit / Sales", "enter")
        await app.sees("Review the table", "= Profit / Sales")
        await app.press("enter")
        await app.sees("e export")
        await app.press("down", "right", "right", "right", "enter")
        await app.sees("Calculated", "= Profit / Sales", "Profit = 20", "Sales = 80")


async def test_a_goal_that_is_handed_over_opens_the_grid(settings, model, hold):
    model.next("planner", {"table": True})
    gate = hold("extractor")
    async with driving(settings) as app:
        await app.type("The capacity of every tidal array")
        await app.press("enter")
        await app.sees("Maren Sound", "0 of 2 cells")
        assert isinstance(app.app.screen, TableScreen)
        await app.press("t")
        await app.sees("Trace")
        gate.set()
        await app.sees("2 rows. Cells:")
