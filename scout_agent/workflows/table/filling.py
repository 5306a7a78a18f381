"""Fills a table's open cells: a look at every row, then a second one for what is still missing."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from scout_agent.errors import ModelError, TooLong
from scout_agent.journal import events as ev
from scout_agent.journal.table import Cell, Column, Row, Value
from scout_agent.llm.client import Model
from scout_agent.report.blocks import Removed
from scout_agent.roles.excerpts import Excerpts
from scout_agent.roles.extractor import Answer, Task, extract
from scout_agent.sources.store import Label
from scout_agent.text.wording import count
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table import sizes
from scout_agent.workflows.table.evidence import Evidence, Gathered
from scout_agent.workflows.table.judging import in_context, judge_cells, noted, objection

LONGEST_VALUE = 400
PASSED_OVER = "The model gave no answer for some cells."
Place = tuple[int, str]  # a row's id and a column's name


class Filling:
    """With no model, each cell gets its best passage."""

    def __init__(self, run: Run) -> None:
        self._run, self._journal, self._table = run, run.journal, run.state.table
        self._store, self._evidence = run.searcher.store, Evidence(run)
        self._calls = asyncio.Semaphore(run.scale.parallel)
        self._ranking = asyncio.Lock()
        self._given_up: set[int] = set()  # rows for which the model failed, retries included
        self._is_second = False

    async def run(self) -> None:
        addresses = self._run.searcher.policy.typed_addresses(self._run.state.steering)
        if failure := (await self._evidence.searching.open(addresses)).failure:
            self._journal.notice(failure, changes_answer=True)
        await self._look()
        self._is_second = True
        await self._look()

    async def _look(self) -> None:
        rows = [row for row in self._table.rows if self._table.open_columns(row)]
        rows = [row for row in rows if row.id not in self._given_up]
        cells = sum(len(self._table.open_columns(row)) for row in rows)
        size = sizes.rows_a_call(len(rows), cells, any(row.document for row in rows))
        async with asyncio.TaskGroup() as group:
            for start in range(0, len(rows), size):
                group.create_task(self._fill(rows[start : start + size]))

    async def _fill(self, rows: Sequence[Row]) -> None:
        evidence, open_ = self._evidence, {row: self._table.open_columns(row) for row in rows}
        await asyncio.gather(*(evidence.search(row, open_[row], self._is_second) for row in rows))
        async with self._calls:
            # One at a time: more threads would rank no faster, and would hold up the app's keys.
            async with self._ranking:
                gathered = {row: await evidence.gather(row, open_[row]) for row in rows}
            await self._answer(gathered)

    async def _answer(self, gathered: Mapping[Row, Gathered]) -> None:
        for row, found in gathered.items():
            self._keep(row, [self._quoted(row, c, found) for c in found.candidates], found)

    def _quoted(self, row: Row, column: Column, found: Gathered) -> Cell:
        """The Extractor's fallback: the cell's best passage, as it is."""
        if not (label := found.best_quote(column)):
            return Cell(column.name)
        quote = self._store.quote(label)
        return Cell(column.name, (noted(self._journal, quote.text, Value("", (quote,))),))

    def _keep(
        self, row: Row, cells: Sequence[Cell], found: Gathered, removed: Sequence[Removed] = ()
    ) -> None:
        """An empty cell is "not found" only after a second look whose search worked."""
        kept = []
        for cell in cells:
            if cell.values or cell.failure:
                kept.append(cell)
            elif self._is_second:
                kept.append(replace(cell, failure=found.failure))
        if kept or removed:
            self._journal.emit(ev.CellsFilled(row.id, tuple(kept), tuple(removed)))


class ModelFilling(Filling):
    def __init__(self, run: Run, model: Model, hints: Mapping[Place, str]) -> None:
        """`hints` are told to the Extractor beside those cells."""
        super().__init__(run)
        self._model, self._hints = model, dict(hints)
        self._seen: dict[int, set[Label]] = defaultdict(set)  # by row, and found wanting

    async def _answer(self, gathered: Mapping[Row, Gathered]) -> None:
        chars = sizes.chars_a_call(self._model.room("extractor")) // len(gathered)
        tasks = [self._task(row, found, chars) for row, found in gathered.items()]
        for task in tasks:
            if not task.labels:
                self._keep(task.row, [Cell(c.name) for c in task.columns], gathered[task.row])
        await self._extract([task for task in tasks if task.labels], gathered)
        objections = await judge_cells(self._run, list(gathered), self._is_second)
        self._hints |= objections
        for row_id, _ in objections:
            self._seen[row_id].clear()

    def _task(self, row: Row, found: Gathered, chars: int) -> Task:
        labels = self._store.within(found.best_labels(without=self._seen[row.id]), chars)
        # A passage that says "it" is read with the one that says what.
        naming = (found.mentions[label].naming for label in labels if label in found.mentions)
        labels = list(dict.fromkeys([*labels, *filter(None, naming)]))
        hints = {
            c.name: hint for c in found.candidates if (hint := self._hints.get((row.id, c.name)))
        }
        return Task(row, list(found.candidates), labels, hints)

    async def _extract(self, tasks: Sequence[Task], gathered: Mapping[Row, Gathered]) -> None:
        if not tasks:
            return
        state, failure = self._run.state, PASSED_OVER
        labels = list(dict.fromkeys(label for task in tasks for label in task.labels))
        try:
            answers = await extract(
                state, self._model, tasks, Excerpts(labels, self._store, state.sources)
            )
        except ModelError as error:
            if isinstance(error, TooLong) and (parts := self._smaller(tasks)):
                await asyncio.gather(*(self._extract(part, gathered) for part in parts))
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
            if (row.id, column.name) not in answers:
                cells.append(replace(self._quoted(row, column, found), failure=failure))
                continue
            values: dict[str, Value] = {}
            for answer in answers[row.id, column.name]:
                if fault := self._fault(row, answer, found):
                    removed.append(Removed(in_context(row, column.name, answer.text), fault))
                    self._hints[row.id, column.name] = objection(answer.text, fault)
                else:
                    values.setdefault(_sameness(answer.text), self._value(answer, found))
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
        if not own and any(map(self._is_about_some_row, answer.labels)):
            return "its quote is about another row"
        return ""

    def _is_about_some_row(self, label: Label) -> bool:
        return bool(self._evidence.mentions.subjects(self._store.passage(label)))

    def _value(self, answer: Answer, found: Gathered) -> Value:
        naming = (
            found.mentions[label].naming for label in answer.labels if label in found.mentions
        )
        labels = sorted({*answer.labels, *filter(None, naming)})
        return Value(answer.text, tuple(map(self._store.quote, labels)))


def _sameness(text: str) -> str:
    return "".join(text.casefold().split())
