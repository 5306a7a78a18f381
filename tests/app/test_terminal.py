"""The app as a process: on a real terminal, in tmux, and when the terminal goes away."""

import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest

from scout_agent.library import Library
from tests.app.driving import PATIENCE, SCOUT, Terminal
from tests.app.stories import small, store
from tests.rig.model import stall

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
PROMPT, QUIT, F3, F4 = "What do you want", "\x11", "\x1bOR", "\x1bOS"


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def last_mission(settings):
    with closing(Library(settings)) as library:
        return library.load("last")[0]


def test_without_a_terminal_it_prints_help_and_loads_no_textual():
    bare = subprocess.run([SCOUT[0], "-Ximporttime", *SCOUT[1:]], capture_output=True, text=True)
    assert (bare.returncode, bare.stdout) == (2, "")
    assert "Usage: scout" in bare.stderr
    assert "textual" not in bare.stderr
    demo = subprocess.run([*SCOUT, "demo"], capture_output=True, text=True)
    assert (demo.returncode, "needs a terminal" in demo.stderr) == (2, True)


def test_an_unknown_id_is_a_plain_error():
    with Terminal(*SCOUT, "open", "4f2a") as terminal:
        terminal.expect("scout: error: There is no mission '4f2a'")
        assert terminal.wait() == 2


def test_the_demo_needs_no_key_and_an_idle_screen_writes_nothing():
    with Terminal(*SCOUT, "demo", NO_COLOR="1") as terminal:
        terminal.expect("made-up web")
        terminal.send("r")
        terminal.expect("claims supported")
        eventually(lambda: terminal.listen(1.6) == b"")


@pytest.mark.parametrize("signalled", [True, False], ids=["hang-up", "dead terminal"])
def test_the_mission_finishes_when_the_terminal_goes_away(settings, model, web, hold, signalled):
    gate = hold("planner")
    with Terminal(*SCOUT, controls=signalled) as terminal:
        terminal.expect(PROMPT)
        terminal.send("Is tidal power working?\t\t ")  # with a plan to review, which nobody will
        terminal.expect("● let me review")
        terminal.send("\r")
        terminal.expect("● Plan")
        eventually(lambda: model.bodies("planner"))
        terminal.hang_up()
        gate.set()
        assert terminal.wait() == 0
    state = last_mission(settings)
    assert (state.status, state.score) == ("done", 8)
    assert state.usage.model_calls == len(model.requests)
    assert not any("worker" in reason for reason in state.unreadable.values())


def test_quitting_during_a_stall_asks_once_and_leaves_a_stopped_mission(settings, model):
    model.always["planner"] = stall
    with Terminal(*SCOUT) as terminal:
        terminal.expect(PROMPT)
        terminal.send("Tides?\r")
        terminal.expect("● Plan")
        eventually(lambda: model.bodies("planner"))
        terminal.send(QUIT)
        terminal.expect("again stops the mission")
        terminal.send(QUIT)
        terminal.expect("scout resume")
        assert terminal.wait() == 0
    assert last_mission(settings).status == "stopped"


def test_a_crash_shows_no_locals_and_costs_no_mission(settings):
    crash = (
        "from scout_tui.widgets.flow import Flow; from scout_tui.cli import main\n"
        "def show(*_):\n  private = 'local-' + 'value'\n  raise KeyError('sk-secret-1')\n"
        "Flow.show = show; main()"
    )
    with Terminal(sys.executable, "-c", crash, SCOUT_API_KEY="sk-secret-1") as terminal:
        terminal.expect(PROMPT)
        terminal.send("Is tidal power working?\r")
        terminal.expect("KeyError: '***'")
        assert terminal.wait() == 1
        assert b"local-value" not in terminal.output
    assert last_mission(settings).status == "done"


def test_the_editor_and_the_pager_get_the_terminal_and_give_it_back(offline):
    store(offline, small("Tides?"))
    editor = """sh -c 'printf "From the\\\\r\\\\neditor" > "$0"'"""
    with Terminal(*SCOUT, "open", "last", PAGER="cat", EDITOR=editor) as terminal:
        terminal.expect("claims supported")
        terminal.send(F3)
        terminal.expect("# Tides?")
        terminal.expect("claims supported")
        terminal.send("\x0e")
        terminal.expect(PROMPT)
        terminal.send(F4)
        terminal.expect("From the")
        terminal.send("\x1b[200~ and\r\npasted\x1b[201~")
        terminal.expect("│ pasted")


@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_in_tmux_a_goal_can_have_two_lines_and_a_copy_arrives(offline, monkeypatch):
    def tmux(*words):
        command = ["tmux", "-u", "-f/dev/null", "-S", "socket", *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8").stdout

    def press(*keys, sees):
        tmux("send-keys", *keys)
        eventually(lambda: sees in tmux("capture-pane", "-p"))

    store(offline, small("Tides?"))
    monkeypatch.setenv("SSH_TTY", "/dev/pts/1")  # keeps it from this machine's own clipboard
    tmux("new-session", "-d", "-x80", "-y24", *SCOUT, "open", "last")
    try:
        press(sees="claims supported")
        press("y", sees="Copied to tmux's paste buffer")
        assert tmux("show-buffer").startswith("# Tides?")
        press("C-n", sees=PROMPT)
        press("one", "C-j", "two", sees="│ two")
        assert "│ one " in tmux("capture-pane", "-p")
    finally:
        tmux("kill-server")
