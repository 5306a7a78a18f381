"""The Critic: reads the draft as its asker would, and says what to mend or look up."""

from scout_agent.journal import events as ev
from scout_agent.journal.plan import Objection, Step
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape, terse_schema
from scout_agent.llm.request import Request
from scout_agent.report.draft import Draft
from scout_agent.report.edits import as_written, place_in
from scout_agent.roles.prompting import goal_of, language_of, listed, prompt

SECOND_LOOK = (
    "You found these errors before, and the report has been edited since. List under faults only"
    " those that still stand, and any error that the edits brought in. Give no gaps"
)


class Fault(Shape):
    why: str
    at: str = ""
    error: bool = False


class Gap(Shape):
    question: str
    query: str = ""


class Review(Shape):
    score: float
    faults: list[Fault] = []
    gaps: list[Gap] = []


async def review(draft: Draft, state: AgentState, model: Model) -> ev.Critiqued:
    earlier = state.critique.objections if state.critique else ()
    steps = (entry for entry in state.steps.values() if entry.status == "done" and entry.summary)
    messages = prompt(
        "critic",
        goal=goal_of(state),
        language=language_of(state),
        background=listed("From the research", (f"{e.step.question} {e.summary}" for e in steps)),
        report=as_written(draft, {}, is_numbered=True),
        earlier=listed(SECOND_LOOK, (one.text for one in earlier if one.is_error)),
    )
    given = await model.ask_for(Review, Request("critic", messages, schema=terse_schema(Review)))
    gaps = [gap for gap in given.gaps if gap.question]
    research = (
        Step(number, gap.question, (gap.query or gap.question,), origin="critic")
        for number, gap in enumerate(gaps, max(state.steps, default=0) + 1)
    )
    objections = (
        Objection(fault.why, place_in(draft, fault.at.partition(",")[0]), fault.error)
        for fault in given.faults
        if fault.why
    )
    score = min(max(given.score, 0), 10)
    return ev.Critiqued(score, tuple(g.question for g in gaps), tuple(research), tuple(objections))
