"""Worker processes for native or unbounded work, so that it can be timed out and killed."""

import asyncio
import faulthandler
import gc
import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar

from scout_agent.errors import SourceError

if TYPE_CHECKING:
    from pebble import ProcessPool

T = TypeVar("T")
_STARTING = threading.Lock()


class Workers:
    def __init__(self, count: int = 2, warm: Callable[[], None] | None = None) -> None:
        self.count, self.warm = count, warm
        self._pool: ProcessPool | None = None
        self._spawner = _Spawner()

    def start(self) -> "ProcessPool":
        """Calling this early lets the workers load their libraries during some other wait."""
        from pebble import ProcessPool

        # The death of an idle worker breaks the whole pool, so a broken one is replaced.
        while not (self._pool and self._pool.active):
            self.close()
            self._pool = ProcessPool(self.count, 0, _settle, [self.warm], self._spawner)
        return self._pool

    async def run(self, seconds: float, function: Callable[..., T], *arguments: object) -> T:
        """Cancelling the call, or its running for longer than `seconds`, kills its worker."""
        from pebble import ProcessExpired

        job = self.start().schedule(_work, [seconds, function, *arguments], timeout=seconds)
        try:
            result: T = await asyncio.wrap_future(job)
        except TimeoutError:
            raise SourceError(f"gave up after {seconds:g} s") from None
        except (ProcessExpired, BrokenExecutor):
            raise SourceError("the worker process died") from None
        return result

    def close(self) -> None:
        if pool := self._pool:
            self._pool = None
            pool.stop()  # type: ignore[no-untyped-call]
            for process in self._spawner.started:
                process.kill()
            threading.Thread(target=pool.join, daemon=True).start()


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
    def __init__(self) -> None:
        self._made: list[_Worker] = []

    @property
    def started(self) -> list[_Worker]:
        return [process for process in self._made if process.pid]

    def Process(self, *arguments: Any, **options: Any) -> _Worker:  # type: ignore[override]
        self._made.append(_Worker(*arguments, **options))
        return self._made[-1]


def _settle(warm: Callable[[], None] | None) -> None:
    warnings.simplefilter("ignore")
    gc.set_threshold(50_000)
    if sys.platform != "win32":
        os.nice(5)  # the mission and the screen come first
    # The terminal's signals are the parent's to act on.
    for name in ("SIGINT", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    if warm:
        warm()


def _work(seconds: float, function: Callable[..., T], *arguments: object) -> T:
    """This watchdog needs no GIL, so it ends a stuck worker even if the parent was killed."""
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        faulthandler.dump_traceback_later(seconds + 2, exit=True, file=nowhere)
        try:
            return function(*arguments)
        finally:
            faulthandler.cancel_dump_traceback_later()
