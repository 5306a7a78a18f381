"""`mcp.json`: the MCP servers that the user offers as sources, and the tools that may be called."""

import json
import os
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scout_agent.errors import UsageError
from scout_agent.settings.values import Address, Settings

VARIABLE = re.compile(r"\$\{(\w+)\}")


class Server(BaseModel):
    """Fields that only other clients know are passed over."""

    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)

    name: str
    type: Literal["stdio", "http", "streamable-http"] | None = None
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: Address = ""
    headers: dict[str, str] = {}
    tools: list[str] = Field(min_length=1)
    description: str = ""  # the user's own word on what it holds


def servers_file(settings: Settings) -> Path:
    return settings.config_file.with_name("mcp.json")


def server_names(settings: Settings) -> list[str]:
    """Raises UsageError if the file is broken."""
    return list(_entries(settings))


def servers_named(names: Sequence[str], settings: Settings) -> list[Server]:
    """Starts nothing. Raises UsageError unless each is set up and could be used."""
    if not names:
        return []
    entries, file = _entries(settings), servers_file(settings)
    if unknown := [name for name in names if name not in entries]:
        hint = f"It has {', '.join(entries)}." if entries else "Add the server there."
        raise UsageError(f"There is no source {unknown[0]!r} in {file}.", hint)
    if not find_spec("mcp"):
        hint = 'Install it with: pip install ".[mcp]" in Scout\'s folder.'
        raise UsageError("An MCP server as a source needs the mcp extra.", hint)
    return [_server(name, entries[name], file) for name in dict.fromkeys(names)]


def _entries(settings: Settings) -> dict[str, Any]:
    file = servers_file(settings)
    try:
        found = json.loads(file.read_bytes())
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    except ValueError as error:
        raise UsageError(f"{file} is not JSON: {error}.") from None
    if settings.is_home_from_dotenv:
        raise UsageError(
            f"{file} can start programs, so it is not used while SCOUT_HOME comes from .env.",
            "If the file is yours, set SCOUT_HOME in the environment.",
        )
    entries = found.get("mcpServers") if isinstance(found, dict) else None
    if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
        raise UsageError(f'{file} must look like {{"mcpServers": {{"NAME": {{…}}}}}}.')
    return entries


def _server(name: str, entry: dict[str, Any], file: Path) -> Server:
    def value_of(variable: re.Match[str]) -> str:
        if variable[1] not in os.environ:
            raise UsageError(f"{name} in {file} needs {variable[1]}, which is not set.")
        return json.dumps(os.environ[variable[1]])[1:-1]

    try:
        server = Server.model_validate_json(
            VARIABLE.sub(value_of, json.dumps(entry | {"name": name}))
        )
    except ValidationError as error:
        fault = error.errors()[0]
        field, reason = fault["loc"][0], fault["msg"].removeprefix("Value error, ")
        hint = "List the tools that Scout may call." if field == "tools" else ""
        raise UsageError(f'"{field}" of {name} in {file}: {reason}.', hint) from None
    if bool(server.command) == bool(server.url):
        raise UsageError(f'{name} in {file} needs either a "command" or a "url".')
    return server
