"""A reply put together from stream chunks, whatever dialect the server speaks."""

from dataclasses import dataclass, field
from typing import Any

from scout_agent.llm.parsing import is_whole
from scout_agent.text.cleaning import clean

Json = dict[str, Any]
CHARACTERS_PER_TOKEN = 4  # for a stream that reports no usage
LONGEST_REPLY, MOST_CALLS = 1_000_000, 500
LOOP_SAMPLE, SHORTEST_LOOP, LOOP_REPEATS = 150, 2400, 11
THINK, END_THINK = "<think>", "</think>"
FINISH_SYNONYMS = {
    "max_tokens": "length",
    "model_length": "length",
    "refusal": "content_filter",
    "insufficient_system_resource": "error",
}


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""


@dataclass
class Reply:
    content: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    finish: str = ""  # the server's finish reason, or "loop"; empty while the reply arrives
    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    _reasoning_tokens: int = 0
    _reasoning: str = ""
    _by_index: dict[object, ToolCall] = field(default_factory=dict)

    @property
    def text(self) -> str:
        opening = self.content.lstrip()
        if opening.startswith(THINK):
            return opening.partition(END_THINK)[2].lstrip()
        return "" if THINK.startswith(opening) else self.content

    @property
    def reasoning(self) -> str:
        opening = self.content.lstrip()
        if opening.startswith(THINK):
            return self._reasoning + opening.removeprefix(THINK).partition(END_THINK)[0]
        return self._reasoning

    @property
    def is_empty(self) -> bool:
        return not (self.calls or self.text)

    @property
    def is_cut(self) -> bool:
        """Whether its end is missing: it ran out of room, looped, or met the provider's filter."""
        return self.finish in ("length", "loop", "content_filter")

    @property
    def whole_calls(self) -> list[ToolCall]:
        """The calls whose arguments have all arrived."""
        if not self.finish:
            return self.calls[:-1]
        if self.is_cut:
            return [call for call in self.calls if is_whole(call.arguments)]
        return self.calls

    @property
    def size(self) -> int:
        """Characters received."""
        return len(self.content) + len(self._reasoning) + sum(len(c.arguments) for c in self.calls)

    @property
    def thinking_tokens(self) -> int:
        """As the server counts them, or as streamed, or else what filled a cut reply unseen."""
        if known := self._reasoning_tokens or len(self.reasoning) // CHARACTERS_PER_TOKEN:
            return known
        return self.unseen_tokens if self.finish == "length" else 0

    @property
    def unseen_tokens(self) -> int:
        """Billed, and more than what arrived could take at the densest: two bytes a token."""
        arrived = "".join([self.content, self._reasoning, *(c.arguments for c in self.calls)])
        return max(self.output_tokens - len(arrived.encode()) // 2, 0)

    def end_if_looping(self) -> None:
        """A weak model can say one thing over and over: keep it once, and count the reply cut."""
        text = self.content
        period = len(text) - LOOP_SAMPLE - text.rfind(text[-LOOP_SAMPLE:], 0, -1)
        span = max(period * LOOP_REPEATS, SHORTEST_LOOP)
        # Only unbroken repetition counts: the rows of a sparse table differ in their names.
        if span + period > len(text) or text[-span:] != text[-span - period : -period]:
            return
        end = len(text) - span
        while end > period and text[end - 1] == text[end - 1 - period]:
            end -= 1
        self.output_tokens = self.size // CHARACTERS_PER_TOKEN
        self.content, self.finish = text[:end], "loop"

    def add(self, chunk: Any) -> None:
        """Raises ValueError for a chunk that is not shaped like one."""
        try:
            if usage := chunk.get("usage"):
                self._add_usage(usage)
            for choice in (chunk.get("choices") or [])[:1]:
                finish = str(choice.get("finish_reason") or self.finish).lower()
                self.finish = FINISH_SYNONYMS.get(finish, finish)
                self._add_delta(choice.get("delta") or {})
        except (AttributeError, TypeError, KeyError, OverflowError) as error:
            raise ValueError("not a chunk") from error
        if self.size > LONGEST_REPLY or len(self.calls) > MOST_CALLS:
            raise ValueError("an endless reply")

    def _add_usage(self, usage: Json) -> None:
        self.input_tokens = _count(usage, "prompt_tokens")
        self.cached_tokens = _count(usage.get("prompt_tokens_details"), "cached_tokens")
        self.cache_write_tokens = _count(usage.get("prompt_tokens_details"), "cache_write_tokens")
        completion = _count(usage, "completion_tokens")
        # Gemini counts its thinking in the total only.
        self.output_tokens = max(completion, _count(usage, "total_tokens") - self.input_tokens)
        self._reasoning_tokens = max(
            _count(usage, "reasoning_tokens"),
            _count(usage.get("completion_tokens_details"), "reasoning_tokens"),
            self.output_tokens - completion,
        )

    def _add_delta(self, delta: Json) -> None:
        self.content += clean(delta.get("content") or "")
        self._reasoning += clean(delta.get("reasoning_content") or delta.get("reasoning") or "")
        for piece in delta.get("tool_calls") or []:
            self._add_to_call(piece)

    def _add_to_call(self, piece: Json) -> None:
        function = piece.get("function") or {}
        name = clean(function.get("name") or "")
        call = self._call_for(piece, name)
        call.name = call.name or name
        call.arguments += clean(function.get("arguments") or "")

    def _call_for(self, piece: Json, name: str) -> ToolCall:
        """Servers leave out, repeat or blank both `index` and `id`, so neither is trusted alone."""
        given = clean(piece.get("id") or "")
        call = self._by_index.get(piece.get("index"))
        if call is None or _begins_another(call, name, given):
            is_usable = given and all(other.id != given for other in self.calls)
            call = ToolCall(given if is_usable else f"call_{len(self.calls)}")
            self._by_index[piece.get("index")] = call
            self.calls.append(call)
        return call


def _begins_another(call: ToolCall, name: str, given_id: str) -> bool:
    if not (name and call.name):
        return False
    if call.arguments:
        return call.arguments.rstrip().endswith("}")
    return (name, given_id) != (call.name, call.id)


def _count(usage: Json | None, name: str) -> int:
    return int((usage or {}).get(name) or 0)
