"""One step of research: a first look by code, the Executor, and what stands in for it."""

import asyncio
import json
import re

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.plan import LONGEST_QUERY, Step
from scout_agent.journal.state import AgentState
from scout_agent.llm.reply import ToolCall
from scout_agent.report.evidence import Note
from scout_agent.roles import executor
from scout_agent.sources.searcher import WEB_SEARCH
from scout_agent.text.wording import abridged, count
from scout_agent.tools import reading, showing
from scout_agent.tools.calculator import CALCULATOR
from scout_agent.tools.notes import SAVE_NOTE, keep
from scout_agent.tools.tool import StepContext
from scout_agent.tools.toolbox import Toolbox
from scout_agent.workflows import digest
from scout_agent.workflows.stages.run import Run

PAGES_FOR_DIGEST = 7  # no prompt grows with them
ENOUGH_AT_HAND = 2 / 3  # of a question's terms, for a thread's stored passages to answer it
CHARS_AT_HAND, CHARS_OF_LATE_PAGES = 1500, 2000
CHARS_OF_ALL_FILES, LEAST_OF_A_FILE = 72_000, 600


async def execute(run: Run, step: Step) -> None:
    toolbox = toolbox_for(run, step)
    context, failure = toolbox.context, ""
    if step.reads_all:
        await _keep_from_every_document(context)
    elif run.model:
        failure = await _with_model(run, toolbox)
    elif not await _is_answered_at_hand(context):
        await first_look(toolbox)
        await _wait_for_best_hits(context)
    # An empty hand from a model that has never called a tool natively proves little.
    if failure or not run.model or run.model.calls_tools != "natively":
        await keep_best_passages(context)
    await _recheck_recalled(context)
    if failure := failure or run.searcher.failure(context.searches):
        run.journal.emit(ev.StepFinished(step.id, "failed", failure))
        return
    said = [context.answer, context.missing and f"Not found: {context.missing}"]
    run.journal.emit(ev.StepFinished(step.id, "done", " ".join(filter(None, said)), context.answer))


async def _with_model(run: Run, toolbox: Toolbox) -> str:
    """Returns why the model failed, if it did."""
    assert run.model
    context = toolbox.context
    try:
        if not await executor.execute(toolbox, run.model, run.scale, await first_look(toolbox)):
            await keep_best_passages(context)
    except ModelError as error:
        await _wait_for_best_hits(context)
        return str(error)
    # No turn waits for a slow page. But a search's best hit is not lost: code keeps its best.
    unseen = await _wait_for_best_hits(context) - {label.source for label in context.shown}
    if unseen:
        best = await showing.best_unseen(context, context.searches)
        labels = [label for label in best if label.source in unseen]
        store = run.searcher.store
        keep(
            run.journal,
            context.step.id,
            map(store.quote, store.within(labels, CHARS_OF_LATE_PAGES)),
        )
    return ""


def toolbox_for(run: Run, step: Step) -> Toolbox:
    context = StepContext(run.journal, run.searcher, step, run.searcher.policy.may_query_web(step))
    search = reading.search_tool(
        WEB_SEARCH, pages=reading.PAGES_READ if run.model else PAGES_FOR_DIGEST
    )
    tools = [search, reading.FETCH_PAGE, SAVE_NOTE, CALCULATOR, *run.further_tools]
    return Toolbox(context, tools, 2 * run.settings.tool_timeout)  # a search, then its pages


def queries_of(step: Step, state: AgentState) -> list[str]:
    """With the answers that it has waited for filled in."""

    def answer(named: re.Match[str]) -> str:
        # Any other step's answer could carry private text into a query that may go to the web.
        if int(named[1]) not in step.needs:
            return ""
        kept = (note.quotes[0].text for note in state.notes_of(int(named[1])))
        return state.steps[int(named[1])].answer or abridged(next(kept, ""), 200)

    queries = step.queries or (step.question,)
    return [re.sub(r"\{(\d{1,3})\}", answer, query)[:LONGEST_QUERY] for query in queries]


