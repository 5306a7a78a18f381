import sys

import pytest

from tests.rig.chaos import BLOWS, survive


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("seed", range(len(BLOWS)))
def test_a_mission_ends_in_a_report_or_a_reason(seed):
    assert survive(seed)[1] in ("done", "partial", "failed")
