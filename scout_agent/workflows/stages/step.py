"""The parts of a research step that need no model: its first searches, and its ending."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Sequence

from scout_agent.journal import events as ev
from scout_agent.journal.plan import LONGEST_QUERY, Step
from scout_agent.journal.state import AgentState
from scout_agent.llm.reply import ToolCall
from scout_agent.report.evidence import Note
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.searcher import WEB_SEARCH
from scout_agent.sources.store import Label
from scout_agent.text.terms import terms
from scout_agent.tools import reading
from scout_agent.tools.notes import keep
from scout_agent.tools.tool import Observation, StepContext
from scout_agent.tools.toolbox import Toolbox
from scout_agent.workflows.stages.quoting import in_reading_order

CHARS_AT_HAND, CHARS_FOR_DIGEST, CHARS_OF_LATE_PAGE = 1500, 4000, 1000
SURE_PLACES = 5  # a passage ranked lower must hold much of what the best one holds
LEAST_COVERAGE = 1 / 3
# What is left of a passage's score for each better file, and for each better passage on its page.
PER_FILE, PER_PASSAGE = 0.5, 0.5
ANSWER = re.compile(r"(?i)\banswer\W{1,4}(.{1,120}?)(?:\.?\s*(?:\n|$)|\. (?=[A-Z]\w+ ))")


def queries_of(step: Step, state: AgentState) -> list[str]:
    """With the answers that it has waited for filled in."""

    def answer(named: re.Match[str]) -> str:
        # Any other step's answer could carry local text into a query that may go to the web.
        if int(named[1]) not in step.needs:
            return ""
        needed = state.steps[int(named[1])]
        if found := ANSWER.search(needed.summary):
            return found[1]
        return " ".join(note.claim for note in state.notes_of(needed.step.id)[:1])[:200]

    queries = step.queries or (step.question,)
    return [re.sub(r"\{(\d{1,3})\}", answer, query)[:LONGEST_QUERY] for query in queries]


async def first_look(toolbox: Toolbox, queries: Sequence[str]) -> list[Observation]:
    """Search and read before the first turn, which spares the model a turn of asking for it."""
    context = toolbox.context
    state, store = context.journal.state, context.searcher.store
    typed = context.searcher.policy.typed_addresses(state.steering)
    calls = [ToolCall("", WEB_SEARCH, json.dumps({"query": query})) for query in queries]
    calls += [ToolCall("", reading.FETCH_PAGE.name, json.dumps({"source": url})) for url in typed]
    seen = await toolbox.dispatch(calls)
    for url in typed:
        if (source := store.find(url)) and (reason := state.unreadable.get(source.id)):
            context.journal.notice(f"{url} could not be read: {reason}.", changes_answer=True)
    context.may_query_web = context.searcher.policy.models_may_query_web
    return seen


async def with_arrivals(context: StepContext, seen: list[Observation]) -> list[Observation]:
    """Adds the slow hits that have come in since: a search's best first, and the rest last."""
    labels = await reading.arrivals(context)
    context.shown.update(labels)
    top_hits = _top_hits(context)
    best = tuple(label for label in labels if label.source in top_hits)
    lesser = tuple(label for label in labels if label.source not in top_hits)
    return [Observation("", passages=best), *seen, Observation("", passages=lesser)]


def _top_hits(context: StepContext) -> set[int]:
    """Each search's best hit, of those that can be read."""
    unreadable = context.journal.state.unreadable
    readable = ([n for n in found.hits if n not in unreadable] for found in context.searches)
    return {hits[0] for hits in readable if hits}


async def at_hand(context: StepContext) -> Observation:
    """What other steps have read, or memory holds, that bears on this one."""
    best = await context.searcher.store.best(context.subject, CHARS_AT_HAND, context.shown)
    # A slow hit is shown in full when it arrives, unless a part of it has been shown before.
    late = {number for found in context.searches for number in found.late}
    labels = [label for label in best if label.source not in late]
    context.shown.update(labels)
    return Observation("", passages=tuple(labels))


