"""Fills a table's open cells: a look at every row, and another for what is still missing.

A third look is only for cells for which the Extractor has said where to look.
"""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from scout_agent.errors import ModelError, TooLong
from scout_agent.journal import events as ev
from scout_agent.journal.table import AGAIN, Cell, Column, Place, Row, Value
from scout_agent.llm.client import Model
from scout_agent.report.blocks import Removed
from scout_agent.roles.excerpts import Excerpts
from scout_agent.roles.extractor import Answer, Task, extract
from scout_agent.sources.store import Label
from scout_agent.text.wording import count
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table import sizes
from scout_agent.workflows.table.evidence import Evidence, Gathered
from scout_agent.workflows.table.judging import judge_cells, objection

LONGEST_VALUE = 400
FIRST, SECOND, LAST = LOOKS = range(3)
PASSED_OVER = "The model gave no answer for some cells."


class Filling:
    def __init__(self, run: Run) -> None:
        self._run, self._journal, self._table = run, run.journal, run.state.table
        self._store, self._evidence = run.searcher.store, Evidence(run)
        self._calls = asyncio.Semaphore(run.scale.parallel)
        self._ranking = asyncio.Lock()
        self._look, self._is_refresh = FIRST, run.state.request.kind == "refresh"
        self._given_up: set[int] = set()  # rows for which the model failed, retries included
        self._seen: dict[int, set[Label]] = defaultdict(set)  # by row, and found wanting
        self._leads: dict[Place, str] = {}  # the Extractor's words for the next look
        recalled = (s for s in run.state.sources.values() if s.origin == "memory")
        self._recalled = {(source.url, source.title): source.id for source in recalled}
        # So that other words for the same value do not pass for a change.
        self._hints = {
            place: f"it was “{cell.earlier[0].text}”; if that still holds, word it the same way"
            for place, cell in self._table.cells.items()
            if len(cell.earlier) == 1 and cell.earlier[0].text
        }

    async def run(self) -> None:
        addresses = self._run.searcher.policy.typed_addresses()
        if failure := (await self._evidence.searching.open(addresses)).failure:
            self._journal.notice(failure, changes_answer=True)
        for look in LOOKS:
            self._look, wanted = look, {row: self._wanted(row, look) for row in self._table.rows}
            rows = [row for row in wanted if wanted[row] and row.id not in self._given_up]
            cells = sum(len(wanted[row]) for row in rows)
            size = sizes.rows_a_call(len(rows), cells, any(row.document for row in rows))
            async with asyncio.TaskGroup() as group:
                for start in range(0, len(rows), size):
                    batch = rows[start : start + size]
                    group.create_task(self._fill({row: wanted[row] for row in batch}))

    def _wanted(self, row: Row, look: int) -> dict[Column, str]:
        """Its open columns, each with the lead for it."""
        leads = {c: self._leads.pop((row.id, c.name), "") for c in self._table.open_columns(row)}
        return {column: lead for column, lead in leads.items() if lead or look != LAST}

    async def _fill(self, wanted: Mapping[Row, Mapping[Column, str]]) -> None:
        evidence, is_first = self._evidence, self._look == FIRST
        await asyncio.gather(*(evidence.search(row, wanted[row], is_first) for row in wanted))
        async with self._calls:
            # One at a time: more threads would rank no faster, and would hold up the app's keys.
            async with self._ranking:
                gathered = {row: await evidence.gather(row, wanted[row]) for row in wanted}
            if self._run.model:
                await self._answer(self._run.model, gathered)
                return
            for row, found in gathered.items():
                self._keep(row, [self._quoted(c, found) for c in found.candidates], found)

    def _quoted(self, column: Column, found: Gathered) -> Cell:
        """The Extractor's fallback: the cell's best passage, as it is."""
        label = found.best_quote(column)
        return Cell(column.name, (Value("", (self._store.quote(label),)),) if label else ())

    def _keep(
        self, row: Row, cells: Sequence[Cell], found: Gathered, removed: Sequence[Removed] = ()
    ) -> None:
        """An empty cell is "not found" only after a last look whose search worked."""
        kept = []
        for cell in cells:
            before = self._table.cells.get((row.id, cell.column), cell)
            cell = replace(cell, earlier=before.values if before.is_worded else before.earlier)
            has_lead = self._look == SECOND and (row.id, cell.column) in self._leads
            is_last = self._look != FIRST or (self._is_refresh and cell.earlier)
            if cell.values or cell.failure:
                kept.append(cell)
            elif is_last and not has_lead:
                kept.append(replace(cell, failure=found.failure))
        if kept or removed:
            self._journal.emit(ev.CellsFilled(row.id, tuple(kept), tuple(removed)))

    async def _answer(self, model: Model, gathered: Mapping[Row, Gathered]) -> None:
        chars = sizes.chars_a_call(model.room("extractor")) // len(gathered)
        tasks = [self._task(row, found, chars) for row, found in gathered.items()]
        for task in tasks:
            if not task.labels:
                self._keep(task.row, [Cell(c.name) for c in task.columns], gathered[task.row])
        await self._extract(model, [task for task in tasks if task.labels], gathered)
        objections = await judge_cells(self._run, list(gathered), self._look != FIRST)
        self._hints |= objections
        for row_id, _ in objections:
            self._seen[row_id].clear()

    def _task(self, row: Row, found: Gathered, chars: int) -> Task:
        labels = self._store.within(found.best_labels(without=self._seen[row.id]), chars)
        cells = (self._table.cell(row, column) for column in found.candidates)
        is_recheck = self._is_refresh and all(cell and cell.failure == AGAIN for cell in cells)
        if is_recheck and not any(map(self._is_new, labels)):
            labels = []
        hints = {
            c.name: hint for c in found.candidates if (hint := self._hints.get((row.id, c.name)))
        }
        return Task(row, list(found.candidates), found.with_namings(labels), hints)

    def _is_new(self, label: Label) -> bool:
        """Whether its page, when it was last read, lacked these words or had another title."""
        today = self._run.state.sources[label.source]
        earlier = self._recalled.get((today.url, today.title))
        passages = self._store.passages(earlier) if earlier else []
        return self._store.passage(label).in_context not in (old.in_context for old in passages)

    async def _extract(
        self, model: Model, tasks: Sequence[Task], gathered: Mapping[Row, Gathered]
    ) -> None:
        if not tasks:
            return
        state, failure = self._run.state, PASSED_OVER
        labels = list(dict.fromkeys(label for task in tasks for label in task.labels))
        excerpts = Excerpts(labels, self._store, state.sources)
        try:
            answers = await extract(state, model, tasks, excerpts)
        except ModelError as error:
            if isinstance(error, TooLong) and (parts := self._smaller(tasks)):
                await asyncio.gather(*(self._extract(model, part, gathered) for part in parts))
                return
            answers, failure = {}, str(error)
            self._given_up.update(task.row.id for task in tasks)
        for task in tasks:
            self._take(task, answers, gathered[task.row], failure)

    def _smaller(self, tasks: Sequence[Task]) -> list[Sequence[Task]]:
        if middle := len(tasks) // 2:
            return [tasks[:middle], tasks[middle:]]
        if middle := len(tasks[0].labels) // 2:
            self._journal.notice("The model's window is small, so it is shown fewer passages.")
            return [[replace(tasks[0], labels=tasks[0].labels[:middle])]]
        return []

    def _take(
        self, task: Task, answers: Mapping[Place, list[Answer]], found: Gathered, failure: str
    ) -> None:
        row, cells, removed = task.row, [], list[Removed]()
        for column in task.columns:
            if (place := (row.id, column.name)) not in answers:
                cells.append(replace(self._quoted(column, found), failure=failure))
                continue
            values: dict[str, Value] = {}
            for answer in answers[place]:
                if answer.look:
                    self._leads[place] = answer.look
                elif fault := self._fault(row, answer, found):
                    removed.append(Removed(f"{row.name}, {column.name}: {answer.text}", fault))
                    self._hints[place] = objection(answer.text, fault)
                else:
                    quotes = map(self._store.quote, sorted(found.with_namings(answer.labels)))
                    sameness = "".join(answer.text.casefold().split())
                    values.setdefault(sameness, Value(answer.text, tuple(quotes)))
            cells.append(Cell(column.name, tuple(values.values())))
        if not (removed or any(cell.failure for cell in cells)):
            self._seen[row.id].update(task.labels)
        self._keep(row, cells, found, removed)

    def _fault(self, row: Row, answer: Answer, found: Gathered) -> str:
        """What is wrong with a value whatever a judge would say."""
        if not answer.labels:
            return "it points at no passage that was shown"
        if len(answer.text) > LONGEST_VALUE:
            return f"it is longer than {count(LONGEST_VALUE, 'character')}"
        own = [label for label in answer.labels if label in found.mentions]
        if row.document and own != answer.labels:
            return "its quote is from another document"
        if not own and any(map(self._evidence.is_about_some_row, answer.labels)):
            return "its quote is about another row"
        return ""
