"""All that a mission's indexes have said about each paper, and reading a paper by it."""

import asyncio
from collections import defaultdict
from dataclasses import replace

from scout_agent.errors import SourceError
from scout_agent.report.evidence import Metadata, united
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.connectors.papers.crossref import Crossref
from scout_agent.sources.connectors.papers.paper import (
    ARXIV_ADDRESS,
    ARXIV_DOI,
    FullText,
    Paper,
    arxiv_pdf,
    caveats_of,
    doi_in,
)
from scout_agent.sources.connectors.web.service import LONGEST_SNIPPET
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reader import Reader

USUAL_ABSTRACT = 1500  # characters
MOST_COPIES = 3  # of a full text, tried in turn


class Catalogue:
    def __init__(self, reader: Reader, crossref: Crossref) -> None:
        self._reader, self._crossref = reader, crossref
        self._records: dict[str, list[Paper]] = defaultdict(list)  # by address, and by DOI

    def add(self, paper: Paper) -> Hit:
        for key in filter(None, (paper.url, paper.metadata.doi)):
            self._records[key].append(paper)
        snippet = " ".join(paper.abstract.split())[:LONGEST_SNIPPET]
        return Hit(paper.url, paper.title, snippet, "", paper.published, paper.metadata)

    def records_of(self, hit: Hit) -> list[Paper]:
        """Those with the hit's own address come first."""
        return self._records.get(hit.url, []) + self._records.get(hit.metadata.doi, [])

    async def open(self, hit: Hit) -> Document:
        """The full text if any index knows an open one, else the abstract."""
        records = self.records_of(hit)
        if not records:  # found before the mission was resumed
            records = [Paper(hit.url, hit.title, full_texts=(FullText(hit.url),))]
        metadata = united(hit.metadata, *(record.metadata for record in records))
        if metadata.doi:
            self._crossref.look_up(metadata.doi)
        document = await self._best_text(records)
        document = replace(
            document,
            title=records[0].title or document.title,
            published=records[0].published or hit.published or document.published,
            metadata=united(metadata, document.metadata),
        )
        return await self._crossref.annotate(document, hit.url)

    async def _best_text(self, records: list[Paper]) -> Document:
        title, abstract = records[0].title, max((record.abstract for record in records), key=len)
        copies = _copies(records)
        if not (copies or abstract):
            copies = [FullText(records[0].url)]
        read, cause = await self._read_until_whole(copies, abstract)
        if read and _is_whole(read[-1], abstract):
            return read[-1]
        if abstract:
            read.append(Document(title, f"# {title}\n\n{abstract}"))
        if not read:
            raise SourceError(cause)
        if cause:
            self._reader.network.notice(f"Only the abstract of “{title}” was read ({cause}).")
        return _marked(max(read, key=lambda d: len(d.text)), Metadata(caveats=("abstract only",)))

    async def _read_until_whole(
        self, copies: list[FullText], abstract: str
    ) -> tuple[list[Document], str]:
        """What could be read, and the cause of the last failure."""
        read, cause = [], ""
        seconds = self._reader.network.settings.tool_timeout
        try:
            async with asyncio.timeout(seconds):
                for copy in copies:
                    try:
                        read.append(await self._read(copy))
                    except SourceError as error:
                        cause = error.message.rstrip(".")
                        continue
                    if _is_whole(read[-1], abstract):
                        break
        except TimeoutError:
            cause = f"no full text in {seconds:g} s"
        return read, cause

    async def _read(self, copy: FullText) -> Document:
        document = await (copy.read() if copy.read else self._reader.open(copy.url, archived=False))
        return _marked(document, Metadata(caveats=caveats_of(is_preprint=copy.is_preprint)))


def _copies(records: list[Paper]) -> list[FullText]:
    """The one at the address that is cited comes first, and then the published ones."""
    distinct = {copy.url: copy for record in records for copy in record.full_texts}.values()
    ranked = sorted(distinct, key=lambda copy: (copy.url != records[0].url, copy.is_preprint))
    return ranked[:MOST_COPIES]


def _is_whole(document: Document, abstract: str) -> bool:
    """A link to the full text often leads to a page with the abstract and little more."""
    is_pdf = "\f" in document.text
    return is_pdf or len(document.text) > 3 * (len(abstract) or USUAL_ABSTRACT)


def _marked(document: Document, metadata: Metadata) -> Document:
    return replace(document, metadata=united(document.metadata, metadata))


class WebWithPapers(Connector):
    """The web search service, with those of its hits that are papers known as such."""

    def __init__(self, web: Connector, catalogue: Catalogue) -> None:
        super().__init__(web.reader)
        self.name, self._web, self._catalogue = web.name, web, catalogue

    async def prepare(self) -> None:
        await self._web.prepare()

    async def search(self, query: str) -> list[Hit]:
        return [_as_paper(hit) for hit in await self._web.search(query)]

    async def open(self, hit: Hit) -> Document:
        """A publisher's page may be closed or hold the abstract alone, where an index has more."""
        records = self._catalogue.records_of(hit)
        if any(record.full_texts for record in records):
            return await self._catalogue.open(hit)
        try:
            document = await self._web.open(hit)
        except SourceError:
            if not any(record.abstract for record in records):
                raise
            return await self._catalogue.open(hit)
        if records and not _is_whole(document, records[0].abstract):
            document = _marked(document, Metadata(caveats=("abstract only",)))
        return _marked(document, united(hit.metadata, *(record.metadata for record in records)))


def _as_paper(hit: Hit) -> Hit:
    doi = doi_in(hit.url)
    arxiv = ARXIV_ADDRESS.fullmatch(hit.url)
    if arxiv and not arxiv["version"]:
        # Its page has only the abstract, which is then also the text that a service has sent.
        hit = replace(hit, url=arxiv_pdf(hit.url), text="")
    caveats = caveats_of(is_preprint=doi.startswith(ARXIV_DOI))
    return replace(hit, metadata=united(hit.metadata, Metadata(doi=doi, caveats=caveats)))
