import json
import os
import re
import resource
import stat
from dataclasses import replace
from pathlib import Path

import pytest

from scout_agent.errors import ScoutError, StorageError, UsageError
from scout_agent.export.data import to_data
from scout_agent.export.files import FORMATS, check_target, export, export_report, format_of
from scout_agent.export.site import export_site
from scout_agent.journal import events as ev
from scout_agent.report.blocks import Removed
from scout_agent.report.evidence import Source
from scout_agent.report.report import Change
from tests.export.reports import AUCTION, SOURCES, made_of, state_of, tidal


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


@pytest.mark.parametrize("format", ["md", "html", "bib", "json"])
def test_no_local_path_is_shown(format):
    changes = (Change("new", "A claim.", SOURCES[4].url),)
    state = tidal(notice="Two files in /home/someone/private were skipped.", changes=changes)
    state = replace(state, model="/home/someone/small.gguf", reason="No /home/someone/private/a")
    state.notices.append(ev.Noticed("Skipped /home/someone/private/b"))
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
    with pytest.raises(UsageError, match="md, html, pdf"):
        export(tidal(), "odt")
    with pytest.raises(ScoutError, match="no report"):
        export(state_of(None), "md")


def test_a_site_is_replaced_whole_and_other_files_are_kept(tmp_path):
    site, wind = tmp_path / "site", state_of(tidal().report, "Wind")
    assert export_site([tidal(), wind, wind], site) == (3, 0)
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


def test_a_name_gives_its_format_or_is_refused():
    for name in ("r", "r.md", "r.Markdown", "r.txt", "/dev/stdout"):
        assert format_of(Path(name)) == "md"
    assert [format_of(Path(f"r.{format.upper()}")) for format in FORMATS] == list(FORMATS)
    with pytest.raises(UsageError, match=r"cannot write \.pptx files\. Choose from md, html"):
        format_of(Path("r.pptx"))


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "note.md").write_text("my note")
    return tmp_path / "docs"


def test_a_document_is_never_replaced_by_any_of_its_names(tmp_path, docs):
    (tmp_path / "soft.md").symlink_to(docs / "note.md")
    (tmp_path / "hard.md").hardlink_to(docs / "note.md")
    (tmp_path / "away").mkdir()
    (tmp_path / "away" / "linked.md").write_text("my note")
    (docs / "more").symlink_to(tmp_path / "away")
    (docs / "circle").symlink_to(docs)
    for name in ("docs/note.md", "soft.md", "hard.md", "away/linked.md"):
        with pytest.raises(UsageError, match="one of the documents"):
            export(state_of(tidal().report, docs=(str(docs),)), "md", tmp_path / name)
        assert (tmp_path / name).read_text() == "my note"


def test_a_file_that_the_mission_read_is_never_replaced(docs):
    read = export(tidal(), "md", docs / "an old report.md")
    state = replace(tidal(), sources={1: Source(1, read.as_uri())})
    with pytest.raises(UsageError, match="that the mission read"):
        export(state, "md", read)


@pytest.mark.parametrize("format", ["md", "html", "pdf", "docx", "json"])
def test_scouts_own_report_among_the_documents_may_be_replaced(docs, format):
    file = export(state_of(made_of("Old").report, docs=(str(docs),)), format, docs / "report")
    old = file.read_bytes()
    export(state_of(made_of("New").report, docs=(str(docs),)), format, file)
    assert file.read_bytes() != old


def test_a_target_that_cannot_be_written_is_refused_beforehand(tmp_path):
    for target in (tmp_path, tmp_path / "missing" / "r.md", tmp_path / ("long" * 99)):
        with pytest.raises(UsageError, match="Cannot write"):
            check_target(target, ())
    check_target(Path(os.devnull), ())


def test_a_file_keeps_its_mode_and_a_link_stays_a_link(tmp_path):
    real, link = tmp_path / "real.md", tmp_path / "link.md"
    real.touch()
    real.chmod(0o660)
    link.symlink_to(real)
    export_report(tidal().report, link)
    assert link.is_symlink() and real.read_text(encoding="utf-8").startswith("# Tidal")
    assert stat.S_IMODE(real.stat().st_mode) == 0o660


def test_a_write_that_fails_leaves_the_old_file_whole(docs):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        for target in (docs / "note.md", docs):
            with pytest.raises(StorageError, match="too large"):
                export(tidal(), "md", target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_text() for file in docs.iterdir()] == ["my note"]


def test_a_descriptor_is_written_to_and_its_file_not_replaced(tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("earlier", file=log, flush=True)
        export(tidal(), "md", Path(f"/dev/fd/{log.fileno()}"))
    assert (tmp_path / "log").read_text(encoding="utf-8").startswith("earlier\n# Tidal")


@pytest.mark.parametrize("format", ["md", "html", "bib", "json"])
def test_only_json_has_the_score_the_model_and_what_was_removed(format):
    state = tidal(removed=(Removed("Tides are free.", "no quote"),))
    state.critiques = [ev.Critiqued(6.25)]
    text = export(state, format).read_text(encoding="utf-8")
    for private in ("6.25", "sarvam", "Tides are free"):
        assert (private in text) == (format == "json")


def test_json_tells_facts_reasoning_and_code_apart():
    data = to_data(tidal())
    claims = {claim["id"]: claim for claim in data["claims"]}
    advice = data["reasoning"][0]
    assert advice["calculation"] == "6 * 172 = 1032" and advice["id"] not in claims
    assert [claims[id]["evidence"][0]["n"] for id in advice["premises"]] == [1, 2]
    cell = next(claim for claim in data["claims"] if claim["text"] == "6 MW")
    assert (cell["row"], cell["column"]) == ("Sound", "Capacity")
    places = {(e["page"], e["locator"]) for claim in data["claims"] for e in claim["evidence"]}
    assert places == {(None, None), (4, None), (None, "line 40")}
    assert [(c["language"], c["origin"]) for c in data["code"]] == [
        ("python", "quoted"),
        ("python", "written"),
    ]
    paper = data["sources"][2]
    assert (paper["doi"], paper["published"]) == ("10.1000/seal_1", "2021-05-04")
    assert (paper["authors"][0], paper["caveats"]) == ("Ada Marsh", ["retracted"])
    assert (data["thread"], data["parent"]) == (data["id"], None)
