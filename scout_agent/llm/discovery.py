"""What set-up can offer without asking: keys that are set, and model servers on this machine."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

from scout_agent.errors import ModelError, ScoutError
from scout_agent.llm.account import Account
from scout_agent.llm.refusal import Refusal
from scout_agent.settings import FIELDS, PROVIDERS, Settings, variable_for
from scout_agent.text.cleaning import clean

if TYPE_CHECKING:
    import httpx

OLLAMA, LM_STUDIO = PROVIDERS["ollama"].base_url, "http://localhost:1234/v1"
LOCAL_SECONDS, HOSTED_SECONDS = 1.5, 15


@dataclass(frozen=True)
class FoundKeys:
    """Values for SCOUT_PROVIDER and SCOUT_SEARCH, each with the variable that holds its key."""

    providers: Mapping[str, str]
    search: Mapping[str, str]


@dataclass(frozen=True)
class LocalServer:
    title: str
    provider: str  # with `base_url`, the settings that choose this server
    base_url: str
    models: tuple[str, ...]


def keys_in_environment(settings: Settings | None = None) -> FoundKeys:
    """From variables, `.env` and the config file. No key is tried, and none is returned."""
    loaded = settings or Settings.load()

    def those_set(variables: dict[str, str]) -> dict[str, str]:
        return {
            name: v for name, v in variables.items() if v in FIELDS and getattr(loaded, FIELDS[v])
        }

    services = get_args(Settings.model_fields["search"].annotation)
    return FoundKeys(
        those_set({name: provider.key_variable for name, provider in PROVIDERS.items()}),
        those_set({name: variable_for(f"{name}_api_key") for name in services}),
    )


async def local_servers(ollama: str = OLLAMA, lm_studio: str = LM_STUDIO) -> list[LocalServer]:
    """Those that answer at their OpenAI-compatible address. No key is sent, and no proxy used."""
    import httpx

    async def look(title: str, provider: str, base_url: str) -> LocalServer | None:
        try:
            models = await _models(http, base_url, LOCAL_SECONDS)
        except (Refusal, ScoutError):
            return None
        return LocalServer(title, provider, base_url, tuple(models))

    async with httpx.AsyncClient(trust_env=False) as http:
        found = await asyncio.gather(
            look("Ollama", "ollama", ollama), look("LM Studio", "generic", lm_studio)
        )
    return [server for server in found if server]


async def list_models(settings: Settings) -> list[str]:
    """The chat models at the settings' address. Raises a ScoutError that gives the cause.

    A list does not prove the key, since some servers give it to anyone.
    """
    import httpx

    settings.require_model()
    key = settings.model_key.get_secret_value() or "none"
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {key}"}) as http:
        try:
            return await _models(http, settings.endpoint, HOSTED_SECONDS)
        except Refusal as refusal:
            account = Account(settings)
            account.raise_if_fatal(refusal)
            raise ModelError(f"The server lists no models: {account.reason(refusal)}.") from None


async def _models(http: "httpx.AsyncClient", base_url: str, seconds: float) -> list[str]:
    import httpx

    host = httpx.URL(base_url).netloc.decode()
    try:
        response = await asyncio.wait_for(http.get(f"{base_url}/models", timeout=seconds), seconds)
    except (httpx.HTTPError, TimeoutError):
        raise ModelError(f"No answer from {host}.", "Check that the server runs.") from None
    if not response.is_success:
        raise Refusal(response.status_code, response.text, response.headers)
    try:
        # Ollama with nothing pulled lists null, and Gemini puts "models/" before each name.
        names = [clean(m["id"]).removeprefix("models/") for m in response.json()["data"] or []]
    except (ValueError, TypeError, KeyError, RecursionError):
        hint = "Check its address, which most often ends in /v1."
        raise ModelError(f"What {host} sent is not a list of models.", hint) from None
    return [name for name in names if "embed" not in name.lower()]
