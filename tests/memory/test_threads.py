import shutil

import pytest

from scout_agent.errors import UsageError
from scout_agent.journal import events as ev
from tests.memory.missions import begin, end, mission, turn


def ids(missions):
    return [summary.id for summary in missions]


def test_turns_that_know_only_their_parents_are_one_thread(library):
    first, other = mission(library), mission(library, "Bread")
    asked = turn(library, first)
    refreshed = turn(library, first, "refresh", changed=True)
    last = turn(library, refreshed, thread=first)
    for id in (first, asked[:8], "last"):
        assert ids(library.thread(id)) == [first, asked, refreshed, last]
    assert [(m.thread, m.is_version, m.changed) for m in library.thread(first)] == [
        (first, True, None),
        (first, False, None),
        (first, True, True),
        (first, False, None),
    ]
    assert [(t.first.id, t.latest.id, t.turns, t.changed) for t in library.threads()] == [
        (first, last, 4, True),
        (other, other, 1, None),
    ]
    assert [library.latest_version(id) for id in (first, last)] == [refreshed] * 2
    turn(library, last, "refresh")
    assert library.latest_version(first) == refreshed, "that one refreshed an answer"
    assert [thread.changed for thread in library.threads(limit=1)] == [False]


def test_a_running_turn_is_listed_and_is_no_version_yet(library):
    first = mission(library)
    journal = begin(library, "Shorter", kind="refresh", parent=first, thread=first)
    [thread] = library.threads("shorter")
    assert (thread.latest.status, thread.turns) == ("running", 2)
    assert library.latest_version(journal.state.id) == first
    with pytest.raises(UsageError, match=f"{journal.state.id} is running"):
        library.forget(first)
    journal.close()


def test_a_mission_without_a_report_is_its_own_latest_version(library):
    failed = mission(library, status="failed", read=())
    assert library.latest_version(failed) == failed


def test_a_turn_follows_its_parent_whatever_the_clocks_said(library):
    first = mission(library, brief={"started": "2999-01-01T00:00:00+00:00"})
    refreshed = turn(library, first, "refresh")
    assert ids(library.thread(first)) == [first, refreshed]
    assert library.latest_version(first) == refreshed


def test_a_thread_holds_together_round_a_deleted_folder(library):
    first = mission(library)
    gone = turn(library, first)
    knows, orphan = turn(library, gone, thread=first), turn(library, gone)
    shutil.rmtree(library.folder(gone).path)
    assert ids(library.thread(first)) == [first, knows]
    assert [(m.id, m.thread) for m in library.thread(orphan)] == [(orphan, orphan)]


def test_a_page_counts_for_its_site_once_however_many_turns_inherit_it(library):
    first, _ = library.load(mission(library))
    journal = begin(library, "Shorter", kind="ask", parent=first.id)
    journal.emit(ev.Inherited("Tides", (), first.report, first.report.sources, ()))
    end(library, journal)
    assert [domain.read for domain in library.memory.domains()] == [1]


@pytest.mark.parametrize(
    ("report", "search", "line"),
    [
        (["It bloats.", "Run `VACUUM` nightly."], "vacuum", "Run `VACUUM` nightly."),
        (["It bloats.", "Vacuuming ends bloat."], "VACUUM bloat", "Vacuuming ends bloat."),
        (["It bloats."], "bloat scotland", "Tidal power in Scotland"),
        (["It bloats."], "tides", "Tides"),
        (["Use C++ here."], "c++", "Use C++ here."),
        (["The rate is 4.75%."], "4.75%", "The rate is 4.75%."),
        (["Die Straße ist zu."], "STRASSE", "Die Straße ist zu."),
        (["中国的核电装机容量持续增长。"], "装机", "中国的核电装机容量持续增长。"),
        (["भारत में परमाणु ऊर्जा बढ़ रही है।"], "परमाणु", "भारत में परमाणु ऊर्जा बढ़ रही है।"),
        (['Say "no" AND (go*.'], '"no" and (go*', 'Say "no" AND (go*.'),
    ],
)
def test_search_reads_goals_titles_and_reports(library, report, search, line):
    wanted = mission(library, says=report)
    mission(library, "Bread", title="Loaves", says=["Cats eat 75 or 4. 机装"])
    asked = turn(library, wanted, title="Why")
    assert ids(library.history(search)) == [wanted]
    assert [(t.first.id, t.latest.id, t.match) for t in library.threads(search)] == [
        (wanted, asked, line)
    ]
    assert library.threads(f"{search} zebra") == []
