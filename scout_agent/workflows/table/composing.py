"""From a table's state to a report with one table in it. What no judge has passed gives way."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Cell, ChartPlan, Row, TablePlan, TableState, Value
from scout_agent.report.blocks import BLANK, Block, Chart, Prose, Section, Statement, Table, label
from scout_agent.report.citing import cite, on_one_line
from scout_agent.report.grid import CONFLICT, NOT_CALCULATED, NOT_FOUND, NOT_RESEARCHED
from scout_agent.report.report import Report, assemble
from scout_agent.text.wording import count
from scout_agent.workflows.stages.publishing import unread_parts
from scout_agent.workflows.table.arranging import some
from scout_agent.workflows.table.calculating import readings
from scout_agent.workflows.table.judging import with_plain_headings

QUOTED = "No model filled this table: each cell holds its best passage, word for word."


def compose(state: AgentState, ending: str = "") -> tuple[Report, list[str]]:
    """The report and its shortfalls. `ending` says what has cut the research short, if anything."""
    report, undone = table_report(state), _shortfalls(state.table)
    if undone and ending:
        undone.insert(0, ending)
    return report, [*undone, *unread_parts(state, report)]


def table_report(state: AgentState) -> Report:
    assert state.table.plan
    table = with_plain_headings(state, state.table.plan.unjudged)
    assert table.plan
    headings = table.plan.headings
    rows = tuple(tuple(statement_at(table, row, name) for name in headings) for row in table.rows)
    told = [summary_of(table), *_unread(state), *(f"`{c}`." for c in table.columns if c.formula)]
    blocks: list[Block] = [Prose((label(" ".join(told)),)), Table(header_of(table.plan), rows)]
    blocks += (block for chart in table.plan.charts for block in _charts(table, chart))
    earlier = state.inherited.report if state.inherited else None
    section = Section("0", label(""), tuple(blocks))
    report = assemble(
        table.plan.title, [section], state.sources, earlier.sources if earlier else ()
    )
    report = replace(report, removed=tuple(table.removed), language=state.language)
    values = [value for cell in _cells(table) for value in cell.shown]
    if not state.model and values and not any(value.text for value in values):
        return replace(report, mode="digest", notice=QUOTED)
    return report


def header_of(plan: TablePlan) -> tuple[Statement, ...]:
    filled = {column.name for column in plan.columns}
    return tuple(
        Statement(name, kind="label", column=name if name in filled else "")
        for name in plan.headings
    )


def statement_at(table: TableState, row: Row, heading: str) -> Statement:
    """Only what Scout has filled has a `column`. The user's own cell is a label, as it was."""
    assert table.plan
    if heading == table.plan.header[0] and row.quotes and row.is_judged:
        return Statement(row.name, cite(row.quotes), "supported", 1)
    own, _ = table.own(row, heading)
    column = next((column for column in table.columns if column.name == heading), None)
    if own or not column:
        return label(own)
    statement = statement_of(table.cell(row, column))
    if column.keeps_gaps and statement == label(NOT_FOUND):
        statement = label("")
    return replace(statement, row=row.name, column=heading)


def statement_of(cell: Cell | None) -> Statement:
    if not cell or (cell.failure and not cell.shown):
        return label(NOT_RESEARCHED)
    if not cell.shown:
        return label(f"{NOT_CALCULATED}: {cell.lack}" if cell.lack else NOT_FOUND)
    citations = cite(quote for value in cell.shown for quote in value.quotes)
    statement = Statement("", citations, "supported", min(value.score for value in cell.shown))
    if cell.shown[1:]:
        text = f"Conflict: {' vs '.join(map(_text, cell.shown))}"
        return replace(statement, text=text, reason=CONFLICT)
    [value] = cell.shown
    calculations = (value.calculation,) if value.calculation else ()
    return replace(statement, text=_text(value), calculations=calculations)


def _text(value: Value) -> str:
    if value.text and value.is_judged:
        return value.text
    return " … ".join(on_one_line(quote.text) for quote in value.quotes)


