"""A turn in a thread: a question, or a change to the report.

inherit ─ editor ─┬─ an answer, or edits ────────────────┬─ judge ─ mend ─ learn
                  └─ research ─ editor again, or writer ─┘
"""

import asyncio
from dataclasses import replace

from scout_agent.checking.drafts import current_version
from scout_agent.errors import ModelError, ScoutError
from scout_agent.journal import events as ev
from scout_agent.journal.plan import Step
from scout_agent.journal.state import AgentState
from scout_agent.report.draft import statements_of
from scout_agent.report.marks import notes_behind
from scout_agent.roles import editor
from scout_agent.roles.material import Material, notes_on
from scout_agent.roles.planner import language_tag
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.searcher import Searcher
from scout_agent.tools.notes import keep
from scout_agent.workflows.stages.comparing import carry_over
from scout_agent.workflows.stages.inheriting import inherit, take_over
from scout_agent.workflows.stages.mending import failures, mend
from scout_agent.workflows.stages.publishing import compose, publish, why_nothing
from scout_agent.workflows.stages.remembering import learn, prepare_sources
from scout_agent.workflows.stages.research import research
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.stages.writing import check, keep_message, watcher, write

NOTE_TOKENS, FURTHER_CHARS = 4000, 4000  # of notes; of stored passages that suit the message
FEW = 3


async def follow_up(run: Run) -> None:
    state = run.state
    await prepare_sources(run)
    await inherit(run)
    async with run.budget.writing():
        await carry_over(run, statements_of(current_version(run.state)))
        if not state.turn:
            run.journal.enter("plan")
            await _ask_editor(run)
    if not state.turn:
        _take_as_question(run)
    assert state.turn and state.inherited
    await research(run, state.turn.steps)
    async with run.budget.writing():
        if not (state.turn.is_rewrite or state.draft_ending or state.has_edits_to("change")):
            await _ask_editor(run)
        if state.turn.is_rewrite:
            await write(run)
        await check(run)
        await mend(run)
    report, shortfalls = compose(run)
    if not report.sections:
        raise ScoutError(" ".join(shortfalls) or why_nothing(state))
    if state.is_revision and state.inherited.report and state.inherited.report.missing:
        shortfalls.append(state.inherited.report.missing)
    publish(run.journal, report, shortfalls)
    await learn(run)


async def restore(run: Run) -> None:
    """Go back: an earlier version of the report becomes the latest one."""
    await take_over(run)
    assert run.state.inherited and run.state.inherited.report
    report = run.state.inherited.report
    publish(run.journal, replace(report, sections=report.body, changes=(), change_sections=0))


def _take_as_question(run: Run) -> None:
    """The Editor's fallback. The answer is then given in quotes."""
    request = run.state.request
    step = Step(
        1, " ".join(request.goal.split()), origin="replan" if request.is_challenge else "user"
    )
    run.journal.emit(ev.TurnPlanned(request.goal, False, (step,)))


async def _ask_editor(run: Run) -> None:
    if not run.model:
        return
    state, draft = run.state, current_version(run.state)
    objections, notes = list(failures(draft, state)), await _material(run)
    try:
        turn = await editor.take_turn(
            draft, objections, state, run.model, notes, run.searcher.overview(), watcher(run)
        )
    except ModelError as error:
        run.journal.emit(ev.Drafted("", restart=True))
        run.journal.emit(ev.Noticed(f"The message was not acted on. {error}", True, resumable=True))
        return
    is_ready = bool(state.turn or not turn.steps)
    answer = turn.answer if is_ready and not turn.is_change else ""
    run.journal.emit(_planned(run, turn))
    if answer != state.draft:
        run.journal.emit(ev.Drafted(answer, restart=True))
    await _change_sources(run, turn)
    if answer:
        run.journal.enter("write")
        run.journal.emit(ev.DraftEnded())
    elif is_ready and not turn.rewrite:
        run.journal.enter("edit")
        edits = (editor.as_edit(given, draft, state.notes) for given in turn.edits)
        run.journal.emit(ev.Edited("change", tuple(filter(None, edits))))


