"""The report as Markdown."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from scout_agent.export import captions, excerpts, markup
from scout_agent.export.captions import Citations
from scout_agent.export.links import link_to
from scout_agent.export.markup import escape
from scout_agent.export.nesting import Item, List, Nested, nest
from scout_agent.export.privacy import report_of
from scout_agent.journal.state import AgentState
from scout_agent.report.backing import as_one, is_bare, under_one_mark
from scout_agent.report.blocks import Chart, Code, Heading, Prose, Statement, Table
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.labels import Labels, labels_for
from scout_agent.report.report import Report
from scout_agent.report.verdicts import VERDICTS

SIGNATURE = "<!-- Written by Scout -->"  # so that no mission takes a report for evidence
MOST_FORMULAS = 6  # more would bury the end of the report, and are left to the appendix


def to_bytes(state: AgentState, citations: Citations = "brief") -> bytes:
    return to_markdown(report_of(state), citations).encode()


def to_markdown(report: Report, citations: Citations = "brief") -> str:
    labels, is_marked = labels_for(captions.language_of(report)), citations != "none"
    parts = [
        markup.heading(report.title, 1),
        markup.italic(escape(report.notice)),
        markup.italic(captions.unconfirmed_notice(report, labels, is_marked)),
        _Writer(labels, report.sources, is_marked).blocks(nest(report.blocks)),
    ]
    if is_marked and report.sources:
        parts += [markup.heading(labels.sources, 2), "\n".join(_references(report, labels))]
    if is_marked and report.reasoning:
        parts.append(markup.italic(labels.legend))
    if citations == "brief":
        parts += _formulas(report, labels)
    if citations == "full":
        parts += [*_quotes(report, labels), *_workings(report, labels)]
    return "\n\n".join(filter(None, [*parts, SIGNATURE])) + "\n"


@dataclass(frozen=True)
class _Writer:
    labels: Labels
    sources: Sequence[Source] = ()
    is_marked: bool = True

    def blocks(self, blocks: Iterable[Nested]) -> str:
        return "\n\n".join(map(self._block, blocks))

    def _block(self, block: Nested) -> str:
        match block:
            case Heading(text, level):
                return markup.heading(text, level)
            case Prose(statements, "quote"):
                return self._quote(statements)
            case Prose(statements):
                return self._line(statements)
            case List(is_numbered, items):
                return "\n".join(self._item(item, is_numbered) for item in items)
            case Code():
                return self._code(block)
            case Table():
                return self._table(block)
            case Chart():
                title = replace(captions.chart_caption(block), is_bold=True)
                return f"{self._line([title])}\n\n{self._table(block.table, is_cited=True)}"

    def _table(self, table: Table, is_cited: bool = False) -> str:
        table, origin = captions.with_one_mark(table, self.sources, self.labels)
        rows = [[self._marked([cell]) for cell in row] for row in (table.header, *table.rows)]
        if origin and self.is_marked and not is_cited:
            return f"{markup.table(rows)}\n\n{markup.italic(self._marked([origin]))}"
        return markup.table(rows)

    def _item(self, item: Item, is_numbered: bool) -> str:
        marker = f"{item.number}. " if is_numbered else "- "
        text = self._block(item.words)
        for position, block in enumerate(item.within):
            # Only a list that starts at 1 may follow its item's words with no blank line.
            is_tight = position == 0 and isinstance(block, List) and block.items[0].number == 1
            text += ("\n" if is_tight else "\n\n") + self._block(block)
        return marker + re.sub(r"\n(?!\n)", "\n" + " " * max(len(marker), 4), text)

    def _quote(self, statements: Sequence[Statement]) -> str:
        """A source's own words have their mark in the caption, whatever their shape."""
        first, *others = statements
        quotes = [quote for statement in statements for quote in statement.quotes]
        caption = _places(quotes, self.sources, self.labels)
        if others or not is_bare(first):
            return f"> {self._line(statements)}\n\n{markup.italic(caption)}".rstrip("\n")
        if self.is_marked and not caption:
            cited = (s for s in self.sources if any(quote.source == s.id for quote in quotes))
            caption = escape("; ".join(captions.source_title(s, self.labels) for s in cited))
        parts = excerpts.shaped(statements)
        words = markup.quoted(parts) if parts else f"> {markup.unmarked(_words(first, first.text))}"
        caption = f"{markup.italic(caption)}{self._mark(first)}".strip()
        return f"{words}\n\n{caption}".rstrip("\n")

    def _code(self, code: Code) -> str:
        statement = code.statement
        marks = captions.marks(captions.cited_numbers(statement))
        caption = captions.code_caption(code, self.labels, self.is_marked).format(marks=marks)
        caption = markup.italic(f"{caption}{self._remark(statement)}".strip())
        return f"{markup.fenced(statement.text, code.language)}\n{caption}".rstrip("\n")

    def _line(self, statements: Iterable[Statement]) -> str:
        return markup.unmarked(" ".join(map(self._marked, under_one_mark(statements))))

    def _marked(self, group: Sequence[Statement]) -> str:
        *first, last = group
        said = [_words(statement, statement.text) for statement in first]
        mark = self._mark(as_one(group))
        words, stop = last.parts() if mark.startswith(" [") else (last.text, "")
        if not words and mark.startswith(" ["):  # "[1]:" at a line's start would define a link
            mark = f" \\{mark[1:]}"
        return " ".join([*said, f"{_words(last, words)}{mark}{stop}"])

    def _mark(self, statement: Statement) -> str:
        mark = captions.mark(statement) if self.is_marked else ""
        return (f" {mark}" if mark else "") + self._remark(statement)

    def _remark(self, statement: Statement) -> str:
        remarks = [captions.warning(statement, self.sources, self.labels, self.is_marked)]
        if statement.reason and statement.verdict and statement.verdict != "supported":
            remarks.append(f"{VERDICTS[statement.verdict].sign} {escape(statement.reason)}")
        return f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""


