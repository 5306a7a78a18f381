import pytest

from tests.table.firms import FIRMS, profile


@pytest.fixture
def firms(web, model):
    """The web of firms, read by a model that gives only what the pages state."""
    web.pages = [profile(name, *facts) for name, facts in FIRMS.items()]
    model.analyst.fills_every_cell = False
    return web
