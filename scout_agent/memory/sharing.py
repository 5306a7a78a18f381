"""Keeps the local store and MongoDB in step. Whatever MongoDB misses waits in the local files."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf
from pathlib import Path
from threading import RLock
from time import monotonic

from scout_agent.errors import StorageError
from scout_agent.journal.events import Event
from scout_agent.journal.files import MissionFolder
from scout_agent.memory import index
from scout_agent.memory import journals as parcels
from scout_agent.memory.local import LocalStore
from scout_agent.memory.mongo import Document, MongoStore
from scout_agent.memory.records import Record, parse

OVERLAP_SECONDS = 5  # a write is stamped a moment before others can see it
BATCH = 25
WAITING = """SELECT name FROM records INDEXED BY unshared JOIN files USING (id)
WHERE NOT shared AND NOT private ORDER BY records.rowid DESC"""


class Sharing:
    def __init__(
        self, local: LocalStore, mongo: MongoStore, missions: Path, remark: Callable[[str], None]
    ) -> None:
        self._local, self._mongo, self._missions, self._remark = local, mongo, missions, remark
        self._turn = RLock()
        self._last = -inf

    def keep_up(self, unless_within: float = 0) -> None:
        """Exchange records if MongoDB is there; a long backlog goes a second's worth at a time."""
        with self._doing_without():
            if self._mongo.is_worth_trying and monotonic() - self._last >= unless_within:
                self.exchange(seconds=1)

    def exchange(self, seconds: float = inf) -> None:
        with self._turn:
            self._pull()
            self._push(until=monotonic() + seconds)
            self._last = monotonic()

    def rescue(self, record: Record, events: Sequence[Event]) -> None:
        """Send a mission that the disk could not take."""
        with self._doing_without():
            if self._mongo.is_worth_trying and not record.private:
                self._mongo.greet()
                self._mongo.send([(record, parcels.pack(events))])

    def bring_down(self, folder: MissionFolder) -> None:
        with self._turn:
            self._mongo.greet()
            parcels.unpack(self._mongo.journal(folder.path.name), folder)

    def close(self) -> None:
        """A stop neither waits for an exchange in another thread nor breaks it."""
        if self._turn.acquire(blocking=False):
            self._mongo.close()
            self._turn.release()

    @contextmanager
    def _doing_without(self) -> Iterator[None]:
        with self._turn:
            try:
                yield
            except StorageError as error:
                self._remark(f"{error} Until then, memory is kept on this machine.")

    def _pull(self) -> None:
        database, now = self._mongo.greet()
        since = self._local.ask(partial(_read_up_to, database))
        for documents in self._mongo.changed_since(since):
            if documents:
                self._local.run(partial(self._take, documents))
        self._local.run(partial(index.note, read_up_to=now - OVERLAP_SECONDS))

    def _take(self, documents: list[Document], db: sqlite3.Connection) -> None:
        for document in documents:
            try:
                record = parse(document, f"Record {document['_id']!r} in MongoDB")
            except StorageError as error:
                self._remark(f"Skipped: {error}")
                continue
            if record.version > index.standing(db, record.id)[0]:
                index.put(db, record, shared=True)
                if not record.summary:
                    self._local.write(record, record.version)
            _mark_shared([record], db)

    def _push(self, until: float) -> None:
        waiting = self._local.run(lambda db: [name for (name,) in db.execute(WAITING)])
        for start in range(0, len(waiting), BATCH):
            if batch := list(self._parcels(waiting[start : start + BATCH])):
                self._mongo.send(batch)
                self._local.run(partial(_mark_shared, [record for record, _ in batch]))
            if monotonic() > until:
                return

    def _parcels(self, names: list[str]) -> Iterator[tuple[Record, bytes]]:
        for name in names:
            try:
                record = self._local.read(name)
                folder = MissionFolder(self._missions / record.id)
                events = folder.read()[0][: record.version] if record.summary else []
                yield record, parcels.pack(events) if events else b""
            except FileNotFoundError:
                continue  # its folder was deleted by hand
            except (StorageError, OSError) as error:
                self._remark(f"Skipped: {error}")


def _read_up_to(database: str, db: sqlite3.Connection) -> float:
    if index.fact(db, "database") == database:
        return float(index.fact(db, "read_up_to"))
    # A new or emptied database has nothing that an earlier one was given.
    db.execute("DELETE FROM records WHERE id NOT IN (SELECT id FROM files)")
    db.execute("UPDATE records SET shared = 0")
    index.note(db, database=database, read_up_to=0)
    return 0


def _mark_shared(records: list[Record], db: sqlite3.Connection) -> None:
    sent = [(record.id, record.version) for record in records]
    db.executemany("UPDATE records SET shared = 1 WHERE id = ? AND version = ?", sent)
