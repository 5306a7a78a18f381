import asyncio
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.errors import StorageError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.memory import ranking
from tests.memory.missions import begin, end, finding, mission, work

TIDAL = finding("Tidal power supplied 6 MW.")
LESSON = "Search for each operator by name."


def statuses(library):
    return [summary.status for summary in library.history()]


def test_opening_touches_nothing(library, home):
    assert library.new_folder().path.parent == home / "missions"
    assert library.memory.name == "local"
    assert not home.exists()


def test_a_mission_is_found_by_id_prefix_or_last(library):
    first, second = mission(library), mission(library)
    found = [library.load(id)[0].id for id in (first, first[:8].upper(), "last")]
    assert found == [first, first, second]


@pytest.mark.parametrize("id", ["", ".", "..", "../memory", "*", "zz", "\udcff"])
def test_an_id_is_never_a_path_or_pattern(library, id):
    mission(library)
    with pytest.raises(UsageError, match="scout history"):
        library.forget(id)


def test_an_ambiguous_prefix_and_an_empty_home_say_what_to_do(library):
    with pytest.raises(UsageError, match="scout run"):
        library.folder("last")
    firsts = [mission(library)[0] for _ in range(17)]
    with pytest.raises(UsageError, match="more of the id"):
        library.folder(max(firsts, key=firsts.count))


def test_history_is_searched_and_limited(library):
    goals = ["Tidal power", "Wind POWER 100%", "潮汐发电"]
    names = [mission(library, goal) for goal in goals]
    searches = {"power": [1, 0], "power wind": [1], "%": [1], "发电": [2], names[0][:6]: [0]}
    for search, found in searches.items():
        assert [summary.goal for summary in library.history(search)] == [goals[n] for n in found]
    assert [summary.id for summary in library.history(limit=1)] == names[-1:]


def test_status_follows_the_journal_and_its_lock(library):
    journal = begin(library)
    assert statuses(library) == ["running"]
    with pytest.raises(UsageError, match="running"):
        library.forget("last")
    journal.close()
    assert statuses(library) == ["interrupted"]
    journal = Journal(library.folder("last"))
    journal.emit(ev.MissionResumed("m"))
    assert statuses(library) == ["running"]
    end(library, journal)
    assert statuses(library) == ["done"]


def test_a_journal_cut_anywhere_is_interrupted(library):
    journal = library.folder(mission(library)).journal
    whole = journal.read_bytes()
    for cut in range(whole.index(b"\n") + 1, len(whole), 97):
        journal.write_bytes(whole[:cut])
        assert statuses(library) == ["interrupted"]
    assert library.memory.take_warnings() == []


def test_a_mission_killed_before_it_was_remembered_still_teaches(library):
    journal = begin(library)
    work(journal, findings=[TIDAL])
    journal.emit(ev.MissionEnded("done"))
    journal.close()
    assert statuses(library) == ["done"]
    assert library.memory.search("tidal") == [TIDAL]


async def test_following_ends_when_the_writer_is_gone(library):
    journal, seen = begin(library), []
    async for event in library.follow("last"):
        seen.append(event)
        if len(seen) == 1:
            work(journal)
            asyncio.get_running_loop().call_later(0.1, journal.close)
    assert seen == journal.events


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (b'"StepStarted"', b"\0\0", "damaged at line 3"),
        (b'"format":', b'"format":9', "is in format 9"),
    ],
)
def test_an_unreadable_journal_is_named_skipped_and_kept(library, old, new, complaint):
    sound, broken = mission(library), mission(library)
    journal = library.folder(broken).journal
    journal.write_bytes(journal.read_bytes().replace(old, new))
    for _ in range(2):
        assert [summary.id for summary in library.history()] == [sound]
    [warning] = library.memory.take_warnings()
    assert str(journal) in warning and complaint in warning
    with pytest.raises(StorageError, match=complaint):
        library.load(broken)
    assert new in journal.read_bytes()
    assert library.forget(broken) == broken and not journal.exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b"junk" * 999,
        lambda b: b[: len(b) // 3],
        lambda b: b[:8192].ljust(len(b), b"\xff"),
    ],
)
def test_a_damaged_index_is_rebuilt(library, home, damage):
    mission(library, findings=[TIDAL])
    library.forget(mission(library, findings=[finding("Tidal gossip.")]))
    [index] = (home / "cache").glob("*.sqlite")
    index.write_bytes(damage(index.read_bytes()))
    assert library.memory.search("tidal") == [TIDAL]
    assert ["rebuilt" in warning for warning in library.memory.take_warnings()] == [True]


