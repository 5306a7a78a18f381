"""The missions of a thread run one at a time: in order on a machine, and by a lease across them."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from scout_agent.journal.files import MissionFolder
from scout_agent.memory import Memory
from scout_agent.pacing import in_thread

POLL_SECONDS = 0.1
RENEWAL_SECONDS = 4


class Place:
    """A mission's place in its thread's line, which it keeps for as long as it is running."""

    def __init__(self, memory: Memory, thread: str, id: str) -> None:
        self._memory, self._thread, self._id = memory, thread, id
        self._line = memory.missions / thread / "line"
        self._renewing: asyncio.Task[None] | None = None
        # The journal reports a disk that fails, and such a mission is seen by no other.
        with suppress(OSError):
            self._line.touch(mode=0o600)
            with self._line.open("a") as line:
                line.write(f"{id}\n")

    async def wait(self, tell: Callable[[str], None]) -> None:
        told = ""
        while reason := await in_thread(self._hindrance):
            if reason != told:
                tell(told := reason)
            await asyncio.sleep(POLL_SECONDS)
        self._renewing = asyncio.create_task(self._renew())

    def stop_renewing(self) -> None:
        if self._renewing:
            self._renewing.cancel()

    def leave(self) -> None:
        if self._renewing and self._memory.sharing:
            self._memory.sharing.release(self._thread, self._id)

    def _hindrance(self) -> str:
        for id in self._ahead():
            folder = MissionFolder(self._memory.missions / id)
            if folder.journal.exists() and folder.is_running():
                return f"mission {id} is still running"
        return "" if self._lease() else "another machine is taking a turn"

    def _ahead(self) -> list[str]:
        """A mission that was resumed has joined again, and its last place counts."""
        try:
            newest_first = list(dict.fromkeys(reversed(self._line.read_text().split())))
            return newest_first[newest_first.index(self._id) + 1 :]
        except (OSError, ValueError):
            return []

    def _lease(self) -> bool:
        sharing = self._memory.sharing
        if not (sharing and self._memory.record_state(self._thread).shared):
            return True
        return sharing.lease(self._thread, self._id)

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(RENEWAL_SECONDS)
            await in_thread(self._lease)
