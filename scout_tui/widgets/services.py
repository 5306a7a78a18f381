"""Set-up's two forms. Each gives its `values` as settings, by field name."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, get_args

from textual.app import ComposeResult
from textual.containers import VerticalGroup

from scout_agent.settings import PROVIDERS, Settings
from scout_agent.text.wording import count
from scout_tui.look import GOOD, dotted, ink
from scout_tui.widgets.fields import Field, Labelled, Options
from scout_tui.widgets.rows import Listing, Row

if TYPE_CHECKING:
    from scout_agent.llm.discovery import LocalServer

SEARCH_TITLES = {"ddgs": "Free, no key", "searxng": "SearXNG"}


def _secret(id: str) -> Field:
    field = Field(id=id)
    field.password = True
    return field


class ModelForm(VerticalGroup):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.border_title = "Choose a model"
        self._has_model = settings.has_model
        self._first = next(name for name, p in PROVIDERS.items() if p is settings.preset)
        self._keys: Mapping[str, str] = {}  # the variable that holds each provider's key
        self._servers: dict[str, LocalServer] = {}  # by the choice that stands for each
        self._choice = Options(self._titles(), self._first, id="provider")
        self._address, self._key, self._model = (
            Field(id="address"),
            _secret("key"),
            Field(id="name"),
        )
        self.models = Listing("Its models", id="models")

    def compose(self) -> ComposeResult:
        yield Labelled("Provider", self._choice)
        yield Labelled("Address", self._address)
        yield Labelled("Key", self._key)
        yield Labelled("Model", self._model)
        yield Labelled("Installed", self.models)

    def on_mount(self) -> None:
        self._describe()

    @property
    def _provider(self) -> str:
        server = self._servers.get(self._choice.value)
        return server.provider if server else self._choice.value

    @property
    def is_hosted(self) -> bool:
        return bool(PROVIDERS[self._provider].key_variable)

    @property
    def first_field(self) -> Field:
        return self._key if self.is_hosted else self._address

    @property
    def _has_begun(self) -> bool:
        has_typed = any(field.value for field in (self._address, self._key, self._model))
        return has_typed or not self._choice.has_focus or self._choice.value != self._first

    def _titles(self) -> dict[str, str]:
        titles = {name: p.title for name, p in PROVIDERS.items() if name != "generic"}
        titles |= {name: server.title for name, server in self._servers.items()}
        found = {name: f"{titles[name]} ✓" for name in (*self._keys, *self._servers)}
        return titles | found | {"generic": "Other"}

    def offer(self, keys: Mapping[str, str], servers: Sequence["LocalServer"]) -> None:
        """Mark what was found, and choose it unless the user has a model or has begun."""
        self._keys = keys
        self._servers = {s.title if s.provider == "generic" else s.provider: s for s in servers}
        self._choice.relabel(self._titles())
        running = (f"{s.title} with {count(len(s.models), 'model')}" for s in servers)
        if found := dotted(*keys.values(), *running):
            self.border_subtitle = ink(("✓ found ", GOOD), found)
        if found and not (self._has_model or self._has_begun):
            self._choice.value = [*keys, *self._servers][0]
        self._describe()

    def on_options_changed(self) -> None:
        """A key typed for one provider must never be sent to the next."""
        for field in (self._address, self._key, self._model):
            field.clear()
        self.models.cursor = 0
        self._describe()

    def _describe(self) -> None:
        preset, server = PROVIDERS[self._provider], self._servers.get(self._choice.value)
        self.query_one("#address-row").display = not self.is_hosted
        usual = server.base_url if server else preset.base_url
        self._address.placeholder = usual or "such as http://localhost:8080/v1"
        if variable := self._keys.get(self._provider):
            self._key.placeholder = f"the one in {variable}; or paste another"
        elif self.is_hosted:
            self._key.placeholder = f"paste your {preset.title} key"
        else:
            self._key.placeholder = "if it needs one"
        models = server.models if server else ()
        self.query_one("#models-row").display = bool(models)
        self.models.show([Row(ink(name), key=name, wraps=False) for name in models])
        self.on_rows_moved()

    def on_rows_moved(self) -> None:
        usual = self.models.key or PROVIDERS[self._provider].model
        self._model.placeholder = ink(str(usual or "the model's name on that server")).plain

    def values(self) -> dict[str, str]:
        server = self._servers.get(self._choice.value)
        values = {
            "provider": self._provider,
            "base_url": self._address.value.strip() or (server.base_url if server else ""),
            "model": self._model.value.strip() or str(self.models.key or ""),
            "api_key": "",
        }
        if key := self._key.value.strip():
            values[PROVIDERS[self._provider].key_variable.lower() or "api_key"] = key
        return values


class SearchForm(VerticalGroup):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.border_title = "Search the web with"
        self._settings = settings
        self._keys: Mapping[str, str] = {}
        self._choice = Options(self._titles(), settings.search, id="service")
        self._address, self._key = Field(id="search-address"), _secret("search-key")

    def compose(self) -> ComposeResult:
        yield Labelled("Service", self._choice)
        yield Labelled("Address", self._address)
        yield Labelled("Key", self._key)

    def on_mount(self) -> None:
        self._describe()

    @property
    def _key_field(self) -> str:
        name = f"{self._choice.value}_api_key"
        return name if name in Settings.model_fields else ""

    @property
    def first_field(self) -> Field:
        return self._key if self._key_field else self._address

    def _titles(self) -> dict[str, str]:
        services = get_args(Settings.model_fields["search"].annotation)
        titles = {name: SEARCH_TITLES.get(name, name.title()) for name in services}
        return titles | {name: f"{titles[name]} ✓" for name in self._keys}

    def offer(self, keys: Mapping[str, str]) -> None:
        """Only marked: queries never go to a service that the user did not choose."""
        self._keys = keys
        self._choice.relabel(self._titles())
        if keys:
            self.border_subtitle = ink(("✓ found ", GOOD), dotted(*keys.values()))
        self._describe()

    def on_options_changed(self) -> None:
        self._address.clear()
        self._key.clear()
        self._describe()

    def _describe(self) -> None:
        service = self._choice.value
        self.query_one("#search-address-row").display = service == "searxng"
        self.query_one("#search-key-row").display = bool(self._key_field)
        in_use = self._settings.search_url if self._settings.search == "searxng" else ""
        self._address.placeholder = self._settings.redact(in_use) or "such as http://localhost:8888"
        self._key.placeholder = f"paste your {service.title()} key"
        if variable := self._keys.get(service):
            self._key.placeholder = f"the one in {variable}; or paste another"

    def values(self) -> dict[str, str]:
        """Nothing, if nothing was changed. One service's address is never kept for another."""
        service, address = self._choice.value, self._address.value.strip()
        values = {}
        if service != self._settings.search or address:
            values = {"search": service, "search_url": address}
        if self._key_field and (key := self._key.value.strip()):
            values[self._key_field] = key
        return values
