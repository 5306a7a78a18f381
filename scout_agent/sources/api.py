"""Calling a service that the settings name: within its limits, in bounded time, with causes."""

import asyncio
import json
from collections.abc import Callable
from contextlib import aclosing
from math import inf
from time import monotonic
from typing import Any

from scout_agent.errors import SourceError
from scout_agent.pacing import RateLimit, Service, Transient, retry_after
from scout_agent.sources.network import CutOff, Network, read_body
from scout_agent.text.cleaning import clean_line

LONGEST_CAUSE = 200  # characters of a service's own words
Json = dict[str, Any]


class Unusable(SourceError):
    """The service is out of credit or refuses its key, so it is not asked again."""


class RateLimited(SourceError):
    """The call's turn would come too late."""


class TooSlow(SourceError):
    """The service did not answer in the time allowed."""


class NotFound(SourceError):
    """The service has no such record."""


class Api:
    def __init__(
        self,
        name: str,
        network: Network,
        at_once: int = 24,
        rate: tuple[int, float] = (0, 0),
        seconds: float = inf,
        diagnose: Callable[[int, str], Unusable | None] = lambda status, body: None,
    ) -> None:
        """`rate` is calls and seconds. `diagnose` knows the refusals that will last."""
        self.name, self._network, self._diagnose = name, network, diagnose
        self._seconds = min(seconds, network.settings.tool_timeout)
        # For a service that says so in another way than with 429.
        self.is_throttled: Callable[[int, bytes], bool] = lambda status, body: False
        calls, period = rate
        self._rate = RateLimit(name, "requests", calls, network.emit, period)
        self._paused_until = 0.0
        self._service = Service(name, network.emit, at_once)
        self._unusable: Unusable | None = None
        self._tried = asyncio.Event()
        self._fault = ""  # why the latest try failed, if trying again might mend it

    async def json(self, url: str, **request: Any) -> Json:
        headers = {"Accept": "application/json", **request.pop("headers", {})}
        reply = _json_in(await self.call(url, headers=headers, **request))
        if not isinstance(reply, dict):
            raise SourceError(f"{self.name} failed: its reply was not JSON.")
        return reply

    async def call(self, url: str, key: dict[str, str] | None = None, **request: Any) -> bytes:
        """A GET, or with `json` a POST. `key` holds the headers that no other host may see."""
        request["headers"] = request.get("headers", {}) | (key or {})
        # Waiting may use up only a part of the time, so that the reply has the rest.
        latest = monotonic() + 0.6 * self._seconds
        try:
            async with asyncio.timeout(self._seconds):
                return await self._service.call(lambda: self._try(url, request, not key, latest))
        except TimeoutError:
            raise TooSlow(f"{self.name} did not answer in {self._seconds:g} s.") from None
        except Transient as failure:
            raise self._failed(failure.reason) from None

    def _failed(self, reason: str) -> SourceError:
        kind = RateLimited if reason == "HTTP 429" else SourceError
        return kind(f"{self.name} failed: {reason}.")

    async def _try(self, url: str, request: Json, may_redirect: bool, latest: float) -> bytes:
        if self._unusable:
            raise self._unusable
        if not await self._rate.take_between(self._paused_until, latest):
            # Tries that fail use up turns too, and then the limit is not the cause.
            await self._tried.wait()
            if self._fault:
                raise self._failed(self._fault)
            raise RateLimited(f"{self.name}'s rate limit is reached.")
        try:
            body = await self._answer(url, request, may_redirect, latest)
        except Transient as failure:
            self._fault = failure.reason
            raise
        finally:
            self._tried.set()
        self._fault = ""
        return body

    async def _answer(self, url: str, request: Json, may_redirect: bool, latest: float) -> bytes:
        async with self._network.wikimedia.turn(url):
            status, wait, body = await self._send(url, request, may_redirect)
        if self.is_throttled(status, body):
            status = 429
        if 200 <= status < 300:
            return body
        self._network.wikimedia.answered(url, status)
        said = body.decode(errors="replace")
        if unusable := self._diagnose(status, said):
            self._unusable = unusable
            raise unusable
        if wait and monotonic() + wait > latest:
            self._paused_until = max(self._paused_until, monotonic() + wait)
            raise RateLimited(f"{self.name} asks for a pause of {wait:g} s (HTTP {status}).")
        if status == 429 or status >= 500:
            raise Transient(f"HTTP {status}", wait)
        kind = NotFound if status == 404 else SourceError
        raise kind(f"{self.name} refused: HTTP {status}{self._cause(said)}.")

    async def _send(
        self, url: str, request: Json, may_redirect: bool
    ) -> tuple[int, float | None, bytes]:
        import httpx

        http = self._network.services
        try:
            built = http.build_request("POST" if "json" in request else "GET", url, **request)
            response = await http.send(built, stream=True, follow_redirects=may_redirect)
            async with aclosing(response):
                body = await read_body(response)
        except httpx.TimeoutException:
            raise TimeoutError from None
        except (httpx.InvalidURL, UnicodeError):
            raise SourceError(f"{self.name} cannot be sent such a request.") from None
        except CutOff:
            raise Transient("its reply was cut off") from None
        except (httpx.HTTPError, OSError):
            raise Transient("no connection") from None
        except SourceError as error:
            raise SourceError(f"{self.name} failed: {error}.") from None
        return response.status_code, retry_after(response.headers), body

    def _cause(self, body: str) -> str:
        """The service's own words, wherever its JSON keeps them."""
        said = _json_in(body)
        while isinstance(said, dict):
            said = said.get("message") or said.get("detail") or said.get("error")
        if not isinstance(said, str):
            return ""
        return f" ({line(self._network.settings.redact(said))[:LONGEST_CAUSE]})"


def _json_in(body: str | bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def field(record: object, *path: str) -> object:
    """What a reply holds at `path`. Any part of a reply may be missing, null or of another type."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record


def items(record: object, *path: str) -> list[object]:
    found = field(record, *path)
    if isinstance(found, list):
        return found
    return [] if found is None else [found]


def text(record: object, *path: str) -> str:
    found = field(record, *path)
    return found if isinstance(found, str) else ""


def line(record: object, *path: str) -> str:
    return clean_line(text(record, *path))
