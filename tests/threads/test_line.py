import asyncio
import shlex
import shutil
from pathlib import Path

import pytest

import scout_agent
from scout_agent.errors import UsageError
from scout_agent.journal import events as ev
from scout_agent.memory import mongo
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from tests.memory.missions import mission, turn
from tests.memory.test_format_1 import ASKED, FIRST, STORED
from tests.rig.pages import GOAL
from tests.rig.running import finish, launch, of, scout, start, wait_until


def ask(id, text="What did offshore wind clear at?", settings=None, **options):
    return Mission.ask(id, text, settings or Settings.load(), use_model=False, **options)


async def until_waiting(mission):
    running = asyncio.create_task(mission.run())
    while not (of(mission, ev.Waiting) or running.done()):
        await asyncio.sleep(0.01)
    assert not running.done()
    return running


async def test_turns_wait_for_the_mission_and_keep_their_order(web):
    first = start(use_model=False)
    second, third = ask(first.id), Mission.refresh(first.id, first.settings)
    waiting = [await until_waiting(third), await until_waiting(second)]
    await asyncio.gather(first.run(), *waiting)
    assert second.state.inherited.report == first.state.report and "£59" in str(second.state.report)
    assert of(third, ev.Waiting)[0].reason == f"mission {second.id} is still running"
    assert third.state.report and third.state.request.parent == first.id


async def test_a_waiting_turn_takes_over_the_sources_and_privacy_of_the_one_before(web, model):
    Path("notes.md").write_text("The floating crane is called Zyxwuq by all who work there.")
    first = await finish(start(use_model=False))
    adds = ask(first.id, "What is the floating crane called?", docs=["notes.md"])
    later = Mission.ask(first.id, "What is the crane called?", first.settings)
    await asyncio.gather(later.run(), adds.run())
    request = later.state.request
    assert (request.parent, request.docs) == (adds.id, adds.state.request.docs)
    assert later.state.is_private and request.uses_web
    assert not model.requests, "the document was given with no model"


async def test_a_turn_that_was_stopped_goes_on_from_the_latest_version(library):
    first = mission(library)
    stopped = ask(first)
    stopped.stop()
    assert (await stopped.run()).status == "stopped"
    later = turn(library, first, "refresh", says=["It is 7 MW now."])
    state = await Mission.resume(stopped.id, stopped.settings).run()
    assert state.request.parent == later
    assert [m.id for m in library.thread(first)] == [first, later, stopped.id]


def test_an_answer_of_scout_0_1_is_no_parent(home):
    shutil.copytree(STORED, home)
    change = ask(ASKED, "Make it shorter")
    change.close()
    assert change.state.request.parent == FIRST


def test_a_deleted_document_does_not_end_its_thread(web):
    Path("notes.md").write_text("The floating crane is called Zyxwuq by all who work there.")
    first = scout_agent.research(GOAL, use_model=False)["id"]
    scout_agent.ask(first, "What is the floating crane called?", docs="notes.md", use_model=False)
    Path("notes.md").unlink()
    later = scout_agent.ask(first, "What did offshore wind clear at?", use_model=False)
    assert "£59" in later["markdown"] and "notes.md is gone" in str(later["notices"])


def test_a_thread_whose_only_document_is_gone_does_not_turn_to_the_web(web):
    Path("notes.md").write_text("The floating crane is called Zyxwuq by all who work there.")
    first = scout_agent.research("What is the crane called?", docs="notes.md", use_model=False)
    Path("notes.md").unlink()
    with pytest.raises(UsageError, match=r"notes\.md"):
        scout_agent.ask(first["id"], "What does tidal power cost?")
    assert not web.requests


@pytest.mark.parametrize("dies", [False, True])
async def test_a_turn_waits_for_another_machine(machine, mongo_uri, monkeypatch, dies):
    monkeypatch.setattr(mongo, "LEASE_SECONDS", 1 if dies else 60)
    one, two = machine("one", mongo_uri), machine("two", mongo_uri)
    first = mission(one)
    assert one.memory.sharing.lease(first, "elsewhere")
    refresh = Mission.refresh(first, two.settings, use_model=False)
    waiting = await until_waiting(refresh)
    later = turn(one, first, "refresh")
    if not dies:
        one.memory.sharing.release(first, "elsewhere")
    assert (await waiting).request.parent == later
    assert one.memory.sharing.lease(first, "elsewhere")


async def test_versions_made_out_of_each_others_sight_are_both_kept_and_told(machine, mongo_uri):
    one, two = machine("one", mongo_uri), machine("two", mongo_uri)
    first = mission(one)
    two.load(first)
    theirs = turn(machine("two"), first, "restore", first, says=["Theirs."])
    ours = turn(one, first, "refresh", first, says=["Ours."])
    two.history()
    assert one.latest_version(first) == ours and one.load(theirs)[0].report
    assert f"scout show {theirs}" in one.memory.take_warnings()[0]
    told = [
        (await ask(first, "What does the array deliver?", one.settings).run()).notices for _ in "12"
    ]
    assert [theirs in str(notices) for notices in told] == [True, False]


@pytest.mark.parametrize("options", [{"docs": ""}, {"docs": ["notes", " "]}, {"doc": "notes"}])
def test_documents_that_name_nothing_are_refused(library, options):
    Path("notes").mkdir()
    with pytest.raises(UsageError):
        scout_agent.research(GOAL, use_model=False, **options)
    with pytest.raises(UsageError):
        scout_agent.ask(mission(library), "Why?", use_model=False, **options)


def test_the_hint_of_scout_stop_writes_the_file_that_was_asked_for(web, tmp_path):
    web.search_delay = 60
    with launch("run", GOAL, "--no-model", "-o", "my report.md", "--title", "Tides") as process:
        wait_until(lambda: web.asked("/search"))
        hint = scout("stop", "last").stderr.partition("Go on with: scout ")[2]
        process.communicate()
    web.search_delay = 0
    assert scout(*shlex.split(hint), cwd=tmp_path.parent).returncode == 0
    assert Path("my report.md").read_text("utf-8").startswith("# Tides")
