"""What every format says about a source, a quote, a calculation and a block of code."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from scout_agent.report.blocks import Chart, Code, Statement, Table, statements_in
from scout_agent.report.charts import is_figure
from scout_agent.report.evidence import Calculation, Query, Quote, Source
from scout_agent.report.labels import Labels, tag_for
from scout_agent.report.report import Report, plain_text
from scout_agent.report.verdicts import VERDICTS

Citations = Literal["brief", "full", "none"]
MOST_AUTHORS = 3
MOST_HEADINGS = 2
HEADING_WORDS = 16
SEPARATOR = " · "
SYMBOLS = {"reasoning": "†", "unconfirmed": "‡"}


def language_of(report: Report) -> str:
    return tag_for(report.language, f"{report.title}\n{plain_text(report)}")


def unconfirmed_notice(report: Report, labels: Labels, is_marked: bool = True) -> str:
    if not report.unconfirmed:
        return ""
    count = labels.unconfirmed_count.format(count=len(report.unconfirmed))
    return f"{count} {labels.from_memory}" if is_marked else count


def source_title(source: Source, labels: Labels) -> str:
    return source.title or _origin(source, labels) or source.url


def _origin(source: Source, labels: Labels) -> str:
    """Its site, file or MCP server, or that the user wrote it."""
    scheme, _, rest = source.url.partition(":")
    if scheme == "user":
        return labels.own_message
    if scheme == "mcp":
        return re.split("[/?#]", rest.lstrip("/"))[0]
    return source.site


def source_details(source: Source, labels: Labels) -> list[str]:
    """Those that its title does not give."""
    origin = _origin(source, labels)
    is_its_title = origin == source_title(source, labels) or (
        source.is_local and origin in source.title
    )
    return details_with("" if is_its_title else origin, source, labels)


def details_with(origin: str, source: Source, labels: Labels) -> list[str]:
    """Who wrote it, where and when, and how Scout came by it."""
    metadata = source.metadata
    authors = ", ".join(metadata.authors[:MOST_AUTHORS])
    if len(metadata.authors) > MOST_AUTHORS:
        authors += " et al."
    details = [authors, metadata.venue, origin, source.published]
    if metadata.query:
        details += rows_counted(metadata.query, labels)
    if metadata.doi:
        details.append(f"doi:{metadata.doi}")
    if metadata.archived:
        details.append(labels.archived.format(date=metadata.archived))
    if source.origin == "memory":
        details.append(labels.recalled)
    if source.retrieved:
        details.append(labels.read.format(date=source.retrieved))
    return list(filter(None, details))


def rows_counted(query: Query, labels: Labels) -> list[str]:
    return [labels.rows.format(table=t.name, count=f"{t.rows:,}") for t in query.tables]


def worked(calculation: Calculation) -> str:
    """The sum with its values in place of their names, and its result."""
    values = {given.name: given.value for given in calculation.inputs}

    def value(name: re.Match[str]) -> str:
        figure = values[name[2]]
        return f"({figure})" if figure.startswith(("-", "−")) else figure

    names = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    formula = calculation.formula
    if values:
        formula = re.sub(rf'(?<!\w)("?)({names})\1(?![\w(])', value, formula)
    return f"{formula} = {calculation.result}"


def working(calculation: Calculation) -> str:
    """The formula, then the sum if that says more."""
    sum_ = worked(calculation)
    return (
        sum_ if sum_.startswith(f"{calculation.formula} =") else f"{calculation.formula} = {sum_}"
    )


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


def warning(
    statement: Statement, sources: Sequence[Source], labels: Labels, is_marked: bool
) -> str:
    """Text with no marks must still say what is in doubt."""
    if is_marked:
        return citation_warning(statement, sources, labels)
    if statement.kind == "unconfirmed":
        return labels.unconfirmed
    return labels.retracted if citation_warning(statement, sources, labels) else ""


def chart_title(chart: Chart) -> str:
    """With its unit, which may be one that every value carries."""
    values = (cell.text for row in chart.table.rows for cell in row[1:] if is_figure(cell.text))
    units = {re.sub(r"[-−+(]*\d[\d.,]*\)?|^[-−(]", "", value).strip() for value in values}
    unit = chart.unit or (units.pop() if len(units) == 1 else "")
    title = chart.title.text
    return f"{title} ({unit})" if unit and f"({unit})" not in title else title


def chart_caption(chart: Chart) -> Statement:
    """Its title and unit, citing all that its values do."""
    cited = (c for s in chart.statements for fact in (s, *s.premises) for c in fact.citations)
    citations = tuple(dict.fromkeys(cited))
    verdicts = {s.verdict for s in chart.statements if s.quotes}
    doubt = next((v for v in reversed(VERDICTS) if v in verdicts), None)
    return Statement(chart_title(chart), citations, doubt, kind="fact" if citations else "label")


def with_one_mark(
    table: Table, sources: Sequence[Source], labels: Labels
) -> tuple[Table, Statement | None]:
    """If its cells all come from one query: the table without marks, and a caption with one."""
    cited = [cell for cell in table.statements if cell.kind != "label"]
    queries = {source.id for source in sources if source.metadata.query}
    origins = {quote.source for cell in cited for quote in cell.quotes}
    are_plain = all(
        c.kind == "fact" and c.verdict == "supported" and not c.calculations for c in cited
    )
    if not (are_plain and len(origins) == 1 and origins <= queries):
        return table, None
    bare = table.revised(lambda cell: [replace(cell, kind="label", citations=(), verdict=None)])
    return bare or table, Statement(labels.query, cited[0].citations, "supported")


def marks(numbers: Iterable[int]) -> str:
    return "".join(f"[{n}]" for n in numbers)


def mark(statement: Statement) -> str:
    """As it is written where it opens nothing, so that reasoning names its sources."""
    numbers = cited_numbers(statement)
    if statement.kind == "unconfirmed":
        return "[‡]"
    if statement.kind != "reasoning":
        return marks(numbers)
    return f"[† {', '.join(map(str, numbers))}]" if numbers else "[†]"


def code_caption(code: Code, labels: Labels, is_marked: bool = True) -> str:
    """With `{marks}` still to be filled in. Code in an audited report may cite nothing."""
    if not is_marked:
        return "" if code.origin == "quoted" else labels.uncited_code
    if not cited_numbers(code.statement):
        return labels.uncited_code if code.statement.verdict == "supported" else ""
    return labels.quoted_code if code.origin == "quoted" else labels.written_code


def locations(quote: Quote, labels: Labels) -> list[str]:
    page = labels.page.format(number=quote.page) if quote.page else ""
    return list(filter(None, (page, quote.locator, labels.from_picture if quote.is_ocr else "")))


def quotes_by_source(report: Report) -> dict[int, list[Quote]]:
    """All that it rests on, each once and in the order of its source, by the source's id."""
    found: dict[int, dict[str, Quote]] = {source.id: {} for source in report.sources}
    for statement in statements_in(report.sections):
        inputs = [given for sum_ in calculations_of(statement) for given in sum_.inputs]
        for quote in statement.quotes + [given.quote for given in inputs if given.quote]:
            found.setdefault(quote.source, {}).setdefault(quote.text, quote)
    return {id: sorted(own.values(), key=lambda quote: quote.start) for id, own in found.items()}


