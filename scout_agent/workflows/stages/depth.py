"""How much work each depth asks for."""

from dataclasses import dataclass, replace

from scout_agent.journal.request import MissionRequest
from scout_agent.settings import Settings


@dataclass(frozen=True)
class Scale:
    planned: tuple[int, int]  # the fewest and most steps that a first plan is asked for
    max_steps: int  # with those that replanning and the critic add
    turns: int  # of the model, in one step
    words: int
    parallel: int
    good_enough: float = 9  # the Critic's score from which only an error sends a report back
    is_hurried: bool = False  # no reasoning or checklist in the plan, and no outline
    page_chars: int = 6000  # of each page that a search shows
    writer_tokens: int = 16_000  # of notes with their quotes, in a writer's prompt
    writer_chars: int = 6000  # of passages that no note quotes, on top of those
    follows_up: bool = False  # research goes on in rounds, after what it has found


DEPTHS = {
    "quick": Scale(
        (3, 4),
        max_steps=6,
        turns=1,
        words=700,
        parallel=8,
        good_enough=7,
        is_hurried=True,
        page_chars=3000,
        writer_tokens=2500,
        writer_chars=0,
    ),
    "standard": Scale((3, 5), max_steps=8, turns=3, words=1200, parallel=8),
    "deep": Scale(
        (6, 8),
        max_steps=24,
        turns=3,
        words=5000,
        parallel=12,
        follows_up=True,
        writer_tokens=22_000,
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
