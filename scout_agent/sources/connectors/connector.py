"""What a search service, an index or a folder has to offer to be a source of documents."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from scout_agent.errors import SourceError
from scout_agent.report.evidence import Metadata
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reader import Reader


@dataclass(frozen=True)
class Hit:
    url: str
    title: str
    snippet: str = ""
    text: str = ""  # the whole page, where the service sends it
    published: str = ""
    metadata: Metadata = field(default_factory=Metadata)
    pages: tuple[int, ...] = ()  # of a PDF, those that matched: best first, counted from 1
    is_private: bool = False  # set by the searcher, from its connector


@dataclass(frozen=True)
class Action:
    """A tool of a connector's own, which the Executor is offered. Its result is a source."""

    name: str
    description: str
    parameters: Mapping[str, Any]  # a JSON schema


class Connector(ABC):
    name: str  # as a notice names it
    # A private one may be asked anything, and what it gives must never reach the web.
    is_private = False
    # Connectors that share a tool are searched together. One with a tool of its own is searched
    # only when the model calls that tool, which `description` explains.
    tool = "web_search"
    description = ""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    async def prepare(self) -> None:  # noqa: B027 - most have nothing to prepare
        """Called once, before the first search."""

    async def close(self) -> None:  # noqa: B027 - most hold nothing
        """Called once, however the mission ends."""

    def overview(self) -> str:
        """What a model is told that it holds, in a few thousand characters at most."""
        return ""

    def all(self) -> list[Hit]:
        """Every document that it holds, if it is a closed collection."""
        return []

    def named(self, name: str) -> Hit | None:
        """Its document with this address, or with this name in its `overview`."""
        return None

    def actions(self) -> Sequence[Action]:
        return ()

    async def act(self, name: str, arguments: Mapping[str, Any]) -> Hit:
        """The hit at which `open` gives the result, today or in a refresh. Raises SourceError."""
        raise SourceError(f"{self.name} has no tool {name}")

    @abstractmethod
    async def search(self, query: str) -> list[Hit]:
        """The best hits first. Raises SourceError with the cause if the service fails."""

    async def open(self, hit: Hit) -> Document:
        """The hit's document, with all the metadata that is known. Raises SourceError."""
        if hit.text:
            return await self.reader.parse(hit.text, hit.url)
        return await self.reader.open(hit.url)
