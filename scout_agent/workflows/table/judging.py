"""Puts to the judge what a model has said in a table: its cells, its rows and its headings."""

from collections.abc import Container, Sequence
from dataclasses import replace

from scout_agent.checking.judge import Judge
from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import NAMES_HEADING, Place, Row, TableState, told_apart
from scout_agent.report.blocks import Removed, Statement, label
from scout_agent.report.citing import cite
from scout_agent.roles.extractor import described, explained
from scout_agent.roles.prompting import goal_of, listed
from scout_agent.roles.tabulator import as_title
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.arranging import renamed, store

UNSETTLED = "A value failed its check."


async def _ruled(run: Run, statements: Sequence[Statement], about: str = "") -> list[Statement]:
    if not (run.model and statements):
        return [replace(statement, verdict="unchecked") for statement in statements]
    judge = Judge(run.model, f"{goal_of(run.state)}\n{about}".strip(), run.state.sources)
    ruled = await judge.rule(statements)
    if judge.failure:
        run.journal.notice(f"A check could not be made. {judge.failure}")
    return ruled


async def judge_cells(run: Run, rows: Sequence[Row], is_last: bool = False) -> dict[Place, str]:
    """The waiting cells of these rows. Returns the objection to each cell that it empties.

    Such a cell is open again, unless this `is_last` look at it.
    """
    table = run.state.table
    assert table.plan
    cells = ((row, table.cell(row, column)) for row in rows for column in table.columns)
    waiting = [(row, cell) for row, cell in cells if cell and cell.awaits_judge]
    if not waiting:
        return {}
    drafts = [
        Statement(value.text, cite(value.quotes), row=row.name, column=cell.column)
        for row, cell in waiting
        for value in cell.values
    ]
    # What the columns mean, and what tells each row from its namesakes.
    about = listed("The table's columns", (explained(column, table) for column in table.columns))
    about += listed("Its rows", dict.fromkeys(described(r, table.plan.header) for r, _ in waiting))
    rulings, objections = iter(await _ruled(run, drafts, about)), {}
    for row, cell in waiting:
        values, removed = [], []
        for value, ruled in zip(cell.values, rulings, strict=False):
            if ruled.verdict == "supported":
                quotes = tuple(ruled.quotes)
                values.append(replace(value, quotes=quotes, is_judged=True, score=ruled.score))
            elif ruled.verdict == "unsupported":
                removed.append(Removed(ruled.in_context, ruled.reason))
            else:
                values.append(value)
        judged = replace(cell, values=tuple(values))
        if not (values or is_last):
            objections[row.id, cell.column] = objection(cell.values[0].text, removed[0].reason)
            judged = replace(judged, failure=UNSETTLED)
        run.journal.emit(ev.CellsFilled(row.id, (judged,), tuple(removed)))
    return objections


def objection(value: str, reason: str) -> str:
    return f"“{value}” failed: {reason}"


async def judge_rows(run: Run) -> None:
    table = run.state.table
    assert table.plan
    if not (waiting := [row for row in table.rows if not row.is_judged]):
        return
    # To sort a thing into the user's class is reasoning: no page need use the user's words.
    drafts = [
        Statement(
            f"{row.name} gets a row, as it is {table.plan.each}.",
            cite(row.quotes),
            kind="reasoning",
        )
        for row in waiting
    ]
    rulings = dict(zip(waiting, await _ruled(run, drafts), strict=True))
    rows, removed = [], []
    for row in table.rows:
        ruled = rulings.get(row)
        if not ruled or ruled.verdict == "unchecked":
            rows.append(row)
        elif ruled.verdict == "supported" and ruled.kind != "unconfirmed":
            rows.append(replace(row, is_judged=True))
        else:
            removed.append(Removed(ruled.text, ruled.reason or "its quote does not show it"))
    run.journal.emit(ev.RowsListed(tuple(rows), table.is_listed, table.coverage, tuple(removed)))


class Headings:
    """The title and headers that a model proposes can assert something, so they are judged too."""

    def __init__(self, run: Run) -> None:
        self._run, self._table = run, run.state.table
        self._refused: dict[str, str] = {}  # each with the reason

    async def judge(self) -> None:
        """May run beside the research, as it changes no column."""
        assert self._table.plan
        waiting = [text for text in self._table.plan.unjudged if text not in self._refused]
        # A model's formula must be what its heading is known to mean.
        drafts = {
            c.name: Statement(f"{c.name} is worked out as `{c.formula}`.", kind="reasoning")
            for c in self._table.columns
            if c.formula
        }
        rulings = await _ruled(self._run, [drafts.get(text) or label(text) for text in waiting])
        passed = []
        for text, ruled in zip(waiting, rulings, strict=True):
            if ruled.verdict == "unsupported":
                self._refused[text] = ruled.reason
            elif ruled.verdict != "unchecked":
                passed.append(text)
        if passed:
            self._run.journal.emit(ev.HeadingsJudged(tuple(passed)))

    def conclude(self) -> None:
        """Once the research has ended, since a column's cells are filed under its name."""
        journal = self._run.journal
        if self._refused:
            store(journal, with_plain_headings(journal.state, self._refused))
            removed = tuple(Removed(text, reason) for text, reason in self._refused.items())
            journal.emit(ev.HeadingsJudged((), removed))
            journal.notice("A title or header failed its check, and has given way to a plain one.")
        assert self._table.plan
        if self._table.plan.unjudged:
            journal.notice("A title or header was not judged, so a plain one stands in for it.")


def with_plain_headings(state: AgentState, texts: Container[str]) -> TableState:
    """The table with the goal or a neutral word in place of each of these texts."""
    plan = state.table.plan
    assert plan
    plain = {name: f"Column {n}" if n else NAMES_HEADING for n, name in enumerate(plan.headings)}
    kept = [name for name in plan.headings if name not in texts]
    gone = [name for name in plan.headings if name in texts]
    free = told_apart([*kept, *(plain[name] for name in gone)])[len(kept) :]
    table = renamed(state.table, dict(zip(gone, free, strict=True)))
    assert table.plan
    goal = state.inherited.topic if state.inherited else state.request.goal
    title = as_title(goal) if plan.title in texts else plan.title
    unjudged = tuple(text for text in plan.unjudged if text not in texts)
    return replace(table, plan=replace(table.plan, title=title, unjudged=unjudged))
