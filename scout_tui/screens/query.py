"""The Query screen: SQL on the tables in the user's files, with no model."""

import asyncio
from collections.abc import Sequence
from importlib import import_module
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scout_agent.errors import ScoutError
from scout_agent.report.blocks import Table, label
from scout_agent.text.wording import count
from scout_tui import terminal
from scout_tui.look import BAD, MUTED, WARN, ink
from scout_tui.screens.base import BACK, ScoutScreen
from scout_tui.widgets.bars import KeyBar, TitleBar
from scout_tui.widgets.document import DocumentView
from scout_tui.widgets.fields import Editor, Labelled, PathField
from scout_tui.widgets.typeset import Piece

MOST_ROWS = 200


class QueryScreen(ScoutScreen):
    ABOUT = "A table takes its file's name. With no SQL, enter lists the tables and their columns."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "run", "Run", priority=True),
        Binding("tab", "app.focus_next", "Next field"),
        BACK,
    ]

    def __init__(self, files: Sequence[str], sql: str) -> None:
        super().__init__()
        self.files = PathField("data files and folders, with commas", id="files")
        self.sql, self.result = (
            Editor("SELECT …", classes="pane"),
            DocumentView("Result", id="result"),
        )
        self._opening = files, sql

    def compose(self) -> ComposeResult:
        yield from (TitleBar(), Labelled("Files", self.files), self.sql, self.result, KeyBar())

    def on_mount(self) -> None:
        files, sql = self._opening
        self.query_one(TitleBar).show(ink("Query"))
        self.sql.border_title, self.files.value = "SQL", ", ".join(files)
        self.sql.insert(ink(sql).plain)
        self.set_focus(self.sql if files else self.files)
        self.action_run()

    def _say(self, text: str, style: str) -> None:
        self.result.empty, self.result.border_subtitle = ink((text, style)), None
        self.result.show([])

    def action_run(self) -> None:
        if self.files.paths:
            self._say("Running…", MUTED)
            self.run_worker(self._show_result(), exclusive=True)
        else:
            self._say("Name a file above, and press enter to list its tables.", MUTED)

    async def _show_result(self) -> None:
        terminal.allow_workers()
        await asyncio.to_thread(import_module, "scout_agent.sources.query")
        from scout_agent.data.summary import in_full
        from scout_agent.sources.query import run_query

        cache = self.app.settings.cache_dir
        try:
            result = await run_query(self.sql.text, self.files.paths, cache, most_rows=MOST_ROWS)
        except ScoutError as error:
            self._say(str(error), BAD)
            return
        rows = tuple(tuple(label(in_full(value)) for value in row) for row in result.rows)
        notices = [Piece(ink((notice, WARN)), tight=True) for notice in result.notices]
        table = Table(tuple(map(label, result.columns)), rows)
        self.result.show([*notices, Piece(table, tight=True)])
        self.result.border_subtitle = count(len(rows), "row")
        if self.files.has_focus:
            self.set_focus(self.sql)
