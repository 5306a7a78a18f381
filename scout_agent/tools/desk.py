"""Everything that a mission's tools work with, opened and closed together."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import AsyncExitStack
from datetime import date
from typing import Self

from scout_agent.errors import SourceError, StorageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.memory import Memory
from scout_agent.pacing import cancel, in_thread
from scout_agent.report.evidence import Finding, Source
from scout_agent.settings import Settings
from scout_agent.sources.connectors import search
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.documents import Documents
from scout_agent.sources.fetch import Fetcher, http_client
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.extract import extract, warm
from scout_agent.sources.guard import SiteFilter
from scout_agent.sources.shelf import Shelf
from scout_agent.sources.workers import Workers
from scout_agent.text.terms import terms

ADDRESS = re.compile(r"https?://[^\s<>\"']+")
ABOUT_NOW = re.compile(
    r"\b(now|today|tonight|current(ly)?|latest|newest|recent(ly)?|still|so far|at present"
    r"|this (week|month|quarter|year))\b"
    r"|अभी|आज|वर्तमान|ताज़ा|ताजा|नवीनतम|现在|目前|最新|今天|当前|最近",
    re.IGNORECASE,
)
PLACES_PER_REPUTATION = 12  # a site's record moves a hit up or down by at most half of this
PLACES_PER_TITLE = 8  # and a title that holds the whole query moves it up by this


class Desk:
    def __init__(self, journal: Journal, settings: Settings, memory: Memory) -> None:
        self.journal, self.state, self.emit = journal, journal.state, journal.emit
        self.settings, self.request = settings, journal.state.request
        self.memory = memory if self.request.use_memory else None
        self.sites = SiteFilter(self.request.sites, self.request.exclude_sites)
        self._searches: dict[str, asyncio.Task[list[Hit]]] = {}
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        brief, settings, stack = self.request, self.settings, self._stack
        # A search that hangs must not hold up extraction, so each has workers of its own.
        self._readers, searchers = Workers(warm=warm), Workers()
        self.documents = (
            Documents(brief.docs, settings.cache_dir, self._readers) if brief.docs else None
        )
        stack.callback(self._readers.close)
        stack.callback(searchers.close)
        self.fetcher = await stack.enter_async_context(
            Fetcher(settings, self._readers, self.permits)
        )
        http = await stack.enter_async_context(http_client(settings))
        self._web = search.web_search(settings, brief, http, searchers, self.emit)
        has_wikipedia = not brief.docs and self.permits(settings.wikipedia_url)
        self.wikipedia = search.wikipedia(settings, http, self.emit) if has_wikipedia else None
        self.shelf = Shelf(self.journal, self._open)
        return self

    async def __aexit__(self, *_: object) -> None:
        await cancel(*self._searches.values())
        await self.shelf.close()
        await self._stack.aclose()

    async def index_documents(self) -> None:
        told = 0

        def progress(done: int, total: int) -> None:
            nonlocal told
            if done == total or done - told >= total / 50:
                told = done
                self.emit(ev.Indexing(done, total))

        for remark in await self.documents.index(progress) if self.documents else ():
            self.emit(ev.Noticed(remark))

    async def recall(self) -> ev.Recalled:
        """Findings go on the shelf, from where a step can cite them."""
        if not self.memory or self.request.kind == "refresh":
            return ev.Recalled((), ())
        try:
            # What local documents taught must not reach a planner that writes web queries.
            recalled = await in_thread(
                self.memory.recall, self.request.goal, not self.request.uses_web
            )
        except StorageError as error:
            self.memory.remark(f"Nothing could be recalled. {error}")
            recalled = ev.Recalled((), ())
        for remark in self.memory.take_remarks():
            self.emit(ev.Noticed(remark))
        findings = self.citable(recalled.findings)
        for finding in findings:
            self.shelf.recall(finding)
        return ev.Recalled(recalled.lessons, tuple(findings))

    def permits(self, url: str) -> bool:
        return self.request.uses_web and self.sites.permits(url)

    def given_addresses(self) -> list[str]:
        """The addresses that the user typed."""
        typed = ADDRESS.findall(" ".join([self.request.goal, *self.state.steering]))
        whole = (url.rstrip(".,;:!?" + ")" * ("(" not in url)) for url in typed)
        return [url for url in dict.fromkeys(whole) if self.permits(url)]

    async def find(self, query: str, web: bool) -> list[Hit]:
        """Hits from the local documents and, where `web` allows it, from the web, in turns."""
        self._readers.start()  # they load their libraries while the search is awaited
        found = await in_thread(self.documents.search, query, search.HITS) if self.documents else []
        local = [Hit(url, title) for url, title in found]
        if not (web and self.request.uses_web):
            return local
        if query not in self._searches:
            self._searches[query] = asyncio.create_task(self._search_web(query))
        try:
            hits = await asyncio.shield(self._searches[query])
        except SourceError as error:
            self._searches.pop(query, None)
            if not local:
                raise
            self.emit(ev.Noticed(f"The web search failed: {error}"))
            return local
        return [hit for _, hit in sorted([*enumerate(local), *enumerate(hits)], key=lambda p: p[0])]

    def citable(self, findings: Sequence[Finding]) -> list[Finding]:
        """An old finding does not stand in for a fresh look, nor get round the mission's bounds."""
        today = date.today().isoformat()
        about_now = self.request.recent or ABOUT_NOW.search(self.request.goal)
        # A local document may have changed, and is at hand; so only web findings are recalled.
        allowed = (finding for finding in findings if self.permits(finding.url))
        return [finding for finding in allowed if finding.retrieved == today or not about_now]

    async def _search_web(self, query: str) -> list[Hit]:
        hits = [hit for hit in await self._web.find(query) if self.permits(hit.url)]
        sites = [Source(0, hit.url).site for hit in hits]
        try:
            record = await in_thread(self.memory.reputation, sites) if self.memory else {}
        except StorageError:
            record = {}
        wanted = set(terms(query))
        places = [
            n
            - PLACES_PER_REPUTATION * record.get(site, 0.5)
            - PLACES_PER_TITLE * len(wanted & set(terms(hit.title))) / max(len(wanted), 1)
            for n, (hit, site) in enumerate(zip(hits, sites, strict=True))
        ]
        return [hit for _, hit in sorted(zip(places, hits, strict=True), key=lambda p: p[0])]

    async def _open(self, url: str, text: str) -> Document:
        if self.documents and url.startswith("file:"):
            return await self.documents.page(url)
        if text:
            body, seconds = text.encode(errors="replace"), self.settings.tool_timeout
            return await self._readers.run(seconds, extract, body, "text/plain; charset=utf-8", url)
        return await self.fetcher.page(url)
