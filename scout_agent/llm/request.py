"""What a role asks of the model."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from scout_agent.llm.reply import Json

Reasoning = Literal["low", "medium"] | None
# Builds a prompt of at most that many tokens; it is called again if the window proves smaller.
PromptBuilder = Callable[[int], list[Json]]

BYTES_PER_TOKEN = 3.4  # on the safe side for English, Hindi and Chinese alike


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


def tokens_in(value: object) -> int:
    return int(len(json.dumps(value, ensure_ascii=False).encode()) / BYTES_PER_TOKEN)
