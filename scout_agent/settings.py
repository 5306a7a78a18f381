"""Settings: an argument beats a variable, which beats `.env`, which beats the config file."""

import io
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import platformdirs
from dotenv import dotenv_values, set_key
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError

from scout_agent.errors import UsageError


@dataclass(frozen=True)
class Provider:
    """How one OpenAI-compatible service differs from the rest."""

    title: str
    base_url: str = ""
    model: str = ""
    key_variable: str = ""
    context: int = 32_000
    max_tokens_field: str = "max_tokens"
    reasoning_off: Mapping[str, Any] = field(default_factory=lambda: {"reasoning_effort": None})
    reasons_with_tools: bool = True
    rpm: int = 0
    prices: tuple[float, float, float] = (0, 0, 0)  # input, cached, output; per million tokens
    currency: str = ""


PROVIDERS = {
    "sarvam": Provider(
        "Sarvam",
        "https://api.sarvam.ai/v1",
        "sarvam-105b",
        "SARVAM_API_KEY",
        context=128_000,
        rpm=40,
        prices=(15, 5, 60),
        currency="₹",
    ),
    "openai": Provider(
        "OpenAI",
        "https://api.openai.com/v1",
        "gpt-5.4-mini",
        "OPENAI_API_KEY",
        context=128_000,
        max_tokens_field="max_completion_tokens",
        reasoning_off={"reasoning_effort": "none"},
        reasons_with_tools=False,
    ),
    "openrouter": Provider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "openrouter/auto",
        "OPENROUTER_API_KEY",
        context=128_000,
        reasoning_off={"reasoning_effort": "none"},
    ),
    "ollama": Provider(
        "Ollama", "http://localhost:11434/v1", reasoning_off={"reasoning_effort": "none"}
    ),
    "generic": Provider("Any OpenAI-compatible server"),
}
# Each address, and the keys that would be sent to it.
KEYS_SENT_TO = {
    "SCOUT_BASE_URL": ("SCOUT_API_KEY",),
    "SCOUT_PROVIDER": ("SCOUT_API_KEY",),
    "SCOUT_SEARCH_URL": ("TAVILY_API_KEY", "BRAVE_API_KEY", "EXA_API_KEY", "SERPER_API_KEY"),
    "SCOUT_OPENALEX_URL": ("OPENALEX_API_KEY",),
}


def _web_address(value: str) -> str:
    parts = urlsplit(value)
    if value and not (parts.scheme in ("http", "https") and parts.hostname):
        raise ValueError("must start with http:// or https://")
    if value and not re.fullmatch(
        r"(.*@)?([\w.-]+|\[[\w:.]+\])(:\d{1,4}|:[1-6]\d{4})?", parts.netloc
    ):
        raise ValueError("its host or port is mistyped")
    return value.rstrip("/")


def _header_safe(key: SecretStr) -> SecretStr:
    if not all("!" <= sign <= "~" for sign in key.get_secret_value()):
        raise ValueError("holds a space or a sign that no key has")
    return key


Address = Annotated[str, AfterValidator(_web_address)]
Key = Annotated[SecretStr, AfterValidator(_header_safe)]
NO_SECRET = SecretStr("")
EMPTY_MEANS_OFF = [
    f"SCOUT_{name}_URL"
    for name in ("WIKIPEDIA", "OPENALEX", "ARXIV", "EUROPEPMC", "CROSSREF", "ARCHIVE")
]
UNPREFIXED = ("mongodb_uri", "max_steps", "max_iterations_per_step")


def variable_for(name: str) -> str:
    own = name in UNPREFIXED or name.endswith("_api_key")
    return name.upper() if own else f"SCOUT_{name.upper()}"


