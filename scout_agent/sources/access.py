"""The one policy on what a mission may ask, open and recall."""

import re
from collections.abc import Iterable
from datetime import date

from scout_agent.journal.plan import Step
from scout_agent.journal.request import MissionRequest
from scout_agent.report.evidence import Finding
from scout_agent.sources.addresses import addresses_in, without_secrets
from scout_agent.sources.guard import SiteFilter

ABOUT_NOW = re.compile(
    r"\b(now|today|tonight|current(ly)?|latest|newest|recent(ly)?|still|so far|at present"
    r"|this (week|month|quarter|year))\b"
    r"|अभी|आज|वर्तमान|ताज़ा|ताजा|नवीनतम|现在|目前|最新|今天|当前|最近",
    re.IGNORECASE,
)


class Secrets:
    """Addresses with a password or token in them, which are opened whole and stored without."""

    def __init__(self) -> None:
        self._whole: dict[str, str] = {}

    def hide(self, text: str) -> str:
        for address in sorted(addresses_in(text), key=len, reverse=True):
            if (bare := without_secrets(address)) != address:
                self._whole[bare] = address
                text = text.replace(address, bare)
        return text

    def restore(self, address: str) -> str:
        return self._whole.get(address, address)


class AccessPolicy:
    def __init__(self, request: MissionRequest) -> None:
        self._request = request
        self._sites = SiteFilter(request.sites, request.exclude_sites)

    def permits(self, url: str) -> bool:
        """Whether a web address may be opened. The guard on private networks comes on top."""
        return self._request.uses_web and self._sites.permits(url)

    @property
    def models_may_query_web(self) -> bool:
        """Whoever may have seen local text writes no web query, and chooses no link either."""
        return not self._request.docs

    def may_query_web(self, step: Step) -> bool:
        """The first plan and the user's own words come before any local text."""
        is_unexposed = step.origin in ("plan", "user") and not step.needs
        return self._request.uses_web and (is_unexposed or self.models_may_query_web)

    @property
    def may_recall_local(self) -> bool:
        """What local documents taught must not reach a planner that writes web queries."""
        return not self._request.uses_web

    @property
    def may_use_archive(self) -> bool:
        """To a refresh, an archived copy would make a dead page look unchanged."""
        return self._request.kind != "refresh"

    def typed_addresses(self, steering: Iterable[str]) -> list[str]:
        goal = "" if self._request.is_challenge else self._request.goal
        typed = addresses_in(" ".join([goal, *steering]))
        return list(filter(self.permits, typed))

    def citable(self, findings: Iterable[Finding]) -> list[Finding]:
        """An old finding does not stand in for a fresh look, nor get round the mission's bounds."""
        # A local document may have changed, and is at hand; so only web findings are recalled.
        allowed = [finding for finding in findings if self.permits(finding.url)]
        if self._request.recent or ABOUT_NOW.search(self._request.goal):
            today = date.today().isoformat()
            return [finding for finding in allowed if finding.retrieved == today]
        return allowed
