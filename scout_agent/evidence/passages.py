"""Cut a source's text into quotable passages, and find those that bear on a question."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from scout_agent.evidence.text import sentence_spans, terms

SHORTEST, USUAL, LONGEST = 150, 400, 700
LONGEST_CONTEXT = 300
BLOCK = re.compile(
    r"(?P<page>\f)"
    r"|(?<![^\n\f])#{1,6} +(?P<heading>[^\n\f]+)"
    r"|(?<![^\n\f])(?P<table>(?:\|[^\n\f]*\n?)++)"
    r"|(?P<prose>\S[^\n\f]*+(?:\n(?!#{1,6} |\||[^\S\n]*+\n)[^\n\f]*+)*+)"
)
ROW = re.compile(r"^(?![-|: ]*$).*\S", re.MULTILINE)
Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    """`text` is exactly `[start:end]` of the source's text."""

    start: int
    end: int
    text: str
    context: str = ""  # its heading and, on a line below, a table's header row
    page: int | None = None

    @cached_property
    def words(self) -> list[str]:
        return terms(self.text)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.words + terms(self.context))

    @cached_property
    def pairs(self) -> frozenset[tuple[str, str]]:
        return frozenset(pairwise(self.words))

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
    heading = ""
    prose: list[Span] = []
    blocks = list(BLOCK.finditer(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        unmarked = _is_unmarked_heading(block, following)
        if unmarked or not block["prose"]:
            yield prose, heading, page
            prose = []
        if page and block["page"]:
            page += 1
        if unmarked or block["heading"]:
            heading = (block["heading"] or block[0]).strip()[:LONGEST_CONTEXT]
        if block["prose"]:
            prose += [(block.start() + a, block.start() + b) for a, b in sentence_spans(block[0])]
        elif block["table"] and (rows := [r.span() for r in ROW.finditer(text, *block.span())]):
            header = text[slice(*rows[0])][:LONGEST_CONTEXT]
            yield rows, f"{heading}\n{header}".lstrip(), page
    yield prose, heading, page


def _is_unmarked_heading(block: re.Match[str], following: re.Match[str] | None) -> bool:
    """In text with no `#` lines: a short line that stands alone above a paragraph."""
    line = block["prose"] or ""
    return (
        bool(following and len(following["prose"] or "") > SHORTEST)
        and not block.string.startswith("# ")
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
    scores = _bm25(passages, terms(question))
    return sorted(((i, s) for i, s in enumerate(scores) if s), key=lambda entry: -entry[1])


def pick(passages: Sequence[Passage], question: str, chars: int) -> list[int]:
    """The indices of the best passages whose texts total at most `chars`, best first."""
    picked = []
    for index, _ in rank(passages, question):
        if len(passages[index].text) <= chars:
            chars -= len(passages[index].text)
            picked.append(index)
    return picked


def _bm25(passages: Sequence[Passage], asked: list[str]) -> list[float]:
    scores = [0.0] * len(passages)
    usual = sum(len(p.words) for p in passages) / max(len(passages), 1) or 1
    for term in dict.fromkeys(asked):
        holders = [(i, p) for i, p in enumerate(passages) if term in p.counts]
        rarity = math.log(1 + (len(passages) - len(holders) + 0.5) / (len(holders) + 0.5))
        for index, passage in holders:
            count = passage.counts[term]
            scores[index] += rarity * count / (count + 0.6 + 0.4 * len(passage.words) / usual)
    return scores
