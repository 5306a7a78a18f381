import pytest

from scout_agent.mission import Mission
from tests.rig.pages import Page
from tests.rig.running import assert_backed, finish, run, said

PRICE = "What price did tidal stream projects clear at in the auction?"


async def ask(parent, question, **options):
    return await finish(Mission.ask(parent.id, question, parent.settings, **options))


@pytest.mark.parametrize("use_model", [True, False])
async def test_a_follow_up_answers_from_stored_sources(web, model, use_model):
    parent = await run()
    web.requests.clear()
    child = await ask(parent, "What did offshore wind clear at?", use_model=use_model)
    assert child.state.status == "done" and child.state.request.parent == parent.id
    assert any("£59" in note.quotes[0].text for note in child.state.notes.values())
    assert not web.requests
    assert_backed(child.state, child.journal.folder)


async def test_a_follow_up_researches_what_is_missing(web):
    parent = await run(PRICE, use_model=False)
    text = "The puffin census counted nine hundred burrows on the northern cliffs this spring. " * 3
    web.pages.append(Page("birds.example", "/puffins", "Puffin census", text))
    assert "burrows" in said(
        await ask(parent, "What did the puffin census count?", use_model=False)
    )
