"""A report ready to be drawn: what the web page, the PDF and the Word file all show."""

from dataclasses import dataclass
from typing import Literal

from scout_agent.export.captions import Citations
from scout_agent.export.direction import Direction
from scout_agent.report.blocks import Statement
from scout_agent.report.charts import Plot
from scout_agent.report.labels import Labels
from scout_agent.report.report import Report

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
class PageColumn:
    share: float  # of the page's width
    is_numeric: bool


@dataclass(frozen=True)
class QuotedTable:
    header: list[str]  # empty if it is not known
    rows: list[list[str]]
    columns: list[PageColumn]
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
    places: list[Text]  # of its quotes
    link: str
    excerpts: list[Excerpt]


@dataclass(frozen=True)
class Working:
    statement: Text
    sum: str
    inputs: list[tuple[str, int]]  # each with the number of its source, or 0 if it was assumed


@dataclass(frozen=True)
class Phrase:
    runs: Runs
    is_bold: bool


@dataclass(frozen=True)
class MarkElement:
    id: int  # it stands for `ReportLayout.marked[id - 1]`
    symbol: str  # †, ‡ or ƒ; a fact that cites has none
    numbers: list[int]  # of the sources that it or its premises cite
    to: str  # the anchor of its best quote or its first source, if it has one


@dataclass(frozen=True)
class Sentence:
    """A statement, or a run of reasoning that shares a mark."""

    phrases: list[Phrase]
    direction: Direction
    verdict: str  # empty for what asserts nothing
    reason: str
    warning: str
    sign: str = ""  # of its verdict, where that must be seen beside it
    mark: MarkElement | None = None


@dataclass(frozen=True)
class Title:
    runs: Runs
    level: int
    anchor: str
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
class TableElement:
    header: list[Sentence]
    rows: list[list[Sentence]]
    columns: list[PageColumn]
    caption: Sentence | None  # one mark in place of the same in every cell
    direction: Direction
    kind: Literal["table"] = "table"


@dataclass(frozen=True)
class CodeBlock:
    tokens: Tokens
    caption: tuple[str, str]  # the words before and after its marks
    evidence: Sentence
    kind: Literal["code"] = "code"


@dataclass(frozen=True)
class Figure:
    title: Sentence
    form: Literal["bar", "line", "scatter"]
    across: str  # the name of its labels
    plot: Plot
    description: str
    data: TableElement
    kind: Literal["chart"] = "chart"


Element = Title | Paragraph | Quotation | ListElement | TableElement | Figure | CodeBlock


@dataclass(frozen=True)
class Tally:
    name: str
    sign: str
    meaning: str
    count: int


@dataclass(frozen=True)
class ReportLayout:
    title: Text
    goal: Text
    notices: list[Text]
    date: str
    facts: list[str]
    language: str  # a BCP 47 tag, or empty
    direction: Direction
    labels: Labels
    citations: Citations
    is_audit: bool
    verdicts: list[Tally]
    has_reasoning: bool
    blocks: list[Element]
    sources: list[Reference]
    workings: list[Working]
    # What the web page makes its cards from.
    marked: list[Statement]
    report: Report
