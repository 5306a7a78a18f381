"""Missions written through the real journal, without running the agent."""

from dataclasses import replace
from datetime import UTC, datetime

from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.plan import Step
from scout_agent.journal.request import MissionRequest
from scout_agent.report.blocks import Citation, Prose, Section, Statement, label
from scout_agent.report.evidence import Finding, Note, Quote, Source
from scout_agent.report.report import Change, assemble

QUOTE = "The Sound array delivers 6 MW."
UNCITED = "Only this page has the harbour master's recipe for herring."
PAGE = f"{UNCITED}\n\n{QUOTE}\n\nMore follows."


def finding(claim, url="https://agency.example/tides", retrieved="2026-03-01"):
    return Finding(claim, f"It is so: {claim}", url, "A page", retrieved)


def begin(library, goal="Tidal power in Scotland", started=None, **brief):
    journal = Journal(library.new_folder())
    started = started or datetime.now(UTC).isoformat()
    name = journal.folder.path.name
    request = MissionRequest(goal, **brief)
    is_private = request.has_private_sources
    journal.emit(
        ev.MissionStarted(name, request, started, "m", "web", "local", is_private=is_private)
    )
    return journal


def report_of(sources, quote, title="Tides", says=(QUOTE,), changed=False):
    cited = (Citation(1, (quote,)),)
    prose = Prose(tuple(Statement(text, cited, "supported", 1) for text in says))
    changes = (Change("changed", QUOTE, sources[1].url),) if changed else ()
    return replace(assemble(title, [Section("0", label(""), (prose,))], sources), changes=changes)


def work(
    journal, lessons=(), findings=(), read=("agency.example",), failed=(), score=8.0, **report
):
    """One step that reads each site, and a report that cites the first."""
    journal.emit(ev.StepPlanned(Step(1, "What is running?")))
    journal.emit(ev.StepStarted(1))
    for n, site in enumerate((*read, *failed), 1):
        source = Source(n, f"https://{site}/{n}", f"Page {n}", retrieved="2026-03-01")
        journal.emit(ev.SourceFound(source))
        journal.emit(ev.ToolCalled(n, 1, "fetch_page", source.url))
        if n > len(read):
            journal.emit(ev.SourceFailed(n, 1, "blocked"))
            continue
        journal.store_text(n, PAGE)
        journal.emit(ev.SourceRead(source, 1, len(PAGE)))
        journal.emit(ev.ToolReturned(n, True, "1 passage", PAGE))
    if read:
        quote = Quote(1, PAGE.index(QUOTE), PAGE.index(QUOTE) + len(QUOTE), QUOTE)
        journal.emit(ev.NoteSaved(Note(1, 1, (quote,))))
        journal.emit(ev.ReportWritten(report_of(journal.state.sources, quote, **report)))
        journal.emit(ev.Critiqued(score))
    journal.emit(ev.Learned(tuple(lessons), tuple(findings)))


def end(library, journal, status="done"):
    journal.emit(ev.MissionEnded(status))
    try:
        library.memory.remember(journal.state, journal.events)
    finally:
        journal.close()
    return journal.state.id


def mission(library, goal="Tidal power in Scotland", status="done", brief=None, **done):
    journal = begin(library, goal, **(brief or {}))
    work(journal, **done)
    return end(library, journal, status)


def turn(library, parent, kind="ask", thread="", **done):
    return mission(
        library, "Why?", brief={"kind": kind, "parent": parent, "thread": thread}, **done
    )


def resume(library, name, **done):
    journal = Journal(library.folder(name))
    journal.emit(ev.MissionResumed("m"))
    work(journal, **done)
    return end(library, journal)
