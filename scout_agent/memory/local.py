"""The local store: a JSON file per record, under an index that is rebuilt whenever it must be."""

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from threading import RLock
from time import time
from typing import TypeVar

from filelock import FileLock

from scout_agent.errors import StorageError
from scout_agent.memory import index
from scout_agent.memory.records import FINAL, Record, parse

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]
SETTLED_SECONDS = 3
DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


def names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)  # noqa: PTH208 - ten thousand Path objects would cost 30 ms
    except (FileNotFoundError, NotADirectoryError):
        return []


def write_whole(file: Path, data: bytes) -> None:
    """A reader sees all of the file or none of it, and only the user can read it."""
    draft = file.with_name(f".{os.urandom(6).hex()}")
    try:
        for folder in (file.parent.parent, file.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        draft.write_bytes(data)
        draft.replace(file)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        message = f"Cannot save {file}: {error.strerror}."
        raise StorageError(message, "Free some space, or set SCOUT_HOME.") from None


def file_name(name: str, mark: int) -> str:
    """`mark` is the journal's size, or a tombstone's version, so a listing shows what changed."""
    return f"{name}.{mark}.json"


class LocalStore:
    def __init__(self, folder: Path, index_file: Path, remark: Callable[[str], None]) -> None:
        self.folder, self._index_file, self._remark = folder, index_file, remark
        self._threads = RLock()
        self._stand_in: sqlite3.Connection | None = None

    def write(self, record: Record, mark: int) -> None:
        data = json.dumps(asdict(record), ensure_ascii=False).encode(errors="replace")
        write_whole(self.folder / file_name(record.id, mark), data)

    def names(self) -> list[str]:
        return [name for name in names_in(self.folder) if name.endswith(".json")]

    def read(self, name: str) -> Record:
        file = self.folder / name
        try:
            return parse(json.loads(file.read_bytes()), str(file))
        except (OSError, ValueError, RecursionError):
            raise StorageError(
                f"{file} is damaged.", "Delete it; its journal gives it again."
            ) from None

    def ask(self, work: Work[T]) -> T:
        """Run `work` on an index that has taken in every file."""

        def informed(db: sqlite3.Connection) -> T:
            self._take_in(db)
            return work(db)

        return self.run(informed)

    def run(self, work: Work[T]) -> T:
        with self._threads:
            if not self._stand_in:
                try:
                    return self._on_disk(work)
                except (OSError, sqlite3.OperationalError) as error:
                    self._remark(f"Cannot write {self._index_file} ({error}); working without it.")
                    self._stand_in = sqlite3.connect(":memory:", check_same_thread=False)
            return _transact(self._stand_in, work)

    def _on_disk(self, work: Work[T]) -> T:
        file = self._index_file

        def attempt() -> T:
            file.touch(mode=0o600)
            with closing(sqlite3.connect(file)) as db:
                return _transact(db, work)

        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The index is open only under this lock, so it can be thrown away at any time.
        with FileLock(file.with_suffix(".lock"), mode=0o600).acquire(poll_interval=0.005):
            try:
                return attempt()
            except (sqlite3.DatabaseError, UnicodeDecodeError, json.JSONDecodeError) as error:
                if getattr(error, "sqlite_errorname", "").startswith(DISK_FAULTS):
                    raise
                self._remark(f"The index {file} was damaged and has been rebuilt.")
                file.unlink()
                return attempt()

    def _take_in(self, db: sqlite3.Connection) -> None:
        changed = self.folder.stat().st_mtime if self.folder.exists() else -1
        if changed == index.fact(db, "listed"):
            return
        # A folder's clock is coarse: only a time well past rules out a second change within it.
        settled = time() - changed > SETTLED_SECONDS
        listed, known = set(self.names()), index.files(db)
        # Shorter names first, so that a record's larger mark comes last.
        for name in sorted(listed - known, key=lambda name: (len(name), name)):
            try:
                self._adopt(db, self.read(name), name)
            except StorageError as error:
                self._remark(f"Skipped: {error}")
                settled = False
        if settled:
            index.note(db, listed=changed)
        gone = [(name.partition(".")[0], name) for name in known - listed]
        where = "FROM files WHERE id = ? AND name = ?"
        db.executemany(f"DELETE FROM records WHERE NOT shared AND id = (SELECT id {where})", gone)
        db.executemany(f"DELETE {where}", gone)

    def _adopt(self, db: sqlite3.Connection, record: Record, name: str) -> None:
        version, _, shared = index.standing(db, record.id)
        before = db.execute("SELECT name FROM files WHERE id = ?", (record.id,)).fetchone()
        if version == FINAL != record.version:
            (self.folder / name).unlink(missing_ok=True)
            return
        # This machine's journal is the truth, unless another machine has taken the mission further.
        if not (shared and version >= record.version):
            index.put(db, record)
        db.execute("REPLACE INTO files VALUES (?, ?)", (record.id, name))
        if before:
            (self.folder / before[0]).unlink(missing_ok=True)


def _transact(db: sqlite3.Connection, work: Work[T]) -> T:
    index.prepare(db)
    with db:
        return work(db)
