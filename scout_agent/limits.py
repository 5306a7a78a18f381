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


class Limits:
    """They count from the start of this run, so a resumed mission has them afresh."""

    def __init__(self, brief: MissionRequest) -> None:
        self.seconds, self.cost = brief.max_time or inf, brief.max_cost or inf
        self._start = asyncio.get_running_loop().time()
        self._research_ends = self._start + max(
            self.seconds * RESEARCH_SHARE, self.seconds - SECONDS_TO_WRITE
        )
        self._reason = ""
        self._research: asyncio.Timeout | None = None

    def reached(self) -> str:
        """Why no more research may be done; empty while it may."""
        late = asyncio.get_running_loop().time() >= self._research_ends
        return self._reason or "The time limit was reached." * late

    def wrap_up(self) -> None:
        self._reason, self._research_ends = "Research was ended on request.", 0
        if self._research and not self._research.expired():
            self._research.reschedule(0)

    @asynccontextmanager
    async def research(self, model: "Model | None") -> AsyncIterator[None]:
        async with self._within(model, self._research_ends, self.cost * RESEARCH_SHARE) as timeout:
            self._research = timeout
            try:
                yield
            finally:
                self._research = None

    @asynccontextmanager
    async def writing(self, model: "Model | None") -> AsyncIterator[None]:
        async with self._within(model, self._start + self.seconds - SECONDS_TO_SAVE, self.cost):
            yield

    @asynccontextmanager
    async def _within(
        self, model: "Model | None", deadline: float, cost: float
    ) -> AsyncIterator[asyncio.Timeout]:
        if model:
            model.allowance = cost
        try:
            async with asyncio.timeout_at(None if deadline == inf else deadline) as timeout:
                yield timeout
        except TimeoutError:
            if not timeout.expired():
                raise
            self._reason = self._reason or "The time limit was reached."
