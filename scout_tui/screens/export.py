"""The dialog that saves a report: in which format, under which name, in which folder."""

import asyncio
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


class ExportDialog(Dialog[None]):
    AUTO_FOCUS = "Options"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "save", "Save", priority=True),
        Binding("down,tab", "app.focus_next", "Move", key_display="↑↓"),
        Binding("up", "app.focus_previous", show=False),
    ]

    def __init__(self, state: AgentState, format: str = "md") -> None:
        super().__init__()
        self._state = state
        self._format = Options({suffix: suffix for suffix in FORMATS}, format, id="format")
        self._file_name = Field("a new one, made from the question", id="name")
        self._folder = PathField("the working folder", id="folder")
        self._outcome = Static()
        self._warned_of: Path | None = None

    def compose(self) -> ComposeResult:
        with Vertical(classes="pane") as box:
            box.border_title = "Export"
            yield Labelled("Format", self._format)
            yield Labelled("Name", self._file_name)
            yield Labelled("Folder", self._folder)
            yield self._outcome

    def on_mount(self) -> None:
        self.on_options_changed()

    def on_options_changed(self) -> None:
        format = FORMATS[self._format.value]
        self._say(format.name, (f", {format.about}", MUTED))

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
        try:
            if not name:
                file = await asyncio.to_thread(
                    export_into, self._state, format, folder.expanduser()
                )
            elif target := self._target(folder.expanduser() / Path(name).expanduser()):
                format = _format_named_by(target.name)
                file = await asyncio.to_thread(export, self._state, format, target)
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
