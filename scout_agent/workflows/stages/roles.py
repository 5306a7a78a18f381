"""Who does the work, chosen once for a mission.

`Roles` needs no model, and is the keyless mode. Each of its methods is also the fallback of the
same method in `ModelRoles`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.plan import OPENING, Step
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.roles import critic, editor, planner, reflector, replanner
from scout_agent.roles.executor import Conversation
from scout_agent.roles.material import material_for
from scout_agent.sources.searcher import WEB_SEARCH, Searcher
from scout_agent.tools import reading
from scout_agent.tools.calculator import CALCULATOR
from scout_agent.tools.notes import SAVE_NOTE
from scout_agent.tools.tool import Observation, StepContext, Tool
from scout_agent.tools.toolbox import Toolbox
from scout_agent.workflows.stages import step as steps
from scout_agent.workflows.stages.depth import Scale
from scout_agent.workflows.stages.writing import stream_to

PAGES_FOR_DIGEST = 7  # no prompt grows with them
ENOUGH_AT_HAND = 2 / 3  # of a question's terms, for stored passages to answer it
TURN_TOKENS, TURN_CHARS = 4000, 5000  # of notes' quotes, and of further passages
LONGEST_SUMMARY = 600


class HandedOver(Exception):
    """An event has made this the mission of another workflow."""


@dataclass
class Roles:
    journal: Journal
    searcher: Searcher
    scale: Scale
    tools: Sequence[Tool]  # besides the search, the reading and the notes that every step has
    tool_seconds: float

    @property
    def state(self) -> AgentState:
        return self.journal.state

    async def plan(self) -> None:
        self._settle_plan(planner.Planned(), makeshift=False)

    async def search_ahead(self) -> None:
        """What can be done while the plan is being made."""

    async def execute(self, step: Step) -> None:
        toolbox = self.toolbox(step, PAGES_FOR_DIGEST)
        context, queries = toolbox.context, steps.queries_of(step, self.state)
        stored = await self.searcher.store.best(step.question, steps.CHARS_AT_HAND)
        if not (self.state.inherited and steps.coverage(context, stored) >= ENOUGH_AT_HAND):
            await steps.first_look(toolbox, queries)
            await steps.late_passages(context)
        await steps.quote_best_passages(context, step.queries)
        await self._finish(context, "")

    async def replan(self) -> None:
        """Take in the user's steering, and follow up on the steps that have ended."""
        for line in self.state.steering[self.state.heard :]:
            self.journal.emit(ev.StepPlanned(Step(max(self.state.steps) + 1, line, origin="user")))
        self.journal.emit(ev.Replanned("continue", "", len(self.state.steering)))

    async def write(self, checks: asyncio.TaskGroup) -> None:
        """Returns once the Critic may read the report; checks may go on in `checks`."""

    async def review(self) -> ev.Critiqued | None:
        return None

    async def reflect(self) -> tuple[str, ...]:
        return ()

    async def plan_turn(self) -> None:
        message = self.state.request.goal
        step = Step(1, " ".join(message.split()), origin="user")
        if self.state.request.is_challenge:
            step = replace(step, origin="replan")
        self.journal.emit(replace(editor.as_question(message), steps=(step,)))

    def toolbox(self, step: Step, pages: int = reading.PAGES_SHOWN) -> Toolbox:
        web = self.searcher.policy.may_query_web(step)
        context = StepContext(
            self.journal,
            self.searcher,
            step.id,
            step.question,
            step.covers,
            web,
            self.scale.page_chars,
        )
        tools = [reading.search_tool(WEB_SEARCH, pages=pages), reading.FETCH_PAGE, SAVE_NOTE]
        return Toolbox(context, [*tools, CALCULATOR, *self.tools], self.tool_seconds)

    async def search_goal(self) -> None:
        goal = replace(planner.goal_as_step(self.state), id=0)
        await steps.first_look(self.toolbox(goal), steps.queries_of(goal, self.state))

    def _settle_plan(self, planned: planner.Planned, makeshift: bool) -> None:
        if not self.state.steps_with("pending", "running", "done", "failed", "skipped"):
            self.journal.emit(ev.StepPlanned(planner.goal_as_step(self.state)))
        if self.state.request.review_plan:
            self.journal.emit(ev.PlanProposed(planned.questions))
        else:
            self.journal.emit(ev.PlanSettled(makeshift))

    async def _finish(self, context: StepContext, summary: str, failure: str = "") -> None:
        await steps.recheck_recalled(context)
        if failure := failure or steps.search_failure(context):
            self.journal.emit(ev.StepFinished(context.step, "failed", failure))
            return
        claims = [
            note.claim for note in self.state.notes_of(context.step) if not note.is_bare_quote
        ]
        lines = (" ".join(line.split()) for line in summary.splitlines() if line.strip())
        summary = "\n".join(lines) or " ".join(claims[:2])
        if len(summary) > LONGEST_SUMMARY:
            summary = f"{summary[:LONGEST_SUMMARY]}…"
        self.journal.emit(ev.StepFinished(context.step, "done", summary))


