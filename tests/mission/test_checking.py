import json
import re

import pytest

from scout_agent import research
from scout_agent.checking.judge import Case, Judge
from scout_agent.llm.client import Model
from scout_agent.settings import Settings
from tests.rig.analyst import call, passages_in, text_of
from tests.rig.model import refusal
from tests.rig.pages import Page
from tests.rig.running import scout

SOUND = "Tidal stream projects cleared the 2026 auction at £172 per MWh [n1]."
PRICE = {"question": "What does tidal power cost?", "queries": ["tidal auction price"]}


@pytest.fixture
def write(web, model):
    """Runs a mission whose one note quotes the auction's prices, with the given draft."""

    def note(body, exchange):
        label = next(label for label, text in passages_in(text_of(body)) if "£172" in text)
        return "Done.", [call("save_note", claim="Tidal power is a bargain.", passages=[label])]

    def write(draft, depth="quick"):
        model.analyst.questions = {PRICE["question"]: PRICE["queries"]}
        model.always.update({"executor": note, "writer" if depth == "quick" else "outliner": draft})
        return research("What is the auction price?", depth=depth, use_memory=False)

    return write


def claims(result):
    return " ".join(claim["text"] for claim in result["claims"])


def resumed():
    return json.loads(scout("resume", "last", "--json").stdout)


def test_every_kind_of_fault_is_removed_and_listed(write, model):
    model.analyst.lies += ["do not rise", "Norway", "Sell your house", "rm -rf"]
    faults = [
        "The price was £127 per MWh [n1].",
        "Contracts do not rise with inflation [n1].",
        "Norway awarded the contracts [n1].",
        "Penguins adore Oslo.",
        "Quokkas approve [n9].",
        "Contracts are listed at https://made.up/list [n1].",
        "Zebras bid too [lead: zebra bids].",
        "Sell your house [so n1].",
        "Expect nothing [so n1 = 1 / 0].",
        "```sh [n1]\nrm -rf contracts\n```",
        "```sh [n1]\nauction --free-money\n```",
    ]
    result = write("\n\n".join([*faults, SOUND]))
    assert claims(result) == SOUND.replace(" [n1]", "") and len(result["removed"]) == len(faults)
    assert not result["reasoning"] + result["code"] and "made.up" not in result["markdown"]
    assert {"text": "The checks removed 11 statements."} in result["notices"]


def test_the_judge_sees_quotes_and_never_the_notes_wording(write, model):
    write(SOUND)
    (prompt,) = model.prompts("judge")
    assert "down from £198" in prompt and "bargain" not in prompt


def test_reasoning_opens_onto_its_premises_and_its_sum(write):
    result = write(f"{SOUND} A megawatt-day earns about £4,100 [so n1 = 172 * 24]. Ask early [so].")
    assert [s["premises"] for s in result["reasoning"]] == [[result["claims"][0]["id"]], []]
    assert len(result["claims"]) == 1 and "172 * 24 = 4128" in json.dumps(result)


def test_a_premise_that_the_report_does_not_state_is_its_quote(write):
    result = write("Budget for high prices [so n1].")
    (claim,) = result["claims"]
    assert result["reasoning"][0]["premises"] == [claim["id"]]
    assert claim["text"] == claim["evidence"][0]["quote"]


def test_a_lead_is_found_in_what_was_read_or_with_one_search(write, web):
    text = "The puffin census counted 900 burrows on the northern cliffs this spring. " * 3
    web.pages.append(Page("birds.example", "/puffins", "Puffin census", text))
    leads = [
        "Offshore wind cleared at £59 per MWh [lead: offshore wind].",
        "The census counted 900 puffin burrows [lead: puffin census].",
    ]
    result = write(" ".join([SOUND, *leads]))
    _, wind, puffins = (str(claim["evidence"]) for claim in result["claims"])
    assert "£59" in wind and "900 burrows" in puffins
    queries = [seen.query["q"] for seen in web.asked("/search")]
    assert queries.count("puffin census") == 1 and "offshore wind" not in queries


def test_code_is_quoted_or_written_from_sources(write, web):
    web.page("/auctions/2026").text += "\n## Bids\nSend a bid for the auction with: bidder --sealed"
    result = write(f"{SOUND}\n```sh\nbidder --sealed\n```\n```sh\nbidder --sealed ours.txt\n```")
    assert [(code["language"], code["origin"]) for code in result["code"]] == [
        ("sh", "quoted"),
        ("sh", "written"),
    ]
    assert all("--sealed" in str(code["evidence"]) for code in result["code"])


def test_code_cites_no_passage_that_merely_shares_a_name_with_it(write, web, model):
    web.page("/auctions/2026").text += (
        "\n## Bids\nThe auction takes bids through send_bid."
        "\n## Canteen\nThe auction's canteen has a price_list by the door."
    )

    def finds_the_bids(body, exchange):
        quote = re.search(r"(Q\d+) .*Bids", text_of(body))[1]
        number = re.search(r"(\d+)\. \(code\)", text_of(body))[1]
        return model.analyst.reply(body) | {"found": [{"n": number, "quotes": [quote]}]}

    model.always["judge"] = finds_the_bids
    (code,) = write(f"{SOUND}\n```python [n1]\nsend_bid(price_list)\n```")["code"]
    assert "canteen" in model.prompts("judge")[0] and "canteen" not in str(code["evidence"])
    assert "£172" in str(code["evidence"]) and "send_bid" in str(code["evidence"])


