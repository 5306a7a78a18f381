"""A turn in a table's thread. It researches only the rows and columns that it adds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from scout_agent.errors import ScoutError
from scout_agent.journal import events as ev
from scout_agent.journal.table import Cell, Column, Row, TableState, check_size
from scout_agent.roles import tabulator
from scout_agent.roles.tabulator import Amendment
from scout_agent.text.names import spelling_key
from scout_agent.workflows.follow_up import follow_up
from scout_agent.workflows.stages.inheriting import inherit
from scout_agent.workflows.stages.remembering import prepare_sources
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.roles import TableRoles, roles_for
from scout_agent.workflows.table.table import (
    fill_and_publish,
    find_rows,
    latest_table,
    tell_unnamed,
)


async def table_turn(run: Run) -> None:
    roles = roles_for(run)
    if not run.state.table.plan:
        earlier = (await latest_table(run)).table
        amendment = await _amendment(run, roles, earlier)
        if amendment == Amendment():
            await follow_up(run)
            return
        await prepare_sources(run)
        await inherit(run)
        _take_over(run, earlier, amendment)
    else:
        await prepare_sources(run)
    await find_rows(run, roles)
    await fill_and_publish(run, roles)


async def _amendment(run: Run, roles: TableRoles, table: TableState) -> Amendment:
    """Empty for a question. A challenge may hold local text, so it writes no query here."""
    if run.state.turn or run.state.request.is_challenge:
        return Amendment()
    return await roles.amend(table)


def _take_over(run: Run, earlier: TableState, amendment: Amendment) -> None:
    assert earlier.plan
    amendment = _with_typed_rows(run, amendment)
    columns, rows = _columns(run, earlier, amendment), _rows(run, earlier, amendment)
    if not (rows and columns):
        raise ScoutError("That would leave the table without rows or columns.")
    check_size(len(rows), len(columns))
    unchanged = [column for column in columns if column in earlier.columns]
    for row in rows:
        if kept := tuple(_sound_cells(earlier, row, unchanged, run.state.dropped)):
            run.journal.emit(ev.CellsFilled(row.id, kept))
    plan = replace(earlier.plan, columns=columns, unjudged=_unjudged(run, earlier, columns))
    if queries := tabulator.as_queries(amendment.queries):
        each = amendment.each or plan.each or tabulator.asked_for_in(run.state.request.goal)
        plan = replace(plan, rows_from="research", queries=queries, each=each)
    run.journal.emit(ev.RowsListed(rows, not queries, earlier.coverage))
    run.journal.emit(ev.PlanSettled())
    run.journal.emit(ev.TablePlanned(plan))


def _with_typed_rows(run: Run, amendment: Amendment) -> Amendment:
    """A row that the message does not name is looked for, and judged, like any other."""
    named, unnamed = tabulator.by_whether_typed(amendment.rows, run.state)
    tell_unnamed(run.journal, unnamed)
    queries = amendment.queries
    if unnamed and not queries:
        queries = [run.state.request.goal]
    return amendment.model_copy(update={"rows": named, "queries": queries})


def _unjudged(run: Run, earlier: TableState, columns: Sequence[Column]) -> tuple[str, ...]:
    assert earlier.plan
    before, now = [column.name for column in earlier.columns], [column.name for column in columns]
    _, own = tabulator.by_whether_typed((name for name in now if name not in before), run.state)
    gone = set(before) - set(now)
    return (*(text for text in earlier.plan.unjudged if text not in gone), *own)


def _sound_cells(
    table: TableState, row: Row, columns: Iterable[Column], dropped: set[int]
) -> Iterator[Cell]:
    """A cell that rests on a document which has changed since is researched again."""
    for column in columns:
        if (cell := table.cell(row, column)) and dropped.isdisjoint(cell.sources):
            yield cell


def _columns(run: Run, table: TableState, amendment: Amendment) -> tuple[Column, ...]:
    columns = {column.name.casefold(): column for column in table.columns}
    for name in amendment.drop_columns:
        if not columns.pop(name.casefold(), None):
            run.journal.notice(f"There is no researched column “{name}” to remove.")
    added = (proposed.as_column() for proposed in amendment.columns)
    return tuple((columns | {column.name.casefold(): column for column in added}).values())


def _rows(run: Run, table: TableState, amendment: Amendment) -> tuple[Row, ...]:
    known, dropped = _keys(table.rows), set(map(spelling_key, amendment.drop_rows))
    for name in amendment.drop_rows:
        if spelling_key(name) not in known:
            run.journal.notice(f"There is no row “{name}” to remove.")
    rows = [row for row in table.rows if dropped.isdisjoint(_keys([row]))]
    last = max((row.id for row in table.rows), default=0)
    for number, name in enumerate(amendment.rows, last + 1):
        if spelling_key(name) in known:
            run.journal.notice(f"“{name}” has a row already.")
        else:
            known.add(spelling_key(name))
            rows.append(Row(number, name))
    return tuple(rows)


def _keys(rows: Iterable[Row]) -> set[str]:
    return {spelling_key(name) for row in rows for name in (row.name, *row.spellings)}
