"""The schedule of research: each step starts the moment that nothing holds it back."""

import asyncio

from scout_agent.journal import events as ev
from scout_agent.journal.request import Step
from scout_agent.llm.client import Model
from scout_agent.roles import executor, planner, replanner
from scout_agent.roles.effort import Effort
from scout_agent.tools.desk import Desk

HEAD_START = 0.05  # lets the Planner's request leave before the workers take the processor


class Research:
    """Acts on the state alone, so a skip, a steer or an approval is just an event."""

    def __init__(self, desk: Desk, model: Model | None, effort: Effort) -> None:
        self.desk, self.model, self.effort = desk, model, effort
        self.journal, self.state = desk.journal, desk.state
        self._changed = asyncio.Event()
        self._running: dict[int, asyncio.Task[None]] = {}
        self._news = False  # a step has finished since the Replanner last looked

    async def run(self) -> None:
        """Until no step is left and, if the model is to give one, there is an outline."""
        self.journal.listeners.append(self._notice)
        try:
            async with asyncio.TaskGroup() as group:
                ahead = None
                if self.state.plan == "open":
                    group.create_task(self._plan())
                    if self.model and self.state.request.kind == "research":
                        ahead = group.create_task(self._search_ahead(self.model))
                while await self._advance(group):
                    pass
                if ahead:
                    ahead.cancel()
        finally:
            self.journal.listeners.remove(self._notice)

    async def cut_short(self, reason: str) -> None:
        if not self.state.steps:
            self.journal.emit(ev.StepPlanned(planner.goal_as_step(self.state)))
        for step in self.state.steps_with("pending", "running"):
            await executor.quote_best_passages(step, self.desk)
            self.journal.emit(ev.StepFinished(step.id, "failed", reason))

    async def _plan(self) -> None:
        self.journal.enter("plan")
        model = self.model if self.state.request.kind == "research" else None
        failed = await planner.plan(self.journal, model, self.effort)
        review = self.state.request.review_plan
        self.journal.emit(ev.PlanProposed() if review else ev.PlanSettled(failed))

    async def _search_ahead(self, model: Model) -> None:
        """The goal is searched while the model thinks; its pages are at hand for every step."""
        await model.connected()
        await asyncio.sleep(HEAD_START)
        await self.search_goal()

    async def search_goal(self) -> None:
        goal = " ".join(self.state.request.goal.split())[:400]
        await executor.equip(self.desk, 0, goal).dispatch(
            executor.calls_to("web_search", "query", [goal])
        )

    async def _advance(self, group: asyncio.TaskGroup) -> bool:
        state, model = self.state, self.model
        self._changed.clear()
        settled = state.plan == "settled"
        steered = len(state.steering) > state.heard
        reconsiders = self._news and self._ready() and not (self.effort.hurried or state.critiques)
        if model and settled and (steered or reconsiders):
            self._news = False
            await replanner.replan(self.journal, model, self.effort)
            return True
        if settled or not state.request.review_plan:
            self._start_ready(group)
        if not settled or state.steps_with("pending", "running"):
            await self._changed.wait()
            return True
        outlines = not (self.effort.hurried or state.outlined or state.critiques)
        if model and outlines and state.request.kind != "ask":
            await replanner.finish(self.journal, model, self.effort)
        self._news = False
        return bool(state.steps_with("pending")) or bool(
            model and len(state.steering) > state.heard
        )

    def _ready(self) -> list[Step]:
        open_ = {step.id for step in self.state.steps_with("pending", "running")}
        ready = [step for step in self.state.steps_with("pending") if open_.isdisjoint(step.needs)]
        return ready[: max(self.effort.parallel - len(self.state.steps_with("running")), 0)]

    def _start_ready(self, group: asyncio.TaskGroup) -> None:
        for step in self._ready():
            self.journal.enter("research")
            self.journal.emit(ev.StepStarted(step.id))
            work = executor.execute(step, self.desk, self.model, self.effort.turns)
            self._running[step.id] = group.create_task(work)

    def _notice(self, event: ev.Event) -> None:
        if isinstance(event, ev.StepFinished):
            self._news |= event.outcome == "done"
            if event.outcome == "skipped" and event.step in self._running:
                self._running[event.step].cancel()
        if isinstance(event, ev.StepPlanned | ev.StepFinished | ev.PlanSettled | ev.Steered):
            self._changed.set()