@dataclass
class ModelRoles(Roles):
    model: Model
    strategy: Callable[[asyncio.TaskGroup], Awaitable[None]]

    async def plan(self) -> None:
        scale, planned = self.scale, planner.Planned()
        try:
            planned = await planner.plan(
                self.journal, self.model, scale.planned, scale.max_steps, scale.is_hurried
            )
        except ModelError as error:
            self.journal.emit(ev.Noticed(f"Planning failed. {error}", True, resumable=True))
        if planned.is_table:
            self.journal.emit(ev.TableChosen())
            raise HandedOver
        if planned.surplus:
            limit = f"The limit of {scale.max_steps} steps (--max-steps) left no room for:"
            self.journal.notice(" ".join([limit, *planned.surplus]), changes_answer=True)
        self._settle_plan(planned, makeshift=not self.state.steps)

    async def search_ahead(self) -> None:
        """The goal is searched while the model thinks; its pages are at hand for every step."""
        await self.model.connected()
        await self.search_goal()

    async def execute(self, step: Step) -> None:
        toolbox = self.toolbox(step)
        context = toolbox.context
        try:
            seen = await steps.first_look(toolbox, steps.queries_of(step, self.state))
            seen = await steps.with_arrivals(context, seen)
            seen.append(await steps.at_hand(context))
            summary = await Conversation(step, toolbox, self.model).run(seen, self.scale.turns)
            summary = await self._use_late_pages(step, toolbox) or summary
        except ModelError as error:
            await steps.late_passages(context)
            await steps.quote_best_passages(context, step.queries)
            await self._finish(context, "", str(error))
            return
        finally:
            await toolbox.close()
        # An empty hand from a model that has never called a tool natively proves little.
        if self.model.calls_tools != "natively":
            await steps.quote_best_passages(context, step.queries)
        await self._finish(context, summary)

    async def _use_late_pages(self, step: Step, toolbox: Toolbox) -> str:
        """They are worth a turn to a step that has nothing, or whose answer another waits for."""
        context = toolbox.context
        late = await steps.late_passages(context)
        if steps.coverage(context, late) < steps.LEAST_COVERAGE:
            return ""
        is_needed = any(step.id in other.needs for other in self.state.steps_with("pending"))
        if steps.has_fresh_notes(context) and not is_needed:
            await steps.quote_late_pages(context, late)
            return ""
        context.shown.update(late)
        seen = [Observation("", passages=tuple(late))]
        return await Conversation(step, toolbox, self.model).run(seen, 1)

    async def replan(self) -> None:
        room = room_for_steps(self.state, self.scale)
        try:
            await replanner.replan(self.journal, self.model, room, self.scale.words)
        except ModelError as error:
            self.journal.notice(f"Research could not be planned further. {error}", True)
            await super().replan()

    async def write(self, checks: asyncio.TaskGroup) -> None:
        await self.strategy(checks)

    async def review(self) -> ev.Critiqued | None:
        self.journal.enter("critique")
        try:
            return await critic.review(self.state, self.model)
        except ModelError as error:
            self.journal.notice(f"The report has no score. {error}")
            return None

    async def reflect(self) -> tuple[str, ...]:
        try:
            return await reflector.reflect(self.journal, self.model)
        except ModelError as error:
            self.journal.notice(f"No lessons were drawn. {error}")
            return ()

    async def plan_turn(self) -> None:
        state, store = self.state, self.searcher.store
        material = await material_for(state.request.goal, state, store, TURN_TOKENS, TURN_CHARS)
        watch = stream_to(self.journal, OPENING)
        try:
            turn, answer = await editor.take_turn(state, self.model, material, watch)
        except ModelError as error:
            watch("")
            self.journal.emit(
                ev.Noticed(f"The message was taken as a question. {error}", True, True)
            )
            await super().plan_turn()
            return
        is_typed = not state.request.is_challenge
        if turn.steps and is_typed and not self.searcher.policy.models_may_query_web:
            # The Editor has seen local text, so only the user's own words may go to the web.
            typed = Step(len(turn.steps) + 1, state.request.goal, origin="user")
            turn = replace(turn, steps=(*turn.steps, typed)) if state.request.uses_web else turn
        self.journal.emit(turn)
        if answer:
            watch(answer)
            self.journal.emit(ev.DraftEnded(OPENING))


def room_for_steps(state: AgentState, scale: Scale) -> int:
    return max(scale.max_steps - len(state.steps_with("pending", "running", "done", "failed")), 0)
