import json
import shutil
import zlib
from datetime import UTC, datetime

import pymongo
import pytest

from scout_agent.export.site import export_site
from tests.memory.missions import begin, end, finding, mission, turn, work
from tests.memory.test_forgetting import WORD, holding
from tests.memory.test_format_2 import STORED


@pytest.fixture
def records(mongo_uri):
    with pymongo.MongoClient(mongo_uri) as client:
        yield client.get_default_database().records


def stored_in(records):
    return {record["_id"] for record in records.find() if record["summary"] or record["journal"]}


def private_turn(library, parent):
    brief = {"kind": "ask", "parent": parent, "thread": parent, "docs": ("/notes",)}
    return mission(library, "And ours?", brief=brief, says=[WORD])


def test_a_thread_that_turns_private_leaves_mongodb_and_loses_nothing(machine, mongo_uri, records):
    one, two, three = (machine(name, mongo_uri) for name in ("one", "two", "three"))
    first, other = mission(one), mission(one, "Bread")
    theirs = turn(two, first, thread=first)
    assert len(three.history()) == 3
    ours = private_turn(one, first)
    assert stored_in(records) == {other}
    assert f"{theirs} is withdrawn from MongoDB" in " ".join(one.memory.take_warnings())
    assert [m.id for m in one.thread(first)] == [first, theirs, ours] and one.load(theirs)[0].report
    assert [m.id for m in three.history()] == [other]
    later = turn(two, theirs, thread=first)
    assert two.load(theirs)[0].report and stored_in(records) == {other}
    for library in (one, two):
        assert [state.id for state in library.publishable()] == [other]
    one.forget(first)
    assert later not in [m.id for m in two.history()]


def test_a_private_threads_earlier_missions_are_not_sent_later(machine, mongo_uri, records):
    private_turn(machine(), mission(machine()))
    assert len(machine(uri=mongo_uri).history()) == 2 and stored_in(records) == set()


def test_a_tombstone_covers_a_turn_that_was_running_elsewhere(
    machine, mongo_uri, records, tmp_path
):
    one, two = machine("one", mongo_uri), machine("two", mongo_uri)
    first = mission(one)
    unshared = private_turn(machine("two"), first)
    shutil.move(tmp_path / "two", tmp_path / "away")
    journal = begin(two, WORD, kind="ask", parent=first, thread=first)
    one.forget(first)
    work(journal, says=[WORD], findings=[finding(WORD)])
    end(two, journal)
    assert unshared and one.history() == two.history() == machine("away", mongo_uri).history() == []
    assert stored_in(records) == set() and holding(tmp_path) == []


@pytest.fixture
def old_table(records, tmp_path):
    """A table that Scout 0.2 made from a rows file, and shared."""
    home = shutil.copytree(STORED, tmp_path / "one")
    records.database.about.insert_one({"_id": "scout", "format": 2, "name": "0123"})
    for file in (home / "memory").iterdir():
        record = json.loads(file.read_bytes())
        journal = home / "missions" / record["id"] / "journal.jsonl"
        if record["summary"]["kind"] == "table":
            table = record["id"]
            text = journal.read_text("utf-8").replace('"rows_file":""', '"rows_file":"/rows.csv"')
            journal.write_text(text, "utf-8")
            file.rename(file.with_name(f"{table}.{journal.stat().st_size}.json"))
        added = {"journal": zlib.compress(journal.read_bytes()), "changed": datetime.now(UTC)}
        records.insert_one(record | added | {"_id": record["id"]})
    return table


def test_a_stored_rows_file_is_withdrawn_only_by_a_machine_that_holds_it(
    old_table, machine, mongo_uri, records, tmp_path
):
    before = stored_in(records)
    two = machine("two", mongo_uri)
    assert [m.id for m in two.history() if m.is_local] == [old_table]
    assert stored_in(records) == before and two.memory.search("Alder Pumps", local=False) == []
    assert export_site(two.publishable(include_private=False), tmp_path / "site") == (1, 0)
    one = machine("one", mongo_uri)
    assert len(one.history()) == len(before) and stored_in(records) == before - {old_table}
    assert "withdrawn" in one.memory.take_warnings()[0] and one.load(old_table)[0].report
    assert len(two.history()) == len(before) - 1
    export_site(one.publishable(include_private=True), tmp_path / "site")
    assert export_site(one.publishable(), tmp_path / "site") == (1, 1)


def test_the_last_copy_of_a_stored_rows_file_moves_to_the_machine_that_opens_it(
    old_table, machine, mongo_uri, records
):
    two = machine("two", mongo_uri)
    report = two.load(old_table)[0].report
    assert two.load(old_table)[0].report == report and old_table not in stored_in(records)
    assert old_table in [m.id for m in machine("two").history()]


def test_a_tombstone_of_an_earlier_format_takes_no_turn_with_it(library, home):
    first = mission(library)
    asked = turn(library, first)
    old = {"id": first, "version": 2**62, "format": 1}
    (home / "memory" / f"{first}.{2**62}.json").write_text(json.dumps(old))
    assert [m.id for m in library.history()] == [asked]
