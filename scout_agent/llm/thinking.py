"""How much a model is asked to think: as a request wishes, until that has once proved costly."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from math import inf
from time import time

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scout_agent.files import write_atomically
from scout_agent.llm.reply import Json
from scout_agent.llm.request import Reasoning
from scout_agent.settings import Settings

COSTLY = 1200  # tokens of thinking: more than most of Scout's replies take themselves
UNWANTED = 100  # tokens that show a model to be thinking although told not to
MOST_ROOM = 60_000
REMEMBERED_SECONDS = 24 * 3600  # one long thought may be chance


class Learned(BaseModel):
    """Kept in the cache folder, so that the next mission need not pay to learn it again."""

    model_config = ConfigDict(defer_build=True)

    since: float = Field(default_factory=time)
    is_costly: bool = False
    ignored_switches: list[Json] = []
    room: int = 0


@dataclass(frozen=True)
class Effort:
    """What one request says about thinking."""

    fields: Json
    is_asked: bool = False  # as opposed to switched off, or held to the least
    limit: float = inf  # the tokens of thinking at which the call is stopped
    room: int = 0  # tokens on top of the reply's, for thinking that cannot be stopped


class Thinking:
    def __init__(self, settings: Settings, model: str, notice: Callable[[str], None]) -> None:
        self._model, self._preset, self._mode = model, settings.preset, settings.reasoning
        self._notice = notice
        self._refused: list[tuple[Json, bool]] = []  # fields, and whether beside tools
        name = sha256(f"{settings.endpoint} {model}".encode()).hexdigest()[:16]
        self._file = settings.cache_dir / "models" / f"{name}.json"
        self._learned = self._load()

    def effort(self, wish: Reasoning = None, with_tools: bool = False) -> Effort:
        preset, learned = self._preset, self._learned
        room = max(preset.thinking_room, learned.room)
        working = [s for s in preset.reasoning_off if s not in learned.ignored_switches]
        switch = self._first_taken(working, with_tools)
        asking = self._first_taken(list(self._ways_to_ask(wish, with_tools)), with_tools)
        if asking is not None:
            if switch is None or self._mode == "always":
                return Effort(asking, is_asked=True, room=room)
            return Effort(asking, is_asked=True, limit=COSTLY)
        if switch is not None:
            is_unwanted = switch or learned.is_costly or self._mode == "off"
            return Effort(switch, limit=UNWANTED if is_unwanted else COSTLY)
        # A provider's own switch may still work at times.
        least = [fields for fields in (*preset.reasoning_off[:1], *preset.least_thinking) if fields]
        return Effort(self._first_taken(least, with_tools) or {}, room=room)

    def learn(self, effort: Effort, thought: int) -> None:
        """From the tokens of thinking in a call that ended or was stopped."""
        learned = self._learned
        if effort.room and thought > effort.room:
            learned.room = max(learned.room, min(2 * thought, MOST_ROOM))
        elif thought > effort.limit:
            learned.is_costly = True
            self._notice_costly()
            if not effort.is_asked and effort.fields not in learned.ignored_switches:
                learned.ignored_switches.append(effort.fields)
        else:
            return
        # Unsaved, it only has to be learned again.
        with suppress(OSError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file, learned.model_dump_json().encode())

    def refuse(self, effort: Effort, only_with_tools: bool) -> None:
        self._refused.append((effort.fields, True))
        if not only_with_tools:
            self._refused.append((effort.fields, False))

    def _ways_to_ask(self, wish: Reasoning, with_tools: bool) -> Iterator[Json]:
        efforts = self._preset.efforts
        if not wish or self._mode == "off" or (with_tools and not self._preset.reasons_with_tools):
            return
        if self._learned.is_costly and self._mode != "always":
            self._notice_costly()
        elif efforts:
            yield {"reasoning_effort": wish if wish in efforts else efforts[0]}
        elif self._mode == "always":
            yield {}

    def _first_taken(self, choices: list[Json], with_tools: bool) -> Json | None:
        return next((c for c in choices if (c, with_tools) not in self._refused), None)

    def _notice_costly(self) -> None:
        self._notice(
            f"The model ({self._model}) thinks at length, so Scout asks for as little reasoning"
            " as it can. SCOUT_REASONING=always lets it think."
        )

    def _load(self) -> Learned:
        with suppress(OSError, ValidationError):
            learned = Learned.model_validate_json(self._file.read_bytes())
            if 0 <= time() - learned.since < REMEMBERED_SECONDS:
                return learned
        return Learned()
