"""The connectors that a mission uses."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scout_agent.journal.files import Emit
from scout_agent.journal.request import MissionRequest
from scout_agent.settings import Settings
from scout_agent.sources.connectors import search
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.connectors.documents import LocalDocuments
from scout_agent.sources.fetch import http_client
from scout_agent.sources.reader import Reader
from scout_agent.sources.workers import Workers


class Web(Connector):
    def __init__(self, reader: Reader, name: str, service: search.Search) -> None:
        super().__init__(reader)
        self.name, self.service = name, service

    async def search(self, query: str) -> list[Hit]:
        return await self.service.find(query)


class Wikipedia(Web):
    tool = "wikipedia"
    description = "Look a topic up in Wikipedia."


@asynccontextmanager
async def connect(
    request: MissionRequest, settings: Settings, reader: Reader, emit: Emit
) -> AsyncIterator[list[Connector]]:
    """Local documents come first. Which of them may be asked what is the access policy's to say."""
    connectors: list[Connector] = []
    if request.docs:
        connectors.append(LocalDocuments(request.docs, settings.cache_dir, reader, emit))
    searchers = Workers()
    try:
        async with http_client(settings) as http:
            if request.uses_web:
                web = search.web_search(settings, request, http, searchers, emit)
                connectors.append(Web(reader, settings.search, web))
                if reader.permits(settings.wikipedia_url):
                    wikipedia = search.wikipedia(settings, http, emit)
                    connectors.append(Wikipedia(reader, "Wikipedia", wikipedia))
            yield connectors
    finally:
        searchers.close()
