"""Which passages are about which rows. Each page is gone through once, for all rows together."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from scout_agent.journal.table import Row
from scout_agent.pacing import in_thread
from scout_agent.report.evidence import Source
from scout_agent.sources.store import Label, SourceStore
from scout_agent.text.names import Names
from scout_agent.text.passages import Passage

# How surely a passage is about a row, by where the name stands. In a heading or title, the share
# of it that the name takes comes on top.
HEADING, TITLE, TEXT, PASSAGE_BEFORE = 3.0, 2.0, 1.5, 1.0


class Mention(NamedTuple):
    strength: float
    naming: Label | None = None  # the passage before, where only that one has the name


class Mentions:
    def __init__(
        self, rows: Sequence[Row], store: SourceStore, sources: Mapping[int, Source]
    ) -> None:
        self._store, self._sources = store, sources
        self._names = Names((row.id, name) for row in rows for name in (row.name, *row.spellings))
        self._of_row: dict[int, dict[Label, Mention]] = defaultdict(dict)
        self._scanned: set[int] = set()
        self._scanning = asyncio.Lock()

    async def of(self, row: Row) -> dict[Label, Mention]:
        """In all that has been read so far."""
        async with self._scanning:
            current = (n for n in self._store.current() if self._sources[n].origin != "memory")
            for source in [n for n in current if n not in self._scanned]:
                await in_thread(self._note, source)
                self._scanned.add(source)
        return dict(self._of_row[row.id])

    def subjects(self, passage: Passage) -> dict[int, float]:
        """The rows that its own heading names, or the first cell of one of its lines."""
        cells = [line.split("|")[1] for line in passage.text.splitlines() if line.startswith("|")]
        return {
            owner: share
            for text in (passage.heading, *cells)
            for owner, share in self._names.within(text).items()
        }

    def _note(self, source: int) -> None:
        for owner, label, mention in self._scan(source):
            self._of_row[owner][label] = mention

    def _scan(self, source: int) -> Iterator[tuple[int, Label, Mention]]:
        """Of several mentions in one passage, the strongest comes last."""
        around = cache(self._names.within)
        title = self._sources[source].title
        named_before: dict[int, float] = {}
        for label in self._store.labels(source):
            passage = self._store.passage(label)
            before = Label(source, label.passage - 1)
            if named_before and self._store.passage(before).context == passage.context:
                yield from ((n, label, Mention(PASSAGE_BEFORE, before)) for n in named_before)
            named_before = self._names.within(passage.text)
            yield from ((n, label, Mention(TEXT)) for n in named_before)
            for owner, share in (around(passage.context) | around(title)).items():
                yield owner, label, Mention(TITLE + share)
            for owner, share in self.subjects(passage).items():
                yield owner, label, Mention(HEADING + share)
