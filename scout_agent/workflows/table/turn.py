"""A turn in a table's thread. Code makes the change, and only what it opens is researched."""

from dataclasses import replace
from hashlib import sha256

from scout_agent.errors import ModelError, ScoutError
from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Place, TableState
from scout_agent.roles import amender, tabulator
from scout_agent.roles.amender import Amendment, Renaming
from scout_agent.tools.notes import keep
from scout_agent.workflows.follow_up import follow_up
from scout_agent.workflows.stages.inheriting import inherit, take_over
from scout_agent.workflows.stages.publishing import publish
from scout_agent.workflows.stages.remembering import prepare_sources
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.amending import Amending
from scout_agent.workflows.table.arranging import store
from scout_agent.workflows.table.composing import compose
from scout_agent.workflows.table.phrases import amendment_in
from scout_agent.workflows.table.refresh import on_todays_sources
from scout_agent.workflows.table.table import fill_and_publish, find_rows, latest_table, tell


async def table_turn(run: Run) -> None:
    await prepare_sources(run)
    await inherit(run)
    needs_research = True
    if not run.state.table.plan:
        earlier = (await latest_table(run)).table
        amendment = await _amendment(run, earlier)
        if amendment == Amendment():
            _offer_own_cells(run, earlier)
            await follow_up(run)
            return
        today, _ = await on_todays_sources(run, earlier)
        store(run.journal, _amended(run, today, amendment))
        # To sort a table that was stopped half way is not to pay for the other half.
        needs_research = not _open_cells(run.state.table) <= _open_cells(earlier)
        needs_research |= bool(amendment.again) or not run.state.table.is_listed
    await find_rows(run)
    await fill_and_publish(run, needs_research)


async def restore_table(run: Run) -> None:
    """Go back: an earlier version of the table becomes the latest one."""
    await take_over(run)
    store(run.journal, (await latest_table(run)).table)
    publish(run.journal, *compose(run.state))


async def _amendment(run: Run, table: TableState) -> Amendment:
    """Empty for a question."""
    assert table.plan
    if run.state.turn or run.state.request.is_challenge:
        return Amendment()
    typed = amendment_in(run.state.request.goal, table.plan)
    if not run.model or _is_exact(typed, table):
        return typed
    try:
        async with run.budget.writing():
            amendment = await amender.amend(run.state, table, run.model)
            return typed if amendment == Amendment() and _fits(typed, table) else amendment
    except ModelError as error:
        raise ScoutError(f"The message could not be read. {error}") from None
    raise ScoutError(run.budget.reached())


def _offer_own_cells(run: Run, table: TableState) -> None:
    """So that an answer can cite them, as the user's."""
    assert table.plan
    if not table.plan.header[1:]:
        return
    lines = [table.plan.header, ["---"] * len(table.plan.header)]
    lines += ([row.name, *row.given] for row in table.rows)
    cells = ((" ".join(cell.replace("|", "/").split()) for cell in line) for line in lines)
    text, sources = "\n".join(f"| {' | '.join(line)} |" for line in cells), run.searcher.store
    source = sources.add_message(text, f"rows-{sha256(text.encode()).hexdigest()[:8]}")
    run.journal.emit(ev.SourceFound(replace(source, title="Your rows", is_private=True)))
    keep(run.journal, 0, map(sources.quote, sources.labels(source.id)))


def _is_exact(typed: Amendment, table: TableState) -> bool:
    """New words may describe rather than name, as in "add rows for its three rivals"."""
    has_new_words = typed.rows or typed.rename or any(not c.formula for c in typed.columns)
    return typed != Amendment() and not has_new_words and _fits(typed, table)


def _fits(typed: Amendment, table: TableState) -> bool:
    trial = Amending(table)
    try:
        trial.amend(typed, is_public=False)
    except ScoutError:
        return False
    return not trial.unknown


def _amended(run: Run, earlier: TableState, amendment: Amendment) -> TableState:
    """In a private thread the Amender has seen private cells, so only typed words are searched."""
    state, amending = run.state, Amending(earlier)
    named, unnamed = tabulator.by_whether_typed(amendment.rows, state)
    rename = [one for one in amendment.rename if _may_rename(state, earlier, one)]
    amendment, asked = amendment.model_copy(update={"rows": named, "rename": rename}), amendment
    amending.amend(amendment, is_public=not state.is_private)
    amending.table.is_listed = not (unnamed or amendment.queries)
    amending.notices += [
        f"Type the new name of “{r.old}”." for r in asked.rename if r not in rename
    ]
    tell(run.journal, amending, unnamed)
    assert earlier.plan
    added = [amending.plan.heading(column.name) for column in amendment.columns]
    plan = tabulator.with_unjudged(amending.plan, state, added, earlier.plan)
    if not amending.table.is_listed:
        each, queries = ("", []) if state.is_private else (amendment.each, amendment.queries)
        plan = tabulator.with_rows_to_find(plan, each, queries, state.request.goal)
    return replace(amending.table, plan=plan)


def _may_rename(state: AgentState, table: TableState, renaming: Renaming) -> bool:
    """A heading of the model's is judged. A row's name is searched for, and must be the user's."""
    assert table.plan
    typed, own = tabulator.by_whether_typed([renaming.new], state)
    return bool(typed or (own and table.plan.heading(renaming.old)))


def _open_cells(table: TableState) -> set[Place]:
    return {(row.id, column.name) for row in table.rows for column in table.open_columns(row)}
