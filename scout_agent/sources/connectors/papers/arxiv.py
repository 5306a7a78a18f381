"""arXiv, the preprints of physics, mathematics and computing."""

import re
from datetime import date, timedelta
from xml.etree.ElementTree import Element, ParseError, fromstring

from scout_agent.errors import SourceError
from scout_agent.report.evidence import Metadata
from scout_agent.sources.api import line
from scout_agent.sources.connectors.papers.index import PAPERS, PaperIndex
from scout_agent.sources.connectors.papers.paper import (
    FullText,
    Paper,
    arxiv_pdf,
    bare_doi,
    caveats_of,
    doi_in,
)
from scout_agent.text.terms import terms

NAMESPACES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
WITHDRAWN = re.compile(r"^withdrawn|\b(?:has been|is|was) (?:withdrawn|retracted)", re.IGNORECASE)


class Arxiv(PaperIndex):
    name = "arXiv"
    url_setting = "arxiv_url"
    rate = (1, 3.0)

    def is_throttled(self, status: int, body: bytes) -> bool:
        return status == 406 or body.lstrip().startswith(b"Rate exceeded")

    async def find(self, words: list[str]) -> list[Paper]:
        # An abstract seldom has every word of a query, so any will do and the ranking decides.
        query = " OR ".join(f"all:{word}" for word in words)
        if self.since:
            tomorrow = date.today() + timedelta(days=1)
            query = (
                f"({query}) AND submittedDate:[{self.since:%Y%m%d}0000 TO {tomorrow:%Y%m%d}2359]"
            )
        params = {"search_query": query, "max_results": PAPERS, "sortBy": "relevance"}
        body = await self.api.call(self.url, params=params)
        try:
            feed = fromstring(body)
        except (ParseError, ValueError, LookupError):
            feed = None
        if feed is None or not feed.tag.endswith("}feed"):
            raise SourceError("arXiv failed: its reply was not a feed.")
        papers = map(_paper, feed.iterfind("entry", NAMESPACES))
        return [paper for paper in papers if _is_about(paper, words)]


def _paper(entry: Element) -> Paper:
    def said(name: str) -> str:
        return line(entry.findtext(name, namespaces=NAMESPACES))

    if "/api/errors" in said("id"):
        raise SourceError(f"arXiv refused: {said('summary')}")
    link = entry.find("link[@title='pdf']", NAMESPACES)
    url = arxiv_pdf(said("id") if link is None else line(link.get("href")))
    journal_doi = bare_doi(said("arxiv:doi"))
    metadata = Metadata(
        authors=tuple(line(name.text) for name in entry.iterfind("author/name", NAMESPACES)),
        venue=said("arxiv:journal_ref") or "arXiv",
        doi=journal_doi or doi_in(said("id")),
        caveats=caveats_of(not journal_doi, bool(WITHDRAWN.search(said("arxiv:comment")))),
    )
    copies = (FullText(url, is_preprint=True),)
    return Paper(url, said("title"), said("summary"), said("published")[:10], metadata, copies)


def _is_about(paper: Paper, words: list[str]) -> bool:
    """On a subject that arXiv does not cover, its best papers share a word or two by chance."""
    wanted = set(terms(" ".join(words)))
    return len(wanted & set(terms(f"{paper.title} {paper.abstract}"))) >= 0.4 * len(wanted)
