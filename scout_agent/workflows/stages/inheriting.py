"""What a mission takes over from the one before it in its thread."""

import asyncio
from dataclasses import replace
from datetime import datetime

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.plan import Exchange
from scout_agent.journal.state import AgentState
from scout_agent.pacing import in_thread
from scout_agent.report.blocks import statements_in
from scout_agent.report.evidence import Source
from scout_agent.report.report import plain_text
from scout_agent.sources.archives import on_disk
from scout_agent.sources.folders import path_of
from scout_agent.tools.notes import keep
from scout_agent.workflows.stages.run import Run

# So that the twentieth turn costs no more than the second, older turns keep only what was asked.
TURNS_WITH_ANSWERS, TURNS_KEPT = 4, 40


async def inherit(run: Run) -> None:
    """Its sources with their text, its notes, the conversation, and the report as it now is.

    A document that has been edited is read again, and for a refresh so is all that is cited. What
    such a source held before stays beside it, as a recalled one.
    """
    await take_over(run)
    assert run.state.inherited
    is_refresh, state = run.state.request.kind == "refresh", run.state
    recalled = (source for source in run.state.inherited.sources if source.origin == "memory")
    outdated = (source for source in recalled if is_refresh or source.id in state.dropped)
    await asyncio.gather(*(_read_again(run, source) for source in outdated))


async def take_over(run: Run) -> None:
    if run.state.inherited:
        return
    folder = await in_thread(run.library.folder, run.state.request.parent)
    parent, _ = await in_thread(folder.load)
    before = parent.inherited
    report = before.report if before and not parent.is_version else parent.report
    cited = {q.source for s in statements_in(report.body if report else ()) for q in s.quotes}
    read = (parent.sources[number] for number in sorted(parent.read))
    sources = [source for source in read if source.origin != "memory" or source.id in cited]
    for source in sources:
        # Of a mission from another machine, only the quotes are here.
        if text := folder.source_text(source.id):
            run.journal.store_text(source.id, text)
    current = [s for s in sources if s.id not in parent.dropped and not s.is_users_message]
    edited = {s.id for s in current if s.origin == "local" and was_edited(s, parent.started)}
    stale = edited | {
        s.id for s in current if s.id in cited and run.state.request.kind == "refresh"
    }
    numbers = {source.id for source in sources}
    notes = (n for n in parent.notes.values() if all(q.source in numbers for q in n.quotes))
    run.journal.emit(
        ev.Inherited(
            before.topic if before else parent.request.goal,
            _exchanges(parent),
            report,
            tuple(replace(s, origin="memory") if s.id in stale else s for s in sources),
            tuple(replace(note, step=0) for note in notes),
            tuple(sorted(numbers & (parent.dropped | edited))),
        )
    )


async def _read_again(run: Run, earlier: Source) -> None:
    """Its notes give way to today's, wherever their words still stand."""
    state, store = run.state, run.searcher.store
    today = store.register_again(earlier).id
    await asyncio.shield(store.read(today, 0))
    if today not in state.read and earlier.id not in state.dropped:
        return
    if earlier.is_local and store.text(today) != store.text(earlier.id):
        run.journal.notice(f"{earlier.site} has changed since it was last read.")
    if state.sources[today].metadata.query and today in state.read:
        keep(run.journal, 0, [store.whole(today)])
    passages = {(q.context, q.text): q for q in map(store.quote, store.labels(today))}
    for note in list(state.notes.values()):
        if any(quote.source == earlier.id for quote in note.quotes):
            run.journal.emit(ev.NoteWithdrawn(note.id))
            standing = (passages.get((quote.context, quote.text)) for quote in note.quotes)
            keep(run.journal, 0, filter(None, standing))


def was_edited(source: Source, since: str) -> bool:
    """Of a local document; one that is gone counts as edited."""
    if not source.is_local:
        return False
    try:
        status = on_disk(path_of(source.url)).stat()
    except (OSError, SourceError):
        return True
    is_later = max(status.st_mtime, status.st_ctime) >= datetime.fromisoformat(since).timestamp()
    # A query may have joined other files than its own, and is soon run again.
    return is_later or bool(source.metadata.query and len(source.metadata.query.tables) > 1)


def _exchanges(parent: AgentState) -> tuple[Exchange, ...]:
    if not parent.inherited:
        return ()
    if parent.request.kind == "refresh":
        return parent.inherited.exchanges
    answer = plain_text(parent.report) if parent.report and not parent.is_version else ""
    exchanges = [*parent.inherited.exchanges, Exchange(parent.request.goal, answer)][-TURNS_KEPT:]
    older, recent = exchanges[:-TURNS_WITH_ANSWERS], exchanges[-TURNS_WITH_ANSWERS:]
    return (*(Exchange(e.asked, "(an answer)" if e.answered else "") for e in older), *recent)
