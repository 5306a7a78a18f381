"""The open library, for the commands on stored missions."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from scout_tui.cli.output import load_settings, say

if TYPE_CHECKING:
    from scout_agent.library import Library


@contextmanager
def open_library() -> Iterator["Library"]:
    from scout_agent.library import Library

    library = Library(load_settings())
    try:
        yield library
    finally:
        for notice in library.memory.take_warnings():
            say(notice)
        library.close()
