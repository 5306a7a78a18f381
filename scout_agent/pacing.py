"""Waiting well: the one retry loop, a limiter for each service, and threads that never hold on."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from time import monotonic, time
from typing import TYPE_CHECKING, TypeVar

from scout_agent.journal.events import Waiting
from scout_agent.journal.files import Emit

if TYPE_CHECKING:
    from pyrate_limiter import InMemoryBucket, RateItem

T = TypeVar("T")
FIRST_BACKOFF = 0.5
LONGEST_WAIT = 120
MINUTE_MS = 61_000  # a second over, since the service's clock starts later than ours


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


class RateLimit:
    """At most `limit` requests or tokens in any period, first come first served; 0 is no limit."""

    def __init__(self, service: str, unit: str, limit: int, emit: Emit, seconds: float = 0) -> None:
        """The period is a minute, unless `seconds` gives another."""
        self.service, self.unit, self.limit, self.emit = service, unit, limit, emit
        self._period_ms = round(seconds * 1000) or MINUTE_MS
        self._queue = asyncio.Lock()
        self._last_turn = 0.0

    @cached_property
    def _bucket(self) -> "InMemoryBucket":
        from pyrate_limiter import InMemoryBucket, Rate

        return InMemoryBucket([Rate(self.limit, self._period_ms)])

    async def take(self, amount: int = 1) -> "RateItem | None":
        """Waits until that much is free. The result is for `give_back`."""
        if not self.limit:
            return None
        async with self._queue:
            while True:
                item, wait = self._put(amount)
                if item:
                    return item
                if seconds := round(wait, 1):
                    reason = f"limit of {self.limit:,} {self.unit} a minute"
                    self.emit(Waiting(self.service, reason, seconds))
                await asyncio.sleep(wait)

    async def take_between(self, earliest: float, latest: float) -> bool:
        """Books one turn and waits for it, or says at once that it would come too late."""
        now = monotonic()
        turn = max(now, earliest, self._last_turn)
        while turn <= max(now, latest):
            wait = self._put(1, turn)[1] if self.limit else 0
            if not wait:
                self._last_turn = turn
                await asyncio.sleep(turn - monotonic())
                return True
            turn += wait
        return False

    def _put(self, amount: int, not_before: float = 0) -> "tuple[RateItem | None, float]":
        """What was taken, or else the seconds until it can be."""
        from pyrate_limiter import Rate, RateItem

        now = monotonic()
        item = RateItem(self.unit, int(max(now, not_before) * 1000), min(amount, self.limit))
        self._bucket.rates = [Rate(self.limit, self._period_ms)]  # a server may correct it
        self._bucket.leak(int(now * 1000))
        if self._bucket.put(item):
            return item, 0
        milliseconds = self._bucket.waiting(item)
        assert isinstance(milliseconds, int)
        return None, max(milliseconds, 1) / 1000

    def lower_to(self, limit: int) -> bool:
        """Returns whether that is stricter than the limit so far."""
        if limit and (not self.limit or limit < self.limit):
            self.limit = limit
            return True
        return False

    def give_back(self, taken: "RateItem | None") -> None:
        if taken:
            self._bucket.items = [item for item in self._bucket.items if item is not taken]


class Service:
    """Calls to one service queue here instead of being refused, and are retried in view."""

    def __init__(self, name: str, emit: Emit, at_once: int, rpm: int = 0, tries: int = 3) -> None:
        self.name, self.emit, self.tries = name, emit, tries
        self.requests = RateLimit(name, "requests", rpm, emit)
        self._slots = asyncio.Semaphore(at_once)
        self._closed_until = 0.0

    async def call(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Raises the last Transient when no try is left."""
        from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

        def pause(retry: RetryCallState) -> float:
            failure = retry.outcome and retry.outcome.exception()
            assert isinstance(failure, Transient)
            seconds: float = failure.wait or FIRST_BACKOFF * 2 ** (retry.attempt_number - 1)
            if retry.attempt_number < self.tries:
                self.emit(Waiting(self.name, failure.reason, seconds))
                if failure.wait:
                    self._closed_until = max(self._closed_until, monotonic() + seconds)
            return seconds

        async def limited() -> T:
            async with self._slots:
                await asyncio.sleep(self._closed_until - monotonic())
                await self.requests.take()
                return await attempt()

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Transient),
            wait=pause,
            stop=lambda retry: retry.attempt_number >= self.tries,
            reraise=True,
        )
        return await retrying(limited)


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
