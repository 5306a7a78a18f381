"""Wikipedia, or another MediaWiki, as a tool of its own."""

import re
from dataclasses import replace
from urllib.parse import quote

from scout_agent.errors import SourceError
from scout_agent.sources.api import Api, RateLimited, Unusable, field, items, line, text
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.connectors.web.service import without_markup
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reader import Reader

HITS = 5
LONGEST_QUERY = 300
HEADING = re.compile(r"^={2,6} (.*) =+$", re.MULTILINE)


class Wikipedia(Connector):
    name = "Wikipedia"
    tool = "wikipedia"
    description = "Look a topic up in Wikipedia."

    def __init__(self, reader: Reader) -> None:
        super().__init__(reader)
        self._url, self._wikimedia = reader.network.settings.wikipedia_url, reader.network.wikimedia
        # A second over the minute, since the service's clock starts later than ours.
        rate = (self._wikimedia.calls_a_minute, 61)
        self._api = Api(self.name, reader.network, rate=rate, diagnose=_diagnose)

    async def search(self, query: str) -> list[Hit]:
        if len(query) > LONGEST_QUERY:
            query = query[: LONGEST_QUERY + 1].rsplit(" ", 1)[0][:LONGEST_QUERY]
            self.reader.network.notice(
                f"A query was cut to the {LONGEST_QUERY} characters that Wikipedia takes."
            )
        found = await self._query(list="search", srsearch=query, srlimit=HITS)
        return [self._hit(row) for row in items(found, "search") if line(row, "title")]

    async def open(self, hit: Hit) -> Document:
        """The article's page has the tables that the API's text lacks, and uses up no call."""
        try:
            return await self.reader.open(hit.url, archived=False)
        except SourceError as error:
            found = await self._query(prop="extracts", explaintext=1, redirects=1, titles=hit.title)
            extract = "".join(text(page, "extract") for page in items(found, "pages"))
            if not extract:
                raise
            self.reader.network.notice(
                f"Wikipedia's page “{hit.title}” was read without its tables ({error.message})."
            )
        document = await self.reader.parse(HEADING.sub(r"## \1", extract), hit.url)
        return replace(document, title=hit.title)

    def _hit(self, row: object) -> Hit:
        title = line(row, "title")
        snippet = without_markup(text(row, "snippet"))
        path = quote(title.replace(" ", "_"))
        return Hit(f"{self._wikimedia.articles}{path}", title, snippet)

    async def _query(self, **params: object) -> object:
        params |= {"action": "query", "format": "json", "formatversion": 2}
        try:
            reply = await self._api.json(self._url, params=params)
        except RateLimited:
            self._wikimedia.advise()
            raise
        if field(reply, "query") is None:
            raise SourceError(f"Wikipedia failed: {line(reply, 'error', 'info') or 'no answer'}")
        return reply["query"]


def _diagnose(status: int, body: str) -> Unusable | None:
    return Unusable("Wikipedia refused: HTTP 403.") if status == 403 else None
