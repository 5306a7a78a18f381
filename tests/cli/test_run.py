import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import scout_agent
from scout_agent.errors import UsageError
from tests.rig.model import refusal, stall, stream
from tests.rig.pages import GOAL
from tests.rig.running import SCOUT, finish, launch, processes_in, scout, start, wait_until

ROOT = Path(__file__).parents[2]


def statuses():
    return [mission["status"] for mission in json.loads(scout("history", "--json").stdout)]


def test_the_readmes_first_mission_needs_no_key_and_no_network():
    done = scout("run", "How does Scout check a sentence?", "--docs", ROOT / "docs", "--no-model")
    assert done.returncode == 0 and done.stdout.startswith("# Digest of quotes")
    assert str(ROOT) not in done.stdout and "\x1b" not in done.stderr


def test_stdout_is_the_report_and_nothing_else(web, model):
    plan = json.dumps({"steps": [{"question": GOAL, "queries": ["tidal auction price"]}]})
    model.next("planner", stream({"reasoning_content": "Weighing it up.\n"}, {"content": plan}))
    done = scout("run", "-", "--verbose", input=f"\ufeff{GOAL}\r\n")
    assert done.returncode == 0 and done.stdout.startswith("# What the sources say\n")
    assert all(word in done.stderr for word in ("Research", "search", "note", "Weighing it up"))
    again = scout("resume", "last", "-o", "r.md")
    assert (again.returncode, again.stdout, Path("r.md").read_text("utf-8")) == (0, "", done.stdout)


def test_json_has_the_documented_keys(web, model):
    data = json.loads(scout("run", GOAL, "--json").stdout)
    assert (data["goal"], data["status"], data["mode"], data["score"]) == (GOAL, "done", "model", 8)
    assert {"n", "url", "title"} <= set(data["sources"][0])
    assert {"text", "verdict", "score", "evidence"} <= set(data["claims"][0])
    assert {"url", "quote"} <= set(data["claims"][0]["evidence"][0])
    assert data["usage"]["model_calls"] == len(model.requests)
    assert json.loads(scout("show", data["id"][:6], "--json").stdout) == data


def test_events_are_the_journals_lines(web, home):
    done = scout("run", GOAL, "--no-model", "--events")
    assert done.stdout == next(home.glob("missions/*/journal.jsonl")).read_text("utf-8")


def test_exit_codes(web, model, monkeypatch):
    assert scout("run", "zebra quokka", "--no-model").returncode == 1
    model.next("writer", refusal(402, "pay", "insufficient_quota_error"))
    partial = scout("run", GOAL)
    assert (
        partial.returncode == 3
        and "Partial report" in partial.stdout
        and "scout resume" in partial.stderr
    )
    model.always["*"] = refusal(403, "no", "invalid_api_key_error")
    refused = scout("run", GOAL)
    assert (refused.returncode, refused.stdout) == (2, "") and "Traceback" not in refused.stderr
    monkeypatch.delenv("SCOUT_BASE_URL")
    keyless = scout("run", GOAL)
    assert (
        keyless.returncode == 2
        and "SARVAM_API_KEY" in keyless.stderr
        and "--no-model" in keyless.stderr
    )


def test_a_report_gives_each_cause_once(web, model):
    model.always["*"] = refusal(402, "pay up", "insufficient_quota_error")
    done = scout("run", GOAL)
    assert done.returncode == 3 and done.stdout.count("pay up") == 1


def test_an_unwritable_output_is_refused_before_paying(web, model):
    assert scout("run", GOAL, "-o", "no/such/r.md").returncode == 2 and not model.requests


@pytest.mark.parametrize(
    ("send", "code", "status"),
    [
        (lambda p: os.killpg(p.pid, signal.SIGINT), 130, "stopped"),
        (lambda p: p.kill(), -9, "interrupted"),
    ],
)
def test_ctrl_c_and_kill_keep_the_notes_and_leave_no_process(web, model, send, code, status):
    model.next("writer", stall)
    with launch("run", GOAL, "-o", "my report.md") as process:
        wait_until(lambda: model.bodies("writer"))
        send(process)
        _, errors = process.communicate(timeout=10)
    assert process.returncode == code and "Traceback" not in errors
    assert bool(re.search(r"scout resume \w+ -o 'my report.md'", errors)) == (code == 130)
    wait_until(lambda: not processes_in(process.pid), 10)
    assert statuses() == [status]
    model.requests.clear()
    assert scout("resume", "last").returncode == 0
    assert not model.bodies("executor")


