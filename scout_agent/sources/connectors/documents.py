"""Local documents, searched through an index that is kept between missions."""

import asyncio
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from scout_agent.data.files import is_data
from scout_agent.errors import SourceError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.pacing import in_thread
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.connectors.document_entries import LONG_PDF
from scout_agent.sources.connectors.document_index import DocumentIndex, remove_indexes
from scout_agent.sources.connectors.document_indexer import Indexer, LocalFile, look_at
from scout_agent.sources.connectors.document_listing import (
    FileFault,
    listed,
    overview_of,
    shown,
    title_of,
    worded,
)
from scout_agent.sources.connectors.document_ranking import Cover, Ranking, best_pages, phrases_in
from scout_agent.sources.folders import Skipped, root_of, walk
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import LONGEST_TEXT
from scout_agent.sources.formats.marks import page_ranges
from scout_agent.sources.formats.names import is_document
from scout_agent.sources.ocr.cache import forget_pictures
from scout_agent.sources.reader import Reader
from scout_agent.text.cleaning import clean
from scout_agent.text.terms import terms

MOST_DOCUMENTS, MOST_HITS = 50_000, 10
# So few that they are all taken to bear on any question. The last two take seconds to read.
FEW_FILES, FEW_PAGES, FEW_PICTURES = 10, 2_000, 8
# A scanner or a camera makes other kinds of picture than these, and puts them elsewhere.
ILLUSTRATION = re.compile(
    r".*\.(?:png|gif|webp)|.*/_?(?:images?|img|assets|static|figures)/.*\.jpe?g", re.IGNORECASE
)


