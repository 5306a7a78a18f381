"""Web addresses: found in text, compared, and cleared of secrets."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

TRACKING = re.compile(
    r"utm_.*|mc_[ce]id|_hs.*|_g[al]|.*clid|[gw]braid|igshid|mkt_tok|ref_src|cmpid|ocid|smid"
    r"|srsltid|ncid|amp|guccounter|at_(?:medium|campaign)",
    re.IGNORECASE,
)
WEB_ADDRESS = re.compile(r"https?://[^\s<>\"']+", re.IGNORECASE)
ANY_ADDRESS = re.compile(r"(?:https?)?://[^\s<>\"']+", re.IGNORECASE)  # other schemes from "://"
SECRET_NAME = re.compile(
    r"[\w.-]*(?:token|secret|passw(?:or)?d|signature|credential|session_?id"
    r"|(?:api|access|auth|pass|private|secret|licen[cs]e|subscription)[_.-]?(?:key|code))"
    r"|(?:[\w.-]*[_.-])?(?:sig|auth|authorization|jwt|pwd?|pass)",
    re.IGNORECASE,
)
# These as often choose a page as unlock one, so the value decides: DE, price, 12 or en-GB.
DOUBTFUL_NAME = r"[\w.-]*session|(?:[\w.-]*[_.-])?(?:key|sid|code)"
FIELD = re.compile(
    rf"(?<=[?&#;])({SECRET_NAME.pattern}|{DOUBTFUL_NAME})=([^&#;]*)[&;]?", re.IGNORECASE
)
ORDINARY_VALUE = re.compile(r"[\w.-]{0,5}|[A-Za-z][a-z_-]{0,11}")
USER = r"[^/?#\s:@\[\"'<>]*"
CREDENTIALS = re.compile(rf"(?<=://)[^/?#\s]*@|(?<=://){USER}:(?!\d+(?:[/?#]|$))[^\s@]*@")
PASSWORD_IN_TEXT = re.compile(rf"(?<=://){USER}:(?!\d+\b)[^\s@]{{0,200}}@")


def is_on_the_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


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
    # The result of a query is a source apart from its data file.
    sql = f"#{parts.fragment}" if parts.fragment.startswith("sql=") else ""
    return f"https://{host}{path}?{query}".removesuffix("?") + sql


def addresses_in(text: str, pattern: re.Pattern[str] = WEB_ADDRESS) -> list[str]:
    """Without the punctuation that a sentence puts after them."""
    found = []
    for address in pattern.findall(text):
        closing = ".,;:!?" if "(" in address else ".,;:!?)"
        found.append(address.rstrip(closing))
    return list(dict.fromkeys(found))


def without_secrets(address: str) -> str:
    """Less its user, its password and every field that may hold a key."""
    bare = FIELD.sub(_unless_secret, CREDENTIALS.sub("", address))
    return address if bare == address else bare.rstrip("?&#;")


def _unless_secret(field: re.Match[str]) -> str:
    name, value = field.groups()
    if SECRET_NAME.fullmatch(name) or not ORDINARY_VALUE.fullmatch(value):
        return ""
    return field[0]
