"""Cut a source's text into quotable passages, and find those that bear on a question."""

import math
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from scout_agent.text.outline import UNCLEAR, Location, Section, Segment, sections
from scout_agent.text.sentences import STRUCK_OUT, sentence_spans
from scout_agent.text.terms import terms

SHORTEST, USUAL, LONGEST = 130, 330, 700
LONGEST_WHOLE = 2_400  # a code sample or a row is cut only past this
SOURCE_FILE = re.compile(r"(`{4,})\w*\n(.*)\n\1\n", re.DOTALL)
TOP_LEVEL_CODE = re.compile(r"^[^\S\n]*+\S.*(?:\n++[^\S\n].*|\n.+)*+", re.MULTILINE)
LONG_ITEM = re.compile(r"(?:-|\d+\.) .* $")  # its first sentence, and the space before a second
MARKED = re.compile(f"{STRUCK_OUT.pattern}|{UNCLEAR.pattern}")
ANNOUNCES = re.compile(r"\b(?:table|follow(?:s|ing)|below)\b", re.IGNORECASE)

KIN = 5  # terms that begin with this many same letters are probably forms of one word
KIN_WEIGHT = 0.4
SATURATION, LENGTH_SHARE = 1.2, 0.75  # BM25's k1 and b, at their usual values
LEAD_BONUS, LEAD_LENGTH = 0.7, 6_000  # a page opens with its summary
LEAST_WEIGHT = 0.6  # of a list of titles, and of a passage without the kind of answer asked for
ANSWER_KINDS = [
    (re.compile(asking, re.IGNORECASE), re.compile(answer))
    for asking, answer in (
        (
            r"\bhow (many|much|large|big|long|old|far|tall|high)|\b(size|number|percentage)\b",
            r"(?<![\w\[])\d|\b(two|three|four|five|six|seven|eight|nine|ten|hundred|million)\b",
        ),
        (r"^when\b|\b(what|which) (year|date)", r"\b(1\d|20)\d\d\b"),
        (r"^who\b", r"[A-Z][a-z]+ [A-Z]"),
    )
]


@dataclass(frozen=True)
class Passage:
    """`text` is exactly `[start:end]` of the source's text."""

    start: int
    end: int
    text: str
    context: str = ""  # its headings; below them a lead-in, or a table's caption and header row
    page: int | None = None
    locator: str = ""  # a place that is no page: "slide 4", "sheet Costs, row 12", "line 40"
    lead_in: str = ""  # the part of the context that is below the headings
    is_ocr: bool = False  # it was read from a picture

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(terms(self.in_context))

    @cached_property
    def borrowed(self) -> frozenset[str]:
        """The terms that it has only from a statement which stands above it."""
        lent = Counter(terms(" ".join(_statements(self.lead_in))))
        return frozenset(term for term in lent if lent[term] >= self.counts[term])

    @cached_property
    def kin(self) -> frozenset[str]:
        return frozenset(term[:KIN] for term in self.counts if term.isalpha())

    @cached_property
    def weight(self) -> float:
        """Its worth before any question: more in the lead, less in a list of names and titles."""
        words = self.text.split()
        plain = sum(word[0].isalpha() and not word[0].isupper() for word in words) / len(words)
        caseless = self.text.startswith(("|", " ")) or len(self.text.encode()) > 2 * len(self.text)
        prose = 1 if caseless else min(1, 2 * plain)
        lead = 1 + LEAD_BONUS * math.exp(-self.start / LEAD_LENGTH)
        return lead * (1 - LEAST_WEIGHT * (1 - prose))

    @property
    def heading(self) -> str:
        """The nearest one or, in a text without any, its lead-in's first line."""
        return self.context.partition("\n")[0].rpartition(" › ")[2]

    @property
    def in_context(self) -> str:
        return f"{self.context}\n{self.text}".lstrip()


def _statements(lead_in: str) -> list[str]:
    """Its sentences that say something of their own, unlike a caption or an announcement."""
    sentences = (lead_in[start:end] for start, end in sentence_spans(lead_in))
    return [one for one in sentences if one.endswith(".") and not ANNOUNCES.search(one)]


def cut(text: str) -> list[Passage]:
    """Whole sentences, rows or code samples, never across a heading, a table's edge or a page."""
    source_file = SOURCE_FILE.fullmatch(text)
    if source_file:
        parts = TOP_LEVEL_CODE.finditer(text, *source_file.span(2))
        segments = [
            Segment("code", part.start(), part.start() + len(part[0].rstrip())) for part in parts
        ]
        outline = [Section(segments, "", Location())]
    else:
        outline = list(sections(text))
    lines = _Lines(text, first=0 if source_file else 1)
    return [
        Passage(
            segment.start,
            segment.end,
            text[segment.start : segment.end],
            f"{section.headings}\n{segment.lead_in}".strip(),
            section.location.page,
            lines.locator(segment, section.location),
            segment.lead_in,
            section.location.is_ocr,
        )
        for section in outline
        for segment in _pack(text, section.segments)
    ]


