"""Worker processes for native or unbounded work, so that it can be timed out and killed."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from functools import cached_property
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import TYPE_CHECKING, TypeVar

from scout_agent.errors import SourceError

if TYPE_CHECKING:
    from pebble import ProcessPool

T = TypeVar("T")
_STARTING = threading.Lock()


class _Worker(SpawnProcess):
    """Spawned, as forking a process with threads can hang."""

    def start(self) -> None:
        # A spawned process runs the main script again, which would start a user's mission anew.
        with _STARTING:
            main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = main


class _Spawner(SpawnContext):
    Process = _Worker


class Workers:
    def __init__(self, count: int = 2, warm: Callable[[], None] | None = None) -> None:
        self.count, self.warm = count, warm

    def start(self) -> None:
        """Optional: lets the workers load their libraries while the caller waits for others."""
        _ = self._pool.active

    @cached_property
    def _pool(self) -> "ProcessPool":
        from pebble import ProcessPool

        return ProcessPool(
            self.count, initializer=_settle, initargs=[self.warm], context=_Spawner()
        )

    async def run(self, seconds: float, function: Callable[..., T], *arguments: object) -> T:
        """Cancelling the call, or its running for longer than `seconds`, kills its worker."""
        from pebble import ProcessExpired

        try:
            result: T = await asyncio.wrap_future(
                self._pool.schedule(function, list(arguments), timeout=seconds)
            )
        except TimeoutError:
            raise SourceError(f"gave up after {seconds:g} s") from None
        except ProcessExpired:
            raise SourceError("the worker process died") from None
        return result

    def close(self) -> None:
        if "_pool" in vars(self):
            self._pool.stop()  # type: ignore[no-untyped-call]


def _settle(warm: Callable[[], None] | None) -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    if warm:
        warm()
