"""Stored missions for the screens to show: the demo retold, and small ones built by hand."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from scout_agent.journal import events as ev
from scout_agent.journal.files import MissionFolder
from scout_agent.journal.plan import Outline, PlannedSection, Step
from scout_agent.journal.request import MissionRequest
from scout_agent.report.blocks import Citation, Prose, Section, Statement, Table, label
from scout_agent.report.evidence import Finding, Note, Quote, Source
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


def beginning(goal, number=0):
    started = (FIRST_DAY + timedelta(hours=29 * number)).isoformat()
    id = f"{(number + 1) * 0x9E3779B97F4B % 16**12:012x}"
    return [
        ev.MissionStarted(
            id, MissionRequest(goal), started, "sarvam-105b", "searxng", "local", "₹"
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
        ev.NoteSaved(Note(1, 1, fact, (quote,))),
    ]
    if status in ("stopped", "interrupted"):
        return timed(events + [ev.MissionEnded(status)] * (status == "stopped"))
    cited = Statement(fact, (Citation(1, (quote,), (1,)),), verdict, 1)
    table = Table((label("Kind"), label(title)), ((label("One"), cited),))
    opening = Section("0", label(""), (Prose((cited,)),))
    report = assemble(goal, [opening, Section("1", label(title), (table,))], {1: source})
    if status == "partial":
        report = replace(report, notice="Partial report. The model ran out of credit.")
    finding = Finding(fact, fact, source.url, title, "2026-03-02")
    events += [
        ev.StepFinished(1, "done", fact),
        ev.PhaseEntered("write"),
        ev.Outlined(Outline(goal)),
        ev.Drafted(0, f"{fact} [n1]"),
        ev.SectionChecked(0, opening),
        ev.ReportWritten(report),
    ]
    if score is not None:
        lessons = (words,) if words else LESSONS[: number % 3 + 1]
        events += [ev.PhaseEntered("critique"), ev.Critiqued(score, (words,) if words else ())]
        events += [ev.PhaseEntered("learn"), ev.Learned(lessons, (finding,))]
    return timed([*events, ev.MissionEnded(status)])


def stock(settings):
    """Ten missions with assorted endings; returns their folders, oldest first."""
    return [store(settings, small(*past, number=n)) for n, past in enumerate(PAST)]


def long_draft(items):
    """A mission that is streaming a list of so many items."""
    outline = Outline("A long list", (PlannedSection(0), PlannedSection(1, "Items")))
    lines = (f"- Item {n} of the list says a little about tides [n1].\n" for n in range(items))
    drafted = (ev.Drafted(1, line) for line in lines)
    return [*beginning("List them all"), ev.PhaseEntered("write"), ev.Outlined(outline), *drafted]
