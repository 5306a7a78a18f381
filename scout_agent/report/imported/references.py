"""Take the footnotes and the source lists out of anyone's Markdown report."""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from scout_agent.report.imported.addresses import WEB_ADDRESS, address_in, file_named

LABELLED = re.compile(
    r" {0,3}(?:[-*+] +)?\\?[\[【](\^[^\]\s]{1,40}|\d{1,3})\\?[\]】][:.]?\s*(\S.*)"
)
RAISED = re.compile(r"([⁰¹²³⁴-⁹]{1,3}) ?(\S.*)")  # a footnote as a PDF prints it
NUMBERED = re.compile(r" {0,3}(\d{1,3})\\?[.)] +(\S.*)")
HEADED = re.compile(r"#{2,6} (\d{1,3}) (\[.*)")  # Scout's PDF heads each source, above its quotes
UNNUMBERED = re.compile(r" {0,3}(?:[-*+•] +)?(?!\[.*\]:)(\S.*)")
SOURCES_HEADING = re.compile(
    r"[#*_ ]*(?:\w{1,4}\\?\. )?(?:(?:key|selected|cited) )?"
    r"(?:(?:sources?|references?|citations?|bibliography)(?: cited| used| list| (?:and|&) [\w ]+)?"
    r"|works cited|footnotes|endnotes|quellen|literatur|fuentes|referencias|références"
    r"|स्रोत|संदर्भ|参考文献|参考资料|参考来源|来源)[:：*_ ]*",
    re.IGNORECASE,
)
FENCE = re.compile(r" {0,3}(?:```|~~~)")
CITATION = re.compile(r"\[\d{1,3}\\?[\],](?![(:])|<sup>|[.,][⁰¹²³⁴-⁹]")
BARE_CITATION = re.compile(r"[a-z]{2}\.\d{1,3}\s")
YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b")
AUTHOR_FIRST = re.compile(r"[*_\[]*[^\W\d][^()]{0,300}?(?:\(|[.,] )(?:1[5-9]|20)\d\d[a-z]?[).,;]")
LONGEST_ENTRY = 2_000


@dataclass
class ListedWork:
    line: int
    label: str  # empty in a list by author
    text: str
    style: Literal["labelled", "numbered", "headed", "unnumbered"]
    follows_entry: bool = False  # with no heading or prose between them

    @cached_property
    def address(self) -> str:
        return address_in(self.text.strip())


class References:
    """A report may have a list after each chapter, so a label is looked up from where it stands."""

    def __init__(self, groups: Sequence[Sequence[ListedWork]]) -> None:
        self._ends = [group[-1].line for group in groups]
        self._groups = [_addresses(group) for group in groups]
        self._anywhere: dict[str, str] = {}
        for addresses in self._groups:
            for label, address in addresses.items():
                self._anywhere[label] = address or self._anywhere.get(label, "")
        self._by_author = defaultdict[tuple[str, str], list[str]](list)
        for entry in (entry for group in groups for entry in group):
            if first := re.match(r"[\W_]*(?:[A-Z]\. ?)*([^\W\d][\w'’-]*)", entry.text):
                for year in set(YEAR.findall(WEB_ADDRESS.sub("", entry.text))):
                    self._by_author[first[1].casefold(), year].append(entry.address)

    def __contains__(self, label: str) -> bool:
        return label in self._anywhere or f"^{label}" in self._anywhere

    def address(self, label: str, line: int) -> str:
        """Empty if no list gives one."""
        following = bisect_left(self._ends, line)
        for addresses in (*self._groups[following : following + 1], self._anywhere):
            for spelling in (label, f"^{label}"):
                if spelling in addresses:
                    return addresses[spelling]
        return ""

    def by_author(self, surname: str, year: str) -> list[str]:
        """The address of each work that fits, empty where it gives none."""
        return self._by_author.get((surname.casefold(), year), [])


def split_references(markdown: str) -> tuple[str, References]:
    """The report with the lines of those lists blank, and what they held."""
    lines = markdown.split("\n")
    listing = _under_sources_heading(lines)
    if not any(NUMBERED.match(lines[n]) or LABELLED.match(lines[n]) for n in listing):
        listing |= _closing_list(lines)
    groups: list[list[ListedWork]] = [[]]
    body: list[str] = []
    for number, (line, entry) in enumerate(zip(lines, _entries(lines, listing), strict=True)):
        if entry and entry.line == number:
            groups[-1].append(entry)
        elif not entry and groups[-1] and CITATION.search(line):
            groups.append([])
        body.append("" if entry or (number in listing and _is_heading(line)) else line)
    return "\n".join(body), References([group for group in groups if group])


def _entries(lines: list[str], listing: set[int]) -> Iterator[ListedWork | None]:
    """For each line, the entry that it begins or continues."""
    entry, previous = None, ""
    for number, (line, is_code) in enumerate(_with_fences(lines)):
        if entry and _continues(entry, line, previous, number in listing):
            entry.text = f"{entry.text} {line.strip()}"[:LONGEST_ENTRY]
        elif is_code or (not entry and _is_wrapped_citation(line, previous, bool(listing))):
            entry = None
        else:
            new = _entry(line, number, number in listing)
            entry = replace(new, follows_entry=entry is not None) if new else None
        previous = line
        yield entry


