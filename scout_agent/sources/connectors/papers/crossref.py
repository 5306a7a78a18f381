"""Crossref, which knows whether the paper with a DOI has been retracted."""

import asyncio
from dataclasses import replace
from urllib.parse import quote

from scout_agent.errors import SourceError
from scout_agent.pacing import cancel
from scout_agent.report.evidence import Metadata, united
from scout_agent.sources.api import Api, NotFound, field, items, line
from scout_agent.sources.connectors.papers.paper import (
    ARXIV_DOI,
    bare_doi,
    caveats_of,
    doi_in,
    plain,
)
from scout_agent.sources.formats.document import Document
from scout_agent.sources.network import Network

RETRACTIONS = ("retraction", "partial_retraction", "withdrawal", "removal")


class Crossref:
    def __init__(self, network: Network) -> None:
        self._network, self._url = network, network.settings.crossref_url
        self._api = Api("Crossref", network, at_once=1, rate=(5, 1), seconds=20)
        self._works: dict[str, asyncio.Task[object]] = {}

    async def close(self) -> None:
        await cancel(*self._works.values())

    def look_up(self, doi: str) -> "asyncio.Task[object]":
        """Starts the look-up, so that it can run while the paper is downloaded."""
        if doi not in self._works:
            self._works[doi] = asyncio.create_task(self._work(doi))
        return self._works[doi]

    async def annotate(self, document: Document, url: str) -> Document:
        """The document with what is known of its DOI, if it has one."""
        doi = bare_doi(document.metadata.doi) or doi_in(url)
        if not doi:
            return document
        work = await asyncio.shield(self.look_up(doi))
        metadata = united(replace(document.metadata, doi=doi), _metadata(work, doi))
        return replace(document, metadata=metadata, published=document.published or _date(work))

    async def _work(self, doi: str) -> object:
        if not self._url or doi.startswith(ARXIV_DOI):  # arXiv registers its DOIs elsewhere
            return None
        try:
            reply = await self._api.json(f"{self._url}/works/{quote(doi, safe='')}")
            return field(reply, "message")
        except NotFound:
            return None
        except SourceError as error:
            self._network.notice(f"{doi} was not checked for a retraction. {error}")
            self._network.notice(
                "Crossref could not be asked about some papers, so a retraction may be unmarked.",
                changes_answer=True,
            )
            return None


def _metadata(work: object, doi: str) -> Metadata:
    names = (
        f"{line(author, 'given')} {line(author, 'family')}".strip() or line(author, "name")
        for author in items(work, "author")
    )
    venue = plain(line(next(iter(items(work, "container-title")), "")))
    is_preprint = doi.startswith(ARXIV_DOI) or field(work, "subtype") == "preprint"
    # A correction may be listed before the retraction.
    is_retracted = any(field(update, "type") in RETRACTIONS for update in items(work, "updated-by"))
    return Metadata(tuple(filter(None, names)), venue, doi, caveats_of(is_preprint, is_retracted))


def _date(work: object) -> str:
    """As much of an ISO date as is known: the day, or the month too, may be missing."""
    parts = items(next(iter(items(work, "issued", "date-parts")), None))
    return "-".join(f"{part:02}" for part in parts if isinstance(part, int))
