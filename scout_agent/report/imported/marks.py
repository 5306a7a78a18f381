"""Rewrite every way of citing in Markdown as one kind of mark, and take the marks out again.

Reports cite by inline links, footnotes, `[n]` and author and year, and some exports by bare or
raised numbers, or by a chat's citation chips.
"""

import re
import unicodedata

from markdown_it.token import Token

from scout_agent.report.imported.addresses import WEB_ADDRESS
from scout_agent.report.imported.references import References
from scout_agent.text.cleaning import clean

# What a mark may hold in place of an address, besides "[7]" for a label that leads nowhere.
CHIP, REASONING, UNCONFIRMED = "[citation chip]", "[†]", "[‡]"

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
    rf"|{WORDS}(?:[⁰¹²³⁴-⁹]+|oai_citation[^{OPEN}]*){MARK}"
    rf"|{WORDS}(?:(?i:sources?|src|ref|reference|link|here|pdf) ?\d*|[\w./-]+\.[a-z]{{2,}})"
    rf"{MARK}(?! [a-z])"
)
UNTOUCHED = f"`[^`]*`|{MARK}"
QUOTATION = re.compile(r'"[^"]*"|“[^“”]*”')

NUMBERS = r"\d{1,3}(?: ?[-–,;] ?\d{1,3}){0,30}"
LONGEST_RANGE = 50  # [1-900] is no list of sources
LABEL = rf"\[(\^[^\]\s]{{1,40}}|{NUMBERS})\]|【(\d{{1,3}})(?::\d+)?(?:†[^】]{{0,80}})?】"
NAMED_LABEL = re.compile(r"\[([^\W\d][^\[\]]{0,200})\]\[(\d{1,3})\]")
PREMISES = re.compile(rf"{UNTOUCHED}|\[([†‡]) ?({NUMBERS})?\]")
SUPERSCRIPT = re.compile(rf"<sup> ?({NUMBERS}) ?</sup>")
RAISE = str.maketrans("0123456789-–,;", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻˒˒", " ")
LOWER = str.maketrans("⁻˒", "-,")
# After a number, a single letter or a unit, a raised number is a power.
RAISED = (
    r"(?:(?<=\b[12]\d{3})|(?<![\d⁻˒⁰¹²³⁴-⁹])(?<!\b[A-Za-z])(?<!\b(?:[kcm]m|ft|mi|mc)))"
    r"([⁰¹²³⁴-⁹]{1,3}(?:[⁻˒][⁰¹²³⁴-⁹]{1,3}){0,30})"
)
BARE = (
    r"(?:(?<=[^\W\d]{2}[.。])|(?<=[)\]”\"%`$]\.)|(?<=\.[)”\"]))"
    r"(?<!\b[A-Z][a-z]\.)(?<!\b(?:Fig|Vol)\.)"
    r"(\d{1,3})(?= |$)|(?<=\b[12]\d{3}\.)(\d{1,3})(?= [A-Z]|$)"
)
# Such exports also set a number within a sentence, after a space: "in a tree 3, or".
SPACED = re.compile(
    rf"{UNTOUCHED}|(?P<word>\b[a-z][a-z-]{{3,30}}|[)”\"]|[a-z]\.(?= \d+$))"
    rf" (?P<label>[1-9]\d{{0,2}})"
    r"(?=[,;:)](?![\w])|—|$"
    r"| (?:and|or|which|that|is|are|has|have|can|will|with|as|to|for) (?![\d$]))"
)
BEFORE_A_FIGURE = re.compile(
    r"about|above|after|aged?|around|before|below|between|chapter|class|equals?|exactly|figure|from"
    r"|least|levels?|most|nearly|number|only|over|page|phase|port|rank|score|section|size|stage"
    r"|steps?|table|than|tier|type|under|until|value|versions?|were|with|\w+(?:ed|ly)"
)

AUTHORS = (
    r"(?:(?:van|von|de|der|la) )*[A-ZÀ-Ž][\w'’-]{1,30}"
    r"(?:(?:,? (?:and|&)|,)? [A-ZÀ-Ž][\w'’-]{1,30}){0,4}(?: et al\.?)?"
)
DATED = r"(?:1[5-9]|20)\d\d[a-z]?"
PAGES = r"(?:[,:] ?(?:pp?\. ?)?\d[\d–-]{0,12})?"
WORK = re.compile(rf"(?P<authors>{AUTHORS}),? (?P<years>{DATED}(?:, {DATED}){{0,5}}){PAGES}")
PARENTHESIS = re.compile(rf"{UNTOUCHED}|[(\[](?:(?:see|e\.g\.,?|cf\.) )?([^()\[\]]{{6,400}})[)\]]")
NARRATIVE = re.compile(rf"{UNTOUCHED}|\b(?P<authors>{AUTHORS}) \((?P<years>{DATED}){PAGES}\)")


class Marker:
    """Marks the citations of one report."""

    def __init__(self, body: str, references: References) -> None:
        self._references, self._line = references, 0
        # A looser spelling counts only where it is the report's usual one.
        plain = len(re.findall(r"(?<!\\)\[(?:\^?\d[\d_,\s–-]{0,40}|[†‡][\d, ]*)\]|<sup>", body))
        escaped = len(re.findall(rf"\\\[{NUMBERS}\\?\]", body))
        bare = sum(
            "".join(groups) in references for groups in re.findall(BARE, _unstyled(body), re.M)
        )
        self._cites_bare = bare > plain + escaped
        self._escapes_count = not (plain or self._cites_bare)
        spellings = [UNTOUCHED, LABEL, RAISED]
        if self._cites_bare:
            spellings.append(BARE)
        self._labels = re.compile("|".join(spellings))

    def inline(self, token: Token, line: int, shared: str = "") -> str:
        """`shared` holds marks that stand elsewhere, and count as if they followed it."""
        parts, address = [], ""
        for child in token.children or ():
            if child.type == "link_open":
                address = str(child.attrs["href"])
            if child.type not in ("link_open", "link_close"):
                parts.append(self._text(child))
            elif not address.startswith(("#", "mailto:")):
                parts.append(WORDS if child.type == "link_open" else _mark(address))
        return self.plain(f"{''.join(parts)} {shared}", line)

    def plain(self, text: str, line: int) -> str:
        self._line = line
        text = SUPERSCRIPT.sub(lambda raised: raised[1].translate(RAISE), " ".join(text.split()))
        text = re.sub("</?sup>", "", text).replace(CHIP, _mark(CHIP))
        text = NAMED_LABEL.sub(self._named, text)
        text = POINTERS.sub(lambda links: "".join(re.findall(MARK, links[0])), text)
        text = PREMISES.sub(self._premises, text.replace(WORDS, ""))
        text = NARRATIVE.sub(self._narrative, PARENTHESIS.sub(self._parenthesis, text))
        outside = QUOTATION.sub("", text)
        if not re.search(LABEL, outside):
            bare = f"{UNTOUCHED}|({WEB_ADDRESS.pattern})"
            text = re.sub(bare, lambda found: _mark(found[1]) if found[1] else found[0], text)
        # A source's own [12] inside a quotation is text, if the report cites outside it.
        if re.search(f"{OPEN}|{LABEL}", outside):
            text = QUOTATION.sub(lambda quoted: quoted[0].replace("[", BRACKET), text)
        if self._cites_bare:
            text = SPACED.sub(self._spaced, text)
        return self._labels.sub(self._labelled, text)

    def source_cell(self, marked: str) -> str:
        """In a table's column of sources, a plain number cites."""
        return self._marks(_expanded(marked)) if re.fullmatch(NUMBERS, marked) else marked

    def _text(self, token: Token) -> str:
        match token.type, token.content:
            case "code_inline", code:
                return f"`{code}`"
            case "text_special", "[" if not self._escapes_count:
                return BRACKET
            case "html_inline", "<sup>" | "</sup>":
                return token.content
            case "html_inline", tag:
                return " " if tag.startswith("<br") else ""
            case "softbreak" | "hardbreak", _:
                return " "
        return "" if token.type == "image" else clear(token.content)

    def _marks(self, labels: list[str]) -> str:
        addresses = (self._references.address(n, self._line) or f"[{n}]" for n in labels)
        return "".join(map(_mark, addresses))

    def _named(self, link: re.Match[str]) -> str:
        address = self._references.address(link[2], self._line)
        return f"{WORDS}{link[1]}{_mark(address)}" if address else link[0]

    def _premises(self, found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        return _mark(f"[{found[1]}]") + self._marks(_expanded(found[2]) if found[2] else [])

    def _labelled(self, found: re.Match[str]) -> str:
        written = next(filter(None, found.groups()), "")
        labels = _expanded(unicodedata.normalize("NFKC", written.translate(LOWER)))
        is_known = all(label in self._references for label in labels)
        if written and (is_known or written.startswith("^") or _is_dangling(found, labels)):
            return self._marks(labels)
        return found[0]

    def _spaced(self, found: re.Match[str]) -> str:
        word, label = found["word"], found["label"]
        if word and label in self._references and not BEFORE_A_FIGURE.fullmatch(word):
            return word + self._marks([label])
        return found[0]

    def _parenthesis(self, found: re.Match[str]) -> str:
        """(Lee & Kim, 2020; Rao et al. 2021, p. 4)"""
        works = [WORK.fullmatch(part.strip()) for part in (found[1] or "").split(";")]
        marks = [self._work(work) if work else "" for work in works]
        return "".join(marks) if all(marks) else found[0]

    def _narrative(self, found: re.Match[str]) -> str:
        """Lee and Kim (2020)"""
        marks = self._work(found) if found["authors"] else ""
        return found["authors"] + marks if marks else found[0]

    def _work(self, work: re.Match[str]) -> str:
        """Nothing if it is no citation, as "(Paris, 2024)" is none."""
        authors, marks = work["authors"], ""
        for year in work["years"].split(", "):
            listed = (self._references.by_author(word, year) for word in re.split(",? ", authors))
            addresses = next(filter(None, listed), [])
            if not addresses and "et al" in authors:
                addresses = [""]
            marks += "".join(_mark(address or f"[{authors}, {year}]") for address in addresses)
        return marks


def clear(text: str) -> str:
    """Without control, joining and private-use signs, which `&#27;` and its like can bring back."""
    return re.sub("[\u200b\u2060\ue000-\uf8ff]", "", clean(text))


def unmarked(marked: str) -> tuple[str, list[tuple[int, str]]]:
    """The plain text, and each address with the place in it where it is cited."""
    text, end = "", 0
    cited: list[tuple[int, str]] = []
    for run in MARKS.finditer(marked):
        text += marked[end : run.start()]
        end = run.end()
        for mark in re.findall(MARK, run[0]):
            cited.append((len(text), mark[1:-1].replace(BRACKET, "[")))
    return (text + marked[end:]).replace(BRACKET, "["), cited


def _mark(address: str) -> str:
    """Its brackets are hidden, so that "[7]" is not read as a citation a second time."""
    return f"{OPEN}{clear(address).replace('[', BRACKET)}{CLOSE}"


def _unstyled(markdown: str) -> str:
    return re.sub(r"[*\\]", "", markdown)


def _is_dangling(found: re.Match[str], labels: list[str]) -> bool:
    """Whether a label that no list has is still a citation, unlike `a[1]` or the range [0, 1]."""
    if found[0].startswith("【"):
        return True
    if re.fullmatch(r"[1-9]\d*", found[0]):
        return True  # a bare number, which is looked for only where a report cites so
    before, after = (
        found.string[found.start() - 1 : found.start()],
        found.string[found.end() : found.end() + 1],
    )
    is_index = re.fullmatch(r"[A-Za-z\d]", before) and after not in ("", ".", "[")
    return found[0].startswith("[") and "0" not in labels and not is_index


def _expanded(written: str) -> list[str]:
    if not re.fullmatch(NUMBERS, written):
        return [written]
    labels: list[str] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", written):
        numbers = range(int(first), int(last or first) + 1)
        if not 0 < len(numbers) <= LONGEST_RANGE:
            return [written]
        labels += map(str, numbers)
    return labels
