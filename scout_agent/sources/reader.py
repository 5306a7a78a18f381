"""Read single pages and files outside a mission, with the same guard and limits."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from scout_agent.settings import Settings
from scout_agent.sources.extract import Page
from scout_agent.sources.folders import SECONDS_TO_READ, read_file
from scout_agent.sources.workers import Workers

if TYPE_CHECKING:
    from scout_agent.sources.fetch import Fetcher


class Reader:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._workers = settings, Workers()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._workers.close()
        if "_fetcher" in vars(self):
            await self._fetcher.__aexit__()

    @cached_property
    def _fetcher(self) -> "Fetcher":
        from scout_agent.sources.fetch import Fetcher

        return Fetcher(self._settings, self._workers)

    async def page(self, url: str) -> Page:
        return await self._fetcher.page(url)

    async def file(self, path: Path) -> Page:
        return await self._workers.run(SECONDS_TO_READ, read_file, path)