def test_a_damaged_record_is_written_again_from_its_journal(library, home):
    mission(library, findings=[TIDAL])
    shutil.rmtree(home / "cache")
    next((home / "memory").iterdir()).write_text("{")
    assert statuses(library) == ["done"]
    assert library.memory.search("tidal") == [TIDAL]


def test_a_newer_record_is_refused_by_name(library, home):
    (home / "memory").mkdir(parents=True)
    (home / "memory" / "abc.1.json").write_text(json.dumps({"format": 4}))
    with pytest.raises(StorageError, match=r"abc\.1\.json is in format 4.*Upgrade"):
        library.memory.check()
    assert library.history() == []
    assert "format 4" in library.memory.take_warnings()[0]


def test_the_index_outlives_nothing_that_was_deleted(library, home):
    mission(library, findings=[TIDAL])
    shutil.rmtree(home / "missions")
    shutil.rmtree(home / "memory")
    assert library.history() == library.memory.search("tidal") == []


def test_a_disk_that_takes_nothing_is_an_error_only_for_writing(library, home):
    home.mkdir()
    (home / "cache").touch()
    (home / "memory").touch()
    with pytest.raises(StorageError, match="Free some space"):
        mission(library)
    assert statuses(library) == ["done"]
    assert library.memory.recall("tidal power", local=False) == ev.Recalled((), ())
    assert "working without it" in library.memory.take_warnings()[0]


def test_forgetting_makes_room_on_a_full_disk(library, monkeypatch):
    folder, write = library.folder(mission(library, findings=[TIDAL])), library.memory.local.write

    def write_if_there_is_room(*record):
        if folder.path.exists():
            raise StorageError("No space left.")
        write(*record)

    monkeypatch.setattr(library.memory.local, "write", write_if_there_is_room)
    library.forget("last")
    assert library.memory.search("tidal") == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_files_are_private(library, home):
    mission(library)
    assert [file for file in home.glob("*/*") if file.stat().st_mode & 0o077] == []


def test_terms_too_common_to_rank_are_still_found(library, monkeypatch):
    monkeypatch.setattr(ranking, "RANKED_ROWS", 1)
    monkeypatch.setattr(ranking, "CANDIDATES", 2)
    fillers = [finding(f"{word} number {n}.") for word in ("Tidal", "Power") for n in range(5)]
    mission(library, findings=[TIDAL, *fillers])
    assert library.memory.search("tidal power")[0] == TIDAL


@given(st.lists(st.sets(st.sampled_from("bcefgjklnopq"), min_size=1), min_size=2, max_size=2))
def test_the_short_cut_in_merging_misses_no_rewording(bags):
    one, other = bags
    groups = ranking._merge([" ".join(sorted(one)), " ".join(sorted(other)) + "."])
    assert (len(groups) == 1) == (len(one & other) / len(one | other) >= ranking.ALIKE)


def test_a_settled_folder_is_listed_again_once_it_changes(library, machine, home):
    mission(library)
    os.utime(home / "memory", (1, 1))
    assert library.memory.search("tidal") == []
    other = machine("other")
    mission(other, findings=[TIDAL])
    shutil.copy(next(other.memory.local.folder.iterdir()), home / "memory")
    assert library.memory.search("tidal") == [TIDAL]


def test_threads_share_one_library(library):
    def scout(n):
        mission(library, lessons=[LESSON])
        return library.memory.recall("tidal power", local=False).lessons

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(scout, range(16))) == {(LESSON,)}
    assert library.memory.lessons()[0].count == 16


SCOUT = f"""
from scout_agent.library import Library
from scout_agent.settings import Settings
from tests.memory.missions import finding, mission
library = Library(Settings.load())
for _ in range(4):
    mission(library, lessons=[{LESSON!r}], findings=[finding(library.new_folder().path.name)])
    library.history(limit=1)
assert library.memory.take_warnings() == []
"""


def test_eight_scouts_on_one_home_lose_nothing(library):
    root = Path(__file__).parents[2]
    scouts = [subprocess.Popen([sys.executable, "-c", SCOUT], cwd=root) for _ in range(8)]
    assert [scout.wait() for scout in scouts] == [0] * 8
    assert library.memory.lessons()[0].count == len(library.memory.knowledge("", 99)) == 32
    assert statuses(library) == ["done"] * 32
