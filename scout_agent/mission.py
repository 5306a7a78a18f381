"""What surrounds a mission's work: how it is begun, controlled, followed and ended."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Self

from scout_agent import instructions
from scout_agent.errors import ScoutError, StorageError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.plan import Step
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Column, Row
from scout_agent.library import Library, folders
from scout_agent.pacing import in_thread
from scout_agent.settings import Settings
from scout_agent.sources.access import Secrets
from scout_agent.text.cleaning import clean
from scout_agent.turns import opening, pasting, placing
from scout_agent.turns.line import Place
from scout_agent.workflows import validation
from scout_agent.workflows.stages.budget import Budget
from scout_agent.workflows.table.request import check_table

ABOUT_NEW_SOURCES = "What do the sources that I have just added say?"
SECONDS_TO_REMEMBER_A_STOP = 0.15  # the library catches up from the journal if this is too short


class Mission:
    """The controls are safe to call from any thread, before the mission runs as well."""

    def __init__(self, journal: Journal, library: Library, secrets: Secrets, thread: str) -> None:
        self.journal, self.settings, self.library = journal, library.settings, library
        self.state, self.emit = journal.state, journal.emit
        self.id = journal.folder.path.name
        self._orders: deque[Callable[[], object]] = deque()
        self._work: asyncio.Task[None] | None = None
        self._budget: Budget | None = None  # it counts from when the mission's place comes
        self._is_wrapping_up = False
        self._secrets = secrets
        self._place = Place(library.memory, thread, self.id)

    @classmethod
    def start(cls, request: MissionRequest, settings: Settings, pasted: Sequence[str] = ()) -> Self:
        """Each of `pasted`, and any table in the goal, becomes a private source."""
        goal, tables = str(request.goal), list[str]()
        if request.kind == "research":
            goal, tables = pasting.without_tables(goal)
        if pasted := [text for text in (*pasted, *tables) if text.strip()]:
            goal = goal.strip() or ABOUT_NEW_SOURCES
        request = instructions.with_instructions(replace(request, goal=goal), settings)
        request, unused = instructions.with_project_sources(request)
        request = validation.checked(request, settings)
        mission = cls._begin(request, pasted, False, Library(settings))
        if unused:
            mission.journal.notice(instructions.UNUSED.format(", ".join(unused)))
        return mission

    @classmethod
    def resume(cls, id: str, settings: Settings) -> Self:
        """A mission that is done stays as it is."""
        library = Library(settings)
        stored, _ = library.load(id)
        if stored.status != "done":
            validation.require_services(stored.request, settings)
        thread = library.thread(stored.id)[0].id
        mission = cls(Journal(library.folder(stored.id)), library, Secrets(), thread)
        state = mission.state
        if state.status != "done" and (state.phases or state.status != "running"):
            mission.emit(ev.MissionResumed(settings.model_name if stored.request.use_model else ""))
        return mission

    @classmethod
    def ask(
        cls,
        id: str,
        text: str,
        settings: Settings,
        use_model: bool = True,
        *,
        docs: Sequence[str] = (),
        web: bool = False,
        sources: Sequence[str] = (),
        strict: bool = False,
        pasted: Sequence[str] = (),
    ) -> Self:
        """The next turn in that mission's thread: a question, or a change to the report.

        The sources that it adds stay for the thread, as does whatever was pasted into `text`.
        """
        typed, blocks = pasting.without_pasted(text)
        pasted = [block for block in (*pasted, *blocks) if block.strip()]
        adds_private = bool(docs or sources or pasted)
        if adds_private or web:
            typed = typed.strip() or ABOUT_NEW_SOURCES
        elif instructions.line_to_remember(text):
            return cls._remember(id, typed, settings)
        turn = MissionRequest(
            typed,
            kind="ask",
            docs=tuple(docs),
            web=web,
            sources=tuple(sources),
            strict=strict,
            use_model=use_model,
            shuns_model=adds_private and not use_model,
        )
        return cls._turn(id, turn, settings, pasted)

    @classmethod
    def challenge(cls, id: str, statement: str, settings: Settings, use_model: bool = True) -> Self:
        """A turn that looks for evidence against one statement of the report."""
        goal = f"Look for evidence against: “{statement}”"
        turn = MissionRequest(goal, kind="ask", use_model=use_model, is_challenge=True)
        return cls._turn(id, turn, settings)

    @classmethod
    def restore(cls, id: str, settings: Settings) -> Self:
        """A turn that makes that mission's report the thread's latest version again."""
        with closing(Library(settings)) as library:
            version, _ = library.load(id)
        if not version.is_version:
            raise UsageError(f"Mission {version.id} gave no version of the report.")
        goal = f"Go back to version {version.id}"
        turn = MissionRequest(goal, kind="restore", parent=version.id, use_model=False)
        return cls._turn(version.id, turn, settings)

    @classmethod
    def refresh(cls, id: str, settings: Settings, use_model: bool = True) -> Self:
        """Against the thread's latest version, so that a change is reported only once."""
        return cls._turn(
            id, MissionRequest("Refresh", kind="refresh", use_model=use_model), settings
        )

    @classmethod
    def _turn(
        cls, id: str, turn: MissionRequest, settings: Settings, pasted: Sequence[str] = ()
    ) -> Self:
        library = Library(settings)
        request, is_private = placing.place(validation.checked(turn, settings), id, library)
        return cls._begin(
            instructions.with_instructions(request, settings), pasted, is_private, library
        )

    @classmethod
    def _remember(cls, id: str, message: str, settings: Settings) -> Self:
        turn = MissionRequest(message, kind="ask", use_model=False)
        mission = cls._turn(id, turn, settings)
        # The line is taken from the stored message, which has lost any key or password.
        request = mission.state.request
        line = instructions.line_to_remember(request.goal)
        try:
            file = instructions.remember(line, request.project, settings)
        except ScoutError as error:
            mission.emit(ev.MissionEnded("failed", str(error)))
            mission.close()
            raise
        opening.answer_at_once(
            mission.journal, "Remembered", line, f"This is now a line in {file}."
        )
        return mission

    @classmethod
    def _begin(
        cls, request: MissionRequest, pasted: Sequence[str], is_private: bool, library: Library
    ) -> Self:
        validation.require_services(request, library.settings)
        journal, secrets = opening.open_journal(request, pasted, is_private, library)
        return cls(journal, library, secrets, journal.state.thread)

    async def run(self) -> AgentState:
        """Cancelling this stops the mission. A refused key is raised once the ending is stored."""
        try:
            if self.state.status != "done":
                await self._run_to_its_end()
        finally:
            self.close()
        return self.state

    async def events(self) -> AsyncGenerator[ev.Event, None]:
        """Run the mission, yielding what its journal holds and then each event as it happens."""
        queue: asyncio.Queue[ev.Event | None] = asyncio.Queue()
        for stored in self.journal.events:
            queue.put_nowait(stored)
        self.journal.listeners.append(queue.put_nowait)
        running = asyncio.create_task(self.run())
        running.add_done_callback(lambda _: queue.put_nowait(None))
        try:
            while event := await queue.get():
                yield event
        finally:
            self.stop()
            await running

    def close(self) -> None:
        """Let go of the journal, so that another process can take the mission up."""
        self.journal.close()
        self.library.close()

    def stop(self) -> None:
        self._order(lambda: self._work and not self._work.cancelling() and self._work.cancel())

    def wrap_up(self) -> None:
        """End research and write from what there is."""

        def wrap_up() -> None:
            self._is_wrapping_up = True
            if self._budget:
                self._budget.wrap_up()

        self._order(wrap_up)

    def steer(self, text: str) -> None:
        if line := self._as_stored(text):
            self._order(lambda: self.emit(ev.Steered(line)))

    def replan(self, remark: str) -> None:
        """Answer PlanProposed with a remark, or with answers to its questions, for a new plan."""

        def reopen() -> None:
            if self.state.plan == "proposed":
                self.emit(ev.PlanReopened(self._as_stored(remark)))

        self._order(reopen)

    def skip(self, step: int) -> None:
        def skip() -> None:
            if step in (open_.id for open_ in self.state.steps_with("pending", "running")):
                self.emit(ev.StepFinished(step, "skipped"))
                self.journal.notice(f"Skipped on request: {self.state.steps[step].step.question}")

        self._order(skip)

    def approve(self, steps: Sequence[Step]) -> None:
        """Answer PlanProposed with the steps to research."""

        def approve() -> None:
            if self.state.plan != "proposed":
                return
            proposed = {step.id: step for step in self.state.steps_with("pending")}
            for number in proposed.keys() - {step.id for step in steps}:
                self.emit(ev.StepFinished(number, "dropped"))
            for step in steps:
                if step != proposed.get(step.id):
                    needs = tuple(n for n in step.needs if n < step.id and n in self.state.steps)
                    self.emit(
                        ev.StepPlanned(
                            replace(step, question=self._as_stored(step.question), needs=needs)
                        )
                    )
            self.emit(ev.PlanSettled())

        self._order(approve)

    def approve_table(self, rows: Sequence[Row], columns: Sequence[Column]) -> None:
        """Answer a table's PlanProposed with the rows and columns to research."""
        if not (rows and columns):
            raise UsageError("A table needs a row and a column.")
        check_table([row.name for row in rows], list(map(str, columns)))

        def approve() -> None:
            table, stored = self.state.table, self._as_stored
            if self.state.plan != "proposed" or not table.plan:
                return
            kept = (replace(c, name=stored(c.name), question=stored(c.question)) for c in columns)
            self.emit(ev.TablePlanned(replace(table.plan, columns=tuple(kept))))
            named = tuple(replace(row, name=stored(row.name)) for row in rows)
            self.emit(ev.RowsListed(named, coverage=table.coverage))
            self.emit(ev.PlanSettled())

        self._order(approve)

    def _as_stored(self, typed: str) -> str:
        return self.settings.redact(self._secrets.hide(" ".join(clean(typed).split())))

    def _order(self, order: Callable[[], object]) -> None:
        self._orders.append(order)
        if self._work and not self._work.done():
            with suppress(RuntimeError):  # its loop has closed just now
                self._work.get_loop().call_soon_threadsafe(self._obey)

    def _obey(self) -> None:
        while self._orders and self._work and not self._work.done():
            self._orders.popleft()()

    def _look_for_stop_request(self) -> None:
        if self.journal.folder.stop_request.exists():
            self.stop()
        elif self._work and not self._work.done():
            self._work.get_loop().call_later(0.2, self._look_for_stop_request)

    async def _work_in_turn(self) -> None:
        # Loaded only now, so that the mission is stored and shown before its libraries load.
        from scout_agent.workflows.conduct import conduct

        await self._place.wait(lambda reason: self.emit(ev.Waiting("the thread", reason, 0)))
        await placing.catch_up(self.journal, self.library)
        opening.tell_what_is_used(self.journal, self.settings)
        self._budget = Budget(self.state.request)
        if self._is_wrapping_up:
            self._budget.wrap_up()
        await conduct(self.journal, self.settings, self.library, self._budget, self._secrets)

    async def _run_to_its_end(self) -> None:
        self._work = asyncio.create_task(self._work_in_turn())
        self._obey()
        self._look_for_stop_request()
        try:
            await self._work
        except asyncio.CancelledError:
            await self._end("stopped")
            if (task := asyncio.current_task()) and task.cancelling():
                raise
        except Exception as raised:  # noqa: BLE001 - a bug is raised again once the ending is stored
            error = _first(raised)
            known = isinstance(error, ScoutError)
            await self._end(
                "failed", str(error) if known else f"A bug in Scout: {type(error).__name__}."
            )
            if isinstance(error, UsageError) or not known:
                raise error from error.__cause__
        else:
            causes = [notice.text for notice in self.state.notices if notice.changes_answer]
            missing = " ".join(causes)
            await self._end("partial" if missing else "done", missing)

    async def _end(self, status: ev.Ending, reason: str = "") -> None:
        memory = self.library.memory
        for warning in filter(None, [*memory.take_warnings(), self.journal.failure]):
            self.emit(ev.Noticed(str(warning)))
        self.emit(ev.MissionEnded(status, self.settings.redact(reason)))
        self._place.stop_renewing()
        remembering = in_thread(self._hand_on)
        with suppress(TimeoutError):
            try:
                await asyncio.wait_for(
                    remembering, SECONDS_TO_REMEMBER_A_STOP if status == "stopped" else None
                )
            except StorageError as error:
                memory.warn(str(error))

    def _hand_on(self) -> None:
        """The thread's next turn may begin once this one can be seen, here and in MongoDB."""
        memory = self.library.memory
        try:
            memory.remember(self.state, self.journal.events)
        finally:
            self._place.leave()
        if memory.record_state(self.id).is_forgotten:
            memory.warn("Its thread was forgotten meanwhile, so this turn is not kept.")
            folders.erase(self.journal.folder, memory)


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
