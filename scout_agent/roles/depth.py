"""How much work each depth asks for."""

from dataclasses import dataclass, replace

from scout_agent.journal.request import MissionRequest
from scout_agent.llm.request import Reasoning
from scout_agent.settings import Settings


@dataclass(frozen=True)
class Scale:
    planned: tuple[int, int]  # the fewest and most steps that a first plan is asked for
    max_steps: int  # with those that replanning and the critic add
    turns: int  # in which a step may read
    turn_chars: int  # of passages, in one turn
    words: int = 0  # 0 leaves the length to the Writer
    parallel: int = 8
    good_enough: float = 8  # the Critic's score from which its gaps are not researched
    polishes: bool = True  # what the Critic dislikes in a report that is good enough is mended too
    reasoning: Reasoning = None  # of the Planner
    follows_up: bool = False  # research goes on in rounds, after what it has found


DEPTHS = {
    "quick": Scale(
        (2, 3), max_steps=6, turns=1, turn_chars=13_000, words=900, good_enough=6, polishes=False
    ),
    "standard": Scale((3, 5), max_steps=8, turns=2, turn_chars=19_000),
    "deep": Scale(
        (6, 8),
        max_steps=24,
        turns=2,
        turn_chars=19_000,
        words=4300,
        parallel=12,
        reasoning="low",
        follows_up=True,
    ),
}


def scale_for(request: MissionRequest, settings: Settings) -> Scale:
    usual = DEPTHS[request.depth]
    max_steps = request.max_steps or settings.max_steps or usual.max_steps
    planned = usual.planned
    if usual.follows_up:  # a third of the steps go to the first round
        planned = (planned[0], max(planned[1], max_steps // 3))
    threshold = settings.critic_threshold
    return replace(
        usual,
        good_enough=usual.good_enough if threshold is None else threshold,
        planned=planned,
        max_steps=max_steps,
        turns=settings.max_iterations_per_step or usual.turns,
        words=request.words or usual.words,
        parallel=request.parallel or usual.parallel,
    )
