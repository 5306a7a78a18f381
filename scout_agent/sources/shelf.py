"""A mission's sources: numbered, read once each, and cut into labelled passages."""

import asyncio
from collections.abc import Awaitable, Callable, Container
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.pacing import cancel, in_thread
from scout_agent.report.evidence import Finding, Quote, Source
from scout_agent.sources.addresses import canonical, is_reprint
from scout_agent.sources.formats.document import Document
from scout_agent.text.passages import Passage, cut, pick

Opener = Callable[[str, str], Awaitable[Document]]  # from an address, and its text if already known


class Label(NamedTuple):
    source: int
    passage: int  # from 1

    def __str__(self) -> str:
        return f"{self.source}.{self.passage}"


class Shelf:
    def __init__(self, journal: Journal, opener: Opener) -> None:
        self.journal, self.state, self.opener = journal, journal.state, opener
        self.links: dict[int, tuple[str, ...]] = {}
        self.shown: set[int] = set()
        self._passages: dict[int, list[Passage]] = {}
        self._reading: dict[int, asyncio.Task[None]] = {}
        self._reprint_of: dict[int, int] = {}
        self._declared_original: dict[int, str] = {}
        fresh = (source for source in self.state.sources.values() if source.origin != "memory")
        self._by_address = {canonical(source.url): source.id for source in fresh}
        self.shown.update(q.source for note in self.state.notes.values() for q in note.quotes)
        for number in sorted(self.state.read, key=lambda number: number not in self.shown):
            if text := journal.text(number):
                self._file(self.state.sources[number], cut(text))

    def find(self, url: str) -> Source | None:
        return self.state.sources.get(self._by_address.get(canonical(url), 0))

    def register(self, url: str, title: str = "") -> Source:
        if not (source := self.find(url)):
            local = url.startswith("file:")
            source = Source(self._next_id(), url, title, origin="local" if local else "web")
            self._by_address[canonical(url)] = source.id
            self.journal.emit(ev.SourceFound(source))
        return source

    def adopt(self, source: Source, text: str) -> Source:
        """Take in text that an earlier mission read."""
        source = replace(source, id=self._next_id())
        if source.origin != "memory":
            self._by_address[canonical(source.url)] = source.id
        self._store(source, text, cut(text), step=0)
        return source

    def recall(self, finding: Finding) -> Source:
        source = Source(0, finding.url, finding.title, finding.published, finding.retrieved)
        heading = " ".join(finding.context.split())
        return self.recollect(source, f"# {heading}\n{finding.quote}" if heading else finding.quote)

    def recollect(self, source: Source, text: str) -> Source:
        """Words that a page once held; they never stand in for reading it."""
        same = ("memory", source.url, source.retrieved)
        known = next(
            (s for s in self.state.sources.values() if (s.origin, s.url, s.retrieved) == same), None
        )
        if not (known and (before := self.journal.text(known.id))):
            return self.adopt(replace(source, origin="memory"), text)
        if text not in before:
            # Appended, so that offsets and labels already given stay as they are.
            shift = len(before) + 2
            added = (replace(p, start=p.start + shift, end=p.end + shift) for p in cut(text))
            self.journal.store_text(known.id, f"{before}\n\n{text}")
            self._passages[known.id] += added
        return known

    def read(self, source: Source, step: int, text: str = "") -> "asyncio.Task[None]":
        """Start reading, unless that is done or under way; the outcome is in the state."""
        if source.id not in self._reading:
            self._reading[source.id] = asyncio.create_task(self._read(source, step, text))
        return self._reading[source.id]

    def readable(self, number: int) -> int | None:
        """The source to show for this one: itself, or the one it reprints."""
        while number in self._reprint_of:
            number = self._reprint_of[number]
        return number if number in self._passages else None

    def passages(self, source: int) -> list[Passage]:
        return self._passages.get(source, [])

    def passage(self, label: Label) -> Passage:
        return self._passages[label.source][label.passage - 1]

    def quote(self, label: Label) -> Quote:
        passage = self.passage(label)
        span = (passage.start, passage.end, passage.text)
        return Quote(label.source, *span, passage.context, passage.page)

    async def best(
        self,
        question: str,
        chars: int,
        sources: list[int] | None = None,
        without: Container[Label] = (),
    ) -> list[Label]:
        """The passages that suit the question, best first, from some sources or from all."""
        labels = [
            label
            for source in (self._current() if sources is None else sources)
            for n in range(1, len(self._passages[source]) + 1)
            if (label := Label(source, n)) not in without
        ]
        picked = await in_thread(pick, [self.passage(label) for label in labels], question, chars)
        return [labels[index] for index in picked]

    async def close(self) -> None:
        await cancel(*self._reading.values())

    def _current(self) -> list[int]:
        """Every readable source, less reprints and recollections of a page since read again."""

        def superseded(source: Source) -> bool:
            fresh = source.origin == "memory" and self.find(source.url)
            return source.id in self._reprint_of or bool(fresh and fresh.id in self._passages)

        return [n for n in self._passages if not superseded(self.state.sources[n])]

    def _next_id(self) -> int:
        return len(self.state.sources) + 1

    async def _read(self, source: Source, step: int, text: str) -> None:
        if source.id in self._passages or source.id in self.state.unreadable:
            return
        try:
            page = await self.opener(source.url, text)
        except SourceError as error:
            self.journal.emit(ev.SourceFailed(source.id, step, str(error)))
            return
        passages = await in_thread(cut, page.text)
        title = (source.title or page.title) if text else (page.title or source.title)
        today = date.today().isoformat()
        source = replace(source, title=title, published=page.published, retrieved=today)
        self.links[source.id], self._declared_original[source.id] = page.links, page.original
        self._store(source, page.text, passages, step)

    def _store(self, source: Source, text: str, passages: list[Passage], step: int) -> None:
        self.journal.store_text(source.id, text)
        self._file(source, passages)
        self.journal.emit(ev.SourceRead(source, step, len(text)))

    def _file(self, source: Source, passages: list[Passage]) -> None:
        text = self.journal.text(source.id) or ""
        for other in (self.state.sources[n] for n in self._passages if n not in self._reprint_of):
            theirs = self.journal.text(other.id) or ""
            # Two near copies on one site, or on this disk, are versions whose differences matter.
            elsewhere = source.origin == other.origin == "web" and source.site != other.site
            if (text == theirs and source.origin == other.origin) or (
                elsewhere and is_reprint(text, theirs)
            ):
                newer, older = source, other
                if other.id not in self.shown and self._came_first(source, other):
                    newer, older = other, source
                self._reprint_of[newer.id] = older.id
                break
        self._passages[source.id] = passages

    def _came_first(self, source: Source, other: Source) -> bool:
        def credits_another(page: Source) -> bool:
            original = self._declared_original.get(page.id)
            return bool(original) and Source(0, original or "").site != page.site

        def claim_to_be_first(page: Source) -> tuple[bool, str, int]:
            return credits_another(page), page.published or "9999", page.id

        return claim_to_be_first(source) < claim_to_be_first(other)
