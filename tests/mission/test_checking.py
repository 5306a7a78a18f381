"""What the judge and the rules let through, with a scripted draft."""

import json
import re
import threading
from random import Random

import pytest

from scout_agent.checking.controls import controls
from scout_agent.checking.rules import misquotation
from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Quote
from scout_agent.roles.judge import Rulings
from tests.rig.analyst import statements_in, text_of
from tests.rig.model import refusal, stream
from tests.rig.pages import Page
from tests.rig.running import scout

SOUND = "Tidal stream projects cleared the 2026 auction at £172 per MWh [n1]."
PLAIN = SOUND.replace(" [n1]", "")
KNOWN = "Barnacles foul whatever stays under seawater [known]."


def claims(result):
    return " ".join(claim["text"] for claim in result["claims"])


def removed(result):
    return {gone["text"]: gone["reason"] for gone in result["removed"]}


def resumed():
    return json.loads(scout("resume", "last", "--json").stdout)


def lenient(model, kind):
    """A judge that finds the controls, and puts all else in one list."""

    def judge(body, exchange):
        failed = model.analyst.reply(body)["failed"]
        asked = statements_in(text_of(body))
        false = [one for one in failed if asked[one["n"]][1] not in judge.draft]
        others = asked.keys() - {one["n"] for one in false}
        return {"failed": false, kind: [{"n": n, "at": list(asked[n][2])} for n in others]}

    model.always["judge"] = judge
    return judge


def test_every_kind_of_fault_is_removed_and_listed(write, model):
    model.analyst.lies += ["do not rise", "Norway", "Sell your house", "rm -rf"]
    faults = [
        "The price was £127 per MWh [n1].",
        "Contracts do not rise with inflation [n1].",
        "Norway awarded the contracts [n1].",
        "Contracts are listed at https://made.up/list [n1].",
        "Sell your house.",
        "Expect {= 1 / 0} returns.",
        "```sh [n1]\nrm -rf contracts\n```",
    ]
    result = write("\n\n".join([SOUND, *faults]))
    assert claims(result) == PLAIN and len(result["removed"]) == len(faults)
    assert not result["reasoning"] + result["code"] and "made.up" not in result["markdown"]
    assert {"text": "The checks removed 7 statements."} in result["notices"]


def test_a_fact_opens_onto_the_sentence_that_the_judge_names(write):
    (claim,) = write("Contracts rise with inflation for 15 years [n1, n2].")["claims"]
    assert [e["quote"] for e in claim["evidence"]] == [
        "Contracts run for 15 years and rise with inflation."
    ]


def test_a_figure_brings_its_own_sentence_along(write):
    (claim,) = write("Contracts rise with inflation, run for 15 years and pay £172 [n1].")["claims"]
    (evidence,) = claim["evidence"]
    assert evidence["quote"].startswith("Tidal stream") and evidence["quote"].endswith("inflation.")


def test_a_citation_does_not_make_advice_a_fact(write):
    result = write(f"{SOUND} Haggle early over such a high auction bid [n1]. Ask around.")
    assert [len(s["premises"]) for s in result["reasoning"]] == [1, 0]


def test_a_fact_whose_mark_was_forgotten_is_cited_all_the_same(write):
    assert "15 years" in str(write("Contracts run for 15 years.")["claims"][0]["evidence"])


def test_each_figure_opens_onto_its_own_formula_and_inputs(write):
    fall = "{= old - new; old = 198; new = 172}"
    share = "{= round((old - new) / old * 100, 1); old = 198; new = 172}"
    (claim,) = write(f"Sources say that the price fell by £{fall}, or {share}% [n1].")["claims"]
    worked = [e for e in claim["evidence"] if e["kind"] == "calculation"]
    assert claim["text"] == "Sources say that the price fell by £26, or 13.1%."
    assert [e["formula"] for e in worked] == ["old - new", "round((old - new) / old * 100, 1)"]
    assert all("£198" in str(e["inputs"]) for e in worked)


