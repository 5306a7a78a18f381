"""The Critic, and the one set of edits for its objections and the judge's."""

import pytest

from scout_agent import research
from tests.mission.test_checking import SOUND, claims, removed, resumed
from tests.rig.analyst import statements_in
from tests.rig.model import refusal

DRAFT = f"# Bids\n\n{SOUND}\n\nDelete the old backup.\n\nThen bid."
ERROR = {"score": 6, "faults": [{"at": "3", "why": "It deletes the only backup.", "error": True}]}
GAP = {"question": "What limits exports?", "query": "mainland cable export"}


def test_both_kinds_of_objection_are_mended_at_once_and_only_edits_judged(write, model):
    model.next("critic", ERROR, {"score": 9})
    fixes = [
        {"at": "3", "text": "Keep the old backup."},
        {"at": "5", "old": "£127", "text": "£172"},
    ]
    model.next("editor", {"edits": fixes})
    result = write(f"{DRAFT}\n\nThe auction price was £127 per MWh [n1].")
    (prompt,) = model.prompts("editor")
    assert "- 5: It failed its check" in prompt and "- 3: It deletes the only backup." in prompt
    assert (result["status"], result["score"], result["removed"]) == ("done", 9, [])
    assert "Keep the old backup" in result["markdown"] and claims(result).count("£172") == 2
    judged = [text for _, text, _ in statements_in(model.prompts("judge")[1]).values()]
    assert len(judged) == 4 and "Then bid." not in judged  # with the two controls


def test_a_fix_that_fails_leaves_a_sound_original_and_not_a_false_one(write, model):
    model.analyst.lies.append("free")
    model.next("critic", {"score": 8, "faults": [{"at": "4", "why": "Say more."}]})
    fixes = [{"at": "4", "text": "Bids are free."}, {"at": "5", "text": "It is quite free."}]
    model.next("editor", {"edits": fixes})
    result = write(f"{DRAFT}\n\nAll is free.", depth="standard")
    assert "Then bid" in result["markdown"] and list(removed(result)) == ["It is quite free."]


def test_what_the_editor_deletes_for_failing_is_listed(write, model):
    model.next("editor", {"edits": [{"at": "5", "do": "delete"}]})
    assert "It was £127 per MWh." in removed(write(f"{DRAFT}\n\nIt was £127 per MWh [n1]."))


@pytest.mark.parametrize(
    "editor",
    [{"edits": []}, {"edits": [{"at": "3", "old": "old", "text": "stale"}]}, refusal(400, "no")],
)
def test_an_error_that_remains_does_not_stand_unwarned(write, model, editor):
    model.always.update(critic=ERROR, editor=editor)
    result = write(DRAFT)
    before, _, _ = result["markdown"].partition("Delete the")
    assert "⚠ It deletes the only backup" in before and "not mended" in before
    assert result["status"] == "partial"


@pytest.mark.parametrize(("score", "searches"), [(5, 1), (8, 0)])
def test_a_low_score_buys_one_round_of_research(web, model, score, searches):

    model.always["critic"] = {"score": score, "gaps": [GAP]}
    result = research("Is tidal power working?")
    assert [seen.query["q"] for seen in web.asked("/search")].count(GAP["query"]) == searches
    assert len(model.bodies("editor")) == searches and len(model.bodies("writer")) == 1
    assert result["gaps"] == [GAP["question"]]


def test_a_resumed_mission_mends_the_error_and_takes_its_warning_away(write, model):
    model.next("critic", ERROR, {"score": 9})
    model.next("editor", refusal(400, "no"), {"edits": [{"at": "3", "text": "Keep the backup."}]})
    assert write(DRAFT)["status"] == "partial"
    result = resumed()
    assert result["status"] == "done" and "⚠" not in result["markdown"]
    assert "Keep the backup" in result["markdown"] and "Delete" not in result["markdown"]


@pytest.mark.parametrize(("depth", "edits"), [("quick", 0), ("standard", 1)])
def test_a_fair_report_is_polished_unless_it_is_wanted_quickly(write, model, depth, edits):
    model.next("critic", {"score": 8, "faults": [{"at": "4", "why": "Say more."}]})
    write(DRAFT, depth=depth)
    assert len(model.bodies("editor")) == edits


@pytest.mark.parametrize("lies", [[], ["Later"]])
def test_a_header_and_its_cells_are_edited_together(write, model, lies):
    model.analyst.lies += ["Sell", *lies]
    fixes = [{"at": "3.1", "text": "| Case | Later |"}, {"at": "3.2", "text": "| Dear | Wait |"}]
    model.next("editor", {"edits": fixes})
    result = write(f"# Bids\n\n{SOUND}\n\n| Case | Now |\n|-|-|\n| Dear | Sell |")
    assert result["status"] == "done" and "| Dear | Wait" in result["markdown"]
