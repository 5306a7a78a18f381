"""The Writer: one for each section, all at once, and then the opening answer."""

import asyncio
from collections.abc import Iterable

from scout_agent.errors import ModelError
from scout_agent.evidence.draft import with_marks
from scout_agent.evidence.report import Block, Table, sentences_in
from scout_agent.journal import events as ev
from scout_agent.journal.brief import Section
from scout_agent.journal.files import Journal
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.dialect import Request
from scout_agent.roles.checker import check
from scout_agent.roles.effort import Effort
from scout_agent.roles.prompting import prompt, with_quotes

IF_UNKNOWN = (
    " If the answer hangs on something that was not found, give the answer that the rest points to"
    ' with its condition ("… is X, if Y"). If there is no answer at all, say that it was not found,'
    ' ending with "[gap]".'
)
TASKS = {
    "prose": 'Write "{heading}".',
    "list": 'Write "{heading}" as a list of whole sentences, one item for each point.',
    "table": 'Write "{heading}" as one table and nothing else: a row for each criterion, which'
    " its first cell names without a note, and a column for each thing compared (or the other"
    " way round, if there are many). A row compares like with like, and no two overlap. A cell"
    ' gives the default case in ten words or so, without rare exceptions, or "not found [gap]".',
    "opening": "Write the opening, which the parts follow directly. Answer the goal in the first"
    " sentence, naming the things that matter most rather than describing them. Touch each thing"
    " that it asks for, and say what the reader should do or conclude. Reuse no sentence of the"
    " parts, and leave them the detail." + IF_UNKNOWN,
    "whole": "Write the whole answer: one full sentence that gives it, then only what that leaves"
    " out of the chain of facts behind it." + IF_UNKNOWN,
}
OPENING_WORDS, SHORT_ANSWER_WORDS = 90, 300


async def draft(journal: Journal, model: Model, effort: Effort, checks: asyncio.TaskGroup) -> None:
    """Returns once all text is written; the last of its checks go on in `checks`."""
    state, slots = journal.state, asyncio.Semaphore(effort.parallel)
    assert state.outline

    async def write(sections: Iterable[Section]) -> list[asyncio.Task[None]]:
        async def one(section: Section) -> asyncio.Task[None]:
            async with slots:
                text = await _write(section, journal, model, effort)
            return checks.create_task(_check(section, text, journal, model))

        unwritten = [section for section in sections if not state.is_written(section.id)]
        return [await task for task in [checks.create_task(one(s)) for s in unwritten]]

    answer, *body = state.outline.sections
    if not effort.hurried:
        await asyncio.gather(*await write(body))
    await write([answer, *body] if effort.hurried else [answer])


def is_drafted(state: AgentState) -> bool:
    assert state.outline
    return all(state.drafts.get(section.id) for section in state.outline.sections)


async def _write(section: Section, journal: Journal, model: Model, effort: Effort) -> str:
    told = ""

    def watch(text: str) -> None:
        nonlocal told
        restart = not text.startswith(told) or not (told or text)
        if (restart and journal.state.drafts.get(section.id)) or text != told:
            journal.emit(ev.Drafted(section.id, text if restart else text[len(told) :], restart))
        told = text

    messages = prompt("writer", journal.state, **_assignment(section, journal.state, effort))
    try:
        return (await model.ask(Request("writer", messages), watch)).text
    except ModelError as error:
        watch("")
        journal.emit(ev.SectionChecked(section.id, (), failure=str(error)))
        return ""


def _assignment(section: Section, state: AgentState, effort: Effort) -> dict[str, object]:
    assert state.outline
    body = state.outline.sections[1:]
    material = "Notes:\n" + with_quotes((state.notes[n] for n in section.notes), state)
    if section.id:
        share = len(section.notes) / sum(len(other.notes) for other in body)
        task = TASKS[section.shape].format(heading=section.heading)
        words = max(round((effort.words - OPENING_WORDS) * share, -1), 30)
    elif body:
        task, words = TASKS["opening"], min(OPENING_WORDS, effort.words // 3)
        if not effort.hurried and all(state.is_written(other.id) for other in body):
            material = "The checked parts:\n" + "\n\n".join(as_written(s, state) for s in body)
    else:
        task, words = TASKS["whole"], state.brief.words or SHORT_ANSWER_WORDS
    parts = ["- the answer", *(f"- {s.heading} ({s.shape}) {s.aim}".rstrip() for s in body)]
    return {"outline": "\n".join(parts), "material": material, "task": task, "words": int(words)}


def as_written(section: Section, state: AgentState) -> str:
    """A section under its heading: as checked, or as drafted while its check is under way."""
    text = state.drafts.get(section.id, "")
    if checked := state.sections.get(section.id):
        text = "\n".join(map(_as_marked, checked.blocks))
    return f"## {section.id}. {section.heading}\n{text}" if section.id else text


def _as_marked(block: Block) -> str:
    if isinstance(block, Table):
        return "\n".join(
            map(" | ".join, [block.header, *(map(with_marks, row) for row in block.rows)])
        )
    return "- " * (block.kind != "paragraph") + " ".join(map(with_marks, sentences_in([block])))


async def _check(section: Section, text: str, journal: Journal, model: Model) -> None:
    if text:
        notes = {number: journal.state.notes[number] for number in section.notes}
        blocks, removed = await check(text, notes, journal.state, model)
        journal.emit(ev.SectionChecked(section.id, tuple(blocks), tuple(removed)))
