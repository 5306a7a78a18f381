"""The one door to both stores: records go to each, and one local index answers every question."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from threading import Lock
from typing import TYPE_CHECKING

from scout_agent.errors import StorageError, UsageError
from scout_agent.journal.events import Event, Recalled
from scout_agent.journal.state import AgentState
from scout_agent.memory import index, ranking
from scout_agent.memory.local import LocalStore, T, Work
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
        self._settings = settings
        self._remarks: dict[str, bool] = {}  # and whether each has been said
        self._guard = Lock()
        self._sharing: Sharing | None = None
        self.name = "MongoDB" if settings.mongodb_uri else "local"
        self.missions = settings.data_dir / "missions"
        # Each store has its own index; the password has no part in its name.
        address = settings.mongodb_uri.get_secret_value().rpartition("@")[2]
        store = fingerprint(address) if address else "local"
        index_file = settings.cache_dir / f"memory-{index.VERSION}-{store}.sqlite"
        self.local = LocalStore(settings.data_dir / "memory", index_file, self.remark)

    def recall(self, goal: str, local: bool) -> Recalled:
        def work(db: sqlite3.Connection) -> Recalled:
            lessons = ranking.lessons(db, ranking.matching(db, "lesson", goal, local, strict=True))
            wordings = ranking.matching(db, "finding", goal, local, strict=True)
            return Recalled(
                tuple(lesson.text for lesson in lessons[:RECALLED_LESSONS]),
                tuple(known.finding for known in ranking.findings(db, wordings, RECALLED_FINDINGS)),
            )

        return self.ask(work, fresh=0)

    def search(self, query: str, local: bool = True, limit: int = 10) -> list[Finding]:
        def work(db: sqlite3.Connection) -> list[Known]:
            return ranking.findings(db, ranking.matching(db, "finding", query, local), limit)

        return [known.finding for known in self.ask(work)]

    def knowledge(self, query: str = "", limit: int = 50) -> list[Known]:
        """For a person, whose last word may be half typed; the newest if there is no query."""

        def work(db: sqlite3.Connection) -> list[Known]:
            wordings = ranking.matching(db, "finding", query, local=True, typing=True)
            return ranking.findings(db, wordings if query.strip() else None, limit)

        return self.ask(work)

    def lessons(self) -> list[Lesson]:
        return self.ask(ranking.lessons)

    def domains(self) -> list[Domain]:
        return self.ask(ranking.domains)

    def reputation(self, sites: Iterable[str]) -> dict[str, float]:
        scores = dict.fromkeys(sites, ranking.NEUTRAL)
        known = self.local.ask(lambda db: ranking.domains(db, list(scores)))
        return scores | {domain.site: domain.score for domain in known}

    def remember(self, state: AgentState, events: Sequence[Event]) -> None:
        record, size = record_of(state), 0
        with suppress(OSError):
            size = (self.missions / state.id / "journal.jsonl").stat().st_size
        try:
            self._keep(record, size)
        except StorageError:
            if self.sharing:
                self.sharing.rescue(record, events)
            raise

    def remove(self, kind: Kind, id: str) -> None:
        """A lesson or finding stays away even if it is learned again; a site starts afresh."""
        subject, private = self.ask(lambda db: _entry(db, kind, id))
        now = datetime.now(UTC)
        version, removal = int(now.timestamp() * 1e6), Removal(kind, subject, now.isoformat())
        self._keep(Record(f"{kind}-{fingerprint(id)}", version, private, removal=removal), version)

    def forget(self, mission: str) -> None:
        _, private, _ = self.ask(lambda db: index.standing(db, mission))
        self._keep(Record(mission, FINAL, private), FINAL)

    def check(self) -> str:
        """Say what is in use, having sent MongoDB all that it lacks."""
        for name in self.local.names():
            self.local.read(name)
        if self.sharing:
            self.sharing.exchange()
        stored = self.local.ask(
            lambda db: db.execute("SELECT count(*) FROM missions").fetchone()[0]
        )
        place = "MongoDB, with a copy" if self.sharing else "local files"
        return f"{place} in {self._settings.data_dir}; {count(stored, 'mission')}"

    def ask(self, work: Work[T], fresh: float = FRESH_SECONDS) -> T:
        """Run `work` on an index that is at most `fresh` seconds behind MongoDB."""
        if self.sharing:
            self.sharing.keep_up(unless_within=fresh)
        return self.local.ask(work)

    def _keep(self, record: Record, mark: int) -> None:
        self.local.write(record, mark)
        self.ask(lambda db: None, fresh=0)

    @property
    def sharing(self) -> "Sharing | None":
        with self._guard:
            if self._settings.mongodb_uri and not self._sharing:
                from scout_agent.memory.mongo import MongoStore
                from scout_agent.memory.sharing import Sharing

                mongo = MongoStore(self._settings)
                self._sharing = Sharing(self.local, mongo, self.missions, self.remark)
            return self._sharing

    def remark(self, text: str) -> None:
        with self._guard:
            self._remarks.setdefault(text, False)

    def take_remarks(self) -> list[str]:
        with self._guard:
            unsaid = [text for text, said in self._remarks.items() if not said]
            self._remarks = dict.fromkeys(self._remarks, True)
            return unsaid

    def close(self) -> None:
        if self._sharing:
            self._sharing.close()


def _entry(db: sqlite3.Connection, kind: Kind, id: str) -> tuple[str, bool]:
    """What a removal names, and whether only missions on local documents taught it."""
    sql = {
        "lesson": "SELECT body, min(private) FROM lessons WHERE id = ?",
        "finding": "SELECT id, min(private) FROM findings WHERE id = ?",
        "domain": "SELECT min(site), 0 FROM outcomes WHERE site = ?",
    }
    subject, private = db.execute(sql[kind], (clean(id),)).fetchone()
    if subject is None:
        raise UsageError(f"Memory holds no {kind} {id!r}.", 'List them with "scout memory".')
    return subject, bool(private)
