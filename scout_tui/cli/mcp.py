"""`scout mcp`."""

from importlib.util import find_spec

import typer

from scout_agent.errors import UsageError
from scout_tui.cli.output import load_settings


def mcp() -> None:
    """Serve Scout's commands to other agents, over MCP."""
    if not find_spec("mcp"):
        hint = 'Install it with: pip install ".[mcp]" in Scout\'s folder.'
        raise UsageError("The MCP server needs the mcp extra.", hint)
    from scout_agent.mcp_server import build

    build(load_settings()).run()


def register(app: typer.Typer) -> None:
    app.command()(mcp)
