"""What a server takes for one model: begun from its preset, and learned from what it refuses."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from scout_agent.errors import TooLong
from scout_agent.journal.files import Emit
from scout_agent.llm.caching import Cache
from scout_agent.llm.parsing import strict
from scout_agent.llm.refusal import Refusal
from scout_agent.llm.reply import Json
from scout_agent.llm.request import Request, text_in, tokens_in
from scout_agent.llm.thinking import Effort, Thinking
from scout_agent.pacing import RateLimit
from scout_agent.settings import Settings

ToolMode = Literal["natively", "in JSON"] | None
REPLY_TOKENS = 4096  # the most that Sarvam's starter plan takes
SMALLEST_WINDOW, SMALLEST_REPLY = 2048, 256
TOO_LONG = re.compile(
    r"context[ _](window|size|length)|exceed_context|too many tokens"
    r"|(prompt|input).{0,20}too long|input token count"
)
STATED_WINDOW = re.compile(r"(?:n_ctx|context[ _](?:window|size|length))\D{1,16}(\d{4,7})")
NO_TOOLS = re.compile(r"(tool|function).{0,40}(support|require)|support.{0,20}(tool|function)")
ABOUT_TOOLS = re.compile(r"\b(tool|function)")
OPTIONAL_FIELDS = {"stream_options": "stream_options|include_usage", "temperature": "temperature"}
SCHEMA_IN_PROMPT = "\n\nReply with one JSON object and nothing else. Its schema:\n"


@dataclass(frozen=True)
class Call:
    """A request as it is sent."""

    body: Json  # less the limit on the reply
    effort: Effort
    prompt_tokens: int
    max_tokens: int


class Dialect:
    def __init__(
        self, settings: Settings, model: str, emit: Emit, notice: Callable[[str], None]
    ) -> None:
        self.model, self.preset, self.notice = model, settings.preset, notice
        self.thinking = Thinking(settings, model, notice)
        self._cache = Cache(self.preset, model)
        tpm = self.preset.tpm if settings.tpm is None else settings.tpm
        self.tokens = RateLimit("model", "tokens", tpm, emit)
        self.calls_tools: ToolMode = None
        self.refused: set[str] = set()  # fields and JSON modes
        self._tpm_is_assumed = bool(self.preset.tpm) and settings.tpm is None
        self._context = settings.context_tokens or self.preset.context
        self._longest_reply = settings.max_tokens or REPLY_TOKENS
        self._output_cap = settings.max_tokens or self._context  # thinking included
        self._max_tokens_field = self.preset.max_tokens_field
        self.most_read = 0  # the longest prompt that the server has counted

    @property
    def window(self) -> int:
        """The tokens of one request and its reply; a minute's tokens must hold them too."""
        return min(self._context, self.tokens.limit or self._context)

    def prompt_room(self, effort: Effort) -> int:
        reply = min(self._longest_reply, self.window // 4) + min(effort.room, self.window // 4)
        return self.window - min(reply, self._output_cap)

    def call_for(self, request: Request) -> Call:
        """Raises TooLong if the prompt cannot be built to fit."""
        effort = self.thinking.effort(request.reasoning, bool(request.tools))
        body: Json = {
            "model": self.model,
            "stream": True,
            "stream_options": {"include_usage": True},
            **effort.fields,
        }
        if self.preset.takes_temperature:
            body["temperature"] = 0.2
        if request.tools:
            body["tools"] = request.tools
        schema_text = self._ask_for_json(body, request)
        tools = tokens_in(request.tools or [])
        body["messages"] = self._messages(request, schema_text, self.prompt_room(effort) - tools)
        prompt_tokens = tokens_in(body["messages"]) + tools
        wanted = min(self._longest_reply, self.window // 4) + effort.room
        max_tokens = min(wanted, self._output_cap, self.window - prompt_tokens)
        if not effort.room:
            effort = replace(effort, limit=min(effort.limit, max_tokens // 2))
        for name in self.refused & OPTIONAL_FIELDS.keys():
            body.pop(name, None)
        return Call(body, effort, prompt_tokens, max_tokens)

    def body_of(self, call: Call) -> Json:
        body = call.body | {self._max_tokens_field: call.max_tokens}
        return body if "cache" in self.refused else self._cache.marked(body)

    def _ask_for_json(self, body: Json, request: Request) -> str:
        """Sets the best JSON mode; returns what the prompt must say for lack of a better one."""
        if not request.schema:
            return ""
        modes = [mode for mode in self.preset.json_modes if mode not in self.refused]
        if "json_schema" in modes:
            named: Json = {"name": request.role, "schema": request.schema}
            if self.preset.strict_schemas:
                named |= {"schema": strict(request.schema), "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
            return ""
        if modes:
            body["response_format"] = {"type": "json_object"}
        return SCHEMA_IN_PROMPT + json.dumps(request.schema, ensure_ascii=False)

    def _messages(self, request: Request, addition: str, room: int) -> list[Json]:
        offered = room - tokens_in(addition)
        for _ in range(3):  # a builder's count may fall a little short of this one
            messages = [dict(message) for message in request.prompt(offered)]
            if addition:
                messages[0]["content"] += addition
            size = tokens_in(messages)
            if size <= room:
                return messages
            offered -= size - room + room // 50
        raise TooLong(
            f"A prompt of about {size:,} tokens does not fit the model's room of {room:,}.",
            "If the model takes more, set SCOUT_CONTEXT_TOKENS.",
        )

    def learn(self, call: Call, sent: Json, refusal: Refusal) -> bool:
        """Adapt to the server's complaint; False if there is nothing to change."""
        complaint, used = refusal.complaint, call.prompt_tokens + call.max_tokens
        if cap := refusal.stated_limit("output tokens"):
            return cap < call.max_tokens and self._cap_output(cap)
        if tpm := refusal.stated_limit("tokens"):
            return self._learn_tpm(tpm, used, refusal.status)
        if refusal.status not in (400, 404, 413, 422, 500):
            return False
        if refusal.status == 413 or TOO_LONG.search(complaint):
            return self._learn_window(used, complaint)
        if "max_completion_tokens" in complaint and "max_tokens" in sent:
            self._max_tokens_field = "max_completion_tokens"
            return True
        if re.search("max_(completion_)?tokens|output length|subscription tier", complaint):
            numbers = map(int, re.findall(r"\b\d{3,6}\b", refusal.cause))
            lower = [n for n in numbers if SMALLEST_REPLY <= n < call.max_tokens]
            return self._cap_output(max(lower, default=call.max_tokens // 2))
        return self._learn_reasoning(call, refusal) or self._learn_field(sent, refusal)

    def _learn_window(self, used: int, complaint: str) -> bool:
        stated = STATED_WINDOW.search(complaint)
        self.shrink(int(stated[1]) if stated and int(stated[1]) < used else used * 3 // 4)
        return used > SMALLEST_WINDOW

    def _learn_tpm(self, tpm: int, used: int, status: int) -> bool:
        """A 429 is mended by waiting, but a request too large for any minute must shrink."""
        if self.tokens.lower_to(tpm):
            self.notice(f"The account allows {tpm:,} tokens a minute, so calls are paced to that.")
        if used > tpm:
            return True
        # Refused although it fits: the server counts more tokens than Scout does.
        return status == 413 and self._learn_window(used, "")

    def _cap_output(self, cap: int) -> bool:
        if cap < SMALLEST_REPLY:
            return False
        self._output_cap = min(self._output_cap, cap)
        self.notice(f"The server allows shorter replies than Scout asked for ({self.model}).")
        return True

    def _learn_reasoning(self, call: Call, refusal: Refusal) -> bool:
        complaint = refusal.complaint.replace(self.model.lower(), "")
        is_guess = call.effort.fields in self.preset.reasoning_off[1:] and refusal.status == 400
        if not (is_guess or re.search("reasoning|think", complaint)):
            return False
        if call.effort.is_asked:
            self.notice(f"The server refused a request for reasoning ({self.model}).")
        with_tools = "tools" in call.body
        self.thinking.refuse(call.effort, with_tools and bool(ABOUT_TOOLS.search(complaint)))
        return self.thinking.effort(None, with_tools).fields != call.effort.fields

    def _learn_field(self, body: Json, refusal: Refusal) -> bool:
        for name, signs in OPTIONAL_FIELDS.items():
            if name in body and re.search(signs, refusal.complaint):
                self.refused.add(name)
                return True
        if re.search("prompt_cache|cache_control", refusal.complaint):
            self.refused.add("cache")
            return True
        if "response_format" in body and re.search("format|json|schema|grammar", refusal.complaint):
            self.refused.add(body["response_format"]["type"])
            self.notice(f"The server refused a JSON mode, so the prompt asks ({self.model}).")
            return True
        if "tools" in body and self._takes_no_tools(refusal):
            self.refused.add("tools")
            return True
        return False

    def _takes_no_tools(self, refusal: Refusal) -> bool:
        if self.calls_tools == "natively":
            return False
        # Servers of one's own refuse tools in too many ways to list.
        is_suspect = refusal.status == 400 and not self.preset.key_variable
        return is_suspect or bool(NO_TOOLS.search(refusal.complaint))

    def learn_plan(self, headers: Mapping[str, str]) -> None:
        """A preset assumes the smallest plan's tokens a minute, until the server says otherwise."""
        stated = headers.get("x-ratelimit-limit-tokens", "")
        if self._tpm_is_assumed and stated.isdecimal():
            self.tokens.limit = max(int(stated), SMALLEST_WINDOW)

    def suspected_window(self, call: Call, counted: int) -> int:
        """The window to which a server of one's own may have cut this prompt in silence, or 0."""
        self.most_read = max(self.most_read, counted)
        window = 1 << (counted - 1).bit_length()
        if self.preset.key_variable or not self.most_read <= window <= call.prompt_tokens:
            return 0
        # A count right at a power of two is suspect sooner than one that could be a real count.
        fewest = len(text_in(call.body["messages"])) / (4.6 if window - counted < 64 else 7)
        return window if SMALLEST_WINDOW / 2 < counted < fewest else 0

    def shrink(self, window: int) -> None:
        self._context = min(self._context, max(window, SMALLEST_WINDOW))
        self.notice(
            f"The server reads less at once than Scout assumed ({self.model}), so prompts are"
            " built smaller. If it is yours, raise its context (OLLAMA_CONTEXT_LENGTH for Ollama)."
        )
