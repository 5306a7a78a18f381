"""Finds the passages that may hold a row's cells."""

import asyncio
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from scout_agent.journal.table import Column, Row
from scout_agent.pacing import in_thread
from scout_agent.roles.tabulator import typed_words
from scout_agent.sources.addresses import addresses_in
from scout_agent.sources.ranking import in_turns
from scout_agent.sources.store import Label
from scout_agent.text.names import is_spelled_in, resembles, words_of
from scout_agent.text.passages import rank
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.mentions import HEADING, TEXT, TITLE, Mention, Mentions
from scout_agent.workflows.table.searching import Pages, Searching

PAGES_A_SEARCH = 3
ENOUGH_PAGES = 2  # that are about a row, for its first search to be spared; two can disagree
UNNAMED = 1.0  # the strength of a passage that a row's search brought, though it lacks the name
UNNAMED_PASSAGES, OPENING_PASSAGES = 3, 3
LONGEST_DETAIL = 20  # of a cell that tells a row's files apart, as a year does


class Candidate(NamedTuple):
    label: Label
    has_words: bool  # of the column


@dataclass(frozen=True)
class Gathered:
    mentions: dict[Label, Mention]
    candidates: dict[Column, list[Candidate]]  # the best first
    failure: str = ""

    def best_quote(self, column: Column) -> Label | None:
        """The passage that can stand for a cell, as it is about both the row and the column."""
        for label, has_words in self.candidates[column]:
            if has_words and self.mentions.get(label, Mention(0)).strength >= TEXT:
                return label
        return None

    def with_namings(self, labels: Sequence[Label]) -> list[Label]:
        """A passage that says "it" is read with the one that says what."""
        namings = (self.mentions[label].naming for label in labels if label in self.mentions)
        return list(dict.fromkeys([*labels, *filter(None, namings)]))

    def best_labels(self, without: Container[Label]) -> list[Label]:
        """Each column's best passage, then each one's second best, and so on."""
        lists = (
            [c.label for c in best if c.label not in without] for best in self.candidates.values()
        )
        return list(dict.fromkeys(in_turns(lists)))


