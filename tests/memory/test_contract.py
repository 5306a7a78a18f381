"""What both stores promise. With MongoDB, a second machine reads what the first one wrote."""

from dataclasses import dataclass

import pytest

from scout_agent.errors import UsageError
from tests.memory.missions import finding, mission, resume

REGULATOR = "Regulator filings give better capacity figures than news sites."
REWORDED = "For capacity figures, regulator filings are better than the news."
SEARCH = "Search for each operator by name."
TIDAL = finding("Tidal power supplied 6 MW to the grid in Scotland.")
BREAD = finding("Sourdough bread rises best at 26 degrees.", "https://bakery.example/")


@dataclass
class Store:
    writer: object
    open_reader: object

    @property
    def memory(self):
        return self.open_reader().memory


@pytest.fixture(params=["local", "MongoDB"])
def store(request, machine):
    if request.param == "local":
        return Store(machine(), machine)
    uri = request.getfixturevalue("mongo_uri")
    return Store(machine("one", uri), lambda: machine("two", uri))


def test_recall_gives_only_what_is_relevant(store):
    mission(store.writer, lessons=[REGULATOR], findings=[TIDAL])
    mission(store.writer, "Baking sourdough", lessons=["Recipes omit the oven."], findings=[BREAD])
    recalled = store.memory.recall("What does tidal power cost?", local=False)
    assert (recalled.lessons, recalled.findings) == ((REGULATOR,), (TIDAL,))
    one_shared_word = store.memory.recall("Nuclear power in India", local=False)
    assert (one_shared_word.lessons, one_shared_word.findings) == ((), ())


def test_a_few_shared_characters_are_not_a_shared_subject(store):
    nuclear, films = finding("中国的核电装机容量持续增长。"), finding("中国的电影票房容易下降。")
    mission(store.writer, findings=[nuclear, films])
    assert store.memory.recall("中国的核电装机容量", local=False).findings == (nuclear,)


def test_rewordings_reinforce_a_lesson(store):
    for lessons in ([REGULATOR, SEARCH], [REWORDED], [REGULATOR, REWORDED]):
        mission(store.writer, lessons=lessons)
    first, second = store.memory.lessons()
    assert (first.count, second.text, second.count) == (3, SEARCH, 1)
    assert store.memory.recall("tidal power", local=False).lessons == (first.text, SEARCH)


@pytest.mark.parametrize(
    ("claim", "query"),
    [
        ("Seven reactors are being built.", "reactor"),
        ("भारत में परमाणु ऊर्जा की क्षमता बढ़ रही है।", "परमाणु क्षमता"),
        ("中国的核电装机容量持续增长。", "装机容量"),
        ("The array delivers 6.5 MW.", "6.5"),
    ],
)
def test_search_in_any_script(store, claim, query):
    mission(store.writer, findings=[BREAD, finding(claim)])
    assert store.memory.search(query) == [finding(claim)]


@pytest.mark.parametrize(
    "query", ['"tidal', "-tidal", "tidal AND NOT (", "terms:tidal*", "tidal\0"]
)
def test_a_query_is_only_words(store, query):
    mission(store.writer, findings=[BREAD, TIDAL])
    assert store.memory.search(query) == [TIDAL]


def test_ranking_prefers_more_and_rarer_terms(store):
    claims = ["Wind power grew.", "Tidal turbines need power cables.", "Solar power fell today."]
    claims.append("Tidal turbines rust.")
    for claim in claims:
        mission(store.writer, findings=[finding(claim)])
    found = store.memory.search("tidal turbine power")
    assert [f.claim for f in found] == [claims[1], claims[3], claims[0], claims[2]]


def test_knowledge_is_newest_first_and_follows_typing(store):
    mission(store.writer, findings=[TIDAL])
    latest = mission(store.writer, findings=[BREAD])
    assert [(k.finding, k.mission) for k in store.memory.knowledge("", 1)] == [(BREAD, latest)]
    assert [k.finding for k in store.memory.knowledge("sourd", 5)] == [BREAD]
    assert store.memory.knowledge("zebra", 5) == []


