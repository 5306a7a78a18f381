"""The Writer: one author, who gives the whole answer."""

from collections.abc import Callable
from math import ceil

from scout_agent.errors import ModelError
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.reply import Json, Reply
from scout_agent.llm.request import Request, tokens_in
from scout_agent.report.draft import from_report
from scout_agent.report.edits import as_written
from scout_agent.roles.material import Material
from scout_agent.roles.prompting import fitted, goal_of, language_of, listed
from scout_agent.text.wording import set_off

CHAPTER_WORDS = 2200  # about what one reply holds
ANY_LENGTH = (
    "Write the answer at the length that serves the asker best: a few lines for a simple fact, and"
    " for a hard, practical question all that they would otherwise have to find out by failing."
)
FIRST_CHAPTER = (
    "The report will have about {words} words, in {chapters} replies. Plan all of it now, and write"
    " its first {share} words: the title, the answer, and the first sections. Do not round it off."
)
NEXT_CHAPTER = "Write the next {share} words or so. Begin with a heading, and repeat nothing."
LAST_CHAPTER = " This is the last reply, so cover all that remains."


async def write(
    state: AgentState,
    model: Model,
    material: Material,
    words: int,
    watch: Callable[[str], None],
    remark: str = "",
) -> None:
    """Tells `watch` the text as it grows. Raises ModelError if it could not be finished."""
    chapters = max(ceil(words / CHAPTER_WORDS), 1)
    share = round(words / chapters, -1)
    task = f"Write the answer in about {words} words, or fewer if they do." if words else ANY_LENGTH
    if chapters > 1:
        task = FIRST_CHAPTER.format(words=words, chapters=chapters, share=int(share))
    first_prompt = fitted(
        "writer",
        "notes",
        material.text,
        goal=goal_of(state),
        language=language_of(state),
        background=_background(state),
        task=f"{task} {remark}",
    )
    written, turns = "", list[Json]()

    def messages(room: int) -> list[Json]:
        return [*first_prompt(room - tokens_in(turns)), *turns]

    def watch_whole(reply: Reply) -> None:
        watch(written + reply.text)

    for chapter in range(1, chapters + 1):
        reply = await model.ask(Request("writer", messages), watch_whole)
        watch_whole(reply)
        if reply.is_cut:
            raise ModelError("The model could not finish its reply.")
        written += f"{reply.text}\n\n"
        go_on = NEXT_CHAPTER.format(share=int(share)) + LAST_CHAPTER * (chapter + 1 == chapters)
        turns += [{"role": "assistant", "content": reply.text}, {"role": "user", "content": go_on}]


def _background(state: AgentState) -> str:
    answers = (f"{e.step.question} {e.answer}" for e in state.steps.values() if e.answer)
    told = listed("From the research", answers)
    if state.frame.assumption:
        told += f"Say after your first paragraph: {state.frame.assumption}\n"
    if state.inherited and state.inherited.report:
        earlier = as_written(from_report(state.inherited.report), state.notes)
        told += f"Your report so far, which your answer replaces:\n│ {set_off(earlier)}\n"
    return told
