"""The two files of standing instructions, to read and to edit."""

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scout_agent.errors import ScoutError, UsageError
from scout_agent.files import write_atomically
from scout_agent.instructions import personal_file, project_file
from scout_tui.look import MUTED, WARN, ink
from scout_tui.screens.base import BACK, ScoutScreen
from scout_tui.widgets.bars import KeyBar, TitleBar
from scout_tui.widgets.fields import Editor

PERSONAL = "Who you are, your units and your house style. Every mission follows this."
PROJECT = """Writing here makes this folder a project. It may open with its sources:
---
docs: [contracts, prices.xlsx]
web: true
---"""


class FileEditor(Editor):
    def __init__(self, title: str, file: Path, hint: str, is_trusted: bool) -> None:
        super().__init__(hint, classes="pane")
        self.title, self.file, self.stored = title, file, ""
        self.is_trusted = is_trusted

    def on_mount(self) -> None:
        try:
            self.load_text(self.read())
        except (ScoutError, OSError, UnicodeError) as error:
            self.placeholder, self.read_only = (
                ink(f"This file cannot be edited here: {error}"),
                True,
            )
        self.stored = self.text
        self.border_title = self.title
        self.on_text_area_changed()

    def read(self) -> str:
        file = self.file
        if not (self.is_trusted or file.resolve().is_relative_to(file.parent)):
            raise UsageError("it is a link to a file outside its folder.")
        text = file.read_text("utf-8-sig") if file.exists() else ""
        return "\t".join(ink(part).plain for part in text.split("\t"))

    def on_text_area_changed(self) -> None:
        unsaved = "not saved  " if self.text != self.stored else ""
        self.border_subtitle = ink((unsaved, WARN), (str(self.file), MUTED))


class InstructionsScreen(ScoutScreen):
    AUTO_FOCUS = "FileEditor"
    ABOUT = "Scout follows these as it does your own words. They cannot switch a check off."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save", "Save"),
        Binding("tab", "app.focus_next", "The other file"),
        BACK,
    ]

    def compose(self) -> ComposeResult:
        settings = self.app.settings
        yield TitleBar()
        yield FileEditor(
            "Yours", personal_file(settings), PERSONAL, not settings.is_home_from_dotenv
        )
        yield FileEditor("This folder's", project_file(), PROJECT, is_trusted=False)
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(TitleBar).show(ink("Standing instructions"))

    @property
    def _edited(self) -> list[FileEditor]:
        return [editor for editor in self.query(FileEditor) if editor.text != editor.stored]

    def action_save(self) -> None:
        try:
            changed = [editor for editor in self._edited if editor.read() != editor.stored]
            if changed and not self.confirm("^s", f"replaces {changed[0].file}, which has changed"):
                return
            for editor in self._edited:
                editor.file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                write_atomically(editor.file, editor.text.encode(), keep_mode=True)
                editor.stored = editor.text
                editor.on_text_area_changed()
        except (ScoutError, OSError, UnicodeError) as error:
            self.app.warn(error)
        else:
            self.flash("Saved. The next mission follows them.")

    def may_close(self) -> bool:
        return not self._edited or self.confirm("The same key", "drops your edits; ^s saves them")

    def action_back(self) -> None:
        if self.may_close():
            super().action_back()
