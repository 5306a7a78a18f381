import pytest

from scout_agent import pacing
from scout_agent.journal import events as ev
from scout_agent.settings import variable_for
from tests.rig import providers as rig
from tests.rig.running import of, run


async def mission_through(server, monkeypatch):
    for name, value in server.settings.items():
        monkeypatch.setenv(variable_for(name), value)
    mission = await run()
    assert mission.state.status == "done", [notice.text for notice in of(mission, ev.Noticed)]
    assert server.refused == []
    return mission


@pytest.mark.parametrize("service", [rig.Anthropic, rig.DeepSeek])
async def test_a_whole_mission_has_no_request_refused(web, model, monkeypatch, service):
    with service(rig.relay(model.url)) as server:
        await mission_through(server, monkeypatch)


async def test_a_whole_mission_fits_the_smallest_plan_of_groq(web, model, monkeypatch):
    monkeypatch.setattr(pacing, "MINUTE", 0.15)
    with rig.Groq(rig.relay(model.url), minute=0.01) as server:
        await mission_through(server, monkeypatch)