class _Lines:
    def __init__(self, text: str, first: int) -> None:
        self._breaks = [found.start() for found in re.finditer("\n", text)]
        self._first = first
        # Only a file that is kept line for line ends with a line break.
        self._are_the_files_own = text.endswith("\n") and "\f" not in text

    def locator(self, segment: Segment, location: Location) -> str:
        numbers = ""
        if location.sheet_start is not None:
            numbers = self._numbered(
                "row", segment, -bisect_left(self._breaks, location.sheet_start)
            )
        elif self._are_the_files_own:
            numbers = self._numbered("line", segment, self._first)
        return ", ".join(filter(None, (location.attachment, location.part, numbers)))

    def _numbered(self, name: str, segment: Segment, shift: int) -> str:
        first, last = (bisect_left(self._breaks, at) + shift for at in (segment.start, segment.end))
        return f"{name} {first}" if first == last else f"{name}s {first}–{last}"


def _pack(text: str, segments: list[Segment]) -> list[Segment]:
    packed: list[Segment] = []
    for piece in (piece for segment in segments for piece in _bounded(text, segment)):
        if packed and piece.end - packed[-1].start <= _room(text, packed[-1], piece):
            packed[-1] = replace(packed[-1], end=piece.end)
        else:
            packed.append(piece)
    return packed


def _room(text: str, passage: Segment, following: Segment) -> int:
    """How long the passage may become by taking in what follows it."""
    is_short = passage.end - passage.start < SHORTEST
    introduces = is_short or text[passage.end - 1] == ":"
    if following.kind == "code" and passage.kind == "sentence" and introduces:
        return LONGEST_WHOLE
    if is_short:
        return LONGEST
    gap = text[passage.end : following.start]
    begins_long_item = "\n" in gap and LONG_ITEM.match(text, following.start, following.end + 1)
    if "\n\n" in gap or begins_long_item:
        return 0
    return USUAL


def _bounded(text: str, segment: Segment) -> Iterator[Segment]:
    """Break what is too long for one passage at its best gaps."""
    is_sentence = segment.kind == "sentence"
    longest, usual = (LONGEST, USUAL) if is_sentence else (LONGEST_WHOLE, 2 * LONGEST)
    start = segment.start
    while segment.end - start > longest:
        stop = _best_gap(text, start, start + usual)
        if piece := text[start:stop].rstrip():
            yield replace(segment, start=start, end=start + len(piece))
        start = stop
        keeps_indent = segment.kind == "code"
        while text[start] == "\n" or (text[start].isspace() and not keeps_indent):
            start += 1
    yield replace(segment, start=start)


def _best_gap(text: str, start: int, limit: int) -> int:
    gaps = (
        text.rfind(gap, start + SHORTEST, limit) for gap in ("\n\n", "\n", "; ", ", ", "，", " ")
    )
    stop = next((gap + 1 for gap in gaps if gap > 0), limit)
    for marked in MARKED.finditer(text, start, start + LONGEST):
        if marked.start() < stop < marked.end():  # its second half would pass for plain text
            return marked.start() if marked.start() > start else marked.end()
    return stop


def rank(passages: Sequence[Passage], question: str) -> list[tuple[int, float]]:
    """The index and score of each passage that shares a term with the question, best first."""
    counts = (_occurrences(term, passages) for term in dict.fromkeys(terms(question)))
    scores = bm25(counts, [passage.end - passage.start for passage in passages])
    answer = next((kind for asking, kind in ANSWER_KINDS if asking.search(question)), None)

    def score(index: int) -> float:
        fits = 1 if not answer or answer.search(passages[index].text) else LEAST_WEIGHT
        return scores[index] * passages[index].weight * fits

    return sorted(((index, score(index)) for index in sorted(scores)), key=lambda pair: -pair[1])


def bm25(counts: Iterable[Mapping[int, float]], lengths: Sequence[int]) -> dict[int, float]:
    """`counts` gives, for each term of a query, how often the texts that have it do, by index."""
    usual = sum(lengths) / max(len(lengths), 1)
    scores: dict[int, float] = defaultdict(float)
    for having in counts:
        rarity = math.log(1 + (len(lengths) - len(having) + 0.5) / (len(having) + 0.5))
        for index, count in having.items():
            length = 1 - LENGTH_SHARE + LENGTH_SHARE * lengths[index] / usual
            scores[index] += rarity * count / (count + SATURATION * length)
    return scores


def pick(passages: Sequence[Passage], question: str, chars: int) -> list[int]:
    """The indices of the best passages whose texts total at most `chars`, best first."""
    picked = []
    for index, _ in rank(passages, question):
        if len(passages[index].text) <= chars:
            chars -= len(passages[index].text)
            picked.append(index)
    return picked


def _occurrences(term: str, passages: Sequence[Passage]) -> dict[int, float]:
    beginning = term[:KIN]
    return {
        index: KIN_WEIGHT if term in passage.borrowed else passage.counts.get(term, KIN_WEIGHT)
        for index, passage in enumerate(passages)
        if term in passage.counts or beginning in passage.kin
    }
