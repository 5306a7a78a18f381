"""One query to all the connectors that may hear it, and the reading of its best hits."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from time import monotonic

from scout_agent.errors import SourceError
from scout_agent.journal.files import Journal
from scout_agent.pacing import cancel, in_thread
from scout_agent.report.evidence import Source
from scout_agent.sources import ranking
from scout_agent.sources.access import AccessPolicy, Secrets
from scout_agent.sources.addresses import without_secrets
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reader import Reader
from scout_agent.sources.store import SourceStore

Reputation = Callable[[Iterable[str]], Mapping[str, float]]
WEB_SEARCH = Connector.tool
MOST_HITS = 12
LONG_FILES = 3  # read for one search; their index has ranked them page by page, so few will do
LEAST_WAIT = 0.25  # seconds; a model takes longer than this to begin its reply
SPARE_PAGES = 2  # read beside the best hits, since some of those will be slow or unreadable


@dataclass
class Found:
    """What one search came to. Sources are named by number, the best first."""

    query: str = ""
    hits: dict[int, Hit] = field(default_factory=dict)
    ready: list[int] = field(default_factory=list)
    late: list[int] = field(default_factory=list)  # among the best, and still on their way
    answered: list[Connector] = field(default_factory=list)
    failures: dict[Connector, str] = field(default_factory=dict)


class Searcher:
    def __init__(
        self,
        journal: Journal,
        policy: AccessPolicy,
        connectors: Sequence[Connector],
        reader: Reader,
        secrets: Secrets,
        reputation: Reputation,
    ) -> None:
        self.policy, self.connectors = policy, connectors
        self.store = SourceStore(journal, self._open)
        self._journal, self._reader, self._secrets = journal, reader, secrets
        self._reputation = reputation
        self._searches: dict[tuple[Connector, str], asyncio.Task[list[Hit]]] = {}
        self._found_by: dict[str, Connector] = {}

    async def close(self) -> None:
        await cancel(*self._searches.values())
        await self.store.close()

    def offering(self, tool: str, web: bool) -> list[Connector]:
        return [c for c in self.connectors if c.tool == tool and (web or c.is_private)]

    def failure(self, searches: Sequence[Found]) -> str:
        """Why the user's own sources or the web search never answered any of these, if so.

        An index beside the web search only adds to it.
        """
        public = [c for c in self.offering(WEB_SEARCH, web=True) if not c.is_private]
        answered = {connector for found in searches for connector in found.answered}
        reasons = (
            reason
            for found in searches
            for connector, reason in found.failures.items()
            if connector not in answered and (connector.is_private or connector in public[:1])
        )
        return " ".join(dict.fromkeys(reasons))

    async def search(
        self, query: str, step: int, web: bool, pages: int = 4, tool: str = WEB_SEARCH
    ) -> Found:
        """`web` says whether the query may leave the machine."""
        found, lists = Found(query), []
        asked = {c: self._ask(c, query) for c in self.offering(tool, web)}
        if any(not connector.is_private for connector in asked):
            self._reader.warm()
        for connector, search in asked.items():
            try:
                lists.append(await asyncio.shield(search))
                found.answered.append(connector)
            except SourceError as error:
                self._searches.pop((connector, query), None)
                found.failures[connector] = str(error)
                self._journal.notice(f"A search failed: {error}")
        for hit in ranking.in_turns(lists)[:MOST_HITS]:
            if (number := self.store.register(hit).id) not in self._journal.state.dropped:
                found.hits.setdefault(number, hit)
        if found.hits and all(hit.pages for hit in found.hits.values()):
            pages = min(pages, LONG_FILES)
        found.ready, found.late = await self._read_best(list(found.hits), step, pages)
        return found

    def register(self, connector: Connector, hit: Hit) -> Source:
        """A hit that no search has given."""
        self._found_by.setdefault(hit.url, connector)
        return self.store.register(replace(hit, is_private=connector.is_private))

    def named(self, name: str) -> Source | None:
        for connector in self.connectors:
            if hit := connector.named(name):
                return self.register(connector, hit)
        return None

    def overview(self) -> str:
        return "\n\n".join(filter(None, (connector.overview() for connector in self.connectors)))

    def _ask(self, connector: Connector, query: str) -> "asyncio.Task[list[Hit]]":
        if (connector, query) not in self._searches:
            self._searches[connector, query] = asyncio.create_task(self._hits(connector, query))
        return self._searches[connector, query]

    async def _hits(self, connector: Connector, query: str) -> list[Hit]:
        hits = await connector.search(query)
        if connector.is_private:
            hits = [replace(hit, is_private=True) for hit in hits]
        else:
            hits = [hit for hit in hits if self.policy.permits(hit.url)]
            reputation = await in_thread(self._reputation, map(ranking.site_of, hits))
            hits = ranking.reranked(hits, query, reputation)
        for hit in hits:
            self._found_by.setdefault(hit.url, connector)
        return hits

    async def _read_best(
        self, hits: list[int], step: int, pages: int
    ) -> tuple[list[int], list[int]]:
        """The pages to show now, and the best hits that are still on their way.

        Once half of the pages are in, the rest get as long again, whatever the network's speed.
        """
        state, start, deadline = self._journal.state, monotonic(), inf
        while True:
            hopeful = [number for number in hits if number not in state.unreadable]
            reads = {n: self.store.read(n, step) for n in self._worth_reading(hopeful, pages)}
            for read in reads.values():
                if read.done():
                    read.result()  # a bug in reading keeps its traceback
            ready = [number for number in reads if number in state.read]
            late = [number for number in hopeful[:pages] if not reads[number].done()]
            if len(ready) >= pages / 2 and not any(state.sources[n].is_private for n in late):
                deadline = min(deadline, start + max(2 * (monotonic() - start), LEAST_WAIT))
            if not late or monotonic() >= deadline:
                return ready[:pages], late
            pending = [read for read in reads.values() if not read.done()]
            timeout = None if deadline == inf else deadline - monotonic()
            await asyncio.wait(pending, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)

    def _worth_reading(self, hopeful: list[int], pages: int) -> list[int]:
        best = hopeful[:pages]
        state = self._journal.state
        if all(number in state.read or state.sources[number].is_private for number in best):
            return best
        return hopeful[: pages + SPARE_PAGES]

    async def _open(self, hit: Hit) -> Document:
        """Through the connector that has it. What is private is never asked of the web."""
        owners = (connector for connector in self.connectors if connector.named(hit.url))
        if connector := self._found_by.get(hit.url) or next(owners, None):
            document = await connector.open(hit)
        elif hit.is_private:
            raise SourceError("it is gone, or is not among this mission's sources")
        else:
            document = await self._reader.open(self._secrets.restore(hit.url))
        # A relative link inherits the password of the address that it was found at.
        whole = self._secrets.restore(hit.url)
        if whole == hit.url:
            return document
        return replace(document, links=tuple(map(without_secrets, document.links)))
