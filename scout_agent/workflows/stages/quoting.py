"""The order in which quotes are given where no model writes."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from scout_agent.sources.store import Label, SourceStore
from scout_agent.text.terms import terms

LEAST_IN_HEADING = 0.75  # of a question's terms, for the section to go first
REFERS_BACK = re.compile(r"(?:Its?|They|Their|He|His|She|Her)\b")


def in_reading_order(best: Sequence[Label], store: SourceStore, question: str) -> list[Label]:
    """Section by section, the best first, and within each as its source has them."""
    sections = defaultdict[Hashable, set[Label]](set)
    for label in best:
        passage = store.passage(label)
        # A text without headings is no section: its best passage must not sink among the others.
        section = (label.source, passage.page, passage.heading) if passage.heading else label
        sections[section].update(_with_antecedent(label, store))
    wanted = set(terms(question))

    def is_headed_otherwise(labels: list[Label]) -> bool:
        heading = store.passage(labels[0]).heading
        return len(wanted.intersection(terms(heading))) < LEAST_IN_HEADING * len(wanted)

    ordered = sorted((sorted(labels) for labels in sections.values()), key=is_headed_otherwise)
    return list(dict.fromkeys(label for labels in ordered for label in labels))


def _with_antecedent(label: Label, store: SourceStore) -> list[Label]:
    """A passage that says "it" in the middle of a paragraph needs the one that says what."""
    passage, before = store.passage(label), Label(label.source, label.passage - 1)
    if before.passage and REFERS_BACK.match(passage.text):
        earlier = store.passage(before)
        if (earlier.end + 1, earlier.context) == (passage.start, passage.context):
            return [before, label]
    return [label]
