"""Where rows and columns come from, and how a table goes on in its thread."""

import json
import re
import shutil
from pathlib import Path

import pytest

import scout_agent
from scout_agent.errors import UsageError
from scout_agent.export.data import to_data
from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.table import Column, Row
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from scout_agent.text.names import Names, is_spelled_in, spelling_key
from scout_agent.workflows.table.request import with_table
from tests.rig.analyst import text_of
from tests.rig.model import refusal
from tests.rig.pages import Page, lines
from tests.rig.running import finish, resume, run, scout, start
from tests.rig.tables import passages_of
from tests.sources.pdfs import pdf
from tests.table.firms import (
    FIRMS,
    ask,
    fill_file,
    grid,
    profile,
    queries,
    start_table,
    values,
    write_contracts,
)


@pytest.fixture
def listed(firms, model):
    model.analyst.row_pattern = "|".join(FIRMS)
    model.analyst.row_queries, model.analyst.proposed_columns = ["supplier profile"], ["Owner"]
    return firms


async def refresh(mission):
    return await finish(Mission.refresh(mission.id, mission.settings))


def test_names_are_found_whole_and_merged_across_spellings():
    names = Names(enumerate(["work_mem", "C", "C++", "Python 3.1", "Café Müller GmbH", "東京"]))
    assert not names.within("maintenance_work_mem in Python 3.11, or C#")
    assert set(names.within("C++ at cafe muller's in 東京都; see work_mem.")) == {0, 2, 4, 5}
    assert is_spelled_in("General Mills, Inc.", "2022/GENERALMILLS_10K.pdf")
    assert not is_spelled_in("Meta", "metal prices.pdf")
    assert Names(enumerate(["Acme Ltd", "Acme AG", "Acme"])).within("Acme AG grew").keys() == {1}
    assert spelling_key("The Digital Ocean") == spelling_key("DigitalOcean, Inc.")
    assert spelling_key("Mercury (planet)") != spelling_key("Mercury (element)")


async def test_found_rows_are_merged_quoted_and_judged(listed, model):
    def lists_more(body, exchange):
        reply = model.analyst.reply(body)
        first = next(row for row in reply["rows"] if row["name"] == "Alder Pumps")
        reply["rows"] += [first | {"name": "ALDER PUMPS Ltd"}, first | {"name": "Invented Inks"}]
        return reply

    model.next("lister", lists_more)
    model.analyst.lies.append("Cedar Cables gets a row")
    mission = await finish(start_table([], []))
    assert values(mission) == {"Alder Pumps": ("Mira Holding",), "Birch Valves": ("Osk Group",)}
    data = to_data(mission.state)
    assert all(row["evidence"] for row in data["rows"]) and len(data["removed"]) == 2
    assert "The list may be incomplete" in data["markdown"] and "ALDER" in str(data["notices"])


async def test_a_list_is_likely_complete_once_a_round_adds_nothing(listed, model):
    listed.pages.append(profile("Alder Pumps", "1987", "Mira Holding", "news.example"))
    listed.pages[-1].title, listed.pages[-1].text = "Harbour gazette", "Alder Pumps hires. " * 30
    model.next("lister", lambda body, _: model.analyst.reply(body) | {"queries": ["gazette"]})
    assert "likely complete" in to_data((await finish(start_table([], []))).state)["markdown"]
    first, last = model.prompts("lister")
    assert "Already found:" not in first
    assert set(re.search("Already found: (.*)", last)[1].split("; ")) == set(FIRMS)


async def test_a_failed_listing_is_resumed(listed, model):
    model.always["lister"] = refusal(400, "this request is refused")
    mission = await finish(start_table([], []))
    assert mission.state.status == "failed" and "No rows were found" in mission.state.reason
    del model.always["lister"]
    assert set(values(await resume(mission))) == set(FIRMS)


async def test_run_hands_a_table_shaped_goal_over_and_its_thread_stays_a_table(listed, model):
    model.next("planner", {"table": True})
    mission = await run("The owner of every supplier")
    assert mission.state.status == "done" and set(values(mission)) == set(FIRMS)
    assert values(await refresh(mission)) == values(mission) and len(model.bodies("planner")) == 1


async def test_the_review_edits_rows_and_columns_before_any_cell_is_paid_for(firms, model):
    def review(event, mission):
        if isinstance(event, ev.PlanProposed):
            assert not model.bodies("extractor")
            rows = [Row(3, "Cedar Cables"), mission.state.table.rows[0]]
            mission.approve_table(rows, [Column.parse("Owner: who holds it")])

    mission = await finish(start_table(["Alder Pumps", "Birch Valves"], review_plan=True), review)
    assert values(mission) == {"Cedar Cables": ("Tern Capital",), "Alder Pumps": ("Mira Holding",)}


