"""Local documents, searched through a full-text index that is kept between missions."""

import asyncio
import hashlib
import html
import os
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from scout_agent.errors import SourceError, StorageError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.pacing import in_thread
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.folders import (
    SECONDS_TO_READ,
    bytes_of,
    documents_under,
    read_file,
    type_of,
)
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.extract import decode, extract, is_html, is_pdf
from scout_agent.sources.reader import Reader
from scout_agent.sources.workers import Workers
from scout_agent.text.cleaning import clean
from scout_agent.text.terms import terms

MOST_DOCUMENTS = 50_000
BATCH = 32
FORMAT = 1  # part of the index's name; raise it when `terms` or the tables change
SCHEMA = """
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, url UNIQUE, stamp, title, fault);
    CREATE VIRTUAL TABLE IF NOT EXISTS words
        USING fts5(title, body, tokenize = "ascii tokenchars '.'");
"""
TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.IGNORECASE)
MARKUP = re.compile(r"<(script|style)\b.*?(?:</\1|\Z)|<[^<>]*>", re.IGNORECASE | re.DOTALL)


class Entry(NamedTuple):
    title: str = ""
    words: str = ""
    fault: str = ""


class Documents:
    def __init__(self, paths: Sequence[str], cache_dir: Path, workers: Workers) -> None:
        self._roots = sorted({Path(os.path.realpath(Path(path).expanduser())) for path in paths})
        for path in paths:
            if not (path and os.path.exists(Path(path).expanduser())):  # noqa: PTH110
                raise UsageError(f"There is no file or folder {clean(path)!r}.", "Check --docs.")
        name = hashlib.sha256(repr(self._roots).encode()).hexdigest()[:16]
        self._index = cache_dir / "documents" / f"{name}-{FORMAT}.sqlite"
        self._workers = workers
        self._files: dict[str, Path] = {}
        self._others = Counter[str]()

    async def index(self, progress: Callable[[int, int], None]) -> list[str]:
        """Read the new and changed files, and return a remark on each that cannot be read."""
        stamps = await self._survey()
        stale = await asyncio.to_thread(self._drop_outdated, stamps)
        batches = (stale[start : start + BATCH] for start in range(0, len(stale), BATCH))
        done = 0

        async def work() -> None:
            nonlocal done
            for batch in batches:
                entries = await self._skim([self._files[url] for url in batch])
                await asyncio.to_thread(self._store, dict(zip(batch, entries, strict=True)), stamps)
                done += len(batch)
                progress(done, len(stale))

        # One more than there are workers, so that none idles while a batch is stored.
        tasks = [asyncio.create_task(work()) for _ in range(self._workers.count + 1)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
        others = ", ".join(f"{n} {suffix}" for suffix, n in self._others.items())
        skipped = [f"Skipped, as Scout cannot read their type: {others}."] if others else []
        return await asyncio.to_thread(self._remarks) + skipped

    def search(self, query: str, limit: int) -> list[tuple[str, str]]:
        """The address and title of the best documents."""
        wanted = " OR ".join(f'"{term}"' for term in list(dict.fromkeys(terms(query)))[:64])
        with self._database() as database:
            found = database.execute(
                "SELECT url, files.title FROM words JOIN files ON id = words.rowid"
                " WHERE words MATCH ? ORDER BY bm25(words, 8, 1) LIMIT ?",
                (wanted or '""', limit),
            )
            return [(url, title) for url, title in found if url in self._files]

    async def page(self, url: str) -> Document:
        path = self._files.get(url.partition("#")[0])
        if not path or path.resolve() != path:
            raise SourceError("not one of the documents")
        return await self._workers.run(SECONDS_TO_READ, read_file, path)

    async def _survey(self) -> dict[str, str]:
        """Walk in slices, so that a stop never waits for a huge or slow folder."""
        found = (
            (p, _stamp(p)) for root in self._roots for p in documents_under(root, self._others)
        )
        stamps: dict[str, str] = {}
        while some := await asyncio.to_thread(list, islice(found, 200)):
            for path, stamp in some:
                url = path.as_uri()
                self._files[url], stamps[url] = path, stamp
            if len(stamps) > MOST_DOCUMENTS:
                raise UsageError(
                    f"There are more than {MOST_DOCUMENTS:,} documents.", "Name a smaller folder."
                )
        return stamps

    async def _skim(self, paths: list[Path]) -> list[Entry]:
        try:
            return await self._workers.run(SECONDS_TO_READ, _skim_all, paths)
        except SourceError as error:
            if len(paths) == 1:
                return [Entry(fault=str(error))]
            return [entry for path in paths for entry in await self._skim([path])]

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            self._index.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._index, timeout=30)) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # it can be built again
                yield database
        except (OSError, sqlite3.Error) as error:
            if type(error) is sqlite3.DatabaseError:  # damaged, not merely busy or full
                self._index.unlink(missing_ok=True)
            raise StorageError(f"Cannot use the index {self._index}: {error}.") from None

    def _drop_outdated(self, stamps: dict[str, str]) -> list[str]:
        with suppress(StorageError), self._database() as database:
            database.execute("PRAGMA schema_version")  # finds a damaged index, which then goes
        with self._database() as database:
            database.executescript(SCHEMA)
            known = dict(database.execute("SELECT url, stamp FROM files"))
            for url in known.keys() - stamps.keys():
                _delete(database, url)
        return [url for url, stamp in stamps.items() if known.get(url) != stamp]

    def _store(self, entries: dict[str, Entry], stamps: dict[str, str]) -> None:
        with self._database() as database:
            for url, (title, words, fault) in entries.items():
                _delete(database, url)
                row = database.execute(
                    "INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", (url, stamps[url], title, fault)
                )
                database.execute(
                    "INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)",
                    (row.lastrowid, " ".join(terms(title)), words),
                )

    def _remarks(self) -> list[str]:
        with self._database() as database:
            faults = dict(database.execute("SELECT url, fault FROM files WHERE fault != ''"))
        remarks = [
            clean(f"Skipped {path}: {faults[url]}.")
            for url, path in sorted(self._files.items())
            if url in faults
        ]
        if len(remarks) == len(self._files):
            where = clean(", ".join(map(str, self._roots)))
            hint = " ".join(remarks[:3]) or "Scout reads Markdown, text, HTML and PDF files."
            raise UsageError(f"There is no readable document in {where}.", hint)
        return remarks


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _delete(database: sqlite3.Connection, url: str) -> None:
    database.execute("DELETE FROM words WHERE rowid = (SELECT id FROM files WHERE url = ?)", (url,))
    database.execute("DELETE FROM files WHERE url = ?", (url,))


