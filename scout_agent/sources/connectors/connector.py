"""What a search service, an index or a folder has to offer to be a source of documents."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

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


class Connector(ABC):
    name: str  # as a notice names it
    is_remote = True  # a query leaves the machine
    # Connectors that share a tool are searched together. One with a tool of its own is searched
    # only when the model calls that tool, which `description` explains.
    tool = "web_search"
    description = ""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    async def prepare(self) -> None:  # noqa: B027 - most have nothing to prepare
        """Called once, before the first search."""

    @abstractmethod
    async def search(self, query: str) -> list[Hit]:
        """The best hits first. Raises SourceError with the cause if the service fails."""

    async def open(self, hit: Hit) -> Document:
        """The hit's document, with all the metadata that is known. Raises SourceError."""
        if hit.text:
            return await self.reader.parse(hit.text, hit.url)
        return await self.reader.open(hit.url)
