"""Cut a source's text into quotable passages, and find those that bear on a question."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import terms

SHORTEST, USUAL, LONGEST = 130, 330, 700
LONGEST_CONTEXT = 300
BLOCK = re.compile(
    r"(?P<page>\f)"
    r"|(?<![^\n\f])#{6} +(?P<term>\S[^\n\f]*)"
    r"|(?<![^\n\f])#{1,6} +(?P<heading>[^\n\f]+)"
    r"|(?<![^\n\f])(?P<table>(?:\|[^\n\f]*\n?)++)"
    r"|(?P<prose>\S[^\n\f]*+(?:\n(?!#{1,6} |\||[^\S\n]*+\n)[^\n\f]*+)*+)"
)
ROW = re.compile(r"(?<![^\n\f])(?![-|: ]*$).*\S", re.MULTILINE)
Span = tuple[int, int]

KIN = 5  # terms that begin with this many same letters are probably forms of one word
KIN_WEIGHT, NEIGHBOUR_WEIGHT = 0.4, 0.3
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
    context: str = ""  # its heading and, on a line below, a table's header row
    page: int | None = None
    locator: str = ""  # a place that is no page: "slide 4", "sheet Costs, row 12", "line 40"

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(terms(self.in_context))

    @cached_property
    def kin(self) -> frozenset[str]:
        return frozenset(term[:KIN] for term in self.counts if term.isalpha())

    @cached_property
    def weight(self) -> float:
        """Its worth before any question: more in the lead, less in a list of names and titles."""
        words = self.text.split()
        plain = sum(word[0].isalpha() and not word[0].isupper() for word in words) / len(words)
        caseless = self.text.startswith("|") or len(self.text.encode()) > 2 * len(self.text)
        prose = 1 if caseless else min(1, 2 * plain)
        lead = 1 + LEAD_BONUS * math.exp(-self.start / LEAD_LENGTH)
        return lead * (1 - LEAST_WEIGHT * (1 - prose))

    @property
    def in_context(self) -> str:
        return f"{self.context}\n{self.text}".lstrip()


def cut(text: str) -> list[Passage]:
    """Whole sentences or rows, never across a heading, a table's edge or a PDF's page."""
    return [
        Passage(start, end, text[start:end], context, page)
        for spans, context, page in _sections(text)
        for start, end in _pack(text, spans)
    ]


def _sections(text: str) -> Iterator[tuple[list[Span], str, int | None]]:
    """Runs of sentences or rows that share a context and a page."""
    page = 1 if "\f" in text else None
    heading = context = ""
    prose: list[Span] = []
    blocks = list(BLOCK.finditer(text))
    marked = any(block["heading"] for block in blocks)
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        unmarked = not marked and _is_unmarked_heading(block, following)
        if unmarked or not block["prose"]:
            yield prose, context, page
            prose = []
        if page and block["page"]:
            page += 1
        if unmarked or block["heading"]:
            heading = context = (block["heading"] or block[0]).strip()[:LONGEST_CONTEXT]
        if term := (block["term"] or "").rstrip():
            # The lowest heading is a term being defined, such as a signature, and worth quoting.
            context = f"{heading} › {term[:LONGEST_CONTEXT]}".removeprefix(" › ")
            prose.append((block.start("term"), block.start("term") + len(term)))
        elif block["prose"]:
            prose += [(block.start() + a, block.start() + b) for a, b in sentence_spans(block[0])]
        elif block["table"] and (rows := [r.span() for r in ROW.finditer(text, *block.span())]):
            header = text[slice(*rows[0])][:LONGEST_CONTEXT]
            yield rows, f"{context}\n{header}".lstrip(), page
    yield prose, context, page


def _is_unmarked_heading(block: re.Match[str], following: re.Match[str] | None) -> bool:
    """In text with no `#` lines: a short line that stands alone above a paragraph."""
    line = block["prose"] or ""
    return (
        bool(following and len(following["prose"] or "") > SHORTEST)
        and 0 < len(line) < 70
        and "\n" not in line
        and line[0].isalnum()
        and line[-1].isalnum()
    )


def _pack(text: str, spans: list[Span]) -> list[Span]:
    packed: list[Span] = []
    for start, end in (piece for span in spans for piece in _bounded(text, *span)):
        if packed:
            first, last = packed[-1]
            new_paragraph = "\n\n" in text[last:start]
            room = LONGEST if last - first < SHORTEST else 0 if new_paragraph else USUAL
            if end - first <= room:
                packed[-1] = first, end
                continue
        packed.append((start, end))
    return packed


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    """Break a run with no sentence end, such as code or a list, at its best gaps."""
    while end - start > LONGEST:
        gaps = (
            text.rfind(g, start + SHORTEST, start + USUAL) for g in ("\n", "; ", ", ", "，", " ")
        )
        stop = next((gap + 1 for gap in gaps if gap > 0), start + USUAL)
        if piece := text[start:stop].rstrip():
            yield start, start + len(piece)
        start = stop
        while text[start].isspace():
            start += 1
    yield start, end


def rank(passages: Sequence[Passage], question: str) -> list[tuple[int, float]]:
    """The index and score of each passage that shares a term with the question, best first."""
    scores, nearby = defaultdict[int, float](float), defaultdict[int, float](float)
    lengths = [passage.end - passage.start for passage in passages]
    usual = sum(lengths) / max(len(lengths), 1)
    for term in dict.fromkeys(terms(question)):
        counts = _occurrences(term, passages)
        rarity = math.log(1 + (len(passages) - len(counts) + 0.5) / (len(counts) + 0.5))
        # BM25, and a share of it for the passages around, which often say "it" for the term.
        own = {i: rarity * n / (n + 0.5 + 0.5 * lengths[i] / usual) for i, n in counts.items()}
        for index, gain in own.items():
            scores[index] += gain
        for index in {i + step for i in own for step in (-1, 1, 2)} - own.keys():
            nearby[index] += max(
                own.get(index - 1, 0), 0.6 * own.get(index + 1, 0), 0.5 * own.get(index - 2, 0)
            )
    answer = next((kind for asking, kind in ANSWER_KINDS if asking.search(question)), None)

    def score(index: int) -> float:
        fits = 1 if not answer or answer.search(passages[index].text) else LEAST_WEIGHT
        return (scores[index] + NEIGHBOUR_WEIGHT * nearby[index]) * passages[index].weight * fits

    return sorted(((index, score(index)) for index in sorted(scores)), key=lambda pair: -pair[1])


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
        index: passage.counts.get(term, KIN_WEIGHT)
        for index, passage in enumerate(passages)
        if term in passage.counts or beginning in passage.kin
    }
