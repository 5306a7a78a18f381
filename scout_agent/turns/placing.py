"""What a turn builds on, and what it takes over from its thread's requests."""

import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from scout_agent.errors import UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.library import Library, Summary, threads
from scout_agent.pacing import in_thread
from scout_agent.report.report import Report
from scout_agent.turns.opening import beginning


def place(turn: MissionRequest, id: str, library: Library) -> tuple[MissionRequest, bool]:
    """`turn` at the end of mission `id`'s thread as that now stands, and whether it is private.

    A turn that was placed before passes its own id.
    """
    thread = library.thread(id)
    is_private = any(mission.is_local for mission in thread)
    if turn.thread:
        thread = [mission for mission in thread if mission.id != id] or thread
    first = library.state_of(thread[0])
    version = library.state_of(threads.latest_version(thread) or thread[0])
    latest = _latest_on(version, thread, library)
    parent = {"ask": latest.id, "refresh": version.id, "restore": turn.parent}[turn.kind]
    before = latest.request
    for failed in _failed_since(latest.id, thread, library):  # what they added stays too
        shuns_model = turn.shuns_model or failed.shuns_model
        turn = replace(turn, docs=failed.docs + turn.docs, shuns_model=shuns_model)
    # Private sources that were given with no model are kept from it for good.
    shuns_model = turn.shuns_model or before.shuns_model or (first.is_private and not first.model)
    docs, web = tuple(dict.fromkeys(before.docs + turn.docs)), before.uses_web or turn.web
    sources = tuple(dict.fromkeys(before.sources + turn.sources))
    # With no source at all, the turn would go to the web; so the last document is never let go.
    if (present := tuple(filter(os.path.exists, docs))) or web or sources:
        docs = present
    request = replace(
        before,
        goal=turn.goal,
        kind=turn.kind,
        parent=parent,
        thread=first.id,
        docs=docs,
        sources=sources,
        web=web,
        strict=before.strict or turn.strict,
        use_model=turn.use_model and not shuns_model,
        shuns_model=shuns_model,
        instructions=turn.instructions,
        project=before.project or turn.project,
        is_challenge=turn.is_challenge,
        rivals=tuple(threads.rival_versions(thread)),
        review_plan=False,
        words=None,
        # A table's rows and columns are taken over from its latest version.
        follows_table=version.is_table or before.follows_table,
        columns=(),
        rows=(),
        header=(),
        originals=(),
        rows_doubts=(),
    )
    if turn.kind == "refresh":
        will_wait = not turn.thread and any(mission.status == "running" for mission in thread)
        if not (version.report or will_wait):
            hint = f'Finish it with "scout resume {version.id}".'
            raise UsageError("That mission has no report to compare with.", hint)
        use_model = request.use_model and first.request.use_model
        words = first.request.words
        request = replace(request, goal=first.request.goal, words=words, use_model=use_model)
    return request, is_private


async def catch_up(journal: Journal, library: Library) -> None:
    """When its place has come: a turn that has no report yet moves to the end of its thread."""
    state, request = journal.state, journal.state.request
    if state.is_version and await in_thread(library.latest_version, state.id) != state.id:
        journal.notice("The thread has a later version, which this one does not replace.")
    if state.report or not request.parent:
        return
    placed, is_private = await in_thread(
        place, replace(request, thread=state.thread), state.id, library
    )
    if _footing(placed) != _footing(request) or is_private > state.is_private:
        had_begun = bool(state.phases)
        for text in journal.folder.source(0).parent.glob("*"):
            text.unlink()
        is_private |= state.is_private
        journal.emit(beginning(ev.TurnPlaced, state.id, placed, is_private, library))
        if had_begun:
            journal.notice("The thread has gone on since, so this turn begins anew from there.")
    if state.is_private or placed.rivals:
        parent, _ = await in_thread(library.load, placed.parent)
        _tell_differences(journal, parent.request)


def _tell_differences(journal: Journal, parent: MissionRequest) -> None:
    request = journal.state.request
    for rival in request.rivals:
        if rival not in parent.rivals:
            journal.notice(threads.RIVAL.format(rival))
    for path in parent.docs:
        if path not in request.docs:
            journal.notice(f"{Path(path).name} is gone, so it is no longer a source of the thread.")


def _footing(request: MissionRequest) -> tuple[object, ...]:
    sources = set(request.docs), set(request.sources), request.uses_web
    return request.parent, request.follows_table, request.use_model, request.rivals, sources


def _failed_since(id: str, thread: Sequence[Summary], library: Library) -> list[MissionRequest]:
    later = takewhile(lambda mission: mission.id != id, reversed(thread))
    return [library.state_of(mission).request for mission in later if mission.status == "failed"]


def _latest_on(version: AgentState, thread: Sequence[Summary], library: Library) -> AgentState:
    """The latest answer that was given with this very report in hand, or else the version."""
    for mission in reversed(thread):
        if mission.id == version.id:
            break
        answer = library.state_of(mission)
        if answer.report and answer.inherited and _is_same(answer.inherited.report, version.report):
            return answer
    return version


def _is_same(one: Report | None, other: Report | None) -> bool:
    return (one and one.body) == (other and other.body)
