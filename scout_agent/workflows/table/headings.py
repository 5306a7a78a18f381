"""The title and headers that a model proposes can assert something, so they are judged too."""

from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import count

from scout_agent.checking.judge import Case, Judge
from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import NAMES_HEADING, Column, TableState
from scout_agent.report.blocks import Removed
from scout_agent.roles.prompting import goal_of
from scout_agent.roles.tabulator import as_title
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.judging import tell_failure


class HeadingCheck:
    def __init__(self, run: Run) -> None:
        self._journal, self._state = run.journal, run.state
        self._judge = Judge(run.model, goal_of(run.state))
        self._refused: dict[str, str] = {}  # each with the reason

    async def judge(self) -> None:
        """May run beside the research, as it changes no column."""
        assert self._state.table.plan
        waiting = [text for text in self._state.table.plan.unjudged if text not in self._refused]
        rulings = await self._judge.rule([Case(text, (), "label") for text in waiting])
        passed = []
        for text, ruling in zip(waiting, rulings, strict=True):
            if ruling.verdict == "supported":
                passed.append(text)
            elif ruling.is_final:
                self._refused[text] = ruling.reason
        if passed:
            self._journal.emit(ev.HeadingsJudged(tuple(passed)))

    def conclude(self) -> None:
        """Once the research has ended, since a column's cells are filed under its name."""
        journal, before = self._journal, self._state.table
        if self._refused:
            after = with_neutral_headings(self._state, self._refused)
            assert after.plan
            renamed = [column for column in after.columns if column not in before.columns]
            for row in after.rows:
                cells = (after.cell(row, column) for column in renamed)
                if moved := tuple(filter(None, cells)):
                    journal.emit(ev.CellsFilled(row.id, moved))
            journal.emit(ev.TablePlanned(after.plan))
            removed = tuple(Removed(text, reason) for text, reason in self._refused.items())
            journal.emit(ev.HeadingsJudged((), removed))
            journal.notice("A title or header failed its check, and has given way to a plain one.")
        assert self._state.table.plan
        if self._state.table.plan.unjudged:
            tell_failure(journal, self._judge)
            journal.notice("A title or header was not judged, so a plain one stands in for it.")


def as_published(state: AgentState) -> TableState:
    assert state.table.plan
    return with_neutral_headings(state, state.table.plan.unjudged)


def with_neutral_headings(state: AgentState, texts: Container[str]) -> TableState:
    """The table with the goal or a neutral word in place of each of these texts."""
    table, plan = state.table, state.table.plan
    assert plan
    if plan.title in texts:
        goal = state.inherited.topic if state.inherited else state.request.goal
        plan = replace(plan, title=as_title(goal))
    if plan.header[0] in texts:
        plan = replace(plan, header=(NAMES_HEADING, *plan.header[1:]))
    columns, cells = list(plan.columns), dict(table.cells)
    for place, column in enumerate(plan.columns):
        if column.name in texts:
            name = _free_name(place + 1, columns)
            # Its old name goes on telling the Extractor what to find for rows that are added.
            columns[place] = replace(column, name=name, question=str(column))
            for row in table.rows:
                if cell := cells.pop((row.id, column.name), None):
                    cells[row.id, name] = replace(cell, column=name)
    unjudged = tuple(text for text in plan.unjudged if text not in texts)
    plan = replace(plan, columns=tuple(columns), unjudged=unjudged)
    return replace(table, plan=plan, cells=cells)


def _free_name(number: int, columns: Iterable[Column]) -> str:
    taken = {column.name.casefold() for column in columns}
    names = (f"Column {n}" for n in count(number))
    return next(name for name in names if name.casefold() not in taken)
