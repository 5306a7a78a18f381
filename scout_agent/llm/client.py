"""The model client: always streaming, retried in view, and accounted for."""

import asyncio
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import count
from time import monotonic
from typing import Self, TypeVar

from pydantic import ValidationError

from scout_agent.errors import ModelError, TooLong
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.llm.account import Account
from scout_agent.llm.connection import Connection
from scout_agent.llm.continuation import joined, request_for_rest
from scout_agent.llm.dialect import Call, Dialect, ToolMode
from scout_agent.llm.ledger import LIMIT_REACHED, Ledger
from scout_agent.llm.parsing import Shape, is_whole, parse, schema_of
from scout_agent.llm.refusal import Refusal
from scout_agent.llm.reply import Json, Reply
from scout_agent.llm.request import Request, has_picture
from scout_agent.llm.thinking import COSTLY
from scout_agent.llm.watching import Arrival, Watcher
from scout_agent.pacing import Service, Transient, in_thread
from scout_agent.settings import Settings

S = TypeVar("S", bound=Shape)
AT_ONCE, TRIES = 24, 5
MOST_FORMS = 12  # of one request, as the server's ways are learned
MOST_CONTINUATIONS = 4
PADDING = " 1 2 3"  # a token at the least


class Adapted(Exception):
    """Scout has learned something from this attempt, and the next will differ."""


class ThoughtTooLong(Exception):
    """The attempt was given up to thinking, and the next is to do without."""


class ToolsRefused(ModelError):
    pass


