"""A title, a header or a row that a model proposes is published only if it is backed."""

import pytest

from scout_agent.export.data import to_data
from scout_agent.journal import events as ev
from scout_agent.mission import Mission
from scout_agent.text.names import is_worded_from
from tests.rig.model import refusal, stall
from tests.rig.running import finish, resume
from tests.table.firms import FIRMS, start_table, values

SOUND = {"title": "Harbour firms", "heading": "Firm", "columns": [{"name": "Owner"}]}
INVENTED = {
    "title": "Firms banned after 41 deaths",
    "heading": "Firm that was banned",
    "columns": [{"name": "Founded"}, {"name": "Owner (since it was banned)"}],
}


def headings(mission):
    report = mission.state.report
    return [report.title, *(heading.text for heading in report.sections[-1].blocks[-1].header)]


@pytest.fixture
def strict(firms, model):
    """A judge that refuses each heading about a ban, and passes the cells."""
    sound = model.analyst.is_false
    model.analyst.is_false = lambda text, tag: (
        (tag == "label" and "banned" in text) or sound(text, tag)
    )
    model.analyst.row_pattern = "Birch Valves"
    return model


async def test_headings_that_assert_something_give_way_and_the_cells_stay(strict):
    strict.next("tabulator", INVENTED)
    mission = await finish(start_table(columns=[]))
    data = to_data(mission.state)
    assert headings(mission) == ["Supplier list", "Name", "Founded", "Column 2"]
    assert values(mission) == FIRMS and data["status"] == "done"
    assert "banned" not in data["markdown"] + str(data["claims"])
    assert len(data["removed"]) == 3 and "failed its check" in str(data["notices"])
    again = await finish(Mission.refresh(mission.id, mission.settings))
    assert headings(again) == headings(mission) and not again.state.report.changed


async def test_headings_with_no_ruling_wait_for_a_resume(firms, model):
    model.next("tabulator", SOUND)
    model.always["judge"] = refusal(400, "this request is refused")
    mission = await finish(start_table(columns=[]))
    assert headings(mission) == ["Supplier list", "Name", "Column 1"]
    assert "1 header" in mission.state.report.missing
    del model.always["judge"]
    mission = await resume(mission)
    assert headings(mission) == ["Harbour firms", "Firm", "Owner"]
    assert mission.state.status == "done"


async def test_research_does_not_wait_for_the_headings(firms, model):
    def stop_at_a_cell(event, mission):
        if isinstance(event, ev.CellsFilled):
            mission.stop()

    model.next("tabulator", SOUND)
    model.always["judge"] = stall
    mission = await finish(start_table(columns=["Owner"]), stop_at_a_cell)
    assert headings(mission) == ["Supplier list", "Name", "Owner"]


async def test_a_row_that_the_goal_does_not_name_is_left_to_research(strict):
    rows = {"rows_from": "user", "rows": ["Alder Pumps", "Atlantis Deep"], "queries": ["supplier"]}
    strict.next("tabulator", SOUND | rows)
    mission = await finish(start_table([], ["Owner"], "Alder Pumps and its rivals"))
    data = to_data(mission.state)
    assert {row["name"]: bool(row["evidence"]) for row in data["rows"]} == {
        "Alder Pumps": False,
        "Birch Valves": True,
    }
    assert "1 row that you did not name" in str(data["notices"])


async def test_a_turn_is_held_to_its_message(strict):
    first = await finish(start_table(["Alder Pumps"], ["Founded"]))
    rows = ["Cedar Cables", "Atlantis Deep"]
    strict.next("amender", {"columns": INVENTED["columns"][1:], "rows": rows})
    message = "Add Cedar Cables, another supplier, and who holds each"
    turn = await finish(Mission.ask(first.id, message, first.settings))
    assert headings(turn)[2:] == ["Founded", "Column 2"] and values(turn) == FIRMS


@pytest.mark.parametrize(
    ("name", "text", "is_there"),
    [
        ("Python 3.12", "Compare Python 3.11 and 3.12", True),
        ("Python 3.1", "Compare Python 3.11 and 3.12", False),
        ("Owner", "The owners of each", True),
        ("Москва", "Сравни Москву и Казань", True),
        ("東京", "東京と大阪を比べる", True),
        ("C++", "Compare C and Go", False),
        ("Alder Pumps (banned)", "Alder Pumps", False),
    ],
)
def test_a_name_is_the_users_if_all_its_words_are(name, text, is_there):
    assert is_worded_from(name, text) is is_there
