"""What one run of a mission works with, opened and closed together."""

from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from scout_agent.checking.checker import Checker
from scout_agent.checking.judge import Judge
from scout_agent.errors import StorageError
from scout_agent.journal.files import Journal
from scout_agent.journal.state import AgentState
from scout_agent.library import Library
from scout_agent.llm.client import Model
from scout_agent.llm.pictures import picture_reader
from scout_agent.memory import Memory
from scout_agent.roles.depth import Scale, scale_for
from scout_agent.roles.prompting import goal_of
from scout_agent.settings import Settings
from scout_agent.sources.access import AccessPolicy, Secrets
from scout_agent.sources.connectors.registry import connect
from scout_agent.sources.reader import Reader
from scout_agent.sources.searcher import WEB_SEARCH, Searcher
from scout_agent.tools import reading
from scout_agent.tools.tool import Tool
from scout_agent.workflows.stages.budget import Budget

FINDINGS_A_SEARCH = 5


@dataclass(frozen=True)
class Run:
    journal: Journal
    settings: Settings
    library: Library
    budget: Budget
    scale: Scale
    searcher: Searcher
    further_tools: list[Tool]  # besides those that every step has
    model: Model | None
    judge: Judge
    checker: Checker

    @property
    def state(self) -> AgentState:
        return self.journal.state


@asynccontextmanager
async def open_run(
    journal: Journal, settings: Settings, library: Library, budget: Budget, secrets: Secrets
) -> AsyncIterator[Run]:
    request, memory = journal.state.request, library.memory
    policy, scale = AccessPolicy(journal.state), scale_for(request, settings)
    if not policy.may_use_archive:
        settings = settings.model_copy(update={"archive_url": ""})
    async with AsyncExitStack() as stack:
        model = None
        if journal.state.model:
            model = Model(settings, journal.emit, one_at_a_time=scale.parallel == 1)
            budget.model = await stack.enter_async_context(model)
        reader = await stack.enter_async_context(Reader(settings, policy.permits, journal.emit))
        if model:
            reader.pictures.remote = picture_reader(model)
        connectors = await stack.enter_async_context(
            connect(request, settings, reader, journal.emit)
        )
        reputation = partial(_reputation, memory if request.use_memory else None)
        searcher = Searcher(journal, policy, connectors, reader, secrets, reputation)
        stack.push_async_callback(searcher.close)
        judge = Judge(model, goal_of(journal.state), journal.state.sources)
        checker = Checker(journal, searcher, judge)
        stack.push_async_callback(checker.close)
        tools = _further_tools(journal.state, searcher, memory)
        yield Run(journal, settings, library, budget, scale, searcher, tools, model, judge, checker)


def _further_tools(state: AgentState, searcher: Searcher, memory: Memory) -> list[Tool]:
    tools = [
        reading.search_tool(connector.tool, connector.description, pages=1)
        for connector in searcher.connectors
        if connector.tool != WEB_SEARCH and searcher.policy.models_may_query_web
    ]
    if state.request.recalls and state.request.uses_web:
        tools.append(reading.memory_tool(lambda q: memory.search(q, False, FINDINGS_A_SEARCH)))
    return tools


def _reputation(memory: Memory | None, sites: Iterable[str]) -> Mapping[str, float]:
    if not memory:
        return {}
    try:
        return memory.reputation(sites)
    except StorageError as error:
        memory.warn(f"Hits are not ranked by their sites' records. {error}")
        return {}