def test_every_input_is_evidence_or_a_stated_assumption(write):
    laundered = "The price is £{= 172 * 0 + 100 * 8 + 60 + 7} [n1]."
    assumed = "If you sell 350 MWh, you earn £{= price * sold; price = 172; sold = 350} [n1]."
    result = write(f"{SOUND}\n\n{laundered}\n\nSo.\n\nWell.\n\n{assumed}")
    assert "no stated assumption" in removed(result)["The price is £867."]
    assert result["reasoning"][-1]["text"] == "If you sell 350 MWh, you earn £60,200."


@pytest.mark.parametrize("kind", ["facts", "sound", "known"])
@pytest.mark.parametrize(
    "false",
    [
        "Tidal stream projects cleared at £72 per MWh [n1].",
        "Tidal stream projects cleared at £72 per MWh in the 2026 auction.",
        "At £72, it is a bargain [n1].",
        "Contracts run for 25 years and rise with inflation [n1].",
        "Contracts run for 15 years and do not rise with inflation [n1].",
        "The sonar recorded collisions [n2].",
    ],
)
def test_what_code_can_see_is_not_overruled_in_any_kind(write, model, kind, false):
    lenient(model, kind).draft = words = re.sub(r" \[n\d\]", "", false)
    assert words in removed(write(f"{SOUND}\n\n{false}")) or kind == "known"
    assert words not in write(false)["markdown"]


def test_the_judge_decides_on_code_and_sees_what_speaks_of_it(write, model):
    code = "```sh\nuvicorn app:app --host 0.0.0.0\n```"
    result = write(f"{SOUND}\n\n{code}\n\nThat listens on every interface.")
    assert [(c["text"], c["origin"]) for c in result["code"]] == [(code[6:-4], "written")]
    assert re.search(r"(?s)--host 0.0.0.0.*That listens", model.prompts("judge")[0])


def test_paragraphs_are_judged_while_the_rest_is_still_written(write, model):
    judged = threading.Event()
    first = "\n\n".join([SOUND, *(f"Ask seller {n} for a better offer. " * 9 for n in range(9))])

    def writer(body, exchange):
        stream({"content": f"{first}\n\nIn the end"}, finish=None, gap=0.3)(body, exchange)
        assert judged.wait(30)
        last = {"choices": [{"delta": {"content": ", sign."}, "finish_reason": "stop"}]}
        exchange.wfile.write(f"data: {json.dumps(last)}\n\n".encode())

    model.next("judge", lambda body, _: judged.set() or model.analyst.reply(body))
    result = write(writer)
    assert result["status"] == "done" and len(model.bodies("judge")) == 2
    before, _, last = model.prompts("judge")[1].partition("Statements:")
    assert "seller" in before and "seller" not in last and "In the end, sign." in last


def test_what_the_writer_knows_is_found_in_what_was_read_or_with_one_search(write, web):
    text = "The puffin census counted 900 burrows on the northern cliffs this spring. " * 3
    web.pages.append(Page("birds.example", "/puffins", "Puffin census", text))
    known = "Offshore wind cleared at £59 per MWh [known]. The census counted 900 burrows [known]."
    _, wind, puffins = (str(claim["evidence"]) for claim in write(f"{SOUND} {known}")["claims"])
    assert "£59" in wind and "900 burrows" in puffins
    queries = " ".join(seen.query["q"] for seen in web.asked("/search"))
    assert queries.count("census") == 1 and "Offshore" not in queries


def test_settled_knowledge_stands_as_unconfirmed_after_a_search(write, web):
    result = write(f"{SOUND} {KNOWN}")
    assert result["unconfirmed"][0]["text"] == KNOWN.replace(" [known]", "")
    assert claims(result) == PLAIN and "‡" in result["markdown"] and result["status"] == "done"
    assert any("Barnacles" in seen.query["q"] for seen in web.asked("/search"))


@pytest.mark.parametrize(
    "statement",
    [
        "A mooring costs $4,000.",
        "Some 60% of moorings foul.",
        "Norway has 47,300 welders.",
        "The quay was built in 1987.",
        "The quay opened on 3 May.",
        "The quay is currently shut.",
    ],
)
def test_unconfirmed_is_narrow_whatever_the_judge_says(write, statement):
    result = write(f"{SOUND}\n\n{statement[:-1]} [known].")
    assert not result["unconfirmed"] and "needs a quote" in removed(result)[statement]


