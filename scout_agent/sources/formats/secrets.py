"""Keys in the text of a file, which must reach no model, journal or report."""

import re
from dataclasses import replace

from scout_agent.sources.formats.document import Document

PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----.{0,300}?[A-Za-z0-9+/]{40}"
    r"|PuTTY-User-Key-File-\d:",
    re.DOTALL,
)
TOKEN = re.compile(
    r"\b(?:AKIA[A-Z0-9]{16}|AIza[\w-]{35}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
    r"|xox[abprs]-[\w-]{20,}|(?:sk|gsk|hf|tvly)[-_](?=[\w-]{0,40}\d)[\w-]{28,})"
)
# Such as DB_PASSWORD=hunter22, "api_key": "a1b2c3d4", or the password in an address.
ASSIGNED = re.compile(
    r"""((?:password|passwd|secret|token|(?:api|access|secret)[_-]?key)["']?[ ]?[:=][ ]?["']?)
        (?=[^\s"'(]{0,80}\d)(?![\d.]+\b|[a-z_]\w*\.[a-z_])[^\s"'()<>{}\[\]$,;]{8,}+(?![(\[])
    |(://[^\s/:@]{1,100}:)[^\s/@$<{]{3,100}(?=@)""",
    re.IGNORECASE | re.VERBOSE,
)
WITHHELD = "[secret withheld]"


def without_tokens(document: Document) -> Document:
    """Settings and source files hold keys among much that is worth reading."""
    text, tokens = TOKEN.subn(WITHHELD, document.text)
    text, assigned = ASSIGNED.subn(rf"\1\2{WITHHELD}", text)
    if not tokens + assigned:
        return document
    told = f"what looks like a key or a password ({tokens + assigned} in all): withheld"
    return replace(document, text=text, unread=(*document.unread, told))
