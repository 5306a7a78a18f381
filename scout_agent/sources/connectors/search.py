"""The web search providers and Wikipedia, behind one protocol."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from html import unescape
from itertools import cycle
from typing import Any, Protocol
from urllib.parse import quote, unquote

import httpx

from scout_agent.errors import SourceError
from scout_agent.journal.files import Emit
from scout_agent.journal.request import MissionRequest
from scout_agent.pacing import Service, Transient, retry_after
from scout_agent.settings import Settings
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.workers import Workers
from scout_agent.text.cleaning import clean

HITS = 10
# "auto" would put Wikipedia and Grokipedia first, so that a blocked search looks like a success.
DDGS_BACKENDS = ("duckduckgo", "yahoo", "startpage")


class Search(Protocol):
    async def find(self, query: str) -> list[Hit]: ...


def _hit(url: object, title: object, snippet: object = "", text: object = "") -> Hit:
    address = clean(str(url or "")).strip()
    if address.lower().startswith(("http%3a", "https%3a")):
        address = unquote(address)
    line = [" ".join(clean(str(part or "")).split())[:300] for part in (title, snippet)]
    return Hit(address, line[0], line[1], str(text or ""))


def _with_sites(query: str, request: MissionRequest) -> str:
    return " ".join([query, " OR ".join(f"site:{site}" for site in request.sites)]).strip()


@dataclass
class Api:
    """A JSON service that the user configured, so the address guard does not apply."""

    http: httpx.AsyncClient
    service: Service
    settings: Settings

    async def ask(self, method: str, url: str, advice: str = "", **request: Any) -> dict[str, Any]:
        async def attempt() -> dict[str, Any]:
            try:
                async with asyncio.timeout(self.settings.tool_timeout):
                    response = await self.http.request(
                        method, url, follow_redirects=True, **request
                    )
                status = response.status_code
                if status == 429 or status >= 500:
                    raise Transient(f"HTTP {status}", retry_after(response.headers))
                if not response.is_success:
                    raise SourceError(f"{self.service.name} refused: HTTP {status}.", advice)
                return dict(response.json())
            except (TimeoutError, httpx.TimeoutException):
                raise SourceError(f"{self.service.name} did not answer in time.") from None
            except httpx.HTTPError:
                raise Transient("no connection") from None
            except (ValueError, TypeError, RecursionError):
                raise Transient("its reply was not JSON") from None

        try:
            return await self.service.call(attempt)
        except Transient as failure:
            raise SourceError(f"{self.service.name} failed: {failure.reason}.") from None


def _rows(value: object) -> list[dict[str, Any]]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


@dataclass
class SearXNG:
    api: Api
    request: MissionRequest

    async def find(self, query: str) -> list[Hit]:
        params = {"q": _with_sites(query, self.request), "format": "json"}
        params |= {"time_range": self.request.recent} if self.request.recent else {}
        advice = "Add json to search.formats in its settings."
        reply = await self.api.ask(
            "GET", f"{self.api.settings.search_url}/search", advice, params=params
        )
        rows = _rows(reply.get("results"))[: HITS * 3]
        return [_hit(row.get("url"), row.get("title"), row.get("content")) for row in rows]


@dataclass
class Tavily:
    api: Api
    request: MissionRequest

    async def find(self, query: str) -> list[Hit]:
        settings, request = self.api.settings, self.request
        body = {
            "query": query,
            "max_results": 8,
            "include_raw_content": "text",
            "include_domains": request.sites,
            "exclude_domains": request.exclude_sites,
            "time_range": request.recent,
        }
        key = settings.tavily_api_key.get_secret_value()
        reply = await self.api.ask(
            "POST",
            f"{settings.search_url or 'https://api.tavily.com'}/search",
            "Check TAVILY_API_KEY and the plan's limit.",
            json={name: value for name, value in body.items() if value},
            headers={"Authorization": f"Bearer {key}"} if key else {},
        )
        fields = ("url", "title", "content", "raw_content")
        return [_hit(*map(row.get, fields)) for row in _rows(reply.get("results"))]


def ask_ddgs(query: str, backend: str, timelimit: str | None) -> list[dict[str, Any]]:
    """Runs in a worker: ddgs is native code that can block without letting go of the GIL."""
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        return list(DDGS().text(query, timelimit=timelimit, max_results=HITS, backend=backend))
    except DDGSException:
        return []


@dataclass
class Ddgs:
    workers: Workers
    service: Service
    request: MissionRequest
    seconds: float
    lookup: Callable[[str, str, str | None], list[dict[str, Any]]] = ask_ddgs

    async def find(self, query: str) -> list[Hit]:
        backends, recent = cycle(DDGS_BACKENDS), self.request.recent

        async def attempt() -> list[dict[str, Any]]:
            backend = next(backends)
            terms = (_with_sites(query, self.request), backend, recent[0] if recent else None)
            try:
                if rows := await self.workers.run(self.seconds, self.lookup, *terms):
                    return rows
            except SourceError as error:
                raise Transient(f"{backend}: {error}") from None
            raise Transient(f"{backend} gave nothing")

        try:
            rows = await self.service.call(attempt)
        except Transient:
            raise SourceError("No results, or the search engines refused.") from None
        return [_hit(row.get("href"), row.get("title"), row.get("body")) for row in rows]


@dataclass
class Wikipedia:
    api: Api

    async def find(self, query: str) -> list[Hit]:
        """The best article comes with its text; the API gives only one extract a request."""
        found = await self._query(list="search", srsearch=query, srlimit=5)
        rows = [row for row in _rows(found.get("search")) if row.get("title")]
        if not rows:
            return []
        pages = await self._query(
            prop="extracts", explaintext=1, redirects=1, titles=rows[0]["title"]
        )
        text = "".join(str(page.get("extract") or "") for page in _rows(pages.get("pages")))
        rows[0]["text"] = re.sub(r"(?m)^(={2,6}) (.*) =+$", r"## \2", text)
        site = self.api.settings.wikipedia_url.removesuffix("/api.php").removesuffix("/w")
        return [
            _hit(
                f"{site}/wiki/{quote(clean(str(row['title'])).replace(' ', '_'))}",
                row["title"],
                unescape(re.sub(r"<[^<>]*>", "", str(row.get("snippet", "")))),
                row.get("text"),
            )
            for row in rows
        ]

    async def _query(self, **params: object) -> dict[str, Any]:
        settings = self.api.settings
        reply = await self.api.ask(
            "GET",
            settings.wikipedia_url,
            params={"action": "query", "format": "json", "formatversion": 2, **params},
            headers={"User-Agent": f"Scout/0.1 ({settings.contact or 'research agent'})"},
        )
        if not isinstance(answer := reply.get("query"), dict):
            raise SourceError("Wikipedia answered with an error.")
        return answer


def web_search(
    settings: Settings,
    request: MissionRequest,
    http: httpx.AsyncClient,
    workers: Workers,
    emit: Emit,
) -> Search:
    if settings.search == "ddgs":
        service = Service("search", emit, at_once=workers.count, rpm=40, tries=len(DDGS_BACKENDS))
        return Ddgs(workers, service, request, settings.tool_timeout / len(DDGS_BACKENDS))
    provider = Tavily if settings.search == "tavily" else SearXNG
    return provider(Api(http, Service(provider.__name__, emit, at_once=12), settings), request)


def wikipedia(settings: Settings, http: httpx.AsyncClient, emit: Emit) -> Search:
    # Wikimedia allows 200 requests a minute with a contact address in the User-Agent, else 10.
    service = Service("Wikipedia", emit, at_once=3, rpm=200 if settings.contact else 10)
    return Wikipedia(Api(http, service, settings))
