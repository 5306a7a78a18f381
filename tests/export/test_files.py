import json
import re
from dataclasses import replace

import pytest

from scout_agent.errors import ScoutError, StorageError, UsageError
from scout_agent.export.data import to_data
from scout_agent.export.files import FORMATS, export, export_site
from scout_agent.report.report import Change
from tests.export.reports import AUCTION, SOURCES, state_of, tidal


@pytest.mark.parametrize(
    ("goal", "name"),
    [
        ("80/20 rule?", "80-20-rule"),
        ("../../etc/passwd", "etc-passwd"),
        ('CON: "a"\\b\n\0', "con-a-b"),
        ("???", "report"),
        ("क्षत्रिय नीति", "क्षत्रिय-नीति"),
        ("原" * 999, "原" * 26),
    ],
)
def test_any_goal_gives_a_safe_name(tmp_path, goal, name):
    assert export(state_of(tidal().report, goal), "md", tmp_path) == tmp_path / f"{name}-4f2a9c.md"


def test_a_generated_name_overwrites_nothing():
    first = export(tidal(), "md")
    first.write_text("my edits")
    assert export(tidal(), "md").name == f"{first.stem}-2.md"
    assert first.read_text() == "my edits"


@pytest.mark.parametrize("format", [format for format in FORMATS if format != "pdf"])
def test_no_local_path_is_shown(format):
    changes = (Change("new", "A claim.", SOURCES[4].url),)
    state = tidal(notice="Two files in /home/someone/private were skipped.", changes=changes)
    state = replace(state, model="/home/someone/small.gguf", reason="No /home/someone/private/a")
    text = export(state, format).read_text(encoding="utf-8")
    assert "site visit.md" in text and "someone" not in text


def test_json_has_claims_and_quotes_and_only_the_file_hides_paths():
    data = json.loads(export(tidal(), "json").read_bytes())
    assert data["claims"][1]["evidence"][0]["quote"] == AUCTION
    assert data["sources"][3]["url"] == "file:site%20visit.md"
    assert to_data(tidal())["sources"][3]["url"].startswith("file:///home/")


def test_what_cannot_be_written_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="Cannot write"):
        export(tidal(), "md", tmp_path / "file" / "report.md")
    with pytest.raises(UsageError, match="md, html, pdf, json"):
        export(tidal(), "docx")
    with pytest.raises(ScoutError, match="no report"):
        export(state_of(None), "md")


def test_a_site_is_replaced_whole_and_other_files_are_kept(tmp_path):
    site, wind = tmp_path / "site", state_of(tidal().report, "Wind")
    assert export_site([tidal(), wind, wind], site) == 3
    links = re.findall(r'href="(reports/.+?)"', (site / "index.html").read_text(encoding="utf-8"))
    assert len({site / link for link in links if (site / link).exists()}) == 3
    own = export(wind, "html", site / "reports" / "mine.html")
    export_site([wind], site)
    assert sorted((site / "reports").iterdir()) == [own, site / links[1]]


def test_a_site_never_replaces_another_index(tmp_path):
    (tmp_path / "index.html").write_text("my page")
    with pytest.raises(UsageError, match="another folder"):
        export_site([tidal()], tmp_path)
    assert (tmp_path / "index.html").read_text() == "my page"
