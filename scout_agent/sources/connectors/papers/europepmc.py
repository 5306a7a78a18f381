"""Europe PMC, the papers and preprints of medicine and the life sciences."""

from functools import cached_property, partial
from urllib.parse import quote

from scout_agent.errors import SourceError
from scout_agent.report.evidence import Metadata
from scout_agent.sources.api import Api, field, items, line
from scout_agent.sources.connectors.papers.index import PAPERS, PaperIndex
from scout_agent.sources.connectors.papers.paper import (
    FullText,
    Paper,
    address_of,
    bare_doi,
    caveats_of,
    plain,
)
from scout_agent.sources.formats.document import Document

SITE = "https://europepmc.org"
OPEN_OR_FREE = ("OA", "F")


class EuropePmc(PaperIndex):
    name = "Europe PMC"
    url_setting = "europepmc_url"
    rate = (5, 1.0)  # half of its limit; full texts have the other half

    async def find(self, words: list[str]) -> list[Paper]:
        query = " ".join(words)
        if self.since:
            query += f" AND FIRST_PDATE:[{self.since} TO {self.since.year + 2}-12-31]"
        params = {"query": query, "format": "json", "resultType": "core", "pageSize": PAPERS}
        reply = await self.api.json(f"{self.url}/search", params=params)
        if cause := line(reply, "errMsg"):
            raise SourceError(f"Europe PMC refused: {cause}")
        return [self._paper(result) for result in items(reply, "resultList", "result")]

    def _paper(self, result: object) -> Paper:
        metadata, copies = _metadata(result), self._full_texts(result)
        page = f"{SITE}/article/{quote(line(result, 'source'))}/{quote(line(result, 'id'))}"
        url = address_of(copies, metadata.doi) or page
        title = plain(line(result, "title")).removesuffix(".")
        abstract = plain(line(result, "abstractText"))
        return Paper(url, title, abstract, line(result, "firstPublicationDate"), metadata, copies)

    def _full_texts(self, result: object) -> tuple[FullText, ...]:
        copies = []
        pmcid = quote(line(result, "pmcid"), safe="")
        if pmcid and field(result, "isOpenAccess") == "Y":
            page = f"{SITE}/articles/{pmcid}"
            copies.append(FullText(page, read=partial(self._read_xml, pmcid, page)))
        for link in items(result, "fullTextUrlList", "fullTextUrl"):
            is_open = field(link, "availabilityCode") in OPEN_OR_FREE
            if is_open and field(link, "documentStyle") == "pdf" and line(link, "url"):
                copies.append(FullText(line(link, "url")))
        return tuple(copies)

    @cached_property
    def _text_api(self) -> Api:
        """No round waits for a full text as it does for a search, so this one has more time."""
        return Api(self.name, self.reader.network, rate=self.rate)

    async def _read_xml(self, pmcid: str, page: str) -> Document:
        body = await self._text_api.call(f"{self.url}/{pmcid}/fullTextXML")
        return await self.reader.parse(body, page, "application/xml")


def _metadata(result: object) -> Metadata:
    kinds = {line(kind).lower() for kind in items(result, "pubTypeList", "pubType")}
    notices = items(result, "commentCorrectionList", "commentCorrection")
    is_preprint = field(result, "source") == "PPR" or "preprint" in kinds
    is_retracted = bool(kinds & {"retracted publication", "preprint-withdrawal"}) or any(
        field(notice, "type") == "Retraction in" for notice in notices
    )
    venue = line(result, "journalInfo", "journal", "title")
    return Metadata(
        authors=_authors(result),
        venue=venue or line(result, "bookOrReportDetails", "publisher"),
        doi=bare_doi(line(result, "doi")),
        caveats=caveats_of(is_preprint, is_retracted),
    )


def _authors(result: object) -> tuple[str, ...]:
    """Given name first, as the other indexes have it; `authorString` has only "Surname AB"."""
    names = [
        f"{line(author, 'firstName')} {line(author, 'lastName')}".strip()
        or line(author, "fullName")
        or line(author, "collectiveName")
        for author in items(result, "authorList", "author")
    ]
    return tuple(filter(None, names or line(result, "authorString").rstrip(".").split(", ")))
