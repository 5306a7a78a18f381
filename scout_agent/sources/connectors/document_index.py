"""The extracted text and search terms of local documents, kept in SQLite between missions."""

import hashlib
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path

from scout_agent.errors import StorageError
from scout_agent.sources.caches import opened_cache
from scout_agent.sources.connectors.document_entries import Entry, FileSummary
from scout_agent.sources.connectors.document_ranking import HEADING_WEIGHT, Part

FORMAT = 5  # part of the file's name; raise it when extraction, `terms` or the tables change
PARTS_PER_FILE = 2**20  # a part's rowid is its file's id times this, plus its number from 1
SCHEMA = """
    CREATE TABLE IF NOT EXISTS files
        (id INTEGER PRIMARY KEY AUTOINCREMENT, url UNIQUE, stamp, summary, packed);
    CREATE VIRTUAL TABLE IF NOT EXISTS parts
        USING fts5(headings, body, figures UNINDEXED, tokenize = "ascii tokenchars '.'");
"""


class DocumentIndex:
    def __init__(self, roots: Sequence[Path], cache_dir: Path) -> None:
        self._name = hashlib.sha256(repr(roots).encode()).hexdigest()[:16]
        self._path = cache_dir / "documents" / f"{self._name}-{FORMAT}.sqlite"

    def drop_outdated(self, stamps: Mapping[str, str]) -> None:
        """Forget the files that are gone or changed."""
        with suppress(StorageError), self._database() as database:
            database.execute("PRAGMA schema_version")  # finds a damaged index, which then goes
        with self._database() as database:
            for earlier in set(self._path.parent.glob(f"{self._name}-*.sqlite")) - {self._path}:
                earlier.unlink(missing_ok=True)
            database.executescript(SCHEMA)
            known = dict(database.execute("SELECT url, stamp FROM files"))
            if _delete(database, [url for url, stamp in known.items() if stamps.get(url) != stamp]):
                # FTS5 only marks words as deleted, until its segments are merged.
                database.execute("INSERT INTO parts (parts) VALUES ('optimize')")

    def store(
        self, entries: Mapping[str, Entry], stamps: Mapping[str, str], is_first: bool
    ) -> None:
        """A first reading never replaces another mission's, which may have got further."""
        with self._database() as database:
            database.execute("BEGIN IMMEDIATE")
            for url, entry in entries.items():
                is_there = database.execute("SELECT 1 FROM files WHERE url = ?", (url,)).fetchone()
                if is_there and is_first:
                    continue
                _delete(database, [url])
                (file,) = database.execute(
                    "INSERT INTO files VALUES (NULL, ?, ?, ?, ?) RETURNING id",
                    (url, stamps[url], json.dumps(entry.summary), entry.packed),
                ).fetchone()
                numbered = enumerate(entry.parts, file * PARTS_PER_FILE + 1)
                database.executemany(
                    "INSERT INTO parts (rowid, headings, body, figures) VALUES (?, ?, ?, ?)",
                    ((rowid, *part) for rowid, part in numbered),
                )

    def summaries(self) -> dict[str, FileSummary]:
        with self._database() as database:
            rows = database.execute("SELECT url, summary FROM files ORDER BY url")
            return {url: FileSummary(*json.loads(summary)) for url, summary in rows}

    def keep(self, url: str, stamp: str, packed: bytes) -> None:
        with self._database() as database:
            query = "UPDATE files SET packed = ? WHERE url = ? AND stamp = ?"
            database.execute(query, (packed, url, stamp))

    def packed(self, url: str, stamp: str) -> bytes:
        """The kept document, or nothing if none was kept of the file as it is now."""
        with self._database() as database:
            query = "SELECT packed FROM files WHERE url = ? AND stamp = ?"
            row = database.execute(query, (url, stamp)).fetchone()
        return bytes(row[0]) if row else b""

    def scores(self, phrases: Iterable[str]) -> dict[str, float]:
        """Of each file that has one of the phrases, the BM25 score of its best part."""
        wanted = " OR ".join(f'"{phrase}"' for phrase in phrases) or '""'
        found: dict[str, float] = defaultdict(float)
        with self._database() as database:
            database.execute("BEGIN")  # a file that is read further gets a new id
            urls = dict(database.execute("SELECT id, url FROM files"))
            query = (
                f"SELECT rowid, -bm25(parts, {HEADING_WEIGHT}, 1) FROM parts WHERE parts MATCH ?"
            )
            for rowid, score in database.execute(query, (wanted,)):
                url = urls[rowid // PARTS_PER_FILE]
                found[url] = max(found[url], score)
        return found

    def has_part_with(self, wanted: Iterable[str]) -> bool:
        query = "SELECT 1 FROM parts WHERE parts MATCH ? LIMIT 1"
        every_term = " AND ".join(f'"{term}"' for term in wanted) or '""'
        with self._database() as database:
            return bool(database.execute(query, (every_term,)).fetchone())

    def parts(self, url: str) -> list[Part]:
        with self._database() as database:
            rows = database.execute(
                "SELECT headings, body, figures FROM files CROSS JOIN parts WHERE url = ?1"
                " AND parts.rowid > id * ?2 AND parts.rowid < (id + 1) * ?2 ORDER BY parts.rowid",
                (url, PARTS_PER_FILE),
            )
            return [Part(*row) for row in rows]

    def _database(self) -> AbstractContextManager[sqlite3.Connection]:
        return opened_cache(self._path, "PRAGMA synchronous = OFF")  # it can be built again


def remove_indexes(prefixes: tuple[str, ...], cache_dir: Path) -> None:
    """Remove every index, of any format, that holds a file at or under these addresses."""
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


def _delete(database: sqlite3.Connection, urls: list[str]) -> int:
    deleted_parts = 0
    for url in urls:
        for (file,) in database.execute(
            "DELETE FROM files WHERE url = ? RETURNING id", (url,)
        ).fetchall():
            deleted_parts += database.execute(
                "DELETE FROM parts WHERE rowid > ? AND rowid < ?",
                (file * PARTS_PER_FILE, (file + 1) * PARTS_PER_FILE),
            ).rowcount
    return deleted_parts
