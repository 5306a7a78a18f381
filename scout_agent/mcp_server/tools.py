"""What other agents can ask of Scout.

Many clients give up on a call after 60 s. So a mission runs in the background, and a call that
starts one returns its id in time, with the report if that is ready.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from scout_agent.errors import ScoutError
from scout_agent.export.data import Json, to_data
from scout_agent.export.files import export_into
from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.library import Library
from scout_agent.mcp_server import parameters as p
from scout_agent.memory import Memory
from scout_agent.mission import Mission
from scout_agent.pacing import cancel, in_thread
from scout_agent.settings import Settings
from scout_agent.sources.query import run_query
from scout_agent.workflows import verify as verifier

USUAL_WAIT = 45
MOST_ROWS = 1000
WITH_QUOTES_ONLY = ("claims", "reasoning", "code", "removed", "changes", "rows")
STILL_RUNNING = "It goes on in the background. Call `result` with this id to wait for it."


class Tools:
    """A tool's docstring is what the calling model reads."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._running: dict[str, asyncio.Task[AgentState]] = {}
        self._audits: dict[str, asyncio.Task[verifier.Audit]] = {}

    @p.with_options(*p.OPTIONS)
    async def research(
        self,
        goal: p.Goal,
        ctx: Context,
        wait: p.Wait = USUAL_WAIT,
        quotes: p.Quotes = False,
        **options: Any,
    ) -> Json:
        """Research a question and return a cited Markdown report, or its id if it is not ready."""
        request = MissionRequest(goal, **options)
        return await self._begin(partial(Mission.start, request, self._settings), ctx, wait, quotes)

    @p.with_options(*p.WHERE_TO_LOOK, "strict", "max_cost", "max_time", "use_model")
    async def table(
        self,
        goal: p.Goal,
        ctx: Context,
        rows: p.Rows = (),
        columns: p.Columns = (),
        wait: p.Wait = USUAL_WAIT,
        quotes: p.Quotes = False,
        **options: Any,
    ) -> Json:
        """Research the same facts about many things, with a quote behind every cell."""
        named = tuple((row,) for row in rows)
        request = MissionRequest(goal, kind="table", rows=named, columns=columns, **options)
        return await self._begin(partial(Mission.start, request, self._settings), ctx, wait, quotes)

    @p.with_options("docs", "sources", "web", "strict", "use_model")
    async def ask(
        self,
        id: p.Id,
        text: p.Message,
        ctx: Context,
        wait: p.Wait = USUAL_WAIT,
        quotes: p.Quotes = False,
        **options: Any,
    ) -> Json:
        """Ask about a mission's report, or for a change to it. Added sources stay in its thread."""
        start = partial(Mission.ask, id, text, self._settings, **options)
        return await self._begin(start, ctx, wait, quotes)

    async def resume(
        self, id: p.Id, ctx: Context, wait: p.Wait = USUAL_WAIT, quotes: p.Quotes = False
    ) -> Json:
        """Go on with a mission that was stopped, interrupted or partial."""
        return await self._begin(partial(Mission.resume, id, self._settings), ctx, wait, quotes)

    async def result(
        self, id: p.Id, ctx: Context, wait: p.Wait = USUAL_WAIT, quotes: p.Quotes = False
    ) -> Json:
        """The result of a mission or of `verify`, waiting for it if it is still running."""
        if id in self._audits:
            return await self._audit(id, wait)
        with self._library() as library:
            id = (await in_thread(library.folder, id)).path.name
            with suppress(TimeoutError):
                async with asyncio.timeout(wait):
                    await _report_progress(library.follow(id), ctx)
            state, _ = await in_thread(library.load, id)
        return _outcome(state, quotes)

    async def stop(self, id: p.Id) -> Json:
        """Stop a running mission. What it has done is kept, and it can be resumed."""
        if id in self._audits:
            await cancel(self._audits[id])
            return {"id": id}
        with self._library() as library:
            folder = await in_thread(library.folder, id)
            if await in_thread(folder.is_running):
                folder.stop_request.touch(mode=0o600)
        return {"id": folder.path.name}

    async def export(
        self,
        id: p.Id,
        format: p.Format,
        folder: p.Folder,
        citations: p.Citations = "",
        title: p.Title = "",
    ) -> Json:
        """Save the latest version of a thread's report as a new file. No file is ever replaced."""
        with self._library() as library:
            id = (await in_thread(library.folder, id)).path.name
            state, _ = await in_thread(library.load, await in_thread(library.latest_version, id))
            write = partial(export_into, citations=citations, title=title)
            path = await in_thread(write, state, format, Path(folder).expanduser().absolute())
        return {"path": str(path)}

    async def history(self, search: p.Search = "", limit: p.Limit = 20) -> Json:
        """Earlier missions, newest first; `search` looks in their goals, titles and reports."""
        with self._library() as library:
            found = await in_thread(library.matches, search, max(limit, 0))
        return {"missions": [asdict(summary) | {"match": line} for summary, line in found]}

    async def verify(
        self, markdown: p.Markdown, use_model: p.UseModel = True, wait: p.Wait = USUAL_WAIT
    ) -> Json:
        """Check each sentence of a Markdown report against the web pages that it cites."""
        id = f"verify-{len(self._audits) + 1}"
        checking = verifier.verify_text(markdown, None, self._settings, use_model)
        self._audits[id] = asyncio.create_task(checking)
        try:
            return await self._audit(id, wait)
        except asyncio.CancelledError:
            self._audits[id].cancel()
            raise

    async def query(self, docs: p.DataFiles, sql: p.Sql = "") -> Json:
        """Run SQL on the tables in local files, with no model."""
        with _explained():
            found = await run_query(sql, docs, self._settings.cache_dir, most_rows=MOST_ROWS)
        notices = [{"text": text} for text in found.notices]
        return {"columns": found.columns, "rows": found.rows, "notices": notices}

    async def memory_search(self, query: p.Search, limit: p.Limit = 10) -> Json:
        """Search what earlier web research found: claims with their quotes, addresses and dates."""
        with _explained(), closing(Memory(self._settings)) as memory:
            findings = await in_thread(memory.search, query, False, limit)
        return {"findings": [asdict(finding) for finding in findings]}

    @contextmanager
    def _library(self) -> Iterator[Library]:
        with _explained(), closing(Library(self._settings)) as library:
            yield library

    async def _audit(self, id: str, wait: float) -> Json:
        audit = self._audits[id]
        await asyncio.wait([audit], timeout=wait)
        if not audit.done():
            return {"id": id, "status": "running", "next": STILL_RUNNING}
        if audit.cancelled():
            return {"id": id, "status": "stopped"}
        with _explained():
            return verifier.to_data(audit.result())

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
            await cancel(*self._audits.values())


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
