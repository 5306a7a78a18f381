"""Search with no key, through the ddgs library, whose engines often block or hang."""

import asyncio
from contextlib import suppress
from time import monotonic

from scout_agent.errors import SourceError
from scout_agent.files import write_atomically
from scout_agent.journal.request import MissionRequest
from scout_agent.pacing import cancel
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.web import ddgs_worker
from scout_agent.sources.connectors.web.service import HITS, WebSearch, hits_of
from scout_agent.sources.reader import Reader
from scout_agent.sources.workers import Workers

# "auto" would put Wikipedia and Grokipedia first, so that a blocked search looks like a success.
BACKENDS = ("duckduckgo", "yahoo", "startpage")
AT_ONCE = 4
HEAD_START = 2.0  # seconds that an engine has to itself, before the next is asked as well
NOTHING = "no results, or blocked"
HINT = "A service with a key is steadier; see SCOUT_SEARCH."


class Ddgs(WebSearch):
    name = "ddgs"

    def __init__(self, reader: Reader, request: MissionRequest) -> None:
        super().__init__(reader, request)
        # ddgs is native code that can block without letting go of the GIL, so it runs in
        # processes. Each engine has its own, so that one that hangs holds no other up.
        self._workers = {backend: Workers(AT_ONCE, ddgs_worker.load) for backend in BACKENDS}
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._order_file = self.settings.cache_dir / "search-engines.txt"
        self._order = self._remembered_order()
        self._outage: tuple[float, SourceError] | None = None

    async def prepare(self) -> None:
        self._workers[self._order[0]].start()

    async def close(self) -> None:
        for workers in self._workers.values():
            workers.close()

    async def search(self, query: str) -> list[Hit]:
        queued = monotonic()
        async with self._slots:
            # With every engine down, the queue does not wait to find that out search by search.
            if self._outage and self._outage[0] > queued:
                raise self._outage[1]
            return await self._first_answer(self.with_sites(query), list(self._order))

    async def _first_answer(self, query: str, order: list[str]) -> list[Hit]:
        waiting, failures = list(order), dict[str, str]()
        asked: dict[asyncio.Task[list[Hit]], str] = {}
        try:
            while waiting or asked:
                if waiting:
                    backend = waiting.pop(0)
                    asked[asyncio.create_task(self._ask(backend, query))] = backend
                done, _ = await asyncio.wait(
                    asked, timeout=HEAD_START, return_when=asyncio.FIRST_COMPLETED
                )
                for task in done:
                    backend = asked.pop(task)
                    try:
                        hits = task.result()
                    except SourceError as error:
                        failures[backend] = error.message
                    else:
                        self._prefer(backend, order, failures)
                        return hits
        finally:
            await cancel(*asked)
        raise self._failure(failures)

    async def _ask(self, backend: str, query: str) -> list[Hit]:
        timelimit = self.request.recent[0] if self.request.recent else None
        seconds = self.settings.tool_timeout / len(BACKENDS)
        rows = await self._workers[backend].run(
            seconds, ddgs_worker.look_up, query, backend, timelimit, HITS
        )
        if hits := hits_of(rows, url="href", snippet="body"):
            return hits
        raise SourceError(NOTHING)

    def _failure(self, failures: dict[str, str]) -> SourceError:
        causes = "; ".join(f"{backend}: {failures[backend]}" for backend in BACKENDS)
        error = SourceError(f"No results, or the search engines refused ({causes}).", HINT)
        if NOTHING not in failures.values():
            self._outage = (monotonic(), error)
        return error

    def _prefer(self, backend: str, tried: list[str], failures: dict[str, str]) -> None:
        """The engine that answered goes first from now on, and those that it overtook go last."""
        if backend in (tried[0], self._order[0]):
            return
        place = tried.index(backend)
        self._order = tried[place:] + tried[:place]
        cause = failures.get(tried[0], "slow to answer")
        self.reader.network.notice(f"Searching with {backend} in place of {tried[0]} ({cause}).")
        # Unsaved, the order only has to be found again.
        with suppress(OSError):
            self._order_file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._order_file, " ".join(self._order).encode())

    def _remembered_order(self) -> list[str]:
        with suppress(OSError, ValueError):
            order = self._order_file.read_text().split()
            if sorted(order) == sorted(BACKENDS):
                return order
        return list(BACKENDS)
