"""The index's SQLite file: opened under a lock, rebuilt if damaged, and done without if need be."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from functools import partial
from pathlib import Path
from threading import RLock
from typing import TypeVar

from filelock import FileLock

from scout_agent.memory import index, tables

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]
Notify = Callable[[str], None]
DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


class Database:
    def __init__(self, cache_dir: Path, store: str, notify: Notify) -> None:
        self._file = cache_dir / f"memory-{tables.VERSION}-{store}.sqlite"
        self._notify = notify
        self._threads = RLock()
        self._in_memory: sqlite3.Connection | None = None

    def run(self, work: Work[T]) -> T:
        """Run `work` in one transaction."""
        with self._threads:
            if not self._in_memory:
                try:
                    return self._run_on_disk(work)
                except (OSError, sqlite3.OperationalError) as error:
                    self._notify(f"Cannot write {self._file} ({error}); working without it.")
                    self._in_memory = self._copy_into_memory()
            return self._run_in_memory(self._in_memory, work)

    def _run_on_disk(self, work: Work[T]) -> T:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._file.exists():
            self._delete_others(f"memory-[0-{tables.VERSION - 1}]-*.sqlite")
        with _locked(self._file):
            try:
                result, holds_forgotten_words = self._open_and_run(work)
            except (sqlite3.DatabaseError, UnicodeDecodeError, json.JSONDecodeError) as error:
                if getattr(error, "sqlite_errorname", "").startswith(DISK_FAULTS):
                    raise
                self._notify(f"The index {self._file} was damaged and has been rebuilt.")
                self._file.unlink()
                result, holds_forgotten_words = self._open_and_run(work)
            if holds_forgotten_words:
                self._erase_forgotten_words()
        if holds_forgotten_words:
            self._delete_others()
        return result

    def _run_in_memory(self, db: sqlite3.Connection, work: Work[T]) -> T:
        result = _transact(db, work)
        if index.fact(db, "holds_forgotten_words"):
            _transact(db, partial(index.set_facts, holds_forgotten_words=False))
            self._delete_others()
        return result

    def _open_and_run(self, work: Work[T]) -> tuple[T, bool]:
        self._file.touch(mode=0o600)
        with closing(sqlite3.connect(self._file)) as db:
            return _transact(db, work), bool(index.fact(db, "holds_forgotten_words"))

    def _delete_others(self, pattern: str = "memory-*.sqlite") -> None:
        """An index file that is not being kept up would keep forgotten words for ever."""
        for file in self._file.parent.glob(pattern):
            if file == self._file and not self._in_memory:
                continue
            try:
                with _locked(file):
                    file.unlink(missing_ok=True)
                    Path(f"{file}-journal").unlink(missing_ok=True)
            except OSError as error:
                self._notify(f"Cannot delete the outdated index {file}: {error.strerror}.")

    def _erase_forgotten_words(self) -> None:
        try:
            with closing(sqlite3.connect(self._file)) as db, db:
                tables.erase_deleted(db)
                index.set_facts(db, holds_forgotten_words=False)
        except sqlite3.DatabaseError:
            self._file.unlink()  # there is no room to rewrite it, and the records give it again

    def _copy_into_memory(self) -> sqlite3.Connection:
        """Starting from the file, if it can be read, spares reading every record again."""
        copy = sqlite3.connect(":memory:", check_same_thread=False)
        read_only = f"{self._file.absolute().as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(read_only, uri=True)) as db:
            if db.execute("PRAGMA quick_check").fetchone() == ("ok",):
                db.backup(copy)
        return copy


def _locked(file: Path) -> AbstractContextManager[object]:
    """An index is open only under its lock, so whoever holds that can throw it away."""
    return FileLock(file.with_suffix(".lock"), mode=0o600).acquire(poll_interval=0.005)


def _transact(db: sqlite3.Connection, work: Work[T]) -> T:
    tables.prepare(db)
    with db:
        return work(db)
