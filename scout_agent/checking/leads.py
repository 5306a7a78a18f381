"""Looks for the quotes of what a writer knows: in everything fetched, then with one search."""

import asyncio
import re

from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.pacing import cancel, in_thread
from scout_agent.report.blocks import Statement
from scout_agent.sources.searcher import WEB_SEARCH, Searcher
from scout_agent.sources.store import Label
from scout_agent.text.matching import match
from scout_agent.text.terms import terms

CHARS_A_LEAD, PASSAGES_A_LEAD = 2400, 4
LEAST_OVERLAP = 0.25  # of a lead's terms, for a passage to be worth a judge's time
PAGES_A_SEARCH, MOST_SEARCHES = 3, 40
MOST_PASSAGES_FOR_CODE = 8
FLAG = re.compile(r"(?<!\S)--[a-z][a-z0-9-]+")
# What code depends on: flags, calls, and names with an underscore or several capitals.
NAME = re.compile(
    rf"{FLAG.pattern}|\b[A-Za-z]\w{{2,}}(?=\()|\b[A-Za-z][A-Za-z0-9]*_\w+|\b(?:[A-Z][a-z]+){{2,}}\b"
)


class Leads:
    def __init__(self, journal: Journal, searcher: Searcher) -> None:
        self._journal, self._searcher, self._store = journal, searcher, searcher.store
        self._lookups: dict[tuple[str, str], asyncio.Task[list[Label]]] = {}
        self._searches: dict[str, asyncio.Task[None]] = {}

    async def close(self) -> None:
        await cancel(*self._lookups.values())
        await cancel(*self._searches.values())

    def look_up(self, lead: Statement) -> "asyncio.Task[list[Label]]":
        """The passages most likely to state it. This may begin while its section still streams."""
        key = (lead.in_context, lead.lead)
        if key not in self._lookups:
            self._lookups[key] = asyncio.create_task(self._look_up(lead))
        return self._lookups[key]

    async def at_hand(self, statement: Statement) -> list[Label]:
        subject = f"{statement.in_context} {statement.lead}"
        labels = await self._store.best(subject, CHARS_A_LEAD)
        # A report in another language than its sources shares only its search words with them.
        wordings = [set(terms(text)) for text in (statement.in_context, statement.lead) if text]

        def is_near(label: Label) -> bool:
            own = self._store.passage(label).counts.keys()
            return any(len(own & w) >= max(LEAST_OVERLAP * len(w), 2) for w in wordings)

        return list(filter(is_near, labels))[:PASSAGES_A_LEAD]

    async def search(self, words: str) -> None:
        words = " ".join(words.split()[:30])
        if words not in self._searches:
            if len(self._searches) == MOST_SEARCHES:
                self._journal.notice(f"Sources were searched for only {MOST_SEARCHES} leads.")
                return
            self._searches[words] = asyncio.create_task(self._search(words))
        await asyncio.shield(self._searches[words])

    async def for_code(self, code: Statement) -> tuple[list[Label], list[str]]:
        """Passages for the names in it that its own quotes lack, and the names found nowhere."""
        quoted = " ".join(f"{quote.context} {quote.text}" for quote in code.quotes).lower()
        names = [
            name for name in dict.fromkeys(NAME.findall(code.text)) if name.lower() not in quoted
        ]
        return await in_thread(self._holding, names, code.text, self._store.current())

    async def _look_up(self, lead: Statement) -> list[Label]:
        labels = await self.at_hand(lead)
        texts = [self._store.passage(label).in_context for label in labels]
        if texts and match(lead.in_context, texts).ok:
            return labels
        await self.search(lead.lead)
        return await self.at_hand(lead)

    async def _search(self, words: str) -> None:
        number = self._journal.state.usage.tool_calls + 1
        self._journal.emit(ev.ToolCalled(number, 0, WEB_SEARCH, words))
        web = self._searcher.policy.models_may_query_web
        found = await self._searcher.search(words, 0, web, PAGES_A_SEARCH)
        summary = " ".join(found.failures.values()) or f"{len(found.ready)} read, for a lead"
        self._journal.emit(ev.ToolReturned(number, not found.failures, summary))

    def _holding(
        self, names: list[str], code: str, sources: list[int]
    ) -> tuple[list[Label], list[str]]:
        store, wanted = self._store, set(terms(code))
        held: dict[Label, set[str]] = {}
        for source in sources:
            text = store.text(source).lower()
            present = [name for name in names if name.lower() in text]
            patterns = {n: re.compile(rf"(?<![\w-]){re.escape(n)}(?![\w-])", re.I) for n in present}
            for label in store.labels(source) if present else ():
                passage = store.passage(label).in_context
                if own := {name for name, pattern in patterns.items() if pattern.search(passage)}:
                    held[label] = own
        uncovered = set[str]().union(*held.values())
        nowhere = [name for name in names if name not in uncovered]
        chosen: list[Label] = []

        def worth(label: Label) -> tuple[int, int]:
            return len(held[label] & uncovered), len(wanted & store.passage(label).counts.keys())

        while uncovered and len(chosen) < MOST_PASSAGES_FOR_CODE:
            chosen.append(max(held, key=worth))
            uncovered -= held[chosen[-1]]
        return chosen, nowhere
