"""The one way to open an address or a file, with its guard and limits."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scout_agent.journal.files import Emit
from scout_agent.settings import Settings
from scout_agent.sources.folders import SECONDS_TO_READ, path_of, read_file
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.extract import extract, warm
from scout_agent.sources.guard import ANY_SITE
from scout_agent.sources.workers import Workers

if TYPE_CHECKING:
    from scout_agent.sources.fetch import Fetcher


class Reader:
    def __init__(
        self,
        settings: Settings,
        permits: Callable[[str], bool] = ANY_SITE.permits,
        emit: Emit = lambda event: None,
    ) -> None:
        """`permits` is asked of every web address, at every redirect."""
        self._settings, self.permits, self._emit = settings, permits, emit
        self.workers = Workers(warm=warm)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.workers.close()
        if "_fetcher" in vars(self):
            await self._fetcher.__aexit__()

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from scout_agent.sources.fetch import Fetcher

        return Fetcher(self._settings, self.workers, self.permits)

    def warm(self) -> None:
        """Let the workers load their libraries during some other wait."""
        self.workers.start()

    async def open(self, address: str) -> Document:
        """An http(s) address, a `file:` address or a path. Raises SourceError with the cause."""
        if address.lower().startswith(("http://", "https://")):
            return await self.page(address)
        return await self.file(path_of(address) if address.startswith("file:") else Path(address))

    async def parse(self, text: str, url: str) -> Document:
        """A page's text that a service has sent."""
        body, seconds = text.encode(errors="replace"), self._settings.tool_timeout
        return await self.workers.run(seconds, extract, body, "text/plain; charset=utf-8", url)

    async def page(self, url: str) -> Document:
        return await self._fetcher.page(url)

    async def file(self, path: Path) -> Document:
        return await self.workers.run(SECONDS_TO_READ, read_file, path)
