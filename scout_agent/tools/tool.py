"""What a tool is, what it works with and what it gives back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from scout_agent.journal.files import Journal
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


@dataclass
class StepContext:
    """The sources that one research step may use, and what it has seen of them."""

    journal: Journal
    searcher: Searcher
    step: int
    question: str
    covers: tuple[str, ...]
    may_query_web: bool
    page_chars: int  # of each page that a search shows
    shown: set[Label] = field(default_factory=set)
    searches: list[Found] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return " ".join([self.question, *self.covers])


@dataclass(frozen=True)
class Tool:
    name: str
    arguments: type[Shape]  # its first field is the subject of a call
    run: Callable[[StepContext, Any], Awaitable[Observation]]
    description: str
    may_repeat: bool = False

    @property
    def definition(self) -> Json:
        parameters = schema_of(self.arguments, all_required=False)
        described = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": described}
