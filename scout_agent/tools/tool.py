"""What a tool is, what it works with and what it gives back."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scout_agent.journal.files import Journal
from scout_agent.journal.plan import Step
from scout_agent.llm.parsing import Shape, schema_of
from scout_agent.llm.reply import Json
from scout_agent.sources.searcher import Found, Searcher
from scout_agent.sources.store import Label


@dataclass(frozen=True)
class Observation:
    summary: str  # a few words, for the trace
    text: str = ""  # what the model is told besides the passages
    passages: tuple[Label, ...] = ()  # those that matter most come first
    ok: bool = True
    links: tuple[str, ...] = ()  # that look worth opening


@dataclass
class StepContext:
    """The sources that one research step may use, and what it has made of them."""

    journal: Journal
    searcher: Searcher
    step: Step
    may_query_web: bool
    searches: list[Found] = field(default_factory=list)
    shown: set[Label] = field(default_factory=set)
    answer: str = ""
    missing: str = ""

    @property
    def subject(self) -> str:
        return " ".join([self.step.question, *self.step.covers])


@dataclass(frozen=True)
class Tool:
    name: str
    # A shape, or a connector's own JSON schema. The first field is the subject of a call.
    arguments: type[Shape] | Mapping[str, Any]
    run: Callable[[StepContext, Any], Awaitable[Observation]]
    description: str
    reads: bool = True  # it brings passages, so a step's last turn has no use for it

    @property
    def parameters(self) -> Json:
        if isinstance(self.arguments, Mapping):
            return dict(self.arguments)
        return schema_of(self.arguments, all_required=False)

    @property
    def definition(self) -> Json:
        described = {"name": self.name, "description": self.description}
        return {"type": "function", "function": described | {"parameters": self.parameters}}
