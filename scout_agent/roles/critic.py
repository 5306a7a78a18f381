"""The Critic: judges the report as its asker would, and says what to rewrite or look up."""

from scout_agent.journal import events as ev
from scout_agent.journal.plan import OPENING, Rewrite, Step
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from scout_agent.roles.prompting import goal_of, language_of, listed, progress, prompt
from scout_agent.roles.writer import section_text

NOISE = 1  # two readings of one report can differ by this much, so only a larger fall counts


class Gap(Shape):
    question: str
    query: str = ""
    section: int = OPENING


class Order(Shape):
    section: int = OPENING
    instruction: str = ""
    is_error: bool = False


class Review(Shape):
    score: float
    rewrites: list[Order] = []
    gaps: list[Gap] = []


async def review(state: AgentState, model: Model) -> ev.Critiqued:
    assert state.outline
    removed = (f"{r.text[:300]} ({r.reason})" for s in state.sections.values() for r in s.removed)
    messages = prompt(
        "critic",
        goal=goal_of(state),
        language=language_of(state),
        background=f"\nThe research, and what it sought in vain:\n{progress(state)}\n"
        + listed("Removed for want of a source, so do not ask for them again as facts", removed),
        report="\n\n".join(_as_it_stands(s.id, s.heading, state) for s in state.outline.sections),
    )
    given = await model.ask_for(Review, Request("critic", messages))
    gaps = [gap for gap in given.gaps if gap.question]
    steps = tuple(
        Step(number, gap.question, (gap.query or gap.question,), origin="critic")
        for number, gap in enumerate(gaps, max(state.steps, default=0) + 1)
    )
    orders = given.rewrites + [
        Order(
            instruction=f"Work in the answer to this, if it can be had: {gap.question}",
            section=gap.section,
        )
        for gap in gaps
    ]
    score = min(max(given.score, 0), 10)
    kept = state.score is None or score >= state.score - NOISE
    rewrites = _by_section(orders, [section.id for section in state.outline.sections])
    return ev.Critiqued(score, tuple(g.question for g in gaps), kept, steps, rewrites, state.round)


def _as_it_stands(number: int, heading: str, state: AgentState) -> str:
    """As checked, or as drafted while its check is under way."""
    if checked := state.sections.get(number):
        return section_text(number, heading, checked.content)
    return f"## Section {number}: {heading}\n\n{state.drafts.get(number, '')}"


def _by_section(orders: list[Order], sections: list[int]) -> tuple[Rewrite, ...]:
    grouped: dict[int, list[Order]] = {}
    for order in filter(lambda order: order.instruction, orders):
        grouped.setdefault(order.section if order.section in sections else OPENING, []).append(
            order
        )
    return tuple(
        Rewrite(number, " ".join(o.instruction for o in own), any(o.is_error for o in own))
        for number, own in grouped.items()
    )
