"""OpenAlex, an index of papers in every field."""

from scout_agent.report.evidence import Metadata
from scout_agent.sources.api import Unusable, field, items, line
from scout_agent.sources.connectors.papers.index import PAPERS, PaperIndex
from scout_agent.sources.connectors.papers.paper import (
    FullText,
    Paper,
    address_of,
    arxiv_pdf,
    bare_doi,
    caveats_of,
    plain,
)

FIELDS = (
    "id,doi,title,type,publication_date,is_retracted,authorships,abstract_inverted_index,"
    "primary_location,best_oa_location,open_access"
)


class OpenAlex(PaperIndex):
    name = "OpenAlex"
    url_setting = "openalex_url"

    async def find(self, words: list[str]) -> list[Paper]:
        params = {"search": " ".join(words), "per-page": PAPERS, "select": FIELDS}
        if self.since:
            params["filter"] = f"from_publication_date:{self.since}"
        secret = self.settings.openalex_api_key.get_secret_value()
        key = {"Authorization": f"Bearer {secret}"} if secret else None
        reply = await self.api.json(f"{self.url}/works", key=key, params=params)
        return [_paper(work) for work in items(reply, "results")]

    def diagnose(self, status: int, body: str) -> Unusable | None:
        if status == 401:
            return Unusable("OpenAlex refused its key (HTTP 401).", "Check OPENALEX_API_KEY.")
        # A 429 that speaks of seconds is about speed, and passes.
        if status == 429 and "per second" not in body:
            hint = "A free key in OPENALEX_API_KEY has ten times the allowance of none."
            return Unusable("OpenAlex's allowance for the day is spent.", hint)
        return None


def _paper(work: object) -> Paper:
    doi = bare_doi(line(work, "doi"))
    names = (line(entry, "author", "display_name") for entry in items(work, "authorships"))
    metadata = Metadata(
        authors=tuple(filter(None, names)),
        venue=line(work, "primary_location", "source", "display_name"),
        doi=doi,
        caveats=caveats_of(field(work, "type") == "preprint", field(work, "is_retracted") is True),
    )
    copies = _full_texts(work)
    page = line(work, "primary_location", "landing_page_url") or line(work, "id")
    url = address_of(copies, doi) or page
    title, published = plain(line(work, "title")), line(work, "publication_date")
    return Paper(url, title, _abstract(work), published, metadata, copies)


def _full_texts(work: object) -> tuple[FullText, ...]:
    best, primary = field(work, "best_oa_location"), field(work, "primary_location")
    links = [(line(best, "pdf_url"), best)]
    if field(primary, "is_oa") is not False:
        links.append((line(primary, "pdf_url"), primary))
    links.append((line(work, "open_access", "oa_url"), best))
    return tuple(
        FullText(arxiv_pdf(url), is_preprint=field(location, "version") == "submittedVersion")
        for url, location in links
        if url
    )


def _abstract(work: object) -> str:
    """It comes as each word with the places at which it stands."""
    index = field(work, "abstract_inverted_index")
    if not isinstance(index, dict):
        return ""
    placed = [(n, word) for word in index for n in items(index, word) if isinstance(n, int)]
    return plain(" ".join(word for _, word in sorted(placed)))
