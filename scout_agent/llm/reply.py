"""A reply put together from stream chunks, whatever dialect the server speaks."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from scout_agent.llm.parsing import is_whole, parse
from scout_agent.text.cleaning import clean

Json = dict[str, Any]
LONGEST_REPLY, MOST_CALLS = 400_000, 500
LOOP_SAMPLE, SHORTEST_LOOP, LOOP_REPEATS = 150, 2400, 11
THINKING = re.compile(r"\s*<think>(.*?)(?:</think>\s*|\Z)", re.DOTALL)


@dataclass
class ToolCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Json = field(default_factory=dict)  # such as Gemini's signature, which must go back

    @property
    def mended_arguments(self) -> str:
        """Some servers refuse a history that holds broken JSON, even their own."""
        return json.dumps(parse(self.arguments) or {}, ensure_ascii=False)


@dataclass
class Reply:
    content: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    finish: str = ""
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    _reasoning: str = ""
    _details: list[Json] = field(default_factory=list)
    _by_index: dict[object, ToolCall] = field(default_factory=dict)

    @property
    def text(self) -> str:
        if thinking := THINKING.match(self.content):
            return self.content[thinking.end() :]
        undecided = "<think>".startswith(self.content.lstrip())
        return "" if undecided else self.content

    @property
    def reasoning(self) -> str:
        thinking = THINKING.match(self.content)
        return self._reasoning + (thinking[1] if thinking else "")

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
        return sum(map(len, (self.content, self._reasoning, *(c.arguments for c in self.calls))))

    def end_if_looping(self) -> bool:
        """A weak model can say one thing over and over: keep it once, and count the reply cut."""
        text = self.content
        period = len(text) - LOOP_SAMPLE - text.rfind(text[-LOOP_SAMPLE:], 0, -1)
        span = max(period * LOOP_REPEATS, SHORTEST_LOOP)
        # Only unbroken repetition counts: the rows of a sparse table differ in their names.
        if span + period > len(text) or text[-span:] != text[-span - period : -period]:
            return False
        end = len(text) - span
        while end > period and text[end - 1] == text[end - 1 - period]:
            end -= 1
        self.content, self.finish = text[:end], "loop"
        return True

    def add(self, chunk: Any) -> None:
        """Raises ValueError for a chunk that is not shaped like one."""
        try:
            if usage := chunk.get("usage"):
                self.input_tokens = int(usage.get("prompt_tokens") or 0)
                self.output_tokens = int(usage.get("completion_tokens") or 0)
                details = usage.get("prompt_tokens_details") or {}
                self.cached_tokens = int(details.get("cached_tokens") or 0)
            for choice in (chunk.get("choices") or [])[:1]:
                self.finish = str(choice.get("finish_reason") or self.finish)
                self._add_delta(choice.get("delta") or {})
        except (AttributeError, TypeError, KeyError, OverflowError) as error:
            raise ValueError("not a chunk") from error
        if self.size > LONGEST_REPLY or len(self.calls) > MOST_CALLS:
            raise ValueError("an endless reply")

    def _add_delta(self, delta: Json) -> None:
        self.content += clean(delta.get("content") or "")
        self._reasoning += clean(delta.get("reasoning_content") or delta.get("reasoning") or "")
        self._details += delta.get("reasoning_details") or []
        for piece in delta.get("tool_calls") or []:
            function = piece.get("function") or {}
            call = self._call_for(piece, function.get("name") or "")
            call.name = call.name or clean(function.get("name") or "")
            call.arguments += clean(function.get("arguments") or "")
            known = ("index", "id", "type", "function")
            call.extra |= {k: v for k, v in piece.items() if k not in known and v is not None}

    def _call_for(self, piece: Json, name: str) -> ToolCall:
        """Servers leave out, repeat or blank both `index` and `id`, so neither is trusted alone."""
        given = clean(piece.get("id") or "")
        call = self._by_index.get(piece.get("index"))
        whole = call is not None and (not call.arguments or call.arguments.rstrip().endswith("}"))
        named_anew = call is not None and name and call.name and whole
        if call is None or (
            named_anew and (call.arguments or (name, given) != (call.name, call.id))
        ):
            taken = not given or any(other.id == given for other in self.calls)
            call = ToolCall(f"call_{len(self.calls)}" if taken else given)
            self._by_index[piece.get("index")] = call
            self.calls.append(call)
        return call

    def message(self) -> Json:
        """This reply as the history's assistant turn."""
        message: Json = {"role": "assistant", "content": self.text.strip() or None}
        if self.calls:
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.mended_arguments},
                    **call.extra,
                }
                for call in self.calls
            ]
        return message | ({"reasoning_details": self._details} if self._details else {})
