"""A table's rows and columns, for the user to change before any research is paid for."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count as count_from
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from scout_agent.errors import UsageError
from scout_agent.journal import table as tables
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Column
from scout_agent.text.wording import count
from scout_agent.workflows.table.request import check_table
from scout_agent.workflows.table.sizes import estimate
from scout_tui.look import ACCENT, FAINT, MUTED, SECOND, dotted, ink
from scout_tui.screens.dialogs import Dialog, Prompt
from scout_tui.widgets.rows import Listing, Row

COLUMN_HINT = "NAME, NAME: what to find, or NAME = formula"


class ApprovedTable(NamedTuple):
    rows: list[tables.Row]
    columns: list[Column]


class TableReview(Dialog[ApprovedTable | str]):
    """Gives the rows and columns to research, or a remark for a new plan, or None to stop."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "approve", "Start"),
        Binding("e", "edit", "Edit"),
        Binding("c", "add_column", "Add column"),
        Binding("a", "add_row", "Add row"),
        Binding("x,delete", "drop", "Drop"),
        Binding("r", "remark", "Remark", tooltip="Say what to do differently, and plan again"),
        Binding("escape", "dismiss", "Stop"),
    ]

    def __init__(self, state: AgentState, prices: tuple[float, ...]) -> None:
        super().__init__()
        self._state, self._prices = state, prices
        self.rows, self.columns = list(state.table.rows), list(state.table.columns)
        self._ids = count_from(max((row.id for row in self.rows), default=0) + 1)
        self._listing = Listing("Review the table", "Nothing is left. Press c and a to add some.")

    def compose(self) -> ComposeResult:
        yield self._listing

    def on_mount(self) -> None:
        self._list()

    def _list(self) -> None:
        self._listing.show(list(self._lines()))
        size = (count(len(self.rows), "row"), count(len(self.columns), "column"))
        self._listing.border_subtitle = dotted(*size, *self._cost())
        self.refresh_bindings()

    def _lines(self) -> Iterator[Row]:
        """The columns, then the rows, so that the cursor's place says which is meant."""
        for column in self.columns:
            about = dotted(
                (column.formula and f"= {column.formula}", SECOND),
                (column.question, MUTED),
                (column.form, f"italic {FAINT}"),
            )
            yield Row(ink((column.name, "bold")), ink(("column ", SECOND)), under=about)
        for row in self.rows:
            text = dotted(row.name, *((cell, MUTED) for cell in row.given))
            yield Row(text, ink(("row    ", ACCENT)), wraps=False)

    def _cost(self) -> Iterator[str]:
        if self._state.model and self.rows:
            are_documents = any(row.document for row in self.rows)
            researched = sum(not column.formula for column in self.columns)
            calls, cost = estimate(len(self.rows), researched, are_documents, self._prices)
            yield f"about {count(calls, 'model call')}"
            yield f"about {self._state.currency}{cost:.2f}" if cost else "prices are not set"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return {
            "approve": bool(self.rows and self.columns),
            "edit": bool(self._listing.items),
            "drop": bool(self._listing.items),
            "remark": bool(self._state.model),
        }.get(action, True)

    def _prompt(self, title: str, hint: str, take: Callable[[str], None], value: str = "") -> None:
        def taken(text: str) -> None:
            if text != value:
                take(text)
                self._list()

        Prompt(title, hint, "keep", value).ask(taken)

    def action_approve(self) -> None:
        try:
            check_table([row.name for row in self.rows], list(map(str, self.columns)))
        except UsageError as error:
            self.notify(str(error), severity="error", markup=False)
        else:
            self.dismiss(ApprovedTable(self.rows, self.columns))

    def action_edit(self) -> None:
        at = self._listing.cursor
        below = at - len(self.columns)

        def reword(text: str) -> None:
            self.columns[at] = Column.parse(text)

        def rename(text: str) -> None:
            # Its quote was for the old name.
            self.rows[below] = replace(self.rows[below], name=text, quotes=(), is_judged=True)

        if below < 0:
            self._prompt("Column", COLUMN_HINT, reword, str(self.columns[at]))
        else:
            self._prompt("Row", "", rename, self.rows[below].name)

    def action_add_column(self) -> None:
        self._prompt(
            "New column", COLUMN_HINT, lambda text: self.columns.append(Column.parse(text))
        )

    def action_add_row(self) -> None:
        def add(name: str) -> None:
            self.rows.append(tables.Row(next(self._ids), name))

        self._prompt("New row", "The name of the thing", add)

    def action_drop(self) -> None:
        if (at := self._listing.cursor) < len(self.columns):
            del self.columns[at]
        else:
            del self.rows[at - len(self.columns)]
        self._list()

    def action_remark(self) -> None:
        def replan(text: str) -> None:
            self.dismiss(text)

        hint = "What should the plan do differently? It replaces your edits."
        Prompt("Remark", hint, "replan").ask(replan)
