"""From notes to a checked draft, and the Critic's word on it."""

import asyncio
from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.workflows.stages.publishing import shortfalls
from scout_agent.workflows.stages.roles import room_for_steps
from scout_agent.workflows.stages.run import Run

MOST_ROUNDS = 3  # the first draft, a revision, and one more if an error remains


async def write(run: Run) -> None:
    async with run.budget.writing(), asyncio.TaskGroup() as checks:
        run.journal.enter("write")
        await run.roles.write(checks)


async def write_and_review(run: Run) -> ev.Critiqued | None:
    """The Critic's word on this round, unless work is left undone that would change it."""
    state = run.state
    critique = next((c for c in state.critiques if c.round == state.round), None)
    async with run.budget.writing(), asyncio.TaskGroup() as checks:
        if not critique:
            run.journal.enter("write")
        await run.roles.write(checks)
        if not critique and _is_all_drafted(run):
            critique = await run.roles.review()
    return None if shortfalls(state) else critique


def _is_all_drafted(run: Run) -> bool:
    state = run.state
    sections = state.outline.sections if state.outline else ()
    is_drafted = (s.id in state.drafted or state.is_written(s.id) for s in sections)
    has_failure = any(checked.failure for checked in state.sections.values())
    return bool(sections) and all(is_drafted) and not has_failure


def send_back(run: Run, critique: ev.Critiqued | None) -> bool:
    """Begin another round for a score under the threshold, or else only if there is an error."""
    if not critique or run.state.round == MOST_ROUNDS or run.budget.reached():
        return False
    if not critique.kept:
        return False
    if critique.score >= run.scale.good_enough or run.state.round > 1:
        if not any(rewrite.is_error for rewrite in critique.rewrites):
            return False
        # The other rewrites run too, since a mend may move text into another section.
        critique = replace(critique, steps=())
    if not critique.rewrites:
        return False
    steps = critique.steps[: room_for_steps(run.state, run.scale)]
    if surplus := critique.steps[len(steps) :]:
        questions = " ".join(step.question for step in surplus)
        run.journal.notice(f"The limit on steps left no room for the critic's: {questions}")
    run.journal.emit(ev.RoundStarted(run.state.round + 1, critique.rewrites, steps))
    return True