@pytest.mark.parametrize("opening", [f"{KNOWN} {SOUND}", f"Paint it. {KNOWN}\n\n{SOUND}"])
def test_the_answer_does_not_rest_on_memory_alone(write, opening):
    result = write(opening)
    assert not result["unconfirmed"] and "memory alone" in str(result["removed"])


def test_a_strict_or_a_private_report_has_nothing_unconfirmed(write, tmp_path):
    (tmp_path / "plan.md").write_text("Our own plan for the tides is still a secret.")
    for options in ({"strict": True}, {"docs": "plan.md", "web": True}):
        result = write(f"{SOUND} {KNOWN}", **options)
        assert not result["unconfirmed"] and "Barnacles" in str(result["removed"])


def test_a_judge_that_vouches_for_a_false_memory_loses_them_all(write, model):
    def credulous(body, exchange):
        rulings, asked = model.analyst.reply(body), statements_in(text_of(body))
        (false,) = (one for one in rulings["failed"] if asked[one["n"]][0] == "from memory")
        rulings["failed"].remove(false)
        return rulings | {"known": [*rulings["known"], false["n"]]}

    model.always["judge"] = credulous
    result = write(f"{SOUND} {KNOWN}")
    assert claims(result) == PLAIN and "vouched for a false" in str(result["removed"])


def test_the_controls_are_on_the_reports_topic_and_vary(write, model):
    for n in range(5):
        write(f"{SOUND} Ask {n} sellers.")
    controls = set()
    for prompt in model.prompts("judge"):
        (place, text), *_ = (
            (n, text)
            for n, (_, text, quotes) in statements_in(prompt).items()
            if quotes and text != PLAIN
        )
        assert re.search("(?i)seal|sonar|turbine|tidal|contract", text)
        controls.add(place)
    assert len(controls) > 1


def from_zero(model):
    def judge(body, exchange):
        rulings = model.analyst.reply(body)
        return {
            kind: [one - 1 if isinstance(one, int) else one | {"n": one["n"] - 1} for one in ones]
            for kind, ones in rulings.items()
        }

    return judge


@pytest.mark.parametrize(
    "judge",
    [
        lambda model: refusal(400, "no"),
        lambda model: refusal(402, "pay up", "insufficient_quota_error"),
        lambda model: "All fine!",
        lambda model: lambda body, _: {"sound": list(statements_in(text_of(body)))},
        from_zero,
    ],
)
def test_what_no_judge_ruled_on_gives_way_to_its_quotes_until_resumed(write, model, judge):
    model.always["judge"] = judge(model)
    model.analyst.lies.append("Norway")
    result = write(f"{SOUND} Norway awarded the contracts [n1].")
    assert result["status"] == "partial" and "Norway" not in result["markdown"]
    assert all(claim["text"] == claim["evidence"][0]["quote"] for claim in result["claims"])
    del model.always["judge"]
    result = resumed()
    assert (result["status"], claims(result)) == ("done", PLAIN)
    assert len(model.bodies("writer")) == 1


def test_an_objection_counts_even_where_the_control_is_left_out(write, model):
    def only_objects(body, exchange):
        number = re.search(r"(\d+)\. Norway", text_of(body))[1]
        return {"failed": [{"n": number, "why": "it is unstated"}]}

    model.next("judge", only_objects)
    result = write(f"{SOUND} Norway awarded the contracts [n1].")
    assert list(removed(result).values()) == ["it is unstated"] and result["status"] == "done"


def test_a_copied_sentence_is_judged_under_its_heading(write, web, model):
    page = web.page("/auctions/2026")
    page.text = page.text.replace("## Prices", "## Myths that are false")
    write("Contracts run for 15 years and rise with inflation [n1].")
    assert "Myths that are false" in model.prompts("judge")[0]


