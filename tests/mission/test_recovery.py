import json
import shutil
import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from scout_agent.errors import StorageError, UsageError
from scout_agent.journal import events as ev
from scout_agent.journal.files import fold, parse
from scout_agent.journal.state import AgentState
from scout_agent.library import Library
from scout_agent.mission import Mission
from tests.rig.running import assert_backed, of, resume, run, start

DEMO = (Path(__file__).parents[2] / "scout_tui/demo/journal.jsonl").read_bytes().splitlines()
SHARES = 4


@pytest.mark.timeout(400)
@pytest.mark.parametrize("share", range(SHARES))
async def test_a_journal_cut_anywhere_resumes_without_repeating_work(
    web, model, monkeypatch, tmp_path, share
):
    """Cut after every event, each time also in the middle of the next line."""
    model.analyst.questions.popitem()
    model.thoughts, web.pages[:] = lambda body: "", web.pages[:3] + web.pages[4:5]
    model.next(
        "critic",
        {"score": 5, "gaps": [{"question": "How reliable?", "query": "tidal availability"}]},
    )
    whole = await run()
    lines = whole.journal.folder.journal.read_bytes().splitlines(keepends=True)
    for cut in range(1 + share, len(lines), SHARES):
        home = tmp_path / f"cut-{cut}"
        folder = shutil.copytree(whole.journal.folder.path, home / "missions" / whole.id)
        (folder / "journal.jsonl").write_bytes(b"".join(lines[:cut]) + lines[cut][:-9])
        monkeypatch.setenv("SCOUT_HOME", str(home))
        before = AgentState.fold(whole.journal.events[:cut])
        web.requests.clear()
        mission = await resume(whole)
        state, added = mission.state, mission.journal.events[cut:]
        assert state.status == "done" and state.score, cut
        assert_backed(state, mission.journal.folder)
        assert before.notes.items() <= state.notes.items()
        begun = {event.step for event in added if isinstance(event, ev.StepStarted)}
        assert begun.isdisjoint(step.id for step in before.steps_with("done")), cut
        fetched = {f"http://{seen.host}:{web.port}{seen.path}" for seen in web.requests}
        assert fetched.isdisjoint(before.sources[n].url for n in {*before.read, *before.unreadable})
        assert mission.journal.folder.load()[0] == state


def test_the_stored_form_is_pinned():
    """A new tag or a new field with a default may be added there; anything else is a new format."""
    pinned = json.loads((Path(__file__).parents[1] / "fixtures/format-3.json").read_text())
    assert stored_form() == pinned


def stored_form():
    kinds = {kind.tag: kind for kind in ev.Event.__subclasses__()}
    schemas = {tag: TypeAdapter(kind).json_schema() for tag, kind in kinds.items()}

    shapes = {
        " ".join(sorted(part["properties"]))
        for s in schemas.values()
        for part in s.get("$defs", {}).values()
        if "properties" in part
    }
    events = {tag: " ".join(sorted(schema["properties"])) for tag, schema in schemas.items()}
    return {"events": events, "values": sorted(shapes)}


async def test_a_finished_mission_is_left_as_it_is(web, model):
    done = await run()
    calls = len(model.requests)
    assert (await resume(done)).state == done.state and len(model.requests) == calls


async def test_a_running_mission_cannot_be_taken_up_twice(web):
    mission = start(use_model=False)
    with pytest.raises(UsageError, match="running now"):
        Mission.resume(mission.id, mission.settings)
    mission.close()
    assert Library(mission.settings).load(mission.id)[0].status == "interrupted"


async def test_pages_that_failed_for_want_of_a_network_are_tried_again(web):
    statuses = [page.status for page in web.pages]
    for page in web.pages:
        page.status = 503
    failed = await run(use_model=False)
    assert failed.state.status == "failed" and "HTTP 503" in failed.state.reason
    for page, status in zip(web.pages, statuses, strict=True):
        page.status = status
    assert (await resume(failed)).state.status == "done"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
async def test_a_full_disk_is_named_and_the_report_still_comes(web, model):
    mission = start()
    journal = mission.journal.folder.journal
    journal.unlink()
    journal.symlink_to("/dev/full")
    state = await mission.run()
    assert state.report.claims and "No space left" in of(mission, ev.Noticed)[-1].text


async def test_what_is_stored_is_private_and_holds_no_key(web, model, monkeypatch, home):
    monkeypatch.setenv("SCOUT_API_KEY", "sk-very-secret")
    await run()
    files = [path for path in home.rglob("*") if path.is_file()]
    assert not any(b"sk-very-secret" in file.read_bytes() for file in files)
    assert not any(stat.S_IMODE(file.stat().st_mode) & 0o077 for file in files)


def test_a_newer_format_is_refused_by_name():
    with pytest.raises(StorageError, match="format 4"):
        parse([json.dumps({"format": 4, "event": "Unheard"}).encode()], "journal")


@given(st.integers(0, len(DEMO) - 1), st.integers(0, 400), st.binary(max_size=4), st.integers(0, 9))
def test_a_damaged_journal_folds_or_is_named(line, at, junk, lost):
    lines = list(DEMO)
    lines[line] = lines[line][:at] + junk + lines[line][at + lost :]
    try:
        assert fold(parse(lines, "journal"), "journal").events == len(lines)
    except StorageError as error:
        assert str(error).startswith("journal is")
