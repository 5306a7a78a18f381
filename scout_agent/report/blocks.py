"""The one report structure that every screen and export is drawn from."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from scout_agent.report.evidence import Quote, Source

Verdict = Literal["supported", "matched", "unsupported", "unchecked"]


@dataclass(frozen=True)
class Citation:
    """One `[n]` in one sentence, with the quotes from that source which back that sentence."""

    source: int
    quotes: tuple[Quote, ...]
    notes: tuple[int, ...] = ()
    n: int = 0  # given by `assemble`


@dataclass(frozen=True)
class Sentence:
    """A sentence or table cell. Its text is plain, except that backticks mark code."""

    text: str
    citations: tuple[Citation, ...] = ()
    verdict: Verdict | None = None  # None where nothing is claimed: a label, "not found"
    score: float = 0
    calculation: str = ""

    @property
    def quotes(self) -> list[Quote]:
        return [quote for citation in self.citations for quote in citation.quotes]

    def parts(self) -> tuple[str, str]:
        """The words and the closing punctuation; citations are drawn between the two."""
        words = self.text.rstrip(".!?;:।。！？")
        return words, self.text[len(words) :]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Prose:
    """A paragraph, one list item, or a verbatim quote."""

    sentences: tuple[Sentence, ...]
    kind: Literal["paragraph", "bullet", "numbered", "quote"] = "paragraph"


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[Sentence, ...], ...]
    kind: Literal["table"] = "table"


Block = Heading | Prose | Table


@dataclass(frozen=True)
class Removed:
    text: str
    reason: str


@dataclass(frozen=True)
class Change:
    """What a refresh found for one claim."""

    kind: Literal["changed", "new", "unbacked", "unchecked", "unchanged"]
    claim: str
    url: str
    old_quote: str = ""
    new_quote: str = ""
    old_figure: str = ""
    new_figure: str = ""


@dataclass(frozen=True)
class Report:
    title: str
    blocks: tuple[Block, ...]
    sources: tuple[Source, ...]  # `[n]` is sources[n - 1]
    mode: Literal["model", "digest"] = "model"
    notice: str = ""  # shown under the title: why it is a digest, or what is missing
    removed: tuple[Removed, ...] = ()
    sources_heading: str = "Sources"
    missing: str = ""  # why it is partial; the notice says this too
    changes: tuple[Change, ...] = ()
    lead: int = 0  # how many of the first blocks tell of those changes

    @property
    def changed(self) -> bool:
        return any(change.kind in ("changed", "new", "unbacked") for change in self.changes)

    @property
    def claims(self) -> list[Sentence]:
        return [sentence for sentence in sentences_in(self.blocks) if sentence.verdict]


def plain_text(report: Report) -> str:
    """The report's words without marks, a line for each statement, as a search reads them."""
    return "\n".join(sentence.text for sentence in sentences_in(report.blocks))


def runs(text: str) -> Iterator[tuple[str, bool]]:
    """Split text into runs, each with whether it is code."""
    for index, run in enumerate(re.split(r"`([^`]+)`", text)):
        if run:
            yield run, index % 2 == 1


def sentences_in(blocks: Iterable[Block]) -> Iterator[Sentence]:
    for block in blocks:
        if isinstance(block, Prose):
            yield from block.sentences
        elif isinstance(block, Table):
            for row in block.rows:
                yield from row


def map_sentences(
    blocks: Iterable[Block], change: Callable[[Sentence], Sentence]
) -> tuple[Block, ...]:
    def changed(block: Block) -> Block:
        if isinstance(block, Prose):
            return replace(block, sentences=tuple(map(change, block.sentences)))
        if isinstance(block, Table):
            return replace(block, rows=tuple(tuple(map(change, row)) for row in block.rows))
        return block

    return tuple(map(changed, blocks))


def assemble(title: str, blocks: Iterable[Block], sources: dict[int, Source]) -> Report:
    """Number the sources by first use, so that the reader meets [1] before [2]."""
    numbers: dict[int, int] = {}

    def number(sentence: Sentence) -> Sentence:
        cited = [
            replace(citation, n=numbers.setdefault(citation.source, len(numbers) + 1))
            for citation in sentence.citations
        ]
        return replace(sentence, citations=tuple(sorted(cited, key=lambda citation: citation.n)))

    numbered = map_sentences(blocks, number)
    return Report(title, numbered, tuple(sources[source] for source in numbers))
