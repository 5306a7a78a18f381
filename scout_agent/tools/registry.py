"""Safe dispatch: whatever a model asks for, it gets an observation back."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from scout_agent.errors import ScoutError, SourceError
from scout_agent.journal import events as ev
from scout_agent.llm.parsing import Shape, parse, schema_of
from scout_agent.llm.reply import Json, ToolCall
from scout_agent.pacing import cancel
from scout_agent.sources.shelf import Label
from scout_agent.tools.desk import Desk

MAX_CALLS_PER_TURN = 24
DETAIL_CHARS = 600


@dataclass(frozen=True)
class Observation:
    text: str
    summary: str
    ok: bool = True
    gist: str = ""  # stands in for the text once notes have been taken from it


@dataclass
class Workspace:
    """One step's place at the desk."""

    desk: Desk
    step: int
    question: str
    may_query_web: bool = True
    shown: set[Label] = field(default_factory=set)

    def citable(self) -> list[str]:
        return [*map(str, sorted(self.shown)), *(f"n{n}" for n in self.desk.state.notes)]


@dataclass(frozen=True)
class Tool:
    name: str
    arguments: type[Shape]  # its docstring is the tool's description, its first field the subject
    run: Callable[[Workspace, Any], Awaitable[Observation]]
    may_repeat: bool = False

    @property
    def definition(self) -> Json:
        described = {
            "name": self.name,
            "description": " ".join(str(self.arguments.__doc__).split()),
        }
        parameters = schema_of(self.arguments, all_required=False)
        return {"type": "function", "function": {**described, "parameters": parameters}}


class Registry:
    def __init__(self, space: Workspace, tools: Sequence[Tool]) -> None:
        self.space, self.tools = space, {tool.name: tool for tool in tools}
        self._made: set[tuple[str, str]] = set()

    async def dispatch(self, calls: Sequence[ToolCall]) -> list[Observation]:
        """Run one turn's calls together; their events and results keep the calls' order."""
        desk, running = self.space.desk, {}
        for call in calls[:MAX_CALLS_PER_TURN]:
            number, arguments = desk.state.usage.tool_calls + 1, parse(call.arguments) or {}
            desk.emit(
                ev.ToolCalled(
                    number, self.space.step, call.name[:40], self._subject(call, arguments)
                )
            )
            running[number] = asyncio.create_task(self._observe(call.name, arguments))
        try:
            for number, task in running.items():
                seen = await task
                desk.emit(ev.ToolReturned(number, seen.ok, seen.summary, seen.text[:DETAIL_CHARS]))
        finally:
            await cancel(*running.values())
        surplus = [_error("too many calls in one turn")] * (len(calls) - len(running))
        return [task.result() for task in running.values()] + surplus

    def _subject(self, call: ToolCall, arguments: Any) -> str:
        tool = self.tools.get(call.name)
        named = (
            tool
            and isinstance(arguments, dict)
            and arguments.get(next(iter(tool.arguments.model_fields)))
        )
        return " ".join(str(named or call.arguments).split())[:400]

    async def _observe(self, name: str, given: object) -> Observation:
        seconds = 2 * self.space.desk.settings.tool_timeout  # a search, then its pages
        try:
            if not (tool := self.tools.get(name)):
                raise SourceError(f"no such tool; the tools are {', '.join(self.tools)}")
            arguments = tool.arguments.model_validate(given)
            made = (name, " ".join(arguments.model_dump_json().casefold().split()))
            if made in self._made and not tool.may_repeat:
                raise SourceError("already tried")
            self._made.add(made)
            async with asyncio.timeout(seconds):
                return await tool.run(self.space, arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors())
            return _error(f"bad arguments ({'; '.join(faults)})")
        except TimeoutError:
            return _error(f"timed out after {seconds:g} s")
        except ScoutError as error:
            return _error(str(error))


def _error(reason: str) -> Observation:
    return Observation(f"Error: {reason}", reason, ok=False)
