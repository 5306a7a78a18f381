"""SearXNG, a search server that people run themselves."""

from scout_agent.errors import SourceError
from scout_agent.sources.api import Unusable, items, line
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.web.service import HITS, SearchApi, hits_of, without_unset


class SearXNG(SearchApi):
    name = "SearXNG"

    async def search(self, query: str) -> list[Hit]:
        params = {"q": self.with_sites(query), "format": "json", "time_range": self.request.recent}
        reply = await self.api.json(f"{self.url}/search", params=without_unset(params))
        rows = items(reply, "results")[: 3 * HITS]
        # Each is a pair of the engine's name and its trouble.
        silent = [": ".join(map(line, items(e))) for e in items(reply, "unresponsive_engines")]
        if silent and not rows:
            raise SourceError(f"SearXNG's engines did not answer ({'; '.join(silent)}).")
        for engine in silent:
            self.reader.network.notice(f"SearXNG answers without one of its engines ({engine}).")
        return hits_of(rows, snippet="content", published="publishedDate")

    def diagnose(self, status: int, body: str) -> Unusable | None:
        if status == 403:
            hint = "Add json to search.formats in its settings."
            return Unusable("SearXNG refused: HTTP 403.", hint)
        return None
