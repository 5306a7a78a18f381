"""One seeded mission among servers that fail at random, with a stop or a kill thrown in."""

import gzip
import json
import os
import random
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from scout_agent.checking.drafts import NOT_JUDGED
from scout_agent.journal.files import MissionFolder
from scout_agent.settings import EMPTY_MEANS_OFF
from tests.rig.model import ScriptedModel, refusal, stall, stream
from tests.rig.mongo import Mongod
from tests.rig.pages import GOAL
from tests.rig.running import SCOUT, assert_backed, processes_in, wait_until
from tests.rig.web import Web

BLOWS = [None, "stop", "kill", "worker", "mongod"]
WORKFLOWS = ["run", "ask", "refresh", "table"]  # as many as shares no factor with the blows
CUT_GZIP = gzip.compress(b"<p>Tidal power costs \xc2\xa39 in the Skerrin Isles.</p>" * 40)[:-12]


def drip(seen, exchange):
    exchange.begin()
    for _ in range(200):
        exchange.wfile.write(b"a")
        exchange.pause(0.1)


MODEL_FAULTS = [
    refusal(429, "slow down", "rate_limit_exceeded_error", {"Retry-After": "0.2"}),
    refusal(500, "oops", "internal_server_error"),
    refusal(503, "busy", "rate_limit_exceeded_error", {"Retry-After": "0.1"}),
    stall,
    stream({"content": '{"steps": [{"quest'}, finish=None),
    stream({"content": '{"steps": 7, "facts": [[]], "score": "high", "edits": {]'}),
    stream({"content": "Tidal power costs £9 [n1]. It is \x1b[31mfree [n77]. See http://made.up."}),
    stream({"tool_calls": [{"function": {"name": "save_note", "arguments": '{"passages": [1'}}]}),
    stream({"reasoning_content": "hm"}, finish="length"),
    stream({"content": "Sources say: tidal power is cut sh"}, finish="length"),
    stream({"content": '{"sound": [1, 2, 3, 4]}'}),
    stream({"content": "All of it looks fine to me."}),
    refusal(400, "this request is refused"),
    lambda body, exchange: exchange.send("data: {junk\n\n", kind="text/event-stream"),
]
WEB_FAULTS = [
    lambda seen, exchange: exchange.send("Busy", 429, headers={"Retry-After": "0.2"}),
    lambda seen, exchange: exchange.send("Oops", 502),
    lambda seen, exchange: exchange.pause(30),
    lambda seen, exchange: exchange.send({"results": [{"url": 5}, None, {"url": "http://[x"}]}),
    lambda seen, exchange: exchange.send(b"\x00\xff{" * 99, kind="application/pdf"),
    lambda seen, exchange: exchange.begin(headers={"Content-Length": "999"}),
    lambda seen, exchange: exchange.send("", 302, headers={"Location": "/loop"}),
    lambda seen, exchange: exchange.send(CUT_GZIP, headers={"Content-Encoding": "gzip"}),
    drip,
]


def unreliable(server, dice, faults, rate):
    sound = server.answer

    def answer(seen, exchange):
        if seen.path == "/loop":
            return exchange.send("", 302, headers={"Location": "/loop"})
        return (dice.choice(faults) if dice.random() < rate else sound)(seen, exchange)

    server.answer = answer


