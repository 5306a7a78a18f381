"""The digest: the passages that are kept and set out where no model chooses or writes."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from scout_agent.report.blocks import Prose
from scout_agent.report.citing import as_quotes
from scout_agent.report.evidence import Quote
from scout_agent.sources.store import Label, SourceStore
from scout_agent.text.terms import terms
from scout_agent.tools.tool import StepContext

CHARS_FOR_DIGEST = 4000
SURE_PLACES = 5  # a passage ranked lower must hold much of what the best one holds
LEAST_COVERAGE = 1 / 3
# What is left of a passage's score for each better file, and for each better passage on its page.
PER_FILE, PER_PASSAGE = 0.5, 0.5
LEAST_IN_HEADING = 0.75  # of a question's terms, for the section to go first
REFERS_BACK = re.compile(r"(?:Its?|They|Their|He|His|She|Her)\b")


def laid_out(quotes: Iterable[Quote]) -> list[Prose]:
    return as_quotes(quotes)


async def best_passages(context: StepContext) -> list[Label]:
    """For a step, in the order in which they are to be read; none if nothing bears on it."""
    store, step = context.searcher.store, context.step
    subject = " ".join([step.question, *step.queries])
    chars = max(CHARS_FOR_DIGEST // max(len(context.journal.state.steps), 1), 1200)
    labels = await _from_best_pages(context, subject) or await store.best(subject, chars)
    labels = store.within(labels, chars)
    if coverage(context, labels) < LEAST_COVERAGE:
        return []
    shares = [coverage(context, [label]) for label in labels]
    worthy = [
        label
        for place, label in enumerate(labels)
        if place < SURE_PLACES or shares[place] > max(shares) * 0.6
    ]
    return _in_reading_order(worthy, store, step.question)


def coverage(context: StepContext, labels: list[Label]) -> float:
    """The share of the question's terms that these passages and their titles hold."""
    store, sources = context.searcher.store, context.journal.state.sources
    wanted = set(terms(context.step.question))
    found = {term for label in labels for term in store.passage(label).counts}
    for source in (sources[label.source] for label in labels):
        if source.is_local:
            found.update(terms(f"{source.title} {source.site}"))
    return len(wanted & found) / max(len(wanted), 1)


async def _from_best_pages(context: StepContext, subject: str) -> list[Label]:
    """Where an index has ranked the pages of long files, its order counts as well as the words."""
    store, scored = context.searcher.store, list[tuple[float, Label]]()
    for found in context.searches:
        if not any(found.hits[number].pages for number in found.ready):
            return []
        for place, number in enumerate(found.ready):
            ranked = await store.ranked(number, subject, found.hits[number].pages)
            taken = Counter[int | None]()
            for label, score in ranked:
                page = store.passage(label).page
                # Scores from different files do not compare, so each file's best counts as 1.
                scored.append(
                    (score / ranked[0][1] * PER_FILE**place * PER_PASSAGE ** taken[page], label)
                )
                taken[page] += 1
    return [label for _, label in sorted(scored, key=lambda pair: -pair[0])]


def _in_reading_order(best: Sequence[Label], store: SourceStore, question: str) -> list[Label]:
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
