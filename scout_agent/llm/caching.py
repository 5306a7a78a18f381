"""Prompt caches that bill for writing: only what a later call will read is marked for them."""

import re
from uuid import uuid4

from scout_agent.llm.reply import Json
from scout_agent.settings import PROVIDERS, Provider

GPT_5_6_ON = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9])")


class Cache:
    def __init__(self, preset: Provider, model: str) -> None:
        self._fields: Json = {}
        self._mark: Json = {}
        self._openings: set[str] = set()
        if preset is PROVIDERS["openai"] and GPT_5_6_ON.match(model):
            self._fields = {"prompt_cache_options": {"mode": "explicit"}}
            self._mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        elif preset is PROVIDERS["openrouter"]:
            self._fields = {"session_id": uuid4().hex}  # keeps a mission on one upstream host
            if model.startswith("anthropic/"):
                self._mark = {"cache_control": {"type": "ephemeral"}}

    def marked(self, body: Json) -> Json:
        """An opening message that is sent a second time is likely to come again."""
        first, *rest = body["messages"]
        if self._mark and isinstance(text := first["content"], str):
            if text in self._openings:
                first = first | {"content": [{"type": "text", "text": text, **self._mark}]}
            self._openings.add(text)
        return body | self._fields | {"messages": [first, *rest]}
