"""Makes a table's next version from an amendment. It researches nothing, and only opens cells."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress

from scout_agent.data import formulas
from scout_agent.errors import ScoutError
from scout_agent.journal.table import (
    AGAIN,
    Cell,
    ChartPlan,
    Column,
    Row,
    Sorting,
    TablePlan,
    TableState,
    check_size,
)
from scout_agent.roles.amender import Amendment
from scout_agent.roles.tabulator import Arrangement, as_title
from scout_agent.workflows.table.arranging import renamed
from scout_agent.workflows.table.calculating import missing_inputs


class Amending:
    def __init__(self, table: TableState) -> None:
        self.table = replace(table, cells=dict(table.cells), removed=[])
        self.unknown: list[str] = []  # names that the table does not have
        self.notices: list[str] = []

    @property
    def plan(self) -> TablePlan:
        assert self.table.plan
        return self.table.plan

    def amend(self, amendment: Amendment, is_public: bool) -> None:
        """`is_public` is of the words of its columns."""
        title = as_title(amendment.title) or self.plan.title
        self.table.plan = replace(self.plan, title=title)
        self._drop_columns(self._headings(amendment.drop_columns))
        dropped = self._rows(amendment.drop_rows)
        self.table.list_rows(tuple(row for row in self.table.rows if row not in dropped))
        for renaming in amendment.rename:
            self._rename(renaming.old, " ".join(renaming.new.split()))
        for proposed in amendment.columns:
            self._add_column(proposed.as_column(is_public))
        self._add_rows(amendment.rows)
        self._look_again(amendment.again)
        self._reorder(amendment.order)
        if amendment.drop_charts:
            self.table.plan = replace(self.plan, charts=())
        self.arrange(amendment, is_public)
        if not (self.table.rows and self.plan.columns):
            raise ScoutError("That would leave the table without a row or a researched column.")

    def arrange(self, asked: Arrangement, is_public: bool) -> None:
        """Add the columns that formulas need, and plan what is done once the cells are in."""
        offered = {c.name.casefold(): c.as_column(is_public) for c in asked.columns}
        while inputs := missing_inputs(self.plan.columns, self.plan.header):
            self.notices.append(f"Added, since a formula needs it: {'; '.join(inputs)}.")
            columns = list(self.plan.columns)
            place = next(
                n for n, c in enumerate(columns) if missing_inputs([c], self.plan.headings)
            )
            added = (offered.get(n.casefold(), Column(n, is_public=is_public)) for n in inputs)
            columns[place:place] = added
            self.table.plan = replace(self.plan, columns=tuple(columns))
        check_size(len(self.table.rows), len(self.plan.columns))
        plan = replace(
            self.plan,
            keep_where=self._condition(asked.keep_where),
            drop_where=self._condition(asked.drop_where),
        )
        sort = [Sorting(h, by.descending) for by in asked.sort for h in self._headings([by.column])]
        if asked.chart and (drawn := self._headings(asked.chart.y)):
            if asked.chart.x or not (drawn[1:] and asked.chart.form == "scatter"):
                drawn = [*self._headings([asked.chart.x or plan.header[0]]), *drawn]
            chart = ChartPlan(asked.chart.form, tuple(dict.fromkeys(drawn)))
            plan = replace(plan, charts=tuple(dict.fromkeys([*plan.charts, chart])))
        self.table.plan = replace(plan, sort=tuple(sort) or plan.sort)

    def _headings(self, names: Iterable[str]) -> list[str]:
        headings = {name: self.plan.heading(name) for name in names}
        self.unknown += [name for name, heading in headings.items() if not heading]
        return list(filter(None, headings.values()))

    def _rows(self, names: Iterable[str]) -> list[Row]:
        rows = {name: self._called(name) for name in names}
        self.unknown += [name for name, called in rows.items() if not called]
        return [row for called in rows.values() for row in called]

    def _called(self, name: str) -> list[Row]:
        """Acme Ltd is not Acme AG. Only its case and a last full stop may differ, if they must."""
        keys: list[Callable[[str], str]] = [str, lambda text: text.casefold().rstrip(".")]
        for key in keys:
            if rows := [
                r for r in self.table.rows if key(name) in map(key, (r.name, *r.spellings))
            ]:
                return rows
        return []

    def _condition(self, sql: str) -> str:
        names = formulas.parse(sql).names if sql else []
        return sql if len(self._headings(names)) == len(names) else ""

    def _drop_columns(self, headings: Sequence[str]) -> None:
        plan = self.plan
        left = [column for column in plan.columns if column.name not in headings]
        needed = [plan.header[0], *map(plan.heading, missing_inputs(left, ()))]
        if stay := [heading for heading in headings if heading in needed]:
            self.notices.append(f"Kept, since other columns need it: {'; '.join(stay)}.")
        gone = set(headings).difference(needed)
        kept = [heading not in gone for heading in plan.header]
        self.table.rows = tuple(
            replace(
                row,
                given=tuple(compress(row.given, kept[1:])),
                originals=tuple(compress(row.originals, kept)),
            )
            for row in self.table.rows
        )
        self.table.cells = {at: cell for at, cell in self.table.cells.items() if at[1] not in gone}
        self.table.plan = replace(
            plan,
            header=tuple(compress(plan.header, kept)),
            columns=tuple(column for column in plan.columns if column.name not in gone),
            sort=tuple(by for by in plan.sort if by.column not in gone),
            charts=tuple(chart for chart in plan.charts if gone.isdisjoint(chart.columns)),
        )

    def _rename(self, old: str, new: str) -> None:
        if not (heading := self.plan.heading(old)):
            rows = self._rows([old])
            self.table.rows = tuple(
                replace(row, name=new, spellings=(row.name, *row.spellings)) if row in rows else row
                for row in self.table.rows
            )
        elif self.plan.heading(new) in ("", heading):
            self.table = renamed(self.table, {heading: new})
        else:
            self.notices.append(f"There is a column “{new}” already.")

    def _add_column(self, column: Column) -> None:
        """Under a heading that is there, its values stay if they pass for the new question."""
        column = replace(column, name=self.plan.heading(column.name) or column.name)
        if column.name == self.plan.header[0]:
            self.notices.append(f"There is a column “{column.name}” already.")
            return
        columns = {old.name: old for old in self.plan.columns}
        if column.name in columns and not (column.question or column.form or column.formula):
            self._look_again([column.name])
            return
        columns[column.name] = column
        self.table.plan = replace(self.plan, columns=tuple(columns.values()))
        for row in self.table.rows:
            cell = self.table.cells.pop((row.id, column.name), None)
            if cell and not column.formula:
                worded = (value for value in cell.shown if value.text and not value.calculation)
                values = tuple(replace(value, is_judged=False) for value in worded)
                self.table.cells[row.id, column.name] = Cell(column.name, values, AGAIN)

    def _add_rows(self, names: Iterable[str]) -> None:
        for name in names:
            if self._called(name):
                self.notices.append(f"“{name}” has a row already.")
            else:
                number = max((row.id for row in self.table.rows), default=0) + 1
                self.table.rows += (Row(number, name),)

    def _look_again(self, names: Sequence[str]) -> None:
        """At these columns of these rows; at all of them, where none is named."""
        if not names:
            return
        headings = set(map(self.plan.heading, names)) - {"", self.plan.header[0]}
        others = [name for name in names if not self.plan.heading(name)]
        for row in self._rows(others) if others else self.table.rows:
            for column in self.table.researched_columns(row):
                cell = self.table.cell(row, column)
                if cell and not cell.failure and (column.name in headings or not headings):
                    opened = Cell(column.name, failure=AGAIN, earlier=cell.shown)
                    self.table.cells[row.id, column.name] = opened

    def _reorder(self, names: Sequence[str]) -> None:
        headings = filter(None, map(self.plan.heading, names))
        order = tuple(dict.fromkeys([*headings, *self.plan.order]))
        rows = self._rows(name for name in names if not self.plan.heading(name))
        self.table.rows = tuple(dict.fromkeys([*rows, *self.table.rows]))
        self.table.plan = replace(self.plan, order=order, sort=() if rows else self.plan.sort)
