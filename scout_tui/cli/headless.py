"""Runs a mission without the app, and delivers what it comes to."""

import asyncio
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import typer

from scout_agent.errors import Exit, ScoutError, UsageError
from scout_agent.export.data import to_data
from scout_agent.export.files import check_format, check_target, export, format_of
from scout_agent.instructions import with_instructions, with_project_sources
from scout_agent.journal.events import to_json
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.library import Library
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from scout_tui.cli import output
from scout_tui.cli.progress import Progress
from scout_tui.cli.stop import resume_note

EXITS = {"done": Exit.DONE, "partial": Exit.PARTIAL, "stopped": Exit.INTERRUPTED}


@dataclass
class Delivery:
    file: Path | None
    citations: str
    title: str
    as_json: bool
    events: bool
    verbose: bool
    detach: bool = False

    def start(self, request: MissionRequest) -> None:
        settings = output.load_settings()
        self._check(with_project_sources(with_instructions(request, settings))[0].inputs)
        self._run(Mission.start(request, settings))

    def go_on(
        self, id: str, begin: Callable[[str, Settings], Mission], docs: Sequence[str] = ()
    ) -> None:
        """From a stored mission. The output must spare its thread's documents, and `docs`."""
        settings, inputs = output.load_settings(), list(docs)
        if self.file:
            with closing(Library(settings)) as library:
                inputs += library.inputs(id)
        self._check(inputs)
        self._run(begin(id, settings))

    def _run(self, mission: Mission) -> None:
        if self.file and mission.state.status != "done":
            # For "scout stop", which may be given in another folder.
            command = shlex.join(["scout", *self._resuming(mission.id, self.file.absolute())])
            mission.journal.write(resume_note(mission.journal.folder.path), command)
        if self.detach and mission.state.status != "done":
            self._hand_over(mission)
            return
        with Progress(self.verbose, len(mission.journal.events)) as progress:
            asyncio.run(self._follow(mission, progress))
        state = mission.state
        for warning in mission.library.memory.take_warnings():
            output.say(warning)
        self._deliver(mission)
        if state.status != "done":
            output.say(
                f"error: {state.reason}" if state.status == "failed" else state.reason or "Stopped."
            )
        if _can_go_on(state) and not mission.journal.failure:
            advice = "Go" if state.status == "stopped" else "Mend any cause named above, then go"
            command = shlex.join(["scout", *self._resuming(mission.id, self.file)])
            output.say(f"Nothing is lost. {advice} on with: {command}")
        raise typer.Exit(EXITS.get(state.status, Exit.NO_REPORT))

    def _resuming(self, id: str, file: Path | None) -> list[str]:
        flags = {"-o": str(file or ""), "--citations": self.citations, "--title": self.title}
        return ["resume", id, *(word for flag in flags.items() if flag[1] for word in flag)]

    def _check(self, inputs: Sequence[str]) -> None:
        """Before the mission is paid for."""
        if self.as_json and self.events:
            raise UsageError("--json and --events both want stdout.", "Choose one.")
        if self.file:
            check_format(format_of(self.file), self.citations)
            check_target(self.file, inputs)
        elif self.citations or self.title:
            raise UsageError("--citations and --title shape a file.", "Name one with -o.")

    async def _follow(self, mission: Mission, progress: Progress) -> None:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: mission.stop())
        if sys.platform != "win32":
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # a dropped connection ends no paid run
        async for event in mission.events():
            # Nor does a terminal or a pipe that has gone away.
            with suppress(OSError):
                progress.show(event)
            with suppress(OSError):
                if self.events:
                    output.print_line(to_json(event))
            if mission.state.plan == "proposed":  # begun in the app; here nobody can review it
                mission.approve(mission.state.steps_with("pending"))

    def _deliver(self, mission: Mission) -> None:
        state = mission.state
        report = state.report if state.status != "stopped" else None
        if self.as_json:
            output.print_json(to_data(state))
        elif report and not (self.file or self.events):
            output.print_report(report)
        if self.file and report:
            format = format_of(self.file)
            try:
                export(state, format, self.file, citations=self.citations, title=self.title)
            except ScoutError:
                if not (self.as_json or self.events):
                    output.print_report(report)
                raise

    def _hand_over(self, mission: Mission) -> None:
        mission.close()
        if failure := mission.journal.failure:
            raise failure
        child = subprocess.Popen(
            # -P: the working folder's own modules must not stand in for Scout's.
            [sys.executable, "-P", "-m", "scout_tui", *self._resuming(mission.id, self.file)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        while child.poll() is None and not mission.journal.folder.is_running():
            time.sleep(0.02)
        if child.returncode:
            raise ScoutError(
                "The background run ended at once.", f'See why with "scout resume {mission.id}".'
            )
        if self.as_json:
            output.print_json(to_data(mission.state))
        else:
            output.print_line(mission.id)
        output.say(f"Running in the background. Follow it with: scout watch {mission.id}")


def _can_go_on(state: AgentState) -> bool:
    if state.status == "failed":
        return bool(state.notes)
    return state.status != "done"
