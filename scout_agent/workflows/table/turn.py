"""A turn in a table's thread. It researches only the rows and columns that it adds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from scout_agent.errors import ModelError, ScoutError
from scout_agent.journal import events as ev
from scout_agent.journal.table import Cell, Column, Row, TableState, check_size
from scout_agent.roles import tabulator
from scout_agent.roles.tabulator import Amendment
from scout_agent.text.names import spelling_key
from scout_agent.workflows.follow_up import follow_up
from scout_agent.workflows.stages.inheriting import inherit
from scout_agent.workflows.stages.remembering import prepare_sources
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.table import fill_and_publish, find_rows, latest_table


async def table_turn(run: Run) -> None:
    if not run.state.table.plan:
        earlier = (await latest_table(run)).table
        amendment = await _amendment(run, earlier)
        if amendment == Amendment():
            await follow_up(run)
            return
        await prepare_sources(run)
        await inherit(run)
        _take_over(run, earlier, amendment)
    else:
        await prepare_sources(run)
    await find_rows(run)
    await fill_and_publish(run)


async def _amendment(run: Run, table: TableState) -> Amendment:
    """Empty for a question. A challenge may hold local text, so it writes no query here."""
    message = run.state.request.goal
    if run.state.turn or run.state.request.is_challenge:
        return Amendment()
    if not run.model:
        return tabulator.plain_amendment(message)
    try:
        async with run.budget.writing():
            return await tabulator.amend(message, table, run.model)
    except ModelError as error:
        raise ScoutError(f"The message could not be read. {error}") from None
    raise ScoutError(run.budget.reached())


def _take_over(run: Run, earlier: TableState, amendment: Amendment) -> None:
    assert earlier.plan
    columns, rows = _columns(run, earlier, amendment), _rows(run, earlier, amendment)
    if not (rows and columns):
        raise ScoutError("That would leave the table without rows or columns.")
    check_size(len(rows), len(columns))
    unchanged = [column for column in columns if column in earlier.columns]
    for row in rows:
        if kept := tuple(_sound_cells(earlier, row, unchanged, run.state.dropped)):
            run.journal.emit(ev.CellsFilled(row.id, kept))
    plan = replace(earlier.plan, columns=columns)
    if queries := tabulator.as_queries(amendment.queries):
        plan = replace(
            plan, rows_from="research", queries=queries, each=amendment.each or plan.each
        )
    run.journal.emit(ev.RowsListed(rows, not queries, earlier.coverage))
    run.journal.emit(ev.PlanSettled())
    run.journal.emit(ev.TablePlanned(plan))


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
    for number, name in enumerate(filter(None, amendment.rows), last + 1):
        if spelling_key(name) in known:
            run.journal.notice(f"“{name}” has a row already.")
        else:
            known.add(spelling_key(name))
            rows.append(Row(number, " ".join(name.split())))
    return tuple(rows)


def _keys(rows: Iterable[Row]) -> set[str]:
    return {spelling_key(name) for row in rows for name in (row.name, *row.spellings)}
