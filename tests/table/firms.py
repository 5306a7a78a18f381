"""A small made-up web about firms which do not exist, and ways to run a table on it."""

from pathlib import Path

from scout_agent.export.data import to_data
from scout_agent.mission import Mission
from scout_agent.report.grid import researched_table
from tests.rig.pages import Page, lines
from tests.rig.running import assert_backed, finish, start

FIRMS = {
    "Alder Pumps": ("1987", "Mira Holding"),
    "Birch Valves": ("2004", "Osk Group"),
    "Cedar Cables": ("1961", "Tern Capital"),
}
FILLER = "It makes parts for harbours and ships, and sells them all along the northern coast."


def profile(name, founded, owner, site="register.example"):
    text = lines(
        f"{name} is a supplier. {FILLER}",
        f"The year that {name} was founded is {founded}. {FILLER} Orders are taken by post.",
        f"Its owner is {owner}. The register lists each holder of more than a tenth of the shares"
        " in a supplier, and is brought up to date in every spring.",
    )
    return Page(site, f"/{site}/{name.replace(' ', '-')}", f"{name} supplier profile", text)


def directory(count):
    """One page that covers many rows."""
    entries = (
        f"## Firm{n}x\nThe year it was founded is {1900 + n}. Its owner is Holder {n}. {FILLER}"
        for n in range(count)
    )
    return Page("directory.example", "/all", "Supplier directory", lines(*entries))


def start_table(rows=tuple(FIRMS), columns=("Founded", "Owner"), goal="Supplier list", **options):
    return start(goal, kind="table", rows=[[name] for name in rows], columns=columns, **options)


async def fill_file(saved=None, file="rows.csv", **options):
    if saved:
        Path(file).write_text(saved)
    return await finish(start("Supplier list", kind="table", rows_file=file, **options))


async def ask(mission, text, **options):
    return await finish(Mission.ask(mission.id, text, mission.settings, **options))


def grid(mission):
    table = researched_table(mission.state.report)
    return [[cell.text for cell in row] for row in (table.header, *table.rows)]


def cells(mission):
    """By row and column; every published fact is checked against its stored source on the way."""
    assert_backed(mission.state, mission.journal.folder)
    return {row["name"]: row["cells"] for row in to_data(mission.state)["rows"]}


def values(mission):
    rows = cells(mission).items()
    return {name: tuple(cell["value"] for cell in row.values()) for name, row in rows}


def queries(web):
    return [seen.query["q"] for seen in web.asked("/search")]


def write_contracts():
    Path("contracts").mkdir()
    for name, party, notice in (("a", "Zebrin Works", "30 days"), ("b", "Quillon Ltd", "")):
        terms = f"The notice is {notice}." if notice else "It runs for ever."
        text = f"# Agreement\n\nThe counterparty is {party}. {FILLER}\n\n## Ending\n\n{terms}\n"
        Path(f"contracts/{name}.md").write_text(text)
