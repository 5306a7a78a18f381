import re
from pathlib import Path

import pytest

from scout_agent.export.data import to_data
from scout_agent.mission import Mission
from scout_agent.report.labels import labels_for
from tests.rig.analyst import notes_in, text_of
from tests.rig.pages import Page
from tests.rig.running import assert_backed, finish, resume, run

PRICE = "What price did tidal stream projects clear at in the auction?"


async def refresh(parent):
    mission = await finish(Mission.refresh(parent.id, parent.settings))
    assert_backed(mission.state, mission.journal.folder)
    return mission, to_data(mission.state)


def kinds(data):
    return {change["kind"] for change in data["changes"]}


@pytest.fixture(params=[True, False], ids=["model", "no model"])
async def parent(request, web, model):
    web.pages[:] = web.pages[:1]
    web.pages[0].text = (
        web.pages[0].text.partition("\n## Other")[0] + " The auction is held yearly."
    )
    model.analyst.questions, model.analyst.answer_words = {PRICE: ["tidal auction price"]}, 1
    return await run(PRICE, use_model=request.param, depth="quick")


async def test_nothing_changed(parent, web, model):
    web.requests.clear()
    model.requests.clear()
    _, data = await refresh(parent)
    assert data["changed"] is False and kinds(data) == {"unchanged"}
    assert "No change was found" in data["markdown"] and len(web.asked("/auctions/2026")) == 1
    assert not model.requests and data["status"] == "done"


async def test_the_users_edits_stay_and_a_changed_figure_is_edited_in(web, model):
    first = await run()
    model.next("editor", {"edits": [{"at": "2", "do": "after", "text": "## Advice\n\nWait."}]})
    await finish(Mission.ask(first.id, "Add advice", first.settings))
    web.pages[0].text = web.pages[0].text.replace("£172", "£165")

    def mends(body, exchange):
        prompt = text_of(body)
        note = next(name for name, text in notes_in(prompt) if "£165" in text)
        text = f"Tidal stream projects cleared at £165 per MWh [{note}]."
        places = re.findall(r"- ([\d.]+): It failed", prompt)
        return {"edits": [{"at": place, "text": text} for place in places]}

    model.next("editor", mends)
    _, data = await refresh(first)
    today = data["markdown"].partition("Today's report")[2]
    assert "## Advice" in today and "£165" in today and "£172" not in today
    _, again = await refresh(first)
    assert not again["changed"] and again["markdown"].count("Today's report") == 1


async def test_rewording_is_no_change(parent, web):
    page = web.pages[0]
    page.text = page.text.replace(
        "Tidal stream projects cleared at £172 per MWh in the 2026 auction,",
        "In the 2026 auction, tidal stream projects cleared at £172 per MWh,",
    )
    _, data = await refresh(parent)
    assert data["changed"] is False and kinds(data) == {"unchanged"}


async def test_a_changed_figure_leads_with_both_quotes(parent, web):
    web.pages[0].text = web.pages[0].text.replace("£172", "£165")
    mission, data = await refresh(parent)
    (change,) = data["changes"]
    assert data["changed"] and (change["kind"], change["old_figure"], change["new_figure"]) == (
        "changed",
        "£172",
        "£165",
    )
    assert "£172" in change["old_quote"] and "£165" in change["new_quote"]
    assert data["markdown"].partition("Today's report")[0].count("£172 → £165") == 1
    assert (await refresh(mission))[1]["changed"] is False


async def test_what_changed_is_told_in_the_reports_language(web):
    german = await run(PRICE, use_model=False, depth="quick", language="German")
    web.pages[0].text = web.pages[0].text.replace("£172", "£165")
    markdown, labels = (await refresh(german))[1]["markdown"], labels_for("de")
    since = labels.changes_since.format(date=german.state.started[:10])
    for words in (
        since,
        labels.claims,
        labels.changed,
        labels.was,
        labels.now,
        labels.todays_report,
    ):
        assert words in markdown


async def test_a_claim_that_left_its_page(parent, web, model):
    web.pages[0].text = (
        "The tidal stream auction page has been withdrawn while its price is reviewed. " * 4
    )
    assert "unbacked" in kinds((await refresh(parent))[1])


