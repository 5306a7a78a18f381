"""Ways for a test to run Scout: in its own process, or as a user would."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from scout_agent.journal.request import MissionRequest
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from tests.rig.pages import GOAL

SCOUT = [sys.executable, "-m", "scout_tui"]


def start(goal=GOAL, **options):
    return Mission.start(MissionRequest(goal, **options), Settings.load())


async def finish(mission, react=lambda event, mission: None):
    async for event in mission.events():
        react(event, mission)
    return mission


async def run(goal=GOAL, **options):
    return await finish(start(goal, **options))


async def resume(mission):
    return await finish(Mission.resume(mission.id, Settings.load()))


def of(mission, kind):
    return [event for event in mission.journal.events if isinstance(event, kind)]


def said(mission):
    return " ".join(claim.text for claim in mission.state.report.claims)


def assert_backed(state, folder):
    """Every citation opens onto words that stand, at their offsets, in a stored source."""
    for claim in state.report.claims:
        assert claim.verdict == "supported" and claim.citations, claim
        for citation in claim.citations:
            assert state.report.sources[citation.n - 1].id == citation.source
            for quote in citation.quotes:
                assert folder.source_text(quote.source)[quote.start : quote.end] == quote.text


def scout(*arguments, **options):
    return subprocess.run(
        [*SCOUT, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )


def launch(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*SCOUT, *arguments], start_new_session=True, **pipes)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def processes_in(group):
    """The living processes of a process group, each with its command line."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            status, _, its_group = (folder / "stat").read_text().rpartition(")")[2].split()[:3]
            if its_group == str(group) and status != "Z":
                found[int(folder.name)] = (folder / "cmdline").read_text()
    return found