def _charts(table: TableState, chart: ChartPlan) -> Iterator[Chart | Prose]:
    """One for each unit, since its columns share an axis."""
    along, *columns = chart.columns
    by_unit: dict[tuple[str, int], list[str]] = {}
    for name in columns:
        amounts = [c.amount for c in readings(table, name).values() if c.number is not None]
        if not amounts:
            yield Prose((label(f"“{name}” holds no numbers, and so has no chart."),))
            continue
        styles = Counter((f"{a.before} {a.after}", a.power) if a else ("", 0) for a in amounts)
        by_unit.setdefault(styles.most_common(1)[0][0], []).append(name)
    for (unit, power), names in by_unit.items():
        across = [statement_at(table, row, along) for row in table.rows]
        if chart.form == "scatter":
            across = list(_plotted(table, along, 0))
        rows = zip(across, *(_plotted(table, name, power) for name in names), strict=True)
        placed = tuple(row for row in rows if row[0].text != BLANK)
        drawn = Table(tuple(map(label, (along, *names))), placed)
        title = label(f"{', '.join(names)} by {along}")
        yield Chart(title, chart.form, drawn, " ".join(unit.split()))


def _plotted(table: TableState, heading: str, power: int) -> Iterator[Statement]:
    """As bare numbers on one scale. A cell in another unit than most leaves a gap."""
    cells = readings(table, heading)
    usual = Counter(cell.unit for cell in cells.values() if cell.number is not None).most_common(1)
    for row in table.rows:
        cell, statement = cells[row.id], statement_at(table, row, heading)
        if cell.number is None or cell.unit != usual[0][0]:
            yield label(BLANK)
            continue
        number = Decimal(f"{cell.number:.15g}")
        if statement.calculations and cell.amount:
            number = cell.amount.value  # as it was rounded
        yield replace(statement, text=f"{number.scaleb(-power).normalize():f}")


def _cells(table: TableState) -> list[Cell]:
    return [cell for row in table.rows for c in table.columns if (cell := table.cell(row, c))]


def summary_of(table: TableState) -> str:
    tally = Counter(
        _outcome(table.cell(row, column))
        for row in table.rows
        for column in table.columns
        if not table.own(row, column.name)[0]
    )
    order = ("found", "calculated", "in conflict", NOT_FOUND, NOT_CALCULATED, NOT_RESEARCHED)
    counts = ", ".join(f"{tally[what]:,} {what}" for what in order if tally[what]) or "all your own"
    return f"{count(len(table.rows), 'row')}. Cells: {counts}. {table.coverage}".strip()


def _outcome(cell: Cell | None) -> str:
    if not cell or (cell.failure and not cell.shown):
        return NOT_RESEARCHED
    if not cell.shown:
        return NOT_CALCULATED if cell.lack else NOT_FOUND
    if cell.shown[1:]:
        return "in conflict"
    return "calculated" if cell.shown[0].calculation else "found"


def _unread(state: AgentState) -> Iterator[str]:
    """So that "not found" is not taken to mean that no page states it."""
    if state.unreadable and any(not cell.shown for cell in _cells(state.table)):
        pages = count(len(state.unreadable), "page")
        yield f"{pages} that might fill more cells could not be read."


def _shortfalls(table: TableState) -> list[str]:
    """The work that is left undone, and why. A resumed mission takes it up."""
    cells = _cells(table)
    causes = list(dict.fromkeys(cell.failure for cell in cells if cell.failure))
    if unfinished := [row.name for row in table.rows if table.open_columns(row)]:
        causes.append(f"Not fully researched: {some(unfinished)}.")
    if unjudged := sum(cell.awaits_judge for cell in cells):
        causes.append(f"Not judged, and given as quotes: {count(unjudged, 'cell')}.")
    if doubtful := [row.name for row in table.rows if not row.is_judged]:
        causes.append(f"Not judged to belong in the table: {some(doubtful)}.")
    if table.plan and (unnamed := sum(c.name in table.plan.unjudged for c in table.columns)):
        causes.append(f"Not judged, and so only numbered: {count(unnamed, 'header')}.")
    if not table.is_listed:
        causes.append("The search for rows was not finished.")
    return causes
