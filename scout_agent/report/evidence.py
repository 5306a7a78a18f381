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
    def is_users_message(self) -> bool:
        return self.url.startswith("user:")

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
    """A pointer to what is worth keeping in a source."""

    id: int
    step: int
    quotes: tuple[Quote, ...]
    claim: str = ""  # formats 1 and 2 also stored a model's wording of the quotes


@dataclass(frozen=True)
class Finding:
    """A checked fact with its quote, so that a later mission can cite it."""

    claim: str
    quote: str
    url: str
    title: str
    retrieved: str
    published: str = ""
    context: str = ""
    metadata: Metadata = Metadata()


def attribution(quote: Quote, source: Source) -> str:
    """Whose a quote is and what it stands under, which count as part of it."""
    dated = source.published or (source.retrieved if source.origin == "memory" else "")
    # Digits in a host's name would pass for figures that the source states.
    site = source.site if source.is_local else re.sub(r"\d+\.?", "", source.site)
    about = [source.title, site, dated, *source.metadata.caveats, quote.context]
    if query := source.metadata.query:
        tables = ", ".join(f"{table.name} ({table.rows} rows)" for table in query.tables)
        about.append(f"the result of this SQL on {tables}: {query.sql}")
    return " · ".join(filter(None, about))


def readings(quotes: Iterable[Quote], sources: Mapping[int, Source]) -> list[str]:
    """The quotes as a check reads them."""
    return [f"({attribution(quote, sources[quote.source])})\n{quote.text}" for quote in quotes]
