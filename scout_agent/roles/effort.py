"""How much work each depth asks for."""

from dataclasses import dataclass, replace
from typing import Literal

from scout_agent.journal.request import MissionRequest
from scout_agent.settings import Settings


@dataclass(frozen=True)
class Effort:
    planned: tuple[int, int]  # the fewest and most steps of a first plan
    max_steps: int  # with those that replanning and the critic add
    turns: int  # of the model, in one step
    words: int
    parallel: int = 6
    planning: Literal["medium"] | None = "medium"
    hurried: bool = False  # the steps are the outline, and the answer is written beside them


DEPTHS = {
    "quick": Effort((3, 4), max_steps=6, turns=1, words=700, planning=None, hurried=True),
    "standard": Effort((3, 5), max_steps=8, turns=3, words=1000),
    "deep": Effort((5, 6), max_steps=12, turns=5, words=1800),
}


def effort_for(brief: MissionRequest, settings: Settings) -> Effort:
    usual = DEPTHS[brief.depth]
    return replace(
        usual,
        max_steps=brief.max_steps or settings.max_steps or usual.max_steps,
        turns=settings.max_iterations_per_step or usual.turns + (brief.kind == "ask"),
        words=brief.words or usual.words,
        parallel=brief.parallel or usual.parallel,
    )
