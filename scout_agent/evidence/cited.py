"""The statements of anyone's Markdown report, each with the addresses that it cites.

Inline links, footnotes, `[n]` with a source list, and the bare or raised numbers that some
research products export are all first rewritten as one kind of mark.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markdown_it.token import Token

from scout_agent.evidence.references import WEB_ADDRESS, markdown_parser, split_references
from scout_agent.evidence.text import clean, sentence_spans, terms

# Private-use signs, which are removed from the input: a mark's ends, and a bracket that is text.
OPEN, CLOSE, BRACKET = "\ue000", "\ue001", "\ue002"
MARK = f"{OPEN}[^{CLOSE}]*{CLOSE}"
MARKS = re.compile(
    rf" ?[(\[] ?(?:(?i:see|sources?):? )?(?:{MARK}[,; ]{{0,3}})+[)\]]| ?{MARK}(?:[,; ]{{0,3}}{MARK})*"
)
NUMBERS = r"\d{1,3}(?: ?[-–,;] ?\d{1,3}){0,30}"
LABEL = rf"\[(\^[^\]\s]{{1,40}}|{NUMBERS})\]|【(\d{{1,3}})(?:†[^】]{{0,80}})?】"
RAISED = r"|(?<=[^\W\d]{3})([⁰¹²³⁴-⁹]{1,3})|(?<=[.,])([⁰¹²³⁴-⁹]{1,3})"
BARE = r"|(?<=[^\W\dA-Z]{2}\.|.[)”\"%]\.)(\d{1,3})(?= |$)"
POINTER = re.compile(
    r"\W*(?:(?:sources?|src|ref\w*|link|here|cit\w+|pdf)\W*)?\d{0,3}\W*|\S+\.[a-z]{2,}(?:/\S*)?",
    re.I,
)
SOURCE_COLUMN = re.compile(r"sources?|references?|citations?|links?", re.IGNORECASE)
QUOTATION = re.compile(r'"[^"]*"|“[^“”]*”')
NOTHING_FOUND = re.compile(r"\W*(?:n/?a|not (?:found|stated)|unknown)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    text: str
    line: int
    addresses: tuple[str, ...] = ()  # as written; "[7]" where the source list gives none


def statements(markdown: str) -> list[Statement]:
    """In the file's order. A sentence with no citation shares the next one in its paragraph."""
    source = clean(re.sub(r"\r\n?", "\n", markdown))
    source = re.sub("\ue200[^\ue200\ue201]*\ue201|[\ue000-\uf8ff]", "", source)
    source = re.sub(r"\A---\n\w+:(?:.*\n){1,100}?---\n", lambda m: "\n" * m[0].count("\n"), source)
    body, addresses = split_references(source)
    return list(_Reader(body, addresses).read())


