"""A table: the same few facts for each of many things.

lay out ─ list the rows ─ review ─ search ─ extract ─ judge ─ calculate ─ publish
                                     └──────────────────┘ again, for what is missing
"""

import asyncio
from collections.abc import Sequence

from scout_agent.errors import ModelError, ScoutError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.state import AgentState
from scout_agent.pacing import in_thread
from scout_agent.roles import tabulator
from scout_agent.text.wording import count
from scout_agent.workflows.stages.publishing import publish
from scout_agent.workflows.stages.remembering import learn, prepare_sources
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.amending import Amending
from scout_agent.workflows.table.arranging import arrange
from scout_agent.workflows.table.composing import compose
from scout_agent.workflows.table.filling import Filling
from scout_agent.workflows.table.judging import Headings, judge_cells, judge_rows
from scout_agent.workflows.table.listing import RowFinder, list_documents
from scout_agent.workflows.table.sizes import MOST_ROWS_A_CALL

COST_SHARE = 0.85  # for research; the rest pays for the judging of what it leaves


async def table(run: Run) -> None:
    await prepare_sources(run)
    while True:
        if not run.state.table.plan:
            await _lay_out(run)
        await find_rows(run)
        if await _is_approved(run.journal):
            break
    await fill_and_publish(run)


async def _lay_out(run: Run) -> None:
    journal, request = run.journal, run.state.request
    journal.enter("plan")
    if request.words or request.max_steps:
        journal.notice("--words and --max-steps have no effect on a table.")
    layout = tabulator.plain_layout(request)
    try:
        async with run.budget.research(COST_SHARE):
            if run.model:
                layout = await tabulator.lay_out(run.state, run.model)
    except ModelError as error:
        if not (request.rows and (request.columns or any(tabulator.gaps_of(request)))):
            raise ScoutError(f"The table could not be laid out. {error}") from None
        journal.notice(f"The columns have no set unit or format. {error}")
    given, unnamed = tabulator.table_of(layout, run.state)
    if not given.columns:
        message = f"No columns were proposed. {run.budget.reached()}"
        raise ScoutError(message.strip(), "Give --column.")
    amending = Amending(given)
    amending.arrange(layout, is_public=request.uses_web)
    if any(request.header) and not layout.header_is_row:
        journal.notice(f"The rows begin below the header “{' | '.join(request.header)}”.")
    for doubt in request.rows_doubts:
        journal.notice(doubt)
    if nameless := sum(not row.name for row in given.rows):
        journal.notice(f"Not researched, for want of a name: {count(nameless, 'row')}.")
    tell(journal, amending, unnamed)
    journal.emit(ev.RowsListed(given.rows, given.is_listed))
    journal.emit(
        ev.TablePlanned(tabulator.with_unjudged(amending.plan, run.state, amending.plan.headings))
    )


def tell(journal: Journal, amending: Amending, unnamed: Sequence[str]) -> None:
    for name in amending.unknown:
        journal.notice(f"There is no row or column “{name}”, so that part was not done.")
    for notice in amending.notices:
        journal.notice(notice)
    if unnamed:
        rows = count(len(unnamed), "row")
        journal.notice(f"The model proposed {rows} that you did not name, so research decides.")


async def find_rows(run: Run) -> None:
    table = run.state.table
    assert table.plan
    async with run.budget.research(COST_SHARE):
        if not table.is_listed and table.plan.rows_from == "documents":
            list_documents(run)
        elif not table.is_listed and run.model:
            await RowFinder(run, run.model).run()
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


async def fill_and_publish(run: Run, needs_research: bool = True) -> None:
    try:
        await fill(run, needs_research)
    except asyncio.CancelledError:
        # So that the rows which are done can be read and exported without going on.
        if run.state.table.cells:
            arrange(run.journal)
            publish(run.journal, *compose(run.state, "The mission was stopped."))
        raise
    publish(run.journal, *compose(run.state, run.budget.reached()))
    await learn(run)


async def fill(run: Run, needs_research: bool = True) -> None:
    """Research the open cells until the budget is spent, and calculate the others."""
    headings = Headings(run)
    if needs_research:
        run.journal.enter("research")
        async with run.budget.writing():
            await _judge_what_waits(run)
        async with run.budget.research(COST_SHARE), asyncio.TaskGroup() as group:
            group.create_task(headings.judge())
            await Filling(run).run()
    run.journal.enter("write")
    async with run.budget.writing():
        await asyncio.gather(headings.judge(), _judge_what_waits(run))
    headings.conclude()
    arrange(run.journal)


async def _judge_what_waits(run: Run) -> None:
    rows, size = run.state.table.rows, MOST_ROWS_A_CALL
    await asyncio.gather(*(judge_cells(run, rows[n : n + size]) for n in range(0, len(rows), size)))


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
