"""The model client: always streaming, retried in view, and accounted for."""

from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Self, TypeVar

from pydantic import ValidationError

from scout_agent.errors import ModelError, TooLong
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.llm.caller import Caller, Shared
from scout_agent.llm.continuation import joined, request_for_rest
from scout_agent.llm.dialect import Dialect, ToolMode
from scout_agent.llm.parsing import Shape, is_whole, parse, schema_of
from scout_agent.llm.reply import Reply
from scout_agent.llm.request import Request
from scout_agent.llm.watching import Watcher
from scout_agent.settings import Settings

S = TypeVar("S", bound=Shape)
MOST_CONTINUATIONS = 4


class Model:
    """The models of one provider, one for each role, over one ledger and one rate limit."""

    def __init__(self, settings: Settings, emit: Emit, one_at_a_time: bool = False) -> None:
        """A local server answers one call at a time, and those that it keeps waiting time out."""
        settings.require_model()
        self.settings, self.emit = settings, emit
        self._shared = Shared(settings, emit, one_at_a_time)
        self._ledger = self._shared.ledger
        self._callers: dict[str, Caller] = {}  # by model
        self._noticed: set[str] = set()

    async def __aenter__(self) -> Self:
        self._shared.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._shared.close()

    async def connected(self) -> None:
        await self._shared.connected()

    @property
    def allowance(self) -> float:
        """The spending never passes this: a reply is cut short, or its call is not made."""
        return self._ledger.allowance

    @allowance.setter
    def allowance(self, cost: float) -> None:
        self._ledger.allowance = cost

    @property
    def calls_tools(self) -> ToolMode:
        """How the executor's model calls tools, once that is known."""
        return self.dialect_for("executor").calls_tools

    def charging(self, role: str, cost: float) -> AbstractContextManager[None]:
        """For work at a fixed price. It counts towards the allowance, if it succeeds."""
        return self._ledger.charging(role, cost)

    def dialect_for(self, role: str) -> Dialect:
        return self._caller(role).dialect

    def room(self, role: str) -> int:
        """The tokens that this role's prompt may take, as far as is known."""
        dialect = self.dialect_for(role)
        return dialect.prompt_room(dialect.thinking.effort())

    async def ask(self, request: Request, watch: Watcher | None = None) -> Reply:
        """A reply with text or tool calls in it, or else ModelError.

        Plain text that runs out of room is continued. Any reply may still end `is_cut`.
        """
        reply = await self._caller(request.role).answer(request, watch)
        if request.schema or request.tools:
            return reply
        for _ in range(MOST_CONTINUATIONS):
            if reply.finish != "length":
                break
            longer = await self._continued(request, reply.text, watch)
            if longer is None:
                break
            reply = longer
        return reply

    async def ask_for(self, shape: type[S], request: Request) -> S:
        """Raises TooLong if the prompt or the JSON does not fit, and ModelError for the rest."""
        request = replace(request, schema=request.schema or schema_of(shape))
        for effort in (request.reasoning, None):
            reply = await self.ask(replace(request, reasoning=effort))
            if reply.is_cut and not is_whole(reply.text):
                raise TooLong("The model's reply was cut off before its JSON ended.")
            try:
                return shape.model_validate(parse(reply.text))
            except ValidationError:
                continue
        raise ModelError("The model did not reply with the JSON that was asked for.")

    async def _continued(self, request: Request, text: str, watch: Watcher | None) -> Reply | None:
        """The text with its next part, or None if no more can be had."""

        def whole(rest: Reply) -> Reply:
            return Reply(joined(text, rest.text, bool(rest.finish)), finish=rest.finish)

        def watch_whole(rest: Reply) -> None:
            if watch:
                watch(whole(rest))

        try:
            for_rest = request_for_rest(request, text)
            longer = whole(await self._caller(request.role).answer(for_rest, watch_whole))
        except ModelError as error:
            self.notice(f"A reply that ran out of room could not be continued. {error}")
            return None
        return None if longer.is_cut and longer.text == text else longer

    def _caller(self, role: str) -> Caller:
        name = self.settings.model_for(role)
        if name not in self._callers:
            dialect = Dialect(self.settings, name, self.emit, self.notice)
            self._callers[name] = Caller(dialect, self._shared)
        return self._callers[name]

    def notice(self, text: str) -> None:
        """Tell of a downgrade, once."""
        if text not in self._noticed:
            self._noticed.add(text)
            self.emit(ev.Noticed(text))