async def test_a_dead_page_is_no_change_and_says_so(parent, web):
    web.pages[0].status = 404
    mission, data = await refresh(parent)
    assert kinds(data) == {"unchecked"} and data["changed"] is False
    assert mission.state.status == "partial"
    web.pages[0].status = 200
    assert kinds(to_data((await resume(mission)).state)) == {"unchanged"}


@pytest.mark.parametrize(
    ("then", "now", "kind"),
    [
        ("megawatts: 6", "megawatts: 60", "changed"),
        ("The quay is open", "The quay is not open", "unbacked"),
    ],
)
async def test_a_small_edit_is_not_taken_for_no_change(then, now, kind):
    page = Path("harbour.md")
    page.write_text("The quay is open to tidal vessels. Tidal capacity in megawatts: 6")
    parent = await run("Tidal capacity and the quay", docs=(page,), use_model=False)
    page.write_text(page.read_text().replace(then, now))
    assert kind in kinds((await refresh(parent))[1])


async def test_a_new_page_brings_new_claims(parent, web, model):
    model.analyst.answer_words = 60
    text = "A second tidal auction will clear next spring with a price ceiling for floating rigs."
    web.pages.append(
        Page("news.example", "/next", "Next tidal auction price", f"{text} Bids open soon. " * 2)
    )
    _, data = await refresh(parent)
    assert kinds(data) == {"unchanged", "new"} and data["changed"]


def found(data):
    changes = (c for c in data["changes"] if c["kind"] != "unchanged")
    return [(c["kind"], c["old_figure"], c["new_figure"]) for c in changes]


async def test_a_rate_that_names_its_old_value_is_reported_once(parent, web):
    web.pages[0].text = web.pages[0].text.replace("£172 per MWh", "£165 per MWh, down from £172,")
    assert found((await refresh(parent))[1]) == [("changed", "£172", "£165")]
    assert found((await refresh(parent))[1]) == []


async def test_a_claim_that_could_not_be_rechecked_is_still_watched(parent, web):
    page = web.pages[0]
    page.status = 404
    for _ in range(2):
        _, data = await refresh(parent)
        assert kinds(data) == {"unchecked"} and "No change was found" not in data["markdown"]
        assert "HTTP 404" in data["markdown"]
    page.status, page.text = 200, page.text.replace("£172", "£165")
    assert found((await refresh(parent))[1]) == [("changed", "£172", "£165")]


async def test_a_claim_whose_page_no_search_finds_is_still_watched(web, model):
    web.pages[:] = web.pages[:1]
    model.analyst.questions, model.analyst.answer_words = {PRICE: ["tidal auction price"]}, 1
    parent = await run(PRICE, use_model=False, depth="quick")
    page = web.pages.pop()  # the search no longer finds it, but it can be read
    web.routes[page.path] = lambda seen, exchange: exchange.send(page.html())
    assert kinds((await refresh(parent))[1]) == {"unchanged"}
    page.text = page.text.replace("£172", "£165")
    assert found((await refresh(parent))[1]) == [("changed", "£172", "£165")]


async def test_the_judge_rules_on_an_edit_that_code_cannot_weigh(web, model):
    web.pages[:] = web.pages[:1]
    model.analyst.questions, model.analyst.answer_words = {PRICE: ["tidal auction price"]}, 1
    parent = await run(PRICE, depth="quick")
    web.pages[0].text = web.pages[0].text.replace("cleared at", "had hoped in vain to clear at")
    model.analyst.lies.append("cleared at")
    assert "unbacked" in kinds((await refresh(parent))[1])


async def test_a_sentence_added_to_a_quoted_passage_is_news():
    page = Path("harbour.md")
    page.write_text("The tidal quay is open to vessels of any size, by day and by night.")
    parent = await run("The tidal quay", docs=(page,), use_model=False)
    page.write_text(page.read_text() + " The tidal quay shuts for repairs.")
    assert kinds((await refresh(parent))[1]) == {"unchanged", "new"}


async def test_a_line_under_another_heading_is_a_change_in_a_digest():
    page = Path("versions.md")
    page.write_text("# Supported versions\n\nTide 3 for Linux\n\n# End of life\n\nTide 2")
    parent = await run("Is Tide 3 for Linux supported?", docs=(page,), use_model=False)
    page.write_text("# Supported versions\n\nNone\n\n# End of life\n\nTide 3 for Linux\n\nTide 2")
    assert ("changed", "Supported versions", "End of life") in found((await refresh(parent))[1])
