"""The one way to open an address or a file, with its guard and limits."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scout_agent.errors import SourceError
from scout_agent.journal.files import Emit
from scout_agent.settings import Settings
from scout_agent.sources.addresses import is_on_the_web
from scout_agent.sources.folders import SECONDS_TO_READ, path_of, read_file
from scout_agent.sources.formats.document import Document, Redirected
from scout_agent.sources.formats.extract import extract, warm
from scout_agent.sources.guard import ANY_SITE, Refused
from scout_agent.sources.network import MAX_REDIRECTS, Network
from scout_agent.sources.ocr.pictures import Pictures
from scout_agent.sources.workers import Workers

if TYPE_CHECKING:
    from scout_agent.sources.pages import Pages

SECONDS_FOR_FIGURES = 3  # of a web document that has typed text, such as a paper


class Reader:
    def __init__(
        self,
        settings: Settings,
        permits: Callable[[str], bool] = ANY_SITE.permits,
        emit: Emit = lambda event: None,
    ) -> None:
        """`permits` is asked of every web address, at every redirect."""
        self.permits = permits
        self.network = Network(settings, emit)
        self.workers = Workers(warm=warm)
        self.pictures = Pictures(settings, emit)
        # Given the address, body and content type of all that comes from the web, unread.
        self.on_data: Callable[[str, bytes, str], None] | None = None
        # Given each document from the web with its address, to add what others know about it.
        self.annotate: Callable[[Document, str], Awaitable[Document]] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.workers.close()
        self.pictures.close()
        if "_pages" in vars(self):
            await self._pages.close()
        await self.network.close()

    def warm(self) -> None:
        """Let the workers load their libraries during some other wait."""
        self.workers.start()

    async def open(self, address: str, archived: bool = True) -> Document:
        """An http(s) address, a `file:` address or a path. Raises SourceError with the cause.

        With `archived`, a page that is gone is read from the Internet Archive.
        """
        if is_on_the_web(address):
            return await self._completed(await self._pages.open(address, archived), address)
        path = path_of(address) if address.startswith("file:") else Path(address)
        return await self.read_pictures(await self._file(path), path.absolute().as_uri())

    async def read_pictures(self, document: Document, url: str) -> Document:
        """The document with the text of its pictures, and with those named that were not read."""
        seconds = None
        if is_on_the_web(url):
            is_scan = any(picture.is_page for picture in document.pictures)
            seconds = self.network.settings.tool_timeout / 2 if is_scan else SECONDS_FOR_FIGURES
        return await self.pictures.read(document, url, seconds)

    async def parse(
        self, body: str | bytes, url: str, content_type: str = "text/plain; charset=utf-8"
    ) -> Document:
        """A page that a service has sent."""
        if isinstance(body, str):
            body = body.encode(errors="replace")
        try:
            return await self._completed(await self._extract(body, content_type, url), url)
        except Redirected:
            raise SourceError("a page that only leads to another") from None

    @cached_property
    def _pages(self) -> "Pages":
        from scout_agent.sources.pages import Pages

        return Pages(self.network, self.permits, self._extract)

    async def _extract(
        self, body: bytes, content_type: str, url: str, style_sheets: tuple[str, ...] = ()
    ) -> Document:
        if self.on_data:
            self.on_data(url, body, content_type)
        seconds = self.network.settings.tool_timeout
        return await self.workers.run(seconds, extract, body, content_type, url, style_sheets)

    async def _completed(self, document: Document, url: str) -> Document:
        document = await self.read_pictures(document, url)
        if self.annotate and is_on_the_web(url):
            return await self.annotate(document, url)
        return document

    async def _file(self, path: Path) -> Document:
        for _ in range(MAX_REDIRECTS + 1):
            try:
                return await self.workers.run(SECONDS_TO_READ, read_file, path)
            except Redirected as stub:
                path = _beside(path, stub.url)
        raise SourceError(f"more than {MAX_REDIRECTS} redirects")


def _beside(stub: Path, address: str) -> Path:
    """A saved page may be anyone's, so it cannot lead to the web or to the rest of the disk."""
    if address.startswith("file:"):
        target, folder = path_of(address), stub.absolute().parent
        # The drive is compared first: on Windows, a look at another machine's share dials it.
        is_beside = target.drive == folder.drive and target.resolve().parent == folder.resolve()
        if is_beside and not target.name.startswith("."):
            return target
    raise Refused("a page that only leads out of its folder")