def test_a_finding_learned_again_is_one_with_the_later_date(store):
    again = finding(TIDAL.claim, retrieved="2026-09-09")
    mission(store.writer, findings=[TIDAL])
    mission(store.writer, findings=[again])
    assert store.memory.search("tidal") == [again]


def test_reputation_falls_gently_and_recovers(store):
    mission(store.writer, read=["cited.example", "read.example"], failed=["flaky.example"])
    sites = ["cited.example", "read.example", "new.example", "flaky.example"]
    memory = store.memory
    memory.recall("A mission starts by recalling", local=False)
    cited, read, new, flaky = memory.reputation(iter(sites)).values()
    assert cited > read > new == 0.5 > flaky > 0.3
    for _ in range(6):
        mission(store.writer, read=[], failed=["flaky.example"])
    assert store.memory.domains()[-1].score < 0.1
    for _ in range(3):
        mission(store.writer, read=["flaky.example"])
    domain = next(d for d in store.memory.domains() if d.site == "flaky.example")
    assert (domain.score > 0.5, domain.read, domain.failed, domain.cited) == (True, 3, 7, 3)


def test_a_resumed_mission_counts_once(store):
    name = mission(store.writer, status="stopped", lessons=[SEARCH])
    assert store.open_reader().history()[0].status == "stopped"
    resume(store.writer, name, lessons=[SEARCH])
    assert [summary.status for summary in store.open_reader().history()] == ["done"]
    assert (store.memory.lessons()[0].count, store.memory.domains()[0].read) == (1, 1)


def test_without_memory_a_mission_is_listed_and_teaches_nothing(store):
    name = mission(store.writer, brief={"use_memory": False}, lessons=[SEARCH], findings=[TIDAL])
    assert [summary.id for summary in store.open_reader().history()] == [name]
    assert store.memory.lessons() == store.memory.knowledge("", 5) == store.memory.domains() == []


def test_local_documents_teach_no_web_mission(store):
    mission(store.writer, brief={"docs": ("notes",)}, lessons=[SEARCH], findings=[TIDAL])
    memory = store.writer.memory
    assert memory.recall("tidal power", local=True).findings == (TIDAL,)
    recalled = memory.recall("tidal power", local=False)
    assert recalled.lessons == recalled.findings == ()
    assert memory.search("tidal", local=False) == memory.domains() == []


def test_forgetting_takes_away_what_a_mission_taught(store):
    name = mission(store.writer, lessons=[SEARCH], findings=[TIDAL])
    state, events = store.writer.load(name)
    store.open_reader().forget(name)
    store.writer.memory.remember(state, events)
    for library in (store.writer, store.open_reader()):
        assert library.history() == library.memory.search("tidal") == []
        assert library.memory.lessons() == library.memory.domains() == []
        assert not (library.memory.missions / name).exists()


def test_what_is_removed_stays_away(store):
    mission(store.writer, lessons=[REGULATOR], findings=[TIDAL, BREAD], failed=["bad.example"])
    memory = store.memory
    memory.remove("lesson", memory.lessons()[0].id)
    memory.remove("finding", memory.knowledge("tidal", 1)[0].id)
    memory.remove("domain", "bad.example")
    mission(store.writer, lessons=[REWORDED, SEARCH], findings=[TIDAL])
    for memory in (store.writer.memory, store.memory):
        recalled = memory.recall("tidal power", local=True)
        assert (recalled.lessons, recalled.findings) == ((SEARCH,), ())
        assert [known.finding for known in memory.knowledge("", 5)] == [BREAD]
        assert memory.reputation(["bad.example"]) == {"bad.example": 0.5}
    with pytest.raises(UsageError, match="no lesson"):
        memory.remove("lesson", "nothing")
