"""How cells are filled, checked, and kept when something goes wrong."""

import re
from pathlib import Path

import pytest

from scout_agent.export.data import to_data
from tests.rig.model import refusal, stall, stream
from tests.rig.running import finish, resume, start
from tests.table.firms import (
    FIRMS,
    cells,
    directory,
    profile,
    queries,
    start_table,
    values,
    write_contracts,
)

BROKEN = refusal(400, "this request is refused")


async def test_every_cell_is_judged_with_its_row_and_column(firms, model):
    mission = await finish(start_table([*FIRMS, "Nowhere Nails"]))
    assert mission.state.status == "done"
    assert values(mission) == FIRMS | {"Nowhere Nails": ("", "")}
    assert cells(mission)["Nowhere Nails"]["Owner"]["status"] == "not found"
    assert "is 2004" in cells(mission)["Birch Valves"]["Founded"]["evidence"][0]["quote"]
    assert "Birch Valves, Owner: Osk Group" in model.prompts("judge")[0]
    claim = to_data(mission.state)["claims"][0]
    assert (claim["row"], claim["column"], claim["text"]) == ("Alder Pumps", "Founded", "1987")


async def test_rows_share_a_page_and_model_calls(firms, model):
    firms.pages = [directory(40)]
    mission = await finish(start_table([f"Firm{n}x" for n in range(40)]))
    assert values(mission) == {f"Firm{n}x": (str(1900 + n), f"Holder {n}") for n in range(40)}
    assert len(firms.asked("/all")) == 1 and len(model.bodies("extractor")) == 10


async def test_sources_that_disagree_give_a_conflict_with_both_quotes(firms):
    firms.pages.append(profile("Alder Pumps", "1978", "Mira Holding", "news.example"))
    row = cells(await finish(start_table()))["Alder Pumps"]
    assert (row["Founded"]["status"], row["Owner"]["status"]) == ("conflict", "found")
    assert len({evidence["url"] for evidence in row["Founded"]["evidence"]}) == 2
    assert "1978" in row["Founded"]["value"] and "1987" in row["Founded"]["value"]


async def test_a_neighbours_value_is_refused_even_if_the_judge_would_pass_it(firms, model):
    def takes_the_neighbours(body, exchange):
        label = re.search(r"\[(\S+)\] The year it was founded is 1901", str(body))
        entry = {"col": 1, "value": "1901", "at": [label[1]] if label else []}
        return {"cells": [entry | {"row": 1}, entry | {"row": 2}]}

    firms.pages, model.always["extractor"] = [directory(2)], takes_the_neighbours
    mission = await finish(start_table(["Firm0x", "Firm1x"], ["Founded"]))
    assert values(mission) == {"Firm0x": ("",), "Firm1x": ("1901",)}
    assert mission.state.report.removed[0].reason == "its quote is about another row"


async def test_a_value_that_fails_twice_is_not_found_and_listed(firms, model):
    model.analyst.lies.append("Osk Group")
    mission = await finish(start_table())
    assert mission.state.status == "done" and values(mission)["Birch Valves"] == ("2004", "")
    assert "“Osk Group” failed" in model.prompts("extractor")[-1]
    assert mission.state.report.removed[0].text == "Birch Valves, Owner: Osk Group"


@pytest.mark.parametrize("role", ["judge", "extractor"])
async def test_without_a_ruling_cells_are_quotes_until_a_resume(firms, model, role):
    model.always[role] = BROKEN
    mission = await finish(start_table())
    assert mission.state.status == "partial" and mission.state.report.missing
    assert "was founded is 1987." in values(mission)["Alder Pumps"][0]
    del model.always[role]
    model.requests.clear()
    mission = await resume(mission)
    assert mission.state.status == "done" and values(mission) == FIRMS
    assert bool(model.bodies("extractor")) == (role == "extractor")


async def test_a_cell_that_the_model_passes_over_is_asked_for_again(firms, model):
    model.next("extractor", {"cells": []})
    assert values(await finish(start_table())) == FIRMS


async def test_a_reply_that_runs_out_of_room_is_asked_for_in_halves(firms, model):
    def cut_if_several(body, exchange):
        if "\n2. Birch" in body["messages"][1]["content"] and "1. Alder" in str(body):
            return stream({"content": '{"cells":[{"row":1,'}, finish="length")(body, exchange)
        return model.analyst.reply(body)

    model.always["extractor"] = cut_if_several
    mission = await finish(start_table())
    assert mission.state.status == "done" and values(mission) == FIRMS


async def test_a_page_that_is_refused_is_told_beside_the_cells_not_found(firms):
    firms.pages[2].status = 403
    markdown = to_data((await finish(start_table())).state)["markdown"]
    assert "2 not found. 1 page that might fill more cells could not be read." in markdown


