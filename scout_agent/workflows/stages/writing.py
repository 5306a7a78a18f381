"""Writing and checking a report's sections, all at once, in one of two orders."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from scout_agent.checking.checker import Checker
from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.plan import OPENING, PlannedSection
from scout_agent.llm.client import Model
from scout_agent.report import draft
from scout_agent.report.blocks import Prose, Section, label
from scout_agent.roles import outliner, writer
from scout_agent.roles.material import Material, material_for
from scout_agent.roles.prompting import goal_of
from scout_agent.sources.store import SourceStore
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.wording import count
from scout_agent.workflows.stages.depth import Scale

OUTLINER_TOKENS, OUTLINER_CHARS = 24_000, 3000  # of notes with their quotes; of further passages
OPEN_QUESTIONS = "questions"  # the id of the section that is checked with the opening


def stream_to(journal: Journal, section: int) -> Callable[[str], None]:
    """Given a section's text so far, journals what is new in it."""

    def watch(text: str) -> None:
        told = journal.state.drafts.get(section, "")
        if not text.startswith(told):
            journal.emit(ev.Drafted(section, text, restart=True))
        elif text != told:
            journal.emit(ev.Drafted(section, text[len(told) :]))

    return watch


class Writing:
    def __init__(
        self, journal: Journal, store: SourceStore, model: Model, checker: Checker, scale: Scale
    ) -> None:
        self._journal, self._state, self._store = journal, journal.state, store
        self._model, self._checker, self._scale = model, checker, scale
        self._writers = asyncio.Semaphore(scale.parallel)

    async def by_argument(self, checks: asyncio.TaskGroup) -> None:
        """The answer is decided first, and the Critic waits for the checked text."""
        if not self._state.outline:
            await self._argue()
        await asyncio.gather(*await self._write_all(checks))

    async def by_steps(self, checks: asyncio.TaskGroup) -> None:
        """The steps are the outline, and the Critic reads the drafts while they are checked."""
        if not self._state.outline:
            self._journal.emit(
                ev.Outlined(outliner.outline_by_steps(self._state, self._scale.words))
            )
        await self._write_all(checks)

    async def _argue(self) -> None:
        state, watch = self._state, self._watcher(OPENING)
        subject = " ".join([goal_of(state), *state.checklist])
        material = await material_for(subject, state, self._store, OUTLINER_TOKENS, OUTLINER_CHARS)
        try:
            argument = await outliner.argue(state, self._model, material, self._scale.words, watch)
        except ModelError as error:
            watch("")
            self._journal.notice(f"The report follows the steps of its research. {error}")
            self._journal.emit(ev.Outlined(outliner.outline_by_steps(state, self._scale.words)))
            return
        self._notice_left_out(material)
        self._journal.emit(ev.Outlined(argument.outline))
        if argument.opening:
            watch(argument.opening)
            self._journal.emit(ev.DraftEnded(OPENING))

    async def _write_all(self, checks: asyncio.TaskGroup) -> list["asyncio.Task[None]"]:
        """Returns the checks, once all text is written."""
        assert self._state.outline
        checking = []

        async def write(section: PlannedSection) -> None:
            if section.id not in self._state.drafted:
                await self._write(section)
            if section.id in self._state.drafted:
                checking.append(checks.create_task(self._check(section)))

        left = [s for s in self._state.outline.sections if s.id not in self._state.sections]
        await asyncio.gather(*(checks.create_task(write(section)) for section in left))
        return checking

    async def _write(self, section: PlannedSection) -> None:
        state, scale, watch = self._state, self._scale, self._watcher(section.id)
        subject = " ".join([section.heading, section.aim, state.rewrites.get(section.id, "")])
        subject = goal_of(state) if section.id == OPENING else subject
        material = await material_for(
            subject, state, self._store, scale.writer_tokens, scale.writer_chars
        )
        if earlier := state.earlier.get(section.id):
            material.put_first(n for statement in earlier.statements for n in statement.notes)
        try:
            async with self._writers:
                reply = await writer.write(section, state, self._model, material, watch)
        except ModelError as error:
            watch("")
            nothing = Section(str(section.id), label(""), ())
            self._journal.emit(ev.SectionChecked(section.id, nothing, failure=str(error)))
            return
        self._notice_left_out(material)
        watch(_whole_sentences(reply.text) if reply.is_cut else reply.text)
        self._journal.emit(ev.DraftEnded(section.id, reply.is_cut))

    async def _check(self, planned: PlannedSection) -> None:
        markdown = self._state.drafts.get(planned.id, "")
        section = draft.parse(markdown, self._checker.evidence, str(planned.id), planned.heading)
        if planned.id == OPENING:
            section = self._framed(section)
        self._journal.emit(await self._checker.check(planned.id, section))

    def _framed(self, opening: Section) -> Section:
        """The title, the assumption and the open questions are judged along with the opening."""
        assert self._state.outline
        outline, blocks = self._state.outline, list(opening.blocks)
        assumption = self._state.frame.assumption
        if assumption and all(statement.text != assumption for statement in opening.statements):
            blocks.append(Prose((draft.unchecked_label(assumption),)))
        if outline.open_questions:
            items = (Prose((draft.unchecked_label(q),), "bullet") for q in outline.open_questions)
            blocks.append(Section(OPEN_QUESTIONS, label(""), tuple(items)))
        return replace(opening, heading=draft.unchecked_label(outline.title), blocks=tuple(blocks))

    def _watcher(self, section: int) -> Callable[[str], None]:
        stream = stream_to(self._journal, section)

        def watch(text: str) -> None:
            stream(text)
            self._checker.preview(section, text)

        return watch

    def _notice_left_out(self, material: Material) -> None:
        if material.left_out:
            notes = count(len(material.notes), "note")
            text = (
                f"The model's window cannot hold all {notes}, so each part got those that suit it."
            )
            self._journal.notice(text, changes_answer=True)


def _whole_sentences(text: str) -> str:
    """A cut-off reply, less its last sentence or the block of code that it ends in."""
    if text.count("```") % 2:
        return text.rpartition("```")[0]
    spans = sentence_spans(text)
    return text[: spans[-1][0]] if spans else ""
