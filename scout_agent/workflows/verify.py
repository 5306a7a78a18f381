"""Check anyone's report against the pages and files that it cites."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from pathlib import Path

from scout_agent.checking.audit import Audit, DeadLink, to_data
from scout_agent.checking.judge import Judge
from scout_agent.errors import SourceError, UsageError
from scout_agent.journal.events import Event, Noticed
from scout_agent.journal.files import Emit
from scout_agent.llm.client import Model
from scout_agent.pacing import in_thread
from scout_agent.report.blocks import Citation, Section, Statement, statements_in
from scout_agent.report.citing import cite
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.imported.advice import is_advice
from scout_agent.report.imported.marks import CHIP
from scout_agent.report.imported.statements import Imported, read_report, without_images
from scout_agent.settings import Settings
from scout_agent.sources.addresses import without_secrets
from scout_agent.sources.cited_files import cited_file
from scout_agent.sources.folders import bytes_of
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reader import Reader
from scout_agent.sources.reports.convert import to_markdown
from scout_agent.sources.reports.markup import Converted
from scout_agent.sources.store import quote_of
from scout_agent.text.matching import best_passages
from scout_agent.text.passages import Passage, cut
from scout_agent.text.wording import count

__all__ = ["Audit", "to_data", "verify", "verify_bytes", "verify_text"]

LONGEST_REPORT, LONGEST_SENTENCE = 1_000_000, 5_000  # characters
MOST_SOURCES, MOST_SOURCES_OF_A_CLAIM = 1_000, 20
QUOTES_PER_SOURCE = 5
LONGEST_ASIDE = 400  # characters shown; a page's menus can be longer than its report
UNCITED = "it cites nothing"
NO_ADDRESS = "it cites by a chat's citation chip, which has no address once it is copied"


@dataclass(frozen=True)
class CitedPage:
    source: Source
    document: Document
    passages: list[Passage]


@dataclass(frozen=True)
class Gathered:
    """A statement, with the best quotes from what it cites."""

    statement: Statement
    addresses: tuple[str, ...]
    quotes: list[Quote]
    dead_links: tuple[DeadLink, ...]


async def verify(
    path: Path, settings: Settings, use_model: bool = True, emit: Emit = lambda event: None
) -> Audit:
    try:
        body = await in_thread(bytes_of, path)
    except SourceError as error:
        raise UsageError(f"Cannot read {path}: {error}.") from None
    return await verify_bytes(body, path, settings, use_model, emit)


async def verify_bytes(
    body: bytes,
    path: Path,
    settings: Settings,
    use_model: bool = True,
    emit: Emit = lambda event: None,
) -> Audit:
    """A report in any format, as if it were the file at `path`."""
    try:
        converted = await to_markdown(body, path)
    except SourceError as error:
        raise UsageError(f"Cannot read {path}: {error}.") from None
    folder = path.absolute().parent
    audit = await _audit(converted, folder, settings, use_model, emit)
    return replace(audit, title=audit.title or path.name)


async def verify_text(
    markdown: str,
    folder: Path | None,
    settings: Settings,
    use_model: bool = True,
    emit: Emit = lambda event: None,
) -> Audit:
    """Cited local files are read from `folder` alone, and not at all without one."""
    return await _audit(Converted(markdown, keeps_lines=True), folder, settings, use_model, emit)


async def _audit(
    report: Converted, folder: Path | None, settings: Settings, use_model: bool, emit: Emit
) -> Audit:
    imported = await in_thread(_parsed, report.markdown, report.asides)
    noticed: list[str] = []

    def tell(event: Event) -> None:
        if isinstance(event, Noticed):
            noticed.append(event.text)
        emit(event)

    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(Model(settings, tell)) if use_model else None
        async with Reader(settings, emit=tell) as reader:
            addresses = _addresses(imported)
            opening = (_open(address, n, folder, reader) for n, address in enumerate(addresses, 1))
            opened = dict(zip(addresses, await asyncio.gather(*opening), strict=True))
        pages = [page for page in opened.values() if isinstance(page, CitedPage)]
        sources = {page.source.id: page.source for page in pages}
        gathered = await in_thread(_gather, imported, opened)
        judge = Judge(model, "", sources)
        rulings = await judge.rule([_to_judge(one, use_model) for one in gathered])
    if judge.failure:
        by_wording = await Judge(None, "", sources).rule([_to_judge(g, False) for g in gathered])
        pairs = zip(rulings, by_wording, strict=True)
        rulings = [other if own.verdict == "unchecked" else own for own, other in pairs]
    ruled = {g.statement.id: _ruled(g, ruling) for g, ruling in zip(gathered, rulings, strict=True)}
    return Audit(
        imported.title,
        _with_verdicts(imported.sections, ruled),
        sources,
        texts={page.source.id: page.document.text for page in pages},
        lines={name: origin.line for name, origin in imported.origins.items()},
        unread={one.statement.id: one.dead_links for one in gathered},
        notices=(*report.notices, *_notices(report, imported, pages, judge.failure), *noticed),
        keeps_lines=report.keeps_lines,
    )


def _parsed(markdown: str, asides: Sequence[str]) -> Imported:
    markdown = without_images(markdown)
    if len(markdown) + sum(map(len, asides)) > LONGEST_REPORT:
        raise UsageError(f"The report is longer than {LONGEST_REPORT:,} characters.", "Split it.")
    imported = read_report(markdown, asides)
    for statement in imported.assertions:
        if len(statement.text) > LONGEST_SENTENCE:
            line = imported.origins[statement.id].line
            too_long = f"a sentence of more than {LONGEST_SENTENCE:,} characters"
            raise UsageError(f"Line {line} has {too_long}.")
    if len(_addresses(imported)) > MOST_SOURCES:
        raise UsageError(f"The report cites more than {MOST_SOURCES:,} sources.", "Split it.")
    return imported


def _addresses(imported: Imported) -> list[str]:
    cited = (address for s in imported.assertions for address in _cited_by(s, imported))
    return [address for address in dict.fromkeys(cited) if address != CHIP]


def _cited_by(statement: Statement, imported: Imported) -> tuple[str, ...]:
    addresses = imported.origins[statement.id].addresses
    return tuple(dict.fromkeys(address.partition("#")[0] for address in addresses))


async def _open(
    address: str, number: int, folder: Path | None, reader: Reader
) -> CitedPage | DeadLink:
    try:
        if address.startswith("["):
            raise SourceError("the report gives no address for it")
        if not address.lower().startswith(("http://", "https://")):
            url = (await in_thread(cited_file, address, folder)).as_uri()
        else:
            url = address
        document = await reader.open(url)
    except SourceError as error:
        return DeadLink(without_secrets(address), str(error))
    source = Source(
        number,
        without_secrets(url),
        document.title,
        document.published,
        retrieved=date.today().isoformat(),
        origin="local" if url.startswith("file:") else "web",
        metadata=document.metadata,
    )
    return CitedPage(source, document, await in_thread(cut, document.text))


def _gather(imported: Imported, opened: dict[str, CitedPage | DeadLink]) -> list[Gathered]:
    gathered = []
    for statement in imported.assertions:
        addresses = _cited_by(statement, imported)
        quotes, dead_links = [], []
        for address in addresses[:MOST_SOURCES_OF_A_CLAIM]:
            page = opened.get(address)
            if isinstance(page, CitedPage):
                best = best_passages(statement.in_context, page.passages, QUOTES_PER_SOURCE)
                quotes += [quote_of(page.source.id, passage) for passage in best]
            elif page:
                dead_links.append(page)
        gathered.append(Gathered(statement, addresses, quotes, tuple(dead_links)))
    return gathered


def _to_judge(one: Gathered, has_model: bool) -> Statement:
    """Only a model can tell that an uncited sentence is no fact, or that cited advice follows."""
    statement = replace(one.statement, citations=cite(one.quotes), kind="fact")
    is_reasoning = one.statement.kind == "reasoning" or (has_model and is_advice(statement.text))
    if not one.addresses or (is_reasoning and one.quotes):
        return replace(statement, kind="reasoning")
    return statement


def _ruled(one: Gathered, ruling: Statement) -> Statement:
    quotes, own = one.quotes, {quote.source for quote in one.quotes}
    is_passed_fact = ruling.kind == "fact" and ruling.verdict == "supported"
    # The judge may back a fact with any quote, but here only what the report cites for it counts.
    if is_passed_fact and all(quote.source in own for quote in ruling.quotes):
        quotes = ruling.quotes
    elif is_passed_fact or ruling.kind == "unconfirmed":
        ruling = replace(ruling, verdict="unsupported", reason="its quotes do not state it")
    elif not ruling.verdict:  # a lead-in
        ruling = replace(ruling, verdict="supported")
    statement = replace(
        _with_quotes(one.statement, quotes),
        verdict=ruling.verdict,
        score=ruling.score if one.quotes and ruling.verdict != "unchecked" else 0,
        reason=ruling.reason,
    )
    if not one.addresses:
        return _uncited(statement)
    # What the other sources lack may be in one that could not be read.
    if ruling.verdict == "unsupported" and (cause := _why_unread(one)):
        return replace(statement, verdict="unchecked", reason=cause)
    return statement


def _uncited(statement: Statement) -> Statement:
    if statement.verdict == "supported":
        return replace(statement, kind="reasoning")
    if statement.kind == "reasoning":
        return statement
    return replace(statement, verdict="unsupported", reason=UNCITED)


def _why_unread(one: Gathered) -> str:
    if one.dead_links:
        return f"{one.dead_links[0].url}: {one.dead_links[0].error}"
    if len(one.addresses) > MOST_SOURCES_OF_A_CLAIM:
        return f"only the first {MOST_SOURCES_OF_A_CLAIM} of its sources were searched"
    return NO_ADDRESS if CHIP in one.addresses else ""


def _with_quotes(statement: Statement, quotes: Sequence[Quote]) -> Statement:
    by_source = groupby(quotes, key=lambda quote: quote.source)
    citations = tuple(Citation(source, tuple(own)) for source, own in by_source)
    if statement.kind == "fact":
        return replace(statement, citations=citations)
    premises = (Statement(cited.quotes[0].text, (cited,), "supported", 1) for cited in citations)
    return replace(statement, premises=tuple(premises))


def _with_verdicts(sections: Sequence[Section], ruled: dict[str, Statement]) -> tuple[Section, ...]:
    revised = (section.revised(lambda old: [ruled.get(old.id, old)]) for section in sections)
    return tuple(filter(None, revised))


def _notices(
    report: Converted, imported: Imported, pages: list[CitedPage], judge_failure: str
) -> Iterator[str]:
    if judge_failure:
        yield f"Not every statement was judged. {judge_failure}"
    for page in pages:
        if page.document.unread:
            yield f"Not read in {page.source.url}: {'; '.join(page.document.unread)}."
    if words := report.words_of_evidence + imported.words_of_evidence:
        yield f"The quotes and notes behind its citations are not checked ({count(words, 'word')})."
    if blocks := sum(s.kind == "code" for s in statements_in(imported.sections)):
        yield f"Code is not checked ({count(blocks, 'block')})."
    if imported.asides:
        quoted = " ".join(f"“{_opening(aside)}”" for aside in imported.asides)
        yield f"Captions, headers and the like are not checked: {quoted}"


def _opening(text: str) -> str:
    shown, rest = text[:LONGEST_ASIDE], text[LONGEST_ASIDE:]
    return f"{shown}… ({count(len(rest.split()), 'more word')})" if rest else shown
