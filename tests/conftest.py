import os

import pytest
from hypothesis import settings as hypothesis_settings

from scout_agent import pacing
from scout_agent.settings import EMPTY_MEANS_OFF, FIELDS
from tests.rig.model import ScriptedModel
from tests.rig.web import Web
from tests.rig.workers import ForkedWorker

hypothesis_settings.register_profile("quick", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("quick")
CLOSED_PORT = "http://127.0.0.1:9"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets its own home and working folder, and can reach nothing but loopback."""
    for name in list(os.environ):
        if name in FIELDS or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pacing, "FIRST_BACKOFF", 0.01)
    monkeypatch.setenv("SCOUT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SCOUT_SEARCH", "searxng")
    monkeypatch.setenv("SCOUT_SEARCH_URL", CLOSED_PORT)
    for name in EMPTY_MEANS_OFF:
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("SCOUT_BROWSER", "off")
    monkeypatch.setenv("SCOUT_ALLOW_HOSTS", "127.0.0.0/8")
    return tmp_path / "home"


@pytest.fixture
def web(monkeypatch):
    """The made-up web, set as the search service."""
    monkeypatch.setattr("scout_agent.sources.workers._Worker", ForkedWorker)
    with Web() as server:
        monkeypatch.setenv("SCOUT_SEARCH_URL", server.url)
        yield server


@pytest.fixture
def model(monkeypatch):
    """The scripted model, set as the model."""
    with ScriptedModel() as server:
        monkeypatch.setenv("SCOUT_BASE_URL", server.url)
        yield server
