from scout_agent.journal.request import MissionRequest
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from tests.rig.model import refusal
from tests.rig.pages import GOAL


async def test_another_machine_finishes_a_mission(web, model, mongo_uri, tmp_path):
    one, two = (Settings.load(home=tmp_path / name, mongodb_uri=mongo_uri) for name in "12")
    model.always["writer"] = refusal(402, "No credit", "insufficient_quota_error")
    begun = await Mission.start(MissionRequest(GOAL), one).run()
    assert begun.status == "partial"
    del model.always["writer"]
    ended = await Mission.resume(begun.id, two).run()
    assert (ended.status, ended.notes) == ("done", begun.notes)
    assert Mission.resume(begun.id, one).state.report == ended.report
