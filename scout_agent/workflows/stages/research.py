"""Planning, and the schedule of research: each step starts as soon as nothing holds it back."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_agent.roles import planner, replanner
from scout_agent.workflows.stages import step as steps
from scout_agent.workflows.stages.run import Run

LITTLE = 0.4  # of all notes; a round that adds no more than this is the last
WAKING = ev.StepPlanned | ev.StepFinished | ev.PlanSettled | ev.PlanReopened | ev.Steered


async def research(run: Run, further: Iterable[Step] = ()) -> None:
    """Plan if there is no plan yet, and work until no step is left or the budget is spent."""
    for step in further:
        if step.id not in run.state.steps:
            run.journal.emit(ev.StepPlanned(step))
    async with run.budget.research():
        await _work(run)
    if (reason := run.budget.reached()) and not run.state.is_table:
        await _cut_short(run, reason)


def room_for_steps(run: Run) -> int:
    taken = run.state.steps_with("pending", "running", "done", "failed")
    return max(run.scale.max_steps - len(taken), 0)


async def _work(run: Run) -> None:
    """Acts on the state alone, so a skip, a steer or an approval is just an event."""
    state, changed = run.state, asyncio.Event()
    running: dict[int, asyncio.Task[None]] = {}

    def on_event(event: ev.Event) -> None:
        if (
            isinstance(event, ev.StepFinished)
            and event.outcome == "skipped"
            and event.step in running
        ):
            running[event.step].cancel()
        if isinstance(event, WAKING | ev.TableChosen):
            changed.set()

    with run.journal.listening(on_event):
        async with asyncio.TaskGroup() as group:
            planning, ahead = None, group.create_task(_search_ahead(run))
            while not state.is_table:
                changed.clear()
                if state.plan == "open" and (not planning or planning.done()):
                    run.journal.enter("plan")
                    planning = group.create_task(_plan(run))
                if state.plan == "settled" and len(state.steering) > state.heard:
                    await _replan(run)
                for step in _ready(run):
                    run.journal.enter("research")
                    run.journal.emit(ev.StepStarted(step.id))
                    running[step.id] = group.create_task(steps.execute(run, step))
                if state.plan != "settled" or state.steps_with("pending", "running"):
                    await changed.wait()
                elif len(state.steering) > state.heard or _is_worth_going_on(run):
                    await _replan(run)
                else:
                    break
            ahead.cancel()


def _ready(run: Run) -> list[Step]:
    state = run.state
    if state.plan != "settled" and state.request.review_plan:
        return []
    open_ = {step.id for step in state.steps_with("pending", "running")}
    ready = [step for step in state.steps_with("pending") if open_.isdisjoint(step.needs)]
    return ready[: max(run.scale.parallel - len(state.steps_with("running")), 0)]


async def _plan(run: Run) -> None:
    """Without a Planner, the goal is the one step."""
    journal, state, planned = run.journal, run.state, planner.Planned()
    if run.model:
        overview = run.searcher.overview() if run.searcher.policy.planner_may_see_private else ""
        try:
            planned = await planner.plan(journal, run.model, run.scale, overview)
        except ModelError as error:
            journal.emit(ev.Noticed(f"Planning failed. {error}", True, resumable=True))
    if planned.is_table:
        journal.notice("The goal asks for the same facts about many things, so it gets a table.")
        journal.emit(ev.TableChosen())
        return
    if planned.surplus:
        limit = f"The limit of {run.scale.max_steps} steps (--max-steps) left no room for:"
        journal.notice(" ".join([limit, *planned.surplus]), changes_answer=True)
    is_makeshift = bool(run.model) and not state.steps
    if not state.steps_with("pending", "running", "done", "failed", "skipped"):
        journal.emit(ev.StepPlanned(planner.goal_as_step(state)))
    if state.request.review_plan:
        journal.emit(ev.PlanProposed(planned.questions))
    else:
        journal.emit(ev.PlanSettled(is_makeshift))


async def _search_ahead(run: Run) -> None:
    """The goal is searched while the model plans; its pages are at hand for every step."""
    if run.model and run.state.plan == "open":
        await run.model.connected()
        await _search_goal(run)


async def _search_goal(run: Run) -> None:
    await steps.first_look(steps.toolbox_for(run, replace(planner.goal_as_step(run.state), id=0)))


async def _replan(run: Run) -> None:
    """Without a Replanner, each line of the user's steering is a step."""
    journal, state = run.journal, run.state
    if run.model:
        try:
            return await replanner.replan(journal, run.model, room_for_steps(run))
        except ModelError as error:
            journal.notice(f"Research could not be planned further. {error}", changes_answer=True)
    for line in state.steering[state.heard :]:
        journal.emit(ev.StepPlanned(Step(max(state.steps, default=0) + 1, line, origin="user")))
    journal.emit(ev.Replanned("continue", "", len(state.steering)))
    return None


def _is_worth_going_on(run: Run) -> bool:
    state = run.state
    if state.draft or state.inherited or not state.unreviewed or not room_for_steps(run):
        return False
    if not state.notes:
        return not state.replans  # one more try, with other words
    return run.scale.follows_up and _share_of_news(state) > LITTLE


def _share_of_news(state: AgentState) -> float:
    """How many of all notes the latest round of steps has brought."""
    return sum(note.step in state.unreviewed for note in state.notes.values()) / len(state.notes)


async def _cut_short(run: Run, reason: str) -> None:
    state = run.state
    if not (state.read_afresh or state.inherited):
        async with run.budget.writing():
            await _search_goal(run)
    if state.plan != "settled":
        run.journal.emit(ev.Noticed(f"The plan was not finished. {reason}", True, resumable=True))
        if not state.steps:
            run.journal.emit(ev.StepPlanned(planner.goal_as_step(state)))
    for step in state.steps_with("pending", "running"):
        await steps.keep_best_passages(steps.toolbox_for(run, step).context)
        run.journal.emit(ev.StepFinished(step.id, "failed", reason))
