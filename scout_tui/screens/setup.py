"""The Set-up screen: choose a provider, test a key, and keep it where only the user can read it."""

import asyncio
from importlib import import_module
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from scout_agent.errors import ScoutError, UsageError
from scout_agent.settings import PROVIDERS, Settings
from scout_tui.look import ACCENT, BAD, MUTED, Part, ink
from scout_tui.screens.base import BACK, ScoutScreen
from scout_tui.screens.launch import wordmark
from scout_tui.widgets.bars import KeyBar, TitleBar
from scout_tui.widgets.fields import Field, Labelled, Options
from scout_tui.widgets.rows import Listing, Row

WAYS_ON = {
    "save": ("Test and save", "where only you can read it"),
    "back": ("Go on without a model", "for a digest of quotes"),
    "app.demo": ("Watch the demo", "no key, no network"),
}


class SetupScreen(ScoutScreen):
    CSS_PATH = "setup.tcss"
    AUTO_FOCUS = "Options"
    ABOUT = "Scout plans, writes and checks with a language model. The key goes only to its host."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "Go on"),
        Binding("down", "app.focus_next", "Move", key_display="↑↓"),
        Binding("up", "app.focus_previous", show=False),
        BACK,
    ]

    def compose(self) -> ComposeResult:
        titles = {name: "Other" if name == "generic" else p.title for name, p in PROVIDERS.items()}
        chosen = next(name for name, p in PROVIDERS.items() if p is self.app.settings.preset)
        yield TitleBar()
        with Vertical(id="form"):
            yield Static(wordmark(), id="wordmark")
            with Vertical(id="model") as box:
                box.border_title = "Choose a model"
                yield Labelled("Provider", Options(titles, chosen, id="provider"))
                yield Labelled("Address", Field(id="address"))
                yield Labelled("Key", Field(id="key"))
                yield Labelled("Model", Field(id="name"))
            yield Listing("Then", id="ways")
            yield Static(id="outcome")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(ink("Set-up"))
        self._field("key").password = True
        ways = {**WAYS_ON, "back": ("Keep the model in use", self.app.settings.model_name)}
        self.query_one(Listing).show(
            [
                Row(ink((about, MUTED)), ink(f"{title:<23}"), key=action)
                for action, (title, about) in (
                    ways if self.app.settings.has_model else WAYS_ON
                ).items()
            ]
        )
        self.on_options_changed()

    def _field(self, id: str) -> Field:
        return self.query_one(f"#{id}", Field)

    def on_options_changed(self) -> None:
        """A key typed for one provider must never be sent to the next."""
        preset = PROVIDERS[self.query_one(Options).value]
        self.query_one("#address-row").set_class(bool(preset.key_variable), "-absent")
        hints = {
            "address": preset.base_url or "such as http://localhost:8080/v1",
            "key": f"paste your {preset.title} key" if preset.key_variable else "if it needs one",
            "name": preset.model or "the model's name on that server",
        }
        for id, hint in hints.items():
            self._field(id).value, self._field(id).placeholder = "", hint

    def on_input_submitted(self, event: Field.Submitted) -> None:
        """Enter on a hosted provider's key is enough; a server also needs its model named."""
        hosted = PROVIDERS[self.query_one(Options).value].key_variable
        if hosted or event.input.id == "name":
            self.action_save()
        else:
            self.focus_next()

    async def on_rows_chosen(self) -> None:
        await self.action_enter()

    async def action_enter(self) -> None:
        ways = self.query_one(Listing)
        await self.run_action(str(ways.key) if ways.has_focus else "app.focus_next")

    def action_save(self) -> None:
        provider = self.query_one(Options).value
        address, key, model = (self._field(id).value.strip() for id in ("address", "key", "name"))
        values = {"provider": provider, "base_url": address, "model": model, "api_key": ""}
        if key:
            values[PROVIDERS[provider].key_variable.lower() or "api_key"] = key
        self.run_worker(self._test_and_save(values), exclusive=True)

    async def _test_and_save(self, values: dict[str, str]) -> None:
        try:
            settings = Settings.load(**values)
            await self._test(settings)
            settings.save(**values)
            if Settings.load().endpoint != settings.endpoint:
                self.app.warn("Saved, but next time a variable or .env will choose another model.")
        except (ScoutError, OSError) as error:
            self._say(("✗ ", BAD), str(error))
        else:
            self.app.settings = settings
            await self.app.run_action("go('launch')")
            self.app.flash(f"✓ {settings.model_name} answers. Saved in {settings.config_file}")

    async def _test(self, settings: Settings) -> None:
        if not settings.has_model:
            raise UsageError(f"Give the {'key' if settings.endpoint else 'address'} first.")
        self._say((f"Asking {settings.model_name}…", ACCENT))
        await asyncio.to_thread(import_module, "openai")  # a second that the screen need not wait
        from scout_agent.doctor import check_model

        check = await check_model(settings)
        if not check.ok:
            raise UsageError(settings.redact(check.detail))

    def _say(self, *parts: Part) -> None:
        self.query_one("#outcome", Static).update(ink(*parts))
