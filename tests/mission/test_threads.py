import json
import re
from pathlib import Path

import pytest

from scout_agent.library import Library
from scout_agent.mission import Mission
from scout_agent.report.blocks import statements_in
from tests.rig.analyst import notes_in, text_of
from tests.rig.model import refusal, stream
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


ADVICE = {"edits": [{"at": "2", "do": "after", "text": "Wait for lower prices."}]}


def texts(mission):
    return [s.text for s in statements_in(mission.state.report.body) if s.text]


async def test_a_change_touches_only_what_it_concerns_and_can_be_undone(web, model):
    first = await run()
    model.requests.clear()
    model.next("editor", {"edits": [*ADVICE["edits"], {"at": "7-8", "do": "delete"}]})
    second = await ask(first, "Drop the seals and advise me")
    old, new = first.state.report, second.state.report
    assert [body.role for body in model.bodies()] == ["editor", "judge"]
    assert new.title == old.title and new.sections[1:] == old.sections[1:3]
    assert [s.text for s in new.reasoning] == ["Wait for lower prices."]
    assert second.state.is_version and second.state.status == "done"
    assert_backed(second.state, second.journal.folder)
    back = await finish(Mission.restore(first.id, first.settings))
    assert back.state.report == old and Library(first.settings).latest_version(first.id) == back.id


@pytest.mark.parametrize(
    "reply",
    [
        f"PLAN: {json.dumps(ADVICE)}",
        {"plan": ADVICE},
        {"edits": [{"at": "2", "new": "Wait for lower prices."}]},
        ADVICE | {"answer": "Done.", "change": False},
    ],
)
async def test_a_change_as_models_write_it(web, model, reply):
    first = await run()
    model.next("editor", reply)
    second = await ask(first, "Advise me")
    assert second.state.is_version and "Wait for lower prices." in texts(second)


async def test_a_change_to_a_partial_report_is_still_partial(web, model):
    first = await run(max_steps=1)
    model.next("editor", ADVICE)
    second = (await ask(first, "Advise me")).state
    assert second.status == "partial" and "left no room" in second.report.notice


@pytest.mark.parametrize(
    "change",
    [
        {"change": True},
        {"edits": [{"at": "99", "do": "delete"}]},
        {"edits": [{"at": "2", "old": "zebra", "text": "horse"}]},
        {"edits": [{"at": "3, 8", "do": "delete"}]},
        {"edits": [{"at": "2", "with": "Wait."}]},
        {"edits": [{"at": "4", "do": "move"}]},
        {"drop_sources": [99]},
        {"rename_sources": [{"n": 1, "title": "Prices fell 43%"}]},
    ],
)
async def test_a_change_that_cannot_be_made_is_not_called_done(web, model, change):
    first = await run()
    model.always["editor"] = change
    second = (await ask(first, "Shorten what tidal power costs")).state
    assert second.status == "partial" and "a change that fits the report" in second.reason
    assert "Your last" in model.prompts("editor")[1]


async def test_a_change_that_fails_its_check_leaves_the_original_and_says_so(web, model):
    first = await run()
    model.analyst.lies.append("free")
    model.next("editor", {"edits": [{"at": "2", "text": "Tidal power is free [n1]."}]})
    second = await ask(first, "Cheer up the opening")
    assert texts(second) == texts(first) and "was undone" in second.state.report.notice
    assert "A change was undone, so try again" in model.prompts("editor")[1]


async def test_an_undone_change_is_told_though_another_edit_passed_later(web, model):
    first = await run()
    model.analyst.lies.append("free")
    retitling = {"edits": [{"at": "1", "text": "# Tides"}]}
    model.next("editor", {"edits": [{"at": "2", "text": "All is free."}]}, retitling)
    report = (await ask(first, "Cheer up the opening")).state.report
    assert report.title == "Tides" and "was undone" in report.notice


async def test_an_answer_that_calls_itself_a_change_is_an_answer(web, model):
    first = await run()
    model.next("editor", {"answer": "Wait for lower prices.", "change": True})
    second = await ask(first, "Should I wait?")
    assert texts(second) == ["Wait for lower prices."] and not second.state.is_version


async def test_a_turn_sees_the_conversation_and_the_latest_version(web, model):
    first = await run()
    model.next("editor", ADVICE)
    await ask(first, "Make it advice")
    answer = await ask(first, "What did offshore wind clear at?")
    last = await ask(first, "Is that low?")
    prompt = model.prompts("editor")[-1]
    assert "Wait for lower prices" in prompt and "The reader: What did offshore wind" in prompt
    assert "Earlier, the user asked: What did offshore wind" in model.prompts("judge")[-1]
    assert (last.state.request.parent, last.state.thread) == (answer.id, first.id)
    assert last.state.report.title == "An answer"


async def test_a_question_is_researched_only_for_what_is_missing(web, model):
    first = await run()
    web.requests.clear()
    step = {"question": "Is the cable consented?", "queries": ["cable consent"]}
    model.next("editor", {"request": "Is the mainland cable consented?", "steps": [step]})
    turn = await ask(first, "Is it consented?")
    assert [seen.query["q"] for seen in web.asked("/search")] == ["cable consent"]
    assert turn.state.status == "done" and turn.state.notes_of(1) and said(turn)


