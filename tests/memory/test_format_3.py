"""A home that format 3 wrote, from missions on the made-up web. Every release must open it."""

import shutil
from pathlib import Path

import pytest

from scout_agent.export.data import to_data
from scout_agent.export.files import export
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from tests.rig.running import assert_backed

STORED = Path(__file__).parents[1] / "fixtures" / "home-3"


@pytest.fixture(autouse=True)
def stored(home):
    shutil.copytree(STORED, home)


def test_a_thread_and_a_table_open_whole(library):
    stopped, *ended = (library.load(summary.id)[0] for summary in library.history())
    table, refresh, answer, change, first = ended
    assert stopped.status == "stopped" and stopped.notes
    for state in ended:
        assert_backed(state, library.folder(state.id))
        assert state.report.title in export(state, "html").read_text(encoding="utf-8")
    assert [turn.id for turn in library.thread(answer.id)] == [
        state.id for state in (first, change, answer, refresh)
    ]
    data = to_data(refresh)
    assert "Ask again in spring" in data["markdown"] and len(data["charts"]) == 1
    assert "Barnacles" in data["unconfirmed"][0]["text"] and "= 4128" in data["markdown"]
    assert "1987" in to_data(table)["rows"][0]["cells"]["Founded"]["value"]
    assert library.memory.take_warnings() == []


def test_memory_opens_from_its_records_alone(library, home):
    shutil.rmtree(home / "missions")
    assert "Mira Holding" in library.memory.search("Alder Pumps owner")[0].quote


async def test_its_stopped_mission_resumes(web, model, library):
    state = await Mission.resume(library.history()[0].id, Settings.load()).run()
    assert state.status == "done" and not model.bodies("planner")
