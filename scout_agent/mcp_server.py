"""Scout for other agents, over MCP.

Many clients give up on a call after 60 s. So a mission runs in the background, and a call that
starts one returns its id in time, with the report if that is ready.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from itertools import count
from typing import Annotated

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from scout_agent.errors import ScoutError
from scout_agent.export.data import Json, to_data
from scout_agent.journal import events as ev
from scout_agent.journal.request import Depth, MissionRequest, Recent
from scout_agent.journal.state import AgentState
from scout_agent.library import Library
from scout_agent.memory import Memory
from scout_agent.mission import Mission
from scout_agent.pacing import cancel, in_thread
from scout_agent.settings import Settings
from scout_agent.workflows import verify as verifier

USUAL_WAIT = 45
Wait = Annotated[float, Field(ge=0, description="Seconds to wait for the report")]
Quotes = Annotated[bool, Field(description="Also return each claim with its quotes")]
Names = tuple[str, ...]
WITH_QUOTES_ONLY = ("claims", "reasoning", "code", "removed", "changes", "rows")
STILL_RUNNING = "It goes on in the background. Call `result` with this id to wait for it."


class Tools:
    """A tool's docstring is what the calling model reads."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._running: dict[str, asyncio.Task[AgentState]] = {}

    async def research(
        self,
        goal: str,
        ctx: Context,
        depth: Depth = "standard",
        docs: Names = (),
        web: bool = False,
        papers: bool = False,
        sites: Names = (),
        exclude_sites: Names = (),
        recent: Recent | None = None,
        language: str = "",
        words: int | None = None,
        max_steps: int | None = None,
        parallel: int | None = None,
        max_cost: float | None = None,
        max_time: float | None = None,
        use_model: bool = True,
        use_memory: bool = True,
        wait: Wait = USUAL_WAIT,
        quotes: Quotes = False,
    ) -> Json:
        """Research a question and return a cited Markdown report, or its id if it is not ready.

        `docs` names local files and folders to research instead of the web; `web` adds the web to
        them, and `papers` adds scholarly indexes.
        """
        request = MissionRequest(
            goal,
            depth,
            max_steps=max_steps,
            parallel=parallel,
            words=words,
            docs=docs,
            web=web,
            papers=papers,
            sites=sites,
            exclude_sites=exclude_sites,
            recent=recent,
            language=language,
            max_cost=max_cost,
            max_time=max_time,
            use_model=use_model,
            use_memory=use_memory,
        )
        return await self._begin(partial(Mission.start, request, self._settings), ctx, wait, quotes)

    async def table(
        self,
        goal: str,
        ctx: Context,
        rows: Names = (),
        columns: Names = (),
        docs: Names = (),
        web: bool = False,
        papers: bool = False,
        sites: Names = (),
        exclude_sites: Names = (),
        max_cost: float | None = None,
        max_time: float | None = None,
        use_model: bool = True,
        wait: Wait = USUAL_WAIT,
        quotes: Quotes = False,
    ) -> Json:
        """Research the same facts about many things, with a quote behind every cell.

        `rows` names the things, and a column is "NAME" or "NAME: question". Either is found by
        research if it is not given.
        """
        request = MissionRequest(
            goal,
            kind="table",
            rows=tuple((row,) for row in rows),
            columns=columns,
            docs=docs,
            web=web,
            papers=papers,
            sites=sites,
            exclude_sites=exclude_sites,
            max_cost=max_cost,
            max_time=max_time,
            use_model=use_model,
        )
        return await self._begin(partial(Mission.start, request, self._settings), ctx, wait, quotes)

    async def ask(
        self,
        id: str,
        text: str,
        ctx: Context,
        use_model: bool = True,
        wait: Wait = USUAL_WAIT,
        quotes: Quotes = False,
    ) -> Json:
        """Ask a question about a mission's report, or for a change to it."""
        start = partial(Mission.ask, id, text, self._settings, use_model)
        return await self._begin(start, ctx, wait, quotes)

    async def resume(
        self, id: str, ctx: Context, wait: Wait = USUAL_WAIT, quotes: Quotes = False
    ) -> Json:
        """Go on with a mission that was stopped, interrupted or partial."""
        return await self._begin(partial(Mission.resume, id, self._settings), ctx, wait, quotes)

    async def result(
        self, id: str, ctx: Context, wait: Wait = USUAL_WAIT, quotes: Quotes = False
    ) -> Json:
        """The report of a mission, waiting for it if it is still running."""
        with _explained(), closing(Library(self._settings)) as library:
            id = (await in_thread(library.folder, id)).path.name
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await _report_progress(library.follow(id), ctx)
            state, _ = await in_thread(library.load, id)
        return _outcome(state, quotes)

    async def stop(self, id: str) -> Json:
        """Stop a running mission. What it has done is kept, and it can be resumed."""
        with _explained(), closing(Library(self._settings)) as library:
            folder = await in_thread(library.folder, id)
            if await in_thread(folder.is_running):
                folder.stop_request.touch(mode=0o600)
        return {"id": folder.path.name}

    async def history(self, search: str = "", limit: int = 20) -> Json:
        """Earlier missions, newest first; `search` looks in their goals, titles and reports."""
        with _explained(), closing(Library(self._settings)) as library:
            found = await in_thread(library.matches, search, max(limit, 0))
        return {"missions": [asdict(summary) | {"match": line} for summary, line in found]}

    async def verify(self, markdown: str, use_model: bool = True) -> Json:
        """Check each sentence of a Markdown report against the web pages that it cites."""
        with _explained():
            audit = await verifier.verify_text(markdown, None, self._settings, use_model)
        return verifier.to_data(audit)

    async def memory_search(self, query: str, limit: int = 10) -> Json:
        """Search what earlier web research found: claims with their quotes, addresses and dates."""
        with _explained(), closing(Memory(self._settings)) as memory:
            findings = await in_thread(memory.search, query, False, limit)
        return {"findings": [asdict(finding) for finding in findings]}

    async def _begin(
        self, start: Callable[[], Mission], ctx: Context, wait: float, quotes: bool
    ) -> Json:
        with _explained():
            mission = await in_thread(start)
        task = self._running[mission.id] = asyncio.create_task(mission.run())
        task.add_done_callback(lambda _: self._running.pop(mission.id, None))
        try:
            await ctx.report_progress(0, None, f"Mission {mission.id} has started")
            outcome = await self.result(mission.id, ctx, wait, quotes)
        except asyncio.CancelledError:
            mission.stop()
            raise
        if outcome["status"] == "failed":
            raise ToolError(f"Mission {mission.id}: {outcome['reason']}")
        return outcome

    @asynccontextmanager
    async def lifespan(self, _: MCPServer) -> AsyncIterator[None]:
        """Missions that outlive the client are stopped in good order."""
        try:
            yield
        finally:
            await cancel(*self._running.values())


