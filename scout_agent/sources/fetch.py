"""Fetching a page: guarded at every hop, and bounded in time, size and decompression."""

import asyncio
import ssl
import zlib
from collections.abc import Callable
from contextlib import aclosing, suppress
from functools import cache
from typing import Any, Self
from urllib.request import getproxies

import httpcore
import httpx

from scout_agent.errors import SourceError
from scout_agent.settings import Settings
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.extract import extract
from scout_agent.sources.guard import ANY_SITE, AddressGuard, Refused
from scout_agent.sources.workers import Workers

MAX_BYTES = 50 * 2**20
MAX_REDIRECTS = 10
USER_AGENT = "Mozilla/5.0 (compatible; Scout/0.1; research agent)"


def http_client(settings: Settings) -> httpx.AsyncClient:
    headers = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
    return httpx.AsyncClient(headers=headers, timeout=settings.tool_timeout, verify=_trust())


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


class VettedDialer(httpcore.AnyIOBackend):
    """Dials the very address that was vetted, so that a second look-up cannot change it."""

    def __init__(self, guard: AddressGuard) -> None:
        self.guard = guard

    async def connect_tcp(self, host: str, *rest: Any, **options: Any) -> Any:
        *first, last = await self.guard.resolve(host)
        brief: dict[str, Any] = options | {"timeout": 3}
        for address in first:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await super().connect_tcp(address, *rest, **brief)
        return await super().connect_tcp(last, *rest, **options)


class Fetcher:
    def __init__(
        self,
        settings: Settings,
        workers: Workers,
        permits: Callable[[str], bool] = ANY_SITE.permits,
    ) -> None:
        self.workers, self.permits, self.seconds = workers, permits, settings.tool_timeout
        self.guard = AddressGuard(settings.allow_hosts)
        self.downloading: set[str] = set()
        self._slots = asyncio.Semaphore(40)
        self._client = http_client(settings)
        # Passing a transport instead would switch the proxy variables off.
        self._client._transport._pool._network_backend = VettedDialer(self.guard)  # type: ignore[attr-defined]

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def page(self, url: str) -> Document:
        self.downloading.add(url)
        try:
            async with self._slots, asyncio.timeout(self.seconds):
                body, content_type, final = await self._download(url)
        except (TimeoutError, httpx.TimeoutException):
            raise SourceError(f"no answer in {self.seconds:g} s") from None
        except (httpx.InvalidURL, ValueError, OverflowError):
            raise SourceError("not a valid address") from None
        except (httpx.HTTPError, OSError, zlib.error) as error:
            raise SourceError(f"connection failed ({type(error).__name__})") from None
        finally:
            self.downloading.discard(url)
        return await self.workers.run(self.seconds, extract, body, content_type, final)

    async def _download(self, url: str) -> tuple[bytes, str, str]:
        request = self._client.build_request("GET", url)
        for _ in range(MAX_REDIRECTS + 1):
            await self._vet(request.url)
            async with aclosing(await self._client.send(request, stream=True)) as response:
                if response.next_request:
                    request = response.next_request
                    continue
                if not response.is_success:
                    blocked = response.status_code in (401, 403, 429, 451)
                    raise SourceError(f"{'blocked, ' * blocked}HTTP {response.status_code}")
                return (
                    await _body(response),
                    response.headers.get("content-type", ""),
                    str(request.url),
                )
        raise SourceError(f"more than {MAX_REDIRECTS} redirects")

    async def _vet(self, url: httpx.URL) -> None:
        if not self.permits(str(url)):
            raise Refused("outside the sites that may be read")
        if getproxies():
            # A proxy dials for us, and may know names that this machine does not.
            with suppress(OSError):
                await self.guard.resolve(url.host)


async def _body(response: httpx.Response) -> bytes:
    """httpx inflates a whole chunk at once, however large it turns out, so this does it."""
    too_large = SourceError(f"larger than {MAX_BYTES >> 20} MB")
    encoding = response.headers.get("content-encoding", "").lower()
    if int(response.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large
    if encoding not in ("", "identity", "gzip", "x-gzip", "deflate"):
        raise SourceError("compressed in a way that was not asked for")
    inflater = zlib.decompressobj(32 + zlib.MAX_WBITS) if encoding not in ("", "identity") else None
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += inflater.decompress(chunk, MAX_BYTES + 1 - len(body)) if inflater else chunk
        if max(len(body), response.num_bytes_downloaded) > MAX_BYTES:
            raise too_large
    return bytes(body)
