"""How much a model is asked to think: as the role wishes while that is cheap, else least."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from math import inf
from time import time

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from scout_agent.files import write_atomically
from scout_agent.llm.reply import Json, Reply
from scout_agent.llm.request import Request
from scout_agent.settings import Settings

COSTLY = 1200  # tokens of thinking: more than most of Scout's replies take themselves
UNWANTED = 100  # tokens that show a model to be thinking although told not to
MOST_ROOM = 60_000
REMEMBERED_SECONDS = 14 * 24 * 3600  # the model behind a name changes


class Habits(BaseModel):
    """What is known of one model's thinking; kept in the cache folder between missions."""

    model_config = ConfigDict(defer_build=True)

    since: float = Field(default_factory=time)
    costly_roles: set[str] = set()
    cheap_roles: set[str] = set()
    ignored_switches: list[Json] = []
    room: int = 0


@dataclass(frozen=True)
class Effort:
    """What one request says about thinking."""

    role: str
    with_tools: bool
    fields: Json
    is_asked: bool = field(compare=False)  # as opposed to switched off or held to the least
    room: int  # tokens on top of the reply's; 0 if the thinking can be stopped instead


class Thinking:
    def __init__(self, settings: Settings, model: str, notice: Callable[[str], None]) -> None:
        self.model, self.preset, self.mode = model, settings.preset, settings.reasoning
        self._notice = notice
        self._refused: list[tuple[Json, bool]] = []  # fields, and whether beside tools
        name = sha256(f"{settings.endpoint} {model}".encode()).hexdigest()[:16]
        self._file = settings.cache_dir / "models" / f"{name}.json"
        self.habits = self._load()

    def effort_for(self, role: str, wish: str | None = None, with_tools: bool = False) -> Effort:
        switches = [s for s in self.preset.reasoning_off if s not in self.habits.ignored_switches]
        switch = self._first_taken(switches, with_tools)
        room = max(self.preset.thinking_room, self.habits.room)
        if wish and self._may_think(role, with_tools):
            level = wish if wish in self.preset.efforts else self.preset.efforts[0]
            if fields := self._first_taken([{"reasoning_effort": level}], with_tools):
                can_stop = switch is not None and self.mode != "always"
                return Effort(role, with_tools, fields, True, 0 if can_stop else room)
        if switch is not None:
            return Effort(role, with_tools, switch, False, 0)
        return Effort(role, with_tools, self._least(with_tools), False, room)

    def effort(self, request: Request) -> Effort:
        return self.effort_for(request.role, request.reasoning, bool(request.tools))

    def limit(self, effort: Effort, max_tokens: int) -> float:
        """The thinking at which a call is stopped. It falls as other calls prove costly."""
        if effort.room:
            return inf
        return min(self._tolerated(effort), max_tokens // 2)

    def learn(self, effort: Effort, reply: Reply, max_tokens: int) -> None:
        """From a call that ended or was stopped."""
        before, thought = self.habits.model_copy(deep=True), reply.thinking_tokens
        too_long = thought > min(self._tolerated(effort), max_tokens // 2)
        if effort.is_asked:
            self._judge_role(effort.role, too_long)
        elif too_long and not effort.room and effort.fields not in self.habits.ignored_switches:
            self.habits.ignored_switches.append(effort.fields)
        if too_long and not effort.room:
            self._notice_stopping()
        if effort.room and thought > effort.room:
            self.habits.room = max(self.habits.room, min(2 * thought, MOST_ROOM))
        if self.habits != before:
            self._save()

    def refused(self, effort: Effort, only_with_tools: bool) -> bool:
        """Note that the server refused these fields; False if there are no others to send."""
        self._refused.append((effort.fields, effort.with_tools))
        if not only_with_tools:
            self._refused.append((effort.fields, not effort.with_tools))
        instead = self.effort_for(effort.role, None, effort.with_tools)
        return (instead.fields, effort.with_tools) not in self._refused

    def _may_think(self, role: str, with_tools: bool) -> bool:
        if self.mode == "off" or not self.preset.efforts:
            return False
        if with_tools and not self.preset.reasons_with_tools:
            return False
        costly = self.habits.costly_roles
        # Two costly roles speak for those that are yet to be tried.
        is_costly = role in costly or (len(costly) > 1 and role not in self.habits.cheap_roles)
        if is_costly and self.mode != "always":
            self._notice_stopping()
            return False
        return True

    def _tolerated(self, effort: Effort) -> int:
        is_suspect = bool(self.habits.costly_roles or self.habits.ignored_switches)
        if not effort.is_asked:
            is_unwanted = is_suspect or effort.fields or self.mode == "off"
            return UNWANTED if is_unwanted else COSTLY
        if effort.role in self.habits.costly_roles:
            return UNWANTED
        if is_suspect and effort.role not in self.habits.cheap_roles:
            return COSTLY // 2
        return COSTLY

    def _judge_role(self, role: str, too_long: bool) -> None:
        """A role that has been cheap is forgiven one long thought."""
        if role in self.habits.costly_roles:
            return
        if not too_long:
            self.habits.cheap_roles.add(role)
        elif role in self.habits.cheap_roles:
            self.habits.cheap_roles.remove(role)
        else:
            self.habits.costly_roles.add(role)

    def _least(self, with_tools: bool) -> Json:
        """For a model that cannot stop. Its provider's own switch may still work at times."""
        own = [switch for switch in self.preset.reasoning_off[:1] if switch]
        lowest = [{"reasoning_effort": level} for level in self.preset.efforts[:1]]
        return self._first_taken([*own, *lowest], with_tools) or {}

    def _first_taken(self, choices: list[Json], with_tools: bool) -> Json | None:
        return next((c for c in choices if (c, with_tools) not in self._refused), None)

    def _notice_stopping(self) -> None:
        self._notice(
            f"The model ({self.model}) thinks at length, so Scout asks for as little reasoning"
            " as it can where that has proved costly."
        )

    def _load(self) -> Habits:
        with suppress(OSError, ValidationError):
            habits = Habits.model_validate_json(self._file.read_bytes())
            if 0 <= time() - habits.since < REMEMBERED_SECONDS:
                return habits
        return Habits()

    def _save(self) -> None:
        try:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file, self.habits.model_dump_json().encode())
        except OSError as error:
            if self.habits.costly_roles or self.habits.ignored_switches:
                self._notice(f"How {self.model} thinks cannot be remembered: {error.strerror}.")
