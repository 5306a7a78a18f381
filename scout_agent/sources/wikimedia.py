"""Wikimedia's policy for programs, which holds for its pages as well as for its API."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext

from scout_agent.settings import Settings
from scout_agent.sources.guard import SiteFilter

AT_ONCE = 3
SITES = SiteFilter(
    (
        "mediawiki.org",
        "wikibooks.org",
        "wikidata.org",
        "wikifunctions.org",
        "wikimedia.org",
        "wikinews.org",
        "wikipedia.org",
        "wikiquote.org",
        "wikisource.org",
        "wikiversity.org",
        "wikivoyage.org",
        "wiktionary.org",
    )
)


class Wikimedia:
    def __init__(self, settings: Settings, notice: Callable[[str], None]) -> None:
        self._api, self._contact, self._notice = settings.wikipedia_url, settings.contact, notice
        self._slots = asyncio.Semaphore(AT_ONCE)
        self.articles = self._api.removesuffix("/api.php").removesuffix("/w") + "/wiki/"
        self.calls_a_minute = 200 if settings.contact else 10

    def covers(self, url: str) -> bool:
        """Wikimedia's own hosts, and the wiki that the settings put in Wikipedia's place."""
        return SITES.permits(url) or bool(self._api and url.startswith((self._api, self.articles)))

    def turn(self, url: str) -> AbstractAsyncContextManager[None]:
        return self._slots if self.covers(url) else nullcontext()

    def answered(self, url: str, status: int) -> None:
        if status in (403, 429) and self.covers(url):
            self.advise()

    def advise(self) -> None:
        if self._contact:
            advice = "Check that SCOUT_CONTACT is an email address or a site that reaches you."
        else:
            advice = "Set SCOUT_CONTACT to your email address or site, as its policy asks."
        self._notice(f"Wikimedia refuses or limits Scout's requests. {advice}")
