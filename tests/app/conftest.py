import threading
import time
from pathlib import Path

import pytest
from pytest_textual_snapshot import SVGImageExtension

from scout_agent.settings import Settings
from tests.app.driving import SURROUNDINGS
from tests.conftest import CLOSED_PORT

SNAPSHOTS = Path(__file__).parents[2] / "snapshots"
SVGImageExtension.dirname = classmethod(
    lambda cls, *, test_location: str(SNAPSHOTS / test_location.basename)
)


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    """The same screens for every user, terminal and time zone, and nobody's real clipboard."""
    with monkeypatch.context() as patch:
        for name in SURROUNDINGS:
            patch.delenv(name, raising=False)
        patch.setattr("scout_tui.terminal.CLIPBOARDS", ())
        patch.setattr("scout_tui.screens.base.monotonic", lambda: 0)  # no second press is late
        for server in ("OLLAMA", "LM_STUDIO"):
            patch.setattr(f"scout_agent.llm.discovery.{server}", f"{CLOSED_PORT}/v1")
        patch.setenv("TZ", "UTC")
        getattr(time, "tzset", lambda: None)()
        yield
    getattr(time, "tzset", lambda: None)()


@pytest.fixture
def offline(home):
    """Settings that name a model, for screens that never call it."""
    return Settings.load(base_url="http://127.0.0.1:9/v1", model="sarvam-105b")


@pytest.fixture
def settings(web, model):
    """Settings for real missions on the made-up web."""
    return Settings.load()


@pytest.fixture
def hold(model):
    """`hold(role)` keeps that role's replies back until the event it returns is set."""
    gate = threading.Event()

    def hold(role):
        def reply(body, exchange):
            gate.wait(60)
            return model.analyst.reply(body)

        model.always[role] = reply
        return gate

    yield hold
    gate.set()
