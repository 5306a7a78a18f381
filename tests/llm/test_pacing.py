import asyncio
from email.utils import formatdate
from time import monotonic, time

import pytest

from scout_agent import pacing
from scout_agent.pacing import RateLimit, Service, retry_after


async def test_a_burst_uses_the_whole_allowance_and_never_more(monkeypatch):
    monkeypatch.setattr(pacing, "MINUTE", 0.5)
    starts, waits = [], []
    service = Service("model", lambda event: waits.append(len(starts)), at_once=24, rpm=40)

    async def attempt():
        starts.append(monotonic())

    await asyncio.gather(*(service.call(attempt) for _ in range(85)))
    assert waits[0] == 40
    assert all(later - earlier > 0.4 for earlier, later in zip(starts, starts[40:], strict=False))


async def test_turns_are_booked_ahead_and_one_that_would_be_late_is_refused(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(round(seconds))

    monkeypatch.setattr(pacing, "monotonic", lambda: 100.0)
    monkeypatch.setattr(pacing.asyncio, "sleep", sleep)
    limit = RateLimit("index", "requests", 2, print, seconds=3)
    assert [await limit.take_between(0, 104) for _ in range(5)] == [True] * 4 + [False]
    assert not await limit.take_between(120, 110)
    assert await limit.take_between(0, 110) and await limit.take_between(120, 130)
    assert waits == [0, 0, 3, 3, 6, 20]


def test_retry_after_is_seconds_or_a_date():
    def read(value):
        return retry_after({"retry-after": value})

    assert [read(value) for value in ("2.5", "9999", "soon", "-1", "")] == [2.5, 120, *[None] * 3]
    assert read(formatdate(time() + 60, usegmt=True)) == pytest.approx(60, abs=10)
