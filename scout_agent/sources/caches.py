"""The SQLite files that keep what was read, all of which can be read again."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from scout_agent.errors import StorageError


@contextmanager
def opened_cache(path: Path, setup: str) -> Iterator[sqlite3.Connection]:
    """One transaction, after the SQL in `setup`. Only its owner can read the file."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.executescript(f"PRAGMA secure_delete = ON; {setup}")
            yield database
    except (OSError, sqlite3.Error) as error:
        if type(error) is sqlite3.DatabaseError:  # damaged, not merely busy or full
            path.unlink(missing_ok=True)
        raise StorageError(f"Cannot use the cache {path}: {error}.") from None