class LocalDocuments(Connector):
    name = "documents"
    is_private = True

    def __init__(self, paths: Sequence[str], cache_dir: Path, reader: Reader, emit: Emit) -> None:
        super().__init__(reader)
        if not all(paths):  # it would stand for the working folder
            raise UsageError("There is no file or folder ''.", "Check --docs.")
        self._roots, self._emit = _roots(paths), emit
        self._index = DocumentIndex(self._roots, cache_dir)
        self._found: dict[str, LocalFile] = {}
        self._names: dict[str, Path] = {}  # by address, also of what is skipped
        self._skipped: dict[str, Skipped] = {}
        self._has_data = False
        self._indexer = Indexer(self._index, self._found, reader, emit)
        self._ranking = Ranking({})
        self._told: dict[str, bool] = {}  # each file's fault, and whether as changing the answer
        self._put_off: set[str] = set()
        self._illustrations: set[str] = set()  # of other files, so they answer few questions

    async def prepare(self) -> None:
        """Read what is quick to read, and name all that cannot or may not be read."""
        await self._survey()
        indexer = self._indexer
        await indexer.begin()
        illustrations = set(filter(ILLUSTRATION.fullmatch, self._found))
        if len(self._found) > max(FEW_FILES, 2 * len(illustrations)):
            self._illustrations = illustrations
        await indexer.recognise(self._if_few(set(indexer.pictured) - self._illustrations))
        if not (self.all() or self._has_data):
            where = clean(", ".join(map(str, self._roots)))
            causes = " ".join(worded(self._faults().values()))
            raise UsageError(f"There is no readable document in {where}.", causes)
        self._tell_faults(())
        await self._rank()

    async def close(self) -> None:
        await self._indexer.close()

    def overview(self) -> str:
        summaries = self._indexer.summaries.items()
        files = {
            self._names[url]: file for url, file in summaries if file.is_readable or file.is_loss
        }
        return overview_of(files) if files else ""

    def all(self) -> list[Hit]:
        return [self._hit(url) for url, file in self._indexer.summaries.items() if file.is_readable]

    def named(self, name: str) -> Hit | None:
        """The end of a name will do, with or without its suffix, if only one file's ends so."""
        if name in self._indexer.summaries:
            return self._hit(name)
        wanted = "/" + " ".join(name.replace("\\", "/").split()).removeprefix("./").casefold()
        whole, endings = [], []
        for hit in map(self._hit, self._indexer.summaries):
            path = self._names[hit.url]
            forms = (shown(path), shown(path.with_suffix("")), hit.title)
            spellings = [f"/{form}".casefold() for form in forms]
            if wanted in spellings or name == str(self._found[hit.url].path):
                whole.append(hit)
            elif any(spelling.endswith(wanted) for spelling in spellings):
                endings.append(hit)
        hits = whole or endings
        return hits[0] if len(hits) == 1 else None

    async def search(self, query: str, within: str = "") -> list[Hit]:
        """The best files, each with its best pages. `within` is the only address to look at."""
        if within:
            await self._read_whole(within)
            self._tell_faults([within])
            return await in_thread(self._hits, [within], query)
        named = self._ranking.named_by(query)
        await self._read_for(query, named)
        contents = await in_thread(self._index.scores, phrases_in(query))
        # To open a file that was put off would be to wait for it after all.
        unread = {*self._indexer.begun, *(set(self._indexer.pictured) - contents.keys())}
        urls = [url for url in self._ranking.best_first(query, contents) if url not in unread]
        hits = await in_thread(self._hits, urls, query)
        bearing = self._ranking.suggested_by(query) if named else set(self._names)
        self._tell_faults((bearing - self._illustrations) | {hit.url for hit in hits[:1]})
        return hits

    async def open(self, hit: Hit) -> Document:
        url = hit.url.partition("#")[0]
        found = self._found.get(url)
        if not found or found.path.resolve() != found.path:
            raise SourceError("it is gone, or is not one of the documents")
        try:
            document = await self._indexer.document(url)
        finally:
            self._tell_faults([url])
        document = await self.reader.read_pictures(self._near(hit, document), url)
        return replace(document, title=self._hit(url).title)

    def _near(self, hit: Hit, document: Document) -> Document:
        """A long PDF is not kept waiting for the charts on pages that no search has matched."""
        far = [p for p in document.pictures if not (p.is_page or p.page + 1 in hit.pages)]
        if not (far and hit.pages and document.text.count("\f") >= LONG_PDF):
            return document
        pages = page_ranges(sorted({picture.page + 1 for picture in far}))
        self._emit(ev.Noticed(f"Skipped the pictures on {pages} of {hit.title}."))
        return replace(document, pictures=tuple(p for p in document.pictures if p not in far))

    async def _survey(self) -> None:
        """Walk in slices, so that a stop never waits for a huge or slow folder."""
        walked = chain.from_iterable(map(walk, self._roots))
        items = (look_at(item) if isinstance(item, Path) else item for item in walked)
        while some := await asyncio.to_thread(list, islice(items, 200)):
            for item in some:
                url = item.path.as_uri()
                self._names[url] = self._name_of(item.path)
                if isinstance(item, Skipped):
                    self._skipped[url] = item
                elif _is_only_data(item):
                    self._has_data = True
                else:
                    self._found[url] = item
            if len(self._found) > MOST_DOCUMENTS:
                raise UsageError(
                    f"There are more than {MOST_DOCUMENTS:,} documents.", "Name a smaller folder."
                )

    async def _rank(self) -> None:
        lost = (url for url, skipped in self._skipped.items() if skipped.is_loss)
        covers = {url: Cover(self._names[url], "", "") for url in lost}
        for url, file in self._indexer.summaries.items():
            covers[url] = Cover(self._names[url], file.title, file.opening)
        self._ranking = await in_thread(Ranking, covers)

    async def _read_for(self, query: str, named: set[str]) -> None:
        """Long PDFs and scans are put off only where other files plainly fit the query."""
        indexer, suggested = self._indexer, self._ranking.suggested_by(query)
        long = indexer.begun
        if named and sum(indexer.summaries[url].pages for url in long) > FEW_PAGES:
            long = [url for url in long if url in suggested]
        await indexer.skim(long)
        scans = set(indexer.pictured) - self._illustrations
        is_answered: bool = await in_thread(self._index.has_part_with, terms(query))
        if named or is_answered:
            # If they are few, one may well hold the amendment to the file that fits.
            scans = self._if_few(scans) or scans & suggested
        else:
            illustrations = self._illustrations.intersection(indexer.pictured)
            scans |= self._if_few(illustrations) or self._if_few(illustrations & suggested)
        if scans:
            await indexer.recognise(scans)
            await self._rank()
        if new := [url for url in indexer.begun + indexer.pictured if url not in self._put_off]:
            self._put_off.update(new)
            names = listed([shown(self._names[url]) for url in new], most=3)
            self._emit(ev.Noticed(f"Searched only in part, since other files fit better: {names}."))

    def _if_few(self, scans: set[str]) -> set[str]:
        pictures = sum(self._indexer.summaries[url].pictures for url in scans)
        return scans if pictures <= FEW_PICTURES else set()

    async def _read_whole(self, url: str) -> None:
        if url in self._indexer.begun:
            await self._indexer.skim([url])
        if url in self._indexer.pictured:
            await self._indexer.recognise([url])

    def _hits(self, urls: list[str], query: str) -> list[Hit]:
        summaries, hits = self._indexer.summaries, []
        readable = (url for url in urls if url in summaries and summaries[url].is_readable)
        for url in islice(readable, MOST_HITS):
            has_pages = summaries[url].pages and not summaries[url].pictures
            pages = best_pages(self._index.parts(url), query) if has_pages else ()
            hits.append(replace(self._hit(url), pages=pages))
        return hits

    def _hit(self, url: str) -> Hit:
        file = self._indexer.summaries[url]
        return Hit(url, title_of(self._names[url], file.title), published=file.published)

    def _faults(self) -> dict[str, FileFault]:
        # What one root passes over may be named outright as another.
        faults = {
            url: FileFault(shown(self._names[url]), cause, is_loss)
            for url, (_, cause, is_loss) in self._skipped.items()
            if url not in self._found
        }
        for url, file in self._indexer.summaries.items():
            if file.fault:
                name = shown(self._names[url])
                faults[url] = FileFault(name, file.fault, file.is_loss, is_partial=file.is_readable)
        return faults

    def _tell_faults(self, bearing: Collection[str]) -> None:
        """Each is told at once, but changes the answer only when its file may bear on it."""
        new: dict[bool, list[FileFault]] = {True: [], False: []}
        for url, fault in self._faults().items():
            matters = fault.is_loss and (url in bearing or len(self._found) <= FEW_FILES)
            if url not in self._told or matters > self._told[url]:
                self._told[url] = matters
                new[matters].append(fault)
        for matters, faults in new.items():
            for text in worded(faults):
                self._emit(ev.Noticed(text, changes_answer=matters, resumable=matters))

    def _name_of(self, path: Path) -> Path:
        """Its path below the folder named, so that a shared report does not show where that is."""
        root = next(root for root in self._roots if path.is_relative_to(root))
        if len(self._roots) > 1 or path == root:
            root = root.parent
        return Path(*path.parts[len(root.parts) :])


def forget_documents(paths: Sequence[str], cache_dir: Path) -> None:
    """Drop all that is cached of the files at or under these `--docs` paths."""
    prefixes = tuple(root.as_uri().rstrip("/") + "/" for root in _roots(paths))
    remove_indexes(prefixes, cache_dir)
    forget_pictures(prefixes, cache_dir)


def _roots(paths: Sequence[str]) -> list[Path]:
    return sorted(set(map(root_of, paths)))


def _is_only_data(file: LocalFile) -> bool:
    """It is left to the connector that queries tables."""
    name = file.path.name
    return is_data(name) and (file.size > LONGEST_TEXT or not is_document(name))
