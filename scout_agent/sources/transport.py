"""How a page's request leaves the machine: to the address that was vetted, or through a proxy."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx

from scout_agent.sources.guard import AddressGuard
from scout_agent.sources.network import trusted_certificates


class VettedTransport(httpx.AsyncBaseTransport):
    """httpx's own transport takes no dialer, and any other one must see to the proxies itself."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard
        self._direct = httpcore.AsyncConnectionPool(
            trusted_certificates(),
            max_connections=100,
            max_keepalive_connections=20,
            keepalive_expiry=5,
            http2=True,
            network_backend=_Dialer(guard),
        )
        self._proxies = {
            scheme: httpx.AsyncHTTPTransport(
                trusted_certificates(), http2=True, proxy=url if "://" in url else f"http://{url}"
            )
            for scheme, url in getproxies().items()
            if scheme in ("http", "https", "all")
        }

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if proxy and not proxy_bypass(url.netloc.decode()):
            # A proxy dials for us, and may know names that this machine does not.
            with suppress(OSError):
                await self._guard.resolve(url.host)
            return await proxy.handle_async_request(request)
        sent = httpcore.Request(
            request.method,
            httpcore.URL(scheme=url.scheme, host=url.raw_host, port=url.port, target=url.raw_path),
            headers=request.headers.raw,
            content=request.stream,
            extensions=request.extensions,
        )
        with _httpx_errors():
            reply = await self._direct.handle_async_request(sent)
        return httpx.Response(reply.status, headers=reply.headers, stream=_Body(reply))

    async def aclose(self) -> None:
        await self._direct.aclose()
        for proxy in self._proxies.values():
            await proxy.aclose()


class _Dialer(httpcore.AnyIOBackend):
    """Dials the very address that was vetted, so that a second look-up cannot change it."""

    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def connect_tcp(self, host: str, *rest: Any, **options: Any) -> Any:
        *first, last = await self._guard.resolve(host)
        hurried: dict[str, Any] = options | {"timeout": 3}
        for address in first:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return await super().connect_tcp(address, *rest, **hurried)
        return await super().connect_tcp(last, *rest, **options)


class _Body(httpx.AsyncByteStream):
    def __init__(self, reply: httpcore.Response) -> None:
        self._reply = reply

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _httpx_errors():
            async for chunk in self._reply.aiter_stream():
                yield chunk

    async def aclose(self) -> None:
        await self._reply.aclose()


@contextmanager
def _httpx_errors() -> Iterator[None]:
    """httpx has a twin of the same name for each of these."""
    try:
        yield
    except (httpcore.TimeoutException, httpcore.NetworkError, httpcore.ProtocolError) as error:
        raise getattr(httpx, type(error).__name__)(str(error)) from error
