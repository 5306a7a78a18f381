"""The Replanner: takes in the user's steering, and follows up on what research has found."""

from dataclasses import replace

from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.roles.planner import PlannedStep
from scout_agent.roles.prompting import fitted, goal_of, progress, within


class Decision(Shape):
    reason: str = ""
    drop: list[int] = []
    steps: list[PlannedStep] = []


async def replan(journal: Journal, model: Model, room: int) -> None:
    """Adds at most `room` steps, besides those that take the place of dropped ones."""
    state, heard = journal.state, len(journal.state.steering)
    quotes = (quote for note in reversed(state.notes.values()) for quote in note.quotes)
    about = (f"{state.sources[q.source].title} § {q.context}".partition("\n")[0] for q in quotes)
    kept = [f"- {line}" for line in dict.fromkeys(about)]
    messages = fitted(
        "replanner",
        "notes",
        lambda tokens: "\n".join(reversed(within(kept, tokens))) or "None.",
        goal=goal_of(state),
        steps=progress(state),
        room=room,
    )
    decision = await model.ask_for(Decision, Request("replanner", messages))
    dropped = [step for step in state.steps_with("pending") if step.id in decision.drop]
    for step in dropped:
        journal.emit(ev.StepFinished(step.id, "dropped", decision.reason))
    asked = {step.question for step in state.steps_with("pending", "running", "done", "skipped")}
    fresh = [given for given in decision.steps if given.question not in asked]
    added = fresh[: room + len(dropped)]
    for given in added:
        journal.emit(ev.StepPlanned(replace(given.as_step(max(state.steps) + 1), origin="replan")))
    if surplus := fresh[len(added) :]:
        questions = " ".join(given.question for given in surplus)
        text = f"The limit on steps left no room for: {questions}"
        journal.notice(text, changes_answer=heard > state.heard)
    journal.emit(ev.Replanned("revise" if added or dropped else "continue", decision.reason, heard))
