"""Tries each configured service for real, and says what to fix."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass

from scout_agent.errors import ModelError, ScoutError, SourceError
from scout_agent.journal.request import MissionRequest
from scout_agent.llm.client import Model
from scout_agent.llm.request import Request
from scout_agent.memory import Memory
from scout_agent.pacing import in_thread
from scout_agent.settings import Settings
from scout_agent.sources.connectors import search
from scout_agent.sources.fetch import http_client
from scout_agent.sources.workers import Workers

PATIENCE = 60


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


async def check_all(settings: Settings) -> list[Check]:
    checks = [check_model(settings), _check("search", _search(settings, wikipedia=False))]
    if settings.wikipedia_url:
        checks.append(_check("wikipedia", _search(settings, wikipedia=True)))
    return await asyncio.gather(*checks, _check("memory", _memory(settings)))


async def check_model(settings: Settings) -> Check:
    return await _check("model", _model(settings))


async def _check(name: str, trial: Awaitable[str]) -> Check:
    try:
        return Check(name, True, await asyncio.wait_for(trial, PATIENCE))
    except ScoutError as error:
        return Check(name, False, str(error))
    except TimeoutError:
        return Check(name, False, f"No answer in {PATIENCE} s. Check its address and the network.")


async def _model(settings: Settings) -> str:
    """Only a completion tests a key: some servers list their models to anyone."""
    async with Model(settings.model_copy(update={"max_tokens": 256}), lambda _: None) as model:
        try:
            await model.ask(Request("doctor", [{"role": "user", "content": "Reply with: ready"}]))
        except ModelError as error:
            hint = "Check that the server runs at that address (SCOUT_BASE_URL), and the account."
            raise ModelError(error.message, hint) from None
    return settings.redact(f"{settings.model_name} answers at {settings.endpoint}")


async def _search(settings: Settings, wikipedia: bool) -> str:
    workers = Workers(1)
    try:
        async with http_client(settings) as http:
            if wikipedia:
                await search.wikipedia(settings, http, lambda _: None).find("water")
                return "answers"
            settings.require_search()
            provider = search.web_search(
                settings, MissionRequest(""), http, workers, lambda _: None
            )
            return f"{settings.search} gave {len(await provider.find('water'))} results"
    except SourceError as error:
        variables = "SCOUT_WIKIPEDIA_URL" if wikipedia else "SCOUT_SEARCH and SCOUT_SEARCH_URL"
        raise SourceError(error.message, error.hint or f"Check the network, {variables}.") from None
    finally:
        workers.close()


async def _memory(settings: Settings) -> str:
    memory = Memory(settings)
    try:
        return await in_thread(memory.check)
    finally:
        memory.close()