def _is_wrapped_citation(line: str, previous: str, has_list: bool) -> bool:
    """In a PDF, a raised number that cites may fall at the start of a line, like a footnote's."""
    if not RAISED.match(line):
        return False
    return bool(previous.strip()) or (has_list and not _has_address(line))


def _is_heading(line: str) -> bool:
    return line.startswith("#") or _is_sources_heading(line)


def _is_sources_heading(line: str) -> bool:
    return len(line) < 60 and bool(SOURCES_HEADING.fullmatch(line))


def _has_address(line: str) -> bool:
    return "](" in line or bool(WEB_ADDRESS.search(line) or file_named(line[:LONGEST_ENTRY]))


def _with_fences(lines: list[str]) -> Iterator[tuple[str, bool]]:
    is_code = False
    for line in lines:
        if FENCE.match(line):
            is_code = not is_code
        yield line, is_code


def _continues(entry: ListedWork, line: str, previous: str, is_listed: bool) -> bool:
    if entry.style == "headed":
        return not line.startswith("#")
    if LABELLED.match(line) or NUMBERED.match(line) or RAISED.match(line):
        return False
    if not line.strip() or line.startswith(("  ", "\t", "http", "<http", "[http")):
        return True
    if not previous.strip():
        return False
    return line[0].islower() or (is_listed and not _starts_anew(line, entry))


def _starts_anew(line: str, entry: ListedWork) -> bool:
    if entry.style == "unnumbered" and AUTHOR_FIRST.match(line):
        return True
    return bool(re.match(r"[-*+•] |\[.*\]:", line)) or _is_heading(line)


def _entry(line: str, number: int, is_listed: bool) -> ListedWork | None:
    if (found := LABELLED.match(line)) and (is_listed or _has_address(line) or "]:" in line[:48]):
        return ListedWork(number, found[1], found[2], "labelled")
    if found := RAISED.match(line):
        return ListedWork(number, unicodedata.normalize("NFKC", found[1]), found[2], "labelled")
    return _listed_entry(line, number) if is_listed else None


def _listed_entry(line: str, number: int) -> ListedWork | None:
    if found := HEADED.match(line):
        return ListedWork(number, found[1], found[2], "headed")
    if _is_heading(line):
        return None
    if found := NUMBERED.match(line):
        return ListedWork(number, found[1], found[2], "numbered")
    # Prose under a heading such as "Sources" is part of the report, and is checked.
    found = UNNUMBERED.match(line)
    if found and not CITATION.search(line) and (_has_address(line) or AUTHOR_FIRST.match(found[1])):
        return ListedWork(number, "", found[1], "unnumbered")
    return None


def _under_sources_heading(lines: list[str]) -> set[int]:
    listing, level = set(), 0
    for number, line in enumerate(lines):
        depth = len(line) - len(line.lstrip("#"))
        if _is_sources_heading(line):
            level = depth or level or 6
        elif 0 < depth <= level:
            level = 0
        if level:
            listing.add(number)
    return listing


def _closing_list(lines: list[str]) -> set[int]:
    """A numbered list of addresses that ends a report which cites by number."""
    start = len(lines)
    while start and (NUMBERED.match(lines[start - 1]) or not lines[start - 1][:1].strip()):
        start -= 1
    items = [found[2] for line in lines[start:] if (found := NUMBERED.match(line))]
    addressed = sum(bool(address_in(item[:LONGEST_ENTRY])) for item in items)
    body = "\n".join(lines[:start])
    if 2 * addressed < len(items) or not (CITATION.search(body) or BARE_CITATION.search(body)):
        return set()
    return set(range(start, len(lines)))


def _addresses(group: Sequence[ListedWork]) -> dict[str, str]:
    """Where lists stand together, citations mean the one with `[n]` labels or most addresses."""

    def rank(entries: dict[str, ListedWork]) -> tuple[bool, bool, int]:
        addressed = sum(bool(entry.address) for entry in entries.values())
        is_labelled = any(entry.style == "labelled" for entry in entries.values())
        return addressed > 0, is_labelled, addressed

    ranked = sorted(_lists(group), key=rank)
    return {label: entry.address for entries in ranked for label, entry in entries.items()}


def _lists(group: Sequence[ListedWork]) -> list[dict[str, ListedWork]]:
    """A list ends where the style changes or the numbers begin again."""
    lists: list[dict[str, ListedWork]] = []
    previous = None
    for entry in (entry for entry in group if entry.label):
        label = entry.label
        if not previous or previous.style != entry.style:
            lists.append({})
        elif entry.style == "numbered" and entry.follows_entry and label == previous.label:
            label = str(len(lists[-1]) + 1)  # a list may number every item "1."
        elif label in lists[-1]:
            lists.append({})
        lists[-1][label] = entry
        previous = entry
    return lists
