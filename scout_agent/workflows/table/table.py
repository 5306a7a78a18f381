"""A table: the same few facts for each of many things.

lay out ─ list the rows ─ review ─ search ─ extract ─ judge ─ publish
                                     └──────────────────┘ once more, for what is missing
"""

import asyncio
import re
from collections.abc import Mapping, Sequence

from scout_agent.errors import ScoutError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Row, TablePlan, check_size
from scout_agent.pacing import in_thread
from scout_agent.report.report import Report
from scout_agent.roles import tabulator
from scout_agent.text.wording import count
from scout_agent.workflows.stages.publishing import mark_partial, publish, unread_parts
from scout_agent.workflows.stages.remembering import learn, prepare_sources
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table import sizes
from scout_agent.workflows.table.composing import shortfalls, table_report
from scout_agent.workflows.table.filling import Place
from scout_agent.workflows.table.headings import HeadingCheck
from scout_agent.workflows.table.judging import judge_cells, judge_rows
from scout_agent.workflows.table.listing import list_documents
from scout_agent.workflows.table.request import gaps_advice, left_blank
from scout_agent.workflows.table.roles import TableRoles, roles_for

TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")
LETTER, DIGIT = re.compile(r"[^\W\d]"), re.compile(r"\d")
COST_SHARE = 0.85  # for research; the rest pays for the judging of what it leaves


async def table(run: Run) -> None:
    roles = roles_for(run)
    await prepare_sources(run)
    while True:
        await _lay_out(run, roles)
        await find_rows(run, roles)
        if await _is_approved(run.journal):
            break
    await fill_and_publish(run, roles)


async def _lay_out(run: Run, roles: TableRoles) -> None:
    if run.state.table.plan:
        return
    run.journal.enter("plan")
    request = run.state.request
    if request.words or request.max_steps:
        run.journal.notice("--words and --max-steps have no effect on a table.")
    layout = tabulator.plain_layout(request)  # if the time runs out
    async with run.budget.research(COST_SHARE):
        layout = await roles.lay_out()
    plan, rows = tabulator.plan_of(layout, run.state)
    check_size(len(rows), len(plan.columns))
    if not plan.columns:
        raise ScoutError(
            f"No columns were proposed. {run.budget.reached()}".strip(), "Give --column."
        )
    if request.header and not layout.header_is_row:
        run.journal.notice(f"The rows begin below the header “{' | '.join(request.header)}”.")
    rows = _without_total(run.journal, rows)
    if nameless := sum(not row.name for row in rows):
        run.journal.notice(f"Not researched, for want of a name: {count(nameless, 'row')}.")
    _tell_gaps(run.journal, plan, rows)
    _, unnamed = tabulator.proposed_rows(layout, run.state)
    tell_unnamed(run.journal, unnamed)
    run.journal.emit(ev.RowsListed(rows, is_final=plan.rows_from == "user"))
    run.journal.emit(ev.TablePlanned(plan))


def _tell_gaps(journal: Journal, plan: TablePlan, rows: Sequence[Row]) -> None:
    request = journal.state.request
    if request.columns != left_blank(request.header, request.rows):
        return  # the user has chosen the columns
    researched = {column.name.casefold() for column in plan.columns}
    if advice := gaps_advice(plan.header, [(row.name, *row.given) for row in rows], researched):
        journal.notice(advice)


def tell_unnamed(journal: Journal, names: Sequence[str]) -> None:
    if names:
        rows = count(len(names), "row")
        journal.notice(f"The model proposed {rows} that you did not name, so research decides.")


def _without_total(journal: Journal, rows: tuple[Row, ...]) -> tuple[Row, ...]:
    if len(rows) > 1 and _is_total(rows[-1], rows[:-1]):
        journal.notice(f"The last row, “{rows[-1].name}”, holds sums and is left out.")
        return rows[:-1]
    return rows


def _is_total(last: Row, above: Sequence[Row]) -> bool:
    """A spreadsheet's last line of sums has only numbers, which a firm called Total has not."""
    if not TOTAL.fullmatch(last.name):
        return False
    if sums := list(filter(None, last.given)):
        return not any(map(LETTER.search, sums))
    # Formulas may be saved without their results, but there must be something to add up.
    cells = (cell for row in above for cell in row.given)
    return any(DIGIT.search(cell) and not LETTER.search(cell) for cell in cells)


async def find_rows(run: Run, roles: TableRoles) -> None:
    table = run.state.table
    assert table.plan
    async with run.budget.research(COST_SHARE):
        if not table.is_listed and table.plan.rows_from == "documents":
            list_documents(run)
        elif not table.is_listed:
            await roles.research_rows()
        await judge_rows(run)
    if not table.rows:
        causes = [notice.text for notice in run.state.notices if notice.changes_answer]
        message = " ".join(["No rows were found.", *causes, run.budget.reached()])
        raise ScoutError(message.strip(), "Give them with --rows.")
    if run.state.request.uses_web and any(row.is_private for row in table.rows):
        run.journal.notice("Rows that come from your documents are not searched for on the web.")


async def _is_approved(journal: Journal) -> bool:
    """False if the user has answered the plan with a remark, so that it is made again."""
    state = journal.state
    if state.plan == "open":
        journal.emit(ev.PlanProposed() if state.request.review_plan else ev.PlanSettled())
    changed = asyncio.Event()

    def wake(event: ev.Event) -> None:
        changed.set()

    journal.listeners.append(wake)
    try:
        while state.plan == "proposed":
            changed.clear()
            await changed.wait()
    finally:
        journal.listeners.remove(wake)
    return state.plan == "settled"


async def fill_and_publish(run: Run, roles: TableRoles) -> None:
    try:
        await fill(run, roles, {})
    except asyncio.CancelledError:
        # So that the rows which are done can be read and exported without going on.
        if run.state.table.cells:
            publish(run.journal, mark_partial(compose(run), ["The mission was stopped."]))
        raise
    publish(run.journal, compose(run))
    await learn(run)


async def fill(run: Run, roles: TableRoles, hints: Mapping[Place, str]) -> None:
    """Research the open cells, until the budget is spent."""
    run.journal.enter("research")
    async with run.budget.writing():
        await _judge_what_waits(run)
    headings = HeadingCheck(run)
    async with run.budget.research(COST_SHARE), asyncio.TaskGroup() as group:
        group.create_task(headings.judge())
        await roles.fill(hints)
    run.journal.enter("write")
    async with run.budget.writing():
        await asyncio.gather(headings.judge(), _judge_what_waits(run))
    headings.conclude()


async def _judge_what_waits(run: Run) -> None:
    table, size = run.state.table, sizes.MOST_ROWS_A_CALL
    waiting = {row for (row, _), cell in table.cells.items() if cell.awaits_judge}
    rows = [row for row in table.rows if row.id in waiting]
    await asyncio.gather(*(judge_cells(run, rows[n : n + size]) for n in range(0, len(rows), size)))


def compose(run: Run) -> Report:
    state = run.state
    report = table_report(state)
    causes = [notice.text for notice in state.notices if notice.changes_answer]
    if undone := shortfalls(state.table):
        causes += filter(None, [run.budget.reached(), *undone])
    return mark_partial(report, [*causes, *unread_parts(state, report)])


async def latest_table(run: Run) -> AgentState:
    """The mission with the table that a turn or a refresh starts from."""
    mission = run.state
    while mission.request.parent:
        mission, _ = await in_thread(run.library.load, mission.request.parent)
        if mission.table.plan:
            return mission
    raise UsageError(
        "That mission has no table yet.", f'Finish it with "scout resume {mission.id}".'
    )
