import random
import shutil
import socket
import time
import zlib

import pymongo
import pytest
import trustme

from scout_agent.errors import StorageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.memory import journals
from tests.memory.missions import PAGE, QUOTE, UNCITED, begin, end, finding, mission, resume, work
from tests.rig.mongo import Mongod

TIDAL = finding("Tidal power supplied 6 MW.")


@pytest.fixture
def one(machine, mongo_uri):
    return machine("one", mongo_uri)


@pytest.fixture
def two(machine, mongo_uri):
    return machine("two", mongo_uri)


@pytest.fixture
def database(mongo_uri):
    with pymongo.MongoClient(mongo_uri) as client:
        yield client.get_default_database()


def test_another_machine_gets_history_report_replay_and_quotes(one, two):
    name = mission(one)
    assert two.history() == one.history() != []
    (state, events), (original, replay) = two.load(name[:5]), one.load(name)
    assert state == original
    assert [(type(e), e.at) for e in events] == [(type(e), e.at) for e in replay]
    assert state.report.claims[0].quotes[0].text == QUOTE
    assert "1 mission" in two.memory.check()


def test_mongodb_gets_no_whole_page(one, database):
    mission(one)
    [document] = database.records.find()
    held = zlib.decompress(document["journal"]).decode() + repr(document)
    assert QUOTE in held and UNCITED not in held


def test_nothing_of_local_documents_reaches_mongodb(one, database):
    name = mission(one, brief={"docs": ("a",), "web": True}, lessons=["Hush."], findings=[TIDAL])
    one.memory.remove("lesson", one.memory.lessons()[0].id)
    one.memory.remove("finding", one.memory.knowledge("", 1)[0].id)
    one.forget(name)
    one.memory.check()
    assert list(database.records.find()) == []


def test_a_mission_goes_on_from_another_machine(one, two):
    name = mission(one, status="stopped")
    resume(two, name, score=9)
    assert [(summary.status, summary.score) for summary in one.history()] == [("done", 9)]
    state, events = one.load(name)
    assert state.status == "done"
    assert PAGE in [event.detail for event in events if isinstance(event, ev.ToolReturned)]
    assert one.folder(name).source_text(1) == PAGE


def test_a_mission_resumed_on_two_machines_overwrites_neither(one, two):
    name = mission(one, status="stopped")
    here = Journal(one.folder(name))
    resume(two, name, score=9, failed=["a.example", "b.example"])
    work(here, score=5)
    end(one, here)
    assert (one.load(name)[0].score, two.load(name)[0].score) == (5, 9)


def test_earlier_local_missions_are_sent_and_both_stores_rank_alike(machine, one, two):
    local, rng = machine("one"), random.Random(1)
    words = ["tidal", "wind", "cost", "grid", "turbine", "permit", "seal", "cable", "auction"]
    for _ in range(30):
        texts = [" ".join(rng.sample(words, 4)) for _ in range(6)]
        mission(local, texts[0], lessons=texts[1:3], findings=map(finding, texts[3:]))
    one.memory.check()
    for query in ("tidal cost", "seal", "grid cable auction permit"):
        assert two.memory.recall(query, False) == local.memory.recall(query, False)
        assert two.memory.search(query) == local.memory.search(query) != []
    assert two.memory.lessons() == local.memory.lessons()


def test_an_emptied_database_is_filled_again(one, two, database):
    name = mission(one)
    database.client.drop_database(database)
    one.history()
    assert [summary.id for summary in two.history()] == [name]


def test_a_tombstone_outlives_the_index_and_mongodb(machine, one, two, tmp_path):
    two.forget(mission(one, findings=[TIDAL]))
    one.memory.check()
    shutil.rmtree(tmp_path / "one" / "cache")
    assert machine("one").memory.search("tidal") == machine("one").history() == []


def test_mongodb_dies_in_a_mission_and_catches_up(machine, tmp_path_factory):
    with Mongod(tmp_path_factory.mktemp("mongod")) as server:
        one = machine("one", server.uri())
        journal = begin(one)
        one.memory.recall("tidal power", local=False)
        server.kill()
        work(journal, findings=[TIDAL])
        name = end(one, journal)
        assert one.memory.recall("tidal power", local=False).findings == (TIDAL,)
        assert ["cannot be reached" in warning for warning in one.memory.take_warnings()] == [True]
        server.start()
        two = machine("two", server.uri())
        while not (one.history() and two.history()):
            time.sleep(0.2)
        assert two.load(name)[0] == journal.state
        assert one.memory.take_warnings() == []


