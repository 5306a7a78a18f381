"""Finds and loads stored missions, on this machine or in MongoDB."""

import os
import shutil
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from operator import attrgetter

from scout_agent.errors import StorageError, UsageError
from scout_agent.journal.events import Event
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.memory import Memory, Summary, index
from scout_agent.memory.local import file_name, names_in
from scout_agent.memory.records import FINAL, NAME, record_of, summary_of
from scout_agent.settings import Settings

__all__ = ["Library", "Summary", "mentions"]
POLL_SECONDS = 0.05
LIST_THEM = 'List them with "scout history".'


class Library:
    def __init__(self, settings: Settings) -> None:
        self.memory = Memory(settings)
        self._missions = self.memory.missions

    def new_folder(self) -> MissionFolder:
        # Machines that share a MongoDB choose ids without asking each other, hence 48 bits.
        return self._at(os.urandom(6).hex())

    def folder(self, id: str) -> MissionFolder:
        """The folder for an id, a unique prefix or "last", brought up to date from MongoDB."""
        folder = self._at(self._resolve(id))
        version, _, shared = self.memory.local.run(lambda db: index.standing(db, folder.path.name))
        if not (shared and self.memory.sharing):
            return folder
        if not folder.journal.exists():
            self.memory.sharing.bring_down(folder)
        elif folder.journal.read_bytes().count(b"\n") < version and not folder.is_running():
            try:
                self.memory.sharing.bring_down(folder)
            except StorageError as error:
                self.memory.remark(f"{error} This machine's copy of the mission is an older one.")
        return folder

    def load(self, id: str) -> tuple[AgentState, list[Event]]:
        return _load(self.folder(id))

    def history(self, search: str = "", limit: int | None = None) -> list[Summary]:
        """Missions whose goal holds every word of `search`, or whose id starts so; newest first."""
        entries = self.memory.ask(index.missions, fresh=0)
        here = set(names_in(self._missions))
        # A mission that is running, or was killed, has a journal and no record yet.
        unrecorded = map(self._read, sorted(here.difference(entry.id for entry in entries)))
        listed: list[Summary | index.Entry] = [*filter(None, unrecorded), *entries]
        listed.sort(key=attrgetter("started"), reverse=True)
        words = search.casefold().split()
        summaries = (
            self._confirm(mission) if isinstance(mission, index.Entry) else mission
            for mission in listed
            if all(mentions(mission.id, mission.goal, word) for word in words)
        )
        return list(islice(filter(None, summaries), limit))

    async def follow(self, id: str) -> AsyncIterator[Event]:
        """Every event so far, then each new one until the mission ends or its process dies."""
        import asyncio  # 20 ms that listing missions need not pay

        folder, offset, running = await asyncio.to_thread(self.folder, id), 0, True
        while running:
            # The lock is asked first, so that the last read has all that was written.
            running = await asyncio.to_thread(folder.is_running)
            with _reading(folder):
                events, offset = await asyncio.to_thread(folder.read, offset)
            for event in events:
                yield event
            await asyncio.sleep(POLL_SECONDS * running)

    def forget(self, id: str) -> str:
        """Delete a mission and what it taught, on every machine; returns its whole id."""
        folder = self._at(name := self._resolve(id))
        if folder.path.exists() and folder.is_running():
            raise UsageError(
                f"Mission {name} is running now.", f'Stop it with "scout stop {name}".'
            )
        try:
            self.memory.forget(name)
        except StorageError:
            # On a full disk, the folder has to make room for its own tombstone.
            shutil.rmtree(folder.path, ignore_errors=True)
            self.memory.forget(name)
        shutil.rmtree(folder.path, ignore_errors=True)
        return name

    def close(self) -> None:
        self.memory.close()

    def _at(self, name: str) -> MissionFolder:
        return MissionFolder(self._missions / name)

    def _resolve(self, id: str) -> str:
        if id == "last":
            if not (latest := self.history(limit=1)):
                raise UsageError("There are no missions yet.", 'Start one with "scout run".')
            return latest[0].id

        def names(db: sqlite3.Connection) -> set[str]:
            if NAME.fullmatch(id) and self._size(id) and index.standing(db, id)[0] != FINAL:
                return {id}
            shared = db.execute("SELECT id FROM missions JOIN records USING (id) WHERE shared")
            return {*names_in(self._missions), *(name for (name,) in shared)} - index.forgotten(db)

        prefix, known = id.strip().lower(), self.memory.ask(names, fresh=0)
        found = [id] if id in known else sorted(n for n in known if prefix and n.startswith(prefix))
        if not found:
            raise UsageError(f"There is no mission {id!r}.", LIST_THEM)
        if len(found) > 1:
            message = f"{len(found)} missions start with {id!r}, such as {found[0]} and {found[1]}."
            raise UsageError(message, "Give more of the id.")
        return found[0]

    def _confirm(self, entry: index.Entry) -> Summary | None:
        """The journal has the last word on a mission, unless another machine took it further."""
        size = self._size(entry.id)
        if size is None:
            return entry.summary if entry.shared else None
        if entry.file == file_name(entry.id, size):
            return entry.summary
        return self._read(entry.id, entry)

    def _read(self, name: str, entry: index.Entry | None = None) -> Summary | None:
        """Sum up a journal that memory does not know as it now is, and bring memory up to date."""
        folder = self._at(name)
        if not (size := self._size(name)):
            return None
        version, _, shared = self.memory.local.run(lambda db: index.standing(db, name))
        if version == FINAL:
            if not folder.is_running():
                shutil.rmtree(folder.path, ignore_errors=True)
            return None
        try:
            state, _ = _load(folder)
        except StorageError as error:
            self.memory.remark(f"Skipped: {error}")
            return None
        if state.status != "running":
            with suppress(StorageError):
                self.memory.local.write(record_of(state), size)
            if entry and shared and version > state.events:
                return entry.summary
        return summary_of(state)

    def _size(self, name: str) -> int | None:
        try:
            # Path objects would double the time that ten thousand missions take.
            return os.stat(f"{self._missions}/{name}/journal.jsonl").st_size  # noqa: PTH116
        except OSError:
            return None


@contextmanager
def _reading(folder: MissionFolder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot read {folder.journal}: {error.strerror}.") from None


def _load(folder: MissionFolder) -> tuple[AgentState, list[Event]]:
    with _reading(folder):
        state, events = folder.load()
    if state.id != folder.path.name:
        raise StorageError(f"{folder.journal} belongs to mission {state.id}.", "Rename its folder.")
    return state, events


def mentions(id: str, goal: str, word: str) -> bool:
    return word in goal.casefold() or (len(word) > 3 and id.startswith(word))
