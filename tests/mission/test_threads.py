import json
from pathlib import Path

import pytest

from scout_agent.library import Library
from scout_agent.mission import Mission
from tests.rig.model import refusal
from tests.rig.pages import Page
from tests.rig.running import assert_backed, finish, resume, run, said

PRICE = "What price did tidal stream projects clear at in the auction?"


async def ask(parent, question, **options):
    return await finish(Mission.ask(parent.id, question, parent.settings, **options))


@pytest.mark.parametrize("use_model", [True, False])
async def test_a_follow_up_answers_from_stored_sources(web, model, use_model):
    parent = await run()
    web.requests.clear()
    child = await ask(parent, "What did offshore wind clear at?", use_model=use_model)
    assert child.state.status == "done" and child.state.request.parent == parent.id
    assert "£59" in said(child) and not web.requests and not child.state.is_version
    assert_backed(child.state, child.journal.folder)


async def test_a_follow_up_researches_what_is_missing(web):
    parent = await run(PRICE, use_model=False)
    text = "The puffin census counted nine hundred burrows on the northern cliffs this spring. " * 3
    web.pages.append(Page("birds.example", "/puffins", "Puffin census", text))
    assert "burrows" in said(
        await ask(parent, "What did the puffin census count?", use_model=False)
    )


def plan(**fields):
    return f"PLAN\n{json.dumps(fields)}"


async def test_a_change_rewrites_only_what_it_concerns_and_can_be_undone(web, model):
    first = await run()
    model.requests.clear()
    added = {"heading": "Advice", "instruction": "Advise.", "after": 1}
    rewrite = [{"section": 2, "instruction": "Shorter."}]
    model.next("editor", plan(change=True, rewrite=rewrite, add=[added], remove=[3]))
    model.always["writer"] = "Wait for lower prices [so n1]."
    second = await ask(first, "Shorten the costs, drop the seals and advise me")
    old, new = first.state.report, second.state.report
    assert [section.id for section in new.sections] == ["0", "1", "5", "2", "4"]
    assert new.title == old.title and new.sections[1].blocks == old.sections[1].blocks
    assert len(model.bodies("writer")) == len(model.bodies("judge")) == 2
    assert second.state.is_version and second.state.status == "done"
    assert_backed(second.state, second.journal.folder)
    back = await finish(Mission.restore(first.id, first.settings))
    assert back.state.report == old and Library(first.settings).latest_version(first.id) == back.id


async def test_a_change_to_a_partial_report_is_still_partial(web, model):
    model.next("writer", refusal(400, "no"))
    first = await run()
    model.next("editor", plan(change=True, rewrite=[{"section": 0, "instruction": "Shorter."}]))
    second = (await ask(first, "Shorten the opening")).state
    assert second.status == "partial" and "Not written: section" in second.report.notice


@pytest.mark.parametrize("change", [{}, {"rewrite": [9]}, {"remove": [9]}, {"drop_sources": [99]}])
async def test_a_change_that_cannot_be_made_is_not_called_done(web, model, change):
    first = await run()
    model.always["editor"] = plan(change=True, **change)
    second = (await ask(first, "Shorten what tidal power costs")).state
    assert second.status == "partial" and "a plan that fits the report" in second.reason


async def test_a_turn_sees_the_conversation_and_the_latest_version(web, model):
    first = await run()
    model.next("editor", plan(change=True, rewrite=[{"section": 0, "instruction": "Advise."}]))
    model.next("writer", "Wait for lower prices [so n1].")
    await ask(first, "Make it advice")
    answer = await ask(first, "What did offshore wind clear at?")
    last = await ask(first, "Is that low?")
    prompt = model.prompts("editor")[-1]
    assert "Wait for lower prices" in prompt and "The reader: What did offshore wind" in prompt
    assert "Earlier, the user asked: What did offshore wind" in model.prompts("judge")[-1]
    assert (last.state.request.parent, last.state.thread) == (answer.id, first.id)


async def test_a_question_is_researched_only_for_what_is_missing(web, model):
    first = await run()
    web.requests.clear()
    step = {"question": "Is the cable consented?", "queries": ["cable consent"]}
    model.next("editor", plan(request="Is the mainland cable consented?", steps=[step]))
    turn = await ask(first, "Is it consented?")
    assert [seen.query["q"] for seen in web.asked("/search")] == ["cable consent"]
    assert turn.state.status == "done" and turn.state.notes_of(1) and said(turn)


async def test_a_dropped_source_is_never_cited_again(web, model):
    first = await run()
    dropped = first.state.report.sources[0]
    model.next("editor", plan(change=True, drop_sources=[1]))
    second = await ask(first, "Drop source 1")
    third = await ask(first, first.state.report.claims[0].text)
    assert second.state.status == "done"
    assert dropped not in second.state.report.sources + third.state.report.sources


async def test_a_change_that_fails_keeps_the_section_and_says_so(web, model):
    first = await run()
    model.next("editor", plan(change=True, rewrite=[{"section": 2, "instruction": "Shorter."}]))
    model.next("writer", refusal(400, "no"))
    second = await ask(first, "Shorter")
    assert second.state.status == "partial" and said(second) == said(first)
    assert (await resume(second)).state.status == "done"


@pytest.mark.parametrize("use_model", [True, False])
async def test_an_edited_document_is_read_again(model, use_model):
    note = Path("plan.md")
    note.write_text("The tidal plan for the northern harbour costs 49 pounds in each month.")
    model.analyst.questions = {"What does the tidal plan cost?": ["tidal plan cost"]}
    first = await run("What does the tidal plan cost?", docs=(note,))
    note.write_text(note.read_text().replace("49", "29"))
    turn = await ask(first, "What does the tidal plan cost each month?", use_model=use_model)
    assert "29 pounds" in said(turn) and "49" not in said(turn)


async def test_documents_that_were_kept_from_the_model_stay_so(model):
    Path("plan.md").write_text("The tidal plan for the harbour costs 49 pounds in each month.")
    turn = await run("What does the tidal plan cost?", docs=("plan.md",), use_model=False)
    for _ in range(2):
        turn = await ask(turn, "What does the tidal plan cost each month?")
        assert "49 pounds" in said(turn)
    assert not model.requests
