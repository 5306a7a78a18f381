"""Stored missions for the screens to show: the demo retold, and small ones built by hand."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from textwrap import indent

from scout_agent.checking.audit import Audit
from scout_agent.journal import events as ev
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.plan import Clarification, Step
from scout_agent.journal.request import MissionRequest
from scout_agent.report.blocks import (
    Chart,
    Citation,
    Prose,
    Removed,
    Section,
    Statement,
    Table,
    label,
)
from scout_agent.report.citing import as_quotes, verbatim
from scout_agent.report.draft import title_and_sections
from scout_agent.report.evidence import (
    Calculation,
    Finding,
    Input,
    Metadata,
    Note,
    QueriedTable,
    Query,
    Quote,
    Source,
)
from scout_agent.report.parsing import parse
from scout_agent.report.report import assemble

FIRST_DAY = datetime(2026, 3, 2, 9, 30, tzinfo=UTC)
HOSTILE = "[/ x [b + [PDF] [@click=app.quit] \x1b[31m\x07 $primary"
PAST = (
    ("How do heat pumps perform below freezing?", 5, "done"),
    ("Which fibres survive ten years in sea water?", 6, "done"),
    ("80/20 rule?", None, "failed"),
    ("What limits the length of a freight train?", 6.5, "done"),
    ("Why did night trains return to the coast line?", 3, "done"),
    ("How is a tidal turbine anchored to rock?", 7, "done"),
    ("What does desalinated water cost a cubic metre?", None, "stopped"),
    ("Sodium or lithium for storing a week of wind?", 8, "done"),
    ("How long do timber bridges last?", 7.5, "done"),
    ("Which ports can charge an electric ferry?", 9, "done"),
)
LESSONS = (
    "Search for a tender's results by its number, not by the year.",
    "Operators' annual reports give figures that news stories round off.",
    "Ask for the unit along with the figure; capacity and output get mixed up.",
)
FACTS = (
    ("Heat pumps kept 80% of their output at minus 15 degrees.", "coldlab.example"),
    ("Aramid rope kept its strength after ten years in sea water.", "ropes.example"),
    ("Passing loops limit freight trains to 740 metres.", "railnet.example"),
    ("The tidal turbine stands on a 1,200 tonne gravity base.", "seaworks.example"),
    ("Three ports can charge an electric ferry in under ten minutes.", "harbours.example"),
)


def store(settings, events, pages=None):
    folder = MissionFolder(settings.data_dir / "missions" / events[0].id)
    folder.source(0).parent.mkdir(parents=True)
    folder.journal.write_bytes("".join(f"{ev.to_json(event)}\n" for event in events).encode())
    for number, text in (pages or {}).items():
        folder.source(number).write_bytes(text.encode())
    return folder


def timed(events, pace=1.5):
    return [replace(event, at=index * pace) for index, event in enumerate(events)]


def beginning(goal, number=0, **options):
    started = (FIRST_DAY + timedelta(hours=29 * number)).isoformat()
    id = f"{(number + 1) * 0x9E3779B97F4B % 16**12:012x}"
    return [
        ev.MissionStarted(
            id, MissionRequest(goal, **options), started, "sarvam-105b", "searxng", "local", "₹"
        ),
        *map(ev.PhaseEntered, ("recall", "plan")),
        ev.StepPlanned(Step(1, goal)),
        ev.PlanSettled(),
        ev.PhaseEntered("research"),
        ev.StepStarted(1),
    ]


def small(goal, score=8, status="done", number=0, words=None, verdict="supported"):
    """A mission of one source and one note; `words` go wherever a page's or a model's text can."""
    fact, site = FACTS[number % len(FACTS)]
    fact, title = words or fact, words or "Field report"
    source = Source(1, f"https://{site}/report", title, "2025-11-20", "2026-03-02")
    quote = Quote(1, 0, len(fact), fact, words or "")
    events = [
        *beginning(goal, number),
        ev.Thought(1, "executor", 1, fact),
        ev.ToolCalled(1, 1, "web_search", goal),
        ev.SourceFound(Source(2, "https://walled.example/story")),
        ev.SourceFailed(2, 1, "a sign-in page"),
    ]
    if status == "failed":
        reason = "No notes, so no report. No source could be read (a sign-in page)."
        return timed(
            [*events, ev.ToolReturned(1, False, "nothing read"), ev.MissionEnded(status, reason)]
        )
    events += [
        ev.SourceRead(source, 1, len(fact)),
        ev.ToolReturned(1, True, words or "2 hits", fact),
        ev.NoteSaved(Note(1, 1, (quote,))),
    ]
    if status in ("stopped", "interrupted"):
        return timed([*events, ev.MissionEnded(status)] if status == "stopped" else events)
    cited = Statement(fact, (Citation(1, (quote,)),), verdict, 1)
    table = Table((label("Kind"), label(title)), ((label("One"), cited),))
    opening = Section("0", label(""), (Prose((cited,)),))
    report = assemble(goal, [opening, Section("1", label(title), (table,))], {1: source})
    if status == "partial":
        report = replace(report, notice="Partial report. The model ran out of credit.")
    finding = Finding(fact, fact, source.url, title, "2026-03-02")
    events += [
        ev.StepFinished(1, "done", fact),
        ev.PhaseEntered("write"),
        ev.Drafted(f"{fact} [n1]"),
        ev.DraftEnded(),
        ev.Judged((cited,)),
        ev.ReportWritten(report),
    ]
    if score is not None:
        lessons = (words,) if words else LESSONS[: number % 3 + 1]
        events += [ev.PhaseEntered("critique"), ev.Critiqued(score, (words,) if words else ())]
        events += [ev.PhaseEntered("learn"), ev.Learned(lessons, (finding,))]
    return timed([*events, ev.MissionEnded(status)])


def stock(settings, start=0):
    """Ten missions with assorted endings; returns their folders, oldest first."""
    return [store(settings, small(*past, number=n)) for n, past in enumerate(PAST, start)]


def long_draft(items):
    """A mission that is streaming a list of so many items."""
    lines = (f"- Item {n} of the list says a little about tides [n1].\n" for n in range(items))
    drafted = (ev.Drafted(line) for line in lines)
    return [*beginning("List them all"), ev.PhaseEntered("write"), *drafted]


def proposal():
    """A mission that waits for its plan to be reviewed."""
    asked = Clarification("Which grid do you mean?", ("The islands'", "The mainland's"))
    steps = (
        Step(1, "What does a battery cost?", ("grid battery price",), covers=("price", "lifetime")),
        Step(2, "How long are the lulls?", ("wind lull length",), covers=("the longest lull",)),
    )
    return [
        *beginning("Should the grid buy a battery?")[:3],
        *map(ev.StepPlanned, steps),
        ev.PlanFramed(assumption="This assumes a battery for hours, not for seasons."),
        ev.PlanProposed((asked,)),
    ]


PAPER = Metadata(
    ("A. Author", "B. Author"), "Journal of Pumps", "10.5555/pumps.7", ("retracted",), "2026-01-05"
)
SOURCES = {
    1: Source(1, "https://pumps.example/7.pdf", "Pumps in the cold", "2024-05-01", metadata=PAPER),
    2: Source(2, "https://docs.example/defrost", "Defrost settings", retrieved="2026-03-02"),
}
SAMPLE = "if frost:\n        defrost(minutes=8)"
PAGES = {
    1: "| Air | 2.1 | 1.6 |\n\nHeat pumps stop working below freezing.",
    2: f"Call it so:\n    {SAMPLE}\nA defrost takes 8 minutes.",
}
SCRIPT = "for pump in pumps:\n    if pump.frost:\n        defrost(minutes=8)"
RUNBOOK = f"""Air pumps give 1.6 units of heat at -15 °C [n1].
Keep the air pump, and allow {{= 6 * 8}} minutes a day for defrosting [n1, n3].

