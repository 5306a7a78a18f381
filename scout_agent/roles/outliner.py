"""The Outliner: decides the answer, writes the opening, and says what each section must deliver."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import ValidationError

from scout_agent.errors import ModelError
from scout_agent.journal.plan import OPENING, Outline, PlannedSection
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape, parse
from scout_agent.llm.request import Request
from scout_agent.roles.material import Material
from scout_agent.roles.prompting import fitted, goal_of, language_of, progress

OPENING_WORDS = 100
FEWEST_SECTION_WORDS, MOST_SECTION_WORDS = 40, 1200
# Its keyword, or the JSON itself if the model leaves that out.
JSON_BEGINS = re.compile(
    r'(?m)^\W{0,6}(?:OUTLINE|PLAN)\W{0,6}$|^(?:```(?:json)?\s*)?\{\s*"(?:example|sections|request|change)"'
)
MAY_BEGIN = re.compile(r"(?:^|\n)\W{0,6}[A-Z]{0,7}\W{0,6}\Z")


class GivenSection(Shape):
    heading: str
    aim: str = ""
    words: int = 0


class GivenOutline(Shape):
    example: str = ""
    sections: list[GivenSection] = []
    open_questions: list[str] = []


@dataclass(frozen=True)
class Argument:
    opening: str
    outline: Outline


def split(reply: str) -> tuple[str, str]:
    """The prose of a reply, and the JSON that may follow it."""
    found = JSON_BEGINS.search(reply)
    start = found.start() if found else len(reply)
    return reply[:start].strip().removesuffix("---").strip(), reply[start:]


def prose_so_far(reply: str) -> str:
    """Of a reply that is still streaming, less a line that may become the keyword."""
    return MAY_BEGIN.sub("", split(reply)[0]).strip()


async def argue(
    state: AgentState, model: Model, material: Material, words: int, watch: Callable[[str], None]
) -> Argument:
    background = progress(state)
    if state.frame.assumption:
        background += f"\nThe report will say, after your opening: {state.frame.assumption}"
    messages = fitted(
        "outliner",
        "evidence",
        material.text,
        goal=goal_of(state),
        language=language_of(state),
        background=f"\nThe research:\n{background}\n",
        words=max(words - OPENING_WORDS, FEWEST_SECTION_WORDS),
        count=_section_count(words),
        latitude="" if state.request.words else "; fewer if the question needs less",
    )
    for reasoning in ("low", None):
        request = Request("outliner", messages, reasoning)
        reply = await model.ask(request, lambda reply: watch(prose_so_far(reply.text)))
        opening, rest = split(reply.text)
        try:
            given = GivenOutline.model_validate(parse(rest) if rest else {})
        except ValidationError:
            continue
        if not reply.is_cut:
            return Argument(opening, _outline(given, state.frame.title, words))
    raise ModelError("The model gave no whole outline.")


def _section_count(words: int) -> str:
    """Longer reports have longer sections too, but none that one reply could not hold."""
    most = max(round(words**0.5 / 6.5), 2)
    return f"{max(most * 2 // 3, 1)} to {most}"


def _outline(given: GivenOutline, title: str, words: int) -> Outline:
    shares = [section.words or words // len(given.sections) for section in given.sections]
    scale = min((words - OPENING_WORDS) / max(sum(shares), 1), 1)
    sections = [PlannedSection(OPENING, words=OPENING_WORDS)]
    for number, (section, share) in enumerate(zip(given.sections, shares, strict=True), 1):
        own = min(max(int(round(share * scale, -1)), FEWEST_SECTION_WORDS), MOST_SECTION_WORDS)
        sections.append(PlannedSection(number, section.heading, section.aim, own))
    return Outline(title, tuple(sections), given.example, tuple(given.open_questions))


def outline_by_steps(state: AgentState, words: int) -> Outline:
    """The outline that needs no model: a section for each step that found something."""
    steps = state.steps_with("done", "skipped", "failed")
    fruitful = [step for step in steps if state.notes_of(step.id)]
    in_vain = tuple(step.question for step in steps if step not in fruitful and fruitful)
    # A chain of look-ups has one answer, not a section for each link.
    if len(fruitful) < 2 or any(step.needs for step in fruitful):
        return Outline(state.frame.title, open_questions=in_vain)
    share = max(int(round((words - OPENING_WORDS) / len(fruitful), -1)), FEWEST_SECTION_WORDS)
    sections = [PlannedSection(OPENING, words=min(OPENING_WORDS, words // 3))]
    for number, step in enumerate(fruitful, 1):
        own = ", ".join(f"n{note.id}" for note in state.notes_of(step.id))
        aim = f"{'; '.join(step.covers) or 'The answer'} (mainly from {own})"
        sections.append(PlannedSection(number, step.question, aim, share))
    return Outline(state.frame.title, tuple(sections), open_questions=in_vain)
