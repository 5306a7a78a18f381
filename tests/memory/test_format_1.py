"""A home that format 1 wrote, from missions on the made-up web. Every release must open it."""

import json
import shutil
import zlib
from datetime import UTC, datetime
from pathlib import Path

import pymongo
import pytest

from scout_agent.export.files import export
from scout_agent.mission import Mission
from scout_agent.settings import Settings

STORED = Path(__file__).parents[1] / "fixtures" / "home-1"
FIRST, ASKED = "c622340da237", "e143faf55799"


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
    assert library.memory.take_warnings() == []


def test_a_translated_heading_of_sources_gives_the_reports_language(library):
    journal = library.folder(FIRST).journal
    journal.write_bytes(journal.read_bytes().replace(b'heading":"Sources"', b'heading":"Fuentes"'))
    assert "## Fuentes" in export(library.load(FIRST)[0], "md").read_text(encoding="utf-8")
    assert library.load(ASKED)[0].report.language == ""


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


def assert_upgraded(library):
    [thread] = library.threads("auction")
    assert (thread.first.id, thread.latest.id, thread.turns) == (FIRST, ASKED, 2)
    assert "auction" in thread.match
    assert thread.first.title == library.load(FIRST)[0].report.title
    assert library.latest_version(ASKED) == thread.latest.thread == FIRST
    assert "£172" in library.memory.search("auction price")[0].quote
    assert library.memory.take_warnings() == []


def test_its_records_gain_threads_and_reports_from_the_journals(library, home):
    (home / "cache").mkdir()
    (home / "cache" / "memory-1-local.sqlite").write_text("Words that were forgotten since.")
    assert_upgraded(library)
    assert json.loads(next(home.glob(f"memory/{FIRST}.*")).read_bytes())["format"] == 3
    assert list(home.glob("cache/memory-1-*.sqlite")) == []


def test_a_record_whose_journal_is_damaged_is_kept_as_it_is(library, home):
    record = next(home.glob(f"memory/{FIRST}.*"))
    (home / "missions" / FIRST / "journal.jsonl").write_text("junk\n")
    assert [lesson.count for lesson in library.memory.lessons()] == [2]
    assert "cannot be searched" in library.memory.take_warnings()[0]
    assert record.read_bytes() == (STORED / "memory" / record.name).read_bytes()


def test_its_mongodb_opens_on_a_new_machine_and_is_closed_to_scout_0_1(machine, mongo_uri):
    with pymongo.MongoClient(mongo_uri) as client:
        database = client.get_default_database()
        database.about.insert_one({"_id": "scout", "format": 1, "name": "0123"})
        for file in (STORED / "memory").iterdir():
            record, journal = json.loads(file.read_bytes()), b""
            if record["summary"]:
                lines = (STORED / "missions" / record["id"] / "journal.jsonl").read_bytes()
                journal = zlib.compress(lines)
            if not record["private"]:
                added = {"_id": record["id"], "journal": journal, "changed": datetime.now(UTC)}
                database.records.insert_one(record | added)
        for name in ("upgrades", "follows", "home"):
            assert_upgraded(machine(name, mongo_uri))
        assert database.about.find_one() == {"_id": "scout", "format": 3, "name": "0123"}
        assert database.records.find_one({"_id": FIRST})["format"] == 3


async def test_its_interrupted_mission_resumes_and_another_copy_follows(
    web, model, machine, mongo_uri, tmp_path
):
    shutil.copytree(STORED, tmp_path / "other")
    state = await Mission.resume("last", Settings.load(mongodb_uri=mongo_uri)).run()
    assert state.status == "done"
    other = machine("other", mongo_uri)
    assert other.load(state.id)[0].report == state.report
    assert other.memory.take_warnings() == []
