"""Which hits are worth reading first."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from scout_agent.report.evidence import Source
from scout_agent.sources.connectors.connector import Hit
from scout_agent.text.terms import terms

T = TypeVar("T")
PLACES_PER_REPUTATION = 12  # a site's record moves a hit up or down by at most half of this
PLACES_PER_TITLE = 8  # a title that holds the whole query moves it up by this
PLACES_FOR_LISTING = 10  # and a page that mentions everything and explains nothing, down by this
NEUTRAL = 0.5
INDEX = re.compile(r"(?:general |keyword )?index(?:\s*[-–—|:·].*)?", re.IGNORECASE)
LISTING = re.compile(
    r"\b(?:genindex|bookindex|modindex|keyword.index|site ?map|table of contents)\b"
    r"|\b(?:release.?(?:notes?|log|history)|releaselog|change.?log|what.?s.?new)\b|\brelease[ -]\d",
    re.IGNORECASE,
)
ABOUT_CHANGES = re.compile(r"releas|chang|\bnew\b|version|deprecat|\bsince\b", re.IGNORECASE)


def site_of(hit: Hit) -> str:
    return Source(0, hit.url).site


def reranked(hits: Sequence[Hit], query: str, reputation: Mapping[str, float]) -> list[Hit]:
    wanted = set(terms(query))

    def place(numbered: tuple[int, Hit]) -> float:
        rank, hit = numbered
        in_title = len(wanted & set(terms(hit.title))) / max(len(wanted), 1)
        moved = PLACES_PER_REPUTATION * reputation.get(site_of(hit), NEUTRAL)
        moved += PLACES_PER_TITLE * in_title
        if _is_listing(hit) and not ABOUT_CHANGES.search(query):
            moved -= PLACES_FOR_LISTING
        return rank - moved

    return [hit for _, hit in sorted(enumerate(hits), key=place)]


def _is_listing(hit: Hit) -> bool:
    path = hit.url.split("/", 3)[-1]
    return bool(INDEX.fullmatch(hit.title) or LISTING.search(f"{hit.title} {path}"))


def in_turns(lists: Iterable[Iterable[T]]) -> list[T]:
    """The best of each list, then each one's second best, and so on."""
    return [one for one in chain.from_iterable(zip_longest(*lists)) if one is not None]
