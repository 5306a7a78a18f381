"""The Critic: a score out of 10, and the gaps as steps that could close them."""

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.request import Step
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.roles.prompting import listed, prompt
from scout_agent.roles.writer import as_written

MAX_GAPS = 2


class Gap(Shape):
    question: str
    query: str = ""
    section: int = 0


class Review(Shape):
    score: float
    gaps: list[Gap] = []


async def review(journal: Journal, model: Model) -> ev.Critiqued | None:
    state = journal.state
    assert state.outline
    report = "\n\n".join(as_written(section, state) for section in state.outline.sections)
    in_vain = (step.question for step in state.steps_with("done") if not state.notes_of(step.id))
    messages = prompt("critic", state, tried=listed("Searched for in vain", in_vain), report=report)
    try:
        given = await model.ask_for(Review, Request("critic", messages))
    except ModelError as error:
        journal.emit(ev.Noticed(f"The report has no score. {error}"))
        return None
    gaps = [gap for gap in given.gaps if gap.question][:MAX_GAPS]
    steps = tuple(
        Step(n, gap.question[:400], (gap.query[:400],) * bool(gap.query), (), "critic", gap.section)
        for n, gap in enumerate(gaps, max(state.steps) + 1)
    )
    score = min(max(given.score, 0), 10)
    kept = state.score is None or score >= state.score
    return ev.Critiqued(score, tuple(step.question for step in steps), kept, steps)
