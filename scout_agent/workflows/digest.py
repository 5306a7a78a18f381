"""The digest: the passages that are kept and set out where no model chooses or writes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from scout_agent.report.blocks import Prose
from scout_agent.report.citing import as_quotes
from scout_agent.report.evidence import Quote
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.document_ranking import MOST_PAGES
from scout_agent.sources.store import Label, SourceStore
from scout_agent.text.dates import days_in
from scout_agent.text.terms import terms
from scout_agent.tools.tool import StepContext

MOST_CHARS, MOST_PASSAGES, CANDIDATES = 2400, 5, 150
# As shares of the best score. Another source's best needs less, since it may say otherwise.
LEAST_SCORE, LEAST_OF_ANOTHER = 0.5, 0.25
LEAST_COVERAGE = 1 / 3
# What is left of a passage's score for each file that is ranked higher, the less if it is long,
# and for each better passage on its page.
PER_FILE, PER_LONG_FILE, PER_PASSAGE = 0.8, 0.25, 0.5
REFERS_BACK = re.compile(r"(?:Its?|They|Their|He|His|She|Her)\b")
NUMBERED = re.compile(r"(line|row)s? (\d+)(?:–(\d+))?$")
ASIDE = re.compile(r"\(.*|^[\d.]+ ")  # in a heading: its number, or a type or signature
SUMMARY = "Summary: "  # heads what is known of a whole table, whose rows may be only a sample


def laid_out(quotes: Iterable[Quote]) -> list[Prose]:
    return as_quotes(quotes)


async def best_quotes(context: StepContext) -> list[Quote]:
    """For a step, the best answer first; none if nothing bears on it."""
    return list(_joined(await best_passages(context), context.searcher.store))


async def best_passages(context: StepContext) -> list[Label]:
    store, question = context.searcher.store, context.step.question
    subject = " ".join([question, *context.step.queries])
    files = {
        number: found.hits[number]
        for found in context.searches
        for number in found.ready
        if context.journal.state.sources[number].is_local
    }
    for number, hit in list(files.items())[:1]:
        # A day's note need not share a word with the question.
        if not hit.pages and days_in(question) & days_in(hit.title):
            fitting = [label for label, _ in await store.ranked(number, subject)]
            return store.within(fitting + store.labels(number), MOST_CHARS)
    weights = dict.fromkeys(store.current(), 1.0)
    for place, (number, hit) in enumerate(files.items()):
        weights[number] = (PER_LONG_FILE if len(hit.pages) == MOST_PAGES else PER_FILE) ** place
    ranked = await store.rank(subject, weights)
    best = _best_of_each_named(ranked, files, question)
    best = list(dict.fromkeys(best + _standing_out(ranked[:CANDIDATES], context)))[:MOST_PASSAGES]
    if coverage(context, best) < LEAST_COVERAGE:
        return _summary(next(iter(weights)), store) if len(weights) == 1 else []
    if summary := _summary(best[0].source, store):
        return summary + best[:1]
    if asked_for := _section_asked_for(best, files, store, question):
        best = list(dict.fromkeys(asked_for + best))[:MOST_PASSAGES]
    else:
        best = _table_around(best[0], store) + best
    return list(_with_antecedents(store.within(best, MOST_CHARS), store))


def coverage(context: StepContext, labels: list[Label]) -> float:
    """The share of the question's terms that these passages and their titles hold."""
    store, sources = context.searcher.store, context.journal.state.sources
    wanted = set(terms(context.step.question))
    found = {term for label in labels for term in store.passage(label).counts}
    for source in (sources[label.source] for label in labels):
        if source.is_local:
            found.update(terms(f"{source.title} {source.site}"))
    return len(wanted & found) / max(len(wanted), 1)


def _best_of_each_named(
    ranked: Sequence[tuple[Label, float]], files: Mapping[int, Hit], question: str
) -> list[Label]:
    """A filing seldom says on the page whose it is, so there the index's order counts most."""
    best, wanted = [], set(filter(str.isalpha, terms(question)))
    for place, (number, hit) in enumerate(files.items()):
        named = wanted.intersection(terms(hit.title))
        wanted -= named
        if hit.pages and (named or place == 0):
            best += [label for label, _ in ranked if label.source == number][:1]
    return best


