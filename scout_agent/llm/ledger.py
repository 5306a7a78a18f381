"""What a mission's model calls have cost, whichever model made them, and what they still may."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from math import inf
from time import monotonic

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.llm.dialect import SMALLEST_REPLY, Call
from scout_agent.llm.reply import CHARACTERS_PER_TOKEN, Reply
from scout_agent.llm.request import Request, text_in

CACHE_WRITE = 1.25  # times the price of input
LIMIT_REACHED = "The cost limit was reached."


class Ledger:
    def __init__(self, prices: tuple[float, ...], emit: Emit) -> None:
        self._input, self._cached, self._output = (price / 1e6 for price in prices)
        self._emit = emit
        self.allowance = inf
        self._spent = 0.0
        self._reserved: list[float] = []  # the most that each call under way can cost
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def reserving(self, call: Call) -> AsyncIterator[int]:
        """Gives the tokens that the reply may take, having set the cost of them all aside.

        Calls under way seldom use what they set aside, so they are waited for before any cut.
        """
        # Some models count each digit as a token.
        digits = sum(map(text_in(call.body["messages"]).count, "0123456789"))
        prompt = (call.prompt_tokens + digits) * self._input * CACHE_WRITE
        while self._reserved and self._left < prompt + call.max_tokens * self._output:
            await self._freed.wait()
        tokens = call.max_tokens
        if self._left < prompt + tokens * self._output:
            if self._left < prompt + SMALLEST_REPLY * self._output:
                raise ModelError(LIMIT_REACHED)
            tokens = int((self._left - prompt) / self._output)
        with self._setting_aside(prompt + tokens * self._output):
            yield tokens

    @contextmanager
    def charging(self, role: str, cost: float) -> Iterator[None]:
        if cost > self._left:
            raise ModelError(LIMIT_REACHED)
        start = monotonic()
        with self._setting_aside(cost):
            yield
            self._spent += cost
        self._emit(ev.ModelCalled(role, None, 0, 0, cost, round(monotonic() - start, 2)))

    @contextmanager
    def _setting_aside(self, cost: float) -> Iterator[None]:
        self._reserved.append(cost)
        try:
            yield
        finally:
            self._reserved.remove(cost)
            self._freed.set()
            self._freed.clear()

    def record(self, request: Request, prompt_tokens: int, reply: Reply, seconds: float) -> None:
        """A stream that broke off or was stopped reports no usage, and is billed all the same."""
        sent = reply.input_tokens or prompt_tokens
        received = reply.output_tokens or reply.size // CHARACTERS_PER_TOKEN
        fresh = sent - reply.cached_tokens + reply.cache_write_tokens * (CACHE_WRITE - 1)
        cost = fresh * self._input + reply.cached_tokens * self._cached + received * self._output
        self._spent += cost
        self._emit(
            ev.ModelCalled(request.role, request.step, sent, received, cost, round(seconds, 2))
        )

    @property
    def _left(self) -> float:
        return self.allowance - self._spent - sum(self._reserved)
