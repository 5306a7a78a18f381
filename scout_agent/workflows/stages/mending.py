"""The Critic's word on a draft, and one set of edits for its objections and the judge's."""

from collections.abc import Iterator, Sequence

from scout_agent.checking.drafts import draft_of, faults_in, standing
from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.plan import Objection, Step
from scout_agent.journal.state import AgentState
from scout_agent.report.draft import Draft
from scout_agent.report.edits import Edit, Place, places_of, statements_at
from scout_agent.report.evidence import Quote
from scout_agent.report.marks import notes_behind
from scout_agent.roles import critic, editor
from scout_agent.roles.depth import Scale
from scout_agent.roles.material import Material, notes_on
from scout_agent.text.wording import abridged
from scout_agent.workflows.stages.research import room_for_steps
from scout_agent.workflows.stages.run import Run
from scout_agent.workflows.stages.writing import check

NOTE_TOKENS, TOKENS_AN_OBJECTION, MOST_NOTE_TOKENS = 500, 700, 8000


async def criticise(run: Run) -> None:
    ending = run.state.draft_ending
    if ending and not ending.failure and not run.state.critiques:
        run.journal.enter("critique")
        await _review(run, "The report has no score.")


async def _review(run: Run, if_it_fails: str) -> None:
    assert run.model
    try:
        run.journal.emit(await critic.review(draft_of(run.state), run.state, run.model))
    except ModelError as error:
        run.journal.notice(f"{if_it_fails} {error}")


def gaps_to_research(run: Run) -> Sequence[Step]:
    """A score under the threshold buys one round."""
    state = run.state
    if not state.critiques or state.critiques[0].score >= run.scale.good_enough:
        return ()
    if run.budget.reached() or state.has_edits_to("mend"):
        return ()
    steps = [step for step in state.critiques[0].steps if step.id not in state.steps]
    room = room_for_steps(run)
    if surplus := " ".join(step.question for step in steps[room:]):
        run.journal.notice(f"The limit on steps left no room for the critic's: {surplus}")
    return steps[:room]


async def mend(run: Run, further: Sequence[Objection] = (), notes: Sequence[int] = ()) -> None:
    """Without an Editor, what has failed is removed. `notes` are shown to it before others."""
    state, draft = run.state, draft_of(run.state)
    objections = [*failures(draft, state), *_criticisms(state, run.scale), *further]
    if run.model and objections and not (state.has_edits_to("mend") or run.judge.failure):
        run.journal.enter("edit")
        material = material_for(objections, draft, state, notes)
        try:
            edits = await editor.mend(draft, objections, state, run.model, material)
        except ModelError as error:
            run.journal.notice(f"The draft could not be mended. {error}")
            return
        # What has failed is left to be removed, so that the reader is told of it.
        edits = [e for e in edits if e.action != "delete" or not _has_failed(draft, e, state)]
        run.journal.emit(ev.Edited("mend", tuple(edits)))
    await check(run)


async def warn_of_errors(run: Run) -> None:
    """An error that the Critic still finds after the edits does not stand without a warning."""
    state = run.state
    if len(state.critiques) == 1 and state.has_edits_to("mend") and errors_in(state):
        await _review(run, "The critic could not read the edits.")
    # The places of a first critique are those of the draft before its edits.
    has_places = len(state.critiques) > 1 or not state.has_edits_to("mend")
    if errors_in(state) and not state.has_edits_to("warn"):
        warnings = []
        for error in errors_in(state):
            block = error.place.first if error.place and has_places else 2
            block = min(block, len(draft_of(state)))
            warnings.append(Edit(Place(block, block), "before", f"**⚠ {error.text}**"))
            run.journal.emit(ev.Noticed(f"The critic still objects: {error.text}", resumable=True))
        run.journal.emit(ev.Edited("warn", tuple(warnings)))
    await check(run)


def errors_in(state: AgentState) -> list[Objection]:
    return [one for one in state.critique.objections if one.is_error] if state.critique else []


def failures(draft: Draft, state: AgentState) -> Iterator[Objection]:
    faults = faults_in(draft, state)
    for place, statement in places_of(draft):
        if statement.id in faults:
            cell = f" (“{abridged(statement.text, 40)}”)" if statement.column else ""
            yield Objection(f"It failed its check{cell}: {faults[statement.id]}", place)
    for edit, reason, _ in standing(state).undone:
        yield Objection(f"A change was undone, so try again. “{edit.text}” failed: {reason}")


def material_for(
    objections: Sequence[Objection], draft: Draft, state: AgentState, first: Sequence[int]
) -> Material:
    """What the Critic's research found, what the statements cite, and what else suits them."""
    subjects, quotes = [], list[Quote]()
    for objection in objections:
        statements = statements_at(draft, objection.place) if objection.place else []
        subjects.append(" ".join([objection.text, *(s.in_context for s in statements)]))
        quotes += (quote for statement in statements for quote in statement.quotes)
    found = [note.id for step in _researched_gaps(state) for note in state.notes_of(step.id)]
    first = [*first, *notes_behind(quotes, state.notes), *found]
    tokens = NOTE_TOKENS + TOKENS_AN_OBJECTION * len(objections) + 120 * len(first)
    return notes_on(subjects, state, min(tokens, MOST_NOTE_TOKENS), first)


def _criticisms(state: AgentState, scale: Scale) -> Iterator[Objection]:
    for critique in state.critiques[:1]:
        wants_all = scale.polishes or critique.score < scale.good_enough
        yield from (one for one in critique.objections if one.is_error or wants_all)
    for step in _researched_gaps(state):
        yield Objection(f"Work in the answer to this, if the notes give it: {step.question}")


def _researched_gaps(state: AgentState) -> list[Step]:
    return [s for s in state.steps_with("done") if s.origin == "critic" and state.notes_of(s.id)]


def _has_failed(draft: Draft, edit: Edit, state: AgentState) -> bool:
    faults = faults_in(draft, state)
    return all(statement.id in faults for statement in statements_at(draft, edit.place))
