"""A table's searches, traced and timed like any tool's."""

import asyncio
import json
from collections.abc import Iterable
from typing import NamedTuple

from scout_agent.errors import SourceError
from scout_agent.journal.plan import LONGEST_QUERY
from scout_agent.llm.reply import ToolCall
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.documents import LocalDocuments
from scout_agent.sources.searcher import WEB_SEARCH
from scout_agent.tools.reading import Search
from scout_agent.tools.tool import Observation, StepContext, Tool
from scout_agent.tools.toolbox import Toolbox
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.stages.step import search_failure

SEARCHES_A_CALL = 2  # at once, for each model call that may run at once


class Pages(NamedTuple):
    read: list[int]
    failure: str = ""


class Searching:
    def __init__(self, run: Run) -> None:
        self._run, self._store = run, run.searcher.store
        self._slots = asyncio.Semaphore(SEARCHES_A_CALL * run.scale.parallel)
        local = (c for c in run.searcher.connectors if isinstance(c, LocalDocuments))
        self.documents = next(local, None)

    def turn(self) -> asyncio.Semaphore:
        """To be held for `start`, and let go before slow pages are waited for."""
        return self._slots

    async def search(self, query: str, web: bool, pages: int) -> Pages:
        async with self.turn():
            started = await self.start(query, web, pages)
        return await self.finish(started)

    async def start(self, query: str, web: bool, pages: int) -> Pages:
        """`web` says whether the query may leave the machine."""
        run = self._run
        context = StepContext(run.journal, run.searcher, 0, query, (), web, run.scale.page_chars)

        async def search(context: StepContext, call: Search) -> Observation:
            found = await run.searcher.search(call.query, 0, web, pages)
            context.searches.append(found)
            if failure := search_failure(context):
                raise SourceError(failure)
            return Observation(f"{len(found.hits)} found, {len(found.ready)} read")

        toolbox = Toolbox(context, [Tool(WEB_SEARCH, Search, search, "")], run.roles.tool_seconds)
        call = ToolCall("", WEB_SEARCH, json.dumps({"query": query[:LONGEST_QUERY]}))
        try:
            [seen] = await toolbox.dispatch([call])
        finally:
            await toolbox.close()
        best = [number for found in context.searches for number in found.ready + found.late]
        return Pages(best, "" if seen.ok else f"A search failed: {seen.summary.rstrip('.')}.")

    async def finish(self, started: Pages) -> Pages:
        await asyncio.gather(*(asyncio.shield(self._store.read(n, 0)) for n in started.read))
        read = [number for number in started.read if number in self._run.state.read]
        return Pages(read, started.failure)

    async def open(self, addresses: Iterable[str]) -> Pages:
        """Pages that were named outright, so that the loss of one counts as a failure."""
        state = self._run.state
        numbers = [self._store.register(Hit(address, "")).id for address in addresses]
        read = (await self.finish(Pages(numbers))).read
        lost = (state.sources[number] for number in numbers if number not in read)
        causes = (f"{s.site} could not be read: {state.unreadable[s.id]}." for s in lost)
        return Pages(read, " ".join(causes))
