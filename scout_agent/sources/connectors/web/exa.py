"""Exa, which sends each page's text with the results."""

from scout_agent.sources.api import items
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.recency import first_day
from scout_agent.sources.connectors.web.service import HITS, SearchApi, hits_of


class Exa(SearchApi):
    name = "Exa"
    default_url = "https://api.exa.ai"
    rate = (10, 1.0)

    async def search(self, query: str) -> list[Hit]:
        body = {"query": query, "type": "auto", "numResults": HITS, "contents": {"text": True}}
        # It takes one list or the other.
        if self.request.sites:
            body["includeDomains"] = self.request.sites
        elif self.request.exclude_sites:
            body["excludeDomains"] = self.request.exclude_sites
        if self.request.recent:
            body["startPublishedDate"] = f"{first_day(self.request.recent)}T00:00:00.000Z"
        reply = await self.api.json(f"{self.url}/search", key={"x-api-key": self.key}, json=body)
        rows = items(reply, "results")
        return hits_of(rows, snippet="text", page="text", published="publishedDate")

    def refuses_key(self, status: int, body: str) -> bool:
        return status == 401  # its 403 may be about one query
