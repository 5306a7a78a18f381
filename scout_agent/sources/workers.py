"""Worker processes for native or unbounded work, so that it can be timed out and killed."""

import asyncio
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from scout_agent.errors import SourceError

if TYPE_CHECKING:
    from pebble import ProcessPool

T = TypeVar("T")


class Workers:
    def __init__(self, count: int = 2) -> None:
        self.count = count

    @cached_property
    def _pool(self) -> "ProcessPool":
        from pebble import ProcessPool

        context = multiprocessing.get_context("spawn")  # forking a process with threads can hang
        return ProcessPool(self.count, initializer=_settle, context=context)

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


def _settle() -> None:
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
