"""Web addresses: found in text, compared, and cleared of secrets."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_hs.*|_g[al]|.*clid|[gw]braid|igshid|mkt_tok|ref_src|cmpid|ocid|smid"
    r"|srsltid|ncid|amp|guccounter|at_(?:medium|campaign)",
    re.IGNORECASE,
)
ADDRESS = re.compile(r"https?://[^\s<>\"']+", re.IGNORECASE)
SECRET_FIELD = re.compile(
    r"(?<=[?&#;])((?:[\w.-]*(?:token|secret|passw(?:or)?d|signature|credential|api_?key|session(?:_?id)?)"
    r"|(?:[\w.-]*[_.-])?(?:key|sig|auth|authorization|jwt|pwd?|pass|sid|code))=[^&#;]*[&;]?)",
    re.IGNORECASE,
)
CREDENTIALS = re.compile(r"(?<=://)[^/?#\s]*@|(?<=://)[^/?#\s:@]+:(?!\d+(?:[/?#]|$))[^\s@]*@")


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
    return f"https://{host}{path}?{query}".removesuffix("?")


def addresses_in(text: str) -> list[str]:
    """Without the punctuation that a sentence puts after them."""
    found = []
    for address in ADDRESS.findall(text):
        closing = ".,;:!?" if "(" in address else ".,;:!?)"
        found.append(address.rstrip(closing))
    return list(dict.fromkeys(found))


def without_secrets(address: str) -> str:
    """Less its user, its password and every field whose name suggests a key."""
    bare = SECRET_FIELD.sub("", CREDENTIALS.sub("", address))
    return address if bare == address else bare.rstrip("?&#;")