class _Reader:
    def __init__(self, body: str, addresses: dict[str, str]) -> None:
        self.body, self.addresses = body, addresses
        # Looser spellings count only in a report that uses no plainer one.
        plain = re.search(r"(?<!\\)\[\^?\d[\d_,\s–-]{0,40}\]", body)
        self.escapes_count = not plain
        loose = addresses and not plain and "\\[" not in body and "<sup>" not in body
        self.labels = re.compile(f"`[^`]*`|{MARK}|{LABEL}{RAISED + BARE if loose else ''}")

    def read(self) -> Iterator[Statement]:
        header, row, line = list[str](), list[str](), 0
        tokens = markdown_parser().parse(self.body)
        for position, (previous, token) in enumerate(pairwise(tokens)):
            line = token.map[0] + 1 if token.map else line
            if previous.type == "th_open":
                header.append(_unmarked(self._marked(token))[0])
            elif previous.type == "td_open":
                row.append(self._marked(token))
            elif previous.type == "paragraph_open":
                is_notice = position == 3 and re.fullmatch(r"\*[^*].*\*", token.content)
                marked = self._marked(token)
                yield from _sentences(marked, line) if OPEN in marked or not is_notice else ()
            elif token.type == "html_block":
                visible = re.sub(r"(?s)<!--.*|<[^<>]*>", " ", token.content)
                yield from _sentences(self.labels.sub(self._mark, " ".join(visible.split())), line)
            elif token.type == "tr_close" and row:
                yield from _cells(header, row, line)
                row = []
            elif token.type == "table_close":
                header = []

    def _marked(self, inline: Token) -> str:
        parts, links = list[str](), list[tuple[int, str]]()
        for token in inline.children or ():
            if token.type == "link_open":
                links.append((len(parts), str(token.attrs["href"])))
            elif token.type == "link_close":
                start, address = links.pop()
                parts[start:] = [
                    self._link("".join(parts[start:]), address, parts[start - 1 : start])
                ]
            else:
                parts.append(self._text(token))
        flat = re.sub(r"\[(\[[^\[\]]{1,40}\])\]", r"\1", " ".join("".join(parts).split()))
        flat = re.sub(
            f"`[^`]*`|{MARK}|({WEB_ADDRESS.pattern})",
            lambda found: f"{OPEN}{found[1]}{CLOSE}" if found[1] else found[0],
            flat,
        )
        # A source's own [12] inside a quotation is text, if the report cites outside it.
        if re.search(f"{OPEN}|{LABEL}", QUOTATION.sub("", flat)):
            flat = QUOTATION.sub(lambda quoted: quoted[0].replace("[", BRACKET), flat)
        return self.labels.sub(self._mark, flat)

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
        return "" if token.type == "image" else token.content

    def _link(self, label: str, address: str, before: list[str]) -> str:
        """The link's words stay in the sentence, unless they only point at the source."""
        if address.startswith("#"):
            return f"[{label}]" if label.isdecimal() else label
        if address.startswith("mailto:"):
            return label
        aside = "".join(before).rstrip().endswith(("(", CLOSE))
        words = "" if aside or POINTER.fullmatch(label[:300]) else label
        return f"{words}{OPEN}{address}{CLOSE}"

    def _mark(self, found: re.Match[str]) -> str:
        written = next(filter(None, found.groups()), "")
        labels = _expanded(unicodedata.normalize("NFKC", written))
        known = all(label in self.addresses or f"^{label}" in self.addresses for label in labels)
        before = found.string[found.start() - 1 : found.start()]
        dangling = found[0].startswith("[") and "0" not in labels and not before.isalnum()
        if not written or not (known or written.startswith("^") or (dangling and self.addresses)):
            return found[0]
        cited = (self.addresses.get(n) or self.addresses.get(f"^{n}") or f"[{n}]" for n in labels)
        return "".join(f"{OPEN}{address}{CLOSE}" for address in cited)


def _expanded(written: str) -> list[str]:
    if not re.fullmatch(NUMBERS, written):
        return [written]
    spans = re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", written)
    return [str(n) for a, b in spans for n in range(int(a), max(int(a), int(b or a)) + 1)[:30]]


def _unmarked(marked: str) -> tuple[str, list[tuple[int, str]]]:
    """The plain text, and each address with the place in it where it is cited."""
    parts, cited, length, end = [], list[tuple[int, str]](), 0, 0
    for run in MARKS.finditer(marked):
        parts.append(marked[end : run.start()])
        length, end = length + len(parts[-1]), run.end()
        cited += [(length, mark[1:-1]) for mark in re.findall(MARK, run[0])]
    text = "".join([*parts, marked[end:]]).replace(BRACKET, "[")
    return text.replace(OPEN, " ").replace(CLOSE, " "), cited


def _sentences(marked: str, line: int) -> Iterator[Statement]:
    text, cited = _unmarked(marked)
    spans = sentence_spans(text)
    starts = [start for start, _ in spans]
    own: list[dict[str, None]] = [{} for _ in spans]
    for place, address in cited if spans else ():
        own[max(0, bisect_right(starts, place - 1) - 1)][address] = None
    found, following = [], tuple[str, ...]()
    for (start, end), addresses in zip(spans[::-1], own[::-1], strict=True):
        following, sentence = tuple(addresses) or following, text[start:end]
        if not terms(re.sub(r"(?i)^(?:sources?|see also)\b", "", sentence)):
            continue
        if addresses or _asserts(sentence):
            found.append(Statement(sentence, line, following))
    yield from reversed(found)


def _asserts(sentence: str) -> bool:
    """Not a question, a lead-in or a label."""
    whole = sentence.endswith((".", "。", "।")) or re.search(r"\d", sentence)
    return not sentence.endswith(("?", "？", ":", "：")) and len(terms(sentence)) >= (
        2 if whole else 5
    )


def _cells(header: list[str], row: list[str], line: int) -> Iterator[Statement]:
    """A cell is read with its row's label and its column's header, and may share the row's source."""
    cells = [(text.strip(), [a for _, a in cited]) for text, cited in map(_unmarked, row)]
    shared = [address for _, addresses in cells for address in addresses]
    for position, (column, (text, addresses)) in enumerate(zip(header, cells, strict=False)):
        is_label = position == 0 and len(cells) > 1
        if not (is_label or NOTHING_FOUND.fullmatch(text) or SOURCE_COLUMN.fullmatch(column)):
            read_with = ", ".join(filter(None, (cells[0][0] if position else "", column)))
            yield Statement(f"{read_with}: {text}", line, tuple(dict.fromkeys(addresses or shared)))
