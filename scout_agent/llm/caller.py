"""One request to one model, put in new forms until the server takes it and the reply is sound."""

import asyncio
from dataclasses import replace
from functools import partial
from itertools import count
from time import monotonic

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.llm.account import Account
from scout_agent.llm.connection import Connection
from scout_agent.llm.dialect import Call, Dialect
from scout_agent.llm.ledger import LIMIT_REACHED, Ledger
from scout_agent.llm.refusal import Refusal
from scout_agent.llm.reply import Json, Reply
from scout_agent.llm.request import Request, has_picture
from scout_agent.llm.thinking import COSTLY
from scout_agent.llm.watching import Arrival, Watcher
from scout_agent.pacing import Service, Transient, in_thread
from scout_agent.settings import Settings

AT_ONCE, TRIES = 24, 5
MOST_FORMS = 12  # of one request, as the server's ways are learned
PADDING = " 1 2 3"  # a token at the least


class Adapted(Exception):
    """Scout has learned something from this attempt, and the next will differ."""


class ToolsRefused(ModelError):
    pass


class Shared:
    """What the models of one provider have in common."""

    def __init__(self, settings: Settings, emit: Emit, one_at_a_time: bool) -> None:
        rpm = settings.preset.rpm if settings.rpm is None else settings.rpm
        self.settings, self.emit = settings, emit
        self.service = Service("model", emit, 1 if one_at_a_time else AT_ONCE, rpm, TRIES)
        self.ledger, self.account = Ledger(settings.prices, emit), Account(settings)
        self.numbers = count(1)

    def open(self) -> None:
        self._connection = in_thread(Connection, self.settings)

    async def close(self) -> None:
        if not self._connection.cancel() and not self._connection.exception():
            await self._connection.result().close()

    async def connected(self) -> Connection:
        return await asyncio.shield(self._connection)


class Caller:
    def __init__(self, dialect: Dialect, shared: Shared) -> None:
        self.dialect, self._shared = dialect, shared
        self._account, self._ledger = shared.account, shared.ledger
        self._probing = asyncio.Lock()

    async def answer(self, request: Request, watch: Watcher | None) -> Reply:
        was_empty = False
        for _ in range(MOST_FORMS):
            try:
                reply = await self._call(request, watch)
            except Adapted:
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
        # Before its turn, or it would arrive later than the limiter thinks.
        await self._shared.connected()
        self._check_can_send(request)
        try:
            return await self._shared.service.call(partial(self._attempt, request, watch))
        except Transient as failure:
            raise self._account.gave_up(failure) from None

    def _check_can_send(self, request: Request) -> None:
        self._account.check()
        if request.tools and "tools" in self.dialect.refused:
            raise ToolsRefused("The server takes no tools.")

    async def _attempt(self, request: Request, watch: Watcher | None) -> Reply:
        # Again, since other calls have taught Scout things while this one waited.
        self._check_can_send(request)
        call = self.dialect.call_for(request)
        arrival = await self._send(request, call, watch)
        reply = arrival.reply
        if reply.finish in ("", "error") and not arrival.thought_too_long:
            raise Transient("its reply was cut off")
        self._account.answered(self.dialect.model)
        await self._check_was_read_whole(request, call, reply.input_tokens)
        arrival.report()
        self.dialect.thinking.learn(call.effort, reply.thinking_tokens)
        is_mendable = (
            _is_lost(request, reply) and self.dialect.call_for(request).effort != call.effort
        )
        if arrival.thought_too_long or is_mendable:
            raise Adapted
        return reply

    async def _check_was_read_whole(self, request: Request, call: Call, counted: int) -> None:
        """Ollama drops what does not fit and says nothing. Its count then cannot be made larger."""
        async with self._probing:
            if not (window := self.dialect.suspected_window(call, counted)):
                return
            if self.dialect.window > window:
                *earlier, last = call.body["messages"]
                padded = last | {"content": f"{last['content']}{PADDING * (window - counted + 64)}"}
                probe = replace(call, body=call.body | {"messages": [*earlier, padded]})
                arrival = await self._send(request, replace(probe, max_tokens=1), None)
                self.dialect.most_read = max(self.dialect.most_read, arrival.reply.input_tokens)
            if self.dialect.most_read <= window:
                self.dialect.shrink(window)
                raise Adapted

    async def _send(self, request: Request, call: Call, watch: Watcher | None) -> Arrival:
        async with self._ledger.reserving(call) as affordable:
            sent = replace(call, max_tokens=affordable)
            body = self.dialect.body_of(sent)
            tokens = await self.dialect.tokens.take(sent.prompt_tokens + affordable)
            try:
                arrival = await self._stream(request, call, body, watch)
            except Refusal as refusal:
                self.dialect.tokens.give_back(tokens)
                raise self._failure(refusal, sent, body) from None
        reply = arrival.reply
        if reply.finish in ("stop", "tool_calls") and reply.output_tokens == affordable:
            reply.finish = "length"  # some servers do not own up to it
        if affordable < call.max_tokens and _is_lost(request, reply):
            raise ModelError(LIMIT_REACHED)
        return arrival

    def _failure(self, refusal: Refusal, call: Call, body: Json) -> Exception:
        self._account.raise_if_fatal(refusal)
        self._shared.service.requests.lower_to(refusal.stated_limit("requests"))
        if has_picture(body) and not (refusal.is_transient or refusal.names_a_field):
            return ModelError(f"The model refused a picture: {self._account.reason(refusal)}.")
        if not refusal.is_bad_generation and self.dialect.learn(call, body, refusal):
            return Adapted()
        return self._account.error_for(refusal, self.dialect.model)

    async def _stream(
        self, request: Request, call: Call, body: Json, watch: Watcher | None
    ) -> Arrival:
        connection = await self._shared.connected()
        number, start = next(self._shared.numbers), monotonic()

        def show_thought(text: str) -> None:
            self._shared.emit(ev.Thought(number, request.role, request.step, text))

        with Arrival(watch, show_thought, call.effort.limit) as arrival:
            reply = arrival.reply
            try:
                headers = await connection.stream(body, request.role, arrival.receive)
            finally:
                arrival.report_thought()
                if reply.size or reply.finish:
                    self._ledger.record(request, call.prompt_tokens, reply, monotonic() - start)
        self.dialect.learn_plan(headers)
        return arrival


def _is_lost(request: Request, reply: Reply) -> bool:
    """Text and tool calls that ran out of room can be continued, but nothing or JSON cannot."""
    return reply.finish == "length" and (reply.is_empty or bool(request.schema))


def _why_empty(reply: Reply) -> str:
    if reply.finish == "length":
        return "The model spent all the room that the server allows for a reply on thinking."
    if reply.finish == "content_filter":
        return "The provider's content filter withheld the model's reply."
    return "The model's replies were empty."
