"""The one policy on what a mission may ask, open and recall."""

import re
from collections.abc import Iterable
from datetime import date

from scout_agent.errors import SourceError
from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_agent.report.evidence import Finding
from scout_agent.sources.addresses import (
    ANY_ADDRESS,
    PASSWORD_IN_TEXT,
    addresses_in,
    canonical,
    without_secrets,
)
from scout_agent.sources.guard import SiteFilter

ABOUT_NOW = re.compile(
    r"\b(now|today|tonight|current(ly)?|latest|newest|recent(ly)?|still|so far|at present"
    r"|this (week|month|quarter|year))\b"
    r"|अभी|आज|वर्तमान|ताज़ा|ताजा|नवीनतम|现在|目前|最新|今天|当前|最近",
    re.IGNORECASE,
)
NUMBER_FIELD = "scout-withheld"
NUMBERED = re.compile(rf"[?&]{NUMBER_FIELD}=\d")


class Secrets:
    """Addresses with a password or token in them, which are opened whole and stored without.

    Those that differ in nothing else are stored with a number, so that each stays its own page.
    """

    def __init__(self, typed: Iterable[str] = ()) -> None:
        self._whole: dict[str, str] = {}
        self._alike: dict[str, list[str]] = {}
        for text in typed:
            self._take_in(text)

    def hide(self, text: str) -> str:
        for address in sorted(self._take_in(text), key=len, reverse=True):
            if (bare := without_secrets(address)) != address:
                stored = self._told_apart(address, bare)
                self._whole[stored] = address
                text = text.replace(address, stored)
        # A password with a quotation mark in it cuts its address short.
        return PASSWORD_IN_TEXT.sub("", text)

    def restore(self, address: str) -> str:
        if address not in self._whole and NUMBERED.search(address):
            raise SourceError("its address needs a password or token, which is never stored")
        return self._whole.get(address, address)

    def _take_in(self, text: str) -> list[str]:
        addresses = addresses_in(text, ANY_ADDRESS)
        for address in addresses:
            alike = self._alike.setdefault(canonical(without_secrets(address)), [])
            if address not in alike:
                alike.append(address)
        return addresses

    def _told_apart(self, address: str, bare: str) -> str:
        alike = self._alike[canonical(bare)]
        if len(alike) == 1:
            return bare
        page, hash_sign, fragment = bare.partition("#")
        joint = "&" if "?" in page else "?"
        return f"{page}{joint}{NUMBER_FIELD}={alike.index(address) + 1}{hash_sign}{fragment}"


class AccessPolicy:
    def __init__(self, state: AgentState) -> None:
        self._state, self._request = state, state.request
        self._sites = SiteFilter(state.request.sites, state.request.exclude_sites)

    def permits(self, url: str) -> bool:
        """Whether a web address may be opened. The guard on private networks comes on top."""
        is_offered = self._request.uses_web or url in self._typed_in_a_turn
        return is_offered and self._sites.permits(url)

    @property
    def _typed_in_a_turn(self) -> list[str]:
        """Such an address adds its page to the thread, and switches no search on."""
        is_typed = self._request.kind == "ask" and not self._request.is_challenge
        return addresses_in(self._request.goal) if is_typed else []

    @property
    def models_may_query_web(self) -> bool:
        """Whoever may have seen private text writes no web query, and chooses no link either."""
        return not self._state.is_private

    def may_query_web(self, step: Step) -> bool:
        """The first plan and the user's own words come before any private text."""
        is_unexposed = step.origin in ("plan", "user") and not step.needs
        return self._request.uses_web and (is_unexposed or self.models_may_query_web)

    @property
    def planner_may_see_private(self) -> bool:
        """Its queries go to the web, if anything does."""
        return not self._request.uses_web

    @property
    def may_use_archive(self) -> bool:
        """To a refresh, an archived copy would make a dead page look unchanged."""
        return self._request.kind != "refresh"

    def typed_addresses(self) -> list[str]:
        goal = "" if self._request.is_challenge else self._request.goal
        typed = addresses_in(" ".join([goal, *self._state.steering]))
        return list(filter(self.permits, typed))

    def citable(self, findings: Iterable[Finding]) -> list[Finding]:
        """An old finding does not stand in for a fresh look, nor get round the mission's bounds."""
        # A local document may have changed, and is at hand; so only web findings are recalled.
        allowed = [finding for finding in findings if self.permits(finding.url)]
        if self._request.recent or ABOUT_NOW.search(self._request.goal):
            today = date.today().isoformat()
            return [finding for finding in allowed if finding.retrieved == today]
        return allowed
