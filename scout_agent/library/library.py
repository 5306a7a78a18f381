"""Finds, loads and forgets stored missions, on this machine or in MongoDB."""

import os
from collections.abc import AsyncIterator, Iterator
from itertools import islice

from scout_agent.errors import StorageError, UsageError
from scout_agent.journal.events import Event
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.library import folders, threads
from scout_agent.library.listing import MissionList
from scout_agent.library.search import SHORTEST_PREFIX
from scout_agent.library.threads import Thread
from scout_agent.memory import Memory, Summary
from scout_agent.memory.local import names_in
from scout_agent.memory.records import NAME
from scout_agent.settings import Settings

POLL_SECONDS = 0.05
LIST_THEM = 'List them with "scout history".'


class Library:
    """An `id` is a mission's id, a unique prefix of it, or "last": the newest started here."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.memory = settings, Memory(settings)

    def new_folder(self) -> MissionFolder:
        # Machines that share a MongoDB choose ids without asking each other, hence 48 bits.
        return self._folder_of(os.urandom(6).hex())

    def folder(self, id: str) -> MissionFolder:
        """The mission's folder, brought up to date from MongoDB."""
        return self._fetch(self._resolve(id))

    def load(self, id: str) -> tuple[AgentState, list[Event]]:
        return folders.load(self.folder(id))

    def state_of(self, mission: Summary) -> AgentState:
        """Of a mission that was just listed, so that MongoDB need not be asked for news again."""
        return folders.load(self._fetch(mission.id))[0]

    def history(self, search: str = "", limit: int | None = None) -> list[Summary]:
        """Missions whose goal, title or report holds every word of `search`; newest first."""
        return [summary for summary, _ in self.matches(search, limit)]

    def matches(self, search: str, limit: int | None = None) -> list[tuple[Summary, str]]:
        """The missions of `history`, each with the line that matched."""
        self.memory.sync()
        return list(islice(MissionList(self.memory).matches(search), limit))

    def threads(
        self, search: str = "", limit: int | None = None, project: str = ""
    ) -> list[Thread]:
        """Threads in which a mission matches `search`; newest activity first."""
        self.memory.sync()
        return list(islice(MissionList(self.memory).threads(search, project), limit))

    def publishable(self, include_private: bool = False) -> Iterator[AgentState]:
        """The latest version of each thread, for a site."""
        private = unreported = 0
        for thread in self.threads():
            if thread.is_private and not include_private:
                private += 1
            elif not thread.version:
                unreported += 1
            else:
                try:
                    yield self.state_of(thread.version)
                except StorageError as error:
                    self.memory.warn(f"Skipped: {error}")
        if private:
            self.memory.warn(f"Left out {private} on private sources; --include-local adds them.")
        if unreported:
            self.memory.warn(f"Left out {unreported} with no report.")

    def starting_with(self, prefix: str, limit: int) -> list[Summary]:
        """The newest missions whose ids start so. It does not wait for MongoDB."""
        return list(islice(MissionList(self.memory).starting_with(prefix), limit))

    def thread(self, id: str) -> list[Summary]:
        """Every mission of the thread that `id` belongs to, oldest first."""
        id = self._resolve(id)
        return MissionList(self.memory, thread_of=id).thread(id)

    def latest_version(self, id: str) -> str:
        """The id of the newest version of the thread's report, or with none the mission's own."""
        id = self._resolve(id)
        thread = MissionList(self.memory, thread_of=id).thread(id)
        if not (latest := threads.latest_version(thread)):
            return id
        if rivals := threads.rival_versions(thread):
            known = self.state_of(latest).request.rivals
            for rival in rivals:
                if rival not in known:
                    self.memory.warn(threads.RIVAL.format(rival))
        return latest.id

    def inputs(self, id: str) -> list[str]:
        """The user's files and folders in all of the thread, which no export may overwrite."""
        private = (self.state_of(mission) for mission in self.thread(id) if mission.is_local)
        return list({path for state in private for path in state.request.inputs})

    async def follow(self, id: str) -> AsyncIterator[Event]:
        """Every event so far, then each new one until the mission ends or its process dies."""
        import asyncio  # 20 ms that listing missions need not pay

        folder, offset = await asyncio.to_thread(self.folder, id), 0
        while True:
            # The lock is asked first, so that the last read has all that was written.
            running = await asyncio.to_thread(folder.is_running)
            with folders.reading(folder):
                events, offset = await asyncio.to_thread(folder.read, offset)
            for event in events:
                yield event
            if not running:
                return
            await asyncio.sleep(POLL_SECONDS)

    def to_forget(self, id: str) -> list[str]:
        """What `forget` would delete: the mission, then the turns that hold copies of its text."""
        whole = self._resolve(id)
        if id == "last" and whole != MissionList(self.memory).last_started_here():
            raise UsageError("No mission was started on this machine.", "Give a mission's id.")
        if id != whole and len(id.strip()) < SHORTEST_PREFIX:
            hint = f"Give at least {SHORTEST_PREFIX} characters of the id."
            raise UsageError(f"{id!r} is too short to be sure that it means {whole}.", hint)
        return MissionList(self.memory, thread_of=whole).built_on(whole)

    def forget(self, id: str) -> str:
        """Delete all of `to_forget` and what it taught, on every machine; returns the whole id."""
        ids = self.to_forget(id)
        doomed = [self._folder_of(id) for id in ids]
        for folder in doomed:
            if folder.path.exists() and folder.is_running():
                hint = f'Stop it with "scout stop {folder.path.name}".'
                raise UsageError(f"Mission {folder.path.name} is running now.", hint)
        for folder in doomed:
            folders.forget_documents(folder, self.memory)
        try:
            # The latest turn goes first, so that a forget which is cut short can be repeated.
            self.memory.forget(ids[::-1])
        except StorageError:
            # On a full disk, the folders have to make room for their own tombstones.
            for folder in doomed:
                folders.delete(folder)
            self.memory.forget(ids[::-1])
        for folder in doomed:
            folders.delete(folder)
        return ids[0]

    def close(self) -> None:
        self.memory.close()

    def _fetch(self, id: str) -> MissionFolder:
        folder = self._folder_of(id)
        known = self.memory.record_state(folder.path.name)
        if not (known.shared and self.memory.sharing):
            return folder
        if not folder.journal.exists():
            self.memory.sharing.download(folder)
            return folder
        with folders.reading(folder):
            is_behind = folder.journal.read_bytes().count(b"\n") < known.version
        if is_behind and not folder.is_running():
            try:
                self.memory.sharing.download(folder)
            except StorageError as error:
                self.memory.warn(f"{error} This machine's copy of the mission is an older one.")
        return folder

    def _folder_of(self, id: str) -> MissionFolder:
        return MissionFolder(self.memory.missions / id)

    def _resolve(self, id: str) -> str:
        self.memory.sync()
        if id == "last":
            return self._last()
        is_here = NAME.fullmatch(id) and folders.journal_size(self.memory.missions, id)
        if is_here and not self.memory.record_state(id).is_forgotten:
            return id
        known = self.memory.mission_ids(names_in(self.memory.missions))
        return id if id in known else _only_match(id, known)

    def _last(self) -> str:
        """Other machines' missions count only if there is none here: their clocks may be ahead."""
        listing = MissionList(self.memory)
        if id := listing.last_started_here():
            return id
        for mission, _ in listing.matches():
            return mission.id
        raise UsageError("There are no missions yet.", 'Start one with "scout run".')


def _only_match(typed: str, ids: set[str]) -> str:
    prefix = typed.strip().lower()
    found = sorted(id for id in ids if id.startswith(prefix))
    if not (prefix and found):
        raise UsageError(f"There is no mission {typed!r}.", LIST_THEM)
    if len(found) > 1:
        message = f"{len(found)} missions start with {typed!r}, such as {found[0]} and {found[1]}."
        raise UsageError(message, "Give more of the id.")
    return found[0]