class Model:
    """The models of one provider, one for each role, over one ledger and one rate limit."""

    def __init__(self, settings: Settings, emit: Emit) -> None:
        settings.require_model()
        self.settings, self.emit = settings, emit
        rpm = settings.preset.rpm if settings.rpm is None else settings.rpm
        self._service = Service("model", emit, AT_ONCE, rpm, TRIES)
        self._ledger = Ledger(settings.prices, emit)
        self._dialects: dict[str, Dialect] = {}
        self._noticed: set[str] = set()
        self._numbers = count(1)
        self._account = Account(settings)
        self._probing = asyncio.Lock()

    async def __aenter__(self) -> Self:
        self._connection = in_thread(Connection, self.settings)
        return self

    async def __aexit__(self, *_: object) -> None:
        if not self._connection.cancel() and not self._connection.exception():
            await self._connection.result().close()

    async def connected(self) -> Connection:
        return await asyncio.shield(self._connection)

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
        name = self.settings.model_for(role)
        if name not in self._dialects:
            self._dialects[name] = Dialect(self.settings, name, self.emit, self.notice)
        return self._dialects[name]

    def room(self, role: str) -> int:
        """The tokens that this role's prompt may take, as far as is known."""
        dialect = self.dialect_for(role)
        return dialect.prompt_room(dialect.thinking.effort())

    async def ask(self, request: Request, watch: Watcher | None = None) -> Reply:
        """A reply with text or tool calls in it, or else ModelError.

        Plain text that runs out of room is continued. Any reply may still end `is_cut`.
        """
        reply = await self._answer(request, watch)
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
        for effort in (request.reasoning, None):
            reply = await self.ask(replace(request, schema=schema_of(shape), reasoning=effort))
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
            longer = whole(await self._answer(request_for_rest(request, text), watch_whole))
        except ModelError as error:
            self.notice(f"A reply that ran out of room could not be continued. {error}")
            return None
        return None if longer.is_cut and longer.text == text else longer

    async def _answer(self, request: Request, watch: Watcher | None) -> Reply:
        was_empty = False
        for _ in range(MOST_FORMS):
            try:
                reply = await self._call(request, watch)
            except Adapted:
                continue
            except ThoughtTooLong:
                request = replace(request, reasoning=None)
                continue
            if not reply.is_empty:
                return reply
            only_thinks = not request.reasoning and reply.thinking_tokens > COSTLY
            if was_empty or only_thinks:
                raise ModelError(_why_empty(reply))
            request, was_empty = replace(request, reasoning=None), True
        raise ModelError("The server refused every form of the request.")

    async def _call(self, request: Request, watch: Watcher | None) -> Reply:
        """One form of the request: within the allowance and the rate limits, and with retries."""
        await self.connected()  # before its turn, or it would arrive later than the limiter thinks
        dialect = self.dialect_for(request.role)
        self._check_can_send(request, dialect)
        try:
            return await self._service.call(partial(self._attempt, request, dialect, watch))
        except Transient as failure:
            raise self._account.gave_up(failure) from None

    def _check_can_send(self, request: Request, dialect: Dialect) -> None:
        self._account.check()
        if request.tools and "tools" in dialect.refused:
            raise ToolsRefused("The server takes no tools.")

    async def _attempt(self, request: Request, dialect: Dialect, watch: Watcher | None) -> Reply:
        # Again, since other calls have taught Scout things while this one waited.
        self._check_can_send(request, dialect)
        call = dialect.call_for(request)
        arrival = await self._send(request, call, dialect, watch)
        reply = arrival.reply
        if reply.finish in ("", "error") and not arrival.thought_too_long:
            raise Transient("its reply was cut off")
        self._account.answered(dialect.model)
        await self._check_was_read_whole(request, call, dialect, reply.input_tokens)
        arrival.report()
        dialect.thinking.learn(call.effort, reply.thinking_tokens)
        if arrival.thought_too_long:
            raise ThoughtTooLong
        if _is_lost(request, reply) and dialect.call_for(request).effort != call.effort:
            raise ThoughtTooLong
        return reply

    async def _check_was_read_whole(
        self, request: Request, call: Call, dialect: Dialect, counted: int
    ) -> None:
        """Ollama drops what does not fit and says nothing. Its count then cannot be made larger."""
        async with self._probing:
            if not (window := dialect.suspected_window(call, counted)):
                return
            if dialect.window > window:
                *earlier, last = call.body["messages"]
                padded = last | {"content": f"{last['content']}{PADDING * (window - counted + 64)}"}
                probe = replace(call, body=call.body | {"messages": [*earlier, padded]})
                arrival = await self._send(request, replace(probe, max_tokens=1), dialect, None)
                dialect.most_read = max(dialect.most_read, arrival.reply.input_tokens)
            if dialect.most_read <= window:
                dialect.shrink(window)
                raise Adapted

    async def _send(
        self, request: Request, call: Call, dialect: Dialect, watch: Watcher | None
    ) -> Arrival:
        async with self._ledger.reserving(call) as affordable:
            sent = replace(call, max_tokens=affordable)
            body = dialect.body_of(sent)
            tokens = await dialect.tokens.take(sent.prompt_tokens + affordable)
            try:
                arrival = await self._stream(request, call, body, dialect, watch)
            except Refusal as refusal:
                dialect.tokens.give_back(tokens)
                raise self._failure(refusal, sent, body, dialect) from None
        reply = arrival.reply
        if reply.finish in ("stop", "tool_calls") and reply.output_tokens == affordable:
            reply.finish = "length"  # some servers do not own up to it
        if affordable < call.max_tokens and _is_lost(request, reply):
            raise ModelError(LIMIT_REACHED)
        return arrival

    def _failure(self, refusal: Refusal, call: Call, body: Json, dialect: Dialect) -> Exception:
        self._account.raise_if_fatal(refusal)
        self._service.requests.lower_to(refusal.stated_limit("requests"))
        if has_picture(body) and not (refusal.is_transient or refusal.names_a_field):
            return ModelError(f"The model refused a picture: {self._account.reason(refusal)}.")
        if not refusal.is_bad_generation and dialect.learn(call, body, refusal):
            return Adapted()
        return self._account.error_for(refusal, dialect.model)

    async def _stream(
        self, request: Request, call: Call, body: Json, dialect: Dialect, watch: Watcher | None
    ) -> Arrival:
        connection, number, start = await self.connected(), next(self._numbers), monotonic()

        def show_thought(text: str) -> None:
            self.emit(ev.Thought(number, request.role, request.step, text))

        with Arrival(watch, show_thought, call.effort.limit) as arrival:
            reply = arrival.reply
            try:
                dialect.learn_plan(await connection.stream(body, request.role, arrival.receive))
            finally:
                if reply.size or reply.finish:
                    self._ledger.record(request, call.prompt_tokens, reply, monotonic() - start)
        return arrival

    def notice(self, text: str) -> None:
        """Tell of a downgrade, once."""
        if text not in self._noticed:
            self._noticed.add(text)
            self.emit(ev.Noticed(text))


def _is_lost(request: Request, reply: Reply) -> bool:
    """Text and tool calls that ran out of room can be continued, but nothing or JSON cannot."""
    return reply.finish == "length" and (reply.is_empty or bool(request.schema))


def _why_empty(reply: Reply) -> str:
    if reply.finish == "length":
        return "The model spent all the room that the server allows for a reply on thinking."
    if reply.finish == "content_filter":
        return "The provider's content filter withheld the model's reply."
    return "The model's replies were empty."