def _planned(run: Run, turn: editor.Turn) -> ev.TurnPlanned:
    state, request = run.state, run.state.request
    assert state.inherited
    steps = [replace(one.as_step(n), origin="replan") for n, one in enumerate(turn.steps, 1)]
    is_private = not run.searcher.policy.models_may_query_web
    if steps and is_private and request.uses_web and not request.is_challenge:
        # The Editor has seen private text, so only the user's own words may go to the web.
        steps.append(Step(len(steps) + 1, request.goal, origin="user"))
    report = state.inherited.report
    listed = report.sources if report else ()
    return ev.TurnPlanned(
        turn.request or (state.turn.question if state.turn else request.goal),
        turn.is_change,
        state.turn.steps if state.turn else tuple(steps),
        tuple(_today(run, listed[number - 1].id) for number in turn.drop_sources),
        language_tag(turn.language) or (report.language if report and turn.is_change else ""),
        turn.rewrite,
    )


def _today(run: Run, source: int) -> int:
    fresh = run.searcher.store.fresh_copy(run.state.sources[source])
    return fresh.id if fresh else source


async def _change_sources(run: Run, turn: editor.Turn) -> None:
    state = run.state
    assert state.inherited
    listed = state.inherited.report.sources if state.inherited.report else ()
    for renaming in turn.rename_sources:
        source = state.sources[_today(run, listed[renaming.n - 1].id)]
        run.journal.emit(ev.SourceFound(replace(source, title=renaming.title)))
    if turn.drop_sources:
        for note in list(state.notes.values()):
            if any(quote.source in state.dropped for quote in note.quotes):
                run.journal.emit(ev.NoteWithdrawn(note.id))
        await carry_over(run, statements_of(current_version(run.state)))


async def _material(run: Run) -> Material:
    """The message and the pages that it names, what research has kept, and what else suits it."""
    state, store = run.state, run.searcher.store
    assert state.inherited
    message = state.turn.question if state.turn else state.request.goal
    before = state.last_note
    keep_message(run)
    for address in run.searcher.policy.typed_addresses():
        page = store.register(Hit(address, "")).id
        await _keep_best_of(run, page, message)
        if reason := state.unreadable.get(page):
            run.journal.notice(f"{address} could not be read: {reason}.", changes_answer=True)
    for document in _few_unread_documents(run.searcher, state):
        await _keep_best_of(run, document, message)
    first = [*range(before + 1, state.last_note + 1)]
    researched = [note.id for note in state.notes.values() if note.step]
    further = list(map(store.quote, await store.best(message, FURTHER_CHARS)))
    keep(run.journal, 0, further)
    failed = (s for s in statements_of(current_version(run.state)) if s.verdict == "unsupported")
    first += notes_behind(
        (quote for statement in failed for quote in statement.quotes), state.notes
    )
    subjects = [message, *(exchange.asked for exchange in state.inherited.exchanges[-1:])]
    tokens = NOTE_TOKENS * (3 if researched else 1)
    return notes_on([*subjects, state.inherited.topic], state, tokens, first + researched)


def _few_unread_documents(searcher: Searcher, state: AgentState) -> list[int]:
    """Such as the message has added. To show them at once spares a round of research."""
    read = {state.sources[number].url for number in state.read}
    held = ((connector, hit) for connector in searcher.connectors for hit in connector.all())
    unread = [(connector, hit) for connector, hit in held if hit.url not in read]
    return [searcher.register(*pair).id for pair in unread] if len(unread) <= FEW else []


async def _keep_best_of(run: Run, source: int, subject: str) -> None:
    store = run.searcher.store
    await asyncio.shield(store.read(source, 0))
    labels = [label for label, _ in await store.ranked(source, subject)] + store.labels(source)
    keep(run.journal, 0, map(store.quote, store.within(labels, 2 * FURTHER_CHARS)))