## Steps

1. Turn on defrosting [n3].
   - A defrost takes 8 minutes [n3].

   ```python [n2]
{indent(SCRIPT, "   ")}
   ```
2. Watch the meter for a week.
"""


def _note(number, source, text, context="", **place):
    start = PAGES[source].index(text)
    return Note(number, 1, (Quote(source, start, start + len(text), text, context, **place),))


NOTES = {
    1: _note(1, 1, "| Air | 2.1 | 1.6 |", "Heat for each unit\n| Kind | 0 °C | -15 °C |", page=4),
    2: _note(2, 2, SAMPLE, "Usage", locator="line 2"),
    3: _note(3, 2, "A defrost takes 8 minutes."),
    4: _note(4, 1, "Heat pumps stop working below freezing.", "Myths"),
}


def checked(markdown):
    """A report of a writer's text, in which every statement has passed: advice as reasoning."""

    def passed(statement):
        if statement.text.startswith(("Keep", "Turn", "Watch", "So")):
            premises = tuple(map(verbatim, statement.quotes))
            statement = replace(statement, citations=(), premises=premises)
        elif statement.kind == "reasoning":
            statement = replace(statement, kind="fact")
        return [replace(statement, verdict="supported")]

    _, sections = title_and_sections(parse(markdown, NOTES), "")
    return assemble("Heat pumps in the cold", [s.revised(passed) for s in sections], SOURCES)


def ending_in(report, goal, number=0, *more, **options):
    started = beginning(goal, number, **options)[0]
    notes = map(ev.NoteSaved, NOTES.values())
    read = (ev.SourceRead(source, 1, 100) for source in SOURCES.values())
    return timed([started, *read, *notes, *more, ev.ReportWritten(report), ev.MissionEnded("done")])


def runbook(settings):
    """Facts, reasoning, a nested list and code, on a retracted paper's table and a manual."""
    report = replace(checked(RUNBOOK), removed=(Removed("Gas is cheaper.", "no quote says so"),))
    notice = ev.Noticed("A search failed: the service is busy.")
    return store(settings, ending_in(report, "Is my heat pump enough?", 0, notice), PAGES)


