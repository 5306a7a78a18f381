"""Rewrite every way of citing in Markdown as one kind of mark, and take the marks out again.

Reports cite by inline links, footnotes and `[n]`, and some exports by bare or raised numbers.
"""

import re
import unicodedata

from markdown_it.token import Token

from scout_agent.report.imported.references import WEB_ADDRESS
from scout_agent.text.cleaning import clean

# Private-use signs, which the input is cleared of: the two ends of a marked address, a bracket
# that is only text, and the start of a link's words.
OPEN, CLOSE, BRACKET, WORDS = "\ue000", "\ue001", "\ue002", "\ue003"
MARK = f"{OPEN}[^{OPEN}{CLOSE}]*{CLOSE}"
RUN = f"{MARK}(?:[,; ]{{0,3}}{MARK})*+"
MARKS = re.compile(rf" ?[(\[] ?(?:(?i:see|sources?):? )?{RUN} ?[)\]]| ?{RUN}")
LINK = f"{WORDS}[^{WORDS}{OPEN}]*{MARK}"
LINKS = f"{LINK}(?:[,; ]{{0,3}}{LINK}){{0,20}}"
# Links whose words only point at the source, and are no part of the sentence.
POINTERS = re.compile(
    rf"\((?:(?i:see|sources?):? )?{LINKS}\)"
    rf"|(?<=[.!?。।]) ?{LINKS}(?=$| [A-Z])"
    rf"|{WORDS}(?:[^\w{OPEN}]{{0,3}}\d{{0,3}}[^\w{OPEN}]{{0,3}}|(?:https?://|www\.)[^\s{OPEN}]+){MARK}"
    rf"|{WORDS}(?:(?i:sources?|src|ref|reference|link|here|pdf) ?\d*|[\w./-]+\.[a-z]{{2,}})"
    rf"{MARK}(?! [a-z])"
)
NUMBERS = r"\d{1,3}(?: ?[-–,;] ?\d{1,3}){0,30}"
LABEL = rf"\[(\^[^\]\s]{{1,40}}|{NUMBERS})\]|【(\d{{1,3}})(?:†[^】]{{0,80}})?】"
NAMED_LABEL = re.compile(r"\[([^\W\d][^\[\]]{0,200})\]\[(\d{1,3})\]")
RAISED = r"|(?:(?<=[^\W\d]{3})|(?<=[.,]))([⁰¹²³⁴-⁹]{1,3})"
BARE = r"|(?<=[^\W\dA-Z]{2}\.|.[)”\"%]\.)(\d{1,3})(?= |$)"
UNTOUCHED = f"`[^`]*`|{MARK}"
QUOTATION = re.compile(r'"[^"]*"|“[^“”]*”')


class Marker:
    """Marks the citations of one report, given the address of each of its labels."""

    def __init__(self, body: str, addresses: dict[str, str]) -> None:
        self.addresses = addresses
        # Looser spellings count only in a report that uses no plainer one.
        self.escapes_count = not re.search(r"(?<!\\)\[\^?\d[\d_,\s–-]{0,40}\]", body)
        loose = addresses and self.escapes_count and "\\[" not in body and "<sup>" not in body
        self.labels = re.compile(f"{UNTOUCHED}|{LABEL}{RAISED + BARE if loose else ''}")

    def inline(self, token: Token) -> str:
        parts, address = [], ""
        for child in token.children or ():
            if child.type == "link_open":
                address = str(child.attrs["href"])
            within = address.startswith(("#", "mailto:"))
            if child.type == "link_open":
                parts.append("" if within else WORDS)
            elif child.type == "link_close":
                parts.append("" if within else _mark(address))
            else:
                parts.append(self._text(child))
        return self.plain("".join(parts))

    def plain(self, text: str) -> str:
        text = NAMED_LABEL.sub(self._named, " ".join(text.split()))
        text = POINTERS.sub(lambda links: "".join(re.findall(MARK, links[0])), text)
        text = text.replace(WORDS, "")
        outside = QUOTATION.sub("", text)
        if not re.search(LABEL, outside):
            bare = f"{UNTOUCHED}|({WEB_ADDRESS.pattern})"
            text = re.sub(bare, lambda found: _mark(found[1]) if found[1] else found[0], text)
        # A source's own [12] inside a quotation is text, if the report cites outside it.
        if re.search(f"{OPEN}|{LABEL}", outside):
            text = QUOTATION.sub(lambda quoted: quoted[0].replace("[", BRACKET), text)
        return self.labels.sub(self._labelled, text)

    def _text(self, token: Token) -> str:
        match token.type, token.content:
            case "code_inline", code:
                return f"`{code}`"
            case "text_special", "[" if not self.escapes_count:
                return BRACKET
            case "html_inline", tag:
                return {"<sup>": "[", "</sup>": "]"}.get(tag, " " * tag.startswith("<br"))
            case "softbreak" | "hardbreak", _:
                return " "
        return "" if token.type == "image" else clear(token.content)

    def _named(self, link: re.Match[str]) -> str:
        address = self.addresses.get(link[2])
        return f"{WORDS}{link[1]}{_mark(address)}" if address else link[0]

    def _labelled(self, found: re.Match[str]) -> str:
        written = next(filter(None, found.groups()), "")
        labels = _expanded(unicodedata.normalize("NFKC", written))
        known = all(label in self.addresses or f"^{label}" in self.addresses for label in labels)
        is_index = "0" in labels or found.string[found.start() - 1 : found.start()].isalnum()
        dangling = self.addresses and found[0].startswith("[") and not is_index
        if not (written and (known or dangling or written.startswith("^"))):
            return found[0]
        cited = (self.addresses.get(n) or self.addresses.get(f"^{n}") or f"[{n}]" for n in labels)
        return "".join(map(_mark, cited))


def clear(text: str) -> str:
    """Without control and private-use signs, which an entity such as `&#27;` can bring back."""
    return re.sub("[\ue000-\uf8ff]", "", clean(text))


def unmarked(marked: str) -> tuple[str, list[tuple[int, str]]]:
    """The plain text, and each address with the place in it where it is cited."""
    parts, cited, length, end = [], list[tuple[int, str]](), 0, 0
    for run in MARKS.finditer(marked):
        parts.append(marked[end : run.start()])
        length, end = length + len(parts[-1]), run.end()
        cited += [(length, mark[1:-1].replace(BRACKET, "[")) for mark in re.findall(MARK, run[0])]
    return "".join([*parts, marked[end:]]).replace(BRACKET, "["), cited


def _mark(address: str) -> str:
    return f"{OPEN}{clear(address)}{CLOSE}"


def _expanded(written: str) -> list[str]:
    if not re.fullmatch(NUMBERS, written):
        return [written]
    spans = re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", written)
    return [str(n) for a, b in spans for n in range(int(a), max(int(a), int(b or a)) + 1)[:30]]
