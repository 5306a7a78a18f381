"""What a mission's model calls have cost, whichever model made them."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.llm.reply import CHARACTERS_PER_TOKEN, Reply
from scout_agent.llm.request import Request

USUAL_REPLY_TOKENS = 700


class Ledger:
    def __init__(self, prices: tuple[float, ...], emit: Emit) -> None:
        self.prices, self.emit = prices, emit
        self.allowance = inf
        self._committed = 0.0  # spent, or set aside for calls under way

    @contextmanager
    def reserving(self, prompt_tokens: int) -> Iterator[None]:
        """Sets a call's likely cost aside, so that calls made together cannot overspend."""
        estimate = self._price(prompt_tokens, 0, USUAL_REPLY_TOKENS)
        if self._committed + estimate > self.allowance:
            raise ModelError("The cost limit was reached.")
        self._committed += estimate
        try:
            yield
        finally:
            self._committed -= estimate

    def record(self, request: Request, prompt_tokens: int, reply: Reply, seconds: float) -> None:
        """A stream that broke off or was stopped reports no usage, and is billed all the same."""
        sent = reply.input_tokens or prompt_tokens
        received = reply.output_tokens or reply.size // CHARACTERS_PER_TOKEN
        cost = self._price(sent, reply.cached_tokens, received)
        self._committed += cost
        self.emit(
            ev.ModelCalled(request.role, request.step, sent, received, cost, round(seconds, 2))
        )

    def _price(self, sent: int, cached: int, received: int) -> float:
        counts = (sent - cached, cached, received)
        return sum(n * price for n, price in zip(counts, self.prices, strict=True)) / 1e6
