"""Where a screen's events come from: a stored mission, a live one, another process, a replay."""

import asyncio
import threading
from bisect import bisect_right
from itertools import accumulate, pairwise
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from scout_agent.errors import ScoutError
from scout_agent.journal import events as ev
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState

if TYPE_CHECKING:
    from scout_agent.library import Library
    from scout_agent.mission import Mission

DEMO = MissionFolder(Path(__file__).with_name("demo"))
REPLAY_SECONDS = 20
SPEEDS = (0.25, 0.5, 1, 2, 4, 8)


class Feed:
    """A stored mission. In every feed the events are only ever appended to, by any one thread."""

    is_moving = False  # whether more events are on their way
    error: ScoutError | None = None

    def __init__(self, folder: MissionFolder, events: list[ev.Event]) -> None:
        self.folder, self.events = folder, events

    @property
    def id(self) -> str:
        return self.folder.path.name

    @property
    def request(self) -> MissionRequest:
        return AgentState.fold(self.events[:1]).request

    @property
    def is_turn(self) -> bool:
        """Whether it is a question or a change, put to the report of an earlier mission."""
        return self.request.kind in ("ask", "restore")

    @property
    def is_demo(self) -> bool:
        return self.folder == DEMO

    @property
    def is_over(self) -> bool:
        return not self.is_moving

    def due(self) -> int:
        """How many of the events belong on the screen now."""
        return len(self.events)

    def quiet(self) -> float:
        """Seconds since the last event, while the mission's clock runs."""
        return 0


class Running(Feed):
    is_moving = True

    def __init__(self, folder: MissionFolder) -> None:
        super().__init__(folder, [])
        self._heard = monotonic()

    def hear(self, event: ev.Event) -> None:
        self._heard = monotonic()
        self.events.append(event)

    def quiet(self) -> float:
        return monotonic() - self._heard if self.is_moving else 0


class Watched(Running):
    """A mission that another process runs."""

    def __init__(self, folder: MissionFolder, request: MissionRequest) -> None:
        super().__init__(folder)
        self._request, self.is_followed = request, False

    @property
    def request(self) -> MissionRequest:
        return self._request

    async def follow(self, library: "Library") -> None:
        try:
            async for event in library.follow(self.id):
                self.hear(event)
        except ScoutError as error:
            self.error = error
        self.is_moving = False


class Live(Running):
    """A mission of this process. It never waits for the screen, so it can outlive it."""

    def __init__(self, mission: "Mission") -> None:
        super().__init__(mission.journal.folder)
        self.mission, self.finished = mission, threading.Event()
        self.stopping = self._unattended = False
        self.reviewed: int | None = None  # how many remarks lay behind the plan last reviewed

    @property
    def request(self) -> MissionRequest:
        return self.mission.state.request

    def run(self) -> None:
        async def listen() -> None:
            async for event in self.mission.events():
                self.hear(event)
                if self._unattended and isinstance(event, ev.PlanProposed):
                    self.go_on_alone()

        try:
            asyncio.run(listen())
        except ScoutError as error:
            self.error = error
        finally:
            self.is_moving = False
            self.finished.set()

    def stop(self) -> None:
        self.stopping = True
        self.mission.stop()

    def take_review(self, seen: AgentState) -> bool:
        """True once for each plan that waits. A resumed mission's old events pass through some."""
        now = self.mission.state
        waits = seen.plan == now.plan == "proposed" and seen.heard == now.heard
        if not (waits and self.is_moving) or self.reviewed == seen.heard:
            return False
        self.reviewed = seen.heard
        return True

    def go_on_alone(self) -> None:
        """With nobody left to ask, a plan under review counts as approved."""
        self._unattended = True
        state = AgentState.fold(self.events[:])
        if state.plan == "proposed":
            self.mission.approve(state.steps_with("pending"))


class Replay(Feed):
    """A stored mission on a shorter clock, with its long waits cut."""

    def __init__(self, folder: MissionFolder, events: list[ev.Event]) -> None:
        super().__init__(folder, events)
        waits = (min(max(b.at - a.at, 0), 3) + 0.02 for a, b in pairwise(events))
        times = list(accumulate(waits, initial=0.0))
        self._times = [time / (times[-1] or 1) * REPLAY_SECONDS for time in times]
        self.speed: float = 1
        self.is_moving = True
        self._due, self._time, self._asked = 1, 0.0, monotonic()

    @property
    def share(self) -> float:
        return 1 if self.is_over else self._time / REPLAY_SECONDS

    @property
    def is_over(self) -> bool:
        return self._due == len(self.events)

    def due(self) -> int:
        passed, self._asked = monotonic() - self._asked, monotonic()
        if self.is_moving:
            # A replay that was out of sight goes on from where it was.
            self.seek(self.share + min(passed, 0.5) * self.speed / REPLAY_SECONDS)
        return self._due

    def seek(self, share: float) -> None:
        self._time = min(max(share, 0), 1) * REPLAY_SECONDS
        self._due = bisect_right(self._times, self._time)
        self.is_moving &= not self.is_over

    def step(self, by: int) -> None:
        self.is_moving = False
        self._due = min(max(self._due + by, 1), len(self.events))
        self._time = self._times[self._due - 1]

    def toggle(self) -> None:
        if self.is_over:
            self.seek(0)
        self.is_moving, self._asked = not self.is_moving, monotonic()

    def change_speed(self, by: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + by, 0), len(SPEEDS) - 1)]


def stored(library: "Library", id: str, replay: bool = False) -> Feed:
    """A mission from the library; one that is still running is watched."""
    folder = library.folder(id)
    state, events = library.load(folder.path.name)
    if replay:
        return Replay(folder, events)
    if state.status == "running":
        return Watched(folder, state.request)
    return Feed(folder, events)


def demo() -> Replay:
    return Replay(DEMO, DEMO.read()[0])
