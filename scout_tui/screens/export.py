"""The dialog that saves a report: in which format, under which name, in which folder."""

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Static

from scout_agent.errors import ScoutError
from scout_agent.export.files import FORMATS, export, export_into
from scout_agent.journal.state import AgentState
from scout_tui.look import BAD, MUTED, WARN, Part, ink, keys
from scout_tui.screens.dialogs import Dialog
from scout_tui.widgets.fields import Field, Labelled, Options, PathField

CITATIONS = {"brief": "brief", "full": "with every quote", "none": "none"}


class ExportDialog(Dialog[None]):
    """Saves one of the states, which are keyed by what to call them; the first, unless told."""

    AUTO_FOCUS = "#format"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "save", "Save", priority=True),
        Binding("down,tab", "app.focus_next", "Move", key_display="↑↓"),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, states: Mapping[str, AgentState], format: str = "md") -> None:
        super().__init__()
        self._states = states
        self._which = Options({name: name for name in states}, next(iter(states)), id="which")
        self._citations, self._heading = Options(CITATIONS, "brief", id="cited"), Field(id="title")
        self._described = ""  # the format whose default citations were last set
        self._format = Options({suffix: suffix for suffix in FORMATS}, format, id="format")
        self._file_name = Field("a new one, made from the title", id="name")
        self._folder = PathField("the working folder", id="folder")
        self._outcome = Static()
        self._warned_of: Path | None = None

    def compose(self) -> ComposeResult:
        with Vertical(classes="pane") as box:
            box.border_title = "Export"
            if len(self._states) > 1:
                yield Labelled("Save", self._which)
            yield Labelled("Format", self._format)
            yield Labelled("Citations", self._citations)
            yield Labelled("Title", self._heading)
            yield Labelled("Name", self._file_name)
            yield Labelled("Folder", self._folder)
            yield self._outcome

    def on_mount(self) -> None:
        self.on_options_changed()

    def on_options_changed(self) -> None:
        format = FORMATS[self._format.value]
        self._say(format.name, (f", {format.about}", MUTED))
        if self._described != self._format.value:
            self._described = self._format.value
            self._citations.value = format.citations or "brief"
            self.query_one("#cited-row").disabled = not format.citations
        if report := self._states[self._which.value].report:
            self._heading.placeholder = ink(report.title).plain

    def on_input_changed(self) -> None:
        if format := _format_named_by(self._file_name.value.strip()):
            self._format.value = format

    def _say(self, *parts: Part) -> None:
        self._outcome.update(ink("\n ", *parts))

    def action_save(self) -> None:
        # The app's worker, so that the file is named even if the dialog is closed meanwhile.
        self.app.run_worker(self._save(), group="export", exclusive=True)

    async def _save(self) -> None:
        format, name = self._format.value, self._file_name.value.strip()
        folder = Path(self._folder.value.strip())
        state, title = self._states[self._which.value], self._heading.value.strip()
        cited = self._citations.value if FORMATS[format].citations else ""
        try:
            if not name:
                file = await asyncio.to_thread(
                    export_into, state, format, folder.expanduser(), citations=cited, title=title
                )
            elif target := self._target(folder.expanduser() / Path(name).expanduser()):
                file = await asyncio.to_thread(
                    export,
                    state,
                    _format_named_by(target.name),
                    target,
                    citations=cited,
                    title=title,
                )
            else:
                return
        except (ScoutError, OSError, RuntimeError) as error:  # the last for ~nobody
            if self.app.screen is self:
                self._say(("✗ ", BAD), str(error))
            else:
                self.notify(str(error), title="Not saved", severity="error", markup=False)
            return
        self.notify(str(file.absolute()), title="Saved", markup=False)
        if self.app.screen is self:
            self.dismiss()

    def _target(self, file: Path) -> Path | None:
        """A typed suffix chooses the format. Replacing a file takes a second press."""
        if not _format_named_by(file.name):
            file = file.with_name(f"{file.name}.{self._format.value}")
        if file.exists() and file != self._warned_of:
            self._warned_of = file
            self._say((f"{file.name} exists. ", WARN), keys(("enter", "again replaces it")))
            return None
        return file


def _format_named_by(name: str) -> str:
    suffix = Path(name).suffix[1:].lower()
    return suffix if suffix in FORMATS else ""