def survive(seed):
    """Returns the blow and the mission's last status."""
    dice = random.Random(seed)
    blow, workflow = BLOWS[seed % len(BLOWS)], WORKFLOWS[seed % len(WORKFLOWS)]
    with ExitStack() as stack:
        web, model = stack.enter_context(Web()), stack.enter_context(ScriptedModel())
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        env = dict.fromkeys(EMPTY_MEANS_OFF, "") | {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "SCOUT_HOME": str(home),
            "SCOUT_BASE_URL": model.url,
            "SCOUT_SEARCH": dice.choice(["searxng", "tavily"]),
            "SCOUT_SEARCH_URL": web.url,
            "SCOUT_ALLOW_HOSTS": "127.0.0.0/8",
            "SCOUT_BROWSER": "off",
            "SCOUT_CHUNK_TIMEOUT": "1",
            "SCOUT_TOOL_TIMEOUT": "2",
        }
        command = _command(workflow, dice, env)
        model.requests.clear()
        unreliable(web, dice, WEB_FAULTS, dice.choice([0.1, 0.3, 0.7]))
        unreliable(model, dice, MODEL_FAULTS, dice.choice([0.05, 0.2, 0.5]))
        database = stack.enter_context(Mongod(tempfile.mkdtemp())) if blow == "mongod" else None
        env |= {"MONGODB_URI": database.uri()} if database else {}
        moment = dice.randint(1, 14)

        def strike(process):
            wait_until(lambda: len(model.requests) >= moment or process.poll() is not None)
            time.sleep(dice.random() / 10)
            workers = [
                pid for pid, line in processes_in(process.pid).items() if "spawn_main" in line
            ]
            with suppress(ProcessLookupError):
                if blow in ("stop", "kill"):
                    process.send_signal(signal.SIGINT if blow == "stop" else signal.SIGKILL)
                elif blow == "worker" and workers:
                    os.kill(dice.choice(workers), signal.SIGKILL)
                elif database:
                    database.kill()

        state = _run(command, env, strike)
        if state.status in ("stopped", "interrupted") or _is_refused_at_once(state):
            assert blow in ("stop", "kill") or state.status == "failed"
            earlier, state = state, _run(["resume", "last"], env, lambda process: None)
            assert earlier.notes.items() <= state.notes.items(), "a note was lost"
        assert state.status in ("done", "partial", "failed"), state.status
        return blow, state.status


def _is_refused_at_once(state):
    """A model's first answer of HTTP 400 is taken for a wrong setting, to be mended and resumed."""
    return state.status == "failed" and "this request is refused. Check the model" in state.reason


def _command(workflow, dice, env):
    """A workflow that goes on from a mission is given a sound one first."""
    if workflow == "run":
        return ["run", GOAL, "--depth", dice.choice(["quick", "standard", "deep"])]
    if workflow == "table":
        return ["table", "Tidal arrays in the Skerrin Isles"]
    assert _run(["run", GOAL, "--depth", "quick"], env, lambda process: None).status == "done"
    return (
        ["ask", "last", "What did offshore wind cost?"]
        if workflow == "ask"
        else ["refresh", "last"]
    )


def assert_nothing_lost(state):
    assert not state.report.missing and not any(n.changes_answer for n in state.notices)
    assert not state.steps_with("pending", "running")
    assert all(step.origin == "critic" for step in state.steps_with("failed"))
    assert not any(state.table.open_columns(row) for row in state.table.rows)
    assert not any(cell.awaits_judge for cell in state.table.cells.values())
    assert not (state.draft_ending and state.draft_ending.failure)
    assert NOT_JUDGED not in [gone.reason for gone in state.report.removed]


def _run(arguments, env, strike):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    home = Path(env["SCOUT_HOME"])
    with subprocess.Popen(
        [*SCOUT, *arguments, "--json"], env=env, cwd=home, start_new_session=True, **pipes
    ) as process:
        try:
            strike(process)
            out, errors = process.communicate(timeout=110)
        finally:
            process.kill()
    assert "Traceback" not in errors and "\x1b" not in errors + out, errors
    wait_until(lambda: not processes_in(process.pid), 10)
    folder = max(map(MissionFolder, home.glob("missions/*")), key=lambda f: f.load()[0].started)
    state, _ = folder.load()
    expected = {"done": 0, "failed": 1, "partial": 3, "stopped": 130}.get(state.status)
    if _is_refused_at_once(state):
        expected = 2
    assert process.returncode in (expected, -signal.SIGKILL, -signal.SIGINT, 130), errors
    if state.report:
        assert_backed(state, folder)
        assert "£9" not in str(state.report.blocks) and "made.up" not in str(state.report.blocks)
    if state.status == "done":
        assert_nothing_lost(state)
    if process.returncode in (0, 1, 3):
        data = json.loads(out)
        assert data["markdown"] or (data["reason"] and data["reason"] in errors)
        assert state.report or state.inherited or not state.notes, "there were notes and no report"
    return state
