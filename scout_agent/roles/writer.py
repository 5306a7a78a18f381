"""The Writer: one for a whole brief; else one for each section at once, and the answer last."""

import asyncio
import re

from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.request import Section
from scout_agent.journal.state import AgentState
from scout_agent.llm.client import Model
from scout_agent.llm.request import Request
from scout_agent.report.blocks import Block, Table, sentences_in
from scout_agent.report.draft import with_marks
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
ALL_PARTS = (
    ' Then write every other part, in order, under its "## " heading, in prose or as a list as the'
    " outline says; no fact is told twice."
)
OPENING_WORDS, SHORT_ANSWER_WORDS = 90, 300
Assignment = dict[str, object]


async def draft(journal: Journal, model: Model, effort: Effort, checks: asyncio.TaskGroup) -> None:
    """Returns once all text is written; the last of its checks go on in `checks`."""
    state, slots = journal.state, asyncio.Semaphore(effort.parallel)
    assert state.outline
    answer, *body = state.outline.sections
    checking: dict[int, asyncio.Task[None]] = {}

    async def write(sections: list[Section], assignment: Assignment) -> None:
        async with slots:
            texts = await _write(sections, assignment, journal, model)
        for section, text in texts.items():
            checking[section.id] = checks.create_task(_check(section, text, journal, model))

    async def write_each(sections: list[Section]) -> None:
        left = (s for s in sections if s.id not in checking and not state.is_written(s.id))
        await asyncio.gather(
            *(checks.create_task(write([s], _one_part(s, state, effort))) for s in left)
        )

    # A brief reads better from one hand; a comparison's table and topics divide cleanly.
    if body and not (effort.hurried or state.sections or any(s.shape == "table" for s in body)):
        await write([answer, *body], _all_parts(state, effort))
    if not effort.hurried:
        await write_each(body)
        if answer.id not in checking:
            await asyncio.gather(*checking.values())
    await write_each([answer, *body] if effort.hurried else [answer])


def is_drafted(state: AgentState) -> bool:
    assert state.outline
    return all(state.drafts.get(section.id) for section in state.outline.sections)


async def _write(
    sections: list[Section], assignment: Assignment, journal: Journal, model: Model
) -> dict[Section, str]:
    def watch(text: str) -> None:
        texts = _divided(text, sections)
        for section in sections:
            told, now = journal.state.drafts.get(section.id, ""), texts.get(section, "")
            if now != told:
                grown = now.startswith(told)
                journal.emit(ev.Drafted(section.id, now[len(told) :] if grown else now, not grown))

    try:
        reply = await model.ask(
            Request("writer", prompt("writer", journal.state, **assignment)),
            lambda reply: watch(reply.text),
        )
    except ModelError as error:
        watch("")
        for section in sections:
            journal.emit(ev.SectionChecked(section.id, (), failure=str(error)))
        return {}
    return _divided(reply.text, sections)


def _divided(text: str, sections: list[Section]) -> dict[Section, str]:
    """One writer's text by section: a heading names its section, or else means the next one."""
    if len(sections) == 1:
        return {sections[0]: text}
    opening, *parts = re.split(r"(?m)^## ?", text)
    texts, position = {sections[0]: opening}, 0
    for part in parts:
        heading, _, words = part.partition("\n")
        named = (n for n, s in enumerate(sections) if n and s.heading == heading.strip())
        position = next(named, min(position + 1, len(sections) - 1))
        texts[sections[position]] = texts.get(sections[position], "") + words
    return {section: words.strip() for section, words in texts.items() if words.strip()}


def _all_parts(state: AgentState, effort: Effort) -> Assignment:
    assert state.outline
    parts = (f"## {s.heading}\n{_notes(s, state)}" for s in state.outline.sections[1:])
    return _assignment(state, "\n\n".join(parts), TASKS["opening"] + ALL_PARTS, effort.words)


def _one_part(section: Section, state: AgentState, effort: Effort) -> Assignment:
    assert state.outline
    body, material = state.outline.sections[1:], _notes(section, state)
    if section.id:
        share = len(section.notes) / sum(len(other.notes) for other in body)
        words = max(round((effort.words - OPENING_WORDS) * share / 10) * 10, 30)
        return _assignment(
            state, material, TASKS[section.shape].format(heading=section.heading), words
        )
    if not body:
        return _assignment(
            state, material, TASKS["whole"], state.request.words or SHORT_ANSWER_WORDS
        )
    if not effort.hurried and all(state.is_written(other.id) for other in body):
        material = "The checked parts:\n" + "\n\n".join(as_written(s, state) for s in body)
    return _assignment(state, material, TASKS["opening"], min(OPENING_WORDS, effort.words // 3))


def _assignment(state: AgentState, material: str, task: str, words: int) -> Assignment:
    assert state.outline
    parts = (f"- {s.heading} ({s.shape}) {s.aim}".rstrip() for s in state.outline.sections[1:])
    outline = "\n".join(["- the answer", *parts])
    return {"outline": outline, "material": material, "task": task, "words": words}


def _notes(section: Section, state: AgentState) -> str:
    return "Notes:\n" + with_quotes((state.notes[number] for number in section.notes), state)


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
    named = {*section.notes, *map(int, re.findall(r"\bn(\d{1,9})\b", text))}
    notes = {number: note for number, note in journal.state.notes.items() if number in named}
    blocks, removed = await check(text, notes, journal.state, model)
    journal.emit(ev.SectionChecked(section.id, tuple(blocks), tuple(removed)))
