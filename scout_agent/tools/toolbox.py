"""Safe dispatch: whatever a model asks for, it gets an observation back."""

import asyncio
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from scout_agent.errors import ScoutError, SourceError
from scout_agent.journal import events as ev
from scout_agent.llm.parsing import parse
from scout_agent.llm.reply import ToolCall
from scout_agent.pacing import cancel
from scout_agent.tools.showing import laid_out
from scout_agent.tools.tool import Observation, StepContext, Tool

MOST_CALLS_A_TURN = 60
DETAIL_CHARS = 600


class Toolbox:
    def __init__(self, context: StepContext, tools: Sequence[Tool], seconds: float) -> None:
        """`seconds` is the longest that one call may take."""
        self.context, self.tools = context, {tool.name: tool for tool in tools}
        self._journal, self._seconds = context.journal, seconds
        self._made: set[tuple[str, str]] = set()
        self._started: dict[tuple[str, str], asyncio.Task[Observation]] = {}

    def start(self, call: ToolCall) -> None:
        """Begin a call while the rest of the reply is still streaming."""
        if (call.name, call.arguments) not in self._started:
            self._started[call.name, call.arguments] = asyncio.create_task(self._traced(call))

    async def dispatch(self, calls: Sequence[ToolCall]) -> list[Observation]:
        """Run one turn's calls together; the results keep the calls' order."""
        if len(calls) > MOST_CALLS_A_TURN:
            text = f"A turn made {len(calls)} tool calls, and only {MOST_CALLS_A_TURN} were run."
            self._journal.notice(text, changes_answer=True)
        allowed = calls[:MOST_CALLS_A_TURN]
        for call in allowed:
            self.start(call)
        seen = [await self._started[call.name, call.arguments] for call in allowed]
        await self.close()
        return seen + [_error("too many calls in one turn")] * (len(calls) - len(allowed))

    async def close(self) -> None:
        """Ends calls that were begun for a reply which then broke off."""
        started, self._started = self._started, {}
        await cancel(*started.values())

    async def _traced(self, call: ToolCall) -> Observation:
        number, arguments = self._journal.state.usage.tool_calls + 1, parse(call.arguments) or {}
        subject = self._subject(call, arguments)
        self._journal.emit(ev.ToolCalled(number, self.context.step, call.name[:40], subject))
        seen = await self._observe(call.name, arguments)
        sources, store = self._journal.state.sources, self.context.searcher.store
        detail = f"{laid_out(seen.passages[:3], store, sources)}\n{seen.text}".strip()
        self._journal.emit(ev.ToolReturned(number, seen.ok, seen.summary, detail[:DETAIL_CHARS]))
        return seen

    def _subject(self, call: ToolCall, arguments: Any) -> str:
        subject = call.arguments
        if (tool := self.tools.get(call.name)) and isinstance(arguments, dict):
            subject = arguments.get(next(iter(tool.arguments.model_fields))) or subject
        return " ".join(str(subject).split())[:400]

    async def _observe(self, name: str, given: object) -> Observation:
        try:
            if not (tool := self.tools.get(name)):
                raise SourceError(f"no such tool; the tools are {', '.join(self.tools)}")
            arguments = tool.arguments.model_validate(given)
            made = (name, " ".join(arguments.model_dump_json().casefold().split()))
            if made in self._made and not tool.may_repeat:
                raise SourceError("already tried")
            self._made.add(made)
            try:
                async with asyncio.timeout(self._seconds):
                    return await tool.run(self.context, arguments)
            except asyncio.CancelledError:
                self._made.discard(made)
                raise
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors())
            return _error(f"bad arguments ({'; '.join(faults)})")
        except TimeoutError:
            self._journal.notice(
                f"A call of {name} took over {self._seconds:g} s and was given up."
            )
            return _error(f"timed out after {self._seconds:g} s")
        except ScoutError as error:
            return _error(str(error))


def _error(reason: str) -> Observation:
    return Observation(reason, f"Error: {reason}", ok=False)
