"""The order of a digest's quotes."""

from pathlib import Path

from scout_agent.export.markdown import to_markdown
from tests.rig.running import run

FILLER = "Crews log whatever wear they happen to find, and the office keeps those logs for years. "


async def digest(text, question):
    Path("notes.md").write_text(text)
    mission = await run(question, docs=(Path("notes.md"),), use_model=False)
    return [claim.text for claim in mission.state.report.claims]


async def test_the_section_headed_like_the_question_comes_first_in_its_own_order():
    quotes = await digest(
        "# Costs\n\nDivers inspect moorings for a fee, and divers inspect moorings in pairs.\n\n"
        f"# How divers inspect moorings\n\nFirst the chain is lifted. {FILLER * 2}\n\n"
        f"Then divers inspect the moorings link by link. {FILLER}",
        "How do divers inspect moorings?",
    )
    assert [quote.split()[0] for quote in quotes] == ["First", "Then", "Divers"]


async def test_a_quote_that_refers_back_follows_the_passage_before_it():
    text = (
        f"The Skerrin is a ferry. {FILLER * 3}Its winter timetable starts in the last week of May."
    )
    first, second = await digest(text, "When does the winter timetable start?")
    assert first.startswith("The Skerrin") and second.startswith("Its winter")


async def test_a_header_in_a_caption_has_no_pipes():
    rows = "".join(f"| Buoy {n} | {FILLER} |\n" for n in range(9))
    Path("notes.md").write_text(f"| Mark | Duty |\n|---|---|\n{rows}| Beacon | Warns of the reef |")
    mission = await run("Which beacon warns of the reef?", docs=("notes.md",), use_model=False)
    assert "*Mark · Duty*" in to_markdown(mission.state.report)