async def test_a_turn_researches_only_what_it_adds(firms, model):
    first = await finish(start_table(["Alder Pumps", "Birch Valves"], ["Founded"]))
    model.requests.clear()
    await ask(first, "Add a column for Owner")
    assert not any("Founded" in prompt for prompt in model.prompts("extractor"))
    answer = await ask(first, "When was Alder Pumps founded?")
    assert not answer.state.is_version and "1987" in model.prompts("editor")[0]
    firms.requests.clear()
    third = await ask(first, "Add a row for Cedar Cables")
    assert values(third) == FIRMS and third.state.is_version
    assert all(query.startswith("Cedar") for query in queries(firms))
    last = await ask(first, "remove rows Birch Valves; Cedar Cables", use_model=False)
    assert values(last) == {"Alder Pumps": FIRMS["Alder Pumps"]}
    restored = await finish(Mission.restore(third.id, first.settings))
    assert values(restored) == values(await refresh(first)) == FIRMS


async def test_a_turn_researches_again_what_rested_on_an_edited_document(firms):
    write_contracts()
    first = await finish(start_table([], ["Counterparty"], "Each contract", docs=["contracts"]))
    contract = Path("contracts/a.md")
    contract.write_text(contract.read_text().replace("Zebrin Works", "Yarrow Mills"))
    second = await ask(first, "Add a column for Notice")
    assert values(second) == {"a.md": ("Yarrow Mills", "30 days"), "b.md": ("Quillon Ltd", "")}


async def test_a_row_is_looked_up_in_the_file_of_its_name_and_year(firms, model):
    Path("reports").mkdir()
    for name, staff in (("Alder Pumps 2021", 10), ("Alder Pumps 2022", 20), ("Birch 2022", 30)):
        pages = [f"We make {n} parts for harbours and {chr(97 + n) * 5} ships." for n in range(12)]
        pages[7] = f"People. The staff is {staff}."
        Path(f"reports/{name}.pdf").write_bytes(pdf(*pages))
    first = await fill_file("Firm,Year,Staff\nAlder Pumps,2022,\nBirch,2022,\n", docs=["reports"])
    assert [row[2] for row in grid(first)[1:]] == ["20", "30"] and not firms.requests
    model.requests.clear()
    assert grid(await refresh(first)) == grid(first) and not model.requests


async def test_a_refresh_lists_the_cells_that_changed_and_keeps_those_it_cannot_check(firms):
    first = await finish(start_table())
    firms.pages[0] = profile("Alder Pumps", "1987", "Vole Partners")
    firms.pages[1].text = firms.pages[1].text.replace("Its owner is Osk Group.", "")
    firms.pages[2].status = 403
    second = await refresh(first)
    data = to_data(second.state)
    assert {change["claim"]: change["kind"] for change in data["changes"]} == {
        "Alder Pumps, Founded: 1987": "unchanged",
        "Alder Pumps, Owner: Mira Holding": "changed",
        "Birch Valves, Founded: 2004": "unchanged",
        "Birch Valves, Owner: Osk Group": "unbacked",
        "Cedar Cables, Founded: 1961": "unchecked",
        "Cedar Cables, Owner: Tern Capital": "unchecked",
    }
    assert data["changed"] and "Mira Holding → Vole Partners" in data["markdown"]
    assert data["status"] == "partial" and values(second)["Cedar Cables"] == FIRMS["Cedar Cables"]
    firms.pages[2].status = 200
    assert to_data((await refresh(first)).state)["changed"] is False


async def test_a_refresh_asks_the_model_only_about_what_is_new(firms, model):
    first = await finish(start_table(columns=["Founded", "Staff"]))
    model.requests.clear()
    assert not (await refresh(first)).state.report.changed and not model.requests
    firms.pages[1].text += "\n\nThe staff is 40."
    changes = (await refresh(first)).state.report.changes
    assert [c.claim for c in changes if c.kind != "unchanged"] == ["Birch Valves, Staff: 40"]


async def test_a_table_of_format_2_takes_turns(firms, home):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "home-2", home, dirs_exist_ok=True)
    [stored] = (
        p.parent.name for p in home.glob("*/*/journal.jsonl") if "TablePlan" in p.read_text()
    )
    for message in ("add column Age = 2026 - Founded", "sort by Founded descending"):
        turn = await finish(Mission.ask(stored, message, Settings.load()))
    assert turn.state.status == "done" and "1987" in values(turn)["Alder Pumps"][0]
    assert "Age" in to_data(turn.state)["columns"]


async def test_a_refresh_is_told_in_the_tables_language(firms, model):
    model.next("tabulator", {"columns": [], "language": "de"})
    first = await finish(start_table(language="German"))
    markdown = to_data((await refresh(first)).state)["markdown"]
    assert "## Heutige Tabelle" in markdown and "Es wurde keine Änderung gefunden." in markdown


