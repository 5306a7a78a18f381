"""The local store: a JSON file per record, which the index takes in when the folder changes."""

import json
import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from time import time

from scout_agent.errors import StorageError
from scout_agent.files import write_atomically
from scout_agent.journal.files import MissionFolder, fold
from scout_agent.memory import index, missions
from scout_agent.memory.database import Database, Notify, T, Work
from scout_agent.memory.records import (
    FINAL,
    FORMAT,
    Record,
    needs_journal,
    parse,
    to_json,
    tombstone,
    upgrade,
)

SETTLED_SECONDS = 3


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208 - ten thousand Path objects would cost 30 ms
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise StorageError(f"Cannot read {folder}: {error.strerror}.") from None


def save(file: Path, data: bytes) -> None:
    try:
        for folder in (file.parent.parent, file.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(file, data)
    except OSError as error:
        message = f"Cannot save {file}: {error.strerror}."
        raise StorageError(message, "Free some space, or set SCOUT_HOME.") from None


def file_name(id: str, revision: int) -> str:
    """`revision` is the journal's size or a tombstone's version, so a name shows what changed."""
    return f"{id}.{revision}.json"


class LocalStore:
    def __init__(self, folder: Path, missions: Path, database: Database, notify: Notify) -> None:
        self.folder, self.missions, self.database = folder, missions, database
        self._notify = notify

    def write(self, record: Record, revision: int) -> None:
        save(self.folder / file_name(record.id, revision), to_json(record))

    def names(self) -> list[str]:
        return [name for name in names_in(self.folder) if name.endswith(".json")]

    def read(self, name: str) -> Record:
        file = self.folder / name
        try:
            record = parse(json.loads(file.read_bytes()), str(file))
        except OSError as error:
            raise StorageError(f"Cannot read {file}: {error.strerror}.") from None
        except (ValueError, RecursionError):
            hint = "Delete it; its journal gives it again."
            raise StorageError(f"{file} is damaged.", hint) from None
        return record if record.format == FORMAT else self._upgrade(record, file)

    def query(self, work: Work[T]) -> T:
        """Run `work` on an index that has taken in every file."""

        def update_and_work(db: sqlite3.Connection) -> T:
            self._update_index(db)
            self._forget_covered_turns(db)
            return work(db)

        return self.database.run(update_and_work)

    def _upgrade(self, record: Record, file: Path) -> Record:
        """The file is rewritten only from a journal that could be read, so nothing is lost."""
        folder = MissionFolder(self.missions / record.id)
        if not (needs_journal(record) and folder.journal.exists()):
            return upgrade(record, None)
        try:
            events, _ = folder.read()
            record = upgrade(record, fold(events[: record.version], str(folder.journal)))
        except (StorageError, OSError) as error:
            self._notify(f"The report of mission {record.id} cannot be searched: {error}")
            return upgrade(record, None)
        with suppress(StorageError):  # a read-only home is upgraded each time that it is read
            save(file, to_json(record))
        return record

    def _update_index(self, db: sqlite3.Connection) -> None:
        changed = self.folder.stat().st_mtime if self.folder.exists() else -1
        if changed == index.fact(db, "listed"):
            return
        # A folder's clock is coarse: only a time well past rules out a second change within it.
        settled = time() - changed > SETTLED_SECONDS
        listed, known = set(self.names()), index.files(db)
        # Shorter names first, so that a record's later revision comes last.
        for name in sorted(listed - known, key=lambda name: (len(name), name)):
            try:
                self._index_file(db, name)
            except StorageError as error:
                self._notify(f"Skipped: {error}")
                settled = False
        for name in known - listed:
            index.drop_file(db, name.partition(".")[0], name)
        if settled:
            index.set_facts(db, listed=changed)

    def _forget_covered_turns(self, db: sqlite3.Connection) -> None:
        """Those that were running, or out of sight, when the mission before them was forgotten."""
        while turns := missions.turns_of_forgotten(db):
            for id, is_private in turns.items():
                record = tombstone(id, is_private)
                index.put(db, record)
                with suppress(StorageError):  # the first tombstone covers it again
                    self.write(record, FINAL)
                    self._index_file(db, file_name(id, FINAL))

    def _index_file(self, db: sqlite3.Connection, name: str) -> None:
        record = self.read(name)
        known = index.state_of(db, record.id)
        if known.is_forgotten and record.version != FINAL:
            self._delete(name)
            return
        # This machine's journal is the truth, unless another machine has taken the mission further.
        if not (known.shared and known.version >= record.version):
            index.put(db, record)
        if earlier := index.replace_file(db, record.id, name):
            self._delete(earlier)

    def _delete(self, name: str) -> None:
        try:
            (self.folder / name).unlink(missing_ok=True)
        except OSError as error:
            self._notify(f"Cannot delete the outdated {self.folder / name}: {error.strerror}.")
