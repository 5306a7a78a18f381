"""The mission: recall → plan → research → write → critique → learn.

Each phase does only what the journal still lacks, so a resumed mission takes this same path.
"""

import asyncio
from contextlib import nullcontext
from dataclasses import replace

from scout_agent import sequel
from scout_agent.errors import ScoutError
from scout_agent.export.markdown import to_markdown
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.library import Library
from scout_agent.limits import Limits
from scout_agent.llm.client import Model
from scout_agent.pacing import in_thread
from scout_agent.report.blocks import Report
from scout_agent.roles import critic, editor, reflector, replanner, writer
from scout_agent.roles.effort import effort_for
from scout_agent.roles.research import Research
from scout_agent.settings import Settings
from scout_agent.tools.desk import Desk
from scout_agent.workflows import refresh


async def conduct(journal: Journal, settings: Settings, library: Library, limits: Limits) -> None:
    async with (
        Model(settings, journal.emit) if journal.state.model else nullcontext() as model,
        Desk(journal, settings, library.memory) as desk,
        asyncio.TaskGroup() as background,
    ):
        phases = Phases(desk, model, library, limits, background)
        await phases.recall()
        await phases.plan_and_research()
        await phases.write_and_critique()
        if phases.plan_gaps():
            await phases.plan_and_research()
            await phases.write_and_critique()
        await phases.learn()


class Phases:
    def __init__(
        self,
        desk: Desk,
        model: Model | None,
        library: Library,
        limits: Limits,
        background: asyncio.TaskGroup,
    ) -> None:
        self.desk, self.model, self.library, self.limits = desk, model, library, limits
        self.journal, self.state, self.emit = desk.journal, desk.state, desk.emit
        self.effort, self.background = effort_for(desk.request, desk.settings), background
        self.lessons: asyncio.Task[tuple[str, ...]] | None = None

    async def recall(self) -> None:
        desk, brief = self.desk, self.state.request
        if not self.state.recalled:
            self.journal.enter("recall")
        async with self.limits.research(self.model):
            await desk.index_documents()
        if not self.state.recalled:
            if brief.parent:
                sequel.inherit(await in_thread(self.library.folder, brief.parent), desk)
            self.emit(await desk.recall())

    async def plan_and_research(self) -> None:
        research = Research(self.desk, self.model, self.effort)
        async with self.limits.research(self.model):
            await research.run()
        if reason := self.limits.reached():
            if not self.state.read_afresh:
                async with self.limits.writing(self.model):
                    await research.search_goal()
            await research.cut_short(reason)
        if not self.state.notes and self.state.request.kind != "refresh":
            raise ScoutError(editor.why_nothing(self.state, self.journal.events))
        if not self.state.outlined:
            self.emit(ev.Outlined(replanner.outline_by_steps(self.state)))

    async def write_and_critique(self) -> None:
        state, model, critique = self.state, self.model, None
        if state.reviewed:
            return
        self.journal.enter("write")
        if model and state.notes:
            if state.request.use_memory and not (self.lessons or state.lessons):
                self.lessons = self.background.create_task(reflector.reflect(self.journal, model))
            async with self.limits.writing(model), asyncio.TaskGroup() as checks:
                await writer.draft(self.journal, model, self.effort, checks)
                if writer.is_drafted(state) and not editor.unresearched(state):
                    self.journal.enter("critique")
                    critique = await critic.review(self.journal, model)
        whole = not editor.shortfall(state)
        if state.critiques and not (whole and (critique is None or critique.kept)):
            self.emit(ev.Noticed("The revision was no better, so the first report stands."))
            critique = critique and replace(critique, kept=False)
        else:
            report = editor.compose(state, critique.gaps if critique and whole else ())
            if state.request.kind == "refresh":
                report = await self._compared(report)
            self.journal.write(self.journal.folder.report, to_markdown(report))
            self.emit(ev.ReportWritten(report))
        if critique and whole and not (state.report and state.report.missing):
            self.emit(critique)

    async def _compared(self, report: Report) -> Report:
        async with self.limits.writing(self.model):
            parent = await in_thread(self.library.folder, self.state.request.parent)
            return await refresh.lead_with_changes(report, parent, self.desk, self.model)
        missing = "The time limit was reached before the two reports were compared."
        return replace(report, notice=missing, missing=missing)

    def plan_gaps(self) -> bool:
        """Once, and only for a score under the threshold."""
        state, threshold = self.state, self.desk.settings.critic_threshold
        if len(state.critiques) != 1 or not state.reviewed or self.limits.reached():
            return False
        room = replanner.room_for_steps(state, self.effort)
        gaps = state.critiques[0].steps[:room] if state.critiques[0].score < threshold else ()
        for step in gaps:
            self.emit(ev.StepPlanned(step))
        return bool(gaps)

    async def learn(self) -> None:
        self.journal.enter("learn")
        lessons = self.state.lessons
        if self.lessons:
            async with self.limits.writing(self.model):
                lessons = await self.lessons
            self.lessons.cancel()
        if self.state.request.use_memory:
            self.emit(ev.Learned(lessons, reflector.findings(self.state)))