def _standing_out(ranked: Sequence[tuple[Label, float]], context: StepContext) -> list[Label]:
    """A passage gains by holding more of the question, and by a heading that holds nothing else."""
    wanted, scores, taken = set(terms(context.step.question)), {}, Counter[tuple[int, int]]()
    for label, score in ranked:
        passage = context.searcher.store.passage(label)
        scores[label] = score * coverage(context, [label])
        heading = set(terms(ASIDE.sub("", passage.heading)))
        if heading and heading <= wanted:
            scores[label] *= 1 + len(heading) / len(wanted)
        if passage.page:
            scores[label] *= PER_PASSAGE ** taken[label.source, passage.page]
            taken[label.source, passage.page] += 1
    best, kept = max(scores.values(), default=0), list[Label]()
    for label in sorted(scores, key=lambda label: -scores[label]):
        is_quoted = any(label.source == other.source for other in kept)
        if scores[label] >= best * (LEAST_SCORE if is_quoted else LEAST_OF_ANOTHER):
            kept.append(label)
    return kept


def _section_asked_for(
    best: Sequence[Label], files: Mapping[int, Hit], store: SourceStore, question: str
) -> list[Label]:
    """A section whose heading holds the whole question, or else a file whose title does."""
    wanted = set(terms(question))
    for label in best:
        heading = store.passage(label).heading
        if wanted <= set(terms(heading)):
            return [n for n in store.labels(label.source) if store.passage(n).heading == heading]
    titled = (n for n, hit in files.items() if wanted <= set(terms(hit.title)) and not hit.pages)
    return next(map(store.labels, titled), [])


def _table_around(label: Label, store: SourceStore) -> list[Label]:
    """A short table is given whole, since its total may be in another passage."""
    passage = store.passage(label)
    rows = [
        other
        for other in store.labels(label.source, [passage.page])
        if store.passage(other).context == passage.context
        and store.passage(other).text.startswith("|")
    ]
    is_short = sum(len(store.passage(row).text) for row in rows) <= MOST_CHARS / 2
    return rows if label in rows and is_short else []


def _summary(source: int, store: SourceStore) -> list[Label]:
    if not store.text(source).startswith(f"# {SUMMARY}"):
        return []
    labels = [n for n in store.labels(source) if store.passage(n).heading.startswith(SUMMARY)]
    return store.within(labels, MOST_CHARS)


def _with_antecedents(labels: Iterable[Label], store: SourceStore) -> Iterator[Label]:
    """A passage that says "it" in the middle of a paragraph needs the one that says what."""
    for label in labels:
        passage, before = store.passage(label), Label(label.source, label.passage - 1)
        if before.passage and REFERS_BACK.match(passage.text):
            earlier = store.passage(before)
            if (earlier.end + 1, earlier.context) == (passage.start, passage.context):
                yield before
        yield label


def _joined(labels: Sequence[Label], store: SourceStore) -> Iterator[Quote]:
    """Passages that follow each other under one heading are one quote, where the best one stood."""
    left = dict.fromkeys(labels)
    while left:
        first = last = next(iter(left))
        while (before := _neighbour(first, -1)) in left and _are_together(before, first, store):
            first = before
        while (after := _neighbour(last, 1)) in left and _are_together(last, after, store):
            last = after
        for number in range(first.passage, last.passage + 1):
            del left[Label(first.source, number)]
        opening, closing = store.quote(first), store.quote(last)
        text = store.text(first.source)[opening.start : closing.end]
        yield replace(opening, end=closing.end, text=text, locator=_span(opening, closing))


def _neighbour(label: Label, step: int) -> Label:
    return Label(label.source, label.passage + step)


def _are_together(first: Label, second: Label, store: SourceStore) -> bool:
    one, other = store.passage(first), store.passage(second)
    if other.text.startswith("|") and not one.text.startswith("|"):  # its header is in its context
        return False
    between = store.text(first.source)[one.end : other.start]
    return (one.page, one.heading) == (other.page, other.heading) and not between.strip("\n |-:")


def _span(opening: Quote, closing: Quote) -> str:
    """Lines 3–4 and line 6 make lines 3–6."""
    first, last = (NUMBERED.search(quote.locator) for quote in (opening, closing))
    if not (first and last) or opening == closing:
        return opening.locator
    return f"{opening.locator[: first.start()]}{first[1]}s {first[2]}–{last[3] or last[2]}"