def build(settings: Settings) -> MCPServer:
    tools = Tools(settings)
    server = MCPServer("scout", log_level="WARNING", lifespan=tools.lifespan)
    starting = (tools.research, tools.table, tools.ask, tools.resume)
    following = (tools.result, tools.stop, tools.history)
    for tool in (*starting, *following, tools.verify, tools.memory_search):
        server.add_tool(tool)
    return server


async def _report_progress(events: AsyncIterator[ev.Event], ctx: Context) -> None:
    ticks = count(1)
    async for event in events:
        if isinstance(event, ev.PhaseEntered):
            await ctx.report_progress(next(ticks), None, event.phase)
        elif isinstance(event, ev.ToolCalled):
            await ctx.report_progress(next(ticks), None, event.subject)


def _outcome(state: AgentState, quotes: bool) -> Json:
    if state.status == "running":
        return {"id": state.id, "status": "running", "phase": state.phase, "next": STILL_RUNNING}
    data = to_data(state)
    if quotes:
        return data
    return {key: value for key, value in data.items() if key not in WITH_QUOTES_ONLY}


@contextmanager
def _explained() -> Iterator[None]:
    """Only a ToolError's text reaches the client."""
    try:
        yield
    except ScoutError as error:
        raise ToolError(str(error)) from None
