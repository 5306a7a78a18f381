"""Rendering a page that needs its scripts, in a Chromium that has no network of its own.

Every name fails to resolve in it and its proxy does not exist. What a page asks for by HTTP is
downloaded by Scout, through the guard; WebSockets, WebRTC and the like get nowhere.
"""

import asyncio
import os
import shutil
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING
from urllib.parse import urldefrag

from scout_agent.errors import SourceError
from scout_agent.pacing import cancel, in_thread
from scout_agent.sources.fetch import Download, Fetcher
from scout_agent.sources.formats.document import NeedsScript
from scout_agent.sources.guard import AddressGuard, Refused, domain_of, host_of
from scout_agent.sources.network import Network

if TYPE_CHECKING:
    from playwright import async_api as playwright

PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://no-network.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
)
AT_ONCE = 3
MOST_REQUESTS = 100  # for one page
SECONDS_TO_SETTLE = 8  # a page that polls never falls quiet
SECONDS_FOR_TIMERS = 1.5
HAS_TEXT = "document.body?.innerText.trim().length > 200"
WITHOUT_TEXT = ("image", "media", "font", "stylesheet")
# Scout goes by its own name, and its client sets the rest.
BROWSERS_HEADERS = ("user-agent", "sec-", "accept-encoding", "host", "cookie", "content-length")


class Browser:
    def __init__(self, network: Network, guard: AddressGuard) -> None:
        self._network, self._guard = network, guard
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._stack = AsyncExitStack()
        self._launch: asyncio.Task[playwright.Browser] | None = None

    async def render(self, page: Download, permits: Callable[[str], bool]) -> Download:
        """The page once its scripts have run. Raises SourceError."""
        seconds = self._network.settings.tool_timeout
        if not self._launch:
            self._launch = asyncio.create_task(self._start())
        try:
            async with asyncio.timeout(seconds), self._slots:
                return await self._render(await asyncio.shield(self._launch), page, permits)
        except TimeoutError:
            raise SourceError(f"its scripts did not finish in {seconds:g} s") from None

    async def close(self) -> None:
        if self._launch:
            # Playwright leaves its processes behind if it is interrupted while starting them.
            await asyncio.wait([self._launch], timeout=5)
            await cancel(self._launch)
        await self._stack.aclose()

    async def _start(self) -> "playwright.Browser":
        try:
            await in_thread(import_module, "playwright.async_api")
        except ImportError:
            hint = "(The extra scout-agent[browser] and a Chromium can read it.)"
            raise NeedsScript(hint=hint) from None
        from playwright.async_api import Error, async_playwright

        driver = await self._stack.enter_async_context(async_playwright())
        program = self._network.settings.browser or next(filter(shutil.which, PROGRAMS), "")
        try:
            return await driver.chromium.launch(
                # With none, Playwright takes the one that it has installed itself.
                executable_path=shutil.which(program) or program or None,
                args=FLAGS,
                # Chromium refuses to start its sandbox as root.
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),
                handle_sigint=False,
            )
        except Error:
            self._network.notice(
                f"{program or 'Chromium'} could not be started, so pages that need JavaScript "
                "are not read. SCOUT_BROWSER takes a Chromium's path, or off."
            )
            raise NeedsScript from None

    async def _render(
        self, chromium: "playwright.Browser", page: Download, permits: Callable[[str], bool]
    ) -> Download:
        from playwright.async_api import Error

        # A public page's scripts must not read the private hosts that the user has allowed.
        is_private = await self._guard.is_private(host_of(page.url))
        fetcher = Fetcher(self._network, self._guard if is_private else AddressGuard())
        requests = _Requests(page, fetcher, permits)
        try:
            async with await chromium.new_context(
                service_workers="block", accept_downloads=False
            ) as context:
                await context.route("**/*", requests.answer)
                html = await _html_of(await context.new_page(), page.url)
        except Error:
            raise SourceError("the browser could not render it") from None
        finally:
            await requests.close()
        if requests.refused:
            self._network.notice(
                f"A page of {domain_of(page.url)} was rendered without {requests.refused} "
                "of its requests, which went past Scout's limits or to addresses that it refuses."
            )
        body = html.encode(errors="replace")
        return replace(page, content_type="text/html; charset=utf-8", body=body)


async def _html_of(tab: "playwright.Page", url: str) -> str:
    from playwright.async_api import TimeoutError as StillBusy

    await tab.goto(url, wait_until="domcontentloaded")
    with suppress(StillBusy):
        await tab.wait_for_load_state("networkidle", timeout=SECONDS_TO_SETTLE * 1000)
    with suppress(StillBusy):
        await tab.wait_for_function(f"() => {HAS_TEXT}", timeout=SECONDS_FOR_TIMERS * 1000)
    return await tab.content()


class _Requests:
    """Answers the requests of one page."""

    def __init__(self, page: Download, fetcher: Fetcher, permits: Callable[[str], bool]) -> None:
        self._page: Download | None = page
        self._fetcher, self._permits = fetcher, permits
        self._downloads: list[asyncio.Task[Download]] = []
        self.refused = 0

    async def answer(self, route: "playwright.Route") -> None:
        from playwright.async_api import Error

        # The page may have been closed in the meantime.
        with suppress(Error):
            try:
                reply = await self._reply(route.request)
            except SourceError as error:
                if isinstance(error, Refused):
                    self.refused += 1
                await route.abort()
            else:
                await route.fulfill(body=reply.body, content_type=reply.content_type)

    async def close(self) -> None:
        await cancel(*self._downloads)
        await self._fetcher.close()

    async def _reply(self, request: "playwright.Request") -> Download:
        if page := self._page:
            self._page = None  # the first request is for the page, which is at hand
            return page
        if request.resource_type in WITHOUT_TEXT:
            # Some apps stop if a style sheet fails, so it is empty instead.
            return Download(request.url, "text/css", b"")
        if request.method not in ("GET", "POST") or len(self._downloads) >= MOST_REQUESTS:
            raise Refused("not needed for reading")
        headers = {k: v for k, v in request.headers.items() if not k.startswith(BROWSERS_HEADERS)}
        download = self._fetcher.download(
            urldefrag(request.url).url,
            self._permits,
            request.method,
            headers=headers,
            content=request.post_data_buffer,
        )
        self._downloads.append(asyncio.create_task(download))
        return await self._downloads[-1]
