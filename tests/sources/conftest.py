import pytest

from tests.rig.services import Services


@pytest.fixture
def services():
    with Services() as server:
        yield server
