"""Bring the index up to date: first all that is quick to read, then what a search needs."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.pacing import cancel, in_thread
from scout_agent.sources.archives import on_disk
from scout_agent.sources.connectors import document_entries as entries
from scout_agent.sources.connectors.document_entries import Entry, FileSummary
from scout_agent.sources.connectors.document_index import DocumentIndex
from scout_agent.sources.folders import SECONDS_TO_READ, size_of
from scout_agent.sources.formats.document import Document, Photograph
from scout_agent.sources.reader import Reader

BATCH_FILES, BATCH_BYTES = 32, 500_000
Tasks = dict[str, asyncio.Task[None]]  # by address


class LocalFile(NamedTuple):
    path: Path
    size: int
    stamp: str  # changes whenever the file does


def look_at(path: Path) -> LocalFile:
    try:
        status = on_disk(path).stat()
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return LocalFile(path, size_of(path), stamp)
    except (OSError, SourceError):
        return LocalFile(path, 0, "")  # reading it will give the cause


class Indexer:
    def __init__(
        self, index: DocumentIndex, found: Mapping[str, LocalFile], reader: Reader, emit: Emit
    ) -> None:
        self._index, self._found, self._reader, self._emit = index, found, reader, emit
        self.summaries: dict[str, FileSummary] = {}
        self._skims: Tasks = {}
        self._recognitions: Tasks = {}
        self._background: list[asyncio.Task[None]] = []

    @property
    def begun(self) -> list[str]:
        return [url for url, summary in self.summaries.items() if summary.is_begun]

    @property
    def pictured(self) -> list[str]:
        return [url for url, summary in self.summaries.items() if summary.pictures]

    async def begin(self) -> None:
        """Read the new and changed files, but of a long PDF only the first pages."""
        stamps = {url: found.stamp for url, found in self._found.items()}
        await asyncio.to_thread(self._index.drop_outdated, stamps)
        known = await in_thread(self._index.summaries)
        # Tesseract, or one of its languages, may have been installed since.
        failed = {url: summary.failed_ocr for url, summary in known.items() if summary.failed_ocr}
        if again := {url: "" for url in failed if failed[url] != self._reader.pictures.method}:
            await asyncio.to_thread(self._index.drop_outdated, stamps | again)
        self.summaries = {url: known[url] for url in (known.keys() & stamps) - again.keys()}
        outdated = [url for url in self._found if url not in self.summaries]
        await self._in_view(self._read_first, list(self._batches(outdated)))
        self.summaries = dict(sorted(self.summaries.items()))

    async def skim(self, urls: Sequence[str]) -> None:
        """Index the other pages of these files now, and those of the rest in the background."""
        await self._in_view(self._skim, [[url] for url in urls])
        if not self._background:
            self._background.append(asyncio.create_task(self._skim(self.begun)))

    async def recognise(self, urls: Iterable[str]) -> None:
        """Index the text in these files' pictures."""
        await self._in_view(self._recognise, [[url] for url in sorted(urls)])

    async def document(self, url: str) -> Document:
        """As the file is now. Its pictures are still to be read if the index did without them."""
        if self.summaries[url].pictures:
            await self._recognise([url])
        return await self._kept(url)

    async def close(self) -> None:
        await cancel(*self._background, *self._skims.values(), *self._recognitions.values())

    async def _kept(self, url: str) -> Document:
        found = look_at(self._found[url].path)
        if packed := await in_thread(self._index.packed, url, found.stamp):
            return await in_thread(entries.unpack, packed, found.path)
        typed = await self._reader.workers.run(SECONDS_TO_READ, entries.read_evidence, found.path)
        packed = await in_thread(entries.pack, typed, found.path)
        await asyncio.to_thread(self._index.keep, url, found.stamp, packed)
        return typed

    async def _in_view(
        self, read: Callable[[list[str]], Awaitable[None]], batches: list[list[str]]
    ) -> None:
        waiting, total = iter(batches), sum(map(len, batches))
        done = told = 0

        async def work() -> None:
            nonlocal done, told
            for batch in waiting:
                await read(batch)
                done += len(batch)
                if done == total or done - told >= total / 50:
                    told = done
                    self._emit(ev.Indexing(done, total))

        # One more than there are workers, so that none idles while a batch is stored.
        tasks = [asyncio.create_task(work()) for _ in range(self._reader.workers.count + 1)]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    def _batches(self, urls: list[str]) -> Iterator[list[str]]:
        """Large files go first and alone, so that the workers end together."""
        batch: list[str] = []
        for url in sorted(urls, key=lambda url: -self._found[url].size):
            batch.append(url)
            size = sum(self._found[each].size for each in batch)
            if len(batch) == BATCH_FILES or size >= BATCH_BYTES:
                yield batch
                batch = []
        if batch:
            yield batch

    async def _read_first(self, urls: list[str]) -> None:
        paths = [self._found[url].path for url in urls]
        try:
            read = await self._reader.workers.run(SECONDS_TO_READ, entries.first_entries, paths)
        except SourceError as error:
            if len(urls) == 1:
                return await self._give_up(urls[0], error)
            for url in urls:
                await self._read_first([url])
        else:
            await self._store(dict(zip(urls, read, strict=True)), is_first=True)

    async def _skim(self, urls: list[str]) -> None:
        for url in urls:
            await _once(self._read_plain, url, self._skims)

    async def _read_plain(self, url: str) -> None:
        path, begun = self._found[url].path, self.summaries[url]
        try:
            entry = await self._reader.workers.run(
                SECONDS_TO_READ, entries.plain_entry, path, begun
            )
        except SourceError as error:
            await self._give_up(url, error)
        else:
            await self._store({url: entry})

    async def _recognise(self, urls: list[str]) -> None:
        for url in urls:
            await _once(self._read_pictures, url, self._recognitions)

    async def _read_pictures(self, url: str) -> None:
        pictures = self._reader.pictures
        try:
            typed = await self._kept(url)
            whole = await self._reader.read_pictures(typed, url)
        except SourceError as error:
            if isinstance(error, Photograph) and url.lower().endswith(".pdf"):
                error = SourceError("a PDF of pictures, in which no text was read")
            entry = entries.failed_entry(error)
            has_failed = entry.summary.is_loss
        else:
            entry = await in_thread(entries.whole_entry, whole, self._found[url].path)
            has_failed = whole.unread != typed.unread
        if has_failed or pictures.method == "off":  # a seeming logo may then have been text
            entry = replace(entry, summary=entry.summary._replace(failed_ocr=pictures.method))
        # A service may only have been down, or over the cost limit.
        await self._store({url: entry}, is_final=not (has_failed and pictures.remote))

    async def _give_up(self, url: str, error: SourceError) -> None:
        """The machine may only have been busy, so the next mission tries again."""
        await self._store({url: entries.failed_entry(error)}, is_final=False)

    async def _store(
        self, read: Mapping[str, Entry], is_final: bool = True, is_first: bool = False
    ) -> None:
        stamps = {url: self._found[url].stamp if is_final else "unfinished" for url in read}
        await asyncio.to_thread(self._index.store, read, stamps, is_first)
        self.summaries.update({url: entry.summary for url, entry in read.items()})


async def _once(read: Callable[[str], Coroutine[None, None, None]], url: str, tasks: Tasks) -> None:
    """All who wait for a file share one reading, which goes on if any of them is stopped."""
    if url not in tasks:
        tasks[url] = asyncio.create_task(read(url))
    await asyncio.shield(tasks[url])
