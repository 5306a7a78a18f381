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
        self._openings: list[object] = []
        if preset is PROVIDERS["openai"] and GPT_5_6_ON.match(model):
            self._fields = {"prompt_cache_options": {"mode": "explicit"}}
            self._mark = {"prompt_cache_breakpoint": {"mode": "explicit"}}
        elif preset is PROVIDERS["openrouter"]:
            self._fields = {"session_id": uuid4().hex}  # keeps a mission on one upstream host
            if model.startswith("anthropic/"):
                self._mark = {"cache_control": {"type": "ephemeral"}}

    def marked(self, body: Json) -> Json:
        """An opening that is sent a second time, and a conversation with tools, will come again."""
        messages = list(body["messages"])
        if self._mark:
            if messages[0] in self._openings:
                messages[0] = self._with_mark(messages[0])
            else:
                self._openings.append(messages[0])
            if "tools" in body:
                messages[-1] = self._with_mark(messages[-1])
        return body | self._fields | {"messages": messages}

    def _with_mark(self, message: Json) -> Json:
        if not isinstance(message.get("content"), str):
            return message
        return message | {"content": [{"type": "text", "text": message["content"], **self._mark}]}
