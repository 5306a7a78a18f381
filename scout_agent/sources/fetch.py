"""Downloading: guarded at every hop, polite to each host, and bounded in time and size."""

import asyncio
import socket
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx
from h2.exceptions import H2Error

from scout_agent.errors import SourceError
from scout_agent.pacing import Service, Transient, retry_after
from scout_agent.sources.guard import AddressGuard, Gone, Refused
from scout_agent.sources.network import MAX_REDIRECTS, CutOff, Network, read_body
from scout_agent.sources.transport import VettedTransport

AT_ONCE = 64
AT_ONCE_A_HOST = 6
LONGEST_RETRY_AFTER = 10  # seconds


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    content_type: str
    body: bytes


class HostLimit:
    """A few requests at once to each host.

    One that takes longer than `patience` stops counting, so that slow pages cannot keep a host's
    other pages waiting until the tool call times out.
    """

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(
            partial(asyncio.Semaphore, AT_ONCE_A_HOST)
        )

    @asynccontextmanager
    async def turn(self, host: str) -> AsyncIterator[None]:
        slots, loop = self._slots[host], asyncio.get_running_loop()
        await slots.acquire()
        over = loop.create_future()
        over.add_done_callback(lambda _: slots.release())
        timer = loop.call_later(self._patience, over.cancel)
        try:
            yield
        finally:
            timer.cancel()
            over.cancel()


class Fetcher:
    def __init__(self, network: Network, guard: AddressGuard) -> None:
        self._network = network
        self._seconds = network.settings.tool_timeout
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._host_limit = HostLimit(self._seconds / 5)
        self._retriers: dict[str, Service] = {}
        self._client = network.new_client(VettedTransport(guard))

    async def close(self) -> None:
        await self._client.aclose()

    async def download(
        self, url: str, permits: Callable[[str], bool], method: str = "GET", **request: Any
    ) -> Download:
        """Raises SourceError, whose text never holds the address: that may have a secret in it."""
        try:
            async with asyncio.timeout(self._seconds) as deadline:
                first = self._client.build_request(method, url, **request)
                return await self._follow(first, permits, deadline)
        except (TimeoutError, httpx.TimeoutException):
            raise SourceError(f"no answer in {self._seconds:g} s") from None
        except Transient as failure:
            raise SourceError(failure.reason) from None
        except (httpx.HTTPError, H2Error, OSError) as error:
            raise _connection_failure(error) from None
        except (httpx.InvalidURL, ValueError, OverflowError):
            raise SourceError("not a valid address") from None

    async def _follow(
        self, request: httpx.Request, permits: Callable[[str], bool], deadline: asyncio.Timeout
    ) -> Download:
        for _ in range(MAX_REDIRECTS + 1):
            if request.url.scheme not in ("http", "https") or not permits(str(request.url)):
                raise Refused("outside the sites that may be read")
            host = request.url.host
            if host not in self._retriers:
                self._retriers[host] = Service(host, self._network.emit, at_once=10_000)
            outcome = await self._retriers[host].call(partial(self._send, request, deadline))
            if isinstance(outcome, Download):
                return outcome
            request = outcome
        raise SourceError(f"more than {MAX_REDIRECTS} redirects")

    async def _send(
        self, request: httpx.Request, deadline: asyncio.Timeout
    ) -> Download | httpx.Request:
        """The page, or the request that a redirect asks for."""
        url = str(request.url)
        async with AsyncExitStack() as stack:
            with _paused(deadline) as seconds_left:
                await stack.enter_async_context(self._host_limit.turn(request.url.host))
                await stack.enter_async_context(self._slots)
            await stack.enter_async_context(self._network.wikimedia.turn(url))
            response = await self._client.send(request, stream=True)
            await stack.enter_async_context(aclosing(response))
            if response.next_request:
                return response.next_request
            if not response.is_success:
                self._network.wikimedia.answered(url, response.status_code)
                raise _refusal(response, min(LONGEST_RETRY_AFTER, seconds_left / 2))
            try:
                body = await read_body(response)
            except CutOff as error:
                raise Transient(error.message) from None
            return Download(url, response.headers.get("content-type", ""), body)


@contextmanager
def _paused(deadline: asyncio.Timeout) -> Iterator[float]:
    """Time in Scout's own queue is not held against the page. Gives the seconds that are left."""
    now = asyncio.get_running_loop().time
    seconds_left = (deadline.when() or 0) - now()
    deadline.reschedule(None)
    yield seconds_left
    deadline.reschedule(now() + seconds_left)


def _refusal(response: httpx.Response, longest_wait: float) -> Exception:
    status, wait = response.status_code, retry_after(response.headers)
    reason = f"HTTP {status}"
    if status in (401, 403, 429, 451):
        reason = f"blocked, {reason}"
    if status in (429, 503) and wait is not None and wait <= longest_wait:
        return Transient(reason, wait)
    if status in (404, 410):
        return Gone(reason)
    return SourceError(reason)


def _connection_failure(error: Exception) -> SourceError:
    if isinstance(error, socket.gaierror):
        # The other codes mean that the name server could not be asked.
        if error.errno in (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", None)):
            return Gone("no such host")
        return SourceError("its host could not be looked up")
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return SourceError("its certificate is not trusted")
    return SourceError(f"connection failed ({type(error).__name__})")
