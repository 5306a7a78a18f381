"""A journal on its way to and from MongoDB, which gets cited passages and never whole pages."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

from scout_agent.errors import StorageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import MissionFolder, as_lines, fold, parse
from scout_agent.memory.local import save

LARGEST = 15_000_000  # a MongoDB document holds 16 MiB, the record included
DOWNLOADED = "downloaded"  # an empty file in the folder of a mission that started elsewhere


def pack(events: Iterable[ev.Event]) -> bytes:
    return zlib.compress(as_lines(_without_pages(events)))


def unpack(packed: bytes, id: str) -> list[ev.Event]:
    name = f"Mission {id} in MongoDB"
    try:
        events = parse(zlib.decompress(packed).splitlines(), name)
    except zlib.error:
        raise StorageError(f"{name} has no journal.", "Open it where it was run.") from None
    fold(events, name)  # refuses a journal that makes no sense
    return events


def extend(folder: MissionFolder, events: list[ev.Event]) -> bool:
    """Add the events that the folder lacks. False if its journal has gone its own way."""
    if not folder.journal.exists():
        save(folder.path / DOWNLOADED, b"")
        save(folder.journal, as_lines(events))
        return True
    own, _ = folder.read()
    if _without_pages(own[: len(events)]) != events[: len(own)]:
        return False
    if len(events) > len(own):
        save(folder.journal, as_lines(own + events[len(own) :]))
    return True


def _without_pages(events: Iterable[ev.Event]) -> list[ev.Event]:
    return [replace(e, detail="") if isinstance(e, ev.ToolReturned) else e for e in events]
