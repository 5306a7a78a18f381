"""Local documents, searched through an index that is kept between missions."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from scout_agent.errors import SourceError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.pacing import in_thread
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.connectors.document_entries import (
    IndexedFile,
    entries_of,
    read_evidence,
    unpack,
)
from scout_agent.sources.connectors.document_index import File, Index, remove_indexes
from scout_agent.sources.connectors.document_ranking import Ranking
from scout_agent.sources.folders import SECONDS_TO_READ, Skipped, walk
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reader import Reader
from scout_agent.text.cleaning import clean

MOST_DOCUMENTS = 50_000
BATCH_FILES, BATCH_BYTES = 32, 500_000
MOST_NAMED = 20  # in one notice


class LocalFile(NamedTuple):
    path: Path
    size: int
    stamp: str  # changes whenever the file does


class LocalDocuments(Connector):
    name = "documents"
    is_private = True

    def __init__(self, paths: Sequence[str], cache_dir: Path, reader: Reader, emit: Emit) -> None:
        super().__init__(reader)
        for path in paths:
            if not (path and os.path.exists(Path(path).expanduser())):  # noqa: PTH110
                raise UsageError(f"There is no file or folder {clean(path)!r}.", "Check --docs.")
        self._roots, self._emit = _roots(paths), emit
        self._index = Index(self._roots, cache_dir)
        self._found: dict[str, LocalFile] = {}
        self._readable: list[File] = []
        self._ranking = Ranking(self._index, [], {})

    async def prepare(self) -> None:
        """Read the new and changed files, and name all that cannot or may not be read."""
        skipped = await self._survey()
        stamps = {url: found.stamp for url, found in self._found.items()}
        await self._read(await asyncio.to_thread(self._index.drop_outdated, stamps))
        files = [file for file in await in_thread(self._index.files) if file.url in self._found]
        self._readable = [file for file in files if file.is_readable]
        notices = list(self._notices(files, skipped))
        if not self._readable:
            where = clean(", ".join(map(str, self._roots)))
            causes = " ".join(notice.text for notice in notices)
            raise UsageError(f"There is no readable document in {where}.", causes)
        for notice in notices:
            self._emit(notice)
        names = {url: self._name_of(found.path) for url, found in self._found.items()}
        self._ranking = await in_thread(Ranking, self._index, self._readable, names)

    def all(self) -> list[Hit]:
        return [Hit(file.url, file.title) for file in self._readable]

    async def search(self, query: str, within: str = "") -> list[Hit]:
        """The best files, each with its best pages. `within` is the only address to look at."""
        return await in_thread(self._ranking.search, query, within)

    async def open(self, hit: Hit) -> Document:
        url = hit.url.partition("#")[0]
        found = self._found.get(url)
        if not found or found.path.resolve() != found.path:
            raise SourceError("it is gone, or is not one of the documents")
        if packed := await in_thread(self._index.packed, url, _look_at(found.path).stamp):
            return await in_thread(unpack, packed)
        return await self.reader.workers.run(SECONDS_TO_READ, read_evidence, found.path)

    async def _survey(self) -> list[Skipped]:
        """Walk in slices, so that a stop never waits for a huge or slow folder."""
        skipped = []
        walked = chain.from_iterable(map(walk, self._roots))
        items = (_look_at(item) if isinstance(item, Path) else item for item in walked)
        while some := await asyncio.to_thread(list, islice(items, 200)):
            for item in some:
                if isinstance(item, Skipped):
                    skipped.append(item)
                else:
                    self._found[item.path.as_uri()] = item
            if len(self._found) > MOST_DOCUMENTS:
                raise UsageError(
                    f"There are more than {MOST_DOCUMENTS:,} documents.", "Name a smaller folder."
                )
        # What one root passes over may be named outright as another.
        return [item for item in skipped if item.path.as_uri() not in self._found]

    async def _read(self, urls: list[str]) -> None:
        batches = _batches(self._found[url] for url in urls)
        done = told = 0

        async def work() -> None:
            nonlocal done, told
            for batch in batches:
                await self._store(batch)
                done += len(batch)
                if done == len(urls) or done - told >= len(urls) / 50:
                    told = done
                    self._emit(ev.Indexing(done, len(urls)))

        # One more than there are workers, so that none idles while a batch is stored.
        tasks = [asyncio.create_task(work()) for _ in range(self.reader.workers.count + 1)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    async def _store(self, batch: list[LocalFile]) -> None:
        stamps = {found.path.as_uri(): found.stamp for found in batch}
        paths = [found.path for found in batch]
        try:
            entries = await self.reader.workers.run(SECONDS_TO_READ, entries_of, paths)
        except SourceError as error:
            if len(batch) > 1:
                for found in batch:
                    await self._store([found])
                return
            # The machine may only have been busy, so the next mission tries again.
            entries = [IndexedFile(fault=str(error), is_loss=True)]
            stamps = dict.fromkeys(stamps, "unfinished")
        await asyncio.to_thread(self._index.store, dict(zip(stamps, entries, strict=True)), stamps)

    def _notices(self, files: list[File], skipped: list[Skipped]) -> Iterator[ev.Noticed]:
        """One for each cause, and others for the files that were read in part."""
        by_cause: dict[tuple[str, bool], list[str]] = defaultdict(list)
        in_part: dict[bool, list[str]] = defaultdict(list)
        for path, cause, is_loss in skipped:
            by_cause[cause, is_loss].append(str(self._name_of(path)))
        for file in files:
            name = self._name_of(self._found[file.url].path)
            if not file.is_readable:
                by_cause[file.fault, bool(file.is_loss)].append(str(name))
            elif file.fault:
                in_part[bool(file.is_loss)].append(f"{name} ({file.fault})")
        for (cause, is_loss), names in by_cause.items():
            verb = "Could not read" if is_loss else "Skipped"
            text = clean(f"{verb} {_listed(names)}: {cause}.")
            yield ev.Noticed(text, changes_answer=is_loss, resumable=is_loss)
        for is_loss, names in in_part.items():
            verb = "Could not read all of" if is_loss else "Skipped part of"
            text = clean(f"{verb} {_listed(names)}.")
            yield ev.Noticed(text, changes_answer=is_loss, resumable=is_loss)

    def _name_of(self, path: Path) -> Path:
        """Its path below the folder named, so that a shared report does not show where that is."""
        root = next(root for root in self._roots if path.is_relative_to(root))
        if len(self._roots) > 1 or path == root:
            root = root.parent
        return Path(*path.parts[len(root.parts) :])


def forget_documents(paths: Sequence[str], cache_dir: Path) -> None:
    """Drop all that is cached of the files at or under these `--docs` paths."""
    remove_indexes(_roots(paths), cache_dir)


def _roots(paths: Sequence[str]) -> list[Path]:
    return sorted({Path(os.path.realpath(Path(path).expanduser())) for path in paths})


def _look_at(path: Path) -> LocalFile:
    try:
        status = path.stat()
    except OSError:
        return LocalFile(path, 0, "")  # reading it will give the cause
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return LocalFile(path, status.st_size, stamp)


def _batches(files: Iterable[LocalFile]) -> Iterator[list[LocalFile]]:
    """Large files go first and alone, so that the workers end together."""
    batch: list[LocalFile] = []
    for found in sorted(files, key=lambda found: -found.size):
        batch.append(found)
        if len(batch) == BATCH_FILES or sum(each.size for each in batch) >= BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch


def _listed(names: list[str]) -> str:
    listed = ", ".join(names[:MOST_NAMED])
    if rest := names[MOST_NAMED:]:
        return f"{listed} and {len(rest):,} more"
    return listed
