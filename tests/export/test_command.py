"""`scout export`, through the command line's own entry point."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.journal.request import MissionRequest
from scout_agent.library import Library
from scout_agent.settings import Settings
from scout_tui.cli import main
from tests.export.reports import tidal


@pytest.fixture
def store():
    """Stores a mission whose report has the given title, and gives its id."""
    library, days = Library(Settings.load()), iter(range(10, 30))

    def store(title, goal="Tidal power", **request):
        journal = Journal(library.new_folder())
        id, started = journal.folder.path.name, f"2026-03-{next(days)}T12:00:00+00:00"
        opening = ev.MissionStarted(id, MissionRequest(goal, **request), started, "m", "s", "l")
        journal.emit(replace(opening, is_private="docs" in request))
        if title:
            journal.emit(ev.ReportWritten(replace(tidal().report, title=title)))
        journal.emit(ev.MissionEnded("done" if title else "failed"))
        journal.close()
        return id

    yield store
    library.close()


@pytest.fixture
def scout(monkeypatch, capsys):
    def run(*words, status=0):
        monkeypatch.setattr(sys, "argv", ["scout", *words])
        with pytest.raises(SystemExit) as exit:
            main()
        captured = capsys.readouterr()
        assert (exit.value.code or 0) == status, captured.err
        return captured

    return run


def test_an_id_means_its_threads_latest_version_unless_exact(scout, store):
    first = store("First")
    second = store("Second", kind="refresh", parent=first, thread=first)
    answer = store("An answer", "Why?", kind="ask", parent=second, thread=first)
    for id, own in ((first, "# First"), (answer, "# An answer")):
        latest = scout("export", id, "-o", "-")
        assert latest.out.startswith("# Second") and second in latest.err
        assert scout("export", id, "--exact", "-o", "-").out.startswith(own)


def test_the_site_has_an_entry_for_each_thread_at_a_lasting_address(scout, store):
    first = store("First")
    store("Salaries", docs=("notes",))
    store("")
    told = scout("export", "--all", "-o", "site").err
    assert "Left out 1 on private sources" in told and "Left out 1 with no report" in told
    (page,) = Path("site/reports").iterdir()
    store("Second", kind="refresh", parent=first, thread=first)
    store("An answer", "Why?", kind="ask", parent=first, thread=first)
    scout("export", "--all", "-o", "site")
    assert list(Path("site/reports").iterdir()) == [page]
    assert "<title>Second</title>" in page.read_text(encoding="utf-8")
    assert "Wrote 2 reports" in scout("export", "--all", "--include-local", "-o", "site").err


def test_a_format_comes_from_the_flag_or_the_suffix(scout, store):
    id = store("Tides")
    assert Path(scout("export", id, "-o", "r.docx").out.strip()).read_bytes().startswith(b"PK")
    assert "@article" in scout("export", id, "-f", "bib", "-o", "-").out
    scout("export", id, "-f", "json", "-o", "r.data")
    assert json.loads(Path("r.data").read_bytes())["id"] == id
    assert scout("export", id, "-o", "v1.2/").out.strip().endswith(".md")


def test_an_unknown_format_is_refused_before_the_mission_is_looked_for(scout):
    for wrong in (["-o", "r.pptx"], ["-f", "pptx"]):
        assert "Choose from md, html" in scout("export", "nothing", *wrong, status=2).err
    assert not Path("r.pptx").exists()