def calculations_of(statement: Statement) -> list[Calculation]:
    """Its own, then those of its premises."""
    return [sum_ for fact in (statement, *statement.premises) for sum_ in fact.calculations]


def calculations_in(report: Report) -> dict[Calculation, Statement]:
    """Each with the first statement that states it."""
    found: dict[Calculation, Statement] = {}
    for statement in (*statements_in(report.sections), *report.claims):
        for calculation in statement.calculations:
            found.setdefault(calculation, statement)
    return found


def source_locations(source: Source, quotes: Sequence[Quote], labels: Labels) -> list[str]:
    """Where each quote is, or nothing: the places of some would be taken for those of all."""
    pictured = [labels.from_picture] if any(quote.is_ocr for quote in quotes) else []
    if not all(quote.page or quote.locator for quote in quotes):
        return pictured
    pages = sorted({quote.page for quote in quotes if quote.page})
    places = [labels.page.format(number=page) for page in pages]
    if len(pages) > 1:
        places = [labels.pages.format(numbers=", ".join(map(str, pages)))]
    namesake = f"sheet {source.site.rpartition('.')[0]}, "  # a CSV file's only sheet
    places += dict.fromkeys(q.locator.removeprefix(namesake) for q in quotes if q.locator)
    return places + pictured


def place(quote: Quote, labels: Labels, title: str = "") -> list[str]:
    """Its nearest headings and its location, without its source's `title`."""
    lines = [line for line in quote.context.splitlines() if line not in quote.text.splitlines()]
    # The rest of a context is a table's header or a sentence before it, which a judge reads.
    named = [line for line in lines if not line.startswith("|") and not _is_sentence(line)]
    titles = (title, title.rpartition(" (")[0])  # a document's title ends in its file's name
    headings = [part for line in named for part in line.split(" › ") if part not in titles]
    return list(filter(None, [" › ".join(headings[-MOST_HEADINGS:]), *locations(quote, labels)]))


def _is_sentence(line: str) -> bool:
    if " › " in line:
        return False
    return line.endswith((".", ":", "।", "。")) or len(line.split()) > HEADING_WORDS
