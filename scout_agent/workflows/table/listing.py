"""Finds a table's rows: among the user's documents, or by research."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scout_agent.errors import ModelError, TooLong
from scout_agent.journal import events as ev
from scout_agent.journal.table import MOST_ROWS, Row, check_size
from scout_agent.llm.client import Model
from scout_agent.report.blocks import Removed
from scout_agent.roles.excerpts import Excerpts
from scout_agent.roles.lister import Listed, list_rows
from scout_agent.roles.tabulator import as_queries
from scout_agent.sources.folders import path_of
from scout_agent.sources.store import Label
from scout_agent.text.names import Names, differ_in_law, spelling_key
from scout_agent.text.wording import count
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table import sizes
from scout_agent.workflows.table.judging import judge_rows
from scout_agent.workflows.table.searching import Searching

ROUNDS = {"quick": 2, "standard": 4, "deep": 8}
PAGES_A_SEARCH = 5
CHARS_A_PAGE = 5000  # at first; a page that proves to be a list is then read on
CHARS_OF_A_LIST = 60_000  # in each later round
ROWS_OF_A_LIST = 3
COMPLETE = "The list is likely complete: a last round of research added no row."
INCOMPLETE = "The list may be incomplete:"


def list_documents(run: Run) -> None:
    documents = Searching(run).documents
    assert documents
    paths = {hit.url: path_of(hit.url) for hit in documents.all()}
    check_size(len(paths), 0)
    names = Counter(path.name for path in paths.values())
    rows = []
    for number, (url, path) in enumerate(sorted(paths.items()), 1):
        name = path.name if names[path.name] == 1 else f"{path.parent.name}/{path.name}"
        rows.append(Row(number, name, document=url, is_private=True))
    run.journal.emit(ev.RowsListed(tuple(rows)))


class RowsByName:
    """Rows that can be looked up by any spelling of their names."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows: dict[int, Row] = {}
        self._ids: dict[str, int] = {}
        for row in rows:
            self.put(row)

    @property
    def all(self) -> tuple[Row, ...]:
        return tuple(self._rows.values())

    @property
    def is_full(self) -> bool:
        return len(self._rows) >= MOST_ROWS

    @property
    def next_id(self) -> int:
        return max(self._rows, default=0) + 1

    def called(self, names: Sequence[str]) -> Row | None:
        for name in names:
            row = self._rows.get(self._ids.get(spelling_key(name), 0))
            if row and not differ_in_law(name, row.name):
                return row
        return None

    def put(self, row: Row) -> None:
        self._rows[row.id] = row
        for name in (row.name, *row.spellings):
            self._ids[spelling_key(name)] = row.id


