"""Finds the passages that may hold a row's cells."""

import asyncio
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from scout_agent.journal.table import Column, Row
from scout_agent.pacing import in_thread
from scout_agent.sources.addresses import addresses_in
from scout_agent.sources.ranking import in_turns
from scout_agent.sources.store import Label
from scout_agent.text.names import resembles
from scout_agent.text.passages import rank
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.table.mentions import HEADING, TEXT, TITLE, Mention, Mentions
from scout_agent.workflows.table.searching import Pages, Searching

PAGES_A_SEARCH = 3
ENOUGH_PAGES = 2  # that are about a row, for its first search to be spared; two can disagree
UNNAMED = 1.0  # the strength of a passage that a row's search brought, though it lacks the name
UNNAMED_PASSAGES, OPENING_PASSAGES = 3, 3
ANY_WORDS = 0.35  # the fit of a passage that has none of the column's words, where the best has 1
PER_PASSAGE = 0.85  # what is left of a score for each better passage of the same source
WEAKEST = 0.1  # of a column's best score


class Candidate(NamedTuple):
    label: Label
    score: float
    has_words: bool  # of the column


@dataclass(frozen=True)
class Gathered:
    mentions: dict[Label, Mention]
    candidates: dict[Column, list[Candidate]]  # the best first
    failure: str = ""

    def best_quote(self, column: Column) -> Label | None:
        """The passage that can stand for a cell, as it is about both the row and the column."""
        for label, _, has_words in self.candidates[column]:
            if has_words and self.mentions.get(label, Mention(0)).strength >= TEXT:
                return label
        return None

    def best_labels(self, without: Container[Label]) -> list[Label]:
        """Each column's best passage, then each one's second best, and so on."""
        lists = (
            [
                c.label
                for c in ranked
                if c.label not in without and c.score >= WEAKEST * ranked[0].score
            ]
            for ranked in self.candidates.values()
        )
        return list(dict.fromkeys(in_turns(lists)))


class Evidence:
    def __init__(self, run: Run) -> None:
        self._run, self._store = run, run.searcher.store
        self.searching = Searching(run)
        self.mentions = Mentions(run.state.table.rows, self._store, run.state.sources)
        self._own: dict[int, list[int]] = {}  # by row, the pages whose address the user gave
        self._found: dict[int, Pages] = {}  # and what its last searches came to

    async def search(self, row: Row, columns: Sequence[Column], is_second: bool) -> None:
        """The first time for the row, and the second for what it still lacks."""
        if row.document:
            return
        self._own[row.id] = (await self.searching.open(self._typed_addresses(row))).read
        async with self.searching.turn():
            mentions = await self.mentions.of(row)
            queries = self._queries(row, columns, mentions, is_second)
            most = 2 * PAGES_A_SEARCH if is_second else PAGES_A_SEARCH
            started = [await self.searching.start(q, not row.is_private, most) for q in queries]
        found = await asyncio.gather(*map(self.searching.finish, started))
        read = [source for pages in found for source in pages.read]
        self._found[row.id] = Pages(read, next((p.failure for p in found if p.failure), ""))

    def _typed_addresses(self, row: Row) -> list[str]:
        if row.is_private or row.quotes:  # its words are a source's, and not the user's
            return []
        typed = addresses_in(" ".join([row.name, *row.given]))
        return list(filter(self._run.searcher.policy.permits, typed))

    def _queries(
        self, row: Row, columns: Sequence[Column], mentions: dict[Label, Mention], is_second: bool
    ) -> list[str]:
        assert self._run.state.table.plan
        named = f"{row.name} {self._run.state.table.plan.topic}".strip()
        about = {label.source for label, mention in mentions.items() if mention.strength >= HEADING}
        if not is_second:
            return [named] if len(about) < ENOUGH_PAGES else []
        words = " ".join(f"{column.name} {column.keywords}" for column in columns).split()
        lacking = " ".join([named, *dict.fromkeys(words)])
        # Where no page is about it yet, the topic's words may have crowded out its name.
        return [lacking] if about else [lacking, row.name]

    async def gather(self, row: Row, columns: Sequence[Column]) -> Gathered:
        """From all that has been read by now, whichever row's search brought it."""
        if row.document:
            return await self._from_document(row, columns)
        found, mentions = self._found.get(row.id, Pages([])), await self.mentions.of(row)
        for label in chain.from_iterable(map(self._store.labels, self._own.get(row.id, ()))):
            mentions[label] = max(mentions.get(label, Mention(0)), Mention(TITLE), key=_strength)
        strengths = {label: mention.strength for label, mention in mentions.items()}
        # A page may spell the name in another way, which only the model can tell.
        if not any(strength >= TITLE for strength in strengths.values()):
            for source in found.read[:PAGES_A_SEARCH]:
                for label in await self._resembling(source, row.name):
                    strengths.setdefault(label, UNNAMED)
        candidates = await in_thread(lambda: {c: self._ranked(strengths, c) for c in columns})
        return Gathered(mentions, candidates, found.failure)

    async def _resembling(self, source: int, name: str) -> list[Label]:
        title = self._run.state.sources[source].title
        ranked = await self._store.ranked(source, name)
        return [
            label
            for label, _ in ranked[:UNNAMED_PASSAGES]
            if resembles(name, f"{title}\n{self._store.passage(label).in_context}")
        ]

    async def _from_document(self, row: Row, columns: Sequence[Column]) -> Gathered:
        read, failure = await self.searching.open([row.document])
        if not read or not self.searching.documents:
            return Gathered({}, {column: [] for column in columns}, failure)
        labels, candidates = self._store.labels(read[0]), {}
        for column in columns:
            hits = await self.searching.documents.search(_question(column), within=row.document)
            pages = hits[0].pages if hits else ()
            ranked = await self._store.ranked(read[0], _question(column), pages)
            best = [Candidate(label, 1, True) for label, _ in ranked]
            # A document opens with what it is and whose, in words that no column has.
            rest = [Candidate(label, 1, False) for label in labels]
            candidates[column] = best[:1] + rest[:OPENING_PASSAGES] + best[1:] + rest
        return Gathered(dict.fromkeys(labels, Mention(HEADING)), candidates)

    def _ranked(self, strengths: dict[Label, float], column: Column) -> list[Candidate]:
        labels = sorted(strengths)
        passages = [self._store.passage(label) for label in labels]
        fits = dict(rank(passages, _question(column)))
        for index, score in rank(passages, column.name):  # its heading counts twice
            fits[index] += score
        best_fit = max(fits.values(), default=0) or 1
        scored = [
            Candidate(
                label, strengths[label] ** 2 * (ANY_WORDS + fits.get(n, 0) / best_fit), n in fits
            )
            for n, label in enumerate(labels)
        ]
        # A second source gets its say before the first one's lesser passages.
        spread, taken = [], Counter[int]()
        for candidate in sorted(scored, key=_by_score):
            share = PER_PASSAGE ** taken[candidate.label.source]
            spread.append(candidate._replace(score=candidate.score * max(share, 0.5)))
            taken[candidate.label.source] += 1
        return sorted(spread, key=_by_score)


def _question(column: Column) -> str:
    return f"{column.question} {column.name} {column.keywords}".strip()


def _by_score(candidate: Candidate) -> float:
    return -candidate.score


def _strength(mention: Mention) -> float:
    return mention.strength
