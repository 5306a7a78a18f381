"""Serper, which gives Google's results."""

from scout_agent.sources.api import items
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.web.service import HITS, SearchApi, hits_of


class Serper(SearchApi):
    name = "Serper"
    default_url = "https://google.serper.dev"

    async def search(self, query: str) -> list[Hit]:
        body = {"q": self.with_sites(query), "num": HITS}
        if self.request.recent:
            body["tbs"] = f"qdr:{self.request.recent[0]}"
        reply = await self.api.json(f"{self.url}/search", key={"X-API-KEY": self.key}, json=body)
        return hits_of(items(reply, "organic"), url="link", snippet="snippet", published="date")

    def is_out_of_credit(self, status: int, body: str) -> bool:
        return status == 402 or "not enough credits" in body.lower()
