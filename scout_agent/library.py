"""Finds and loads stored missions, on this machine or in MongoDB."""

import asyncio
import os
import shutil
import sqlite3
from collections.abc import AsyncIterator
from contextlib import suppress

from scout_agent.errors import StorageError, UsageError
from scout_agent.journal.events import Event
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.memory import Memory, Summary, index
from scout_agent.memory.local import file_name, names_in
from scout_agent.memory.records import record_of, summary_of
from scout_agent.settings import Settings

__all__ = ["Library", "Summary"]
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
        running, sound = self._survey()
        listed = {
            summary.id: summary
            for summary, shared in self.memory.ask(index.summaries, fresh=0)
            if sound.get(summary.id, shared)
        }
        found = list((listed | running).values())
        if words := search.casefold().split():
            found = [s for s in found if all(_mentions(s, word) for word in words)]
        return sorted(found, key=lambda summary: summary.started, reverse=True)[:limit]

    async def follow(self, id: str) -> AsyncIterator[Event]:
        """Every event so far, then each new one until the mission ends or its process dies."""
        folder, offset, running = await asyncio.to_thread(self.folder, id), 0, True
        while running:
            # The lock is asked first, so that the last read has all that was written.
            running = await asyncio.to_thread(folder.is_running)
            events, offset = await asyncio.to_thread(folder.read, offset)
            for event in events:
                yield event
            await asyncio.sleep(POLL_SECONDS * running)

    def forget(self, id: str) -> str:
        """Delete a mission and what it taught, on every machine; returns its whole id."""
        folder = self._at(name := self._resolve(id))
        if folder.path.exists() and folder.is_running():
            raise UsageError(f"Mission {name} is running now.", "Stop it first.")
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

    def _survey(self) -> tuple[dict[str, Summary], dict[str, bool]]:
        """Make memory agree with the journals.

        Returns the missions that have no record for now, and whether each journal is readable.
        """
        recorded, forgotten = self.memory.local.ask(
            lambda db: (index.files(db), index.forgotten(db))
        )
        running, sound, root = {}, {}, str(self._missions)
        for name in names_in(self._missions):
            try:
                size = os.stat(f"{root}/{name}/journal.jsonl").st_size  # noqa: PTH116 - for speed
            except OSError:
                continue
            sound[name] = file_name(name, size) in recorded
            if name in forgotten:
                if not self._at(name).is_running():
                    shutil.rmtree(self._missions / name, ignore_errors=True)
            elif size and not sound[name]:
                try:
                    if summary := self._record(self._at(name), size):
                        running[name] = summary
                    sound[name] = True
                except StorageError as error:
                    self.memory.remark(f"Skipped: {error}")
        return running, sound

    def _record(self, folder: MissionFolder, size: int) -> Summary | None:
        """Record a mission that did not get to do so; returns its summary if that has to wait."""
        state, _ = _load(folder)
        if state.id != folder.path.name:
            raise StorageError(f"{folder.journal} belongs to mission {state.id}.")
        if state.status != "running":
            with suppress(StorageError):
                self.memory.local.write(record_of(state), size)
                return None
        return summary_of(state)


def _load(folder: MissionFolder) -> tuple[AgentState, list[Event]]:
    try:
        return folder.load()
    except OSError as error:
        raise StorageError(f"Cannot read {folder.journal}: {error.strerror}.") from None


def _mentions(summary: Summary, word: str) -> bool:
    return word in summary.goal.casefold() or (len(word) > 3 and summary.id.startswith(word))
