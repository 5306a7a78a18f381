"""Memory at both ends of a mission: recalling, and learning."""

import asyncio
from collections.abc import Awaitable

from scout_agent.errors import ModelError, StorageError
from scout_agent.journal import events as ev
from scout_agent.pacing import in_thread
from scout_agent.roles import reflector
from scout_agent.workflows.stages.run import Run


async def prepare_sources(run: Run) -> None:
    if not run.state.phases:
        run.journal.enter("recall")
    async with run.budget.research():
        await asyncio.gather(*(connector.prepare() for connector in run.searcher.connectors))


async def recall(run: Run) -> None:
    """Findings go into the source store, from where a step can cite them."""
    request, memory, policy = run.state.request, run.library.memory, run.searcher.policy
    if run.state.recalled:
        return
    recalled = ev.Recalled((), ())
    if request.recalls:
        try:
            recalled = await in_thread(
                memory.recall, request.goal, policy.planner_may_see_private, request.project
            )
        except StorageError as error:
            run.journal.notice(f"Nothing could be recalled. {error}")
    for warning in memory.take_warnings():
        run.journal.notice(warning)
    findings = policy.citable(recalled.findings)
    for finding in findings:
        run.searcher.store.recall(finding)
    run.journal.emit(ev.Recalled(recalled.lessons, tuple(findings)))


async def reflect(run: Run) -> tuple[str, ...]:
    if run.state.lessons or not (run.model and run.state.request.use_memory):
        return run.state.lessons
    try:
        return await reflector.reflect(run.journal, run.model)
    except ModelError as error:
        run.journal.notice(f"No lessons were drawn. {error}")
        return ()


async def learn(run: Run, reflection: Awaitable[tuple[str, ...]] | None = None) -> None:
    run.journal.enter("learn")
    lessons: tuple[str, ...] = ()
    if reflection:
        async with run.budget.writing():
            lessons = await reflection
    if run.state.request.use_memory:
        run.journal.emit(ev.Learned(lessons, reflector.findings(run.state)))