class RowFinder:
    """Rounds of searching and listing, until one adds no row."""

    def __init__(self, run: Run, model: Model) -> None:
        assert run.state.table.plan
        self._run, self._model, self._plan = run, model, run.state.table.plan
        self._table, self._store = run.state.table, run.searcher.store
        self._searching = Searching(run)
        self._queries = dict.fromkeys(self._plan.queries, False)  # each with whether it was made
        self._seen: set[Label] = set()
        self._yields = Counter[int]()  # rows named, by source, in the last round
        self._refused: set[str] = set()
        self._failures: list[str] = []

    async def run(self) -> None:
        typed = self._run.searcher.policy.typed_addresses()
        self._yields.update(dict.fromkeys((await self._searching.open(typed)).read, ROWS_OF_A_LIST))
        coverage = f"{INCOMPLETE} the last round of research still added rows."
        for _ in range(ROUNDS[self._run.state.request.depth]):
            before = len(self._table.rows)
            if not (labels := await self._unseen_passages()):
                coverage = f"{INCOMPLETE} no further page was found to check it against."
                break
            await self._list_from(labels)
            if len(self._table.rows) == before:
                coverage = COMPLETE
                break
        if self._failures:
            causes = " ".join(dict.fromkeys(self._failures))
            self._run.journal.emit(
                ev.Noticed(f"Not all rows were looked for. {causes}", True, True)
            )
            coverage = f"{INCOMPLETE} some of the research for it failed."
        elif lost := len(self._run.state.unreadable):
            coverage += f" {count(lost, 'page')} that might name more could not be read."
        is_final = bool(self._table.rows) and not self._failures
        self._run.journal.emit(ev.RowsListed(self._table.rows, is_final, coverage))

    async def _unseen_passages(self) -> list[Label]:
        queries = as_queries([query for query, is_made in self._queries.items() if not is_made])
        self._queries |= dict.fromkeys(queries, True)
        searches = (self._searching.search(query, True, PAGES_A_SEARCH) for query in queries)
        labels: list[Label] = []
        for source, rows in self._yields.items():
            if rows >= ROWS_OF_A_LIST:
                labels += self._unseen(self._store.labels(source), CHARS_OF_A_LIST)
        self._yields.clear()
        for query, (read, failure) in zip(queries, await asyncio.gather(*searches), strict=True):
            self._failures += filter(None, [failure])
            for source in read:
                ranked = await self._store.ranked(source, f"{self._plan.each} {query}")
                best = [label for label, _ in ranked]
                labels += self._unseen(best + self._store.labels(source), CHARS_A_PAGE)
        return labels

    def _unseen(self, labels: Sequence[Label], chars: int) -> list[Label]:
        unseen = self._store.within([label for label in labels if label not in self._seen], chars)
        self._seen.update(unseen)
        return unseen

    async def _list_from(self, labels: Sequence[Label]) -> None:
        """Local and web passages go to separate calls, so that the web's rows may be searched."""
        sources = self._run.state.sources
        local = [label for label in labels if sources[label.source].is_private]
        web = [label for label in labels if not sources[label.source].is_private]
        calls = [self._ask(part, True) for part in self._parts(local)]
        calls += [self._ask(part, False) for part in self._parts(web)]
        await asyncio.gather(*calls)
        listed = {spelling_key(row.name) for row in self._table.rows}
        await judge_rows(self._run)
        self._refused |= listed - {spelling_key(row.name) for row in self._table.rows}

    def _parts(self, labels: Sequence[Label]) -> Iterator[list[Label]]:
        part: list[Label] = []
        most, chars = sizes.chars_a_call(self._model.room("lister")), 0
        for label in sorted(labels):
            size = len(self._store.passage(label).text)
            if part and chars + size > most:
                yield part
                part, chars = [], 0
            part.append(label)
            chars += size
        if part:
            yield part

    async def _ask(self, labels: Sequence[Label], is_local: bool) -> None:
        state = self._run.state
        excerpts = Excerpts(labels, self._store, state.sources)
        # A call about the web writes web queries, so it sees no name from the user's documents.
        found = [row.name for row in self._table.rows if is_local or not row.is_private]
        try:
            listing = await list_rows(state, self._model, self._plan.each, found, excerpts)
        except ModelError as error:
            if isinstance(error, TooLong) and (middle := len(labels) // 2):
                halves = (labels[:middle], labels[middle:])
                await asyncio.gather(*(self._ask(half, is_local) for half in halves))
            else:
                self._failures.append(str(error))
            return
        if not (is_local and state.request.uses_web):
            for query in listing.queries:
                self._queries.setdefault(query, False)
        self._add(listing.rows, excerpts, is_local)

    def _add(self, listed: Sequence[Listed], excerpts: Excerpts, is_local: bool) -> None:
        rows, removed = RowsByName(self._table.rows), []
        for one in listed:
            names = [" ".join(name.split()) for name in (one.name, *one.also) if name]
            label = self._naming(names, excerpts.named(one.passage))
            if not label:
                removed.append(Removed(one.name, "its passage does not name it"))
                continue
            self._yields[label.source] += 1
            if known := rows.called(names):
                rows.put(self._merged(known, names))
            elif spelling_key(names[0]) in self._refused:
                continue
            elif rows.is_full:
                self._run.journal.notice(f"The list stops at {MOST_ROWS:,} rows.", True)
                break
            else:
                quotes = (self._store.quote(label),)
                row = Row(rows.next_id, names[0], spellings=tuple(names[1:]), quotes=quotes)
                rows.put(replace(row, is_judged=False, is_private=is_local))
        self._run.journal.emit(ev.RowsListed(rows.all, False, "", tuple(removed)))

    def _naming(self, names: Sequence[str], labels: Sequence[Label]) -> Label | None:
        finder = Names((1, name) for name in names)
        for label in labels:
            title = self._run.state.sources[label.source].title
            if finder.within(f"{title}\n{self._store.passage(label).in_context}"):
                return label
        return None

    def _merged(self, row: Row, names: Sequence[str]) -> Row:
        if names[0] not in (row.name, *row.spellings):
            self._run.journal.notice(f"“{names[0]}” is taken to be the row “{row.name}”.")
        spellings = (name for name in (*row.spellings, *names) if name != row.name)
        return replace(row, spellings=tuple(dict.fromkeys(spellings)))
