"""The Editor: answers a turn of a thread at once, or plans its research and its changes."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from pydantic import ValidationError

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.plan import OPENING, Outline, PlannedSection, Rewrite
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape, parse
from scout_agent.llm.request import Request
from scout_agent.report.blocks import Section
from scout_agent.report.report import Report
from scout_agent.roles.material import Material
from scout_agent.roles.outliner import prose_so_far, split
from scout_agent.roles.planner import PlannedStep, language_tag
from scout_agent.roles.prompting import fitted
from scout_agent.roles.writer import section_text

WITHOUT_SOURCE = "Say nothing that rests only on a note which is no longer listed."


class Rewriting(Shape):
    section: int
    instruction: str = ""
    words: int = 0
    heading: str = ""


class Addition(Shape):
    heading: str
    instruction: str = ""
    words: int = 200
    after: int = -1


class GivenPlan(Shape):
    request: str = ""
    change: bool = False
    steps: list[PlannedStep] = []
    rewrite: list[Rewriting] = []
    add: list[Addition] = []
    remove: list[int] = []
    order: list[int] = []
    title: str = ""
    language: str = ""
    drop_sources: list[int] = []


async def take_turn(
    state: AgentState, model: Model, material: Material, watch: Callable[[str], None]
) -> tuple[ev.TurnPlanned, str]:
    """The plan of the turn, and its answer if that could be given at once."""
    assert state.inherited
    report, message = state.inherited.report, state.request.goal
    exchanges = (
        f"The reader: {e.asked}\nYou: {e.answered or '(changed the report)'}\n"
        for e in state.inherited.exchanges
    )
    messages = fitted(
        "editor",
        "evidence",
        material.text,
        topic=state.inherited.topic,
        report=_shown(report) if report else "There is none yet.",
        exchanges="\n".join(exchanges),
        message=message,
    )
    for _ in range(2):
        reply = await model.ask(Request("editor", messages), lambda r: watch(prose_so_far(r.text)))
        answer, rest = split(reply.text)
        if reply.is_cut:
            continue
        if not rest:
            return as_question(message), answer
        try:
            given = GivenPlan.model_validate(parse(rest))
        except ValidationError:
            continue
        if not (given.change and report) or _can_be_made(given, report):
            return _planned(given, message, report), ""
    raise ModelError("The model gave neither an answer nor a plan that fits the report.")


def _can_be_made(change: GivenPlan, report: Report) -> bool:
    """Whether it changes something, and names only sections and sources that there are."""
    sections = {order.section for order in change.rewrite}.union(change.remove, change.order)
    if not sections <= {section.id for section in planned_sections(report.body)}:
        return False
    if not all(1 <= number <= len(report.sources) for number in change.drop_sources):
        return False
    return bool(sections or change.add or change.title or change.drop_sources)


def as_question(message: str) -> ev.TurnPlanned:
    return ev.TurnPlanned(message, False, Outline(""), (Rewrite(OPENING, ""),))


def _shown(report: Report) -> str:
    parts = [f"# {report.title}"]
    parts += [
        section_text(int(section.id), section.heading.text, section) for section in report.body
    ]
    listed = (f"{n}. {s.title} ({s.site})" for n, s in enumerate(report.sources, 1))
    return "\n\n".join([*parts, "Sources:\n" + "\n".join(listed)])


def _planned(given: GivenPlan, message: str, report: Report | None) -> ev.TurnPlanned:
    steps = tuple(
        replace(step.as_step(number), origin="replan") for number, step in enumerate(given.steps, 1)
    )
    question = given.request or message
    if not (given.change and report):
        return replace(as_question(question), steps=steps)
    dropped = tuple(s.id for n, s in enumerate(report.sources, 1) if n in given.drop_sources)
    sections, instructions = _sections(given, report)
    for section in report.body:
        if any(quote.source in dropped for s in section.statements for quote in s.quotes):
            number = int(section.id)
            instructions[number] = f"{instructions.get(number, '')} {WITHOUT_SOURCE}".strip()
    if given.title and given.title != report.title:
        instructions.setdefault(OPENING, "No change.")  # the title is checked with the opening
    kept = {section.id for section in sections}
    rewrites = tuple(Rewrite(n, text) for n, text in instructions.items() if n in kept)
    outline = Outline(given.title or report.title, sections)
    language = language_tag(given.language) or report.language
    return ev.TurnPlanned(question, True, outline, rewrites, steps, dropped, language)


def _sections(
    given: GivenPlan, report: Report
) -> tuple[tuple[PlannedSection, ...], dict[int, str]]:
    """The new version's sections in order, and the instruction for each that is to be written."""
    sections = {section.id: section for section in planned_sections(report.body)}
    instructions = {}
    for order in given.rewrite:
        if old := sections.get(order.section):
            heading = order.heading if order.heading and old.id != OPENING else old.heading
            sections[old.id] = replace(old, heading=heading, words=order.words or old.words)
            instructions[old.id] = order.instruction
    numbers = list(dict.fromkeys([OPENING, *(n for n in given.order if n in sections), *sections]))
    last = max(sections)
    for addition in given.add:
        number = max(sections) + 1
        sections[number] = PlannedSection(
            number, addition.heading, addition.instruction, addition.words
        )
        instructions[number] = addition.instruction
        place = numbers.index(addition.after) + 1 if addition.after in numbers else len(numbers)
        while place < len(numbers) and numbers[place] > last:
            place += 1  # past what was just added there
        numbers.insert(place, number)
    wanted = (sections[n] for n in numbers if n == OPENING or n not in given.remove)
    return tuple(wanted), instructions


def planned_sections(sections: tuple[Section, ...]) -> Iterator[PlannedSection]:
    if all(section.id != str(OPENING) for section in sections):
        yield PlannedSection(OPENING)
    for section in sections:
        words = sum(len(s.text.split()) for s in section.statements if s.kind != "code")
        yield PlannedSection(int(section.id), section.heading.text, words=words)
