"""What a mission takes over from the one before it in its thread."""

import asyncio
from dataclasses import replace
from datetime import datetime

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.plan import Exchange
from scout_agent.journal.state import AgentState
from scout_agent.pacing import in_thread
from scout_agent.report.evidence import Source
from scout_agent.report.report import plain_text
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.folders import path_of
from scout_agent.workflows.stages.run import Run

# So that the twentieth turn costs no more than the second, older turns keep only what was asked.
TURNS_WITH_ANSWERS, TURNS_KEPT = 4, 40


async def inherit(run: Run) -> None:
    """Its sources with their text, its notes, the conversation, and the report as it now is."""
    if not run.state.inherited:
        folder = await in_thread(run.library.folder, run.state.request.parent)
        parent, _ = await in_thread(folder.load)
        before = parent.inherited
        sources = [parent.sources[number] for number in sorted(parent.read)]
        for source in sources:
            # Of a mission from another machine, only the quotes are here.
            if text := folder.source_text(source.id):
                run.journal.store_text(source.id, text)
        stale = {s.id for s in sources if s.origin == "local" and was_edited(s, parent.started)}
        notes = (n for n in parent.notes.values() if stale.isdisjoint(q.source for q in n.quotes))
        run.journal.emit(
            ev.Inherited(
                before.topic if before else parent.request.goal,
                _exchanges(parent),
                before.report if before and not parent.is_version else parent.report,
                tuple(replace(s, origin="memory") if s.id in stale else s for s in sources),
                tuple(replace(note, step=0) for note in notes),
                tuple(sorted(parent.dropped | stale)),
            )
        )
        await asyncio.gather(*(_read_again(run, parent.sources[number]) for number in stale))


async def _read_again(run: Run, source: Source) -> None:
    run.journal.notice(f"{source.site} has changed, so what was noted from it is set aside.")
    store = run.searcher.store
    await store.read(store.register(Hit(source.url, source.title)).id, 0)


def was_edited(source: Source, since: str) -> bool:
    """Of a local document; one that is gone counts as edited."""
    try:
        status = path_of(source.url).stat()
    except (OSError, SourceError):
        return True
    return max(status.st_mtime, status.st_ctime) >= datetime.fromisoformat(since).timestamp()


def _exchanges(parent: AgentState) -> tuple[Exchange, ...]:
    if not parent.inherited:
        return ()
    answer = plain_text(parent.report) if parent.report and not parent.is_version else ""
    exchanges = [*parent.inherited.exchanges, Exchange(parent.request.goal, answer)][-TURNS_KEPT:]
    older, recent = exchanges[:-TURNS_WITH_ANSWERS], exchanges[-TURNS_WITH_ANSWERS:]
    return (*(Exchange(e.asked, "(an answer)" if e.answered else "") for e in older), *recent)
