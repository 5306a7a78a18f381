"""From a mission's report to the elements that are drawn."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from scout_agent.export import captions, excerpts
from scout_agent.export import elements as el
from scout_agent.export.appendix import Appendix
from scout_agent.export.captions import Citations
from scout_agent.export.columns import columns_of
from scout_agent.export.direction import Direction, direction_of
from scout_agent.export.highlighting import highlight
from scout_agent.export.nesting import List, Nested, nest
from scout_agent.export.privacy import report_of
from scout_agent.export.targets import subject, words_of
from scout_agent.export.templating import in_xml
from scout_agent.journal.state import AgentState
from scout_agent.report.backing import as_one, best_first, under_one_mark
from scout_agent.report.blocks import Chart, Code, Heading, Prose, Statement, Table, runs
from scout_agent.report.charts import plot_of
from scout_agent.report.labels import Labels, labels_for
from scout_agent.report.report import Report, plain_text
from scout_agent.report.verdicts import VERDICTS, Verdict

RTL_LANGUAGES = ("ar", "fa", "he", "ur")
MOST_DESCRIBED = 12  # rows of a chart, in its text alternative


def lay_out(state: AgentState, citations: Citations = "full") -> el.ReportLayout:
    report, is_audit, is_marked = report_of(state), not state.id, citations != "none"
    language = captions.language_of(report)
    labels = labels_for(language)
    is_rtl = language.partition("-")[0] in RTL_LANGUAGES
    direction: Direction = "rtl" if is_rtl else direction_of(plain_text(report))
    appendix = Appendix(report, labels, direction)
    builder = _Builder(report, appendix, citations, is_audit)
    blocks = builder.blocks(nest(report.blocks))
    goal = subject(state)
    notices = (report.notice, captions.unconfirmed_notice(report, labels, is_marked))
    return el.ReportLayout(
        title=appendix.text("".join(run for run, _ in runs(report.title))),
        goal=appendix.text("" if goal in report.title or not is_marked else goal),
        notices=[appendix.text(notice) for notice in notices if notice],
        date=_day(state.started, labels),
        facts=list(_facts(state, report, labels)),
        language=language,
        direction=direction,
        labels=labels,
        citations=citations,
        is_audit=is_audit,
        verdicts=_tallies(report, labels) if is_marked else [],
        has_reasoning=is_marked and bool(report.reasoning),
        blocks=blocks,
        sources=appendix.references(has_quotes=citations == "full") if is_marked else [],
        workings=appendix.workings() if citations == "full" else [],
        marked=builder.marked,
        report=report,
    )


def _day(started: str, labels: Labels) -> str:
    if not started:
        return ""
    moment = datetime.fromisoformat(started).astimezone()
    return f"{moment.day} {moment:%B %Y}" if labels == Labels() else f"{moment:%Y-%m-%d}"


def _facts(state: AgentState, report: Report, labels: Labels) -> Iterator[str]:
    if state.request.kind == "refresh":
        yield labels.refreshed
        yield labels.changed if report.changed else labels.no_change.rstrip(".।。")
    elif state.request.parent and state.is_version:
        yield labels.revised
    if state.status != "done":
        yield labels.partial.rstrip(".।。")


def _tallies(report: Report, labels: Labels) -> list[el.Tally]:
    counts = Counter(map(_verdict, report.claims))
    return [
        el.Tally(verdict, shown.sign, labels.verdict(verdict), counts[verdict])
        for verdict, shown in VERDICTS.items()
        if counts[verdict]
    ]


def _verdict(statement: Statement) -> Verdict | None:
    """A fact that nothing has ruled on is unchecked."""
    if statement.kind == "fact":
        return statement.verdict or "unchecked"
    return statement.verdict


def _described(chart: Chart) -> str:
    """For a reader who cannot see it: its title and rows, or the first and the last of many."""
    rows = [f"{row[0].text}: {', '.join(c.text for c in row[1:])}" for row in chart.table.rows]
    if len(rows) > MOST_DESCRIBED:
        rows = [*rows[: MOST_DESCRIBED // 2], "…", *rows[-MOST_DESCRIBED // 2 :]]
    across, *series = (heading.text for heading in chart.table.header)
    return f"{captions.chart_title(chart)}. {across}: {', '.join(series)}. {'; '.join(rows)}"


class _Builder:
    """Gathers the statements that the blocks' marks stand for."""

    def __init__(
        self, report: Report, appendix: Appendix, citations: Citations, is_audit: bool
    ) -> None:
        self._sources, self._appendix, self._labels = report.sources, appendix, appendix.labels
        self._citations, self._is_marked, self._is_audit = citations, citations != "none", is_audit
        self._headings = 0
        self.marked: list[Statement] = []

    def blocks(self, blocks: Iterable[Nested]) -> list[el.Element]:
        return list(map(self._block, blocks))

    def _block(self, block: Nested) -> el.Element:
        match block:
            case Heading(text, level):
                self._headings += 1
                anchor = "-".join([str(self._headings), *words_of(text)[:8]])
                direction = self._appendix.text(text).direction
                return el.Title(list(runs(text)), min(level, 6), anchor, direction)
            case Prose(statements, "quote"):
                return self._quotation(statements)
            case Prose(statements):
                return el.Paragraph(self._prose(statements), self._direction_of(statements))
            case List():
                return self._listing(block)
            case Table():
                return self._grid(block)
            case Chart():
                return self._figure(block)
            case Code(statement, language):
                caption = captions.code_caption(block, self._labels, self._is_marked)
                before, _, after = caption.partition("{marks}")
                tokens = highlight(statement.text, language)
                return el.CodeBlock(tokens, (before, after), self._sentence([statement]))

    def _listing(self, block: List) -> el.ListElement:
        entries = [el.ListItem(i.number, self.blocks([i.words, *i.within])) for i in block.items]
        said = [statement for item in block.items for statement in item.words.statements]
        return el.ListElement(entries, block.is_numbered, self._direction_of(said))

    def _quotation(self, statements: Sequence[Statement]) -> el.Quotation:
        quotes = [quote for statement in statements for quote in statement.quotes]
        place = dict.fromkeys(part for quote in quotes for part in self._appendix.place(quote))
        parts, direction = excerpts.shaped(statements), self._direction_of(statements)
        return el.Quotation(self._prose(statements), parts, list(place), direction)

    def _grid(self, table: Table) -> el.TableElement:
        table, origin = captions.with_one_mark(table, self._sources, self._labels)
        header, *rows = ([self._sentence([c]) for c in row] for row in (table.header, *table.rows))
        head, *body = ([cell.text for cell in row] for row in (table.header, *table.rows))
        caption = self._sentence([origin]) if origin and self._is_marked else None
        direction = self._direction_of(table.statements)
        return el.TableElement(header, rows, columns_of(head, body), caption, direction)

    def _figure(self, chart: Chart) -> el.Figure:
        chart = chart.revised(lambda cell: [replace(cell, text=in_xml(cell.text))]) or chart
        title = self._sentence([captions.chart_caption(chart)])
        across, plot = chart.table.header[0].text, plot_of(chart)
        return el.Figure(
            title, chart.form, across, plot, _described(chart), self._grid(chart.table)
        )

    def _direction_of(self, statements: Iterable[Statement]) -> Direction:
        return self._appendix.text(" ".join(s.text for s in statements)).direction

    def _prose(self, statements: Iterable[Statement]) -> list[el.Sentence]:
        return list(map(self._sentence, under_one_mark(statements)))

    def _sentence(self, group: Sequence[Statement]) -> el.Sentence:
        statement = as_one(group)
        verdict = _verdict(statement)
        # In a mission's report a pass goes without saying.
        is_signed = verdict != "supported" or self._is_audit
        sentence = el.Sentence(
            phrases=[el.Phrase(list(runs(said.text)), said.is_bold) for said in group],
            direction=self._appendix.text(statement.text).direction,
            verdict=verdict or "",
            reason=statement.reason if is_signed else "",
            warning=captions.warning(statement, self._sources, self._labels, self._is_marked),
        )
        if not self._is_marked:
            return sentence
        sign = VERDICTS[verdict].sign if verdict and is_signed else ""
        symbol, numbers = (
            captions.SYMBOLS.get(statement.kind, ""),
            captions.cited_numbers(statement),
        )
        if statement.calculations and self._citations == "full" and not (symbol or numbers):
            symbol = "ƒ"  # it cites nothing, but has a working to open
        if not (symbol or numbers):
            return replace(sentence, sign=sign)
        self.marked.append(statement)
        mark = el.MarkElement(len(self.marked), symbol, numbers, self._target(statement, numbers))
        return replace(sentence, sign=sign, mark=mark)

    def _target(self, statement: Statement, numbers: Sequence[int]) -> str:
        if not numbers:
            return ""
        if self._citations == "full" and statement.quotes:
            return self._appendix.anchor(best_first(statement)[0])
        return f"source-{numbers[0]}"
