"""A reply as it arrives: shown at a steady pulse, and stopped if it loops or only thinks."""

import asyncio
from collections.abc import Callable
from typing import Self

from scout_agent.llm.reply import Reply

Watcher = Callable[[Reply], None]  # given the reply so far; a retry starts it again from nothing
PULSE = 0.1  # seconds between two reports of a growing reply
LOOP_CHECK = 500  # characters between two looks for a loop


class Arrival:
    def __init__(
        self, watch: Watcher | None, show_thought: Callable[[str], None], thinking_limit: float
    ) -> None:
        self.reply = Reply()
        self.thought_too_long = False
        self._watch, self._show_thought, self._thinking_limit = watch, show_thought, thinking_limit
        self._thought_shown = self._checked_for_loop = 0
        self._pulse: asyncio.TimerHandle | None = None

    def __enter__(self) -> Self:
        self.report()
        return self

    def __exit__(self, *_: object) -> None:
        if self._pulse:
            self._pulse.cancel()

    def receive(self, chunk: object) -> bool:
        """Returns whether the rest is worth waiting for."""
        reply = self.reply
        reply.add(chunk)
        if reply.is_empty and not reply.finish:
            self.thought_too_long = reply.thinking_tokens > self._thinking_limit
        if len(reply.content) >= self._checked_for_loop + LOOP_CHECK:
            self._checked_for_loop = len(reply.content)
            reply.end_if_looping()
        if not self._pulse:
            self._pulse = asyncio.get_running_loop().call_later(PULSE, self._beat)
        return not self.thought_too_long and reply.finish != "loop"

    def report_thought(self) -> None:
        if thought := self.reply.reasoning[self._thought_shown :]:
            self._thought_shown += len(thought)
            self._show_thought(thought)

    def report(self) -> None:
        self.report_thought()
        if self._watch:
            self._watch(self.reply)

    def _beat(self) -> None:
        self._pulse = None
        if not self.reply.finish:  # a finished reply is shown once it is known to be sound
            self.report()
