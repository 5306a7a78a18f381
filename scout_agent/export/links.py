"""The addresses that an export may link to."""

import re
from urllib.parse import quote as percent_encode

from scout_agent.report.evidence import Quote, Source

FRAGMENT_WORDS = 5


def link_to(source: Source) -> str:
    """The source's address if it is safe to follow, which only http(s) ones are."""
    if not source.url.lower().startswith(("http://", "https://")):
        return ""
    return percent_encode(source.url, safe="%/:?#[]@!$&'()*+,;=", errors="replace")


def link_to_quote(source: Source, quote: Quote) -> str:
    """What makes a browser scroll to the quote: its page, or its longest unbroken stretch."""
    if not (address := link_to(source).partition("#")[0]):
        return ""
    if quote.page:
        return f"{address}#page={quote.page}"
    stretch = max(re.split(r"[\n|]", quote.text), key=len)
    words = re.sub(r"^\s*(?:[-*>]|#+|\d+\.)\s|\*\*|`", "", stretch).split()
    ends = [words]
    if len(words) > 2 * FRAGMENT_WORDS:
        ends = [words[:FRAGMENT_WORDS], words[-FRAGMENT_WORDS:]]
    encoded = (percent_encode(" ".join(end), safe="", errors="replace") for end in ends)
    return f"{address}#:~:text=" + ",".join(encoded).replace("-", "%2D")
