"""Which quotes a digest gives, and in what order."""

from pathlib import Path

from scout_agent.export.markdown import to_markdown
from tests.rig.running import assert_backed, run
from tests.sources.pdfs import pdf

FILLER = "Crews log whatever wear they happen to find, and the office keeps those logs for years. "


async def digest(question, files):
    Path("docs").mkdir()
    for name, content in files.items():
        Path("docs", name).write_bytes(content.encode() if isinstance(content, str) else content)
    mission = await run(question, docs=("docs",), use_model=False)
    assert_backed(mission.state, mission.journal.folder)
    return mission.state.report


async def quotes(question, files):
    return [claim.quotes[0] for claim in (await digest(question, files)).claims]


async def test_the_section_headed_like_the_question_is_one_quote_from_its_start():
    steps = (
        f"First the chain is lifted. {(FILLER * 2).strip()}\n\nThen divers inspect the moorings."
    )
    text = (
        f"# Costs\n\nDivers inspect moorings in pairs.\n\n# How divers inspect moorings\n\n{steps}"
    )
    first, *_ = await quotes("How do divers inspect moorings?", {"a.md": text})
    assert first.text == steps


async def test_what_shares_only_a_word_with_the_question_is_left_out():
    asides = "".join(f"# Note {n}\n\nThe ferry was painted in {1990 + n}.\n\n" for n in range(20))
    text = f"{asides}# Fares\n\nA ferry ticket costs 4 crowns."
    [only] = await quotes("What does a ferry ticket cost?", {"a.md": text})
    assert only.text == "A ferry ticket costs 4 crowns."


async def test_the_term_that_is_asked_about_comes_before_those_that_mention_it():
    text = (
        "###### autovacuum_work_mem (integer)\n\nIts default value is that of work_mem.\n\n"
        "###### work_mem (integer)\n\nThe default value is 4MB."
    )
    first, *_ = await quotes("What is the default value of work_mem?", {"a.md": text})
    assert "4MB" in first.text


async def test_a_quote_that_refers_back_begins_with_the_passage_before_it():
    text = f"The Skerrin is a ferry. {FILLER * 3}\nIts winter timetable starts in May.\n"
    [only] = await quotes("When does the winter timetable start?", {"a.txt": text})
    assert (only.text, only.locator) == (text.strip(), "lines 1–2")


async def test_a_short_table_is_given_whole_and_as_a_table():
    rows = "".join(f"| Buoy {n} | {FILLER} |\n" for n in range(9))
    text = f"| Mark | Duty |\n|---|---|\n{rows}| Beacon | Warns of the reef |"
    written = to_markdown(await digest("Which beacon warns of the reef?", {"a.md": text}))
    assert written.count("| Mark | Duty |") == 1
    assert "| Buoy 0 |" in written and "| Beacon | Warns of the reef |" in written


async def test_a_day_is_answered_by_its_note_alone():
    notes = {f"2024-03-0{day}.md": f"Much happened in March: we saw {day} seals." for day in (4, 6)}
    [only] = await quotes("What happened on March 5th, 2024?", notes | {"2024-03-05.md": "Rain."})
    assert only.text == "Rain."


async def test_each_company_that_is_named_is_quoted():
    names = ["ACME_2021", "ACME_2022", "ACME_2023", "BIRCH_2020", *(f"X{n}" for n in range(9))]
    files = {f"{name}.pdf": pdf(f"Revenue was {n} million.") for n, name in enumerate(names)}
    report = await digest("Revenue of Acme in 2023, and of Birch", files)
    assert [source.title for source in report.sources][:2] == ["ACME_2023.pdf", "BIRCH_2020.pdf"]


async def test_a_list_of_every_pump_covers_every_file():
    files = {f"site{n}.txt": f"Pump P-{n} stands here." for n in range(35)}
    assert len(await quotes("List every pump", files)) == 35


async def test_a_source_that_may_say_otherwise_is_heard():
    amended = f"{FILLER * 2}From June the rent is raised to 2,900 for the monthly term."
    files = {"lease.txt": "The monthly rent is 2,400.", "later.txt": amended}
    assert ["2,900" in q.text for q in await quotes("What is the monthly rent?", files)] == [
        False,
        True,
    ]
