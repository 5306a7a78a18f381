"""From a table's state to a report with one table in it. What no judge has passed gives way."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Cell, Row, TablePlan, TableState, Value
from scout_agent.report.blocks import Block, Prose, Section, Statement, Table, label
from scout_agent.report.citing import NO_NOTE, cite, verbatim
from scout_agent.report.evidence import Note
from scout_agent.report.grid import CONFLICT, NOT_FOUND, NOT_RESEARCHED
from scout_agent.report.report import Report, assemble
from scout_agent.text.wording import count
from scout_agent.workflows.table.headings import as_published

QUOTED = "No model filled this table: each cell holds its best passage, word for word."


def table_report(state: AgentState) -> Report:
    table = as_published(state)
    assert table.plan
    rows = tuple((*given_of(table, row), *_researched(table, row)) for row in table.rows)
    summary = f"{summary_of(table)} {_unread(state)}".strip()
    blocks: list[Block] = [Prose((label(summary),)), Table(header_of(table.plan), rows)]
    earlier = state.inherited.report if state.inherited else None
    section = Section("0", label(""), tuple(blocks))
    report = assemble(
        table.plan.title, [section], state.sources, earlier.sources if earlier else ()
    )
    report = replace(report, removed=tuple(table.removed), language=state.language)
    if not state.model and not any(value.text for cell in _cells(table) for value in cell.values):
        return replace(report, mode="digest", notice=QUOTED)
    return report


def header_of(plan: TablePlan) -> tuple[Statement, ...]:
    """A column of the rows file keeps its heading, unless a researched one has the same."""
    researched = {column.name.casefold() for column in plan.columns}
    given = (f"{name} (given)" if name.casefold() in researched else name for name in plan.header)
    return (
        *map(label, given),
        *(Statement(c.name, kind="label", column=c.name) for c in plan.columns),
    )


def given_of(table: TableState, row: Row) -> tuple[Statement, ...]:
    """Its name, and its cells from the rows file."""
    assert table.plan
    name = label(row.name)
    if row.quotes and row.is_judged:
        name = Statement(row.name, cite([Note(NO_NOTE, 0, row.name, row.quotes)]), "supported", 1)
    blanks = [""] * (len(table.plan.header) - 1 - len(row.given))
    return (name, *map(label, [*row.given, *blanks]))


def _researched(table: TableState, row: Row) -> Iterator[Statement]:
    for column in table.columns:
        yield replace(statement_of(table.cell(row, column)), row=row.name, column=column.name)


def statement_of(cell: Cell | None) -> Statement:
    if not cell or (cell.failure and not cell.values):
        return label(NOT_RESEARCHED)
    if not cell.values:
        return label(NOT_FOUND)
    citations = cite(map(_note, cell.values))
    score = min(value.score for value in cell.values)
    if len(cell.values) == 1:
        return Statement(_text(cell.values[0]), citations, "supported", score)
    text = f"Conflict: {' vs '.join(map(_text, cell.values))}"
    return Statement(text, citations, "supported", score, reason=CONFLICT)


def _note(value: Value) -> Note:
    return Note(value.note, 0, value.text, value.quotes)


def _text(value: Value) -> str:
    return value.text if value.text and value.note else verbatim(_note(value)).text


def _cells(table: TableState) -> list[Cell]:
    return [cell for row in table.rows for c in table.columns if (cell := table.cell(row, c))]


def summary_of(table: TableState) -> str:
    cells = _cells(table)
    tally = {
        "found": sum(len(cell.values) == 1 for cell in cells),
        "in conflict": sum(len(cell.values) > 1 for cell in cells),
        NOT_FOUND: sum(not (cell.values or cell.failure) for cell in cells),
    }
    tally[NOT_RESEARCHED] = len(table.rows) * len(table.columns) - sum(tally.values())
    counts = ", ".join(f"{number:,} {what}" for what, number in tally.items() if number)
    return f"{count(len(table.rows), 'row')}. Cells: {counts}. {table.coverage}".strip()


def _unread(state: AgentState) -> str:
    """So that "not found" is not taken to mean that no page states it."""
    if state.unreadable and any(not cell.values for cell in _cells(state.table)):
        pages = count(len(state.unreadable), "page")
        return f"{pages} that might fill more cells could not be read."
    return ""


def shortfalls(table: TableState) -> list[str]:
    """The work that is left undone, and why. A resumed mission takes it up."""
    cells = _cells(table)
    causes = list(dict.fromkeys(cell.failure for cell in cells if cell.failure))
    unfinished = [row for row in table.rows if table.open_columns(row)]
    if unfinished:
        causes.append(f"Not fully researched: {_some(unfinished)}.")
    if unjudged := sum(cell.awaits_judge for cell in cells):
        causes.append(f"Not judged, and given as quotes: {count(unjudged, 'cell')}.")
    if doubtful := [row for row in table.rows if not row.is_judged]:
        causes.append(f"Not judged to belong in the table: {_some(doubtful)}.")
    if table.plan and (unnamed := sum(c.name in table.plan.unjudged for c in table.columns)):
        causes.append(f"Not judged, and so only numbered: {count(unnamed, 'header')}.")
    if not table.is_listed:
        causes.append("The search for rows was not finished.")
    return causes


def _some(rows: Sequence[Row], most: int = 5) -> str:
    names = "; ".join(row.name for row in rows[:most])
    return f"{names} and {count(len(rows) - most, 'more row')}" if rows[most:] else names
