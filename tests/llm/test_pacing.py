import asyncio
from email.utils import formatdate
from time import monotonic, time

import pytest

from scout_agent import pacing
from scout_agent.pacing import Service, retry_after


async def test_a_burst_uses_the_whole_allowance_and_never_more(monkeypatch):
    monkeypatch.setattr(pacing, "MINUTE_MS", 500)
    starts, waits = [], []
    service = Service("model", lambda event: waits.append(len(starts)), at_once=24, rpm=40)

    async def attempt():
        starts.append(monotonic())

    await asyncio.gather(*(service.call(attempt) for _ in range(85)))
    assert waits[0] == 40
    assert all(later - earlier > 0.4 for earlier, later in zip(starts, starts[40:], strict=False))


def test_retry_after_is_seconds_or_a_date():
    def read(value):
        return retry_after({"retry-after": value})

    assert [read(value) for value in ("2.5", "9999", "soon", "-1", "")] == [2.5, 120, *[None] * 3]
    assert read(formatdate(time() + 60, usegmt=True)) == pytest.approx(60, abs=10)
