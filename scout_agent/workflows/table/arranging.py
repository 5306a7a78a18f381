"""What code does to a table's shape: it renames, filters and sorts, and changes no cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from scout_agent.data import formulas
from scout_agent.data.files import quoted
from scout_agent.errors import ScoutError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.table import Column, Row, Sorting, TableState
from scout_agent.text.wording import count
from scout_agent.workflows.table.calculating import Calculator, Reading, readings, result_of


def store(journal: Journal, table: TableState) -> None:
    """Make it the mission's table. The plan comes last, since a resumed mission looks for that."""
    assert table.plan
    before = journal.state.table
    for row in table.rows:
        cells = ((table.cell(row, c), before.cell(row, c)) for c in table.columns)
        if changed := tuple(cell for cell, old in cells if cell and cell != old):
            journal.emit(ev.CellsFilled(row.id, changed))
    journal.emit(ev.RowsListed(table.rows, table.is_listed, table.coverage))
    if journal.state.plan != "settled":
        journal.emit(ev.PlanSettled())
    journal.emit(ev.TablePlanned(table.plan))


def renamed(table: TableState, names: Mapping[str, str]) -> TableState:
    """The table with new headings, which its formulas, order and charts follow."""
    assert table.plan

    def new(headings: Sequence[str]) -> tuple[str, ...]:
        return tuple(names.get(heading, heading) for heading in headings)

    def sql(text: str) -> str:
        new_names = {old: quoted(name) for old, name in names.items()}
        return formulas.parse(text).with_sql_for(new_names) if text else ""

    def column(old: Column) -> Column:
        if old.name in names:
            # Its old name goes on telling the Extractor what to find for rows that are added.
            old = replace(old, name=names[old.name], question=old.question or old.name)
            old = replace(old, is_public=False)
        return replace(old, formula=sql(old.formula))

    plan = replace(
        table.plan,
        header=new(table.plan.header),
        columns=tuple(map(column, table.columns)),
        order=new(table.plan.order),
        sort=tuple(replace(by, column=names.get(by.column, by.column)) for by in table.plan.sort),
        keep_where=sql(table.plan.keep_where),
        drop_where=sql(table.plan.drop_where),
        charts=tuple(replace(chart, columns=new(chart.columns)) for chart in table.plan.charts),
    )
    cells = {
        (row, names.get(name, name)): replace(cell, column=names.get(name, name))
        for (row, name), cell in table.cells.items()
    }
    return replace(table, plan=plan, cells=cells)


def arrange(journal: Journal) -> None:
    """Once the cells are in: calculate, filter and sort, as the plan says."""
    table = journal.state.table
    assert table.plan
    calculator = Calculator(table)
    for row in table.rows:
        cells = calculator.cells(row)
        if changed := tuple(c for c in cells if c != table.cells.get((row.id, c.column))):
            journal.emit(ev.CellsFilled(row.id, changed))
    rows = _filtered(journal, table.rows, table.plan.keep_where, keeps=True)
    rows = _filtered(journal, rows, table.plan.drop_where, keeps=False)
    for sorting in reversed(table.plan.sort):
        rows = _sorted(journal, rows, sorting)
    if rows != table.rows:
        journal.emit(ev.RowsListed(rows, table.is_listed, table.coverage))


def _filtered(journal: Journal, rows: Sequence[Row], where: str, keeps: bool) -> tuple[Row, ...]:
    """A row that cannot be tested does not meet the condition, but waits while it is researched."""
    if not where:
        return tuple(rows)
    table, condition = journal.state.table, formulas.parse(where)
    calculator, kept, untested = Calculator(table), [], []
    for row in rows:
        try:
            stays = bool(result_of(condition, calculator.inputs(condition, row))) == keeps
        except ValueError as error:
            stays = not keeps or bool(table.open_columns(row))
            untested.append(f"{row.name} ({error})")
        if stays:
            kept.append(row)
    if not kept:
        raise ScoutError(f"Filtering by “{where}” would leave no row.")
    journal.notice(f"Filtering by “{where}” has removed {count(len(rows) - len(kept), 'row')}.")
    if untested:
        journal.notice(f"It could not be tested on {some(untested)}.")
    return tuple(kept)


def _sorted(journal: Journal, rows: Sequence[Row], sorting: Sorting) -> tuple[Row, ...]:
    """What cannot be compared comes last, in either direction."""
    cells = readings(journal.state.table, sorting.column)
    known = [row for row in rows if not cells[row.id].lack]
    known.sort(key=lambda row: _rank(cells[row.id]), reverse=sorting.descending)
    rest = [row for row in rows if cells[row.id].lack]
    if len({cells[row.id].unit for row in known} - {"%", ""}) > 1:
        journal.notice(f"“{sorting.column}” has several currencies, so each is sorted apart.")
    if odd := [f"{row.name} ({cells[row.id].text})" for row in rest if cells[row.id].text]:
        journal.notice(f"Sorted last, as they do not compare with the rest: {some(odd)}.")
    return (*known, *rest)


def _rank(cell: Reading) -> tuple[str, float, str]:
    """Digits within words are padded, so that version 3.9 comes before 3.10."""
    words = re.sub(r"\d+", lambda digits: digits[0].zfill(20), cell.text.casefold())
    return cell.unit.strip("%"), cell.number or 0, words if cell.number is None else ""


def some(names: Sequence[str], most: int = 5) -> str:
    listed = "; ".join(names[:most])
    return f"{listed} and {count(len(names) - most, 'more row')}" if names[most:] else listed