async def test_a_page_is_shown_for_a_row_only_if_it_may_spell_its_name(firms, model):
    await finish(start_table(["Alder Pump Works", "cedar_shingle_mill"]))
    asked = "".join(model.prompts("extractor"))
    assert "1. Alder Pump Works" in asked and "Mira Holding" in asked
    assert "cedar_shingle_mill" not in asked


async def test_a_failed_search_is_not_the_same_as_not_found(firms):
    firms.routes["/search"] = lambda seen, exchange: exchange.send("No", 403)
    mission = await finish(start_table())
    assert mission.state.status == "partial" and "SearXNG refused" in mission.state.reason
    assert not cells(mission)["Alder Pumps"]["Owner"]["researched"]
    firms.routes.clear()
    assert values(await resume(mission)) == FIRMS


@pytest.mark.parametrize("ending", ["stop", "wrap_up"])
async def test_finished_rows_outlast_a_stop_and_are_not_researched_again(firms, model, ending):
    def end_after_four_rows(event, mission):
        if sum(cell.is_worded for cell in mission.state.table.cells.values()) == 8:
            getattr(mission, ending)()

    firms.pages, names = [directory(8)], [f"Firm{n}x" for n in range(8)]
    model.next("extractor", None, stall)
    mission = await finish(start_table(names), end_after_four_rows)
    done = [name for name, row in values(mission).items() if all(row)]
    assert len(done) == 4 and "Not fully researched" in mission.state.report.missing
    model.requests.clear()
    mission = await resume(mission)
    assert mission.state.status == "done" and all(map(all, values(mission).values()))
    assert not any(
        f". {name}\n" in prompt for name in done for prompt in model.prompts("extractor")
    )


async def test_without_a_model_a_cell_is_its_best_quote(firms, model):
    mission = await finish(start_table(columns=["Founded", "Colour"], use_model=False))
    founded, colour = values(mission)["Cedar Cables"]
    assert "founded is 1961" in founded and not colour and not model.requests
    assert mission.state.report.mode == "digest" and mission.state.status == "done"


async def test_each_document_is_a_row_and_none_of_it_reaches_the_web(firms):
    write_contracts()
    columns = ["Counterparty", "Notice"]
    mission = await finish(start_table([], columns, "Each contract", docs=["contracts"], web=True))
    assert values(mission) == {"a.md": ("Zebrin Works", "30 days"), "b.md": ("Quillon Ltd", "")}
    assert not firms.requests


async def test_an_address_beside_a_row_is_read_as_its_own_page(firms, model):
    firms.routes["/search"] = lambda seen, exchange: exchange.send({"results": []})
    row = ["A. P.", firms.address(firms.pages[0])]
    options = {"rows": [row], "header": ["Firm", "Site"], "columns": ["Owner"], "use_model": False}
    mission = await finish(start("Suppliers", kind="table", **options))
    assert "Mira Holding" in values(mission)["A. P."][0]


async def test_a_cost_limit_leaves_quotes_and_a_table_to_resume(firms, monkeypatch):
    monkeypatch.setenv("SCOUT_PRICE_INPUT", "1000")
    monkeypatch.setenv("SCOUT_PRICE_OUTPUT", "1000")
    mission = await finish(start_table(max_cost=2))
    assert mission.state.status == "partial" and "cost limit" in mission.state.reason
    assert mission.state.usage.cost <= 2 and "is 1987" in values(mission)["Alder Pumps"][0]


async def test_rows_found_in_documents_are_in_no_web_query(firms, model):
    Path("plan.md").write_text(
        "We will buy from the supplier Zebrin Works. Its owner is Ulla Brand."
    )
    model.analyst.row_pattern, model.analyst.row_queries = "Zebrin Works|Alder Pumps", ["supplier"]
    sound = model.analyst.lister
    model.analyst.lister = lambda prompt, body: (
        sound(prompt, body) | {"queries": ["Zebrin rivals"] if "Zebrin" in prompt else []}
    )
    mission = await finish(start_table([], ["Owner"], docs=["plan.md"], web=True))
    assert values(mission) == {"Zebrin Works": ("Ulla Brand",), "Alder Pumps": ("Mira Holding",)}
    assert "Alder" in str(queries(firms)) and "Zebrin" not in str(queries(firms))
    assert not any("Zebrin" in p for p in model.prompts("lister") if "supplier profile" in p)


async def test_a_withheld_password_leaves_a_table_whole(firms):
    write_contracts()
    contract = Path("contracts/a.md")
    contract.unlink()
    text = "The counterparty is Zebrin Works.\n\npassword = hunter2-Xk29vq81\n"
    contract.with_suffix(".txt").write_text(text)
    mission = await finish(start_table([], ["Counterparty"], "Each contract", docs=["contracts"]))
    assert values(mission)["a.txt"] == ("Zebrin Works",)
    assert "hunter2" not in mission.journal.text(1) and mission.state.status == "done"
