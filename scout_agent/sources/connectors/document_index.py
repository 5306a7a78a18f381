"""The extracted text and search terms of local documents, kept in SQLite between missions."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from scout_agent.errors import StorageError
from scout_agent.sources.connectors.document_entries import IndexedFile, Part

FORMAT = 3  # part of the file's name; raise it when extraction, `terms` or the tables change
PARTS_PER_FILE = 2**20  # a part's rowid is its file's id times this, plus its number from 1
HEADING_WEIGHT = 3
SCHEMA = """
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, url UNIQUE, stamp,
        title, opening, has_pages, is_readable, fault, is_loss, packed
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS parts
        USING fts5(headings, body, tokenize = "ascii tokenchars '.'");
"""


class File(NamedTuple):
    url: str
    title: str
    opening: str
    has_pages: bool
    is_readable: bool
    fault: str
    is_loss: bool


class Index:
    def __init__(self, roots: Sequence[Path], cache_dir: Path) -> None:
        self._name = hashlib.sha256(repr(roots).encode()).hexdigest()[:16]
        self._path = cache_dir / "documents" / f"{self._name}-{FORMAT}.sqlite"

    def drop_outdated(self, stamps: Mapping[str, str]) -> list[str]:
        """Forget the files that are gone or changed, and return those that must be read."""
        with suppress(StorageError), self._database() as database:
            database.execute("PRAGMA schema_version")  # finds a damaged index, which then goes
        with self._database() as database:
            for earlier in set(self._path.parent.glob(f"{self._name}-*.sqlite")) - {self._path}:
                earlier.unlink(missing_ok=True)
            database.executescript(SCHEMA)
            known = dict(database.execute("SELECT url, stamp FROM files"))
            _delete(database, [url for url, stamp in known.items() if stamps.get(url) != stamp])
        return [url for url, stamp in stamps.items() if known.get(url) != stamp]

    def store(self, entries: Mapping[str, IndexedFile], stamps: Mapping[str, str]) -> None:
        with self._database() as database:
            database.execute("BEGIN IMMEDIATE")
            for url, entry in entries.items():
                about = (entry.title, entry.opening, entry.has_pages, bool(entry.parts))
                added = database.execute(
                    "INSERT OR IGNORE INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (url, stamps[url], *about, entry.fault, entry.is_loss, entry.packed),
                )
                if added.rowcount and added.lastrowid:  # or another mission was quicker
                    first = added.lastrowid * PARTS_PER_FILE + 1
                    database.executemany(
                        "INSERT INTO parts (rowid, headings, body) VALUES (?, ?, ?)",
                        ((rowid, *part) for rowid, part in enumerate(entry.parts, first)),
                    )

    def files(self) -> list[File]:
        with self._database() as database:
            rows = database.execute(f"SELECT {', '.join(File._fields)} FROM files ORDER BY url")
            return [File(*row) for row in rows]

    def packed(self, url: str, stamp: str) -> bytes:
        """The kept document, or nothing if none was kept of the file as it is now."""
        with self._database() as database:
            query = "SELECT packed FROM files WHERE url = ? AND stamp = ?"
            row = database.execute(query, (url, stamp)).fetchone()
        return bytes(row[0]) if row else b""

    def scores(self, phrases: Iterable[str], within: str = "") -> dict[str, float]:
        """Of each file that has one of the phrases, the BM25 score of its best part."""
        wanted = " OR ".join(f'"{phrase}"' for phrase in phrases) or '""'
        found: dict[str, float] = defaultdict(float)
        with self._database() as database:
            query = "SELECT id, url FROM files WHERE ?1 IN ('', url)"
            urls = dict(database.execute(query, (within,)))
            first, last = min(urls, default=0), max(urls, default=0)
            for rowid, score in database.execute(
                f"SELECT rowid, -bm25(parts, {HEADING_WEIGHT}, 1) FROM parts"
                " WHERE parts MATCH ? AND rowid > ? AND rowid < ?",
                (wanted, first * PARTS_PER_FILE, (last + 1) * PARTS_PER_FILE),
            ):
                if url := urls.get(rowid // PARTS_PER_FILE):  # or another mission just added it
                    found[url] = max(found[url], score)
        return found

    def parts(self, url: str) -> list[Part]:
        with self._database() as database:
            rows = database.execute(
                "SELECT headings, body FROM files CROSS JOIN parts WHERE url = ?1"
                " AND parts.rowid > id * ?2 AND parts.rowid < (id + 1) * ?2 ORDER BY parts.rowid",
                (url, PARTS_PER_FILE),
            )
            return [Part(*row) for row in rows]

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # it can be built again
                database.execute("PRAGMA secure_delete = ON")
                yield database
        except (OSError, sqlite3.Error) as error:
            if type(error) is sqlite3.DatabaseError:  # damaged, not merely busy or full
                self._path.unlink(missing_ok=True)
            raise StorageError(f"Cannot use the index {self._path}: {error}.") from None


def remove_indexes(roots: Sequence[Path], cache_dir: Path) -> None:
    """Remove every index, of any format, that holds a file at or under one of the roots."""
    prefixes = tuple(root.as_uri().rstrip("/") + "/" for root in roots)
    for path in (cache_dir / "documents").glob("*.sqlite"):
        try:
            with closing(sqlite3.connect(path, timeout=30)) as database:
                urls = database.execute("SELECT url FROM files").fetchall()
            must_go = any(f"{url}/".startswith(prefixes) for (url,) in urls)
        except sqlite3.Error:
            must_go = True  # there is no telling what it holds
        try:
            if must_go:
                path.unlink(missing_ok=True)
                Path(f"{path}-journal").unlink(missing_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot remove the index {path}: {error.strerror}.") from None


def _delete(database: sqlite3.Connection, urls: list[str]) -> None:
    deleted_parts = 0
    for url in urls:
        for (file,) in database.execute(
            "DELETE FROM files WHERE url = ? RETURNING id", (url,)
        ).fetchall():
            deleted_parts += database.execute(
                "DELETE FROM parts WHERE rowid > ? AND rowid < ?",
                (file * PARTS_PER_FILE, (file + 1) * PARTS_PER_FILE),
            ).rowcount
    if deleted_parts:
        # FTS5 only marks words as deleted, until its segments are merged.
        database.execute("INSERT INTO parts (parts) VALUES ('optimize')")
