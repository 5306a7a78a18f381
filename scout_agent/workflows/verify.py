"""Check anyone's Markdown report against the pages and files that it cites."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from scout_agent.checking.judge import Case, Judge, Ruling
from scout_agent.errors import SourceError, UsageError
from scout_agent.journal.files import Emit
from scout_agent.llm.client import Model
from scout_agent.report.evidence import Quote, Source, readings
from scout_agent.report.imported.statements import Statement, statements
from scout_agent.report.verdicts import Verdict
from scout_agent.settings import Settings
from scout_agent.sources.folders import bytes_of, cited_file, type_of
from scout_agent.sources.formats.extract import decode, is_html, is_pdf
from scout_agent.sources.reader import Reader
from scout_agent.text.matching import best_passages
from scout_agent.text.passages import Passage, cut

LONGEST_REPORT, LONGEST_SENTENCE = 1_000_000, 5_000  # characters
MOST_SOURCES, MOST_SOURCES_OF_A_CLAIM = 1_000, 20
QUOTES_PER_SOURCE = 5


@dataclass(frozen=True)
class Evidence:
    url: str
    quote: str
    page: int | None = None


@dataclass(frozen=True)
class DeadLink:
    url: str
    error: str


@dataclass(frozen=True)
class Claim:
    text: str
    verdict: Verdict
    score: float
    evidence: tuple[Evidence, ...]  # the best found, even where it falls short
    reason: str
    line: int
    dead_links: tuple[DeadLink, ...]


@dataclass(frozen=True)
class Cited:
    source: Source
    passages: list[Passage]


async def verify(
    path: Path, settings: Settings, use_model: bool = True, emit: Emit = lambda event: None
) -> list[Claim]:
    try:
        if is_pdf(body := bytes_of(path)):
            raise SourceError("a PDF, not Markdown")
        if is_html(markdown := decode(body), "") and type_of(path) != "text/markdown":
            raise SourceError("HTML, not Markdown")
    except SourceError as error:
        raise UsageError(f"Cannot read {path}: {error}.") from None
    return await verify_text(markdown, path.absolute().parent, settings, use_model, emit)


async def verify_text(
    markdown: str,
    folder: Path | None,
    settings: Settings,
    use_model: bool = True,
    emit: Emit = lambda event: None,
) -> list[Claim]:
    """Cited local files are read from `folder` alone, and not at all without one."""
    if len(markdown) > LONGEST_REPORT:
        raise UsageError(f"The report is longer than {LONGEST_REPORT:,} characters.", "Split it.")
    stated = await asyncio.to_thread(statements, markdown)
    if line := next((one.line for one in stated if len(one.text) > LONGEST_SENTENCE), 0):
        raise UsageError(
            f"Line {line} has a sentence of more than {LONGEST_SENTENCE:,} characters."
        )
    addresses = list(dict.fromkeys(address for one in stated for address in _addresses(one)))
    if len(addresses) > MOST_SOURCES:
        raise UsageError(f"The report cites more than {MOST_SOURCES:,} sources.", "Split it.")
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(Model(settings, emit)) if use_model else None
        async with Reader(settings) as reader:
            opened = await asyncio.gather(
                *(_open(a, n, folder, reader) for n, a in enumerate(addresses))
            )
        pages = dict(zip(addresses, opened, strict=True))
        sources = {page.source.id: page.source for page in opened if isinstance(page, Cited)}
        quotes = [await asyncio.to_thread(_quotes, one, pages) for one in stated]
        asked = [
            Case(one.text, readings(own, sources), "fact" if own else "label")
            for one, own in zip(stated, quotes, strict=True)
        ]
        judgements = await Judge(model).rule(asked)
    return [
        _claim(
            one, judgement, [Evidence(sources[q.source].url, q.text, q.page) for q in own], pages
        )
        for one, own, judgement in zip(stated, quotes, judgements, strict=True)
        # Only the model can tell that an uncited sentence asserts nothing.
        if one.addresses or judgement.verdict != "supported"
    ]


def to_data(claims: Sequence[Claim]) -> dict[str, Any]:
    """What `scout verify --json` prints."""
    return {
        "claims": [asdict(claim) | {"score": round(claim.score, 3)} for claim in claims],
        "dead_links": [asdict(link) for link in dead_links(claims)],
    }


def dead_links(claims: Sequence[Claim]) -> list[DeadLink]:
    return list(dict.fromkeys(link for claim in claims for link in claim.dead_links))


def _addresses(statement: Statement) -> list[str]:
    pages = dict.fromkeys(address.partition("#")[0] for address in statement.addresses)
    return list(pages)[:MOST_SOURCES_OF_A_CLAIM]


async def _open(address: str, number: int, folder: Path | None, reader: Reader) -> Cited | DeadLink:
    try:
        if address.startswith("["):
            raise SourceError("the source list gives no address for it")
        if address.lower().startswith(("http://", "https://")):
            url, page = address, await reader.page(address)
        else:
            path = await asyncio.to_thread(cited_file, address, folder)
            url, page = path.as_uri(), await reader.file(path)
    except SourceError as error:
        return DeadLink(address, str(error))
    return Cited(Source(number, url, page.title, page.published), cut(page.text))


def _quotes(statement: Statement, pages: dict[str, Cited | DeadLink]) -> list[Quote]:
    return [
        Quote(page.source.id, p.start, p.end, p.text, p.context, p.page)
        for address in _addresses(statement)
        if isinstance(page := pages[address], Cited)
        for p in best_passages(statement.text, page.passages, QUOTES_PER_SOURCE)
    ]


def _claim(
    statement: Statement,
    judgement: Ruling,
    evidence: list[Evidence],
    pages: dict[str, Cited | DeadLink],
) -> Claim:
    dead = [page for a in _addresses(statement) if isinstance(page := pages[a], DeadLink)]
    if dead and (judgement.verdict == "unsupported" or not evidence):
        # What the other sources lack may be in the one that could not be read.
        score = judgement.score if evidence else 0
        judgement = Ruling("unchecked", score, f"{dead[0].url}: {dead[0].error}")
    elif not statement.addresses:
        judgement = Ruling("unsupported", 0, "it cites nothing")
    verdict, score, reason = judgement.verdict, judgement.score, judgement.reason
    return Claim(statement.text, verdict, score, (*evidence,), reason, statement.line, (*dead,))
