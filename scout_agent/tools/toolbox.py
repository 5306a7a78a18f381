"""Safe dispatch: whatever a model asks for, it gets an observation back."""

import asyncio
import json
from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from scout_agent.errors import ScoutError, SourceError
from scout_agent.journal import events as ev
from scout_agent.llm.parsing import parse
from scout_agent.llm.reply import ToolCall
from scout_agent.text.wording import abridged
from scout_agent.tools import reading
from scout_agent.tools.showing import laid_out
from scout_agent.tools.tool import Observation, StepContext, Tool

MOST_CALLS_A_TURN = 60
DETAIL_CHARS = 600


class Toolbox:
    def __init__(self, context: StepContext, tools: Sequence[Tool], seconds: float) -> None:
        """`seconds` is the longest that one call may take on the web."""
        self.context, self._tools = context, tools
        self._journal = context.journal
        # A private connector may have files to read first, and keeps to limits of its own.
        self._seconds = None if any(c.is_private for c in context.searcher.connectors) else seconds
        self._made: set[tuple[str, str]] = set()

    @property
    def tools(self) -> dict[str, Tool]:
        """A connector may gain an action, as when a data file has been fetched."""
        connectors = self.context.searcher.connectors
        actions = [reading.action_tool(c, action) for c in connectors for action in c.actions()]
        return {tool.name: tool for tool in [*actions, *self._tools]}

    async def dispatch(self, calls: Sequence[ToolCall]) -> list[Observation]:
        """Run one turn's calls together; the results keep the calls' order."""
        if len(calls) > MOST_CALLS_A_TURN:
            text = f"A turn made {len(calls)} tool calls, and only {MOST_CALLS_A_TURN} were run."
            self._journal.notice(text, changes_answer=True)
        seen = await asyncio.gather(*map(self._traced, calls[:MOST_CALLS_A_TURN]))
        return seen + [_error("too many calls in one turn")] * (len(calls) - len(seen))

    def subject(self, call: ToolCall) -> str:
        subject, arguments = call.arguments, parse(call.arguments)
        if (tool := self.tools.get(call.name)) and isinstance(arguments, dict):
            subject = arguments.get(next(iter(tool.parameters.get("properties", ())), ""), "")
        return abridged(
            " ".join(map(str, subject)) if isinstance(subject, list) else str(subject), 400
        )

    async def _traced(self, call: ToolCall) -> Observation:
        number, step = self._journal.state.usage.tool_calls + 1, self.context.step.id
        self._journal.emit(ev.ToolCalled(number, step, call.name[:40], self.subject(call)))
        seen = await self._observe(call.name, parse(call.arguments) or {})
        sources, store = self._journal.state.sources, self.context.searcher.store
        detail = f"{laid_out(seen.passages[:3], store, sources)}\n{seen.text}".strip()
        self._journal.emit(ev.ToolReturned(number, seen.ok, seen.summary, detail[:DETAIL_CHARS]))
        return seen

    async def _observe(self, name: str, given: object) -> Observation:
        try:
            if not (tool := self.tools.get(name)):
                raise SourceError(f"no such tool; the tools are {', '.join(self.tools)}")
            if not isinstance(tool.arguments, Mapping):
                given = tool.arguments.model_validate(given)
            elif not isinstance(given, dict):
                raise SourceError("bad arguments (give one JSON object)")
            made = (name, " ".join(json.dumps(given, default=str).casefold().split()))
            if tool.reads and made in self._made:
                raise SourceError("already tried")
            self._made.add(made)
            async with asyncio.timeout(self._seconds):
                return await tool.run(self.context, given)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, f['loc']))}: {f['msg']}" for f in error.errors())
            return _error(f"bad arguments ({'; '.join(faults)})")
        except TimeoutError:
            self._journal.notice(f"A call of {name} took over {self._seconds} s and was given up.")
            return _error(f"timed out after {self._seconds} s")
        except ScoutError as error:
            return _error(str(error))


def _error(reason: str) -> Observation:
    return Observation(reason, ok=False)
