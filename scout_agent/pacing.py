"""Waiting well: the one retry loop, a limiter for each service, and threads that never hold on."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from time import monotonic, time
from typing import TypeVar

from scout_agent.journal.events import Waiting
from scout_agent.journal.files import Emit

T = TypeVar("T")
FIRST_BACKOFF = 0.5
LONGEST_WAIT = 120
MINUTE = 61.0  # a second over, since the service's clock starts later than ours


class Transient(Exception):
    """A failure that trying again may mend; `wait` is how long the service asked for."""

    def __init__(self, reason: str, wait: float | None = None) -> None:
        super().__init__(reason, wait)
        self.reason, self.wait = reason, wait


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a reply asks for, as a number or a date, up to LONGEST_WAIT."""
    value = headers.get("retry-after", "")
    if value.replace(".", "", 1).isdecimal():
        return min(float(value), LONGEST_WAIT)
    date = parsedate_tz(value)
    if date and date[0] < 10_000:
        return min(max(mktime_tz(date) - time(), 0), LONGEST_WAIT)
    return None


@dataclass(eq=False)
class Use:
    time: float
    amount: int


class RateLimit:
    """At most `limit` requests or tokens in any period, first come first served; 0 is no limit."""

    def __init__(self, service: str, unit: str, limit: int, emit: Emit, seconds: float = 0) -> None:
        """The period is a minute, unless `seconds` gives another."""
        self.service, self.unit, self.limit, self.emit = service, unit, limit, emit
        self._period = seconds or MINUTE
        self._queue = asyncio.Lock()
        self._uses: list[Use] = []  # the oldest first

    async def take(self, amount: int = 1) -> Use | None:
        """Waits until that much is free. The result is for `give_back`."""
        if not self.limit:
            return None
        async with self._queue:
            while (wait := self._free_at(amount) - monotonic()) > 0:
                if seconds := round(wait, 1):
                    reason = f"limit of {self.limit:,} {self.unit} a minute"
                    self.emit(Waiting(self.service, reason, seconds))
                await asyncio.sleep(wait)
            self._uses.append(Use(monotonic(), amount))
            return self._uses[-1]

    async def take_between(self, earliest: float, latest: float) -> bool:
        """Books one turn and waits for it, or says at once that it would come too late."""
        now = monotonic()
        turn = max(now, earliest, self._free_at(1), *(use.time for use in self._uses[-1:]))
        if turn > max(now, latest):
            return False
        self._uses.append(Use(turn, 1))
        await asyncio.sleep(turn - now)
        return True

    def _free_at(self, amount: int) -> float:
        expired = monotonic() - self._period
        self._uses = [use for use in self._uses if use.time > expired]
        for use in reversed(self._uses):
            amount += use.amount
            if amount > self.limit > 0:
                return use.time + self._period
        return 0

    def lower_to(self, limit: int) -> bool:
        """Returns whether that is stricter than the limit so far."""
        if limit and (not self.limit or limit < self.limit):
            self.limit = limit
            return True
        return False

    def give_back(self, taken: Use | None) -> None:
        self._uses = [use for use in self._uses if use is not taken]


class Service:
    """Calls to one service queue here instead of being refused, and are retried in view."""

    def __init__(self, name: str, emit: Emit, at_once: int, rpm: int = 0, tries: int = 3) -> None:
        self.name, self.emit, self.tries = name, emit, tries
        self.requests = RateLimit(name, "requests", rpm, emit)
        self._slots = asyncio.Semaphore(at_once)
        self._closed_until = 0.0

    async def call(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Raises the last Transient when no try is left."""
        for retries in range(self.tries - 1):
            try:
                return await self._in_turn(attempt)
            except Transient as failure:
                seconds = failure.wait or FIRST_BACKOFF * 2**retries
                self.emit(Waiting(self.name, failure.reason, seconds))
                if failure.wait:
                    self._closed_until = max(self._closed_until, monotonic() + seconds)
            await asyncio.sleep(seconds)
        return await self._in_turn(attempt)

    async def _in_turn(self, attempt: Callable[[], Awaitable[T]]) -> T:
        async with self._slots:
            await asyncio.sleep(self._closed_until - monotonic())
            await self.requests.take()
            return await attempt()


def in_thread(function: Callable[..., T], *arguments: object) -> "asyncio.Future[T]":
    """Like asyncio.to_thread, but a call that blocks cannot delay a stop or an exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            outcome.set_result(function(*arguments))
        except Exception as error:  # noqa: BLE001 - raised again in whoever awaits it
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return asyncio.wrap_future(outcome)


async def cancel(*tasks: "asyncio.Future[T]") -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
