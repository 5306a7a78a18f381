"""Every screen as an SVG in snapshots/. Accept changes with `pytest --snapshot-update`."""

import pytest

from scout_agent.journal import events as ev
from scout_agent.settings import Settings
from scout_tui.app import ScoutApp
from scout_tui.feeds import DEMO, demo
from scout_tui.screens.review import Review
from tests.app.driving import feed_of, settle
from tests.app.stories import HOSTILE, small, stock, store

SIZES = {f"{w}x{h}": (w, h) for w, h in [(60, 20), (80, 24), (100, 30), (140, 40), (200, 55)]}
SMALL, LARGE = SIZES["80x24"], SIZES["140x40"]
every_size = pytest.mark.parametrize("size", SIZES.values(), ids=SIZES)


def cases(names, **table):
    return pytest.mark.parametrize(names, table.values(), ids=table)


def demo_at(kind, occurrence=0):
    """The demo, paused just after an event of that kind."""
    replay = demo()
    replay.step([n for n, event in enumerate(replay.events) if isinstance(event, kind)][occurrence])
    return replay


@pytest.fixture
def looks(snap_compare, offline):
    def looks(opening=None, *keys, size=SMALL, settings=offline, first=lambda app: None):
        async def drive(pilot):
            first(pilot.app)
            await settle(pilot)
            for key in keys:
                await pilot.press(key)
                await settle(pilot)

        return snap_compare(ScoutApp(settings, opening), terminal_size=size, run_before=drive)

    return looks


@every_size
def test_launch(looks, offline, size):
    stock(offline)
    assert looks(size=size)


@every_size
def test_mission(looks, size):
    assert looks(demo_at(ev.StepFinished, 2), size=size)


@every_size
def test_report(looks, size):
    assert looks(feed_of(DEMO), size=size)


@every_size
def test_popover(looks, size):
    assert looks(feed_of(DEMO), "n", "n", size=size)


@every_size
def test_history(looks, offline, size):
    stock(offline)
    assert looks(None, "ctrl+r", "down", size=size)


@every_size
def test_memory(looks, offline, size):
    stock(offline)
    assert looks(None, "ctrl+l", size=size)


@cases(
    "kind, occurrence, size",
    start=(ev.MissionStarted, 0, SMALL),
    planning=(ev.PlanSettled, 0, SMALL),
    drafting=(ev.Drafted, 20, LARGE),
    gap=(ev.StepStarted, -1, SIZES["200x55"]),
    end=(ev.MissionEnded, 0, LARGE),
)
def test_replay(looks, kind, occurrence, size):
    assert looks(demo_at(kind, occurrence), size=size)


@cases(
    "keys, size",
    pinned=("n enter", LARGE),
    page=("n v", SMALL),
    critic=("shift+tab", SMALL),
    export=("e", SMALL),
    help=("?", SIZES["100x30"]),
)
def test_beside_the_report(looks, keys, size):
    assert looks(feed_of(DEMO), *keys.split(), size=size)


@cases("keys", launch=[], history=["ctrl+r"], memory=["ctrl+l"])
def test_empty(looks, keys):
    assert looks(None, *keys)


@pytest.mark.parametrize("status", ["failed", "stopped", "interrupted", "partial"])
def test_ending(looks, offline, status):
    assert looks(feed_of(store(offline, small("How cold can a heat pump go?", None, status))))


@cases("keys", first=[], no_key=["enter", "enter"], server=["left"], no_model=["escape"])
def test_set_up(looks, keys):
    assert looks(None, *keys, settings=Settings.load())


def test_plan_review(looks):
    def review(app):
        app.call_after_refresh(lambda: app.push_screen(Review(steps)))

    replay = demo_at(ev.PlanSettled)
    steps = [e.step for e in replay.events[: replay.due()] if isinstance(e, ev.StepPlanned)]
    assert looks(replay, first=review)


def test_markup_in_titles(looks, offline):
    assert looks(feed_of(store(offline, small(HOSTILE, words=HOSTILE))), "n", size=LARGE)


@cases("variable, value", light=("TEXTUAL_THEME", "scout-light"), no_colour=("NO_COLOR", "1"))
def test_colours(looks, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    assert looks(feed_of(DEMO), "n", size=SIZES["100x30"])
