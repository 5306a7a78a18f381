"""The form that starts a table."""

from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from scout_agent.journal.request import MissionRequest
from scout_tui.screens.dialogs import Dialog
from scout_tui.widgets.fields import Field, Labelled, PathField


class TableForm(Dialog[MissionRequest]):
    """Adds rows and columns to the request that was typed."""

    AUTO_FOCUS = "#rows"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "Plan the table", priority=True),
        Binding("down,tab", "app.focus_next", "Move", key_display="↑↓", priority=True),
        Binding("up", "app.focus_previous", show=False, priority=True),
    ]

    def __init__(self, request: MissionRequest) -> None:
        super().__init__()
        self._request = request
        self._rows = PathField("found by Scout; or a text, CSV or XLSX file", id="rows")
        self._columns = Field("Scout's; or Sales; Profit; Margin = Profit / Sales", id="columns")

    def compose(self) -> ComposeResult:
        with Vertical(classes="pane") as box:
            box.border_title = "Research a table"
            yield Labelled("Rows", self._rows)
            yield Labelled("Columns", self._columns)

    def action_start(self) -> None:
        file = self._rows.value.strip(" '\"")
        columns = tuple(filter(None, map(str.strip, self._columns.value.split(";"))))
        self.dismiss(
            replace(self._request, kind="table", rows_file=file, columns=columns, review_plan=True)
        )
