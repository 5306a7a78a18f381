"""The Replanner: changes the steps still to come, and after the last one outlines the report."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.request import Outline, Section
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.roles.effort import Effort
from scout_agent.roles.planner import PlannedStep
from scout_agent.roles.prompting import progress, prompt

MAX_SECTIONS = 6
MORE = (
    "empty, unless a main part of the goal is unanswered and a different search could answer it."
    ' Then give one or two {"question": "…", "queries": ["…"]} and no sections.'
)


class RevisedStep(PlannedStep):
    id: int = 0


class Decision(Shape):
    decision: Literal["continue", "revise", "finish"] = "continue"
    reason: str = ""
    steps: list[RevisedStep] = []


class PlannedSection(Shape):
    heading: str
    shape: Literal["prose", "list", "table"] = "prose"
    aim: str = ""
    notes: list[int | str] = []


class Finish(Shape):
    sections: list[PlannedSection] = []
    open_questions: list[str] = []
    steps: list[PlannedStep] = []


def room_for_steps(state: AgentState, effort: Effort) -> int:
    return max(effort.max_steps - len(state.steps_with("running", "done", "failed")), 0)


async def replan(journal: Journal, model: Model, effort: Effort) -> None:
    state, heard = journal.state, len(journal.state.steering)
    messages = prompt("replanner", state, steps=progress(state), room=room_for_steps(state, effort))
    try:
        verdict = await model.ask_for(Decision, Request("replanner", messages, "low"))
    except ModelError as error:
        verdict = Decision(reason=str(error))
    nothing_to_go_on = not state.notes if verdict.decision == "finish" else not verdict.steps
    decision = "continue" if nothing_to_go_on else verdict.decision
    if decision != "continue":
        wanted = verdict.steps[: room_for_steps(state, effort)] if decision == "revise" else []
        pending = {step.id: step for step in state.steps_with("pending")}
        for number in pending.keys() - {step.id for step in wanted}:
            journal.emit(ev.StepFinished(number, "dropped", verdict.reason))
        for step in wanted:
            _add(journal, step, step.id if step.id in pending else None)
    journal.emit(ev.Replanned(decision, verdict.reason, heard))


def _add(journal: Journal, given: PlannedStep, number: int | None = None) -> None:
    state = journal.state
    step = given.numbered(number or max(state.steps) + 1, state)
    begun = (other.question for other in state.steps_with("running", "done", "skipped"))
    if step.question not in begun and not (number and step == state.steps[number].step):
        journal.emit(ev.StepPlanned(replace(step, origin="replan")))


async def finish(journal: Journal, model: Model, effort: Effort) -> None:
    """Outline the report or, once in a mission, add the steps that it still needs."""
    state = journal.state
    revised = any(replan.decision == "revise" for replan in state.replans)
    room = 0 if revised else min(room_for_steps(state, effort), 2)
    if not (state.notes or room):
        return
    notes = "\n".join(f"{note.id}. {note.claim}" for note in state.notes.values()) or "None."
    more = MORE if room else "empty."
    messages = prompt(
        "outliner", state, words=effort.words, more=more, steps=progress(state), notes=notes
    )
    try:
        given = await model.ask_for(Finish, Request("outliner", messages, "low"))
    except ModelError:
        return
    for step in given.steps[:room]:
        _add(journal, step)
    if state.steps_with("pending"):
        journal.emit(ev.Replanned("revise", "a part of the goal is still open", state.heard))
    elif state.notes:
        journal.emit(ev.Replanned("finish", "", state.heard))
        journal.emit(ev.Outlined(_outline(state, _sections(given, state), given.open_questions)))


def _sections(given: Finish, state: AgentState) -> Iterable[Section]:
    placed: set[int] = set()
    for number, planned in enumerate(given.sections[:MAX_SECTIONS], 1):
        named = [str(note).lower().removeprefix("n") for note in planned.notes]
        # One passage can hold a cell's figure and also something for prose to say.
        free = (n for n in state.notes if planned.shape == "table" or n not in placed)
        notes = tuple(n for n in free if str(n) in named)
        placed.update(notes if planned.shape != "table" else ())
        if notes:
            yield Section(number, planned.heading[:100], notes, planned.shape, planned.aim)


def outline_by_steps(state: AgentState) -> Outline:
    """The outline that needs no model. After a critique, only the gaps' sections change."""
    revising = bool(state.critiques and state.outline)
    sections = (
        {s.id: s for s in state.outline.sections if s.id} if state.outline and revising else {}
    )
    steps = [s for s in state.steps_with("done", "skipped", "failed") if state.notes_of(s.id)]
    steps = [step for step in steps if step.origin == "critic" or not revising]
    for step in steps if sections or (len(steps) > 1 and not revising) else ():
        notes = tuple(note.id for note in state.notes_of(step.id))
        fresh = Section(max(sections, default=0) + 1, step.question, ())
        section = sections.get(step.section or 0, fresh)
        sections[section.id] = replace(section, notes=tuple(dict.fromkeys(section.notes + notes)))
    return _outline(
        state,
        sections.values(),
        state.outline.open_questions if state.outline and not revising else (),
    )


def _outline(state: AgentState, sections: Iterable[Section], questions: Iterable[str]) -> Outline:
    answer = Section(0, "", tuple(state.notes))
    named = state.outline or Outline("", ())
    return replace(named, sections=(answer, *sections), open_questions=tuple(questions)[:3])
