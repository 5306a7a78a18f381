"""Scout for other agents, over MCP."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool, ToolAnnotations

from scout_agent.export.data import Json
from scout_agent.mcp_server.tools import Tools
from scout_agent.settings import Settings

INSTRUCTIONS = """\
Scout researches the web and the user's own files and systems, and backs each fact with a quote.
Start with `research`, or with `table` for the same facts about many things, and follow up with
`ask`. If a result's status is "running", call `result` with its id. Pass its notices on to the
user, since they say what was left out."""


class StrictServer(MCPServer):
    """It refuses an unknown argument: without its misspelt `docs`, a goal would go to the web."""

    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema = tool.input_schema | {"additionalProperties": False}
        return tools

    async def call_tool(self, name: str, arguments: Json, context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known.keys())):
                takes = ", ".join(known)
                raise ToolError(f"{name} has no argument {', '.join(unknown)}. It takes {takes}.")
        return await super().call_tool(name, arguments, context)


def build(settings: Settings) -> MCPServer:
    tools = Tools(settings)
    server = StrictServer(
        "scout",
        instructions=INSTRUCTIONS,
        version=version("scout-agent"),
        log_level="WARNING",
        lifespan=tools.lifespan,
    )

    def add(*added: Callable[..., Any], only_reads: bool, goes_out: bool) -> None:
        # Clients take a tool without these hints for a destructive one.
        hints = ToolAnnotations(
            read_only_hint=only_reads, destructive_hint=False, open_world_hint=goes_out
        )
        for tool in added:
            server.add_tool(tool, annotations=hints)

    add(tools.research, tools.table, tools.ask, tools.resume, only_reads=False, goes_out=True)
    add(tools.verify, only_reads=True, goes_out=True)
    add(
        tools.result,
        tools.history,
        tools.query,
        tools.memory_search,
        only_reads=True,
        goes_out=False,
    )
    add(tools.stop, tools.export, only_reads=False, goes_out=False)
    return server
