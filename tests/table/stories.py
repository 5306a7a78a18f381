"""A stored table for the grid to show, of any length."""

from scout_agent.journal import events as ev
from scout_agent.journal.state import AgentState
from scout_agent.journal.table import Cell, Column, Row, TablePlan, Value
from scout_agent.report.evidence import Quote, Source
from scout_agent.workflows.table.composing import table_report
from tests.app.stories import beginning, timed

TREES = ("Alder", "Birch", "Cedar", "Hazel", "Larch", "Maple", "Rowan")
TRADES = ("Pumps", "Valves", "Cables", "Anchors", "Winches")
COUNTRIES = ("Norway", "Chile", "India", "Portugal")
OWNERS = ("Mira Holding", "Osk Group", "Tern Capital", "its staff, through a trust")
COLUMNS = (
    Column("Revenue", "in the last full year", "number, in millions of euros"),
    Column("Founded", form="year"),
    Column("Owner", "who holds most of the shares"),
    Column("Certified", "to ISO 9001", "yes or no"),
)


def name_of(n):
    return f"{TREES[n % 7]} {TRADES[n % 5]}" + (f" {n // 35}" if n >= 35 else "")


def values_of(n, column):
    texts = {
        "Revenue": [f"€{(n * 37) % 190 + 4} m"],
        "Founded": [str(1950 + n * 13 % 70), *(["1978"] if n % 9 == 4 else [])],
        "Owner": [OWNERS[n * 3 % 4]] if n % 6 != 2 else [],
    }
    return texts.get(column.name, ["no" if n % 3 else "yes"])


def suppliers(count=24, filled=None, columns=COLUMNS, name=name_of):
    """Its events and its sources' texts. With `filled`, it stands still after that many rows."""
    plan = TablePlan("Suppliers of harbour equipment", columns, ("Supplier", "Country"))
    rows = tuple(Row(n + 1, name(n), (COUNTRIES[n % 4],)) for n in range(count))
    sources = [
        Source(1, "https://register.example/suppliers", "Register of suppliers", "", "2026-03-02"),
        Source(2, "https://gazette.example/firms", "Harbour Gazette", "2025-11-20", "2026-03-02"),
    ]
    pages, events = {1: "", 2: ""}, beginning("Due diligence", kind="table")[:3]
    events += [ev.RowsListed(rows), ev.TablePlanned(plan), ev.PlanSettled()]
    events += [ev.PhaseEntered("research"), *(ev.SourceRead(s, 0, 900) for s in sources)]
    for n, row in enumerate(rows[:filled]):
        cells = []
        for column in columns:
            values = []
            for source, text in enumerate(values_of(n, column), 1):
                words, start = f"{column.name} of {row.name}, as filed: {text}.", len(pages[source])
                pages[source] += f"{words}\n\n"
                quote = Quote(source, start, start + len(words), words, row.name)
                values.append(Value(text, (quote,), is_judged=n + 1 != filled))
            cells.append(Cell(column.name, tuple(values)))
        events.append(ev.CellsFilled(row.id, tuple(cells)))
    if filled is None:
        report = table_report(AgentState.fold(events))
        events += [ev.ReportWritten(report), ev.MissionEnded("done")]
    return timed(events), pages
