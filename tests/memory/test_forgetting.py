import sqlite3
from contextlib import closing

import pymongo
import pytest

from scout_agent.errors import UsageError
from scout_agent.memory import tables
from tests.memory.missions import finding, mission, resume, turn
from tests.rig.running import run

WORD = "zyxwuq"
AHEAD = {"started": "2999-01-01T00:00:00+00:00"}


def secret(library):
    said = f"The {WORD} is kept."
    return mission(library, said, title=said, says=[said], lessons=[said], findings=[finding(said)])


def holding(folder):
    return [file for file in folder.rglob("*") if file.is_file() and b"yxwuq" in file.read_bytes()]


def test_no_word_stays_in_any_file_of_any_machine(machine, mongo_uri, tmp_path):
    first = secret(machine("one"))  # which leaves the index of another store
    one, two = machine("one", mongo_uri), machine("two", mongo_uri)
    turn(one, first, says=[WORD])
    kept = mission(one, findings=[finding("Tides turn.")])
    two.load(first)
    (tmp_path / "one" / "cache" / "memory-1-local.sqlite").write_text(WORD)
    assert holding(tmp_path / "two" / "cache") and holding(tmp_path / "two" / "missions")
    one.forget(first)
    assert holding(tmp_path / "one") == []
    assert [summary.id for summary in two.history("sound")] == [kept]
    assert holding(tmp_path / "two") == []
    assert two.memory.search("tides") == one.memory.search("tides") != []
    with pymongo.MongoClient(mongo_uri) as client:
        assert WORD not in repr(list(client.get_default_database().records.find()))


async def test_no_word_of_a_local_document_stays_in_the_documents_index(library, home, tmp_path):
    (tmp_path / "notes.md").write_text(f"# Cranes\n\nThe floating crane is called {WORD} by all.\n")
    await run("What is the floating crane called?", docs=("notes.md",), use_model=False)
    assert [file for file in holding(home / "cache") if not file.name.startswith("memory-")]
    library.forget("last")
    assert holding(home) == []


def test_an_index_with_no_room_to_be_rewritten_is_deleted(library, home, monkeypatch):
    def fail(db):
        with closing(db):
            raise sqlite3.OperationalError("database or disk is full")

    kept, name = mission(library), secret(library)
    monkeypatch.setattr(tables, "erase_deleted", fail)
    library.forget(name)
    assert holding(home) == []
    assert [summary.id for summary in library.history()] == [kept]


def test_the_turns_of_a_damaged_mission_go_with_it(library):
    first = mission(library)
    asked = turn(library, first)
    turn(library, asked)
    for damaged in (first, asked):
        library.folder(damaged).journal.write_text("junk\n")
    library.forget(first)
    assert list(library.memory.missions.iterdir()) == []


def test_last_is_this_machines_whatever_other_clocks_say(machine, mongo_uri):
    one, two = machine("one", mongo_uri), machine("two", mongo_uri)
    theirs = mission(two, status="stopped", brief=AHEAD)
    assert one.load("last")[0].id == theirs
    with pytest.raises(UsageError, match="on this machine"):
        one.forget("last")
    resume(one, theirs)
    mine = mission(one)
    assert one.load("last")[0].id == one.forget("last") == mine
    assert [summary.id for summary in two.history()] == [theirs]


def test_forgetting_says_when_mongodb_still_has_its_copy(machine):
    library = machine(uri="mongodb://127.0.0.1:9/?serverSelectionTimeoutMS=1")
    library.forget(mission(library))
    assert "keeps its copy" in library.memory.take_warnings()[-1]
