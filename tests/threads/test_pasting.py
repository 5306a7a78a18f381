import asyncio
import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scout_agent
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from scout_agent.turns.pasting import store, without_pasted, without_tables
from tests.rig.pages import GOAL

LETTER = "Dear Sam,\n\nOur price for the Zyxwuq barge is 77,000.\nCan you confirm?\n\nRegards,\nAnn"
LONG = "The Zyxwuq barge is laid up for repairs until the end of the spring.\n" * 7
CELLS = [["Site", "MW"], ["Zyxwuq Race", "6"], ["Maren", "12.5"]]


@pytest.mark.parametrize(
    "table",
    [
        "Site\tMW\nZyxwuq Race\t6\nMaren\t12.5",
        "Site,MW\r\nZyxwuq Race,6\r\nMaren,12.5",
        'Site;MW\n"Zyxwuq Race";6\nMaren;12.5',
        "Site, MW\nZyxwuq Race, 6\nMaren, 12.5",
        "Site         MW\nZyxwuq Race  6\nMaren        12.5",
        "| Site | MW |\n|---|--:|\n| Zyxwuq Race | 6 |\n| Maren | 12.5 |",
        "Site | MW\n--- | ---\nZyxwuq Race | 6\nMaren | 12.5",
        "```csv\nSite,MW\nZyxwuq Race,6\nMaren,12.5\n```",
    ],
)
@pytest.mark.parametrize("split", [without_pasted, without_tables])
def test_a_table_is_parted_from_the_words_round_it(table, split, tmp_path):
    typed, pasted = split(f"Hi, here are ours:\n{table}\nWhich are over 1,000 kW?")
    assert typed.split() == ["Hi,", "here", "are", "ours:", "Which", "are", "over", "1,000", "kW?"]
    [file] = store(pasted, tmp_path, ["/earlier/Pasted table 1.csv"])
    assert Path(file).name == "Pasted table 2.csv"
    assert list(csv.reader(Path(file).read_text().splitlines())) == CELLS


def test_a_row_with_odd_cells_stays_in_its_table():
    table = 'Name,Terms\nAlder,net 30\nBirch,net 60;  no | refund\nCedar, "a, b"\nElm,'
    assert without_tables(f"Rank these\n{table}\nWhich is best, and why?")[1] == [table]


@pytest.mark.parametrize(
    ("message", "typed"),
    [
        (f"Add this offer:\n{LETTER}", "Add this offer:"),
        (f"Add this offer.\n\n{LETTER}", "Add this offer."),
        (f"Their offer:\n\n{LETTER}\n\nIs it fair?", "Their offer:\nIs it fair?"),
        (f"{LETTER}\n\nIs it fair?", "Is it fair?"),
        (f'Is it fair?\n"""\n{LETTER}\n"""', "Is it fair?"),
        ("> The Zyxwuq is late.\n> It costs 5.\nIs that so?", "Is that so?"),
        (f"What does this change?\n{LONG}", "What does this change?"),
        (f"{LONG}\nSummarise this.", "Summarise this."),
        (LONG, ""),
    ],
)
def test_a_pasted_block_is_parted_from_the_request(message, typed):
    assert without_pasted(message)[0] == typed
    assert "Zyxwuq" in without_pasted(message)[1][0]


@pytest.mark.parametrize(
    "message",
    [
        "Make these changes:\n- shorten the opening\n- add costs, in euros",
        "Add these rows:\nAlder Pumps\nBirch Valves",
        "Shorten it.\nThen add costs.",
        "Shorten it.\n\nThen add costs.",
        "Compare Paris, France\nwith Lyon, France\nand Nice, France",
        "The budget is 1,000\nand we are 2,000",
        "Our figures: a,b,c and 1|2",
    ],
)
def test_typed_lines_stay_in_the_message(message):
    assert without_pasted(message) == (message, [])


@given(st.lists(st.sampled_from([*'ab1,;|\t >":?-\n\n\n', "```", "Word " * 30]), max_size=40))
def test_no_word_is_lost(pieces):
    message = "".join(pieces).replace("```a", "").replace("```b", "").replace("```1", "")
    typed, pasted = without_pasted(message)
    assert "".join([typed, *pasted]).count("Word") == message.count("Word")


def test_what_is_pasted_is_quoted_never_searched_for_and_forgotten(web, library, home):
    first = scout_agent.research(GOAL, use_model=False)
    asked = scout_agent.ask(first["id"], f"When is the barge back?\n{LONG}", use_model=False)
    assert "Pasted text 1" in asked["markdown"] and "end of the spring" in asked["markdown"]
    later = library.load(scout_agent.ask(first["id"], "And seals?", use_model=False)["id"])[0]
    assert later.is_private and later.request.uses_web and len(later.request.docs) == 1
    assert "zyxwuq" not in repr(web.requests).lower()
    library.forget(asked["id"])
    assert [f for f in home.rglob("*") if f.is_file() and b"yxwuq" in f.read_bytes()] == []


def test_what_a_failed_turn_pasted_stays_for_the_thread(library):
    Path("notes.md").write_text("The quay opens at six in the morning.")
    first = scout_agent.research("When does the quay open?", docs="notes.md", use_model=False)
    pasting = Mission.ask(first["id"], f"Any giraffes?\n{LONG}", Settings.load(), use_model=False)
    assert asyncio.run(pasting.run()).status == "failed"
    later = library.load(scout_agent.ask(first["id"], "When is the barge back?")["id"])[0]
    assert "end of the spring" in later.report.claims[0].text and not later.request.use_model