def ferry_page(title="Ferry pass", heading="Price"):
    text = lines(
        "This page is kept by the harbour office, which brings it up to date every week. " * 2,
        f"## {heading}\nThe ferry pass price is $10.",
    )
    return Page("ferry.example", "/pass", title, text)


@pytest.mark.parametrize(
    ("place", "use_model", "figures"),
    [
        ("heading", True, ("$10 per year", "$10 per month")),
        ("title", True, ("$10 per year", "$10 per month")),
        ("heading", False, ("Ferry pass per year", "Ferry pass per month")),
    ],
)
async def test_a_refresh_reads_a_quote_with_what_stands_above_it(
    web, model, place, use_model, figures
):
    def with_its_period(body, exchange):
        passages = passages_of(text_of(body))
        label = next(label for label, (text, _) in passages.items() if "$10" in text)
        period = re.search(r"per \w+", passages[label][1])[0]
        return {"cells": [{"row": 1, "col": 1, "value": f"$10 {period}", "at": [label]}]}

    model.always["extractor"] = with_its_period
    web.pages = [ferry_page(**{place: "Ferry pass per year"})]
    first = await finish(start_table(["Ferry pass"], ["Price"], "Ferry", use_model=use_model))
    assert not (await refresh(first)).state.report.changed
    web.pages = [ferry_page(**{place: "Ferry pass per month"})]
    (change,) = (await refresh(first)).state.report.changes
    assert change.kind == "changed"
    assert change.old_figure.endswith(figures[0]) and change.new_figure.endswith(figures[1])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rows": map(str, range(1001))}, "1,001 rows; the limit is 1,000"),
        ({"columns": map(str, range(31))}, "31 columns; the limit is 30"),
        ({"columns": ["Owner", "owner: who"]}, "Two columns"),
        ({"columns": [" "]}, "no name"),
        ({"rows": "none.csv"}, "Cannot read the rows"),
        ({"rows": []}, "empty"),
        ({"rows": ["a"], "use_model": False}, "--column"),
        ({"columns": ["a"], "use_model": False}, "--rows"),
    ],
)
def test_a_wrong_table_is_refused_before_anything_is_stored(firms, home, options, cause):
    with pytest.raises(UsageError, match=cause):
        scout_agent.table("Suppliers", **options)
    assert not list(home.glob("missions/*"))


@pytest.mark.parametrize(
    "saved",
    [
        b"Alder, Inc.\n\n  Birch \n",
        "1. Alder, Inc.\r\n2. Birch".encode("utf-16"),
        b"Firm\tCountry\nAlder, Inc.\tNorway\nBirch\t\n",
    ],
)
def test_a_text_file_has_a_row_on_each_line(saved):
    Path("rows.txt").write_bytes(saved)
    request = with_table(MissionRequest("Suppliers", rows_file="rows.txt"))
    assert [row[0] for row in request.rows] == ["Alder, Inc.", "Birch"]


async def test_a_refresh_without_a_model_keeps_the_values_whose_quotes_stand(firms):
    first = await finish(start_table())
    second = await finish(Mission.refresh(first.id, first.settings, use_model=False))
    assert values(second) == FIRMS and not second.state.report.changed


async def test_a_first_line_that_is_no_header_stays_a_row(firms, model):
    Path("rows.csv").write_text("Alder Pumps,Norway\nBirch Valves,Chile\n")
    model.next("tabulator", {"columns": [], "header_is_row": True})
    mission = await finish(
        start("Suppliers", kind="table", rows_file="rows.csv", columns=["Owner"])
    )
    assert list(values(mission)) == ["Alder Pumps", "Birch Valves"]


def test_the_command_fills_a_file_keeps_its_columns_and_never_overwrites_it(firms, model):
    saved = (
        "\ufeffSuppliers 2026;;\r\n;;\r\nFirm;Country;Owner\r\nAlder Pumps;Norway;\r\n;=1+1;\r\n"
    )
    Path("rows.csv").write_bytes(saved.encode())
    table = ("table", "Supplier list", "--rows", "rows.csv")
    done = scout(*table, "-o", "filled.csv", "--json")
    assert done.returncode == 0 and json.loads(done.stdout)["columns"] == ["Owner"]
    assert Path("filled.csv").read_text("utf-8-sig").splitlines() == [
        "Firm,Country,Owner",
        "Alder Pumps,Norway,Mira Holding",
        ",'=1+1,not researched",
    ]
    assert "Alder Pumps (Country: Norway)" in model.prompts("extractor")[0]
    for command in (table, ("refresh", "last"), ("export", "last")):
        assert scout(*command, "-o", "./rows.csv").returncode == 2
    assert Path("rows.csv").read_bytes() == saved.encode()
