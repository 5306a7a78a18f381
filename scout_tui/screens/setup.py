"""The Set-up screen: choose a model and a search service, and keep keys where only you can read."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from scout_agent.errors import ScoutError, UsageError
from scout_agent.settings import Settings
from scout_tui.look import ACCENT, BAD, MUTED, Part, ink
from scout_tui.screens.base import BACK, ScoutScreen
from scout_tui.widgets.bars import KeyBar, TitleBar, wordmark
from scout_tui.widgets.fields import Field
from scout_tui.widgets.rows import Listing, Row
from scout_tui.widgets.services import ModelForm, SearchForm

if TYPE_CHECKING:
    from scout_agent.llm.discovery import LocalServer


class SetupScreen(ScoutScreen):
    CSS_PATH = "setup.tcss"
    AUTO_FOCUS = "#provider"
    ABOUT = "Scout plans, writes and checks with a language model. A key goes only to its own host."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "enter", "Go on"),
        Binding("down", "app.focus_next", "Move", key_display="↑↓"),
        Binding("up", "app.focus_previous", show=False),
        BACK,
    ]

    def compose(self) -> ComposeResult:
        self.model, self.search = ModelForm(self.app.settings), SearchForm(self.app.settings)
        self.ways = Listing("Then", id="ways")
        yield TitleBar()
        with VerticalScroll(id="form", can_focus=False), Vertical(id="boxes"):
            yield from (Static(wordmark(), id="wordmark"), self.model, self.search, self.ways)
            yield Static(id="outcome")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(ink("Set-up"))
        ways = {
            "save": ("Test and save", "where only you can read it"),
            "save_search": ("Go on without a model", "for a digest of quotes"),
            "app.demo": ("Watch the demo", "no key, no network"),
        }
        if self.app.settings.has_model:
            ways["save_search"] = ("Keep the model in use", self.app.settings.model_name)
        self.ways.show(
            [
                Row(ink((about, MUTED)), ink(f"{title:<23}"), key=action)
                for action, (title, about) in ways.items()
            ]
        )
        self.run_worker(self._discover(), group="discovery")

    async def _discover(self) -> None:
        await asyncio.to_thread(import_module, "scout_agent.llm.discovery")
        from scout_agent.llm import discovery

        def look() -> list["LocalServer"]:
            return asyncio.run(discovery.local_servers(discovery.OLLAMA, discovery.LM_STUDIO))

        keys = discovery.keys_in_environment(self.app.settings)
        self.search.offer(keys.search)
        self.model.offer(keys.providers, [])
        self.model.offer(keys.providers, await asyncio.to_thread(look))

    def field_for_stray_text(self) -> Widget:
        return (self.search if self.search.has_focus_within else self.model).first_field

    def on_input_submitted(self, event: Field.Submitted) -> None:
        """Enter on a hosted provider's key is enough; a server also needs its model named."""
        is_last = event.input.id == "name" or (event.input.id == "key" and self.model.is_hosted)
        if is_last:
            self.action_save()
        else:
            self.focus_next()

    async def on_rows_chosen(self) -> None:
        await self.action_enter()

    async def action_enter(self) -> None:
        if self.focused is self.ways:
            await self.run_action(str(self.ways.key))
        elif self.focused is self.model.models:
            self.action_save()
        else:
            self.focus_next()

    def action_save(self) -> None:
        self.run_worker(self._save(self.model.values(), test=True), exclusive=True)

    def action_save_search(self) -> None:
        self.run_worker(self._save({}, test=False), exclusive=True)

    async def _save(self, values: dict[str, str], test: bool) -> None:
        values |= self.search.values()
        if not values:
            self.action_back()
            return
        try:
            settings = Settings.load(**values)
            settings.require_search()
            if test:
                await self._test(settings)
            settings.save(**values)
            if _choices(Settings.load()) != _choices(settings):
                self.app.warn("Saved, but next time a variable or .env will choose otherwise.")
        except (ScoutError, OSError) as error:
            self._say(("✗ ", BAD), str(error))
            return
        self.app.settings = settings
        await self.app.run_action("go('launch')")
        done = f"{settings.model_name} answers." if test else f"Search is by {settings.search}."
        self.app.flash(f"✓ {done} Saved in {settings.config_file}")

    async def _test(self, settings: Settings) -> None:
        if not settings.has_model:
            raise UsageError(f"Give the {'key' if settings.endpoint else 'address'} first.")
        self._say((f"Asking {settings.model_name}…", ACCENT))
        # A second that the screen need not wait.
        await asyncio.to_thread(import_module, "openai")
        await asyncio.to_thread(import_module, "scout_agent.doctor")
        from scout_agent.doctor import check_model

        check = await check_model(settings)
        if not check.ok:
            raise UsageError(settings.redact(check.detail))

    def _say(self, *parts: Part) -> None:
        self.query_one("#outcome", Static).update(ink(*parts))
        self.query_one("#form").scroll_end(animate=False)


def _choices(settings: Settings) -> tuple[object, ...]:
    model = settings.endpoint, settings.model_name, settings.model_key
    return *model, settings.search, settings.search_url
