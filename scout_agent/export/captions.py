"""What every format says about a source, a quote and a block of code."""

from collections.abc import Iterable, Sequence

from scout_agent.report.blocks import Code, Statement
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.labels import Labels, tag_for
from scout_agent.report.report import Report, plain_text

MOST_AUTHORS = 3
SEPARATOR = " · "


def language_of(report: Report) -> str:
    return tag_for(report.language, f"{report.title}\n{plain_text(report)}")


def source_details(source: Source, labels: Labels) -> list[str]:
    """Who wrote it, where and when, and how Scout came by it."""
    metadata = source.metadata
    authors = ", ".join(metadata.authors[:MOST_AUTHORS])
    if len(metadata.authors) > MOST_AUTHORS:
        authors += " et al."
    is_titled_by_name = source.is_local and source.title in ("", source.site)
    site = "" if is_titled_by_name else source.site
    details = [authors, metadata.venue, site, source.published]
    if metadata.doi:
        details.append(f"doi:{metadata.doi}")
    if metadata.archived:
        details.append(labels.archived.format(date=metadata.archived))
    if source.origin == "memory":
        details.append(labels.recalled)
    if source.retrieved:
        details.append(labels.read.format(date=source.retrieved))
    return list(filter(None, details))


def caveats(source: Source, labels: Labels) -> list[str]:
    return [labels.caveat(caveat) for caveat in source.metadata.caveats]


def cited_numbers(statement: Statement) -> list[int]:
    """The sources that it cites, or that its premises do."""
    return sorted({c.n for fact in (statement, *statement.premises) for c in fact.citations})


def citation_warning(statement: Statement, sources: Sequence[Source], labels: Labels) -> str:
    """What a reader must know without looking the source up."""
    numbers = cited_numbers(statement)
    retracted = [
        n
        for n in numbers
        if 0 < n <= len(sources) and "retracted" in sources[n - 1].metadata.caveats
    ]
    if not retracted:
        return ""
    if retracted == numbers:
        return labels.retracted
    return f"{', '.join(map(str, retracted))}: {labels.retracted}"


def marks(numbers: Iterable[int]) -> str:
    return "".join(f"[{n}]" for n in numbers)


def code_caption(code: Code, labels: Labels) -> str:
    """With `{marks}` still to be filled in. Code in an audited report may cite nothing."""
    if not cited_numbers(code.statement):
        return labels.uncited_code if code.statement.verdict == "supported" else ""
    return labels.quoted_code if code.origin == "quoted" else labels.written_code


def locations(quote: Quote, labels: Labels) -> list[str]:
    page = labels.page.format(number=quote.page) if quote.page else ""
    return list(filter(None, (page, quote.locator)))


def source_locations(source: Source, quotes: Iterable[Quote], labels: Labels) -> list[str]:
    """Where each quote is, or nothing: the places of some would be taken for those of all."""
    each = [locations(quote, labels) for quote in quotes]
    if not all(each):
        return []
    namesake = f"sheet {source.site.rpartition('.')[0]}, "  # a CSV file's only sheet
    return list(dict.fromkeys(part.removeprefix(namesake) for parts in each for part in parts))


def place(quote: Quote, labels: Labels) -> list[str]:
    """Its heading and its location. A quoted table's own header is not said twice."""
    own = quote.text.splitlines()
    context = [line for line in quote.context.splitlines() if line and line not in own]
    return context + locations(quote, labels)