def test_a_silent_server_is_waited_for_once(machine, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        library = machine(uri=f"mongodb://me:hunter22@127.0.0.1:{silent.getsockname()[1]}")
        library.memory.recall("tidal power", local=False)
        monkeypatch.setattr(pymongo.MongoClient, "get_default_database", pytest.fail)
        assert library.load(mission(library))[0].status == "done"
    [warning] = library.memory.take_warnings()
    assert "cannot be reached" in warning and "hunter22" not in warning


@pytest.mark.parametrize(
    ("password", "complaint"),
    [("hunter22", "refused"), ("hun@ter22", "percent-encode"), ("hun/ter22", "percent-encode")],
)
def test_a_wrong_address_names_the_fix_and_no_password(machine, mongod, password, complaint):
    library = machine(uri=mongod.uri().replace("//", f"//me:{password}@"))
    assert library.load(mission(library))[0].status == "done"
    with pytest.raises(StorageError, match=complaint) as caught:
        library.memory.check()
    assert "ter22" not in repr([caught.value, library.memory.take_warnings()])


def test_a_newer_database_is_refused_by_name_and_left_alone(one, database):
    database.about.insert_one({"_id": "scout", "format": 4})
    mission(one)
    assert "format 4" in one.memory.take_warnings()[0]
    with pytest.raises(StorageError, match=f'"{database.name}" is in format 4'):
        one.memory.check()
    assert list(database.records.find()) == []


@pytest.mark.parametrize("change", [{"format": 4}, {"id": "../up"}, {"findings": 7}])
def test_a_strange_record_is_named_and_skipped(one, two, database, change):
    sound, strange = mission(one), mission(one)
    database.records.update_one({"_id": strange}, {"$set": change})
    assert [summary.id for summary in two.history()] == [sound]
    assert strange in two.memory.take_warnings()[0]


def test_a_journal_too_large_to_share_stays_where_it_ran(one, two, monkeypatch):
    monkeypatch.setattr(journals, "LARGEST", 10)
    name = mission(one, findings=[TIDAL])
    assert two.memory.search("tidal") == [TIDAL]
    with pytest.raises(StorageError, match="where it was run"):
        two.load(name)


def test_mongodb_keeps_a_mission_that_the_disk_cannot(one, two, tmp_path):
    (tmp_path / "one").touch()
    with pytest.raises(StorageError, match="Free some space"):
        mission(one)
    assert two.load("last")[0].report.title == "Tides"


def contents(database):
    names = sorted(database.list_collection_names())
    return [(n, list(database[n].find()), database[n].index_information()) for n in names]


@pytest.mark.parametrize("collection", ["records", "about"])
@pytest.mark.parametrize("state", ["empty", "used", "marked by Scout 0.1"])
def test_another_projects_collection_is_never_written(one, database, collection, state):
    database.create_collection(collection)
    if state != "empty":
        database[collection].insert_one({"patient": "A", "changed": 1})
    if state == "marked by Scout 0.1":
        database.about.insert_one({"_id": "scout", "format": 1, "name": "n"})
    before = contents(database)
    one.forget(mission(one))
    assert one.load(mission(one))[0].status == "done"
    with pytest.raises(StorageError, match=f'"{collection}" .* is not Scout'):
        one.memory.check()
    assert contents(database) == before
    assert "is not Scout's" in one.memory.take_warnings()[0]


def test_other_collections_are_no_obstacle(one, two, database):
    database.customers.insert_one({"name": "A"})
    name = mission(one)
    assert [summary.id for summary in two.history()] == [name]


def test_the_address_has_the_last_word_on_timeouts(machine, mongo_uri, database):
    slowly = {"failCommands": ["find"], "blockConnection": True, "blockTimeMS": 1600}
    database.client.admin.command(
        "configureFailPoint", "failCommand", mode={"times": 1}, data=slowly
    )
    library = machine(uri=f"{mongo_uri}?connectTimeoutMS=20000")
    assert "MongoDB" in library.memory.check()


def test_a_certificate_that_is_not_trusted_is_named(machine, tmp_path, tmp_path_factory):
    authority, trusted, own = trustme.CA(), tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(trusted)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(own)
    options = ["--tlsMode", "requireTLS", "--tlsCertificateKeyFile", own, "--tlsCAFile", trusted]
    options.append("--tlsAllowConnectionsWithoutCertificates")
    with Mongod(tmp_path_factory.mktemp("mongod"), *options) as server:
        uri = f"{server.uri()}?tls=true"
        assert "MongoDB" in machine(uri=f"{uri}&tlsCAFile={trusted}").memory.check()
        with pytest.raises(StorageError, match=r"certificate.*tlsCAFile"):
            machine(uri=f"{uri}&serverSelectionTimeoutMS=400").memory.check()
