"""Keeps the local store and MongoDB in step. Whatever MongoDB misses waits in the local files."""

import platform
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf
from threading import RLock
from time import monotonic

from scout_agent.errors import StorageError
from scout_agent.journal.events import Event
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.memory import index, journals, missions
from scout_agent.memory.database import Notify
from scout_agent.memory.local import LocalStore
from scout_agent.memory.missions import MissionRow
from scout_agent.memory.mongo import Document, MongoStore, Upload
from scout_agent.memory.records import (
    WITHDRAWN,
    Record,
    fingerprint,
    needs_journal,
    parse,
    to_json,
    upgrade,
)

OVERLAP_SECONDS = 5  # a write is stamped a moment before others can see it
BATCH = 25


class Sharing:
    def __init__(self, local: LocalStore, mongo: MongoStore, notify: Notify) -> None:
        self._local, self._index, self._mongo = local, local.database, mongo
        self._notify = notify
        self._lock = RLock()
        self._synced_at = -inf
        self._machine = fingerprint(platform.node(), str(local.folder))

    def try_sync(self, unless_within: float = 0) -> None:
        """Sync if MongoDB is there; a long backlog goes a second's worth at a time."""
        with self._optional():
            if self._mongo.is_worth_trying and monotonic() - self._synced_at >= unless_within:
                self.sync(seconds=1)

    def sync(self, seconds: float = inf) -> None:
        with self._lock:
            self._pull()
            private = self._local.query(missions.in_private_threads)
            self._withdraw(private)
            self._push({mission.id for mission in private}, until=monotonic() + seconds)
            self._synced_at = monotonic()

    def lease(self, thread: str, mission: str) -> bool:
        """False while another machine takes a turn in it. Without MongoDB, work goes on."""
        with self._optional():
            if self._mongo.is_worth_trying:
                return self._mongo.lease(thread, self._machine, mission)
        return True

    def release(self, thread: str, mission: str) -> None:
        with self._optional():
            if self._mongo.is_worth_trying:
                self._mongo.release(thread, mission)

    def send_unsaved(self, record: Record, events: Sequence[Event]) -> None:
        """Send a mission that the disk could not take."""
        with self._optional():
            if self._mongo.is_worth_trying and not record.private:
                self._mongo.connect()
                self._mongo.send([self._upload(record, events)])

    def download(self, folder: MissionFolder) -> None:
        id = folder.path.name
        with self._lock:
            self._mongo.connect()
            events = journals.unpack(self._mongo.journals([id]).get(id, b""), id)
            if not journals.extend(folder, events):
                self._notify(f"Mission {id} also went on elsewhere; this is this machine's copy.")

    def close(self) -> None:
        """A stop neither waits for a sync in another thread nor breaks it."""
        if self._lock.acquire(blocking=False):
            self._mongo.close()
            self._lock.release()

    @contextmanager
    def _optional(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except StorageError as error:
                self._notify(f"{error} Until then, memory is kept on this machine.")

    def _pull(self) -> None:
        database, now = self._mongo.connect()
        since = self._local.query(partial(_pulled_up_to, database=database))
        for documents in self._mongo.changed_since(since):
            records = list(self._parse(documents))
            self._pull_records([record for record in records if record.version != WITHDRAWN])
            for record in records:
                if record.version == WITHDRAWN:
                    self._note_withdrawal(record.id)
        self._index.run(partial(index.set_facts, pulled_up_to=now - OVERLAP_SECONDS))

    def _parse(self, documents: list[Document]) -> Iterator[Record]:
        for document in documents:
            try:
                yield parse(document, f"Record {document['_id']!r} in MongoDB")
            except StorageError as error:
                self._notify(f"Skipped: {error}")

    def _pull_records(self, records: list[Record]) -> None:
        newer = self._index.run(lambda db: [record for record in records if _is_newer(db, record)])
        current = [upgrade(record, None) for record in newer if not needs_journal(record)]
        old = list(filter(needs_journal, newer))
        for start in range(0, len(old), BATCH):
            current += self._upgrade(old[start : start + BATCH])

        def store(db: sqlite3.Connection) -> None:
            for record in current:
                if _is_newer(db, record):
                    index.put(db, record, shared=True)
                    # Tombstones are kept here too, so that they hold with MongoDB gone.
                    if not record.summary:
                        self._local.write(record, record.version)
            index.mark_shared(db, records)

        self._index.run(store)

    def _upgrade(self, records: list[Record]) -> list[Record]:
        """The result goes back to MongoDB, so that no other machine needs the journals for it."""
        packed = self._mongo.journals([record.id for record in records])
        upgraded, without_journal = [], []
        for record in records:
            try:
                events = journals.unpack(packed.get(record.id, b""), record.id)
            except StorageError as error:
                self._notify(f"The report of mission {record.id} cannot be searched: {error}")
                without_journal.append(upgrade(record, None))
            else:
                upgraded.append(upgrade(record, AgentState.fold(events)))
        if upgraded:
            self._mongo.rewrite(upgraded)
        return upgraded + without_journal

    def _note_withdrawal(self, id: str) -> None:
        is_news = self._index.run(partial(index.mark_withdrawn, id=id))
        if is_news and self._folder(id).journal.exists():
            self._notify(
                f"Mission {id} is withdrawn from MongoDB, as its thread has a private source."
                " This machine keeps its copy; later turns stay on the machine that takes them."
            )

    def _withdraw(self, private: list[MissionRow]) -> None:
        """Only a machine that has a part in the thread does so, once it holds each journal."""
        uploaded = [m for m in private if m.uploaded and not m.is_withdrawn]
        if not uploaded:
            return
        here = [m for m in private if self._folder(m.id).journal.exists()]
        threads = {id for mission in here for id in (mission.id, mission.thread)}
        for mission in uploaded:
            is_held = mission.thread in threads and self._secure(mission.id)
            if is_held and self._mongo.withdraw(mission.id, mission.uploaded or 0):
                self._note_withdrawal(mission.id)

    def _secure(self, id: str) -> bool:
        """Whether this machine now has all that MongoDB has of the mission's journal."""
        folder, packed = self._folder(id), self._mongo.journals([id]).get(id, b"")
        try:
            if not packed:  # too large to be sent
                return bool(folder.journal.exists() and folder.read()[0])
            if folder.journal.exists() and folder.is_running():
                return False
            return journals.extend(folder, journals.unpack(packed, id))
        except (StorageError, OSError) as error:
            self._notify(f"Mission {id} is private, but MongoDB may have its last copy. {error}")
            return False

    def _folder(self, id: str) -> MissionFolder:
        return MissionFolder(self._local.missions / id)

    def _push(self, private: set[str], until: float) -> None:
        unshared = self._local.query(index.unshared_files)
        waiting = [name for name in unshared if name.partition(".")[0] not in private]
        while waiting:
            batch, waiting = waiting[:BATCH], waiting[BATCH:]
            if uploads := list(self._uploads(batch)):
                self._mongo.send(uploads)
                self._index.run(partial(index.mark_shared, records=[u.record for u in uploads]))
            if waiting and monotonic() > until:
                self._notify('Some records are not in MongoDB yet. "scout doctor" sends them all.')
                return

    def _uploads(self, names: list[str]) -> Iterator[Upload]:
        for name in names:
            try:
                record = self._local.read(name)
                if not record.summary:
                    yield Upload(record, b"")
                    continue
                events, _ = self._folder(record.id).read()
                yield self._upload(record, events[: record.version])
            except FileNotFoundError:
                continue  # its folder was deleted by hand
            except (StorageError, OSError) as error:
                self._notify(f"Skipped: {error}")

    def _upload(self, record: Record, events: Sequence[Event]) -> Upload:
        packed = journals.pack(events)
        if len(packed) + len(to_json(record)) <= journals.LARGEST:
            return Upload(record, packed)
        self._notify(f"Mission {record.id} is too large for MongoDB, and opens only here.")
        return Upload(record, b"")


def _is_newer(db: sqlite3.Connection, record: Record) -> bool:
    return record.version > index.state_of(db, record.id).version


def _pulled_up_to(db: sqlite3.Connection, database: str) -> float:
    if index.fact(db, "database") == database:
        return float(index.fact(db, "pulled_up_to"))
    # A new or emptied database has nothing that an earlier one was given.
    index.mark_nothing_shared(db)
    index.set_facts(db, database=database, pulled_up_to=0)
    return 0