async def test_a_plan_left_under_review_goes_on_without_the_app(web, model):
    await finish(start(review_plan=True), lambda _, m: m.state.plan == "proposed" and m.stop())
    assert scout("resume", "last", timeout=60).returncode == 0


def test_a_dropped_connection_does_not_end_the_mission(web, model):
    model.first_token = 0.3
    with launch("run", GOAL) as process:
        wait_until(lambda: model.bodies("planner"))
        process.stdout.close(), process.stderr.close()
        os.killpg(process.pid, signal.SIGHUP)
    assert statuses() == ["done"]


def test_detach_returns_the_id_of_a_running_mission(web, model):
    model.first_token = 0.5
    done = scout("run", GOAL, "--detach", "-o", "r.md")
    assert json.loads(scout("show", done.stdout.strip(), "--json").stdout)["status"] == "running"
    wait_until(Path("r.md").exists)
    assert statuses() == ["done"]


def test_a_detached_mission_can_be_stopped(web, model):
    model.next("writer", stall)
    scout("run", GOAL, "--detach")
    wait_until(lambda: model.bodies("writer"))
    assert scout("stop", "last").returncode == 0 and statuses() == ["stopped"]
    assert scout("resume", "last").returncode == 0


def test_the_output_file_gets_its_own_format_and_spares_the_documents():
    Path("notes").mkdir()
    page = Path("notes/plan (final) [v2] #1.md")
    page.write_text(text := "Logs are kept for ninety days on the archive server.")
    ask = ("run", "How long are logs kept?", "--docs", "notes", "--no-model", "-o")
    assert [scout(*ask, name).returncode for name in (page, "r.odt")] == [2, 2]
    assert scout(*ask, "r.html").returncode == 0
    for command in (["resume", "last"], ["ask", "last", "Where?"], ["refresh", "last"]):
        refused = scout(*command, "-o", page)
        assert refused.returncode == 2 and "one of the documents" in refused.stderr
    assert page.read_text() == text and len(statuses()) == 1
    assert Path("r.html").read_text("utf-8").lower().startswith("<!doctype html")
    scout(*ask, "r.md")
    (claim,) = json.loads(scout("verify", "r.md", "--no-model", "--json").stdout)["claims"]
    assert claim["verdict"] == "matched"


async def test_research_works_inside_a_running_loop_and_names_a_wrong_option():
    Path("a.md").write_text("Logs are kept for ninety days on the archive server.")
    assert "ninety" in scout_agent.research("logs kept", docs="a.md", use_model=False)["markdown"]
    with pytest.raises(UsageError, match="no option deep"):
        scout_agent.research("logs", deep=True)


def test_eight_scouts_on_one_home_lose_nothing(web):
    processes = [launch("run", f"tidal price {n}", "--no-model") for n in "abcdefgh"]
    assert [process.communicate()[0][:1] for process in processes] == ["#"] * 8
    assert statuses() == ["done"] * 8


def test_progress_on_a_terminal_shows_markup_literally(web):
    import pty

    web.page("/array").title = "[/b] Maren"
    ours, theirs = pty.openpty()
    command = [*SCOUT, "run", "[bold]Maren Sound [/x]", "--no-model"]
    with subprocess.Popen(
        command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    ) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError), os.fdopen(ours, "rb", 0) as terminal:
            while True:
                shown += terminal.read(4096)
    assert process.returncode == 0 and b"\x1b[" in shown
    assert shown.count(b"[bold]Maren Sound [/x]") >= 3 and b"[/b] Maren" in shown


def test_doctor_says_what_to_fix(web, model):
    assert scout("doctor").returncode == 0
    model.always["*"] = refusal(401, "no")
    web.routes["/search"] = lambda seen, exchange: exchange.send("No", 403)
    done = scout("doctor")
    assert (
        done.returncode == 2 and "SCOUT_API_KEY" in done.stdout and "search.formats" in done.stdout
    )


def test_the_python_calls_work_from_a_plain_script(web, model):
    Path("script.py").write_text(
        "import asyncio, scout_agent, sys\n"
        f"print(scout_agent.research({GOAL!r}, depth='quick')['status'])\n"
        "async def main():\n"
        f"    print([type(e).__name__ async for e in scout_agent.events({GOAL!r})][-1])\n"
        "asyncio.run(main())\n"
        "print('textual' in sys.modules or 'scout_tui' in sys.modules)\n"
    )
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["done", "MissionEnded", "False"], "")


def test_help_and_headless_runs_load_only_what_they_need(web):
    def loaded(*arguments):
        return scout(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    assert "typer" in loaded("--help") and "pydantic" not in loaded("--help")
    assert " textual" not in loaded("run", GOAL, "--no-model")
