"""A mission's folder: journal.jsonl, its lock, sources/N.txt and report.md."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic

from filelock import FileLock, Timeout

from scout_agent.errors import StorageError, UsageError
from scout_agent.files import write_atomically
from scout_agent.journal import events as ev
from scout_agent.journal.format1 import Upgrader
from scout_agent.journal.format2 import upgrade
from scout_agent.journal.state import AgentState

Emit = Callable[[ev.Event], None]


@dataclass(frozen=True)
class MissionFolder:
    path: Path

    @property
    def journal(self) -> Path:
        return self.path / "journal.jsonl"

    @property
    def report(self) -> Path:
        return self.path / "report.md"

    @property
    def stop_request(self) -> Path:
        """Another process asks for a stop by making this file."""
        return self.path / "stop"

    def source(self, number: int) -> Path:
        return self.path / "sources" / f"{number}.txt"

    def source_text(self, number: int) -> str | None:
        file = self.source(number)
        return file.read_bytes().decode() if file.exists() else None

    def lock(self) -> FileLock:
        return FileLock(self.path / "lock", mode=0o600, thread_local=False)

    def is_running(self) -> bool:
        try:
            # The short wait tells another reader's probe from a mission's hold.
            with self.lock().acquire(timeout=0.03, poll_interval=0.005):
                return False
        except Timeout:
            return True
        except OSError:  # a read-only home, where nothing can be running
            return False

    def read(self, offset: int = 0) -> tuple[list[ev.Event], int]:
        """The events from a byte offset, and the offset after them; a torn last line is left."""
        with self.journal.open("rb") as file:
            first = file.readline()
            file.seek(offset)
            whole, newline, _ = file.read().rpartition(b"\n")
        lines = whole.split(b"\n") if newline else []
        return parse(lines, str(self.journal), first), offset + len(whole + newline)

    def load(self) -> tuple[AgentState, list[ev.Event]]:
        # The lock is asked first: a mission that ends in between has its ending in the journal.
        running = self.is_running()
        events, _ = self.read()
        state = fold(events, str(self.journal))
        if state.status == "running" and not running:
            state.status = "interrupted"
        return state, events


def parse(lines: list[bytes], name: str, first: bytes = b"") -> list[ev.Event]:
    """`first` is the journal's first line, which names the format, if `lines` start later."""
    events: list[ev.Event] = []
    if not lines:
        return events
    try:
        found = json.loads(first or lines[0])["format"]
        if found > ev.FORMAT:
            message = f"{name} is in format {found}, and this Scout reads format {ev.FORMAT}."
            raise StorageError(message, "Upgrade Scout.")
        read = {1: Upgrader().upgrade, 2: upgrade}.get(found, ev.from_fields)
        for line in lines:
            events.append(read(json.loads(line)))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise StorageError(f"{name} is damaged at line {len(events) + 1}.") from None
    return events


def as_lines(events: Iterable[ev.Event]) -> bytes:
    return "".join(f"{ev.to_json(event)}\n" for event in events).encode(errors="replace")


def fold(events: list[ev.Event], name: str) -> AgentState:
    if not events or not isinstance(events[0], ev.MissionStarted):
        raise StorageError(f"{name} is damaged: it has no beginning.")
    try:
        return AgentState.fold(events)
    except KeyError:
        raise StorageError(f"{name} is damaged: a step's beginning is missing.") from None


class Journal:
    """The one writer of a mission's folder. If the disk fails, the mission goes on in memory."""

    def __init__(self, folder: MissionFolder) -> None:
        self.folder, self.state = folder, AgentState()
        self.events: list[ev.Event] = []
        self.listeners: list[Emit] = []
        self.failure: StorageError | None = None
        self._texts: dict[int, str] = {}
        self._lock = folder.lock()
        with self._surviving_disk_failure():
            folder.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.path.mkdir(mode=0o700, exist_ok=True)
            folder.source(0).parent.mkdir(mode=0o700, exist_ok=True)
            try:
                self._lock.acquire(timeout=0.3, poll_interval=0.01)
            except Timeout:
                hint = f'Follow it with "scout watch {folder.path.name}".'
                raise UsageError("That mission is running now.", hint) from None
            self._take_up()
        self._zero = monotonic() - self.state.usage.seconds

    def _take_up(self) -> None:
        self.folder.journal.touch(mode=0o600)
        self.folder.stop_request.unlink(missing_ok=True)
        self.events, _ = self.folder.read()
        if self.events:
            self.state = fold(self.events, str(self.folder.journal))
        # Written anew if it is in an earlier format, or ends in a torn line.
        if (lines := as_lines(self.events)) != self.folder.journal.read_bytes():
            write_atomically(self.folder.journal, lines)

    @property
    def seconds(self) -> float:
        return monotonic() - self._zero

    def emit(self, event: ev.Event) -> None:
        event = replace(event, at=round(self.seconds, 3))
        # Nothing is appended after a failure, which could leave a torn line in the middle.
        if not self.failure:
            with self._surviving_disk_failure(), self.folder.journal.open("ab") as file:
                file.write(as_lines([event]))
        self.events.append(event)
        self.state.apply(event)
        for listener in self.listeners:
            listener(event)

    @contextmanager
    def listening(self, listener: Emit) -> Iterator[None]:
        self.listeners.append(listener)
        try:
            yield
        finally:
            self.listeners.remove(listener)

    def enter(self, phase: ev.Phase) -> None:
        if phase != self.state.phase:
            self.emit(ev.PhaseEntered(phase))

    def notice(self, text: str, changes_answer: bool = False) -> None:
        """Tell the user once, however often it happens."""
        if all(notice.text != text for notice in self.state.notices):
            self.emit(ev.Noticed(text, changes_answer))

    def store_text(self, source: int, text: str) -> None:
        self._texts[source] = text
        self.write(self.folder.source(source), text)

    def text(self, source: int) -> str | None:
        if source not in self._texts and (stored := self.folder.source_text(source)):
            self._texts[source] = stored
        return self._texts.get(source)

    def write(self, file: Path, text: str) -> None:
        with self._surviving_disk_failure():
            # Replaced whole, so that a kill cannot leave a quote without its source.
            write_atomically(file, text.encode())

    def close(self) -> None:
        self._lock.release()

    @contextmanager
    def _surviving_disk_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"Cannot save the mission in {self.folder.path}: {error.strerror}."
            self.failure = StorageError(message, "Free some space, or set SCOUT_HOME.")
