"""What surrounds a mission's work: how it is begun, controlled, followed and ended."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from typing import Self

from scout_agent.errors import ScoutError, StorageError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.plan import Step
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Column, Row
from scout_agent.library import Library
from scout_agent.pacing import in_thread
from scout_agent.settings import Settings
from scout_agent.sources.access import Secrets
from scout_agent.text.cleaning import clean
from scout_agent.workflows import validation
from scout_agent.workflows.stages.budget import Budget
from scout_agent.workflows.table.request import check_table

SECONDS_TO_REMEMBER_A_STOP = 0.15  # the library catches up from the journal if this is too short


class Mission:
    """The controls are safe to call from any thread, before the mission runs as well."""

    def __init__(self, journal: Journal, settings: Settings, library: Library) -> None:
        self.journal, self.settings, self.library = journal, settings, library
        self.state, self.emit = journal.state, journal.emit
        self.id = journal.folder.path.name
        self._orders: deque[Callable[[], object]] = deque()
        self._work: asyncio.Task[None] | None = None
        self._secrets = Secrets()

    @classmethod
    def start(cls, request: MissionRequest, settings: Settings) -> Self:
        request = validation.checked(request, settings)
        secrets = Secrets(chain([request.goal], *request.rows))
        request = _without_secrets(request, lambda text: settings.redact(secrets.hide(text)))
        library = Library(settings)
        mission = cls(Journal(library.new_folder()), settings, library)
        mission._secrets = secrets
        started = ev.MissionStarted(
            mission.id,
            request,
            datetime.now(UTC).isoformat(timespec="milliseconds"),
            settings.model_name if request.use_model else "",
            " + ".join(_searched(request, settings)),
            library.memory.name if request.use_memory else "off",
            settings.preset.currency if settings.currency is None else settings.currency,
            is_private=bool(request.docs or request.sources or request.rows_file),
        )
        mission.emit(started)
        return mission

    @classmethod
    def resume(cls, id: str, settings: Settings) -> Self:
        """A mission that is done stays as it is."""
        library = Library(settings)
        stored, _ = library.load(id)
        if stored.status != "done":
            validation.require_services(stored.request, settings)
        mission = cls(Journal(library.folder(stored.id)), settings, library)
        if mission.state.status != "done" and mission.state.events > 1:
            mission.emit(ev.MissionResumed(settings.model_name if stored.request.use_model else ""))
        return mission

    @classmethod
    def ask(cls, id: str, text: str, settings: Settings, use_model: bool = True) -> Self:
        """The next turn in that mission's thread: a question, or a change to the report."""
        return cls.start(_turn(id, text, settings, use_model), settings)

    @classmethod
    def challenge(cls, id: str, statement: str, settings: Settings, use_model: bool = True) -> Self:
        """A turn that looks for evidence against one statement of the report."""
        request = _turn(id, f"Look for evidence against: “{statement}”", settings, use_model)
        return cls.start(replace(request, is_challenge=True), settings)

    @classmethod
    def restore(cls, id: str, settings: Settings) -> Self:
        """A turn that makes that mission's report the thread's latest version again."""
        with closing(Library(settings)) as library:
            version, first = library.load(id)[0], library.thread(id)[0]
        if not version.is_version:
            raise UsageError(f"Mission {version.id} gave no version of the report.")
        request = replace(_following(version, first.id), kind="restore", use_model=False)
        return cls.start(replace(request, goal=f"Go back to version {version.id}"), settings)

    @classmethod
    def refresh(cls, id: str, settings: Settings, use_model: bool = True) -> Self:
        """Against the thread's latest version, so that a change is reported only once."""
        with closing(Library(settings)) as library:
            first = library.load(library.thread(id)[0].id)[0]
            parent = library.load(library.latest_version(id))[0]
        if not parent.report:
            hint = f'Finish it with "scout resume {parent.id}".'
            raise UsageError("That mission has no report to compare with.", hint)
        use_model = use_model and first.request.use_model
        request = replace(_following(first, first.id), parent=parent.id, kind="refresh")
        return cls.start(replace(request, use_model=use_model), settings)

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
        self._order(lambda: self._budget.wrap_up())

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

    async def _run_to_its_end(self) -> None:
        # Loaded only now, so that the mission is stored and shown before its libraries load.
        from scout_agent.workflows.conduct import conduct

        self._budget = Budget(self.state.request)
        self._work = asyncio.create_task(
            conduct(self.journal, self.settings, self.library, self._budget, self._secrets)
        )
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
        remembering = in_thread(memory.remember, self.state, self.journal.events)
        with suppress(TimeoutError):
            try:
                await asyncio.wait_for(
                    remembering, SECONDS_TO_REMEMBER_A_STOP if status == "stopped" else None
                )
            except StorageError as error:
                memory.warn(str(error))


def _turn(id: str, text: str, settings: Settings, use_model: bool) -> MissionRequest:
    with closing(Library(settings)) as library:
        thread = library.thread(id)
        turns = (library.load(summary.id)[0] for summary in reversed(thread))
        parent = next((turn for turn in turns if turn.report), None) or library.load(id)[0]
        first = library.load(thread[0].id)[0].request
    if first.docs and not first.use_model:  # those documents were kept from the model
        use_model = False
    request = _following(parent, thread[0].id)
    return replace(request, goal=text, kind="ask", words=None, use_model=use_model)


def _following(parent: AgentState, thread: str) -> MissionRequest:
    request = replace(
        parent.request, parent=parent.id, thread=thread, review_plan=False, is_challenge=False
    )
    # A table's rows and columns are taken over from its latest version.
    follows_table = parent.is_table or request.follows_table
    return replace(request, follows_table=follows_table, columns=(), rows=(), header=())


def _without_secrets(request: MissionRequest, hide: Callable[[str], str]) -> MissionRequest:
    rows = tuple(tuple(map(hide, row)) for row in request.rows)
    columns, header = tuple(map(hide, request.columns)), tuple(map(hide, request.header))
    return replace(request, goal=hide(request.goal), rows=rows, columns=columns, header=header)


def _searched(request: MissionRequest, settings: Settings) -> Iterator[str]:
    if request.docs:
        yield "documents"
    if request.uses_web:
        yield settings.search
    if request.papers:
        yield "papers"


def _first(error: Exception) -> Exception:
    return _first(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