class Evidence:
    def __init__(self, run: Run) -> None:
        self._run, self._store = run, run.searcher.store
        self.searching = Searching(run)
        self._mentions = Mentions(run.state.table.rows, self._store, run.state.sources)
        self._own: dict[int, list[int]] = {}  # by row, the pages that are wholly about it
        self._files: dict[int, Pages] = {}  # its long documents, which are searched page by page
        self._found: dict[int, Pages] = {}  # and what its last searches came to

    def is_about_some_row(self, label: Label) -> bool:
        subjects = self._mentions.subjects(self._store.passage(label))
        return bool(subjects) or label.source in self._filed()

    def _filed(self) -> set[int]:
        return {source for pages in self._files.values() for source in pages.read}

    async def search(self, row: Row, leads: Mapping[Column, str], is_first: bool) -> None:
        """The first time for the row, and then for the columns that it still lacks."""
        if row.document:
            self._files[row.id] = await self.searching.open([row.document], are_private=True)
            return
        self._own[row.id] = (await self.searching.open(self._typed_addresses(row))).read
        async with self.searching.turn:
            await self._open_files(row, leads, is_first)
            if is_first and row.id in self._files and not self._run.state.request.uses_web:
                return
            queries = self._queries(row, list(leads), await self._mentions.of(row), is_first)
            most = PAGES_A_SEARCH if is_first else 2 * PAGES_A_SEARCH
            started = [await self.searching.start(q, not row.is_private, most) for q in queries]
            words = " ".join(leads.values()).strip()
            if words and self.searching.documents and row.id not in self._files:
                started.append(await self.searching.start(f"{row.name} {words}", False, most))
        found = await asyncio.gather(*map(self.searching.finish, started))
        read = [source for pages in found for source in pages.read]
        self._found[row.id] = Pages(read, next((p.failure for p in found if p.failure), ""))

    def _typed_addresses(self, row: Row) -> list[str]:
        if row.is_private or row.quotes:  # its words are a source's, and not the user's
            return []
        typed = addresses_in(" ".join([row.name, *row.given, *(o.link for o in row.originals)]))
        return list(filter(self._run.searcher.policy.permits, typed))

    async def _open_files(self, row: Row, leads: Mapping[Column, str], is_first: bool) -> None:
        """The user's files that are named after the row. Their pages need not name it again."""
        if not self.searching.documents:
            return
        assert self._run.state.table.plan
        details = (cell for cell in row.given if len(cell) <= LONGEST_DETAIL)
        words = [row.name, *details, self._run.state.table.plan.topic, *leads.values()]
        hits = await self.searching.documents.search(" ".join(words))
        own = [hit.url for hit in hits if is_spelled_in(row.name, hit.title)]
        paged = [url for url in own if url.lower().endswith(".pdf")]
        others = [url for url in own if url not in paged][:PAGES_A_SEARCH]
        self._own[row.id] += (await self.searching.open(others, are_private=True)).read
        if chosen := paged[: 1 if is_first else PAGES_A_SEARCH]:
            self._files[row.id] = await self.searching.open(chosen, are_private=True)

    def _queries(
        self, row: Row, columns: Sequence[Column], mentions: dict[Label, Mention], is_first: bool
    ) -> list[str]:
        """For the web, and so with no word from a private cell or from a model that saw one."""
        plan = self._run.state.table.plan
        assert plan
        named = " ".join([row.name, *self._public(plan.topic, plan.is_public)])
        about = {label.source for label, mention in mentions.items() if mention.strength >= HEADING}
        if is_first:
            return [named] if len(about) < ENOUGH_PAGES else []
        words = (w for c in columns for w in self._public(f"{c.name} {c.keywords}", c.is_public))
        lacking = " ".join([named, *dict.fromkeys(words)])
        # Where no page is about it yet, the topic's words may have crowded out its name.
        return [lacking] if about else list(dict.fromkeys([lacking, row.name]))

    def _public(self, text: str, is_public: bool) -> list[str]:
        state = self._run.state
        if is_public or not (state.is_private and state.request.uses_web):
            return text.split()
        typed = words_of(" ".join([typed_words(state), *state.request.columns]))
        return [word for word in words_of(text) if word in typed]

    async def gather(self, row: Row, leads: Mapping[Column, str]) -> Gathered:
        """From its own files, and from all that any row's search has brought."""
        questions = {column: lead or _question(column) for column, lead in leads.items()}
        files, found = (known.get(row.id, Pages([])) for known in (self._files, self._found))
        own = {c: await self._in_files(files.read, asked) for c, asked in questions.items()}
        labels = chain.from_iterable(map(self._store.labels, files.read))
        filed = dict.fromkeys(labels, Mention(HEADING))
        if row.document:
            # A document opens with what it is and whose, in words that no column has.
            rest = [Candidate(label, False) for label in filed]
            own = {
                c: [*best[:1], *rest[:OPENING_PASSAGES], *best[1:], *rest]
                for c, best in own.items()
            }
        if row.id not in self._found and not self._own.get(row.id):
            return Gathered(filed, own, files.failure)
        mentions = await self._mentions.of(row)
        for label in chain.from_iterable(map(self._store.labels, self._own[row.id])):
            mentions[label] = max(mentions.get(label, Mention(0)), Mention(TITLE), key=_strength)
        # A rival's filing names the row too, but only in passing.
        taken = self._filed() if filed else set()
        strengths = {n: one.strength for n, one in mentions.items() if n.source not in taken}
        # A page may spell the name in another way, which only the model can tell.
        if not any(strength >= TITLE for strength in strengths.values()) and not filed:
            for source in found.read[:PAGES_A_SEARCH]:
                for label in await self._resembling(source, row.name):
                    strengths.setdefault(label, UNNAMED)
        others = await in_thread(
            lambda: {c: self._ranked(strengths, c, asked) for c, asked in questions.items()}
        )
        candidates = {c: list(in_turns([own[c], others[c]])) for c in questions}
        return Gathered(mentions | filed, candidates, files.failure or found.failure)

    async def _in_files(self, sources: Sequence[int], question: str) -> list[Candidate]:
        lists = []
        for source in sources:
            assert self.searching.documents
            url = self._run.state.sources[source].url
            hits = await self.searching.documents.search(question, within=url)
            ranked = await self._store.ranked(source, question, hits[0].pages if hits else ())
            lists.append([Candidate(label, True) for label, _ in ranked])
        return list(in_turns(lists))

    async def _resembling(self, source: int, name: str) -> list[Label]:
        title = self._run.state.sources[source].title
        ranked = await self._store.ranked(source, name)
        return [
            label
            for label, _ in ranked[:UNNAMED_PASSAGES]
            if resembles(name, f"{title}\n{self._store.passage(label).in_context}")
        ]

    def _ranked(
        self, strengths: dict[Label, float], column: Column, question: str
    ) -> list[Candidate]:
        labels = sorted(strengths)
        passages = [self._store.passage(label) for label in labels]
        fits = Counter(dict(rank(passages, question)))
        fits.update(dict(rank(passages, column.name)))  # so its heading counts twice
        scores = {
            n: (strengths[label] ** 2 * fits[n], strengths[label]) for n, label in enumerate(labels)
        }
        best_first = sorted(scores, key=scores.__getitem__, reverse=True)
        return [Candidate(labels[n], n in fits) for n in best_first]


def _question(column: Column) -> str:
    return f"{column.question} {column.name} {column.keywords}".strip()


def _strength(mention: Mention) -> float:
    return mention.strength
