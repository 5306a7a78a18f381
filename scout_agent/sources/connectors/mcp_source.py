"""An MCP server as a private source. An address names a call: `mcp://server/tool?arguments`."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote, unquote

from mcp import types

from scout_agent.errors import SourceError
from scout_agent.settings.servers import Server
from scout_agent.sources.api import Json, field, items, line, text
from scout_agent.sources.connectors.connector import Action, Connector, Hit
from scout_agent.sources.connectors.mcp_session import Session
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reader import Reader
from scout_agent.text.wording import cut_after

SEARCH, FETCH = "search", "fetch"
HITS = 10
LONGEST_RESULT, LONGEST_DESCRIPTION, LONGEST_TITLE = 1_000_000, 600, 300  # characters


class McpSource(Connector):
    is_private = True

    def __init__(self, server: Server, reader: Reader) -> None:
        super().__init__(reader)
        self.name, self._server = server.name, server
        self._prefix = f"mcp://{quote(server.name, safe='')}/"
        self._notice = partial(reader.network.notice, changes_answer=True)
        self._session = Session(server, reader.network.settings.tool_timeout, self._notice)
        self._tools: dict[str, types.Tool] = {}  # those that the user listed
        self._results: dict[str, types.CallToolResult] = {}  # by address, until they are opened

    async def prepare(self) -> None:
        """A server that fails has been told of, and the mission goes on without it."""
        with suppress(SourceError):
            await self.check()

    async def check(self) -> list[str]:
        """Starts the server, and gives the names of the tools that may be called."""
        offered = await self._session.tools()
        self._tools = {name: offered[name] for name in self._server.tools if name in offered}
        if missing := [name for name in self._server.tools if name not in offered]:
            has = line(", ".join(offered))[:LONGEST_DESCRIPTION]
            message = f"The source {self.name} has no tool {', '.join(missing)}. It has {has}."
            self._notice(message)
            raise SourceError(message)
        return list(self._tools)

    async def close(self) -> None:
        await self._session.close()

    def overview(self) -> str:
        ways = [action.name for action in self.actions()]
        if self._parameter_of(SEARCH):
            ways.append("an ordinary search")
        if not ways:
            return ""
        about = f"The user's own system “{self.name}” is reached through: {', '.join(ways)}."
        return f"{about} {self._server.description}".strip()

    def actions(self) -> list[Action]:
        return [
            Action(
                self._action_name(name),
                line(tool.description)[:LONGEST_DESCRIPTION],
                _without_nulls(tool.input_schema),
            )
            for name, tool in self._tools.items()
            if not (name in (SEARCH, FETCH) and self._parameter_of(SEARCH))
        ]

    async def act(self, name: str, arguments: Mapping[str, Any]) -> Hit:
        tool = next((tool for tool in self._tools if self._action_name(tool) == name), name)
        hit = self._hit(tool, arguments)
        self._results[hit.url] = await self._call(tool, arguments)
        return hit

    def named(self, name: str) -> Hit | None:
        call = self._call_at(name)
        return self._hit(*call) if call else None

    async def search(self, query: str) -> list[Hit]:
        """Results that `fetch` cannot open are together one document."""
        if SEARCH not in self._server.tools:
            return []
        await self._session.tools()  # a server that is down fails the search, with the cause
        await self.prepare()
        if not (parameter := self._parameter_of(SEARCH)):
            return []
        whole = await self.act(SEARCH, {parameter: query})
        found, key = _json_in(self._results[whole.url]), self._parameter_of(FETCH)
        if field(found, "results") == []:
            return []
        rows = [row for row in items(found, "results") if field(row, "id") is not None]
        if not (rows and key):
            return [whole]
        return [
            self._hit(FETCH, {key: field(row, "id")}, line(row, "title")) for row in rows[:HITS]
        ]

    async def open(self, hit: Hit) -> Document:
        if not (call := self._call_at(hit.url)):
            raise SourceError(f"not an address of {self.name}")
        result = self._results.pop(hit.url, None) or await self._call(*call)
        record = _json_in(result) if call[0] == FETCH else None
        words = text(record, "text") or _text_of(result)
        unread = [f"a part of type {part.type}" for part in result.content if not _words_in(part)]
        if len(words) > LONGEST_RESULT:
            unread.append(f"all after the first {LONGEST_RESULT:,} characters")
            words = words[:LONGEST_RESULT].rsplit("\n", 1)[0]
        document = await self.reader.parse(_with_headings(self._session.redact(words)), hit.url)
        title = self._hit(*call, line(record, "title")).title
        return replace(document, title=title, links=(), unread=(*document.unread, *unread))

    async def _call(self, tool: str, arguments: Mapping[str, Any]) -> types.CallToolResult:
        if tool not in self._server.tools:
            raise SourceError(f"{tool} is not among the tools of {self.name} in mcp.json.")
        result = await self._session.call(tool, arguments)
        if result.is_error:
            raise SourceError(f"{tool} failed: {self._session.shown(_text_of(result))}.")
        return result

    def _hit(self, tool: str, arguments: Mapping[str, Any], title: str = "") -> Hit:
        written = partial(json.dumps, ensure_ascii=False, sort_keys=True)
        url = f"{self._prefix}{quote(tool, safe='')}?{quote(written(dict(arguments)), safe='')}"
        listed = ", ".join(f"{name}={written(arguments[name])}" for name in sorted(arguments))
        call = f"{self.name}: {tool}({listed})"
        title = line(f"{title[: LONGEST_TITLE // 2]} · {call}" if title else call)
        return Hit(url, cut_after(title, LONGEST_TITLE))

    def _call_at(self, url: str) -> tuple[str, Json] | None:
        tool, _, query = url.removeprefix(self._prefix).partition("?")
        with suppress(ValueError):
            given = json.loads(unquote(query)) if url.startswith(self._prefix) else None
            if isinstance(given, dict):
                return unquote(tool), given
        return None

    def _parameter_of(self, tool: str) -> str:
        """Its one argument; empty if it needs several, or may not be called."""
        schema = self._tools[tool].input_schema if tool in self._tools else {}
        required = schema.get("required") or list(schema.get("properties", ()))[:1]
        return str(required[0]) if len(required) == 1 else ""

    def _action_name(self, tool: str) -> str:
        """As model services take it, and unlike any other server's or Scout's own."""
        return re.sub(r"[^\w-]", "_", f"{self.name[:20]}__{tool}", flags=re.ASCII)[:64]


def _words_in(part: types.ContentBlock) -> str:
    return str(getattr(getattr(part, "resource", part), "text", ""))


def _text_of(result: types.CallToolResult) -> str:
    words = "\n\n".join(filter(None, map(_words_in, result.content)))
    if words or not result.structured_content:
        return words
    return json.dumps(result.structured_content, ensure_ascii=False)


def _json_in(result: types.CallToolResult) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(_text_of(result))
    return result.structured_content


def _with_headings(text: str) -> str:
    """Records that each open with the same field, as commits do, must not run into each other."""
    openings = Counter(re.findall(r"\n\n(\w+: )(?=.*\n\w+: )", text))
    for opening, times in openings.most_common(1):
        if times > 1:
            return re.sub(rf"(?m)^{opening}.*", r"\n# \g<0>\n", text)
    return text


def _without_nulls(schema: Any) -> Any:
    """Gemini refuses a request with a null anywhere in it, such as a default."""
    if isinstance(schema, dict):
        return {key: _without_nulls(value) for key, value in schema.items() if value is not None}
    if isinstance(schema, list):
        return [_without_nulls(item) for item in schema if item is not None]
    return schema