def _words(statement: Statement, words: str) -> str:
    drawn = escape(words)
    return f"**{drawn}**" if statement.is_bold and drawn else drawn


def _places(quotes: Iterable[Quote], sources: Sequence[Source], labels: Labels) -> str:
    titles = {source.id: source.title for source in sources}
    places = (captions.place(quote, labels, titles.get(quote.source, "")) for quote in quotes)
    each = dict.fromkeys(captions.SEPARATOR.join(place) for place in places if place)
    return escape("; ".join(each))


def _references(report: Report, labels: Labels) -> Iterator[str]:
    quotes = captions.quotes_by_source(report)
    for n, source in enumerate(report.sources, 1):
        line, address = (
            markup.unmarked(_reference(source, quotes[source.id], labels)),
            link_to(source),
        )
        yield f"{n}. {line} <{address}>" if address else f"{n}. {line}"


def _reference(source: Source, quotes: Sequence[Quote], labels: Labels) -> str:
    """Its title, then where its quotes are, any reason to doubt it, its origin and its age."""
    title, file = captions.source_title(source, labels), source.site
    details = captions.caveats(source, labels) + captions.source_details(source, labels)
    ends_in_its_file = rf"(.+) \(((?:[^()]*/)?{re.escape(file)})\)"
    if source.is_local and (found := re.fullmatch(ends_in_its_file, title)):
        title, file = found.groups()
        details = captions.caveats(source, labels) + captions.details_with(file, source, labels)
    # A file's name may hold commas, so only a semicolon shows where it begins.
    start = details.index(file) if source.is_local and file in details else 0
    places = captions.source_locations(source, quotes, labels)
    about = "; ".join(filter(None, [*places, *details[:start], ", ".join(details[start:])]))
    if not about:
        return escape(title)
    if title.endswith(")"):
        return f"{escape(title)}{captions.SEPARATOR}{escape(about)}"
    return f"{escape(title)} ({escape(about)})"


def _formulas(report: Report, labels: Labels) -> list[str]:
    """A formula that many figures share, as a column's does, is given once and without values."""
    calculations = captions.calculations_in(report)
    uses = Counter(calculation.formula for calculation in calculations)
    if len(uses) > MOST_FORMULAS:
        return []
    lines = (captions.working(c) if uses[c.formula] == 1 else c.formula for c in calculations)
    return [markup.italic(escape(f"{labels.calculation}: {line}")) for line in dict.fromkeys(lines)]


def _quotes(report: Report, labels: Labels) -> Iterator[str]:
    quotes = captions.quotes_by_source(report)
    if report.sources:
        yield markup.heading(labels.quotes, 2)
    for n, source in enumerate(report.sources, 1):
        yield markup.heading(f"({n}) {captions.source_title(source, labels)}", 3)
        if source.metadata.query:
            yield markup.quoted(excerpts.result_of(source.metadata.query))
            continue
        for quote in quotes[source.id]:
            yield markup.quoted(excerpts.lead_in(quote) + excerpts.parts_of(quote))
            yield markup.italic(_places([quote], report.sources, labels))


def _workings(report: Report, labels: Labels) -> Iterator[str]:
    numbers = {source.id: f"[{n}]" for n, source in enumerate(report.sources, 1)}
    if calculations := captions.calculations_in(report):
        yield markup.heading(labels.calculation, 2)
    for calculation, statement in calculations.items():
        lines = [f"- {markup.unmarked(escape(statement.in_context))}"]
        lines.append(f"    - {markup.unmarked(escape(captions.working(calculation)))}")
        for given in calculation.inputs:
            origin = numbers.get(given.quote.source, "") if given.quote else f"({labels.assumed})"
            lines.append(
                f"    - {markup.unmarked(escape(f'{given.name} = {given.value}'))} {origin}"
            )
        yield "\n".join(lines)
