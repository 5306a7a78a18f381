"""Nothing is lost; and where something has to be, the user is told."""

import json
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pytest

from scout_agent import research
from scout_agent.roles import depth
from tests.rig.analyst import call, passages_in, text_of
from tests.rig.model import stream
from tests.rig.pages import GOAL, Page
from tests.rig.running import scout
from tests.sources.pdfs import pdf
from tests.sources.test_documents import scanned

QUESTION = "What does the Skerrin ferry pass cost?"
FILLER = "The Skerrin ferry pass is popular with islanders, who ask about its cost quite often."


def quotes(result):
    return " ".join(e["quote"] for claim in result["claims"] for e in claim["evidence"])


def pass_page(price, site="ferry.example", **more):
    text = f"The Skerrin ferry pass does cost ${price} for each month of the year."
    return Page(site, f"/{site}", "What the Skerrin ferry pass does cost", text, **more)


@pytest.fixture
def ferries(web, model):
    web.pages[:] = [
        Page(f"{n}.example", f"/{n}", "Ferry", f"Trip {n} was calm. {FILLER}") for n in range(7)
    ]
    model.analyst.questions, model.analyst.answer_words = (
        {QUESTION: ["Skerrin ferry pass cost"]},
        150,
    )
    return web


@pytest.mark.parametrize("options", [{"depth": "quick"}, {}, {"use_model": False}])
def test_the_best_hit_is_used_however_slow_it_is(ferries, options):
    ferries.pages.insert(0, pass_page(29, delay=2))
    assert "$29" in quotes(research(QUESTION, **options))


@pytest.mark.parametrize("slow", [0, 1])
def test_a_hit_that_arrives_during_another_search_keeps_its_rank(ferries, model, slow):
    ferries.pages.insert(0, pass_page(29))
    ferries.pages[slow] = replace(ferries.pages[slow], delay=0.7)

    def search(seen, exchange):
        exchange.pause(2 if "zebra" in str(seen.query) else 0)
        exchange.send(ferries._search(seen))

    ferries.routes["/search"] = search
    model.next("planner", {"steps": [{"question": QUESTION, "queries": [QUESTION, "zebra"]}]})
    research(QUESTION)
    prompt = model.prompts("executor")[0]
    assert "$29" in passages_in(prompt)[0][1] and "Trip 0" in prompt


def test_a_recalled_price_gives_way_to_todays(ferries, model):
    ferries.pages.insert(0, pass_page(49))
    assert "$49" in quotes(research(QUESTION, use_model=False))
    ferries.pages[0] = pass_page(29, delay=2)

    def from_memory(body, exchange):
        labels = [label for label, text in passages_in(text_of(body)) if "$49" in text]
        return "Done.", [call("save_note", passages=labels[:1])]

    model.next("executor", from_memory)
    result = research(QUESTION)
    assert "$29" in quotes(result) and "$49" not in quotes(result)


def test_text_in_which_near_copies_differ_is_kept(web):
    shared = "\n".join(f"Witness {n} spoke of the storm at length. {FILLER * 2}" for n in range(9))
    first = Page(
        "a.example", "/a", "Storm deaths", f"The storm left 41 dead. {FILLER * 2}\n{shared}"
    )
    web.pages[:] = [
        first,
        replace(first, site="b.example", path="/b", text=first.text.replace("41", "14")),
    ]
    result = research("How many dead did the storm leave?", use_model=False)
    assert "41 dead" in quotes(result) and "14 dead" in quotes(result)
    assert quotes(result).count("Witness 0") <= 1 and "mostly repeats" in str(result["notices"])


def test_cut_off_notes_are_asked_for_again(web, model):
    model.analyst.questions = {"What does tidal power cost?": ["tidal auction price"]}

    def cut(body, exchange):
        function = {"name": "save_note", "arguments": '{"passages": ["1.'}
        calls = [{"index": 0, "function": function}]
        stream({"tool_calls": calls}, finish="length")(body, exchange)

    model.next("executor", cut)
    assert research(GOAL, depth="quick")["status"] == "done"
    assert "£172" in model.prompts("executor")[1] and "[n2]" in model.prompts("writer")[0]


def test_a_draft_that_cannot_be_finished_is_partial(web, model):
    model.always["writer"] = stream({"content": "Bid low [n1]. And th"}, finish="length")
    result = research(GOAL, depth="quick")
    assert result["status"] == "partial" and "not written to its end" in result["markdown"]


def test_steps_past_the_limit_are_named_by_every_output(web, model):
    steps = [{"question": f"What of tidal array {n}?", "queries": ["tidal"]} for n in range(15)]
    model.always["planner"] = {"steps": steps}
    done = scout("run", GOAL, "--depth", "quick", "--json")
    result = json.loads(done.stdout)
    assert done.returncode == 3 and len(model.bodies("executor")) == 6
    for told in (done.stderr, result["markdown"], str(result["notices"])):
        assert "What of tidal array 14?" in told


def test_a_small_window_leaves_no_note_out_untold(web, model, monkeypatch):
    monkeypatch.setenv("SCOUT_CONTEXT_TOKENS", "4096")
    lines = (
        f"Tidal power array {n} has a cost, and wildlife lives near it. {FILLER}" for n in range(99)
    )
    web.pages[:] = [Page("a.example", "/a", "Tidal power cost", "\n".join(lines))]
    model.analyst.notes_per_turn = 99
    monkeypatch.setattr(depth, "DEPTHS", {"quick": replace(depth.DEPTHS["quick"], turn_chars=6000)})
    model.always["writer"] = "Bid low [n1]."
    result = research(GOAL, depth="quick")
    assert result["status"] == "partial" and "had no room for" in result["markdown"]


def test_an_address_in_the_goal_that_cannot_be_read_is_told(web):
    result = research(f"Is {web.url}/gone right about the tidal auction price?", use_model=False)
    assert result["status"] == "partial" and "could not be read: " in result["markdown"]


def test_a_search_service_that_fails_beside_documents_is_told(tmp_path):
    (tmp_path / "a.md").write_text(FILLER)
    result = research(QUESTION, docs="a.md", web=True, use_model=False)
    assert result["status"] == "partial" and "Not fully researched" in result["markdown"]


@pytest.mark.parametrize(("question", "status"), [(QUESTION, "done"), ("Which otters?", "partial")])
def test_a_few_scanned_pages_matter_once_their_file_is_cited(question, status, monkeypatch):
    monkeypatch.setenv("SCOUT_OCR", "off")
    Path("docs").mkdir()
    Path("docs/ferry.md").write_text(FILLER)
    file = pypdfium2.PdfDocument(pdf(*(f"Otters live in holt {n}." for n in range(9))))
    file.import_pages(pypdfium2.PdfDocument(scanned("The last page was scanned.")))
    file.save("docs/wildlife.pdf")
    result = research(question, docs="docs", use_model=False)
    assert result["status"] == status
    assert ("page 10" in result["markdown"]) == (status == "partial")


def test_passages_are_kept_though_the_executor_searches_on_its_last_turn(web, model):
    model.always["executor"] = lambda body, exchange: ("", [call("web_search", query="tides")])
    assert "seabed turbines" in quotes(research(GOAL, depth="quick"))