def _skim_all(paths: list[Path]) -> list[Entry]:
    return [_skim_one(path) for path in paths]


def _skim_one(path: Path) -> Entry:
    """Finding a web page's main text is slow, and the index can do without it."""
    try:
        body = bytes_of(path)
        if (
            type_of(path) == "text/html"
            and not is_pdf(body)
            and is_html(text := decode(body), "html")
        ):
            named = TITLE.search(text)
            title = " ".join(html.unescape(named[1]).split()) if named else ""
            page = Document(clean(title or path.name), html.unescape(MARKUP.sub(" ", text)))
        else:
            page = extract(body, type_of(path), path.as_uri())
    except SourceError as error:
        return Entry(fault=str(error))
    return Entry(page.title, " ".join(terms(page.text)))


class LocalDocuments(Connector):
    name = "documents"
    is_remote = False

    def __init__(self, paths: Sequence[str], cache_dir: Path, reader: Reader, emit: Emit) -> None:
        super().__init__(reader)
        self._documents, self._emit = Documents(paths, cache_dir, reader.workers), emit

    async def prepare(self) -> None:
        told = 0

        def progress(done: int, total: int) -> None:
            nonlocal told
            if done == total or done - told >= total / 50:
                told = done
                self._emit(ev.Indexing(done, total))

        for remark in await self._documents.index(progress):
            self._emit(ev.Noticed(remark))

    async def search(self, query: str) -> list[Hit]:
        return [Hit(*found) for found in await in_thread(self._documents.search, query, 10)]

    async def open(self, hit: Hit) -> Document:
        return await self._documents.page(hit.url)
