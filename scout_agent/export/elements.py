"""A report ready to be drawn: what the web page, the PDF and the Word file all show."""

from dataclasses import dataclass
from typing import Literal

from scout_agent.export.direction import Direction
from scout_agent.report.labels import Labels

Runs = list[tuple[str, bool]]  # each with whether it is code
Tokens = list[tuple[str, str]]  # each with its kind, such as "keyword", or ""


@dataclass(frozen=True)
class Text:
    text: str
    direction: Direction


@dataclass(frozen=True)
class QuotedText:
    text: str
    direction: Direction
    kind: Literal["text", "code"] = "text"


@dataclass(frozen=True)
class QuotedTable:
    header: list[str]  # empty if it is not known
    rows: list[list[str]]
    direction: Direction
    kind: Literal["table"] = "table"


QuotedPart = QuotedText | QuotedTable


@dataclass(frozen=True)
class Excerpt:
    """A quote, in the shape that it had in its source."""

    anchor: str
    n: int  # of its source
    parts: list[QuotedPart]
    place: list[Text]
    link: str


@dataclass(frozen=True)
class Reference:
    n: int
    title: Text
    caveats: list[str]
    details: list[Text]
    link: str
    excerpts: list[Excerpt]


@dataclass(frozen=True)
class Sentence:
    runs: Runs
    stop: str
    direction: Direction
    is_reasoning: bool
    is_bold: bool
    verdict: str  # empty for what asserts nothing
    sign: str  # of its verdict, where that must be seen beside it
    reason: str
    warning: str
    calculation: str
    numbers: list[int]  # of the sources that it or its premises cite
    quotes: list[str]  # the anchors of its own excerpts
    to: str  # the anchor that its mark leads to; empty if it has no mark


@dataclass(frozen=True)
class Inference:
    anchor: str
    conclusion: Sentence
    premises: list[Sentence]


@dataclass(frozen=True)
class Title:
    runs: Runs
    level: int
    direction: Direction
    kind: Literal["heading"] = "heading"


@dataclass(frozen=True)
class Paragraph:
    sentences: list[Sentence]
    direction: Direction
    kind: Literal["paragraph"] = "paragraph"


@dataclass(frozen=True)
class Quotation:
    sentences: list[Sentence]
    parts: list[QuotedPart]  # if it is a table or code, drawn in place of the sentences' words
    place: list[Text]
    direction: Direction
    kind: Literal["quote"] = "quote"


@dataclass(frozen=True)
class ListItem:
    number: int
    blocks: list["Element"]


@dataclass(frozen=True)
class ListElement:
    entries: list[ListItem]
    is_numbered: bool
    direction: Direction
    kind: Literal["list"] = "list"


@dataclass(frozen=True)
class Grid:
    header: list[Sentence]
    rows: list[list[Sentence]]
    direction: Direction
    kind: Literal["table"] = "table"


@dataclass(frozen=True)
class CodeBlock:
    tokens: Tokens
    caption: tuple[str, str]  # the words before and after its marks
    evidence: Sentence
    kind: Literal["code"] = "code"


Element = Title | Paragraph | Quotation | ListElement | Grid | CodeBlock


@dataclass(frozen=True)
class Tally:
    name: str
    sign: str
    meaning: str
    count: int


@dataclass(frozen=True)
class Layout:
    title: Text
    goal: Text
    notice: Text
    date: str
    facts: list[str]
    language: str  # a BCP 47 tag, or empty
    direction: Direction
    labels: Labels
    is_audit: bool
    verdicts: list[Tally]
    blocks: list[Element]
    inferences: list[Inference]
    sources_heading: str
    sources: list[Reference]