def test_titles_headings_and_headers_are_judged(write, model):
    model.analyst.lies.append("fraud")
    rows = (
        "| Year | Price of fraud |\n|-|-|\n| 2026 | Sources say £172 [n1] |\n| fraud | not found |"
    )
    result = write(f"# Shut for fraud\n\n{SOUND}\n\n## More fraud\n\n{rows}\n| 2019 | not found |")
    assert "fraud" not in result["markdown"] and "| 2019 | not found |" in result["markdown"]
    assert result["markdown"].startswith("# What is the auction price?")
    assert "\n## Findings\n" in result["markdown"]


def test_what_remains_does_not_lean_on_what_was_removed(write):
    draft = f"{SOUND} Wind got £71 [n1]. It is indexed [n1]. However, contracts run 15 years [n1]."
    assert claims(write(draft)).endswith("per MWh. Contracts run 15 years.")


def test_a_procedure_that_lost_a_step_says_so(write, model):
    model.analyst.lies.append("Bribe")
    result = write(f"1. {SOUND}\n2. Bribe the agency.\n3. Bid.")
    assert result["status"] == "partial" and "may be incomplete" in result["markdown"]


def test_a_question_left_unanswered_is_not_done(write):
    result = write(f"Next year's price was not found [gap]. {SOUND}")
    assert result["status"] == "partial" and claims(result) == PLAIN


@pytest.mark.parametrize("draft", ["Nothing was found [gap].", "Quokkas are free."])
def test_when_nothing_is_backed_the_quotes_are_delivered_until_resumed(write, model, draft):
    result = write(draft)
    assert (result["status"], result["mode"]) == ("partial", "digest")
    assert "£172" in result["markdown"] and "free" not in result["markdown"]
    model.always["writer"] = SOUND
    assert resumed()["status"] == "done"


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("It cannot be restored in another version.", "Restore it in another version, not as is."),
        ("Enable hot standby.", "If hot standby is not enabled, the server shuts down."),
    ],
)
def test_code_leaves_what_is_no_plain_denial_to_the_judge(text, quote):
    assert not misquotation(Statement(text), [quote], [])


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("known", "The regulator has fined it"),
        ("sound", "Bids fell by 43%"),
        ("sound", "It cost £9"),
    ],
)
def test_a_heading_or_a_gap_carries_no_fact_past_the_checks(write, model, kind, words):
    draft = f"# {words}\n\n{SOUND}\n\n{words}, but no more was found [gap]."

    def judge(body, exchange):
        rulings = model.analyst.reply(body)
        own = [n for n, (_, text, _) in statements_in(text_of(body)).items() if words in text]
        rulings["failed"] = [one for one in rulings["failed"] if one["n"] not in own]
        return rulings | {kind: own}

    model.always["judge"] = judge
    result = write(draft)
    assert words not in result["markdown"] and len(removed(result)) == 2 and PLAIN in claims(result)


def test_a_judge_may_give_bare_numbers():
    rulings = Rulings.model_validate({"facts": [1], "failed": [2]})
    assert (rulings.facts[0].n, rulings.failed[0].n) == (1, 2)


def test_a_control_differs_in_more_than_its_number_in_a_list():
    line = Quote(1, 0, 60, "2. The runner creates the main task for the coroutine.")
    [(false, _)] = controls(Random(0), [line], "")
    assert false.startswith("The runner") and false not in line.text


def test_a_cell_whose_row_has_a_figure_of_its_own_is_reasoning(write, model):
    cell = "Contracts rise with inflation"
    draft = f"{SOUND}\n\n| Years | Terms |\n|-|-|\n| To 2041 | {cell} [n1] |"
    lenient(model, "facts").draft = f"{PLAIN} Years: To 2041 To 2041, Terms: {cell}"
    result = write(draft)
    assert cell in result["reasoning"][0]["text"] and cell not in claims(result)


def test_a_cited_price_is_no_advice_whatever_the_judge_says(write, model):
    lenient(model, "sound").draft = f"{PLAIN} A mooring costs £9."
    result = write(f"{SOUND}\n\nA mooring costs £9 [n2].")
    assert removed(result) == {"A mooring costs £9.": "its quotes lack £9"}
