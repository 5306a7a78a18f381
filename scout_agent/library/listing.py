"""All missions at one moment: what memory has recorded, checked against the journals."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from operator import attrgetter

from scout_agent.errors import StorageError
from scout_agent.journal.files import MissionFolder
from scout_agent.library import folders, search, threads
from scout_agent.library.threads import Listed, Thread
from scout_agent.memory import Memory, Summary
from scout_agent.memory.journals import DOWNLOADED
from scout_agent.memory.local import file_name, names_in
from scout_agent.memory.missions import MissionRow
from scout_agent.memory.records import record_of


class MissionList:
    """A journal is looked at only when its mission is asked for, so a short list is quick."""

    def __init__(self, memory: Memory, thread_of: str | None = None) -> None:
        """With `thread_of`, only that mission's thread is sure to be listed, which is quicker."""
        self._memory = memory
        self._unindexed: dict[str, str] = {}  # the reports of the journals that were read
        here = set(names_in(memory.missions))
        # A mission that is running, or was killed, has a journal and no record yet.
        unrecorded = sorted(here - memory.recorded_ids())
        listed: list[Listed] = [*filter(None, map(self._read_journal, unrecorded))]
        if thread_of:
            links = [id for m in listed for id in (m.id, m.parent, m.thread)]
            rows = memory.mission_rows(related_to=[thread_of, *links])
        else:
            rows = memory.mission_rows()
        listed += [row for row in rows if row.shared or row.id in here]
        listed.sort(key=attrgetter("started"), reverse=True)
        self._missions = {mission.id: mission for mission in listed}
        self._previous = threads.previous_of(self._missions)
        self._first = threads.first_of(self._previous)

    def matches(self, words: str = "") -> Iterator[tuple[Summary, str]]:
        """Newest first, each with the line that matched."""
        for mission, line in self._search(self._missions.values(), words):
            if summary := self._summary(mission):
                yield summary, line

    def starting_with(self, prefix: str) -> Iterator[Summary]:
        found = (m for id, m in self._missions.items() if id.startswith(prefix))
        return filter(None, map(self._summary, found))

    def threads(self, words: str = "", project: str = "") -> Iterator[Thread]:
        """Newest activity first. A match is the newest that its thread has."""
        newest_first = (mission for members in self._by_thread.values() for mission in members)
        if project:
            newest_first = (mission for mission in newest_first if mission.project == project)
        seen = set()
        for mission, line in self._search(newest_first, words):
            first = self._first.get(mission.id, mission.id)
            if first not in seen and (missions := self.thread(first)):
                seen.add(first)
                yield Thread.of(missions, line)

    def thread(self, id: str) -> list[Summary]:
        members = self._by_thread.get(self._first.get(id, id), [])
        return threads.in_order(filter(None, map(self._summary, members)), self._previous)

    def built_on(self, id: str) -> list[str]:
        """`id` and its later turns, even where a journal cannot be read."""
        parents = {m.id: id for m in self._missions.values() if m.parent == id}
        return threads.built_on(id, self._previous | parents)

    def last_started_here(self) -> str | None:
        here = filter(self._started_here, self._missions.values())
        return next((mission.id for mission in here if self._summary(mission)), None)

    @cached_property
    def _by_thread(self) -> dict[str, list[Listed]]:
        members = defaultdict(list)
        for id, mission in self._missions.items():
            members[self._first.get(id, id)].append(mission)
        return members

    def _search(self, missions: Iterable[Listed], words: str) -> Iterator[tuple[Listed, str]]:
        if not words.strip():
            return ((mission, "") for mission in missions)
        return search.matches(missions, words, self._memory, self._unindexed)

    def _started_here(self, mission: Listed) -> bool:
        folder = MissionFolder(self._memory.missions / mission.id)
        if (folder.path / DOWNLOADED).exists():
            return False
        # Scout 0.1 did not mark a download, but only a run makes the folder of sources.
        is_shared = isinstance(mission, MissionRow) and mission.shared
        return not is_shared or folder.source(0).parent.exists()

    def _summary(self, mission: Listed) -> Summary | None:
        """The journal has the last word on a mission, unless another machine took it further."""
        thread = self._first.get(mission.id, mission.id)
        if isinstance(mission, Summary):
            return replace(mission, thread=thread)
        size = folders.journal_size(self._memory.missions, mission.id)
        if size is None:
            return mission.summary(thread) if mission.shared else None
        if mission.file == file_name(mission.id, size):
            return mission.summary(thread)
        summary = self._read_journal(mission.id, mission)
        return replace(summary, thread=thread) if summary else None

    def _read_journal(self, id: str, row: MissionRow | None = None) -> Summary | None:
        """Sum up a journal that memory does not know as it now is, and bring memory up to date."""
        folder = MissionFolder(self._memory.missions / id)
        if not (size := folders.journal_size(self._memory.missions, id)):
            return None
        known = self._memory.record_state(id)
        try:
            if known.is_forgotten:
                if not folder.is_running():
                    folders.erase(folder, self._memory)
                return None
            state, _ = folders.load(folder)
        except StorageError as error:
            self._memory.warn(f"Skipped: {error}")
            return None
        record = record_of(state)
        self._unindexed[id] = record.text
        if state.status == "running":
            return record.summary
        with suppress(StorageError):  # the journal is then read again the next time
            self._memory.local.write(record, size)
        if row and known.shared and known.version > record.version:
            return row.summary(row.thread)
        return record.summary
