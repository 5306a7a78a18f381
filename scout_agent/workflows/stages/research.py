"""The schedule of research: each step starts the moment that nothing holds it back."""

import asyncio

from scout_agent.journal import events as ev
from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_agent.roles.planner import goal_as_step
from scout_agent.workflows.stages import step as steps
from scout_agent.workflows.stages.roles import room_for_steps
from scout_agent.workflows.stages.run import Run

LITTLE = 0.15  # of all quotes; a round that adds no more than this is the last


async def research(run: Run) -> None:
    """Plan if there is no plan yet, and work until no step is left or the budget is spent."""
    for step in run.state.ordered:
        if step.id not in run.state.steps:
            run.journal.emit(ev.StepPlanned(step))
    async with run.budget.research():
        await Scheduler(run).run()
    if reason := run.budget.reached():
        await _cut_short(run, reason)


async def _cut_short(run: Run, reason: str) -> None:
    if not run.state.read_afresh:
        async with run.budget.writing():
            await run.roles.search_goal()
    if run.state.plan != "settled":
        run.journal.emit(ev.Noticed(f"The plan was not finished. {reason}", True, resumable=True))
        if not run.state.steps:
            run.journal.emit(ev.StepPlanned(goal_as_step(run.state)))
    for step in run.state.steps_with("pending", "running"):
        await steps.quote_best_passages(run.roles.toolbox(step).context, step.queries)
        run.journal.emit(ev.StepFinished(step.id, "failed", reason))


class Scheduler:
    """Acts on the state alone, so a skip, a steer or an approval is just an event."""

    def __init__(self, run: Run) -> None:
        self._journal, self._state = run.journal, run.state
        self._roles, self._scale = run.roles, run.scale
        self._changed = asyncio.Event()
        self._running: dict[int, asyncio.Task[None]] = {}
        self._planning: asyncio.Task[None] | None = None

    async def run(self) -> None:
        self._journal.listeners.append(self._on_event)
        try:
            async with asyncio.TaskGroup() as group:
                ahead = None
                if self._state.plan == "open":
                    ahead = group.create_task(self._roles.search_ahead())
                while await self._advance(group):
                    pass
                if ahead:
                    ahead.cancel()
        finally:
            self._journal.listeners.remove(self._on_event)

    async def _advance(self, group: asyncio.TaskGroup) -> bool:
        """Do or await the next thing; False when there is none."""
        state = self._state
        self._changed.clear()
        if state.plan == "open" and (not self._planning or self._planning.done()):
            self._journal.enter("plan")
            self._planning = group.create_task(self._roles.plan())
        if state.plan == "settled" and len(state.steering) > state.heard:
            await self._roles.replan()
            return True
        if state.plan == "settled" or not state.request.review_plan:
            self._start_ready(group)
        if state.plan != "settled" or state.steps_with("pending", "running"):
            await self._changed.wait()
            return True
        if self._is_worth_going_on():
            await self._roles.replan()
            return True
        return False

    def _is_worth_going_on(self) -> bool:
        state = self._state
        if state.outline or not state.unreviewed or not room_for_steps(state, self._scale):
            return False
        if not state.notes:
            return not state.replans  # one more try, with other words
        return self._scale.follows_up and _share_of_news(state) > LITTLE

    def _start_ready(self, group: asyncio.TaskGroup) -> None:
        for step in self._ready():
            self._journal.enter("research")
            self._journal.emit(ev.StepStarted(step.id))
            self._running[step.id] = group.create_task(self._roles.execute(step))

    def _ready(self) -> list[Step]:
        open_ = {step.id for step in self._state.steps_with("pending", "running")}
        ready = [step for step in self._state.steps_with("pending") if open_.isdisjoint(step.needs)]
        return ready[: max(self._scale.parallel - len(self._state.steps_with("running")), 0)]

    def _on_event(self, event: ev.Event) -> None:
        match event:
            case ev.StepFinished(step, "skipped") if step in self._running:
                self._running[step].cancel()
        wakes = ev.StepPlanned | ev.StepFinished | ev.PlanSettled | ev.PlanReopened | ev.Steered
        if isinstance(event, wakes):
            self._changed.set()


def _share_of_news(state: AgentState) -> float:
    """How many of all quotes only the latest round of steps has brought."""
    quotes = {quote for note in state.notes.values() for quote in note.quotes}
    older = (note for note in state.notes.values() if note.step not in state.unreviewed)
    return len(quotes - {quote for note in older for quote in note.quotes}) / len(quotes)
