"""Serper, which gives Google's results."""

import re

from scout_agent.errors import SourceError
from scout_agent.sources.api import items
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.web.service import HITS, SearchApi, hits_of

OPERATOR = re.compile(r'\b(?:site|filetype|in(?:url|title|text)):|\b(?:OR|AND)\b|["“”]')


class Serper(SearchApi):
    name = "Serper"
    default_url = "https://google.serper.dev"
    _takes_operators = True  # a free key does not

    async def search(self, query: str) -> list[Hit]:
        query = self.with_sites(query)
        if self._takes_operators:
            try:
                return await self._search(query)
            except SourceError as error:
                if "pattern not allowed" not in error.message.lower():
                    raise
            self._takes_operators = False
            self.reader.network.notice(
                "This Serper key takes no site:, quotes or OR, so they are sent as plain words."
            )
        return await self._search(" ".join(OPERATOR.sub(" ", query).split()))

    async def _search(self, query: str) -> list[Hit]:
        body = {"q": query, "num": HITS}
        if self.request.recent:
            body["tbs"] = f"qdr:{self.request.recent[0]}"
        reply = await self.api.json(f"{self.url}/search", key={"X-API-KEY": self.key}, json=body)
        return hits_of(items(reply, "organic"), url="link", snippet="snippet", published="date")

    def is_out_of_credit(self, status: int, body: str) -> bool:
        return status == 402 or "not enough credits" in body.lower()
