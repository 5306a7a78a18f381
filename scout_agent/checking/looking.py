"""Looks for the quotes of what a writer knows: in everything fetched, then with one search."""

import asyncio
from collections.abc import Sequence
from functools import lru_cache

from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.pacing import cancel
from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Quote
from scout_agent.sources.searcher import WEB_SEARCH, Searcher
from scout_agent.text.terms import terms

CHARS_A_FACT, PASSAGES_A_FACT = 1500, 3
# The share of a statement's terms that a passage holds: to be worth a judge's time, and to make
# a search needless.
NEAR, SAME = 0.45, 0.7
PAGES_A_SEARCH, MOST_SEARCHES, MOST_WORDS = 3, 40, 30


class Looking:
    def __init__(self, journal: Journal, searcher: Searcher) -> None:
        self._journal, self._searcher, self._store = journal, searcher, searcher.store
        self._looks: dict[str, asyncio.Task[list[Quote]]] = {}
        self._searches = 0

    async def close(self) -> None:
        await cancel(*self._looks.values())

    def for_fact(self, statement: Statement) -> "asyncio.Task[list[Quote]]":
        """The passages most likely to state it, once the look has ended."""
        words = statement.in_context.rstrip(".:;।")
        if words not in self._looks:
            self._looks[words] = asyncio.create_task(self._look(statement))
        return self._looks[words]

    async def _look(self, statement: Statement) -> list[Quote]:
        quotes = await self._at_hand(statement)
        if any(_share(statement, quote) >= SAME for quote in quotes):
            return quotes
        if self._searches == MOST_SEARCHES:
            self._journal.notice(f"Quotes were searched for only {MOST_SEARCHES} statements.")
            return quotes
        self._searches += 1
        await self._search(" ".join(statement.in_context.replace("`", "").split()[:MOST_WORDS]))
        return await self._at_hand(statement)

    @staticmethod
    def restated_by(statement: Statement, kept: Sequence[Quote]) -> list[Quote]:
        """The note that a sentence with no mark says again, as a forgetful writer's will."""
        best = max(kept, key=lambda quote: _share(statement, quote), default=None)
        return [best] if best and _share(statement, best) >= SAME else []

    async def _at_hand(self, statement: Statement) -> list[Quote]:
        quotes = map(self._store.quote, await self._store.best(statement.in_context, CHARS_A_FACT))
        return [quote for quote in quotes if _share(statement, quote) >= NEAR][:PASSAGES_A_FACT]

    async def _search(self, query: str) -> None:
        number = self._journal.state.usage.tool_calls + 1
        self._journal.emit(ev.ToolCalled(number, 0, WEB_SEARCH, query))
        web = self._searcher.policy.models_may_query_web
        found = await self._searcher.search(query, 0, web, PAGES_A_SEARCH)
        summary = " ".join(found.failures.values()) or f"{len(found.ready)} read, for a quote"
        self._journal.emit(ev.ToolReturned(number, not found.failures, summary))


def _share(statement: Statement, quote: Quote) -> float:
    """A few words stand in many places, so a short statement counts as a longer one."""
    own = _terms(statement.in_context)
    return len(own & _terms(f"{quote.context} {quote.text}")) / max(len(own), 4)


@lru_cache(maxsize=2000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))
