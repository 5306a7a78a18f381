"""Keys act one after another, even when a slow line delivers them in a burst.

Left to itself, Textual aims every key of a burst at whatever had the focus when the burst began,
and runs their bindings only afterwards.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from time import monotonic

from textual import events
from textual.app import App

# A screen that is never idle must still get its keys. Seconds alone could all pass while a busy
# machine holds the process still, so the event loop must have had its turns as well.
LONGEST_WAIT, MOST_TURNS = 0.25, 20


class Keyboard:
    def __init__(self, app: App[None], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self.waiting: deque[events.Key | events.Paste] = deque()
        self._busy_since, self._turns = 0.0, 0

    def take(self, event: events.Key | events.Paste) -> None:
        self.waiting.append(event)
        if len(self.waiting) == 1:
            self._app.call_later(self._next)

    async def _next(self) -> None:
        """It goes to the back of the app's queue each time, behind what the last key set off."""
        if not self._app.screen_stack or self._app.return_code is not None:
            self.waiting.clear()
            return
        if self._is_ready():
            await self._act(self.waiting.popleft())
            self._busy_since, self._turns = monotonic(), 0
        else:
            self._turns += 1
            await asyncio.sleep(0)
        if self.waiting:
            self._app.call_later(self._next)

    def _is_ready(self) -> bool:
        screen = self._app.screen
        if not screen.is_mounted:
            self._busy_since, self._turns = monotonic(), 0
            return False
        if self._turns > MOST_TURNS and monotonic() - self._busy_since > LONGEST_WAIT:
            return True
        nodes = (screen.focused or screen).ancestors_with_self
        return not any(node.message_queue_size for node in nodes)

    async def _act(self, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Key) and self._app.app_focus:
            active = self._app.screen.active_bindings.get(event.key)
            if active and await self._app.run_action(active.binding.action, active.node):
                return
        await self._deliver(event)
