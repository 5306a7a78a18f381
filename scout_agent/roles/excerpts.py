"""Passages that a role is shown and may point at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scout_agent.errors import TooLong
from scout_agent.llm.request import tokens_in
from scout_agent.report.evidence import Source
from scout_agent.sources.store import Label, SourceStore, labels_in
from scout_agent.tools.showing import laid_out


@dataclass(frozen=True)
class Excerpts:
    labels: Sequence[Label]
    store: SourceStore
    sources: Mapping[int, Source]

    def text(self, tokens: int) -> str:
        """All or none: a passage that was left out would pass for a fact that no source states."""
        text = laid_out(self.labels, self.store, self.sources)
        if tokens_in(text) > tokens:
            raise TooLong("The passages do not fit the model's window.")
        return text

    def named(self, *mentions: str) -> list[Label]:
        """The labels in these words of a reply, as far as they were shown."""
        return [label for label in labels_in(" ".join(mentions)) if label in self.labels]