async def first_look(toolbox: Toolbox) -> executor.Done:
    """Search and read before the first turn, which spares the model a turn of asking for it."""
    context = toolbox.context
    state, store = context.journal.state, context.searcher.store
    typed = context.searcher.policy.typed_addresses()
    queries = queries_of(context.step, state)
    calls = [ToolCall("", WEB_SEARCH, json.dumps({"query": query})) for query in queries]
    calls += [ToolCall("", reading.FETCH_PAGE.name, json.dumps({"source": url})) for url in typed]
    seen = await toolbox.dispatch(calls)
    for url in typed:
        if (source := store.find(url)) and (reason := state.unreadable.get(source.id)):
            context.journal.notice(f"{url} could not be read: {reason}.", changes_answer=True)
    context.may_query_web = context.searcher.policy.models_may_query_web
    return list(zip(calls, seen, strict=True))


async def keep_best_passages(context: StepContext) -> None:
    """The Executor's fallback: a step without notes takes the best passages as they are."""
    state = context.journal.state
    quotes = (quote for note in state.notes_of(context.step.id) for quote in note.quotes)
    if all(state.sources[quote.source].origin == "memory" for quote in quotes):
        keep(context.journal, context.step.id, await digest.best_quotes(context))


async def _is_answered_at_hand(context: StepContext) -> bool:
    if not context.journal.state.inherited:
        return False
    stored = await context.searcher.store.best(context.step.question, CHARS_AT_HAND)
    return digest.coverage(context, stored) >= ENOUGH_AT_HAND


async def _wait_for_best_hits(context: StepContext) -> set[int]:
    """Each search's best readable hit, where that was slow. Without a model, every slow hit."""
    state, late = context.journal.state, set[int]()
    for found in context.searches:
        best = [number for number in found.hits if number not in state.unreadable]
        late.update(number for number in found.late if number in best[:1] or not state.model)
    reads = (context.searcher.store.read(number, context.step.id) for number in late)
    await asyncio.gather(*map(asyncio.shield, reads))
    return late


async def _keep_from_every_document(context: StepContext) -> None:
    """An equal share of each: its best passages, and then its beginning."""
    searcher, store, journal = context.searcher, context.searcher.store, context.journal
    hits = [(connector, hit) for connector in searcher.connectors for hit in connector.all()]
    most = CHARS_OF_ALL_FILES // LEAST_OF_A_FILE
    numbers = [searcher.register(*pair).id for pair in hits[:most]]
    await asyncio.gather(*(asyncio.shield(store.read(n, context.step.id)) for n in numbers))
    subject = " ".join([context.subject, *context.step.queries])
    read, in_part = [number for number in numbers if number in journal.state.read], 0
    for number in read:
        labels = [label for label, _ in await store.ranked(number, subject)] + store.labels(number)
        kept = store.within(labels, CHARS_OF_ALL_FILES // len(numbers))
        in_part += len(kept) < len({store.passage(label).in_context for label in labels})
        keep(journal, context.step.id, map(store.quote, sorted(kept)))
    if left_out := len(hits) - len(read):
        text = (
            f"This covers {len(read):,} of {count(len(hits), 'file')}, and leaves out {left_out:,}."
        )
        journal.notice(text, changes_answer=True)
    if in_part:
        text = f"Of {count(in_part, 'long file')}, only the passages that best suit it were used."
        journal.notice(text, changes_answer=True)


async def _recheck_recalled(context: StepContext) -> None:
    """A recalled quote gives way to its page, if the page can be read and no longer holds it."""
    state, store, step = context.journal.state, context.searcher.store, context.step.id

    async def recheck(note: Note) -> None:
        quote = note.quotes[0]
        source = state.sources[quote.source]
        if source.origin != "memory":
            return
        page = store.register_again(source).id
        await asyncio.shield(store.read(page, step))
        words = " ".join(quote.text.split())
        if page in state.read and words not in " ".join(store.text(page).split()):
            context.journal.emit(ev.NoteWithdrawn(note.id))
            context.journal.notice(f"{source.url} has changed since {source.retrieved}.")
            today = (await store.ranked(page, quote.text))[:2]
            keep(context.journal, step, (store.quote(label) for label, _ in today))

    await asyncio.gather(*map(recheck, state.notes_of(step)))
