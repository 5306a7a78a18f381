"""A table's refresh: the same rows and columns from today's pages, led by what changed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Cell, Column, Row, TableState, Value
from scout_agent.report.blocks import Statement, label
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.labels import labels_for
from scout_agent.report.report import Change, Report, assemble
from scout_agent.sources.store import quote_of
from scout_agent.text.wording import count
from scout_agent.workflows.stages.budget import OUT_OF_TIME
from scout_agent.workflows.stages.changes import changes_section
from scout_agent.workflows.stages.comparing import Outcome
from scout_agent.workflows.stages.publishing import mark_partial, publish
from scout_agent.workflows.stages.remembering import learn, prepare_sources
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.composing import statement_of
from scout_agent.workflows.table.headings import as_published
from scout_agent.workflows.table.judging import in_context, noted
from scout_agent.workflows.table.roles import roles_for
from scout_agent.workflows.table.searching import Searching
from scout_agent.workflows.table.table import compose, fill, latest_table


async def refresh_table(run: Run) -> None:
    await prepare_sources(run)
    parent = await latest_table(run)
    comparison = CellComparison(run, parent)
    async with run.budget.research():
        await Searching(run).open(comparison.addresses())
    if not run.state.table.plan:
        comparison.take_over()
    await fill(run, roles_for(run), comparison.hints())
    comparison.keep_what_still_stands()
    publish(run.journal, comparison.leading(compose(run)))
    await learn(run)


class CellComparison:
    def __init__(self, run: Run, parent: AgentState) -> None:
        self._journal, self._store, self._parent = run.journal, run.searcher.store, parent
        self._then, self._now, self._sources = parent.table, run.state.table, run.state.sources

    def addresses(self) -> set[str]:
        quotes = [quote for row in self._then.rows for quote in row.quotes]
        numbers = {n for cell in self._then.cells.values() for n in cell.sources}
        return {self._parent.sources[n].url for n in numbers | {quote.source for quote in quotes}}

    def take_over(self) -> None:
        assert self._then.plan
        rows = (
            replace(row, quotes=tuple(self._today(q) or self._recalled(q) for q in row.quotes))
            for row in self._then.rows
        )
        self._journal.emit(ev.RowsListed(tuple(rows), coverage=self._then.coverage))
        self._journal.emit(ev.PlanSettled())
        self._journal.emit(ev.TablePlanned(self._then.plan))

    def hints(self) -> dict[tuple[int, str], str]:
        """So that other words for the same value do not pass for a change."""
        return {
            place: f"it was “{cell.values[0].text}”; if that still holds, word it the same way"
            for place, cell in self._then.cells.items()
            if len(cell.values) == 1 and cell.values[0].text and not cell.awaits_judge
        }

    def keep_what_still_stands(self) -> None:
        """A value that was missed today stays if its page still has the quote or is unread."""
        for row, column, then, now in self._pairs(self._now):
            # Another choice of quote, where no model chose, is no news either.
            if not any(value.text for value in now.values):
                values = filter(None, (self._carried(row, column, v) for v in then.values))
                if kept := tuple(values):
                    self._journal.emit(ev.CellsFilled(row.id, (replace(now, values=kept),)))

    def leading(self, report: Report) -> Report:
        pairs = self._pairs(as_published(self._journal.state))
        outcomes = [outcome for pair in pairs if (outcome := self._outcome(*pair))]
        report = replace(report, changes=tuple(outcome.change for outcome in outcomes))
        if unread := sum(outcome.is_unread for outcome in outcomes):
            report = mark_partial(report, [f"{count(unread, 'cell')} could not be rechecked."])
        labels = labels_for(report.language, self._journal.state.request.goal)
        changes = changes_section(outcomes, self._parent.started[:10], labels)
        today = replace(report.sections[0], heading=label(labels.todays_table))
        whole = assemble(report.title, [changes, today], self._sources)
        return replace(report, sections=whole.sections, sources=whole.sources, change_sections=1)

    def _pairs(self, today: TableState) -> Iterator[tuple[Row, Column, Cell, Cell]]:
        for row in today.rows:
            # By place, since a header that fails its check is renamed.
            for earlier, column in zip(self._then.columns, today.columns, strict=True):
                then = self._then.cell(row, earlier) or Cell(column.name)
                now = today.cell(row, column) or Cell(column.name, failure=OUT_OF_TIME)
                yield row, column, then, now

    def _carried(self, row: Row, column: Column, value: Value) -> Value | None:
        quotes = [self._today(q) if self._page(q) else self._recalled(q) for q in value.quotes]
        if not all(quotes):
            return None
        carried = replace(value, quotes=tuple(filter(None, quotes)))
        claim = in_context(row, column.name, value.text) if value.text else value.quotes[0].text
        return noted(self._journal, claim, carried) if value.note else carried

    def _page(self, quote: Quote) -> int | None:
        """Today's number of the quote's source, if that has been read."""
        source = self._store.find(self._parent.sources[quote.source].url)
        return source.id if source and source.id in self._journal.state.read else None

    def _today(self, quote: Quote) -> Quote | None:
        if page := self._page(quote):
            for passage in self._store.passages(page):
                if (passage.text, passage.context) == (quote.text, quote.context):
                    return quote_of(page, passage)
        return None

    def _recalled(self, quote: Quote) -> Quote:
        return self._store.recall_quote(self._parent.sources[quote.source], quote)

    def _outcome(self, row: Row, column: Column, then: Cell, now: Cell) -> Outcome | None:
        old, new = statement_of(then), statement_of(now)
        if not (old.quotes or new.quotes):
            return None
        claim = in_context(row, column.name, (old if old.quotes else new).text)
        sources, cited = (self._sources, new) if new.quotes else (self._parent.sources, old)
        url = sources[cited.quotes[0].source].url
        change = Change("unchanged", claim, url, _quoted(old))
        today = replace(new, text=in_context(row, column.name, new.text), reason="")
        if not old.quotes:
            return Outcome(replace(change, kind="new", new_quote=_quoted(new)), (today,))
        if now.failure or any(self._sources[n].origin == "memory" for n in now.sources):
            return Outcome(replace(change, kind="unchecked"), (label(claim),), is_unread=True)
        if not new.quotes:
            return Outcome(replace(change, kind="unbacked"), (label(claim),))
        if self._is_same(then, now):
            return Outcome(change)
        was, is_now, told = old.text, new.text, (label(f"{claim} →"), new)
        if was.casefold() == is_now.casefold():
            was, is_now = _headings(old), _headings(new)
            told = (label(f"{was or '…'} → {is_now or '…'}:"), today)
        change = replace(change, new_quote=_quoted(new), old_figure=was, new_figure=is_now)
        return Outcome(replace(change, kind="changed"), told)

    def _is_same(self, then: Cell, now: Cell) -> bool:
        """The same value, or other words for what the same passages state."""
        old, new = statement_of(then), statement_of(now)
        if old.text.casefold() != new.text.casefold():
            return _as_read(old, self._parent.sources) == _as_read(new, self._sources)
        # A passage that stands in for a value takes its meaning from its heading too.
        is_passage = not any(value.text and value.note for value in now.values)
        return not is_passage or _headings(old) == _headings(new)


def _quoted(cell: Statement) -> str:
    return " ".join(" ".join(quote.text.split()) for quote in cell.quotes)


def _headings(cell: Statement) -> str:
    return " ".join(" ".join(quote.context for quote in cell.quotes).split())


def _as_read(cell: Statement, sources: Mapping[int, Source]) -> tuple[list[str], str, str]:
    """Its quotes with all that gives them their meaning."""
    return [sources[quote.source].title for quote in cell.quotes], _headings(cell), _quoted(cell)
