"""Tries each configured service as a mission would, and says what to fix."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from scout_agent.errors import ScoutError, SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.llm import trials
from scout_agent.llm.client import Model
from scout_agent.llm.pictures import can_read_pictures
from scout_agent.memory import Memory
from scout_agent.pacing import in_thread
from scout_agent.settings import Settings, variable_for
from scout_agent.settings.servers import server_names, servers_named
from scout_agent.sources.connectors.connector import Connector, Hit
from scout_agent.sources.connectors.data import Data
from scout_agent.sources.connectors.papers.index import PaperIndex
from scout_agent.sources.connectors.registry import connect
from scout_agent.sources.ocr.pictures import describe
from scout_agent.sources.reader import Reader

PATIENCE, MODEL_PATIENCE = 60, 180  # seconds
QUERY = "tidal power"
PAGES_TRIED = 3  # any one site may be down, or refuse


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


async def check_all(settings: Settings) -> list[Check]:
    models, sources, servers, memory = await asyncio.gather(
        _check_models(settings),
        _check_sources(settings),
        _check_servers(settings),
        _check("memory", _memory(settings)),
    )
    checks = [*models, *sources, *servers, await in_thread(_check_ocr, settings), memory]
    return [Check(check.name, check.ok, settings.redact(check.detail)) for check in checks]


async def check_model(settings: Settings) -> Check:
    """One short reply from the main model, which is enough to test an address and a key."""

    async def trial() -> str:
        async with Model(settings, lambda event: None) as model:
            return await trials.reply(model, "doctor")

    return await _check("model", trial())


async def _check(name: str, trial: Awaitable[str], seconds: float = PATIENCE) -> Check:
    try:
        return Check(name, True, await asyncio.wait_for(trial, seconds))
    except ScoutError as error:
        return Check(name, False, str(error))
    except TimeoutError:
        return Check(name, False, f"No answer in {seconds} s. Check its address and the network.")


async def _check_models(settings: Settings) -> list[Check]:
    # In a home of their own: the trials neither lean on what missions have learned nor change it.
    with TemporaryDirectory() as home:
        events: list[ev.Event] = []
        try:
            model = Model(settings.model_copy(update={"home": Path(home)}), events.append)
        except ScoutError as error:
            return [Check("model", False, str(error))]
        async with model:
            checks = await _try_models(model)
    return checks + _notes(events)


async def _try_models(model: Model) -> list[Check]:
    checks = [await _check("model", trials.reply(model, "doctor"), MODEL_PATIENCE)]
    if not checks[0].ok:
        return checks
    # Each trial takes a role whose model does that work in a mission.
    tool_role = "executor" if model.settings.fast_model else "doctor"
    json_role = "judge" if model.settings.judge_model else "doctor"
    checks.append(await _check("thinking", trials.thinking(model, "doctor"), MODEL_PATIENCE))
    checks.append(await _check("tools", trials.tool_call(model, tool_role), MODEL_PATIENCE))
    checks.append(await _check("json", trials.json_reply(model, json_role), MODEL_PATIENCE))
    return checks


async def _check_sources(settings: Settings) -> list[Check]:
    events: list[ev.Event] = []
    request = MissionRequest(QUERY, papers=any(_paper_indexes(settings)))
    try:
        settings.require_search()
        async with (
            Reader(settings, emit=events.append) as reader,
            connect(request, settings, reader, events.append) as connectors,
        ):
            checks = await _try_connectors(connectors)
    except ScoutError as error:
        return [Check("search", False, str(error))]
    return checks + _notes(events)


def _paper_indexes(settings: Settings) -> list[str]:
    return [settings.openalex_url, settings.arxiv_url, settings.europepmc_url]


async def _try_connectors(connectors: list[Connector]) -> list[Check]:
    """The first connector is the web search; the page is one of its hits."""
    found: dict[Connector, list[Hit]] = {}

    async def search(connector: Connector) -> str:
        ask = connector.ask if isinstance(connector, PaperIndex) else connector.search
        try:
            await connector.prepare()
            found[connector] = await ask(QUERY)
        except SourceError as error:
            raise SourceError(error.message, error.hint or _hint(connector, web)) from None
        return f"{connector.name} gave {len(found[connector])} results"

    web, *others = (c for c in connectors if not isinstance(c, Data))
    checks = await asyncio.gather(
        _check("search", search(web)),
        *(_check(connector.name.lower(), search(connector)) for connector in others),
    )
    if hits := found.get(web):
        return [*checks, await _check("page", _page(web.reader, hits))]
    if web in found:
        return [*checks, Check("note", True, f'No page was tried: "{QUERY}" found none.')]
    return list(checks)


def _hint(connector: Connector, web: Connector) -> str:
    if isinstance(connector, PaperIndex):
        variable = variable_for(connector.url_setting)
        return f"Check the network and {variable}, or set that empty to switch the index off."
    variables = "SCOUT_SEARCH and SCOUT_SEARCH_URL" if connector is web else "its address"
    return f"Check the network, and {variables}."


async def _page(reader: Reader, hits: list[Hit]) -> str:
    """Fetched even if the search service sent its text, since missions follow links too."""
    failures = []
    for hit in hits[:PAGES_TRIED]:
        try:
            document = await reader.open(hit.url, archived=False)
        except SourceError as error:
            failures.append(f"{hit.url}: {error}")
        else:
            return f"read {len(document.text):,} characters from {hit.url}"
    raise SourceError(" ".join(failures), "Check the network and its proxy settings.")


async def _check_servers(settings: Settings) -> list[Check]:
    try:
        names = server_names(settings)
    except ScoutError as error:
        return [Check("mcp.json", False, str(error))]
    return await asyncio.gather(*(_check(f"source {n}", _server(n, settings)) for n in names))


async def _server(name: str, settings: Settings) -> str:
    """It is started and asked for its tools. None is called, since a tool may do anything."""
    (server,) = servers_named([name], settings)
    from scout_agent.sources.connectors.mcp_source import McpSource

    async with Reader(settings) as reader:
        source = McpSource(server, reader)
        try:
            return f"it answers, and Scout may call {', '.join(await source.check())}"
        finally:
            await source.close()


def _check_ocr(settings: Settings) -> Check:
    """Never a failure, since most missions meet no picture."""
    _, how = describe(settings.ocr, can_read_pictures(settings))
    return Check("ocr", True, f"pictures of text: {how}")


async def _memory(settings: Settings) -> str:
    memory = Memory(settings)
    try:
        return await in_thread(memory.check)
    finally:
        memory.close()


def _notes(events: list[ev.Event]) -> list[Check]:
    return [Check("note", True, event.text) for event in events if isinstance(event, ev.Noticed)]
