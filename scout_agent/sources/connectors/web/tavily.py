"""Tavily, which sends each page's text with the results."""

from scout_agent.sources.api import items
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.web.service import SearchApi, hits_of, without_unset


class Tavily(SearchApi):
    name = "Tavily"
    default_url = "https://api.tavily.com"

    async def search(self, query: str) -> list[Hit]:
        body = {
            "query": query,
            "max_results": 8,
            "include_raw_content": "text",
            "include_domains": self.request.sites,
            "exclude_domains": self.request.exclude_sites,
            "time_range": self.request.recent,
        }
        key = {"Authorization": f"Bearer {self.key}"} if self.key else None
        reply = await self.api.json(f"{self.url}/search", key=key, json=without_unset(body))
        rows = items(reply, "results")
        return hits_of(rows, snippet="content", page="raw_content", published="published_date")

    def is_out_of_credit(self, status: int, body: str) -> bool:
        return status in (402, 432, 433)