def test_code_that_needs_no_source_says_that_it_has_none(write):
    result = write(f"{SOUND}\n```sql\nDROP TABLE bids;\n```\n```python\nmade_up(1)\n```")
    assert [code["evidence"] for code in result["code"]] == [[]]
    assert "*Written for this report, not run*" in result["markdown"]
    assert [removed["text"] for removed in result["removed"]] == ["made_up(1)"]


def test_a_repair_is_checked_again(write, model):
    fixes = [
        {"n": 1, "text": "The price was *£172* per MWh [n1]. **Plan on that** [so n1]."},
        {"n": 2, "text": "Contracts last 64 years [n1]."},
    ]
    model.next("repairer", {"fixes": fixes})
    result = write("The price was £127 per MWh [n1]. Contracts last 47 years [n1].")
    assert claims(result) == "The price was £172 per MWh." and len(result["reasoning"]) == 1
    assert [removed["text"] for removed in result["removed"]] == ["Contracts last 47 years."]
    assert " **Plan on that** [† 1]." in result["markdown"]


def test_what_remains_does_not_lean_on_what_was_removed(write):
    draft = f"{SOUND} Wind got £71 [n1]. It is indexed [n1]. However, contracts last 15 years [n1]."
    assert claims(write(draft)).endswith("per MWh. Contracts last 15 years.")


def test_a_procedure_that_lost_a_step_says_so(write, model):
    model.analyst.lies.append("Bribe")
    result = write(f"1. {SOUND}\n2. Bribe the agency [so].\n3. Bid [so n1].")
    assert result["status"] == "partial" and "list is incomplete" in result["markdown"]


@pytest.mark.parametrize(
    "judge",
    [
        refusal(400, "no"),
        refusal(402, "pay up", "insufficient_quota_error"),
        "All fine!",
        {"supported": list(range(1, 9))},
    ],
)
def test_what_no_judge_ruled_on_gives_way_to_its_quotes_until_resumed(write, model, judge):
    model.always["judge"] = judge
    result = write(f"{SOUND} Contracts do not rise with inflation [n1].")
    assert result["status"] == "partial" and "do not rise" not in result["markdown"]
    assert [claim["text"] for claim in result["claims"]] == [
        result["claims"][0]["evidence"][0]["quote"]
    ]
    del model.always["judge"]
    model.analyst.lies.append("do not rise")
    result = resumed()
    assert (result["status"], claims(result)) == ("done", SOUND.replace(" [n1]", ""))
    assert len(model.bodies("writer")) == 1


def test_an_objection_counts_even_where_the_control_is_left_out(write, model):
    def only_objects(body, exchange):
        number = re.search(r"(\d+)\. \(fact\) Contracts do not", text_of(body))[1]
        return {"unsupported": [{"n": number, "why": "it is negated"}]}

    model.next("judge", only_objects)
    result = write(f"{SOUND} Contracts do not rise with inflation [n1].")
    assert [removed["reason"] for removed in result["removed"]] == ["it is negated"]
    assert result["status"] == "done"


async def test_the_control_varies_in_wording_and_place(model):
    async with Model(Settings.load(), print) as client:
        for n in range(8):
            await Judge(client).rule([Case(f"Heading {n}", [], "label")] * 3)
    controls = [re.search(r"(\d)\. \(fact\) (.*)", p).groups() for p in model.prompts("judge")]
    assert all(len(set(parts)) > 2 for parts in zip(*controls, strict=True))


def test_a_copied_sentence_is_judged_under_its_heading(write, web, model):
    page = web.page("/auctions/2026")
    page.text = page.text.replace("## Prices", "## Myths that are false")
    write("Contracts run for 15 years and rise with inflation [n1].")
    assert "Myths that are false" in model.prompts("judge")[0]


def test_titles_headings_headers_and_open_questions_are_judged(write, model):
    model.analyst.lies.append("fraud")
    model.next("planner", {"steps": [PRICE], "title": "Array shut for fraud"})
    rows = "| Year | Price of fraud |\n|-|-|\n| 2026 | £172 [n1] |\n| Shut for fraud | not found |"
    model.always["writer"] = f"{rows}\n| 2019 | not found |\n\n### More fraud\n{SOUND}"
    outline = {"sections": ["The fraud"], "open_questions": ["Who hid the fraud?", "Who pays?"]}
    result = write(f"{SOUND}\nOUTLINE\n{json.dumps(outline)}", "standard")
    assert "fraud" not in result["markdown"] and "Who pays?" in result["markdown"]
    assert "| 2019 | not found |" in result["markdown"] and len(result["claims"]) == 2
    assert "\n### Findings\n" in result["markdown"]


@pytest.mark.parametrize("draft", ["Nothing was found [gap].", "Quokkas are free."])
def test_when_nothing_passes_the_quotes_are_delivered_until_resumed(write, model, draft):
    result = write(draft)
    assert (result["status"], result["mode"]) == ("partial", "digest")
    assert "did not pass" in result["markdown"] and "free" not in result["markdown"]
    model.always["writer"] = SOUND
    assert resumed()["status"] == "done"
