"""A journal on its way to and from MongoDB, which gets cited passages and never whole pages."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

from scout_agent.errors import StorageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import MissionFolder, fold, parse
from scout_agent.memory.local import write_whole

LARGEST = 15_000_000  # a MongoDB document holds 16 MiB, the record included


def _without_pages(events: Iterable[ev.Event]) -> list[ev.Event]:
    return [replace(e, detail="") if isinstance(e, ev.ToolReturned) else e for e in events]


def _lines(events: Iterable[ev.Event]) -> bytes:
    return "".join(f"{ev.to_json(event)}\n" for event in events).encode(errors="replace")


def pack(events: Iterable[ev.Event]) -> bytes:
    """Empty if the journal is too large to share."""
    packed = zlib.compress(_lines(_without_pages(events)))
    return packed if len(packed) <= LARGEST else b""


def unpack(packed: bytes, folder: MissionFolder) -> None:
    """Add what the folder lacks. A journal that has gone its own way here is left as it is."""
    name = f"Mission {folder.path.name} in MongoDB"
    try:
        events = parse(zlib.decompress(packed).splitlines(), name)
    except zlib.error:
        raise StorageError(f"{name} has no journal.", "Open it where it was run.") from None
    fold(events, name)
    own = folder.read()[0] if folder.journal.exists() else []
    if _without_pages(own) != events[: len(own)]:
        return
    write_whole(folder.journal, _lines(own + events[len(own) :]))
