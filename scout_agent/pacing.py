"""Waiting well: the one retry loop, a limiter for each service, and threads that never hold on."""

import asyncio
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from time import monotonic
from typing import TypeVar

from scout_agent.journal.events import Waiting
from scout_agent.journal.files import Emit

T = TypeVar("T")
FIRST_BACKOFF = 0.5
LONGEST_WAIT = 120


class Transient(Exception):
    """A failure that trying again may mend; `wait` is how long the service asked for."""

    def __init__(self, reason: str, wait: float | None = None) -> None:
        super().__init__(reason, wait)
        self.reason, self.wait = reason, wait


def retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    return min(float(value), LONGEST_WAIT) if value.replace(".", "", 1).isdecimal() else None


class Service:
    """Calls to one service queue here instead of being refused, and are retried in view."""

    def __init__(self, name: str, emit: Emit, at_once: int, rpm: int = 0, tries: int = 3) -> None:
        self.name, self.emit, self.tries = name, emit, tries
        self._slots = asyncio.Semaphore(at_once)
        self._turn = asyncio.Lock()
        self._starts: deque[float] = deque(maxlen=rpm)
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
                    self._closed_until = monotonic() + seconds
            return seconds

        async def limited() -> T:
            async with self._slots:
                await self._take_turn()
                return await attempt()

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Transient),
            wait=pause,
            stop=lambda retry: retry.attempt_number >= self.tries,
            reraise=True,
        )
        return await retrying(limited)

    async def _take_turn(self) -> None:
        async with self._turn:
            await asyncio.sleep(self._closed_until - monotonic())
            if self._starts and len(self._starts) == self._starts.maxlen:
                # A second over the minute, since the service's clock starts later than ours.
                seconds = self._starts[0] + 61 - monotonic()
                if seconds > 0:
                    reason = f"limit of {self._starts.maxlen} requests a minute"
                    self.emit(Waiting(self.name, reason, round(seconds, 1)))
                    await asyncio.sleep(seconds)
            self._starts.append(monotonic())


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
