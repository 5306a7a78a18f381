"""A table stays a table: code changes it, and the user's own cells stay theirs."""

import io
import re
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from scout_agent.export.data import to_data
from scout_agent.export.files import to_bytes
from scout_agent.mission import Mission
from tests.rig.analyst import text_of
from tests.rig.running import finish
from tests.table.firms import FIRMS, ask, fill_file, grid, profile, queries, start_table, values

CONTRACTS = """Firm,Secret terms,Spend,Founded
Birch Valves,Zebrin rebate,1200,
Alder Pumps,Quillon penalty,90,
Cedar Cables,Yarrow option,15000,
"""
PRIVATE = ("secret", "zebrin", "quillon", "yarrow")


def names(mission):
    return [row[0].split()[0] for row in grid(mission)[1:]]


async def test_code_sorts_filters_renames_and_moves_with_no_call(firms, model):
    first = await fill_file(CONTRACTS)
    model.requests.clear()
    firms.requests.clear()
    assert names(await ask(first, "Sort it by Founded")) == ["Cedar", "Alder", "Birch"]
    assert names(await ask(first, "sort by spend, largest first")) == ["Cedar", "Birch", "Alder"]
    await ask(first, "add column Age = 2026 - Founded")
    await ask(first, "move Founded before Secret terms")
    await ask(first, "rename Founded to Since then", use_model=False)
    await ask(first, "remove column Spend")
    last = await ask(first, 'keep rows where "Since then" < 2000')
    assert grid(last) == [
        ["Firm", "Since then", "Secret terms", "Age"],
        ["Cedar Cables", "1961", "Yarrow option", "65"],
        ["Alder Pumps", "1987", "Quillon penalty", "39"],
    ]
    assert last.state.status == "done" and not model.requests and not firms.requests


async def test_the_model_only_says_which_change(firms, model):
    first = await fill_file(f"{CONTRACTS}Nowhere Nails,,5,\n", columns=["Founded"])
    sort = [{"column": "founded", "descending": True}]
    model.next("amender", {"drop_where": "Founded < 1970", "sort": sort})
    turn = await ask(first, "Lose the oldest, and put the young ones first")
    assert names(turn) == ["Birch", "Alder", "Nowhere"]
    assert "Nowhere Nails (Founded is missing)" in str(to_data(turn.state)["notices"])
    firms.pages.append(profile("Damson Ropes", "1999", "Osk Group"))
    added = await ask(first, "Add a row for Damson Ropes")
    assert names(added) == ["Birch", "Damson", "Alder", "Nowhere"]


async def test_a_message_that_changes_nothing_makes_no_version(firms, model):
    first = await fill_file(CONTRACTS)
    for message in ("When was Alder Pumps founded?", "Make it shorter"):
        assert not (await ask(first, message)).state.is_version
    assert (await ask(first, "keep rows where Founded < 1000")).state.status == "failed"
    assert sorted(grid(await ask(first, "sort by Firm"))) == sorted(grid(first))


async def test_an_answer_can_cite_the_users_own_cells(firms, model):
    def answer(body, exchange):
        note = re.search(r"\[(n\d+)\][^\[]*15000", text_of(body).rpartition("Notes:")[2])
        return {"answer": f"The spend on Cedar Cables is 15000 [{note[1]}]."}

    first = await fill_file(CONTRACTS)
    model.next("editor", answer)
    [claim] = (await ask(first, "On whom do we spend most?")).state.report.claims
    assert "15000" in claim.text and "Cedar Cables" in claim.quotes[0].text


async def test_a_column_given_again_with_no_model_keeps_its_values(firms):
    first = await finish(start_table())
    assert values(await ask(first, "add column owner", use_model=False)) == FIRMS


async def test_no_private_word_reaches_a_search_through_a_model_that_repeats_it(firms, model):
    def seen(body):
        return " ".join(word for word in PRIVATE if word in str(body).lower())

    def column(body):
        return {"name": f"Colour {seen(body)}", "keywords": f"paint {seen(body)}"}

    model.always["tabulator"] = lambda body, _: {"topic": seen(body), "columns": [column(body)]}
    model.always["amender"] = lambda body, _: {
        "columns": [column(body)],
        "rows": [seen(body)],
        "queries": [seen(body)],
        "each": seen(body),
    }
    model.always["lister"] = lambda body, _: {"rows": [], "queries": [f"more {seen(body)}"]}
    model.always["extractor"] = lambda body, _: {
        "cells": [{"row": 1, "col": col, "look": seen(body)} for col in (1, 2)]
    }
    first = await fill_file(CONTRACTS.replace("Yarrow option", ""))
    await ask(first, "Add the colour of each, and more suppliers")
    await finish(Mission.refresh(first.id, first.settings))
    asked = " ".join(queries(firms)).lower()
    assert "founded colour" in asked and not any(word in asked for word in PRIVATE)
    assert "Zebrin" in model.prompts("amender")[0]


