"""What all of a reader's requests share: how Scout presents itself, and how it reads a reply."""

import ssl
import zlib
from functools import cache, cached_property
from typing import TYPE_CHECKING

from scout_agent.errors import SourceError
from scout_agent.journal.events import Noticed
from scout_agent.journal.files import Emit
from scout_agent.settings import Settings
from scout_agent.sources.wikimedia import Wikimedia

if TYPE_CHECKING:
    import httpx

MAX_BYTES = 50 * 2**20
MAX_REDIRECTS = 10
PRODUCT = "Scout/0.3"
HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en,*;q=0.5",
    "Accept-Encoding": "gzip",
}


class CutOff(SourceError):
    """The body ended before its stated length, or in the middle of its compression."""

    def __init__(self, message: str = "cut off before its end", hint: str = "") -> None:
        super().__init__(message, hint)


class Network:
    def __init__(self, settings: Settings, emit: Emit) -> None:
        self.settings, self.emit = settings, emit
        self.wikimedia = Wikimedia(settings, self.notice)
        self._told: set[str] = set()

    @cached_property
    def services(self) -> "httpx.AsyncClient":
        """For the services that the settings name, to which the address guard does not apply."""
        return self.new_client()

    def new_client(
        self, transport: "httpx.AsyncBaseTransport | None" = None
    ) -> "httpx.AsyncClient":
        import httpx

        return httpx.AsyncClient(
            headers=HEADERS,
            http2=True,
            transport=transport,
            timeout=self.settings.tool_timeout,
            verify=trusted_certificates(),
            event_hooks={"request": [self._introduce]},
        )

    def notice(self, text: str, changes_answer: bool = False) -> None:
        """Each text is told once, however many requests meet its cause."""
        if text not in self._told:
            self._told.add(text)
            self.emit(Noticed(text, changes_answer=changes_answer))

    async def close(self) -> None:
        if "services" in vars(self):
            await self.services.aclose()

    async def _introduce(self, request: "httpx.Request") -> None:
        """Set anew at each redirect, so that the user's contact goes to Wikimedia alone."""
        about = "research agent"
        if self.settings.contact and self.wikimedia.covers(str(request.url)):
            about = self.settings.contact
        request.headers["User-Agent"] = f"{PRODUCT} ({about})"


@cache
def trusted_certificates() -> ssl.SSLContext:
    import httpx

    return httpx.create_ssl_context()


async def read_body(response: "httpx.Response") -> bytes:
    """The whole of a streamed body, or a SourceError."""
    import httpx
    from h2.exceptions import H2Error

    if (length := response.headers.get("content-length", "")).isdecimal():
        _check_size(int(length))
    inflater = _inflater_for(response.headers.get("content-encoding", ""))
    body = bytearray()
    try:
        async for chunk in response.aiter_raw():
            body += inflater.inflate(chunk, MAX_BYTES + 1 - len(body)) if inflater else chunk
            _check_size(max(len(body), response.num_bytes_downloaded))
    except (httpx.RemoteProtocolError, httpx.ReadError, H2Error):
        raise CutOff from None
    except zlib.error:
        raise SourceError("its compression is damaged") from None
    if inflater and response.num_bytes_downloaded and not inflater.is_complete:
        raise CutOff
    return bytes(body)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise SourceError(f"larger than {MAX_BYTES >> 20} MB")


class _Inflater:
    """httpx's own sets no limit on the size, misses a cut, and stops after gzip's first member."""

    def __init__(self) -> None:
        self._member = zlib.decompressobj(32 + zlib.MAX_WBITS)
        self._in_padding = False

    @property
    def is_complete(self) -> bool:
        return self._member.eof

    def inflate(self, chunk: bytes, room: int) -> bytes:
        inflated = bytearray()
        while chunk and len(inflated) < room and not self._in_padding:
            if not self._member.eof:
                inflated += self._member.decompress(chunk, room - len(inflated))
                chunk = self._member.unused_data
            elif chunk.startswith(b"\x1f"):
                self._member = zlib.decompressobj(32 + zlib.MAX_WBITS)
            else:
                self._in_padding = True
        return bytes(inflated)


def _inflater_for(encoding: str) -> _Inflater | None:
    if encoding.lower() in ("", "identity"):
        return None
    if encoding.lower() in ("gzip", "x-gzip", "deflate"):
        return _Inflater()
    raise SourceError("compressed in a way that was not asked for")