def digest(settings):
    section = Section("0", label(""), tuple(as_quotes(NOTES[4].quotes + NOTES[1].quotes)))
    report = replace(assemble("Digest of quotes", [section], SOURCES), mode="digest")
    return store(settings, ending_in(report, "Do heat pumps work in winter?"), PAGES)


def conversation(settings):
    """The runbook, a question about it, and a shorter version; returns their folders."""
    first = runbook(settings)
    turn = {"kind": "ask", "parent": first.path.name, "thread": first.path.name}
    answer = checked("Each takes 8 minutes [n3].")
    shorter = checked(f"{RUNBOOK.splitlines()[0]}\nSo keep it [n1].")
    change = ev.TurnPlanned("Shorten it", True)
    return [
        first,
        store(settings, ending_in(answer, "How long is a defrost?", 1, **turn), PAGES),
        store(settings, ending_in(shorter, "Make it shorter", 2, change, **turn), PAGES),
    ]


def audit():
    """Someone's report, with a statement of each verdict."""
    text = "A defrost takes 8 minutes [n3]. Air gives 1.6 [n1]. A defrost takes 20 minutes [n3]."
    section = Section("0", label(""), parse(f"{text} Pumps are quiet.", NOTES))
    rulings = iter(
        [
            {"verdict": "supported"},
            {"verdict": "matched"},
            {"verdict": "unsupported", "reason": "its quotes lack 20 minutes"},
            {"verdict": "unchecked", "reason": "it cites nothing"},
        ]
    )
    section = section.revised(lambda s: [replace(s, kind="fact", **next(rulings)) if s.text else s])
    return Audit("A note on pumps", (section,), SOURCES, PAGES, lines={"": 1}, unread={})


def figures(settings):
    """A query, a calculation, a scan, a message, an unconfirmed fact, a wide table and charts."""
    sales = (("North", 412300), ("South", 298150), ("East", 187020), ("West", 96400))
    sql = "SELECT region, sum(amount) AS revenue\nFROM orders GROUP BY region ORDER BY revenue DESC"
    query = Query(
        sql, ("region", "revenue"), sales, (QueriedTable("orders", "orders.csv", "", 4000),)
    )
    sources = {
        1: Source(1, "file:///orders.csv", "Revenue by region", metadata=Metadata(query=query)),
        2: Source(2, "file:///lease.pdf", "lease.pdf"),
        3: Source(3, "user:1", "Your message"),
        4: Source(4, "mcp:wiki/fetch?id=7", "Depot plans"),
    }

    def quote(source, text, context="", **place):
        return Quote(source, 0, len(text), text, context, **place)

    def fact(text, *quotes, **more):
        cited = tuple(Citation(quote.source, (quote,)) for quote in quotes)
        return Statement(text, cited, "supported", **more)

    def table(header, rows):
        cells = (
            (label(name), *(fact(value, by_region[0], row=name) for value in values))
            for name, *values in rows
        )
        return Table(tuple(map(label, header)), tuple(cells))

    by_region = [quote(1, f"| {r} | {sum_} |", "| region | revenue |") for r, sum_ in sales]
    rent = quote(2, "The rent of the northern depot is 61,800 a year.", page=2, is_ocr=True)
    inputs = (Input("rent", "61,800", rent), Input("revenue", "412,300", by_region[0]))
    share = Calculation("rent / revenue", inputs, "15.0%")
    monthly = Calculation("rent / months", (inputs[0], Input("months", "12")), "5,150")
    plan = fact("A second depot opens in May.", quote(4, "We open the second depot in May."))
    opening = (
        fact("The North sold the most, at 412,300.", by_region[0]),
        fact(
            "Rent takes 15.0% of that, or 5,150 a month.",
            rent,
            by_region[0],
            calculations=(share, monthly),
        ),
        fact("Your target was 400,000.", quote(3, "Our target is 400,000 for each region.")),
        fact("A lease usually renews on the same terms.", kind="unconfirmed"),
        plan,
        fact("Keep the depot.", kind="reasoning"),
        fact("Ask for a break clause in May.", kind="reasoning", premises=(plan,)),
    )
    months = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
    trend = [
        (m, f"{20 + n * 7 % 11 + n * 2}", f"{30 - n + n * 5 % 4}") for n, m in enumerate(months)
    ]
    header = (
        "Region",
        "Net sales",
        "Gross profit",
        "Operating income",
        "Inventories",
        "Receivables",
        "Capital spending",
    )
    wide = [(r, *(f"{sum_ * 10 // n:,}" for n in range(1, 7))) for r, sum_ in sales]
    blocks = (
        Prose(opening),
        Chart(
            label("Revenue by region"),
            "bar",
            table(("Region", "Revenue"), [(r, f"{s:,}") for r, s in sales]),
            "euros",
        ),
        table(header, wide),
        Chart(
            label("Orders by month"), "line", table(("Month", "North", "South"), trend), "orders"
        ),
    )
    report = assemble("Sales by region", [Section("0", label(""), blocks)], sources)
    started = beginning("Which region sells most?")[0]
    return store(settings, timed([started, ev.ReportWritten(report), ev.MissionEnded("done")]))
