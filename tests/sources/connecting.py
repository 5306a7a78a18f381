"""Opens a reader and its connectors as a mission does."""

from contextlib import asynccontextmanager
from types import SimpleNamespace

from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.settings import Settings
from scout_agent.sources.connectors.registry import connect
from scout_agent.sources.formats.extract import warm
from scout_agent.sources.guard import SiteFilter
from scout_agent.sources.reader import Reader
from scout_agent.sources.workers import Workers


class KeptWorkers(Workers):
    """Starting them for each test would take most of its time."""

    def close(self):
        if self._pool and not self._pool.active:
            super().close()


WORKERS = KeptWorkers(1, warm)


class Session(SimpleNamespace):
    @property
    def notices(self):
        return [event.text for event in self.events if isinstance(event, ev.Noticed)]


@asynccontextmanager
async def connected(settings=None, **options):
    request, events = MissionRequest("", **options), []
    settings = Settings.load(**(settings or {}))
    sites = SiteFilter(request.sites, request.exclude_sites)
    async with Reader(settings, sites.permits, events.append) as reader:
        reader.workers = WORKERS
        async with connect(request, settings, reader, events.append) as connectors:
            named = {connector.name: connector for connector in connectors[:-1]}  # less the data
            yield Session(reader=reader, web=connectors[0], named=named, events=events)


async def opened(address, **settings):
    async with connected(settings) as session:
        return await session.reader.open(address)
