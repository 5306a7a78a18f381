"""A mission's sources: numbered, read once each, and cut into labelled passages."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.pacing import cancel, in_thread
from scout_agent.report.evidence import Finding, Metadata, Quote, Source, united
from scout_agent.sources.addresses import canonical
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reprints import Reprints
from scout_agent.text.passages import Passage, cut, rank

Opener = Callable[[Hit], Awaitable[Document]]
PER_PLACE = 0.9  # what is left of a passage's score for each place that its page ranks lower


class Label(NamedTuple):
    source: int
    passage: int  # from 1

    def __str__(self) -> str:
        return f"{self.source}.{self.passage}"


def labels_in(text: str) -> list[Label]:
    """The labels that a model's words name, each once."""
    pairs = re.findall(r"(\d{1,9})\.(\d{1,9})", text)
    return list(dict.fromkeys(Label(int(source), int(passage)) for source, passage in pairs))


class SourceStore:
    def __init__(self, journal: Journal, opener: Opener) -> None:
        self._journal, self._state, self._opener = journal, journal.state, opener
        self.links: dict[int, tuple[str, ...]] = {}
        self.reprint_of: dict[int, int] = {}
        self.seen: set[Label] = set()  # by any step's Executor
        self.readers: set[int] = set()  # the steps that have been shown some
        self._hits: dict[int, Hit] = {}
        self._passages: dict[int, list[Passage]] = {}
        self._best_pages: dict[int, dict[int, None]] = {}  # of long documents, as searches tell
        self._reading: dict[int, asyncio.Task[None]] = {}
        self._reprints = Reprints()
        self._known: dict[str, int] = {}
        self._indexed = 0

    def find(self, url: str, doi: str = "") -> Source | None:
        """The source at this address, or the same paper elsewhere; never a recalled copy."""
        for source in list(self._state.sources.values())[self._indexed :]:
            if source.origin != "memory":
                self._known[canonical(source.url)] = source.id
                self._known[source.metadata.doi.lower()] = source.id
        self._indexed = len(self._state.sources)
        number = self._known.get(canonical(url)) or (doi and self._known.get(doi.lower()))
        return self._state.sources[number] if number else None

    def register(self, hit: Hit) -> Source:
        source = self.find(hit.url, hit.metadata.doi)
        if not source:
            source = Source(self._next_id(), hit.url, hit.title, hit.published)
            source = replace(source, metadata=hit.metadata, is_private=hit.is_private)
            if hit.is_private:
                source = replace(source, origin="local")
            self._journal.emit(ev.SourceFound(source))
        elif (metadata := united(source.metadata, hit.metadata)) != source.metadata:
            source = replace(source, metadata=metadata)
            self._journal.emit(ev.SourceFound(source))
        self._hits.setdefault(source.id, hit)
        self._best_pages.setdefault(source.id, {}).update(dict.fromkeys(hit.pages))
        return source

    def register_again(self, source: Source) -> Source:
        """Today's source at the address of a recalled one."""
        return self.register(
            Hit(
                source.url,
                source.title,
                metadata=Metadata(query=source.metadata.query),
                is_private=source.is_private,
            )
        )

    def add_message(self, text: str, turn: str) -> Source:
        """What the user has typed is a source too, and is cited as theirs."""
        if not (source := self.find(f"user:{turn}")):
            today = date.today().isoformat()
            source = Source(self._next_id(), f"user:{turn}", "Your message", "", today, "local")
            self._journal.store_text(source.id, text)
            self._journal.emit(ev.SourceRead(source, 0, len(text)))
        return source

    def read(self, number: int, step: int) -> "asyncio.Task[None]":
        """Start reading, unless that is done or under way; the outcome is in the state."""
        if number not in self._reading:
            self._reading[number] = asyncio.create_task(self._read(number, step))
        return self._reading[number]

    def recall(self, finding: Finding) -> Source:
        """Words that a page once held; they never stand in for reading it."""
        source = Source(0, finding.url, finding.title, finding.published, finding.retrieved)
        heading = " ".join(finding.context.split())
        text = f"# {heading}\n{finding.quote}" if heading else finding.quote
        same = ("memory", source.url, source.retrieved)
        for known in self._state.sources.values():
            if (known.origin, known.url, known.retrieved) == same and self.text(known.id):
                self._append(known.id, text)
                return known
        source = replace(source, id=self._next_id(), origin="memory", metadata=finding.metadata)
        self._journal.store_text(source.id, text)
        self._journal.emit(ev.SourceRead(source, 0, len(text)))
        return source

    def text(self, source: int) -> str:
        return self._journal.text(source) or ""

    def passages(self, source: int) -> list[Passage]:
        if source not in self._passages:
            self._passages[source] = cut(self.text(source))
        return self._passages[source]

    def passage(self, label: Label) -> Passage:
        return self.passages(label.source)[label.passage - 1]

    def quote(self, label: Label) -> Quote:
        return quote_of(label.source, self.passage(label))

    def whole(self, source: int) -> Quote:
        return Quote(source, 0, len(self.text(source)), self.text(source))

    def labels(self, source: int, pages: Container[int | None] = ()) -> list[Label]:
        """Of the whole source, or of some of its pages."""
        numbered = enumerate(self.passages(source), 1)
        return [Label(source, n) for n, passage in numbered if not pages or passage.page in pages]

    def current(self) -> list[int]:
        """Every source that research may draw on, less recollections of a page since read again."""
        sources = (self._state.sources[n] for n in sorted(self._state.read - self._state.dropped))
        return [s.id for s in sources if not (self.fresh_copy(s) or s.is_users_message)]

    def fresh_copy(self, source: Source) -> Source | None:
        """For a recalled source, its page as it has been read since."""
        fresh = self.find(source.url) if source.origin == "memory" else None
        return fresh if fresh and fresh.id in self._state.read else None

    async def best(self, question: str, chars: int) -> list[Label]:
        """The passages of all sources that suit the question, best first."""
        ranked = await self.rank(question, dict.fromkeys(self.current(), 1.0))
        return self.within([label for label, _ in ranked], chars)

    async def ranked(
        self, source: int, question: str, pages: Sequence[int] = ()
    ) -> list[tuple[Label, float]]:
        """Of one source, or of some of its pages."""
        return await self.rank(question, {source: 1}, {source: pages})

    async def rank(
        self,
        question: str,
        weights: Mapping[int, float],
        pages: Mapping[int, Sequence[int]] | None = None,
    ) -> list[tuple[Label, float]]:
        """The passages of the weighted sources that suit the question, best first, with scores.

        Of a long document it takes the `pages` given, or else all that searches have found.
        """
        found = {n: tuple(self._best_pages.get(n, ())) for n in weights} | dict(pages or {})

        def work() -> list[tuple[Label, float]]:
            labels = [label for n in weights for label in self.labels(n, found[n])]
            passages = [self.passage(label) for label in labels]
            scored = []
            for index, score in rank(passages, question):
                label, page = labels[index], passages[index].page
                place = found[label.source].index(page) if page in found[label.source] else 0
                scored.append((label, score * weights[label.source] * PER_PLACE**place))
            return sorted(scored, key=lambda pair: -pair[1])

        return await in_thread(work)

    def within(self, labels: Sequence[Label], chars: int) -> list[Label]:
        """The first of the labels whose texts total at most `chars`; a shared text counts once."""
        kept, seen = [], set[str]()
        for label in labels:
            passage = self.passage(label)
            if len(passage.text) <= chars and passage.in_context not in seen:
                chars -= len(passage.text)
                seen.add(passage.in_context)
                kept.append(label)
        return kept

    async def close(self) -> None:
        await cancel(*self._reading.values())

    def _next_id(self) -> int:
        return max(self._state.sources, default=0) + 1

    def _append(self, number: int, text: str) -> None:
        """So that offsets and labels already given stay as they are."""
        before, passages = self.text(number), self.passages(number)
        if text not in before:
            shift = len(before) + 2
            passages += (replace(p, start=p.start + shift, end=p.end + shift) for p in cut(text))
            self._journal.store_text(number, f"{before}\n\n{text}")

    async def _read(self, number: int, step: int) -> None:
        if number in self._state.read or number in self._state.unreadable:
            return
        source = self._state.sources[number]
        hit = self._hits.get(number) or Hit(source.url, source.title, is_private=source.is_private)
        try:
            document = await self._opener(hit)
        except SourceError as error:
            self._journal.emit(ev.SourceFailed(number, step, str(error)))
            return
        self._passages[number] = await in_thread(cut, document.text)
        source = _described(self._state.sources[number], document, prefers_own_title=bool(hit.text))
        self.links[number] = document.links
        self._journal.store_text(number, document.text)
        # A local file's greater loss was told when it was indexed, and a withheld key is none.
        unread = tuple(part for part in document.unread if not part.endswith(": withheld"))
        if source.is_local and not document.is_nearly_whole:
            unread = ()
        self._journal.emit(ev.SourceRead(source, step, len(document.text), unread))
        if not source.is_private:
            self._notice_reprint(source)

    def _notice_reprint(self, source: Source) -> None:
        if other := self._reprints.original_of(source, self.passages(source.id)):
            # Of two copies, the one published first is the original, whichever arrived first.
            copy, original = source, other
            if source.published and source.published < other.published:
                copy, original = other, source
            if not self.reprint_of:
                example = f"{copy.url} mostly repeats {original.url}"
                self._journal.notice(f"Text that several pages share counts once: {example}.")
            self.reprint_of[copy.id] = original.id


def quote_of(source: int, passage: Passage) -> Quote:
    span = (passage.start, passage.end, passage.text)
    return Quote(source, *span, passage.context, passage.page, passage.locator, passage.is_ocr)


def _described(source: Source, document: Document, prefers_own_title: bool) -> Source:
    titles = [document.title, source.title]
    if prefers_own_title:  # text that a service sent has no title of its own
        titles.reverse()
    return replace(
        source,
        title=titles[0] or titles[1],
        published=document.published or source.published,
        retrieved=date.today().isoformat(),
        metadata=united(document.metadata, source.metadata),
    )
