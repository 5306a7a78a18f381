"""What the scholarly indexes have in common."""

import re
from abc import abstractmethod
from datetime import date
from time import monotonic

from scout_agent.journal.request import Recent
from scout_agent.settings import Settings
from scout_agent.sources.api import Api, RateLimited, TooSlow, Unusable
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.connectors.papers.catalogue import Catalogue
from scout_agent.sources.connectors.papers.paper import Paper
from scout_agent.sources.connectors.recency import first_day
from scout_agent.sources.formats.document import Document
from scout_agent.sources.reader import Reader
from scout_agent.text.terms import terms

PAPERS = 5  # for one query
PATIENCE = 6.0  # seconds; a round of searches waits for the slowest service
REST = 30.0  # seconds for which a slow index is left out, so that it does not hold up every round
OPERATOR = re.compile(r"\b(?:site|filetype):\S+")
SYNTAX = re.compile(r"""[\s"“”():;\[\]{}*?~^|,!\\/+&<>=]+""")


class PaperIndex(Connector):
    url_setting: str  # the field of Settings that holds its address
    rate = (10, 1.0)  # calls, seconds

    def __init__(self, reader: Reader, catalogue: Catalogue, recent: Recent | None) -> None:
        super().__init__(reader)
        self._catalogue, self._resting_until = catalogue, 0.0
        self.settings = reader.network.settings
        self.url = self.url_in(self.settings)
        self.since: date | None = first_day(recent) if recent else None
        self.api = Api(
            self.name, reader.network, rate=self.rate, seconds=PATIENCE, diagnose=self.diagnose
        )
        self.api.is_throttled = self.is_throttled

    @classmethod
    def url_in(cls, settings: Settings) -> str:
        return str(getattr(settings, cls.url_setting))

    @abstractmethod
    async def find(self, words: list[str]) -> list[Paper]: ...

    def diagnose(self, status: int, body: str) -> Unusable | None:
        """The error for a refusal that asking again cannot mend."""
        return None

    def is_throttled(self, status: int, body: bytes) -> bool:
        return False

    async def search(self, query: str) -> list[Hit]:
        if monotonic() < self._resting_until:
            return []
        try:
            return await self.ask(query)
        except (RateLimited, TooSlow) as error:
            if isinstance(error, TooSlow):
                self._resting_until = monotonic() + REST
            self.reader.network.notice(f"Some searches leave {self.name} out. {error}")
            return []

    async def ask(self, query: str) -> list[Hit]:
        """Raises for a slow or busy index too, which `search` goes on without."""
        words = keywords(query)
        papers = await self.find(words) if words else []
        return [self._catalogue.add(paper) for paper in papers if paper.title and paper.url]

    async def open(self, hit: Hit) -> Document:
        return await self._catalogue.open(hit)


def keywords(query: str) -> list[str]:
    """In an index's own query language, a web query's signs would mean other things."""
    words = (word.strip(".-'") for word in SYNTAX.split(OPERATOR.sub("", query)))
    return [word.lower() for word in words if terms(word)]
