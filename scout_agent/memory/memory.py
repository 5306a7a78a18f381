"""Memory: records go to both stores, and one local index answers every question."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING

from scout_agent.errors import StorageError, UsageError
from scout_agent.journal.events import Event, Recalled
from scout_agent.journal.state import AgentState
from scout_agent.memory import index, missions, ranking
from scout_agent.memory.database import Database, T, Work
from scout_agent.memory.index import RecordState
from scout_agent.memory.local import LocalStore
from scout_agent.memory.missions import MissionRow
from scout_agent.memory.records import (
    FINAL,
    Domain,
    Kind,
    Known,
    Lesson,
    Record,
    Removal,
    fingerprint,
    record_of,
    tombstone,
)
from scout_agent.report.evidence import Finding
from scout_agent.settings import Settings
from scout_agent.text.cleaning import clean
from scout_agent.text.wording import count

if TYPE_CHECKING:
    from scout_agent.memory.sharing import Sharing

RECALLED_LESSONS = 5
RECALLED_FINDINGS = 8
FRESH_SECONDS = 10  # a search as one types does not ask MongoDB at every key


class Memory:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._notices: dict[str, bool] = {}  # and whether each has been shown
        self._lock = Lock()
        self._sharing: Sharing | None = None
        self.name = "MongoDB" if settings.mongodb_uri else "local"
        self.missions = settings.data_dir / "missions"
        # Each store has its own index; the password has no part in its name.
        address = settings.mongodb_uri.get_secret_value().rpartition("@")[2]
        store = fingerprint(address) if address else "local"
        self._database = Database(settings.cache_dir, store, self.warn)
        folder = settings.data_dir / "memory"
        self.local = LocalStore(folder, self.missions, self._database, self.warn)

    def recall(self, goal: str, local: bool, project: str = "") -> Recalled:
        def matching(db: sqlite3.Connection, kind: str) -> list[int]:
            wordings = ranking.matching(db, kind, goal, local, strict=True)
            return ranking.project_first(db, kind, wordings, project)

        def work(db: sqlite3.Connection) -> Recalled:
            lessons, wordings = ranking.lessons(db, matching(db, "lesson")), matching(db, "finding")
            return Recalled(
                tuple(lesson.text for lesson in lessons[:RECALLED_LESSONS]),
                tuple(known.finding for known in ranking.findings(db, wordings, RECALLED_FINDINGS)),
            )

        return self._query(work, max_age=0)

    def search(self, query: str, local: bool = True, limit: int = 10) -> list[Finding]:
        def work(db: sqlite3.Connection) -> list[Known]:
            return ranking.findings(db, ranking.matching(db, "finding", query, local), limit)

        return [known.finding for known in self._query(work)]

    def knowledge(self, query: str = "", limit: int = 50) -> list[Known]:
        """For a person, whose last word may be half typed; the newest if there is no query."""

        def work(db: sqlite3.Connection) -> list[Known]:
            wordings = ranking.matching(db, "finding", query, local=True, typing=True)
            return ranking.findings(db, wordings if query.strip() else None, limit)

        return self._query(work)

    def lessons(self) -> list[Lesson]:
        return self._query(ranking.lessons)

    def domains(self) -> list[Domain]:
        return self._query(ranking.domains)

    def reputation(self, sites: Iterable[str]) -> dict[str, float]:
        scores = dict.fromkeys(sites, ranking.NEUTRAL)
        known = self.local.query(lambda db: ranking.domains(db, list(scores)))
        return scores | {domain.site: domain.score for domain in known}

    def remember(self, state: AgentState, events: Sequence[Event]) -> None:
        record, size = record_of(state), 0
        with suppress(OSError):
            size = (self.missions / state.id / "journal.jsonl").stat().st_size
        try:
            self._store(record, size)
        except StorageError:
            if self.sharing:
                self.sharing.send_unsaved(record, events)
            raise

    def remove(self, kind: Kind, id: str) -> None:
        """A lesson or finding stays away even if it is learned again; a site starts afresh."""
        subject, private = self._query(lambda db: _subject_of(db, kind, id))
        now = datetime.now(UTC)
        version, removal = int(now.timestamp() * 1e6), Removal(kind, subject, now.isoformat())
        self._store(Record(f"{kind}-{fingerprint(id)}", version, private, removal=removal), version)

    def forget(self, ids: Sequence[str]) -> None:
        """Leave a tombstone for each mission, and none of their words in any index."""
        known = self._query(lambda db: [index.state_of(db, id) for id in ids], max_age=0)
        for id, state in zip(ids, known, strict=True):
            self.local.write(tombstone(id, state.private), FINAL)
        self.local.query(partial(index.set_facts, holds_forgotten_words=True))
        known = self._query(lambda db: [index.state_of(db, id) for id in ids], max_age=0)
        if self.sharing and not all(state.private or state.shared for state in known):
            self.warn("MongoDB keeps its copy until a later command reaches it.")

    def sync(self) -> None:
        """Bring the index up to date with the local files and, if it answers, MongoDB."""
        self._query(lambda db: None, max_age=0)

    def recorded_ids(self) -> set[str]:
        return self.local.query(missions.all_ids)

    def mission_rows(self, related_to: Iterable[str] | None = None) -> list[MissionRow]:
        """All missions, or only the threads of some."""
        if related_to is None:
            return self.local.query(missions.rows)
        return self.local.query(partial(missions.related_rows, ids=related_to))

    def mission_ids(self, here: Iterable[str]) -> set[str]:
        """Those of `here` that are not forgotten, and all that MongoDB has."""

        def work(db: sqlite3.Connection) -> set[str]:
            return missions.shared_ids(db).union(here) - missions.forgotten_ids(db)

        return self.local.query(work)

    def record_state(self, id: str) -> RecordState:
        """As the index last saw it, which spares listing the records' folder again."""
        return self._database.run(partial(index.state_of, id=id))

    def may_mention(self, words: Iterable[str]) -> dict[str, set[str]]:
        """For each word, the missions whose reports are worth reading for it."""
        return self.local.query(lambda db: {word: missions.may_mention(db, word) for word in words})

    def report_texts(self, ids: Sequence[str]) -> dict[str, str]:
        return self.local.query(partial(missions.report_texts, ids=ids))

    def check(self) -> str:
        """Say what is in use, having sent MongoDB all that it lacks."""
        for name in self.local.names():
            self.local.read(name)
        if self.sharing:
            self.sharing.sync()
        stored = self.local.query(missions.count)
        place = "MongoDB, with a copy" if self.sharing else "local files"
        return f"{place} in {self.settings.data_dir}; {count(stored, 'mission')}"

    def _query(self, work: Work[T], max_age: float = FRESH_SECONDS) -> T:
        """Run `work` on an index that is at most `max_age` seconds behind MongoDB."""
        if self.sharing:
            self.sharing.try_sync(unless_within=max_age)
        return self.local.query(work)

    def _store(self, record: Record, revision: int) -> None:
        self.local.write(record, revision)
        self.sync()

    @property
    def sharing(self) -> "Sharing | None":
        with self._lock:
            if self.settings.mongodb_uri and not self._sharing:
                from scout_agent.memory.mongo import MongoStore
                from scout_agent.memory.sharing import Sharing

                mongo = MongoStore(self.settings)
                self._sharing = Sharing(self.local, mongo, self.warn)
            return self._sharing

    def warn(self, text: str) -> None:
        """Keep a notice for the front end, which shows each one once."""
        with self._lock:
            self._notices.setdefault(text, False)

    def take_warnings(self) -> list[str]:
        with self._lock:
            new = [text for text, shown in self._notices.items() if not shown]
            self._notices = dict.fromkeys(self._notices, True)
            return new

    def close(self) -> None:
        if self._sharing:
            self._sharing.close()


def _subject_of(db: sqlite3.Connection, kind: Kind, id: str) -> tuple[str, bool]:
    """What a removal names, and whether only private missions taught it."""
    sql = {
        "lesson": "SELECT body, min(private) FROM lessons WHERE id = ?",
        "finding": "SELECT id, min(private) FROM findings WHERE id = ?",
        "domain": "SELECT min(site), 0 FROM outcomes WHERE site = ?",
    }
    subject, private = db.execute(sql[kind], (clean(id),)).fetchone()
    if subject is None:
        raise UsageError(f"Memory holds no {kind} {id!r}.", 'List them with "scout memory".')
    return subject, bool(private)
