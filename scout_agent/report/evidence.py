"""Sources, the quotes taken from them, and the notes that rest on those quotes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import unquote, urlsplit

Caveat = Literal["preprint", "retracted", "abstract only", "partial"]

Scalar = str | int | float | bool | None


@dataclass(frozen=True)
class QueriedTable:
    name: str
    file: str  # the name of the file that holds it
    digest: str  # of that file's bytes
    rows: int


@dataclass(frozen=True)
class Query:
    """SQL that was run on the user's tables, and its whole result."""

    sql: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Scalar, ...], ...]
    tables: tuple[QueriedTable, ...] = ()


@dataclass(frozen=True)
class Metadata:
    """What is known of a source besides its address, title and date."""

    authors: tuple[str, ...] = ()
    venue: str = ""
    doi: str = ""  # bare, such as 10.1000/182
    caveats: tuple[Caveat, ...] = ()  # shown wherever the source is named
    archived: str = ""  # ISO date of the Internet Archive's copy, if that is what was read
    query: Query | None = None  # the source's text is the result of this


def united(first: Metadata, *others: Metadata) -> Metadata:
    """The first's fields, its gaps filled from the others, and the caveats of them all."""
    for other in others:
        first = replace(
            first,
            authors=first.authors or other.authors,
            venue=first.venue or other.venue,
            doi=first.doi or other.doi,
            caveats=tuple(dict.fromkeys(first.caveats + other.caveats)),
            archived=first.archived or other.archived,
            query=first.query or other.query,
        )
    return first


@dataclass(frozen=True)
class Source:
    id: int
    url: str  # http(s); file: for a local document, mcp: for a tool's result, user: for a message
    title: str = ""
    published: str = ""  # ISO date, when the page states one
    retrieved: str = ""  # ISO date; a recalled source keeps the day it was first read
    origin: Literal["web", "local", "memory"] = "web"
    metadata: Metadata = Metadata()
    is_private: bool = False  # as its connector says; its text must never reach the web

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:")

    @property
    def site(self) -> str:
        """The host, or a local document's file name."""
        parts = urlsplit(self.url)
        if self.is_local:
            return unquote(parts.path.rpartition("/")[2])
        return (parts.hostname or "").removeprefix("www.")


@dataclass(frozen=True)
class Quote:
    """`text` is exactly `[start:end]` of the source's stored text."""

    source: int
    start: int
    end: int
    text: str
    context: str = ""  # what is needed to read it: its heading, and a table row's header
    page: int | None = None
    locator: str = ""  # a place that is no page: "slide 4", "sheet Costs, row 12", "line 40"
    is_ocr: bool = False  # it was read from a picture


@dataclass(frozen=True)
class Input:
    """A figure that goes into a calculation."""

    name: str  # as the formula has it
    value: str
    # Without a quote it is the user's own figure, or an assumption that the text states.
    quote: Quote | None = None


@dataclass(frozen=True)
class Calculation:
    """The working behind one figure."""

    formula: str
    inputs: tuple[Input, ...]
    result: str  # as its statement shows it

    def __str__(self) -> str:
        named = [f"{given.name} = {given.value}" for given in self.inputs]
        return "; ".join([f"{self.formula} = {self.result}", *named])


@dataclass(frozen=True)
class Note:
    """A claim and its quotes. A derived note names its premises and carries their quotes."""

    id: int
    step: int
    claim: str
    quotes: tuple[Quote, ...]
    premises: tuple[int, ...] = ()
    calculation: str = ""  # such as "6 + 1.5 = 7.5", always the calculator's own result

    @property
    def is_bare_quote(self) -> bool:
        return self.claim.split() == self.quotes[0].text.split()


@dataclass(frozen=True)
class Finding:
    """A note that stands alone, so that a later mission can cite it."""

    claim: str
    quote: str
    url: str
    title: str
    retrieved: str
    published: str = ""
    context: str = ""
    metadata: Metadata = Metadata()


def readings(
    quotes: Iterable[Quote], sources: Mapping[int, Source], calculations: Iterable[str] = ()
) -> list[str]:
    """The evidence as a check reads it: each quote with whose it is, then any sums."""

    def reading(quote: Quote) -> str:
        source = sources[quote.source]
        dated = source.published or (source.retrieved if source.origin == "memory" else "")
        # Digits in a host's name would pass for figures that the source states.
        site = source.site if source.is_local else re.sub(r"\d+\.?", "", source.site)
        about = (source.title, site, dated, *source.metadata.caveats, quote.context)
        return f"({' · '.join(filter(None, about))})\n{quote.text}"

    return [*map(reading, quotes), *(f"Calculated: {sum_}" for sum_ in calculations if sum_)]
