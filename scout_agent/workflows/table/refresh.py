"""A table against today's sources. The shared comparison says which of its cells still stand."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import AGAIN, Cell, Place, TableState
from scout_agent.report.blocks import Statement, label
from scout_agent.report.citing import cite
from scout_agent.report.report import Change
from scout_agent.text.names import is_worded_from
from scout_agent.workflows.stages.changes import led_by_changes
from scout_agent.workflows.stages.comparing import Outcome, compare
from scout_agent.workflows.stages.inheriting import inherit, take_over
from scout_agent.workflows.stages.publishing import publish
from scout_agent.workflows.stages.remembering import learn, prepare_sources
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.arranging import store
from scout_agent.workflows.table.composing import compose, statement_of
from scout_agent.workflows.table.table import fill, latest_table

OUTDATED = "A source has changed, and its cells were not researched again."


async def refresh_table(run: Run) -> None:
    await prepare_sources(run)
    parent, state = await latest_table(run), run.state
    await take_over(run)
    assert state.inherited
    # A page that filled no cell then may fill one now, so a search that finds it reads it again.
    for source in state.inherited.sources:
        if state.sources[source.id].origin != "memory" and not source.is_users_message:
            run.journal.emit(ev.SourceFound(replace(source, origin="memory")))
    async with run.budget.research():
        await inherit(run)
    table, compared = await on_todays_sources(run, parent.table)
    if not state.table.plan:
        for place, cell in table.cells.items():
            if not (cell.failure or cell.awaits_judge or _is_calculated(table, cell)):
                table.cells[place] = Cell(cell.column, failure=AGAIN, earlier=cell.shown)
        store(run.journal, table)
    await fill(run)
    report, shortfalls = compose(state, run.budget.reached())
    outcomes = list(_outcomes(parent, state, compared))
    publish(run.journal, *led_by_changes(report, outcomes, parent.started, state, shortfalls))
    await learn(run)


def _is_calculated(table: TableState, cell: Cell) -> bool:
    return any(column.formula for column in table.columns if column.name == cell.column)


async def on_todays_sources(
    run: Run, table: TableState
) -> tuple[TableState, dict[Place, list[Outcome]]]:
    """The table on today's quotes, with a cell open again if its source no longer bears it out."""
    assert table.plan
    names = {row.id: row.name for row in table.rows}
    values = {
        f"{row} {number} {heading}": ((row, heading), value)
        for (row, heading), cell in table.cells.items()
        for number, value in enumerate(cell.shown)
        if heading in table.plan.headings and not value.calculation
    }
    claims = [
        replace(statement_of(Cell(heading, (value,))), id=id, row=names[row], column=heading)
        for id, ((row, heading), value) in values.items()
    ]
    claims += (Statement(r.name, cite(r.quotes), "supported", id=str(r.id)) for r in table.rows)
    compared = {outcome.today.id: outcome for outcome in await compare(run, claims)}
    holding = (claim for claim in claims if claim.id in compared)
    standing = {
        c.id: tuple(compared[c.id].today.quotes)
        for c in holding
        if _stands(c, compared[c.id].today)
    }
    kept, outcomes = defaultdict(list), defaultdict(list)
    for id, (place, value) in values.items():
        if id in compared:
            outcomes[place].append(compared[id])
        if id in standing or id not in compared:
            kept[place].append(replace(value, quotes=standing.get(id, value.quotes)))
    cells = dict(table.cells)
    for place in outcomes:
        is_whole = len(kept[place]) == len(cells[place].shown)
        cells[place] = Cell(
            place[1], tuple(kept[place]), cells[place].failure if is_whole else OUTDATED
        )
    rows = tuple(replace(row, quotes=standing.get(str(row.id), row.quotes)) for row in table.rows)
    plan = replace(table.plan, keep_where="", drop_where="")
    return replace(table, plan=plan, rows=rows, cells=cells), dict(outcomes)


def _stands(claim: Statement, today: Statement) -> bool:
    """A value whose sentence has changed is extracted anew, unless its words are still there."""
    is_same = _quoted(claim) == _quoted(today) or is_worded_from(today.text, _quoted(today))
    return today.verdict == "supported" and is_same


def _outcomes(
    then: AgentState, now: AgentState, compared: Mapping[Place, Sequence[Outcome]]
) -> Iterator[Outcome]:
    for row in now.table.rows:
        # By place, since a header that fails its check is renamed.
        for earlier, column in zip(then.table.columns, now.table.columns, strict=True):
            cell = now.table.cell(row, column) or Cell(column.name)
            old, new = (
                replace(statement_of(one), row=row.name, column=column.name, reason="")
                for one in (then.table.cell(row, earlier), cell)
            )
            shared = compared.get((row.id, earlier.name))
            if shared and cell.earlier and not cell.is_worded and len(cell.earlier) == len(shared):
                yield from shared  # today's research has nothing to add
            elif old.quotes or new.quotes:
                sources, cited = (now.sources, new) if new.quotes else (then.sources, old)
                yield _outcome(old, new, sources[cited.quotes[0].source].url, bool(cell.failure))


def _outcome(old: Statement, new: Statement, url: str, is_unfinished: bool) -> Outcome:
    claim = (old if old.quotes else new).in_context
    change = Change("unchanged", claim, url, _quoted(old))
    alone = replace(new, row="", column="")
    if not old.quotes:
        change = replace(change, kind="new", new_quote=_quoted(new))
        return Outcome(change, new, (replace(alone, text=claim),))
    if not new.quotes:
        change = replace(change, kind="unchecked" if is_unfinished else "unbacked")
        return Outcome(change, new, (label(claim),), is_unread=is_unfinished)
    if old.text.casefold() == new.text.casefold():
        return Outcome(change, new)
    change = replace(change, kind="changed", old_figure=old.text, new_figure=new.text)
    return Outcome(replace(change, new_quote=_quoted(new)), new, (label(f"{claim} →"), alone))


def _quoted(cell: Statement) -> str:
    return " ".join(" ".join(quote.text.split()) for quote in cell.quotes)
