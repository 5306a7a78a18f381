"""The connectors that a mission uses."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from scout_agent.journal.files import Emit
from scout_agent.journal.request import MissionRequest
from scout_agent.settings import Settings
from scout_agent.settings.servers import servers_named
from scout_agent.sources.connectors.connector import Connector
from scout_agent.sources.connectors.data import Data
from scout_agent.sources.connectors.documents import LocalDocuments
from scout_agent.sources.connectors.papers.arxiv import Arxiv
from scout_agent.sources.connectors.papers.catalogue import Catalogue, WebWithPapers
from scout_agent.sources.connectors.papers.crossref import Crossref
from scout_agent.sources.connectors.papers.europepmc import EuropePmc
from scout_agent.sources.connectors.papers.index import PaperIndex
from scout_agent.sources.connectors.papers.openalex import OpenAlex
from scout_agent.sources.connectors.web.brave import Brave
from scout_agent.sources.connectors.web.ddgs import Ddgs
from scout_agent.sources.connectors.web.exa import Exa
from scout_agent.sources.connectors.web.searxng import SearXNG
from scout_agent.sources.connectors.web.serper import Serper
from scout_agent.sources.connectors.web.service import WebSearch
from scout_agent.sources.connectors.web.tavily import Tavily
from scout_agent.sources.connectors.web.wikipedia import Wikipedia
from scout_agent.sources.reader import Reader

SEARCH_SERVICES: dict[str, type[WebSearch]] = {  # by the value of SCOUT_SEARCH
    "brave": Brave,
    "ddgs": Ddgs,
    "exa": Exa,
    "searxng": SearXNG,
    "serper": Serper,
    "tavily": Tavily,
}
INDEXES: tuple[type[PaperIndex], ...] = (OpenAlex, Arxiv, EuropePmc)


@asynccontextmanager
async def connect(
    request: MissionRequest, settings: Settings, reader: Reader, emit: Emit
) -> AsyncIterator[list[Connector]]:
    """Local documents come first. Which of them may be asked what is the access policy's to say."""
    connectors: list[Connector] = []
    if request.docs:
        connectors.append(LocalDocuments(request.docs, settings.cache_dir, reader, emit))
    async with AsyncExitStack() as stack:
        for server in servers_named(request.sources, settings):
            from scout_agent.sources.connectors.mcp_source import McpSource

            connectors.append(McpSource(server, reader))
        for private in connectors:
            stack.push_async_callback(private.close)
        if request.uses_web:
            web = SEARCH_SERVICES[settings.search](reader, request)
            stack.push_async_callback(web.close)
            if request.papers:
                crossref = Crossref(reader.network)
                stack.push_async_callback(crossref.close)
                connectors += _with_papers(web, crossref)
            else:
                connectors.append(web)
            if settings.wikipedia_url and reader.permits(settings.wikipedia_url):
                connectors.append(Wikipedia(reader))
        # Last, and always: without documents it holds the data files that the web gives.
        data = Data(request.docs, settings.cache_dir, reader, emit)
        stack.push_async_callback(data.close)
        yield [*connectors, data]


def _with_papers(web: WebSearch, crossref: Crossref) -> list[Connector]:
    reader, catalogue = web.reader, Catalogue(web.reader, crossref)
    reader.annotate = crossref.annotate
    chosen = [index for index in INDEXES if index.url_in(web.settings)]
    indexes = [index(reader, catalogue, web.request.recent) for index in chosen]
    return [WebWithPapers(web, catalogue), *indexes]
