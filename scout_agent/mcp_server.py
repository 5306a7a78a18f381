"""Scout for other agents: research, verify and memory search over MCP."""

from collections.abc import Iterator
from contextlib import aclosing, closing, contextmanager
from dataclasses import asdict
from itertools import count
from typing import Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from scout_agent.errors import ScoutError
from scout_agent.export.data import to_data
from scout_agent.journal import events as ev
from scout_agent.journal.request import Depth, MissionRequest
from scout_agent.memory import Memory
from scout_agent.mission import Mission
from scout_agent.pacing import in_thread
from scout_agent.settings import Settings
from scout_agent.workflows import verify as verifier


def build(settings: Settings) -> MCPServer:
    server = MCPServer("scout", log_level="WARNING")

    @server.tool()
    async def research(
        goal: str,
        ctx: Context,
        depth: Depth = "standard",
        docs: tuple[str, ...] = (),
        sites: tuple[str, ...] = (),
        use_model: bool = True,
    ) -> dict[str, Any]:
        """Research a question on the web, or in the local files and folders named by `docs`.

        Returns a cited Markdown report, and each of its claims with the quotes that back it.
        """
        with _explained():
            brief = MissionRequest(goal, depth, docs=docs, sites=sites, use_model=use_model)
            mission = await in_thread(Mission.start, brief, settings)
            ticks = count(1)
            async with aclosing(mission.events()) as events:
                async for event in events:
                    if isinstance(event, ev.PhaseEntered | ev.ToolCalled):
                        doing = event.phase if isinstance(event, ev.PhaseEntered) else event.subject
                        await ctx.report_progress(next(ticks), None, doing)
            if not mission.state.report:
                raise ScoutError(mission.state.reason)
            return to_data(mission.state)

    @server.tool()
    async def verify(markdown: str, use_model: bool = True) -> dict[str, Any]:
        """Check each sentence of a Markdown report against the web pages that it cites."""
        with _explained():
            return verifier.to_data(await verifier.verify_text(markdown, None, settings, use_model))

    @server.tool()
    async def memory_search(query: str, limit: int = 10) -> dict[str, Any]:
        """Search what earlier web research found: claims with their quotes, addresses and dates."""
        with _explained(), closing(Memory(settings)) as memory:
            findings = await in_thread(memory.search, query, False, limit)
        return {"findings": [asdict(finding) for finding in findings]}

    return server


@contextmanager
def _explained() -> Iterator[None]:
    """Only a ToolError's text reaches the client."""
    try:
        yield
    except ScoutError as error:
        raise ToolError(str(error)) from None