async def late_passages(context: StepContext) -> list[Label]:
    """Waits for the best hits that were slow, and gives the unseen passages of those."""
    late = [number for found in context.searches for number in found.late]
    reads = (context.searcher.store.read(number, context.step) for number in late)
    await asyncio.gather(*map(asyncio.shield, reads))
    return await reading.arrivals(context)


async def quote_late_pages(context: StepContext, labels: list[Label]) -> None:
    """What is among the best that any page offers, and the top hits' best in any case."""
    store = context.searcher.store
    good = set(await store.best(context.subject, context.page_chars))
    top_hits = _top_hits(context)
    for source in dict.fromkeys(label.source for label in labels):
        own = [label for label in labels if label.source == source]
        worthy = own if source in top_hits else [label for label in own if label in good]
        _keep_as_quotes(context, store.within(worthy, CHARS_OF_LATE_PAGE))


def has_fresh_notes(context: StepContext) -> bool:
    state = context.journal.state
    quotes = (quote for note in state.notes_of(context.step) for quote in note.quotes)
    return any(state.sources[quote.source].origin != "memory" for quote in quotes)


async def quote_best_passages(context: StepContext, queries: Sequence[str] = ()) -> None:
    """The Executor's fallback: a step without notes takes the best passages as they are."""
    if has_fresh_notes(context):
        return
    store, subject = context.searcher.store, " ".join([context.question, *queries])
    chars = max(CHARS_FOR_DIGEST // max(len(context.journal.state.steps), 1), 1200)
    labels = await _from_best_pages(context, subject) or await store.best(subject, chars)
    _keep_as_quotes(context, store.within(labels, chars))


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


def _keep_as_quotes(context: StepContext, labels: list[Label]) -> None:
    if coverage(context, labels) < LEAST_COVERAGE:
        return
    journal, store = context.journal, context.searcher.store
    noted = {quote for note in journal.state.notes_of(context.step) for quote in note.quotes}
    shares = [coverage(context, [label]) for label in labels]
    worthy = [
        label
        for place, label in enumerate(labels)
        if place < SURE_PLACES or shares[place] > max(shares) * 0.6
    ]
    if not journal.state.model:  # a writer is better served by the best note first
        worthy = in_reading_order(worthy, store, context.question)
    for quote in map(store.quote, worthy):
        if quote not in noted:
            keep(journal, context.step, quote.text, [quote])


def coverage(context: StepContext, labels: list[Label]) -> float:
    """The share of the question's terms that these passages and their titles hold."""
    store, sources = context.searcher.store, context.journal.state.sources
    wanted = set(terms(context.question))
    found = {term for label in labels for term in store.passage(label).counts}
    for source in (sources[label.source] for label in labels):
        if source.is_local:
            found.update(terms(f"{source.title} {source.site}"))
    return len(wanted & found) / max(len(wanted), 1)


async def recheck_recalled(context: StepContext) -> None:
    """A recalled quote gives way to its page, if the page can be read and no longer holds it."""
    state, store = context.journal.state, context.searcher.store

    async def recheck(note: Note) -> None:
        for quote in note.quotes:
            source = state.sources[quote.source]
            if source.origin != "memory":
                continue
            page = store.register(Hit(source.url, source.title)).id
            await asyncio.shield(store.read(page, context.step))
            words = " ".join(quote.text.split())
            if page in state.read and words not in " ".join(store.text(page).split()):
                context.journal.emit(ev.NoteWithdrawn(note.id))
                context.journal.notice(f"{source.url} has changed since {source.retrieved}.")
                for label, _ in (await store.ranked(page, quote.text))[:2]:
                    today = store.quote(label)
                    keep(context.journal, context.step, today.text, [today])
                return

    await asyncio.gather(*map(recheck, state.notes_of(context.step)))


def search_failure(context: StepContext) -> str:
    """Why a service that the step relied on never answered it; empty if all did."""
    answered = {connector for found in context.searches for connector in found.answered}
    failures = (
        reason
        for found in context.searches
        for connector, reason in found.failures.items()
        if connector not in answered and context.searcher.is_essential(connector)
    )
    return " ".join(dict.fromkeys(failures))