async def test_what_cannot_be_done_is_said_at_once_and_is_not_done(web, model):
    first = await run()
    web.requests.clear()
    model.next("editor", {"answer": "I cannot send email [gap]."})
    turn = await ask(first, "Email it to the board")
    assert texts(turn) == ["I cannot send email."] and not web.requests
    assert turn.state.status == "partial" and not turn.state.is_version


async def test_a_figure_that_the_user_typed_is_cited_as_theirs(web, model):
    first = await run()

    def compares(body, exchange):
        prompt = text_of(body)
        theirs = re.search(r"own message\n\[(n\d+)\]", prompt)[1]
        price = next(name for name, text in notes_in(prompt) if "£172" in text)
        formula = "{= ours - auction; ours = 205; auction = 172}"
        return {"answer": f"Sources say that you pay £{formula} more [{theirs}, {price}]."}

    model.next("editor", compares)
    report = (await ask(first, "We pay £205 per MWh. How does that compare?")).state.report
    (working,) = report.claims[0].calculations
    ours, auction = (
        next(s for s in report.sources if s.id == i.quote.source) for i in working.inputs
    )
    assert working.result == "33" and ours.is_users_message and not auction.is_users_message


async def test_a_dropped_source_is_never_cited_again(web, model):
    first = await run()
    dropped = first.state.report.sources[0]
    model.next("editor", {"drop_sources": [1]})
    second = await ask(first, "Drop source 1")
    third = await ask(first, first.state.report.claims[0].text)
    fourth = await finish(Mission.refresh(first.id, first.settings))
    assert second.state.status == "done" and second.state.report.removed
    for later in (second, third, fourth):
        assert dropped.url not in [source.url for source in later.state.report.sources]


async def test_a_source_can_be_renamed(web, model):
    first = await run()
    model.next("editor", {"rename_sources": [{"n": 1, "title": "The grid's page"}]})
    second = await ask(first, "Call source 1 the grid's page")
    assert second.state.report.sources[0].title == "The grid's page"
    assert texts(second) == texts(first)


@pytest.mark.parametrize("cause", ["time", "judge"])
async def test_a_rewrite_that_is_cut_short_or_not_judged_keeps_the_report(web, model, cause):
    first = await run(max_time=5)
    model.next("editor", {"rewrite": True})
    start = "# Half\n\nBid low [n1]. " + "Wait for lower prices. " * 110 + "\n\nNext"
    if cause == "time":
        model.next("writer", stream({"content": start}, *[{"content": " x"}] * 9, gap=1))
    else:
        model.next("writer", start)
        model.always["judge"] = refusal(400, "no")
    second = await ask(first, "Much shorter")
    assert second.state.status == "partial" and said(second) == said(first)


async def test_a_rewrite_that_fails_keeps_the_report_and_says_so(web, model):
    first = await run()
    model.next("editor", {"rewrite": True})
    model.next("writer", refusal(400, "no"))
    second = await ask(first, "Much shorter")
    assert second.state.status == "partial" and said(second) == said(first)
    model.next("writer", "# Shorter\n\nBid low [n1].")
    state = (await resume(second)).state
    assert (state.status, state.report.title, state.is_version) == ("done", "Shorter", True)
    assert "Your report so far" in model.prompts("writer")[-1]


@pytest.mark.parametrize("asks_first", [False, True])
async def test_no_change_republishes_a_figure_that_its_document_has_lost(model, asks_first):
    note = Path("plan.md")
    note.write_text("The tidal plant at the northern harbour has a capacity of 77 MW in all.")
    model.analyst.questions = {"What capacity has the tidal plant?": ["tidal plant capacity"]}
    first = await run("What capacity has the tidal plant?", docs=(note,))
    assert "77 MW" in said(first)
    note.write_text(note.read_text().replace("77", "12"))
    if asks_first:
        await ask(first, "Where is the plant?")
    model.next("editor", ADVICE)
    second = await ask(first, "Advise me")
    assert "77" not in " ".join(texts(second)) and "12 MW" in model.prompts("editor")[-1]
    assert "no longer says so" in second.state.report.removed[0].reason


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


async def test_an_address_in_a_turn_adds_its_page_and_no_search(web, model):
    Path("plan.md").write_text("The tidal plan for the harbour costs 49 pounds in each month.")
    model.analyst.questions = {"What does the tidal plan cost?": ["tidal plan cost"]}
    first = await run("What does the tidal plan cost?", docs=("plan.md",))
    address = web.address(web.page("/auctions/2026"))
    turn = await ask(first, f"What did offshore wind clear at, by {address} ?")
    assert "£59" in said(turn) and [seen.path for seen in web.requests] == ["/auctions/2026"]


async def test_a_document_that_a_turn_adds_is_shown_without_research(web, model):
    first = await run()
    Path("ours.md").write_text("# Ours\n\nThe board will pay at most 150 for a megawatt-hour.")
    model.requests.clear()
    await ask(first, "Is it affordable?", docs=["ours.md"])
    assert "at most 150" in model.prompts("editor")[0]


async def test_the_judge_of_an_answer_sees_what_the_report_says(web, model):
    model.next("writer", "# Bids\n\nBid low [n1].\n\nThe script below dries the moorings.")
    first = await run()
    model.next("editor", {"answer": "The script already covers the moorings."})
    await ask(first, "What of the moorings?")
    assert "dries the moorings" in model.prompts("judge")[-1]
