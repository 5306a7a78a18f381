"""From a web address to its document: through stubs that lead on, a browser, or the archive."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from itertools import chain

from scout_agent.errors import SourceError
from scout_agent.pacing import cancel
from scout_agent.sources.addresses import without_secrets
from scout_agent.sources.archive import Archive, may_be_sharing_link
from scout_agent.sources.browser import Browser
from scout_agent.sources.fetch import Download, Fetcher
from scout_agent.sources.formats.document import Document, NeedsScript, Redirected
from scout_agent.sources.formats.html.linked import LARGEST_SHEET, sheets_linked
from scout_agent.sources.guard import AddressGuard, Gone, SiteFilter, domain_of, host_of
from scout_agent.sources.network import MAX_REDIRECTS, Network

# Of a body, its content type, its address and its style sheets.
Extract = Callable[[bytes, str, str, tuple[str, ...]], Awaitable[Document]]
SECONDS_FOR_SHEETS = 2


class Pages:
    def __init__(self, network: Network, permits: Callable[[str], bool], extract: Extract) -> None:
        self._network, self._permits, self._extract = network, permits, extract
        self._guard = AddressGuard(network.settings.allow_hosts)
        self._fetcher = Fetcher(network, self._guard)
        self._browser = Browser(network, self._guard)
        self._archive = Archive(network)
        self._sheets: dict[str, asyncio.Task[list[str]]] = {}  # a site's pages share them

    async def close(self) -> None:
        await cancel(*self._sheets.values())
        await self._browser.close()
        await self._fetcher.close()

    async def open(self, url: str, archived: bool) -> Document:
        try:
            return await self._live(url)
        except Gone as gone:
            if not (archived and await self._may_ask_archive(url)):
                raise
            try:
                return await self._archived(url)
            except SourceError as error:
                cause = error.message.rstrip(".")
                raise Gone(f"{gone}, and no archived copy was read ({cause})") from None

    async def _live(self, url: str) -> Document:
        for _ in range(MAX_REDIRECTS + 1):
            page = await self._fetcher.download(url, self._permits)
            try:
                return await self._read_or_render(page)
            except Redirected as stub:
                url = stub.url
        raise SourceError(f"more than {MAX_REDIRECTS} redirects")

    async def _read_or_render(self, page: Download) -> Document:
        sheets = await self._sheets_of(page) if "html" in page.content_type else ()
        try:
            return await self._read(page, sheets)
        except NeedsScript:
            if self._network.settings.browser.lower() == "off":
                raise
        return await self._read(await self._browser.render(page, self._permits), sheets)

    async def _read(self, page: Download, sheets: tuple[str, ...] = ()) -> Document:
        # A document's title and links are made from its address.
        return await self._extract(page.body, page.content_type, without_secrets(page.url), sheets)

    async def _sheets_of(self, page: Download) -> tuple[str, ...]:
        """Those that come in time; without its sheet, a browser shows a page bare too."""
        urls = sheets_linked(page.body, page.url)
        for url in urls:
            if url not in self._sheets:
                self._sheets[url] = asyncio.create_task(self._sheet(url, may_import=True))
        found = await asyncio.gather(*(asyncio.shield(self._sheets[url]) for url in urls))
        return tuple(chain(*found))

    async def _sheet(self, url: str, may_import: bool) -> list[str]:
        """After those that it imports."""
        try:
            async with asyncio.timeout(SECONDS_FOR_SHEETS):
                sheet = await self._fetcher.download(url, self._permits)
        except (SourceError, TimeoutError):
            return []
        urls = sheets_linked(sheet.body, sheet.url) if may_import else []
        imported = await asyncio.gather(*(self._sheet(inner, may_import=False) for inner in urls))
        return [*chain(*imported), sheet.body[:LARGEST_SHEET].decode(errors="replace")]

    async def _may_ask_archive(self, url: str) -> bool:
        """The question tells the Archive the address, so it must be one that anybody may know."""
        if not self._network.settings.archive_url:
            return False
        if without_secrets(url) != url or may_be_sharing_link(url):
            return False
        return not await self._guard.is_private(host_of(url))

    async def _archived(self, url: str) -> Document:
        snapshot = await self._archive.find(url)
        # The site filter has passed the page itself; its copy can come from the Archive alone.
        the_archive = SiteFilter((domain_of(snapshot.url),))
        copy = await self._fetcher.download(snapshot.url, the_archive.permits)
        try:
            document = await self._read(replace(copy, url=url))
        except Redirected:
            raise SourceError("it only leads to another page") from None
        self._network.notice(
            f"{url} is gone, so the Internet Archive's copy of {snapshot.date} was read."
        )
        return replace(document, metadata=replace(document.metadata, archived=snapshot.date))
