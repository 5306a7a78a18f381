"""Every screen as an SVG in snapshots/. Accept changes with `pytest --snapshot-update`."""

import pytest

from scout_agent.journal import events as ev
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.state import AgentState
from scout_agent.llm.discovery import LocalServer
from scout_agent.settings import Settings
from scout_tui.app import ScoutApp
from scout_tui.feeds import DEMO, Replay, Running, demo
from scout_tui.screens.review import PlanReview
from tests.app.driving import feed_of, send, settle
from tests.app.stories import (
    HOSTILE,
    audit,
    beginning,
    conversation,
    digest,
    figures,
    proposal,
    runbook,
    small,
    stock,
    store,
)

TINY, SMALL, MEDIUM, LARGE, HUGE = (60, 20), (80, 24), (100, 30), (140, 40), (200, 55)


def sizes(*sizes):
    return pytest.mark.parametrize("size", sizes, ids="{0[0]}x{0[1]}".format)


both_sizes = sizes(SMALL, LARGE)


def cases(names, **table):
    return pytest.mark.parametrize(names, table.values(), ids=table)


def paused(events):
    replay = Replay(DEMO, [*events, ev.MissionEnded("stopped")])
    replay.step(len(events) - 1)
    return replay


def demo_at(kind, occurrence=0):
    """The demo, paused just after an event of that kind."""
    replay = demo()
    replay.step([n for n, event in enumerate(replay.events) if isinstance(event, kind)][occurrence])
    return replay


@pytest.fixture
def looks(snap_compare, offline):
    def looks(opening=None, *keys, size=SMALL, settings=offline, first=None):
        async def drive(pilot):
            await settle(pilot)
            if first:
                first(pilot.app)
                await settle(pilot)
            # One at a time: how far a page scrolls depends on what was drawn between two keys.
            for key in " ".join(keys).split():
                send(pilot.app, [key])
                await settle(pilot)

        return snap_compare(ScoutApp(settings, opening), terminal_size=size, run_before=drive)

    return looks


@sizes(TINY, SMALL, LARGE)
def test_launch(looks, offline, size):
    stock(offline)
    assert looks(size=size)


@both_sizes
def test_launch_unfolded(looks, size):
    assert looks(None, "shift+tab shift+tab space tab right right tab 9 0 0", size=size)


@sizes(TINY, SMALL, LARGE)
def test_mission(looks, size):
    assert looks(demo_at(ev.StepFinished, 2), size=size)


@both_sizes
def test_opening_streams_under_a_notice(looks, size):
    text = "# Pumps\n\nKeep it [n1]. It gives {= 8 / 5} units [n1]."
    text += "\n\n```sh [n2]\npump --defrost\n```\nIt [kn"
    notice = ev.Noticed("https://pumps.example/manual could not be read.", changes_answer=True)
    events = [
        *beginning("Is my pump enough?"),
        notice,
        ev.PhaseEntered("write"),
        ev.Drafted(text),
    ]
    assert looks(paused(events), size=size)


@sizes(TINY, SMALL, LARGE, HUGE)
def test_report(looks, size):
    assert looks(feed_of(DEMO), size=size)


@sizes(TINY, SMALL, LARGE)
def test_popover(looks, size):
    assert looks(feed_of(DEMO), "n n", size=size)


@cases("keys", page="", table="n", reasoning="n n", code="n n n n n")
def test_runbook(looks, offline, keys):
    assert looks(feed_of(runbook(offline)), keys)


@both_sizes
@cases("keys", query="n", calculation="n n", wide_table="pagedown l")
def test_figures(looks, offline, keys, size):
    assert looks(feed_of(figures(offline)), keys, size=size)


@both_sizes
def test_digest(looks, offline, size):
    assert looks(feed_of(digest(offline)), size=size)


@both_sizes
@cases("keys", compared="d", earlier="left_square_bracket")
def test_thread(looks, offline, keys, size):
    assert looks(feed_of(conversation(offline)[0]), keys, size=size)


@both_sizes
def test_running_turn(looks, offline, size):
    def ask(app):
        turn = Running(MissionFolder(first.path.with_name("turn")))
        turn.events += beginning("What does it cost to run?", 1, kind="ask", parent=first.path.name)
        app.show(turn)

    first = runbook(offline)
    assert looks(feed_of(first), size=size, first=ask)


@both_sizes
def test_audit(looks, monkeypatch, size):
    async def verify(*_):
        return audit()

    monkeypatch.setattr("scout_agent.workflows.verify.verify", verify)
    assert looks(None, "f8", "r . m d enter", "f f", size=size)


@both_sizes
@cases("keys", all="down", search="slash d e f r o s t")
def test_history(looks, offline, keys, size):
    conversation(offline)
    stock(offline, start=3)
    assert looks(None, "ctrl+r", keys, size=size)


@both_sizes
def test_memory(looks, offline, size):
    stock(offline)
    assert looks(None, "ctrl+l", size=size)


@cases(
    "kind, occurrence, size",
    planning=(ev.PlanSettled, 0, SMALL),
    judged=(ev.Judged, 0, LARGE),
    gap=(ev.StepStarted, -1, HUGE),
    end=(ev.MissionEnded, 0, LARGE),
)
def test_replay(looks, kind, occurrence, size):
    assert looks(demo_at(kind, occurrence), size=size)


@cases(
    "keys, size",
    pinned=("n enter", LARGE),
    page=("n n v", SMALL),
    checks=("shift+tab", SMALL),
    find=("slash c a b l e", SMALL),
    export=("e", SMALL),
    help=("question_mark", MEDIUM),
)
def test_beside_the_report(looks, keys, size):
    assert looks(feed_of(DEMO), keys, size=size)


@cases("keys", launch=[], query=["f7"], history=["ctrl+r"], memory=["ctrl+l"])
def test_empty(looks, keys):
    assert looks(None, *keys)


@pytest.mark.parametrize("status", ["failed", "stopped", "interrupted", "partial"])
def test_ending(looks, offline, status):
    assert looks(feed_of(store(offline, small("How cold can a heat pump go?", None, status))))


@cases("keys", first="", no_key="enter enter", server="left", no_model="escape")
def test_set_up(looks, keys):
    assert looks(None, keys, settings=Settings.load())


@both_sizes
def test_set_up_with_finds(looks, monkeypatch, size):
    async def servers(*addresses):
        return [LocalServer("Ollama", "ollama", "http://127.0.0.1:9/v1", ("small:8b", "large:70b"))]

    monkeypatch.setattr("scout_agent.llm.discovery.local_servers", servers)
    monkeypatch.setenv("BRAVE_API_KEY", "brave-key")
    assert looks(None, size=size, settings=Settings.load())


@both_sizes
def test_plan_review(looks, size):
    def review(app):
        app.push_screen(PlanReview(AgentState.fold(proposal())))

    assert looks(paused(proposal()), "right", size=size, first=review)


def test_markup_in_titles(looks, offline):
    assert looks(feed_of(store(offline, small(HOSTILE, words=HOSTILE))), "n", size=LARGE)


@cases("variable, value", light=("TEXTUAL_THEME", "scout-light"), no_colour=("NO_COLOR", "1"))
def test_colours(looks, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert looks(feed_of(DEMO), "n", size=MEDIUM)
