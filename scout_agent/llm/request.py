"""What a role asks of the model."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from scout_agent.llm.reply import Json

Reasoning = Literal["low", "medium"] | None
# Builds a prompt of at most that many tokens; it is called again if the window proves smaller.
PromptBuilder = Callable[[int], list[Json]]

BYTES_PER_TOKEN = 3.4  # on the safe side for English, Hindi and Chinese alike
PICTURE = re.compile(r'"url": "data:image/[^"]*"')
PICTURE_TOKENS = 2000  # of a page


@dataclass
class Request:
    role: str  # chooses the model, and is sent as X-Scout-Role
    messages: list[Json] | PromptBuilder
    reasoning: Reasoning = None
    step: int | None = None
    schema: Json | None = None
    tools: list[Json] | None = None

    def prompt(self, room: int) -> list[Json]:
        return self.messages(room) if callable(self.messages) else self.messages


def has_picture(value: object) -> bool:
    return bool(PICTURE.search(json.dumps(value)))


def tokens_in(value: object) -> int:
    text, pictures = PICTURE.subn("", json.dumps(value, ensure_ascii=False))
    return int(len(text.encode()) / BYTES_PER_TOKEN) + pictures * PICTURE_TOKENS


def text_in(messages: list[Json]) -> str:
    return "".join(m["content"] for m in messages if isinstance(m.get("content"), str))
