"""Every setting, with its type and default."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from urllib.parse import urlsplit

from dotenv import set_key
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError

from scout_agent.errors import UsageError
from scout_agent.settings.layers import Layers, folder
from scout_agent.settings.providers import PROVIDERS, Provider


def _known_provider(name: str) -> str:
    if name not in PROVIDERS:
        raise ValueError(f"must be one of {', '.join(PROVIDERS)}")
    return name


def _web_address(value: str) -> str:
    parts = urlsplit(value)
    if value and not (parts.scheme in ("http", "https") and parts.hostname):
        raise ValueError("must start with http:// or https://")
    if value and not re.fullmatch(
        r"(.*@)?([\w.-]+|\[[\w:.]+\])(:\d{1,4}|:[1-6]\d{4})?", parts.netloc
    ):
        raise ValueError("its host or port is mistyped")
    return value.rstrip("/")


def _same_origin(one: str, other: str) -> bool:
    return urlsplit(one)[:2] == urlsplit(other)[:2]


def _header_safe(key: SecretStr) -> SecretStr:
    if not all("!" <= sign <= "~" for sign in key.get_secret_value()):
        raise ValueError("holds a space or a sign that no key has")
    return key


Address = Annotated[str, AfterValidator(_web_address)]
Key = Annotated[SecretStr, AfterValidator(_header_safe)]
SearchService = Literal["ddgs", "tavily", "searxng", "brave", "exa", "serper"]
NO_SECRET = SecretStr("")
PASSWORD = re.compile(r"//[^:\n]*:(.*)@")
OF_LOADING = ("warnings", "is_home_from_dotenv")  # fields that no variable sets
UNPREFIXED = ("mongodb_uri", "max_steps", "max_iterations_per_step")


def variable_for(name: str) -> str:
    own = name in UNPREFIXED or name.endswith("_api_key")
    return name.upper() if own else f"SCOUT_{name.upper()}"


def key_field(service: str) -> str:
    return f"{service}_api_key"


class Settings(BaseModel):
    """Each field is read from the variable `variable_for(field)`. The manual has them all."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    provider: Annotated[str, AfterValidator(_known_provider)] | None = None
    model: str = ""
    fast_model: str = ""
    judge_model: str = ""
    base_url: Address = ""
    api_key: Key = NO_SECRET
    sarvam_api_key: Key = NO_SECRET
    openai_api_key: Key = NO_SECRET
    anthropic_api_key: Key = NO_SECRET
    gemini_api_key: Key = NO_SECRET
    deepseek_api_key: Key = NO_SECRET
    groq_api_key: Key = NO_SECRET
    openrouter_api_key: Key = NO_SECRET
    reasoning: Literal["on", "off", "always"] = "on"
    context_tokens: int | None = Field(None, ge=2048)
    max_tokens: int | None = Field(None, ge=256)
    rpm: int | None = Field(None, ge=0)
    tpm: int | None = Field(None, ge=0)
    chunk_timeout: float = Field(90, gt=0)
    call_timeout: float = Field(600, gt=0)
    price_input: float | None = Field(None, ge=0)
    price_cached: float | None = Field(None, ge=0)
    price_output: float | None = Field(None, ge=0)
    currency: str | None = None

    search: SearchService = "ddgs"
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
    critic_threshold: float | None = Field(None, ge=0, le=10)
    strict: bool = False
    ocr: Literal["auto", "tesseract", "model", "off"] = "auto"

    mongodb_uri: SecretStr = NO_SECRET
    home: Path | None = None
    warnings: tuple[str, ...] = ()  # what loading passed over, for the front end to say
    is_home_from_dotenv: bool = False

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """Read every layer; `overrides` are by field name, and None means not given."""
        given = {variable_for(k): v for k, v in overrides.items() if v is not None}
        layers = Layers(FIELDS, KEYS_SENT_TO)
        values = layers.beneath(layers.known(os.environ) | given)
        fields = {FIELDS[name]: value for name, value in values.items()}
        try:
            return cls.model_validate(fields | {name: getattr(layers, name) for name in OF_LOADING})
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
        return folder(self.home, "config") / "config.env"

    @property
    def data_dir(self) -> Path:
        return folder(self.home, "data")

    @property
    def cache_dir(self) -> Path:
        return folder(self.home, "cache")

    @property
    def preset(self) -> Provider:
        """The provider named, or else the one whose address is given."""
        if self.provider or not self.base_url:
            return PROVIDERS[self.provider or "sarvam"]
        at_address = (p for p in PROVIDERS.values() if _same_origin(p.base_url, self.base_url))
        return next(at_address, PROVIDERS["generic"])

    @property
    def endpoint(self) -> str:
        return self.base_url or self.preset.base_url

    @property
    def model_name(self) -> str:
        return self.model or self.preset.model or "default"

    def model_for(self, role: str) -> str:
        if role in ("executor", "extractor") and self.fast_model:
            return self.fast_model
        if role == "judge" and self.judge_model:
            return self.judge_model
        return self.model_name

    @property
    def prices(self) -> tuple[float, ...]:
        """For a million input, cached and output tokens."""
        cached = self.price_input if self.price_cached is None else self.price_cached
        pairs = zip((self.price_input, cached, self.price_output), self.preset.prices, strict=True)
        return tuple(listed if given is None else given for given, listed in pairs)

    @property
    def key_variable(self) -> str:
        """Where the model's key comes from. A provider's own goes to that provider's host only."""
        own = self.preset.key_variable
        if own and self._at_provider and getattr(self, FIELDS[own]):
            return own
        return "SCOUT_API_KEY"

    @property
    def model_key(self) -> SecretStr:
        key: SecretStr = getattr(self, FIELDS[self.key_variable])
        return key

    @property
    def has_model(self) -> bool:
        needs_key = self._at_provider and bool(self.preset.key_variable)
        return bool(self.endpoint) and (bool(self.model_key) or not needs_key)

    @property
    def _at_provider(self) -> bool:
        return _same_origin(self.endpoint, self.preset.base_url)

    def require_model(self) -> None:
        if not self.endpoint:
            raise UsageError("No model address is set.", "Set SCOUT_BASE_URL, or pass --no-model.")
        if not self.has_model:
            hint = f"Set {self.preset.key_variable}, or pass --no-model for a digest of quotes."
            raise UsageError("No model key is set.", hint)

    def require_search(self) -> None:
        if self.search == "searxng" and not self.search_url:
            raise UsageError("SearXNG has no address.", "Set SCOUT_SEARCH_URL.")
        key = key_field(self.search)
        if key in Settings.model_fields and not (getattr(self, key) or self.search_url):
            raise UsageError(f"{self.search.title()} has no key.", f"Set {variable_for(key)}.")

    def redact(self, text: str) -> str:
        """Hide every key and password; a service may echo one in its error."""
        values = vars(self).values()
        keys = [value.get_secret_value() for value in values if isinstance(value, SecretStr)]
        addresses = [value for name, value in vars(self).items() if name.endswith("_url")]
        passwords = PASSWORD.findall("\n".join([*addresses, *keys]))
        for secret in [*keys, *passwords]:
            # A dummy such as "x" for a local server is no secret, and hiding it would garble text.
            if len(secret) > 3:
                text = text.replace(secret, "***")
        return text


FIELDS = {variable_for(name): name for name in Settings.model_fields if name not in OF_LOADING}
# Each address, and the keys that would be sent to it.
KEYS_SENT_TO = {
    "SCOUT_BASE_URL": ["SCOUT_API_KEY"],
    "SCOUT_PROVIDER": ["SCOUT_API_KEY"],
    "SCOUT_SEARCH_URL": [variable_for(key_field(name)) for name in get_args(SearchService)],
    "SCOUT_OPENALEX_URL": ["OPENALEX_API_KEY"],
}
