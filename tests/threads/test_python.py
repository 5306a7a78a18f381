from pathlib import Path

import pytest

import scout_agent
from scout_agent.errors import UsageError
from tests.rig.pages import GOAL


def test_a_report_is_written_to_a_file_as_asked(web, library, monkeypatch):
    monkeypatch.setenv("SCOUT_STRICT", "true")
    result = scout_agent.research(
        GOAL, use_model=False, output="r.md", title="Tides", citations="none"
    )
    assert Path("r.md").read_text("utf-8").startswith("# Tides\n")
    assert library.load(result["id"])[0].request.strict


@pytest.mark.parametrize(
    "options", [{"title": "Tides"}, {"output": "r.bib", "citations": "full"}, {"output": "r.exe"}]
)
def test_a_file_that_cannot_be_written_is_refused_before_any_search(web, options):
    with pytest.raises(UsageError):
        scout_agent.research(GOAL, use_model=False, **options)
    assert not web.requests


def test_a_query_needs_no_model():
    Path("sites.csv").write_text("Site,MW\nMaren,6\nOsk,12\n")
    result = scout_agent.query("SELECT sum(MW) AS total FROM sites", Path("sites.csv"))
    assert (result["columns"], result["rows"]) == (["total"], [[18]])