class Settings(BaseModel):
    """Each field is read from the variable `variable_for(field)`; docs/settings.md has them all."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    provider: Literal["sarvam", "openai", "openrouter", "ollama", "generic"] | None = None
    model: str = ""
    base_url: Address = ""
    api_key: Key = NO_SECRET
    sarvam_api_key: Key = NO_SECRET
    openai_api_key: Key = NO_SECRET
    openrouter_api_key: Key = NO_SECRET
    reasoning: Literal["on", "off"] = "on"
    context_tokens: int | None = Field(None, ge=2048)
    max_tokens: int = Field(4096, ge=256)
    rpm: int | None = Field(None, ge=0)
    chunk_timeout: float = Field(90, gt=0)
    call_timeout: float = Field(600, gt=0)
    price_input: float | None = Field(None, ge=0)
    price_cached: float | None = Field(None, ge=0)
    price_output: float | None = Field(None, ge=0)
    currency: str | None = None

    search: Literal["ddgs", "tavily", "searxng", "brave", "exa", "serper"] = "ddgs"
    search_url: Address = ""
    tavily_api_key: Key = NO_SECRET
    brave_api_key: Key = NO_SECRET
    exa_api_key: Key = NO_SECRET
    serper_api_key: Key = NO_SECRET
    openalex_api_key: Key = NO_SECRET
    openalex_url: Address = "https://api.openalex.org"
    arxiv_url: Address = "https://export.arxiv.org/api/query"
    europepmc_url: Address = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    crossref_url: Address = "https://api.crossref.org"
    archive_url: Address = "https://archive.org"
    browser: str = ""  # the path of a Chromium, or "off"; by default one is looked for
    wikipedia_url: Address = "https://en.wikipedia.org/w/api.php"
    contact: str = Field("", pattern=r"^[ -~]*$")
    allow_hosts: str = ""
    tool_timeout: float = Field(25, gt=0)

    max_steps: int | None = Field(None, ge=1, le=40)
    max_iterations_per_step: int | None = Field(None, ge=1, le=20)
    critic_threshold: float = Field(7, ge=0, le=10)

    mongodb_uri: SecretStr = NO_SECRET
    home: Path | None = None
    remarks: tuple[str, ...] = ()  # what loading passed over, for the front end to say

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """Read every layer; `overrides` are by field name, and None means not given."""
        given = {variable_for(k): v for k, v in overrides.items() if v is not None}
        given = _ours(os.environ) | given
        local, remarks = _working_folder_layer()
        home = given.get("SCOUT_HOME") or local.get("SCOUT_HOME")
        config = _read(_folder(home, "config") / "config.env")
        if "SCOUT_HOME" in local and "SCOUT_HOME" not in given:
            local = config | local  # a file that .env points at is trusted no more than .env is
        values = config | local | given
        for address, keys in KEYS_SENT_TO.items():
            for key in keys:
                strange = key in values and values[key] != local.get(key)
                if address in local and address not in given and strange:
                    del values[key]
                    remarks += (f"{key} is not used: {address} is from .env, and the key is not.",)
        fields = {FIELDS[name]: value for name, value in values.items()}
        try:
            return cls.model_validate({**fields, "remarks": remarks})
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ")
            raise UsageError(f"{variable_for(str(fault['loc'][0]))}: {reason}.") from None

    def save(self, **values: str) -> None:
        """Write settings, by field name, to the config file, which only the user can read."""
        self.config_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.config_file.touch(mode=0o600)
        self.config_file.chmod(0o600)
        for name, value in values.items():
            set_key(self.config_file, variable_for(name), value)

    @property
    def config_file(self) -> Path:
        return _folder(self.home, "config") / "config.env"

    @property
    def data_dir(self) -> Path:
        return _folder(self.home, "data")

    @property
    def cache_dir(self) -> Path:
        return _folder(self.home, "cache")

    @property
    def preset(self) -> Provider:
        return PROVIDERS[self.provider or ("generic" if self.base_url else "sarvam")]

    @property
    def endpoint(self) -> str:
        return self.base_url or self.preset.base_url

    @property
    def model_name(self) -> str:
        return self.model or self.preset.model or "default"

    @property
    def prices(self) -> tuple[float, ...]:
        """For a million input, cached and output tokens."""
        cached = self.price_input if self.price_cached is None else self.price_cached
        pairs = zip((self.price_input, cached, self.price_output), self.preset.prices, strict=True)
        return tuple(listed if given is None else given for given, listed in pairs)

    @property
    def model_key(self) -> SecretStr:
        """A provider's own variable goes to that provider's host only."""
        own: SecretStr = getattr(self, self.preset.key_variable.lower(), NO_SECRET)
        return (own or self.api_key) if self._at_provider else self.api_key

    @property
    def has_model(self) -> bool:
        needs_key = self._at_provider and bool(self.preset.key_variable)
        return bool(self.endpoint) and (bool(self.model_key) or not needs_key)

    @property
    def _at_provider(self) -> bool:
        return urlsplit(self.endpoint)[:2] == urlsplit(self.preset.base_url)[:2]

    def require_model(self) -> None:
        if not self.endpoint:
            raise UsageError("No model address is set.", "Set SCOUT_BASE_URL, or pass --no-model.")
        if not self.has_model:
            hint = f"Set {self.preset.key_variable}, or pass --no-model for a digest of quotes."
            raise UsageError("No model key is set.", hint)

    def require_search(self) -> None:
        if self.search == "searxng" and not self.search_url:
            raise UsageError("SearXNG has no address.", "Set SCOUT_SEARCH_URL.")
        key = f"{self.search}_api_key"
        if key in Settings.model_fields and not (getattr(self, key) or self.search_url):
            raise UsageError(f"{self.search.title()} has no key.", f"Set {variable_for(key)}.")

    def redact(self, text: str) -> str:
        """Hide every key and password; a service may echo one in its error."""
        secrets = [v.get_secret_value() for v in vars(self).values() if isinstance(v, SecretStr)]
        addresses = (self.base_url, self.search_url, self.wikipedia_url, *secrets)
        secrets += [a.partition("//")[2].rpartition("@")[0].partition(":")[2] for a in addresses]
        for secret in secrets:
            # A dummy such as "x" for a local server is no secret, and hiding it would garble text.
            text = text.replace(secret, "***") if len(secret) > 3 else text
        return text


FIELDS = {variable_for(name): name for name in Settings.model_fields if name != "remarks"}


def _folder(home: str | Path | None, kind: str) -> Path:
    if home:
        root = Path(home).expanduser().absolute()
        return root / "cache" if kind == "cache" else root
    folder: Path = getattr(platformdirs, f"user_{kind}_path")("scout", appauthor=False)
    return folder


def _ours(values: Mapping[str, str | None]) -> dict[str, str]:
    """An empty value counts as unset, except where empty means off."""
    known = {k: v.strip() for k, v in values.items() if k in FIELDS and v is not None}
    return {k: v for k, v in known.items() if v or k in EMPTY_MEANS_OFF}


def _read(file: Path) -> dict[str, str]:
    if not file.is_file():
        return {}
    try:
        saved = file.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    text = io.StringIO(saved.decode(json.detect_encoding(saved), "replace"), newline=None)
    # No interpolation: `${OTHER_KEY}` would pair a key from elsewhere with this file's address.
    values = _ours(dotenv_values(stream=text, interpolate=False))
    if garbled := [name for name, value in values.items() if "\ufffd" in value]:
        raise UsageError(f"{garbled[0]} in {file} cannot be read.", "Save the file as UTF-8.")
    return values


def _working_folder_layer() -> tuple[dict[str, str], tuple[str, ...]]:
    """The working folder's `.env` may be another project's, so it has to name Scout to count."""
    values = _read(Path(".env"))
    if not values or any(name.startswith(("SCOUT_", "SARVAM_")) for name in values):
        return values, ()
    return {}, (f".env is not used ({', '.join(values)}): it sets no SCOUT_ or SARVAM_ name.",)
