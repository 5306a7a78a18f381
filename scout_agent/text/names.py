"""The names of things: whether two are spellings of one, and where a text uses them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from scout_agent.text.terms import MARKS, OPTIONAL_MARKS, UNSPACED, terms

# An underscore, "++" and ".2" belong to a name: work_mem is not maintenance_work_mem, nor C C++.
WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[{MARKS}])+(?:\.\d+)*[+#]*")
LEGAL_FORM = re.compile(
    r"(?:,? (?:inc|incorporated|corp|corporation|company|co|ltd|limited|llc|llp|plc|pvt|pty|gmbh|ag"
    r"|s\.?a|b\.?v|n\.?v|oyj?|ab)\b\.?)+$",
    re.IGNORECASE,
)
LONGEST_ENDING, SHORTEST_STEM = 2, 4
Words = tuple[str, ...]


def words_of(text: str) -> Words:
    plain = OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text.replace(",", " ")))
    return tuple(WORD.findall(unicodedata.normalize("NFC", plain).casefold()))


def core_of(name: str) -> Words:
    """Its words without an article, a company's legal form or a remark in brackets."""
    bare = re.sub(r"(?i)^the | \(.*\)$", "", name)
    return words_of(LEGAL_FORM.sub("", bare)) or words_of(name)


def spelling_key(name: str) -> str:
    """The same for "Digital Ocean" and "DigitalOcean, Inc.". Brackets tell namesakes apart."""
    return "".join(words_of(LEGAL_FORM.sub("", re.sub(r"(?i)^the ", "", name)))) or name


def differ_in_law(name: str, other: str) -> bool:
    """Acme Ltd and Acme AG are two firms, while Acme may be either."""
    forms = [LEGAL_FORM.search(text) for text in (name, other)]
    return all(forms) and len({"".join(words_of(form[0]))[:2] for form in forms if form}) > 1


def is_spelled_in(name: str, file: str) -> bool:
    """A file's name may run words together, as GENERALMILLS_2022.pdf does."""
    letters = r"[\W_]*".join(map(re.escape, core_of(name)))
    return bool(re.search(rf"(?<![^\W_]){letters}(?![^\W\d_])", " ".join(words_of(file))))


def resembles(name: str, text: str) -> bool:
    """Whether the text has half of the name's words, however they end or are spaced."""
    letters = "".join(words_of(text)).replace("_", "")
    words = [word.replace("_", "") for word in core_of(name)]
    stems = [word[: max(len(word) - LONGEST_ENDING, SHORTEST_STEM)] for word in words]
    return 2 * sum(stem in letters for stem in stems) >= len(stems)


def is_worded_from(name: str, text: str) -> bool:
    """Whether the text has all of the name's words, in any order and with any ending."""
    words, stems = set(words_of(text)), set(terms(text))

    def is_there(word: str) -> bool:
        if not re.search(r"[\d_+#]", word) and (own := terms(word)):
            return word in words or stems.issuperset(own)
        return word in words

    return all(map(is_there, words_of(name)))


class Names:
    """Finds any number of names in one pass over a text."""

    def __init__(self, names: Iterable[tuple[int, str]]) -> None:
        self._owners: dict[Words, set[int]] = defaultdict(set)
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by a name's first word
        names = list(names)
        owners = Counter(core for _, core in {(owner, core_of(name)) for owner, name in names})
        for owner, name in names:
            # Rows that differ only in their legal form are known by the whole of their names.
            has_twin = owners[core_of(name)] > 1 and LEGAL_FORM.search(name)
            if core := words_of(name) if has_twin else core_of(name):
                self._owners[core].add(owner)
                self._lengths[core[0]].add(len(core))

    def within(self, text: str) -> dict[int, float]:
        """The owners of the names in the text, each with the share of it that the name takes."""
        words = words_of(text)
        found: dict[int, float] = {}
        for start, word in enumerate(words):
            # "Birch GmbH" does not name Birch as well.
            for length in sorted(self._lengths.get(word, ()), reverse=True):
                if owners := self._owners.get(name := words[start : start + length]):
                    found |= dict.fromkeys(owners, len(name) / len(words))
                    break
        return found
