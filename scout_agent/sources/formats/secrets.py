"""Keys in the text of a file, which must reach no model, journal or report."""

import re
from dataclasses import replace

from scout_agent.sources.formats.document import Document

PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----.{0,300}?[A-Za-z0-9+/]{40}"
    r"|PuTTY-User-Key-File-\d:",
    re.DOTALL,
)
# A PDF that holds a private key is read all the same, as manuals print them as examples.
KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"[^.]{40,8000}?-----END [A-Z ]{0,40}-----"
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
    """A file may hold keys among much that is worth reading."""
    text, in_text = withhold(document.text)
    title, in_title = withhold(document.title)
    links = tuple(link for link in document.links if withhold(link)[0] == link)
    found = in_text + in_title + len(document.links) - len(links)
    if not found:
        return document
    told = f"what looks like a key or a password ({found} in all): withheld"
    return replace(document, title=title, text=text, links=links, unread=(*document.unread, told))


def withhold(text: str) -> tuple[str, int]:
    """The text without its keys, and how many they were."""
    # Page breaks stay, so that later quotes keep their page numbers.
    text, blocks = KEY_BLOCK.subn(lambda key: WITHHELD + "\f" * key[0].count("\f"), text)
    text, tokens = TOKEN.subn(WITHHELD, text)
    text, assigned = ASSIGNED.subn(rf"\1\2{WITHHELD}", text)
    return text, blocks + tokens + assigned
