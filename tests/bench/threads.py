"""Many seeded weeks of overlapping work on two machines: pytest tests/bench/threads.py"""

import pytest

from tests.rig.mongo import mongo_uri, mongod  # noqa: F401
from tests.threads.test_week import week  # noqa: F401


@pytest.mark.parametrize("seed", range(100, 130))
async def test_a_long_week(seed, week):  # noqa: F811
    assert await week(seed).live(days=12) == {}
