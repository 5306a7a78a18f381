"""How missions form threads: each turn or refresh names the mission that it builds on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from scout_agent.memory import Summary
from scout_agent.memory.missions import MissionRow

Listed = Summary | MissionRow
RIVAL = (
    "Version {0} was made beside another, neither knowing of the other, so the latest version"
    ' lacks its change. Both are kept: see it with "scout show {0}".'
)


@dataclass(frozen=True)
class Thread:
    first: Summary
    latest: Summary
    turns: int  # its missions, the first included
    changed: bool | None  # what its latest refresh found
    match: str = ""  # the line that matched the search
    version: Summary | None = None  # the latest
    is_private: bool = False

    @classmethod
    def of(cls, missions: Sequence[Summary], match: str = "") -> Self:
        refreshes = [mission for mission in missions if mission.kind == "refresh"]
        changed = refreshes[-1].changed if refreshes else None
        version, is_private = latest_version(missions), any(m.is_local for m in missions)
        return cls(missions[0], missions[-1], len(missions), changed, match, version, is_private)


def previous_of(missions: Mapping[str, Listed]) -> dict[str, str]:
    """The mission that each turn builds on: its parent or, with that gone, its thread's first."""
    previous = {}
    for id, mission in missions.items():
        if mission.parent in missions:
            previous[id] = mission.parent
        elif mission.thread != id and mission.thread in missions:
            previous[id] = mission.thread
    return previous


def first_of(previous: Mapping[str, str]) -> dict[str, str]:
    """The first mission of each turn's thread."""
    first: dict[str, str] = {}
    for id in previous:
        chain = set()
        while id in previous and id not in first and id not in chain:
            chain.add(id)
            id = previous[id]
        first.update(dict.fromkeys(chain, first.get(id, id)))
    return first


def in_order(missions: Iterable[Summary], previous: Mapping[str, str]) -> list[Summary]:
    """Oldest first, but never before the mission that it builds on, whatever the clocks said."""
    waiting = {mission.id: mission for mission in sorted(missions, key=lambda m: m.started)}
    ordered: list[Summary] = []
    for id in list(waiting):
        chain = []
        while id in waiting:
            chain.append(waiting.pop(id))
            id = previous.get(id, "")
        ordered += reversed(chain)
    return ordered


def versions(thread: Sequence[Summary]) -> list[Summary]:
    answers, found = set(), []
    for mission in thread:
        if mission.kind == "refresh" and mission.parent in answers:
            answers.add(mission.id)  # Scout 0.1 could refresh an answer, which stays an answer
        elif mission.is_version:
            found.append(mission)
        elif mission.kind == "ask":
            answers.add(mission.id)
    return found


def latest_version(thread: Sequence[Summary]) -> Summary | None:
    return found[-1] if (found := versions(thread)) else None


def rival_versions(thread: Sequence[Summary]) -> list[str]:
    """The versions since the last restore whose changes the latest one does not build on."""
    parents = {mission.id: mission.parent for mission in thread}
    made = versions(thread)
    line, id = set(), made[-1].id if made else ""
    while id in parents:
        line.add(id)
        id = parents.pop(id)
    if id:  # a mission between them is missing here, so nothing can be told
        return []
    rivals: list[str] = []
    for version in made:
        if version.id in line and version.kind == "restore":
            rivals.clear()
        elif version.id not in line and version.changed is not False:
            rivals.append(version.id)
    return rivals


def built_on(id: str, previous: Mapping[str, str]) -> list[str]:
    """`id` and every turn that descends from it, each after the one that it builds on."""
    turns = defaultdict(list)
    for turn, earlier in previous.items():
        turns[earlier].append(turn)
    found = [id]
    for mission in found:  # the list grows as it is read
        found += [turn for turn in turns[mission] if turn != id]
    return found
