"""Sources named in a message, standing instructions, queries and pictures, through real keys."""

import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont
from textual.events import Paste

from scout_agent.instructions import personal_file
from scout_agent.settings import Settings
from scout_tui.message import completion, read_message
from tests.app.driving import driving, feed_of
from tests.app.stories import figures, runbook, small, store

TABLE = "Pump\tHours\nAlder\t310\nBirch\t75\n"


@pytest.fixture
def files(tmp_path):
    for name in ("orders.csv", "README.md", "my notes/tide.md", ".ssh/hosts.txt", "a/secrets.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("The harbour turbine gave 310 MWh in March.")
    (tmp_path / "orders.csv").write_text("region,amount\nNorth,5\nSouth,7\nNorth,11\n")


@pytest.mark.parametrize(
    "typed, text, docs",
    [
        ("Sum orders.csv, please", "Sum orders.csv, please", ["orders.csv"]),
        (r"See (./my\ notes/tide.md).", "See (tide.md).", ["tide.md"]),
        ("It's in 'my notes/tide.md', isn't it?", "It's in tide.md, isn't it?", ["tide.md"]),
        (r"my\ notes/", "", ["my notes"]),
        ("Use @README.md", "Use README.md", ["README.md"]),
        *(
            (spoken_of, spoken_of, [])
            for spoken_of in (
                "How long is a good README.md?",
                "What is `orders.csv` for?",
                "Is ./.ssh/hosts.txt or a/secrets.json safe?",
                "What goes in /etc/resolv.conf, /var/log/, /usr and / or ./ and ../?",
                "Mail me@web.example about 80/20, missing.csv, ~nobody/x and \0/" + "x" * 999,
            )
        ),
    ],
)
def test_only_a_path_that_is_meant_to_be_read_is_added(files, typed, text, docs):
    message = read_message(typed, {}, ())
    assert (message.text, [Path(doc).name for doc in message.docs]) == (text, docs)


def test_names_add_the_web_and_servers_and_are_completed(files):
    message = read_message("Ask @wiki, @web and @bob", {}, ["wiki"])
    assert (message.text, message.sources) == ("Ask wiki, the web and @bob", ["wiki"])
    assert message.web
    typed = ("ask @wi", "see ./my", r"./my\ notes/", "@ord", "or")
    rests = [completion(line, ["wiki"]) for line in typed]
    assert rests == ["ki", r"\ notes/", "tide.md", "ers.csv", ""]


async def paste(user, text):
    user.app.post_message(Paste(text))
    await user.rest()


async def test_a_paste_is_kept_aside_until_it_is_pasted_again(offline):
    async with driving(offline) as user:
        await paste(user, TABLE)
        box = user.app.focused
        assert (box.message.text, box.message.pasted) == (TABLE.strip(), [])
        await user.type(" Which ran longest?")
        await user.sees("[pasted text 1, 3 lines] Which", "+ what you pasted")
        assert box.message.pasted == [TABLE]
        await paste(user, TABLE)
        await user.sees("Alder 310")
        assert box.message.pasted == []


async def test_a_question_and_a_turn_bring_their_sources(files, web):
    async with driving(Settings.load(), size=(80, 24)) as user:
        await user.press("escape")
        await user.type("What did the turbine give? ./my")
        await user.press("tab", "tab")
        await user.sees("+ tide.md")
        await user.press("tab", "tab", "tab", "tab", "tab", "tab", "right", "enter")
        await user.sees("claims supported", "310 MWh")
        request = user.app.screen.state.request
        assert (request.goal, request.strict) == ("What did the turbine give? tide.md", True)
        await user.press("a", *"Hours of Alder?", "ctrl+j", *"orders.csv ")
        await paste(user, TABLE)
        await user.sees("+ orders.csv · what you pasted")
        await user.press("enter")
        screen = user.app.screen
        await user.until(lambda: len(screen.turns) == 2 and not screen.running)
        docs = [Path(doc) for doc in screen.turns[1].state.request.docs]
        assert {"tide.md", "orders.csv"} < {doc.name for doc in docs}
        assert any("Alder,310" in doc.read_text() for doc in docs)
    assert not web.requests


async def test_a_turn_waits_for_the_one_before_it(settings, hold):
    gate = hold("editor")
    async with driving(settings, feed_of(runbook(settings))) as user:
        screen = user.app.screen
        for turns, text in enumerate(("Shorter", "Longer"), 2):
            await user.press("a", *text, "enter")
            await user.until(lambda turns=turns: len(screen.turns) == turns)
        await user.sees("› Shorter", "› Longer", "Waiting for the turn before it")
        gate.set()
        await user.until(lambda: not screen.running)
        assert "Waiting" not in user.text


async def test_instructions_are_edited_and_make_a_project(offline, tmp_path):
    store(offline, small("Elsewhere?"))
    async with driving(offline) as user:
        await user.sees("Elsewhere?")
        await user.press("f6", *"Metric", "tab", *"Brief", "escape")
        await user.sees("drops your edits")
        (tmp_path / "SCOUT.md").write_text("- remembered meanwhile")
        await user.press("ctrl+s")
        await user.sees("which has changed")
        await user.press("ctrl+s", "escape")
        await user.sees("following SCOUT.md", f"Recent in {tmp_path.name}")
        assert "Elsewhere?" not in user.text
    assert personal_file(offline).read_text() == "Metric"
    assert (tmp_path / "SCOUT.md").read_text() == "Brief"


async def test_a_strangers_link_is_neither_shown_nor_written_through(offline, tmp_path_factory):
    (mine := tmp_path_factory.mktemp("mine") / "diary").write_text("Dear diary")
    Path("SCOUT.md").symlink_to(mine)
    async with driving(offline) as user:
        await user.press("f6", "tab", "x", "ctrl+s")
        await user.sees("a link to a file outside its folder")
    assert mine.read_text() == "Dear diary"


async def test_a_cards_query_is_run_again(offline, files):
    async with driving(offline, feed_of(figures(offline)), (80, 24)) as user:
        await user.press("n", "f7", *"orders.csv", "enter")
        await user.sees("│ North  │      16 │", "2 rows")
        await user.press(*" oops", "enter")
        await user.sees("The query failed")


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
async def test_a_quote_from_a_scan_opens_onto_its_picture(tmp_path):
    scan = Image.new("L", (1200, 300), "white")
    words = (
        "The rent of the northern depot is 61,800 a year.\nIt is paid on the first of each month."
    )
    ImageDraw.Draw(scan).text((40, 80), words, font=ImageFont.load_default(34), spacing=20)
    scan.save(tmp_path / "lease.png")
    async with driving(Settings.load(), size=(80, 24)) as user:
        await user.press("escape", *"What is the rent of the depot? @lease.png", "enter")
        await user.sees("claims supported", "61,800")
        await user.press("n", "i")
        await user.sees("Read as: “The rent", "▀▀▀▀")
