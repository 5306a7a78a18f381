"""Tell when two addresses or two texts are one source, so that it is not counted twice."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from scout_agent.text.terms import WORD

TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_hs.*|_g[al]|.*clid|[gw]braid|igshid|mkt_tok|ref_src|cmpid|ocid|smid"
    r"|srsltid|ncid|amp|guccounter|at_(?:medium|campaign)",
    re.IGNORECASE,
)
SHINGLE = 5  # words
COMPARED = 10_000  # characters from the start of each text
FEWEST_SHINGLES = 30
SHARED_OF_SHORTER, SHARED_OF_LONGER = 0.75, 0.4


def canonical(url: str) -> str:
    """A key that every spelling of one page's address shares; not itself an address to fetch."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url
    if parts.scheme not in ("http", "https"):
        return url.partition("#")[0]
    host = re.sub(r"^www\.|:(?:80|443)$", "", parts.netloc.rpartition("@")[2].lower())
    path = re.sub(r"/(?:index\.html?)?$", "", unquote(parts.path))
    fields = parse_qsl(parts.query, keep_blank_values=True)
    query = urlencode(sorted(field for field in fields if not TRACKING.fullmatch(field[0])))
    return f"https://{host}{path}{'?' * bool(query)}{query}"


def is_reprint(text: str, other: str) -> bool:
    """Whether most of each is the other; a page that quotes another at length is not a reprint."""
    shorter, longer = sorted((_shingles(text), _shingles(other)), key=len)
    if len(shorter) < FEWEST_SHINGLES:
        return bool(shorter) and shorter == longer
    needed = max(SHARED_OF_SHORTER * len(shorter), SHARED_OF_LONGER * len(longer))
    return len(shorter) >= needed and len(shorter & longer) >= needed


@lru_cache(maxsize=128)
def _shingles(text: str) -> frozenset[int]:
    words = WORD.findall(text[:COMPARED].lower())
    hashes = map(hash, zip(*(words[offset:] for offset in range(SHINGLE)), strict=False))
    return frozenset(hashes)
