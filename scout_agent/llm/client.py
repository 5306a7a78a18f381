"""The model client: always streaming, retried in view, and accounted for."""

import asyncio
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from time import monotonic
from typing import TYPE_CHECKING, Literal, Self, TypeVar

from pydantic import ValidationError

from scout_agent.errors import ModelError, TooLong, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.llm.continuation import joined, request_for_rest
from scout_agent.llm.dialect import Dialect
from scout_agent.llm.parsing import Shape, parse, schema_of
from scout_agent.llm.reply import Json, Reply
from scout_agent.llm.request import Request, tokens_in
from scout_agent.pacing import Service, Transient, in_thread, retry_after
from scout_agent.settings import Settings
from scout_agent.text.cleaning import clean

if TYPE_CHECKING:
    from openai import APIError, AsyncOpenAI

S = TypeVar("S", bound=Shape)
Watcher = Callable[[Reply], None]  # given the reply so far; a retry starts it again from nothing
PULSE = 0.1  # seconds between two reports of a growing reply
USUAL_REPLY_TOKENS = 700


class Adapted(Exception):
    """The server refused something that Scout has now learned to leave out."""


class ToolsRefused(ModelError):
    pass


class Model:
    def __init__(self, settings: Settings, emit: Emit) -> None:
        settings.require_model()
        self.settings, self.emit, self.dialect = settings, emit, Dialect(settings)
        self.allowance = float("inf")  # no call starts that would take the spending past this
        self.calls_tools: Literal["natively", "in JSON"] | None = None
        self.judges_well = True
        rpm = settings.preset.rpm if settings.rpm is None else settings.rpm
        self._service = Service("model", emit, at_once=24, rpm=rpm, tries=5)
        self._numbers = count(1)
        self._committed = 0.0
        self._answered = False
        self._given_up = 0
        self._fatal: ModelError | None = None

    async def __aenter__(self) -> Self:
        self._sdk = in_thread(self._connect)
        return self

    async def __aexit__(self, *_: object) -> None:
        if not self._sdk.cancel() and not self._sdk.exception():
            await self._sdk.result().close()

    async def connected(self) -> "AsyncOpenAI":
        return await asyncio.shield(self._sdk)

    def _connect(self) -> "AsyncOpenAI":
        from openai import AsyncOpenAI, omit

        key = self.settings.model_key.get_secret_value() or "none"
        headers: Json = {}
        if not self.settings.endpoint.startswith("https://api.openai.com/"):
            # The SDK would send these OPENAI_* variables to any host.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
            names = [line.partition(":")[0].strip() for line in custom]
            names = [name for name in names if name.lower() != "authorization"]
            headers = dict.fromkeys([*names, "OpenAI-Organization", "OpenAI-Project"], omit)
        return AsyncOpenAI(
            api_key=key,
            base_url=self.settings.endpoint,
            max_retries=0,
            timeout=self.settings.chunk_timeout,
            default_headers=headers | {"Authorization": f"Bearer {key}"},
        )

    def room(self, role: str) -> int:
        """The tokens that this role's prompt may take, as far as is known."""
        return self.dialect.window - self.dialect.reply_room

    async def ask(self, request: Request, watch: Watcher | None = None) -> Reply:
        """A reply with text or tool calls in it, or else ModelError."""
        reply = await self._ask_once(request, watch)
        if request.schema or request.tools:
            return reply
        for _ in range(3):
            if reply.finish != "length":
                break
            written = reply.text

            def watch_whole(rest: Reply, written: str = written) -> None:
                if watch:
                    watch(Reply(joined(written, rest.text, bool(rest.finish))))

            try:
                rest = await self._ask_once(request_for_rest(request, written), watch_whole)
            except ModelError:
                break
            reply = Reply(joined(written, rest.text), finish=rest.finish)
        return reply

    async def _ask_once(self, request: Request, watch: Watcher | None) -> Reply:
        for attempt in (request, replace(request, reasoning=None)):
            reply = await self._paid_for(attempt, watch)
            if reply.text.strip() or reply.calls:
                return reply
        raise ModelError("The model's replies were empty.")

    async def ask_for(self, shape: type[S], request: Request) -> S:
        for effort in (request.reasoning, None):
            reply = await self.ask(replace(request, schema=schema_of(shape), reasoning=effort))
            if reply.is_cut:
                raise TooLong("The model's reply was cut off.")
            try:
                return shape.model_validate(parse(reply.text))
            except ValidationError:
                continue
        raise ModelError("The model did not reply with the JSON that was asked for.")

    async def _paid_for(self, request: Request, watch: Watcher | None) -> Reply:
        if self._fatal:
            raise self._fatal
        await self.connected()
        estimate = self._price(
            tokens_in([request.prompt(self.room(request.role)), request.tools]),
            0,
            USUAL_REPLY_TOKENS,
        )
        if self._committed + estimate > self.allowance:
            raise ModelError("The cost limit was reached.")
        self._committed += estimate
        try:
            for _ in range(8):
                try:
                    return await self._service.call(lambda: self._attempt(request, watch))
                except Adapted:
                    if request.tools and "tools" in self.dialect.refused:
                        raise ToolsRefused("The server takes no tools.") from None
            raise ModelError("The server refused every form of the request.")
        except Transient as failure:
            error = ModelError(f"The model failed: {failure.reason}.")
            self._given_up += 1
            self._fatal = error if self._given_up > 1 or not self._answered else None
            raise error from None
        finally:
            self._committed -= estimate

    async def _attempt(self, request: Request, watch: Watcher | None) -> Reply:
        sdk = await self.connected()
        import openai

        body, reply, start = self.dialect.body(request), Reply(), monotonic()
        try:
            async with asyncio.timeout(self.settings.call_timeout):
                await self._stream(sdk, body, reply, request, watch)
        except openai.APIStatusError as error:
            raise self._refusal(error, error.status_code, error.response.headers, body) from None
        except (openai.APITimeoutError, TimeoutError):
            raise Transient("it timed out") from None
        except openai.APIConnectionError:
            raise Transient(f"no connection to {sdk.base_url.netloc.decode()}") from None
        except openai.APIError as error:
            # An error inside a stream that began with 200; some carry a status as their code.
            status = int(code) if (code := str(error.code)).isdecimal() else 502
            raise self._refusal(error, status, {}, body) from None
        except (ValueError, RecursionError):
            raise Transient("its reply was garbled") from None
        finally:
            if reply.size or reply.finish:
                self._account(request, body, reply, monotonic() - start)
        if reply.finish in ("", "error"):
            raise Transient("its reply was cut off")
        self._answered, self._given_up = True, 0
        window = self.dialect.window
        if self.dialect.was_truncated(body, reply.input_tokens):
            if self.dialect.window < window:
                advice = "Raise its context length (OLLAMA_CONTEXT_LENGTH for Ollama)."
                self.emit(
                    ev.Noticed(f"The server reads only {self.dialect.window} tokens. {advice}")
                )
            raise Adapted
        return reply

    async def _stream(
        self, sdk: "AsyncOpenAI", body: Json, reply: Reply, request: Request, watch: Watcher | None
    ) -> None:
        from openai import AsyncStream

        loop, number, told = asyncio.get_running_loop(), next(self._numbers), 0
        pulse: asyncio.TimerHandle | None = None

        def report() -> None:
            nonlocal told, pulse
            if thought := reply.reasoning[told:]:
                self.emit(ev.Thought(number, request.role, request.step, thought))
            if watch:
                watch(reply)
            told, pulse = told + len(thought), None

        report()
        # Plain dictionaries: the SDK's typed chunks cost more time than all else in a call.
        plain = AsyncStream[object]
        stream = await sdk.post(
            "/chat/completions",
            body=body,
            cast_to=object,
            stream=True,
            stream_cls=plain,
            options={"headers": {"X-Scout-Role": request.role}},
        )
        try:
            # The SDK's own time-out is reset by keep-alive comments; this one only by chunks.
            async with stream, asyncio.timeout(self.settings.chunk_timeout) as silence:
                async for chunk in stream:
                    silence.reschedule(loop.time() + self.settings.chunk_timeout)
                    reply.add(chunk)
                    if not pulse and reply.end_if_looping():
                        break
                    pulse = pulse or loop.call_later(PULSE, report)
        finally:
            if pulse:
                pulse.cancel()
        report()

    def _refusal(
        self, error: "APIError", status: int, headers: Mapping[str, str], body: Json
    ) -> Exception:
        whole = str(error.body)
        said = error.body.get("message") if isinstance(error.body, dict) else None
        reason = f"HTTP {status}, {self._quoted(str(said or whole))}"
        if status == 402 or "insufficient_quota" in whole:
            self._fatal = ModelError("The model account is out of credit.")
            return self._fatal
        forbidden = status == 403 and not (self._answered or re.search("moderat|flagged", whole))
        if status == 401 or "invalid_api_key" in whole or forbidden:
            own = "" if self.settings.base_url else self.settings.preset.key_variable
            hint = f"Check {own or 'SCOUT_API_KEY'}, or pass --no-model for a digest of quotes."
            self._fatal = ModelError("The model key was refused.")
            return self._fatal if self._answered else UsageError(self._fatal.message, hint)
        suspect_tools = status == 400 and self.calls_tools != "natively"
        if status in (400, 404, 413, 422, 500) and self.dialect.learn(body, whole, suspect_tools):
            return Adapted()
        if status in (408, 409, 429) or status >= 500:
            asked = retry_after(headers)
            return Transient(reason, asked if asked is not None or status != 429 else 15)
        if not self._answered:
            hint = "Check the model's name (SCOUT_MODEL) and address (SCOUT_BASE_URL),"
            hint += " which most often ends in /v1."
            return UsageError(f"The server refused the request: {reason}.", hint)
        return ModelError(f"The server refused a request: {reason}.")

    def _quoted(self, text: str) -> str:
        return " ".join(clean(self.settings.redact(text)).split())[:200].rstrip(".")

    def _account(self, request: Request, body: Json, reply: Reply, seconds: float) -> None:
        """A stream that broke off reports no usage and is billed all the same."""
        sent = reply.input_tokens or tokens_in(body["messages"])
        received = reply.output_tokens or reply.size // 4
        cost = self._price(sent, reply.cached_tokens, received)
        self._committed += cost
        self.emit(
            ev.ModelCalled(request.role, request.step, sent, received, cost, round(seconds, 2))
        )

    def _price(self, sent: int, cached: int, received: int) -> float:
        counts = (sent - cached, cached, received)
        return sum(n * price for n, price in zip(counts, self.settings.prices, strict=True)) / 1e6
