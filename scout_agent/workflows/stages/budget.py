"""`--max-time`, `--max-cost` and "write from what you have": research ends in time to write."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from math import inf
from typing import TYPE_CHECKING

from scout_agent.journal.request import MissionRequest

if TYPE_CHECKING:
    from scout_agent.llm.client import Model

RESEARCH_SHARE = 0.55  # of the money, and of the time unless there is plenty
SECONDS_TO_WRITE = 60
SECONDS_TO_SAVE = 0.5
OUT_OF_TIME = "The time limit was reached."


class Budget:
    """It counts from the start of this run, so a resumed mission has it afresh."""

    def __init__(self, request: MissionRequest) -> None:
        seconds, self._cost = request.max_time or inf, request.max_cost or inf
        start = asyncio.get_running_loop().time()
        self._research_ends = start + max(seconds * RESEARCH_SHARE, seconds - SECONDS_TO_WRITE)
        self._writing_ends = start + seconds - SECONDS_TO_SAVE
        self._reason = ""
        self._research: asyncio.Timeout | None = None
        self.model: Model | None = None  # whose spending it limits

    def reached(self) -> str:
        """Why no more research may be done; empty while it may."""
        if not self._reason and asyncio.get_running_loop().time() >= self._research_ends:
            return OUT_OF_TIME
        return self._reason

    def wrap_up(self) -> None:
        self._reason, self._research_ends = "Research was ended on request.", 0
        if self._research and not self._research.expired():
            self._research.reschedule(0)

    @asynccontextmanager
    async def research(self, share: float = RESEARCH_SHARE) -> AsyncIterator[None]:
        """Its body is cancelled, with no error, when research has to end."""
        async with self._within(self._research_ends, self._cost * share) as timeout:
            self._research = timeout
            try:
                yield
            finally:
                self._research = None

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[None]:
        async with self._within(self._writing_ends, self._cost):
            yield

    @asynccontextmanager
    async def _within(self, deadline: float, cost: float) -> AsyncIterator[asyncio.Timeout]:
        if self.model:
            self.model.allowance = cost
        try:
            async with asyncio.timeout_at(None if deadline == inf else deadline) as timeout:
                yield timeout
        except TimeoutError:
            if not timeout.expired():
                raise
            self._reason = self._reason or OUT_OF_TIME
