"""Has cells judged with their row and column, and rows on whether they belong."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scout_agent.checking.judge import Case, Judge, Ruling
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Cell, Row, TableState, Value
from scout_agent.report.blocks import Removed, Statement
from scout_agent.report.evidence import Note, readings
from scout_agent.roles.extractor import described, explained
from scout_agent.roles.prompting import goal_of, listed
from scout_agent.workflows.stages.run import Run

UNSETTLED = "A value failed its check."


async def judge_cells(
    run: Run, rows: Sequence[Row], is_last: bool = False
) -> dict[tuple[int, str], str]:
    """The waiting cells of these rows. Returns the objection to each cell that it empties.

    Such a cell is open again, unless this `is_last` look at it.
    """
    waiting = list(_waiting(run.state.table, rows))
    asked = [(row, cell, value) for row, cell in waiting for value in cell.values if not value.note]
    judge = Judge(run.model, _background(run.state, rows))
    rulings = await judge.rule([_case(run, *one) for one in asked])
    tell_failure(run.journal, judge)
    ruled = {(row.id, c.column, v): r for (row, c, v), r in zip(asked, rulings, strict=True)}
    objections = {}
    for row, cell in waiting:
        own = [ruled.get((row.id, cell.column, value)) for value in cell.values]
        judged, removed = _ruled(run.journal, row, cell, own)
        if not (judged.values or is_last):
            objections[row.id, cell.column] = objection(cell.values[0].text, removed[0].reason)
            judged = replace(judged, failure=UNSETTLED)
        run.journal.emit(ev.CellsFilled(row.id, (judged,), removed))
    return objections


def _waiting(table: TableState, rows: Sequence[Row]) -> Iterator[tuple[Row, Cell]]:
    for row in rows:
        for column in table.columns:
            if (cell := table.cell(row, column)) and cell.awaits_judge:
                yield row, cell


def _background(state: AgentState, rows: Sequence[Row]) -> str:
    """What the columns mean, and what tells each row from its namesakes."""
    assert state.table.plan
    return (
        f"{goal_of(state)}\n"
        + listed("The table's columns", map(explained, state.table.columns))
        + listed("Its rows", (described(row, state.table.plan.header) for row in rows))
    )


def objection(value: str, reason: str) -> str:
    return f"“{value}” failed: {reason}"


def in_context(row: Row, column: str, text: str) -> str:
    return Statement(text, row=row.name, column=column).in_context


def noted(journal: Journal, claim: str, value: Value) -> Value:
    """A published fact always comes from a note."""
    note = Note(journal.state.last_note + 1, 0, claim, value.quotes)
    journal.emit(ev.NoteSaved(note))
    return replace(value, note=note.id)


def _case(run: Run, row: Row, cell: Cell, value: Value) -> Case:
    remark = "Another source disagrees; judge this by its own quotes." if cell.values[1:] else ""
    quotes = readings(value.quotes, run.state.sources)
    return Case(in_context(row, cell.column, value.text), quotes, remark=remark)


def _ruled(
    journal: Journal, row: Row, cell: Cell, rulings: Sequence[Ruling | None]
) -> tuple[Cell, tuple[Removed, ...]]:
    values, removed = [], []
    for value, ruling in zip(cell.values, rulings, strict=True):
        claim = in_context(row, cell.column, value.text)
        if not (ruling and ruling.is_final):
            values.append(value)
        elif ruling.verdict == "supported":
            values.append(noted(journal, claim, replace(value, score=ruling.score)))
        else:
            removed.append(Removed(claim, ruling.reason))
    return replace(cell, values=tuple(values)), tuple(removed)


async def judge_rows(run: Run) -> None:
    table, sources = run.state.table, run.state.sources
    assert table.plan
    waiting = [row for row in table.rows if not row.is_judged]
    if not waiting:
        return
    judge = Judge(run.model, goal_of(run.state))
    claims = {row: f"{row.name} gets a row, as it is {table.plan.each}." for row in waiting}
    # To sort a thing into the user's class is reasoning: no page need use the user's words.
    cases = [Case(claims[row], readings(row.quotes, sources), "reasoning") for row in waiting]
    rulings = dict(zip(waiting, await judge.rule(cases), strict=True))
    tell_failure(run.journal, judge)
    rows, removed = [], []
    for row in table.rows:
        ruling = rulings.get(row)
        if not (ruling and ruling.is_final):
            rows.append(row)
        elif ruling.verdict == "supported":
            rows.append(replace(row, is_judged=True))
        else:
            removed.append(Removed(claims[row], ruling.reason))
    run.journal.emit(ev.RowsListed(tuple(rows), table.is_listed, table.coverage, tuple(removed)))


def tell_failure(journal: Journal, judge: Judge) -> None:
    if judge.failure:
        journal.notice(f"A check could not be made. {judge.failure}")
