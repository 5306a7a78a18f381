"""A home that format 1 wrote, from missions on the made-up web. Every release must open it."""

import shutil
from pathlib import Path

import pytest

from scout_agent.export.files import export
from scout_agent.mission import Mission
from scout_agent.settings import Settings

STORED = Path(__file__).parents[1] / "fixtures" / "home-1"


@pytest.fixture(autouse=True)
def stored(home):
    shutil.copytree(STORED, home)


def test_every_mission_opens_with_its_quotes_and_exports(library):
    history = library.history()
    assert [(m.status, m.kind, m.score, m.is_local) for m in history] == [
        ("interrupted", "research", None, False),
        ("done", "ask", 8, False),
        ("done", "research", None, True),
        ("done", "research", 8, False),
    ]
    assert history[1].parent == history[3].id
    for summary in history:
        folder, (state, _) = library.folder(summary.id), library.load(summary.id)
        quotes = [quote for note in state.notes.values() for quote in note.quotes]
        stored = [folder.source_text(q.source)[q.start : q.end] for q in quotes]
        assert stored == [quote.text for quote in quotes] != []
        if summary.status == "done":
            assert state.report.title in export(state, "html").read_text(encoding="utf-8")
    assert library.memory.take_remarks() == []


def test_memory_opens_from_its_records_alone(library, home):
    shutil.rmtree(home / "missions")
    memory = library.memory
    assert memory.check().endswith("3 missions")
    assert [lesson.count for lesson in memory.lessons()] == [2]
    assert "£172" in memory.search("auction price")[0].quote
    assert "nine days" in memory.search("workshop crane")[0].quote
    assert memory.search("workshop crane", local=False) == []
    sites = ["marine-journal.example", "price-tracker.example", "energy-agency.example"]
    blocked, removed, cited = memory.reputation(sites).values()
    assert blocked < removed == 0.5 < cited


async def test_its_interrupted_mission_resumes(web, model):
    state = await Mission.resume("last", Settings.load()).run()
    assert state.status == "done"
