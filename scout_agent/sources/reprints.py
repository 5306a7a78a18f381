"""Text that several sites share counts once; text in which they differ is never lost."""

from collections import Counter
from collections.abc import Sequence

from scout_agent.report.evidence import Source
from scout_agent.text.passages import Passage

MOSTLY = 0.6  # the share of its passages that a reprint has in common with its original
SHORTEST = 80  # characters; shorter passages recur by chance


class Reprints:
    def __init__(self) -> None:
        self._first_seen_in: dict[int, Source] = {}

    def original_of(self, source: Source, passages: Sequence[Passage]) -> Source | None:
        """Take in a page, and name the page on another site that most of it stood on before."""
        keys = [hash(passage.text) for passage in passages if len(passage.text) >= SHORTEST]
        holders = Counter(self._first_seen_in.setdefault(key, source) for key in keys)
        for holder, shared in holders.most_common(1):
            if holder.site != source.site and shared >= MOSTLY * len(keys):
                return holder
        return None
