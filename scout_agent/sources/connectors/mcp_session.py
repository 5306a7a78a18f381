"""The connection to one MCP server: started once, bounded in time, and ended with its process."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from math import inf
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TextIO
from urllib.parse import parse_qsl, urlsplit

import anyio
import httpx2
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from scout_agent.errors import SourceError
from scout_agent.settings.servers import Server
from scout_agent.sources.addresses import SECRET_NAME
from scout_agent.sources.api import LONGEST_CAUSE, line

SECRET = re.compile(rf"{SECRET_NAME.pattern}|.*(?:key|cookie)", re.IGNORECASE)
NO_INPUT = "asked for input, which Scout cannot give"

# Or the library would print a traceback for each stray line that a server writes.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Session:
    def __init__(self, server: Server, seconds: float, notice: Callable[[str], None]) -> None:
        """`notice` is told of each fault of the server itself, as against a tool's own error."""
        self._server, self._seconds, self._notice = server, seconds, notice
        self._scope = anyio.CancelScope()
        self._holder: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._client: Client | None = None
        self._tools: dict[str, types.Tool] = {}
        self._fault = f"did not start in {seconds:g} s"

    async def tools(self) -> dict[str, types.Tool]:
        """All that the server has. The first call starts it."""
        await self._connected()
        return self._tools

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> types.CallToolResult:
        client = await self._connected()
        try:
            async with asyncio.timeout(self._seconds):
                return await client.call_tool(tool, dict(arguments))
        except TimeoutError:
            raise self._failure(f"did not answer {tool} in {self._seconds:g} s") from None
        except (MCPError, ValueError, RuntimeError) as error:
            is_about_the_call = isinstance(error, MCPError) and error.code == types.INVALID_PARAMS
            if is_about_the_call or NO_INPUT in str(error):
                raise SourceError(f"{tool} failed: {self.shown(str(error))}") from None
            raise self._failure(f"failed at {tool} ({self.shown(str(error))})") from None

    async def close(self) -> None:
        self._scope.cancel()
        if self._holder:
            await asyncio.shield(self._holder)

    def redact(self, text: str) -> str:
        """A server may echo the key that it was given."""
        server, address = self._server, urlsplit(self._server.url)
        given = [*server.env.items(), *server.headers.items(), *parse_qsl(address.query)]
        secrets = [
            value.split()[-1] for name, value in given if SECRET.fullmatch(name) and value.strip()
        ]
        for secret in (server.url, address.password, *secrets):
            if secret and len(secret) > 5:
                text = text.replace(secret, "***")
        return text

    def shown(self, words: str) -> str:
        return line(self.redact(words))[:LONGEST_CAUSE].rstrip(".")

    async def _connected(self) -> Client:
        self._holder = self._holder or asyncio.create_task(self._hold())
        await self._settled.wait()
        if not self._client:
            raise self._failure(self._fault)
        return self._client

    def _failure(self, fault: str) -> SourceError:
        message = f"The source {self._server.name} {fault}."
        self._notice(message)
        return SourceError(message)

    async def _hold(self) -> None:
        """A task of its own, since the library must be left by the task that entered it."""
        self._scope.deadline = anyio.current_time() + self._seconds
        with TemporaryFile("w+", errors="replace") as log:
            try:
                with self._scope:
                    async with self._connect(log) as client:
                        self._tools = await _tools_of(client)
                        self._scope.deadline = inf
                        self._client, self._fault = client, "has stopped"
                        self._settled.set()
                        await anyio.sleep_forever()
            except Exception as error:  # noqa: BLE001 - a server can fail in any way at all
                self._fault = f"cannot be used ({self.shown(_last_words(log) or _cause(error))})"
            finally:
                self._client = None
                self._settled.set()

    @asynccontextmanager
    async def _connect(self, log: TextIO) -> AsyncIterator[Client]:
        server = self._server
        async with httpx2.AsyncClient(headers=server.headers, timeout=None) as http:
            if server.url:
                transport = streamable_http_client(server.url, http_client=http)
            else:
                program = StdioServerParameters(
                    command=_expanded(server.command),
                    args=list(map(_expanded, server.args)),
                    env=server.env,
                    # Not the working folder, whose files a launcher such as npx would obey.
                    cwd=_expanded(server.cwd or "~"),
                )
                transport = stdio_client(program, errlog=log)
            async with Client(transport, elicitation_callback=self._refuse_input) as client:
                yield client

    async def _refuse_input(self, context: object, params: object) -> types.ErrorData:
        return types.ErrorData(code=types.INVALID_REQUEST, message=self._failure(NO_INPUT).message)


async def _tools_of(client: Client) -> dict[str, types.Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor:
        page = await client.list_tools(cursor=page.next_cursor)
        tools += page.tools
    return {tool.name: tool for tool in tools}


def _expanded(word: str) -> str:
    return str(Path(word).expanduser()) if word == "~" or word.startswith("~/") else word


def _last_words(log: TextIO) -> str:
    log.seek(0)
    return log.read(10**6).strip().rpartition("\n")[2]


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, FileNotFoundError):
        return f"{error.filename} was not found"
    if isinstance(error, httpx2.ConnectError):
        return "no connection"
    return str(error) or type(error).__name__
