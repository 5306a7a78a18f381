"""A table's searches, traced like any tool's."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from scout_agent.journal import events as ev
from scout_agent.journal.plan import LONGEST_QUERY
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.documents import LocalDocuments
from scout_agent.sources.searcher import WEB_SEARCH
from scout_agent.workflows.stages.run import Run

SEARCHES_A_CALL = 2  # at once, for each model call that may run at once


class Pages(NamedTuple):
    read: list[int]
    failure: str = ""


class Searching:
    def __init__(self, run: Run) -> None:
        self._journal, self._searcher, self._store = run.journal, run.searcher, run.searcher.store
        # To be held for `start`, and let go before slow pages are waited for.
        self.turn = asyncio.Semaphore(SEARCHES_A_CALL * run.scale.parallel)
        local = (c for c in run.searcher.connectors if isinstance(c, LocalDocuments))
        self.documents = next(local, None)

    async def search(self, query: str, web: bool, pages: int) -> Pages:
        async with self.turn:
            started = await self.start(query, web, pages)
        return await self.finish(started)

    async def start(self, query: str, web: bool, pages: int) -> Pages:
        """`web` says whether the query may leave the machine."""
        call, query = self._journal.state.usage.tool_calls + 1, query[:LONGEST_QUERY]
        self._journal.emit(ev.ToolCalled(call, 0, WEB_SEARCH, query))
        found = await self._searcher.search(query, 0, web, pages)
        failure = self._searcher.failure([found])
        summary = failure or f"{len(found.hits)} found, {len(found.ready)} read"
        self._journal.emit(ev.ToolReturned(call, not failure, summary))
        return Pages(
            found.ready + found.late, failure and f"A row's search failed: {failure.rstrip('.')}."
        )

    async def finish(self, started: Pages) -> Pages:
        await asyncio.gather(*(asyncio.shield(self._store.read(n, 0)) for n in started.read))
        read = [number for number in started.read if number in self._journal.state.read]
        return Pages(read, started.failure)

    async def open(self, addresses: Iterable[str], are_private: bool = False) -> Pages:
        """Pages that were named outright, so that the loss of one counts as a failure."""
        state = self._journal.state
        hits = (Hit(address, "", is_private=are_private) for address in addresses)
        numbers = [self._store.register(hit).id for hit in hits]
        read = (await self.finish(Pages(numbers))).read
        lost = (state.sources[number] for number in numbers if number not in read)
        causes = (f"{s.site} could not be read: {state.unreadable[s.id]}." for s in lost)
        return Pages(read, " ".join(causes))
