"""The Writer: one section of the report, written or rewritten."""

from collections.abc import Callable

from scout_agent.journal.plan import OPENING, PlannedSection
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.reply import Reply
from scout_agent.llm.request import Request
from scout_agent.report.blocks import Section
from scout_agent.report.draft import as_written
from scout_agent.roles.material import Material
from scout_agent.roles.prompting import fitted, goal_of, language_of

SHORT_ANSWER_WORDS = 300
ANSWER = (
    " Answer the goal in the first sentence and commit, naming things rather than describing"
    " them. If the answer hangs on a link that was not found, give the answer that the rest points"
    " to with that condition, but only if the notes make it likely; otherwise say what was"
    " not found."
)
OPENING_TASK = "Write the opening, which leaves the detail to the sections." + ANSWER
WHOLE_TASK = "Write the whole answer, with the facts behind it; there are no sections." + ANSWER
REWRITE_TASK = (
    "Rewrite {name}, without its heading. Copy every sentence that need not change word for word,"
    " with its mark. What is wanted: {instruction}"
)


async def write(
    section: PlannedSection,
    state: AgentState,
    model: Model,
    material: Material,
    watch: Callable[[str], None],
) -> Reply:
    messages = fitted(
        "writer",
        "evidence",
        material.text,
        goal=goal_of(state),
        language=language_of(state),
        outline=_outline(section, state),
        task=_task(section, state),
    )
    return await model.ask(Request("writer", messages), lambda reply: watch(reply.text))


def section_text(number: int, heading: str, section: Section) -> str:
    """A section as a model reads it, with the number by which it can name it."""
    name = "the opening" if number == OPENING else heading
    return f"## Section {number}: {name}\n\n{as_written(section.blocks)}"


def _task(section: PlannedSection, state: AgentState) -> str:
    assert state.outline
    words = section.words or state.request.words or SHORT_ANSWER_WORDS
    instruction = state.rewrites.get(section.id, "")
    if section.id in state.earlier:
        task = REWRITE_TASK.format(name=f"section {section.id}", instruction=instruction)
        if not state.turn:  # the Critic, unlike the Editor, sets no new length
            return task
    elif section.id != OPENING:
        task = f'Write "{section.heading}", without its heading. Its aim: {section.aim}'
    else:
        task = OPENING_TASK if len(state.outline.sections) > 1 else WHOLE_TASK
    if section.id == OPENING:
        return f"{task}\nAbout {words} words, or fewer if that is enough."
    return f"{task}\nAbout {words} words, code aside."


def _outline(own: PlannedSection, state: AgentState) -> str:
    """What the rest of the report says, or else what it is going to say."""
    assert state.outline
    if state.turn:
        return _conversation_so_far(own, state)
    parts = []
    if state.outline.example:
        parts.append(f"The running example: {state.outline.example}")
    for section in state.outline.sections:
        checked = state.sections.get(section.id)
        if state.rewrites and (
            written := checked.content if checked else state.earlier.get(section.id)
        ):
            parts.append(section_text(section.id, section.heading, written))
        elif section.id != OPENING:
            parts.append(f"## Section {section.id}: {section.heading}\nIts aim: {section.aim}")
        elif section != own and (opening := state.drafts.get(OPENING)):
            parts.append(f"## Section {OPENING}: the opening\n\n{opening}")
    return "\n\n".join(["The report:", *parts])


def _conversation_so_far(own: PlannedSection, state: AgentState) -> str:
    assert state.inherited and state.outline
    parts = ["The report as it was:"]
    if report := state.inherited.report:
        parts += [section_text(int(s.id), s.heading.text, s) for s in report.body]
    parts += [
        f"The user asked: {exchange.asked}\n{exchange.answered}".strip()
        for exchange in state.inherited.exchanges[-2:]
    ]
    if len(state.outline.sections) > 1:
        parts.append("The new version will have these sections, and no others:")
        for section in state.outline.sections:
            change = state.rewrites.get(section.id, "stays as it is")
            parts.append(f"- Section {section.id} {section.heading}: {change}")
    return "\n\n".join(parts)