async def test_a_partly_filled_column_is_filled_in_place(firms, model):
    mission = await fill_file("Firm,Founded,City\nAlder Pumps,c. 1900,Hull\nBirch Valves,,\n")
    assert grid(mission)[1:] == [
        ["Alder Pumps", "c. 1900", "Hull"],
        ["Birch Valves", "2004", ""],
    ]
    assert [claim["text"] for claim in to_data(mission.state)["claims"]] == ["2004"]
    assert not any("Alder" in query for query in queries(firms))
    assert grid(await ask(mission, "look again")) == grid(mission)


async def test_names_are_exact(firms):
    first = await finish(start_table(["Acme Ltd", "Acme AG", "Birch"], use_model=False))
    await ask(first, "remove rows Acme Ltd", use_model=False)
    await ask(first, "add rows Birch GmbH; birch", use_model=False)
    last = await ask(first, "remove rows Acme Inc", use_model=False)
    assert list(values(last)) == ["Acme AG", "Birch", "Birch GmbH"]
    assert "no row or column “Acme Inc”" in str(last.state.notices)


@pytest.mark.parametrize("message", ["Look again at Owner", "Add a column for Owner"])
async def test_another_look_keeps_a_value_unless_it_finds_one(firms, model, message):
    def finds_one(name, column, passages):
        found = sound(name, column, passages)
        return {"Osk": found["Osk Group"]} if name == "Birch Valves" else {}

    first, sound = await finish(start_table()), model.analyst.values
    model.analyst.values = finds_one
    turn = await ask(first, message)
    assert values(turn) == FIRMS | {"Birch Valves": ("2004", "Osk")}
    assert turn.state.status == "done"


def exported(mission):
    return openpyxl.load_workbook(io.BytesIO(to_bytes(mission.state, "xlsx")))["Table"]


async def test_a_workbooks_cells_come_back_as_they_were(firms):
    book = openpyxl.Workbook()
    sheet, day = book.active, datetime(2024, 3, 5)
    for row in (
        ["Supplier review"],
        [],
        ["ID", "Firm", "Rate", "Note", "Signed", "Site", "Founded"],
        [7, "Birch Valves", 1234.56, "two\nlines", day, "website"],
        [9, "Alder Pumps", 0.123456, "00501", day, "none"],
    ):
        sheet.append(row)
    sheet["C4"].number_format, sheet["C5"].number_format = "#,##0", "0%"
    sheet["F4"].hyperlink = link = firms.address(firms.pages[1])
    sheet.row_dimensions[5].hidden = sheet.column_dimensions["D"].hidden = True
    book.save("rows.xlsx")
    first = await fill_file(file="rows.xlsx")
    turn = await ask(first, "sort by Rate")
    restored = await finish(Mission.restore(turn.id, first.settings))
    for sheet in map(exported, (turn, restored)):
        assert list(sheet.values)[1:] == [
            ("Alder Pumps", 9, 0.123456, "00501", day, "none", 1987),
            ("Birch Valves", 7, 1234.56, "two\nlines", day, "website", 2004),
        ]
        assert [sheet["C2"].number_format, sheet["C3"].number_format] == ["0%", "#,##0"]
        assert sheet["F3"].hyperlink.target == link


async def test_a_csv_files_numbers_keep_their_meaning(firms):
    saved = "Firm;Weight;Sales;Version;Founded\nAlder Pumps;1,250;12.500;3.10;\n"
    first = await fill_file(f"{saved}Birch Valves;0,75;1.250.000;3.1;\n", use_model=False)
    turn = await ask(first, "sort by Version", use_model=False)
    assert [row[1:4] for row in exported(turn).values][1:] == [
        (0.75, 1250000, "3.1"),
        (1.25, 12500, "3.10"),
    ]
    assert 'Alder Pumps,"1,250",12.500,3.10' in to_bytes(turn.state, "csv").decode()


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("ID,Firm\n1,Alder\n2,Birch\n4,Cedar\n", ["Alder", "Birch", "Cedar"]),
        ("No.,Vendor code,Firm\n1,V-17,Alder\n2,V-30,Birch\n", ["Alder", "Birch"]),
        ("Year,Notes\n2019,secret\n2020,secret too\n", ["2019", "2020"]),
        ("Model,Notes\nA320,secret\nA350,secret too\n", ["A320", "A350"]),
        ("Firm,Staff\nAlder,3\nBirch,4\nTotal,7\n", ["Alder", "Birch"]),
        ("Firm,Country\nAlder,Chile\nTotal,France\n", ["Alder", "Total"]),
    ],
)
async def test_ids_and_sums_are_no_things(firms, saved, expected):
    assert names(await fill_file(saved, columns=["Owner"], use_model=False)) == expected
    assert Path("rows.csv").read_text() == saved
