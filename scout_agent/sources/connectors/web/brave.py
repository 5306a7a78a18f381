"""Brave Search."""

from dataclasses import replace

from scout_agent.sources.api import items
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.web.service import HITS, SearchApi, hits_of, without_markup

MOST_WORDS, MOST_CHARACTERS = 50, 400  # in a query


class Brave(SearchApi):
    name = "Brave"
    default_url = "https://api.search.brave.com"

    async def search(self, query: str) -> list[Hit]:
        params = {"q": self._fitted(query), "count": HITS, "text_decorations": "false"}
        if self.request.recent:
            params["freshness"] = f"p{self.request.recent[0]}"
        reply = await self.api.json(
            f"{self.url}/res/v1/web/search", key={"X-Subscription-Token": self.key}, params=params
        )
        hits = hits_of(items(reply, "web", "results"), snippet="description", published="page_age")
        return [replace(hit, snippet=without_markup(hit.snippet)) for hit in hits]

    def is_out_of_credit(self, status: int, body: str) -> bool:
        return status == 402 or "QUOTA_LIMITED" in body

    def refuses_key(self, status: int, body: str) -> bool:
        about_key = "SUBSCRIPTION_TOKEN" in body.upper().replace("-", "_")
        return status in (401, 403) or (status == 422 and about_key)

    def _fitted(self, query: str) -> str:
        """The sites come last and so go first; hits from other sites are left out in any case."""
        whole = " ".join(self.with_sites(query).split())
        fitted = " ".join(whole[:MOST_CHARACTERS].split()[:MOST_WORDS])
        if fitted != whole:
            self.reader.network.notice(
                f"A query was cut to the {MOST_WORDS} words or {MOST_CHARACTERS} characters "
                "that Brave takes."
            )
        return fitted
