import pytest

from scout_agent.library import Library
from scout_agent.settings import Settings
from tests.rig.mongo import mongo_uri, mongod  # noqa: F401


@pytest.fixture
def machine(tmp_path):
    """Opens the library of a named home."""
    opened = []

    def open_home(name="home", uri=""):
        opened.append(Library(Settings(home=tmp_path / name, mongodb_uri=uri)))
        return opened[-1]

    yield open_home
    for library in opened:
        library.close()


@pytest.fixture
def library(machine):
    return machine()
