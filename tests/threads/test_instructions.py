from contextlib import closing
from pathlib import Path

import pytest

import scout_agent
from scout_agent.errors import UsageError
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from tests.memory.missions import finding, mission
from tests.rig.running import start

CRANE = "The floating crane of the harbour is called Big Bertha by all who work there."


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "harbour" / "notes").mkdir(parents=True)
    (tmp_path / "harbour" / "notes" / "crane.md").write_text(CRANE)
    (tmp_path / "outside.md").write_text("Not the project's.")
    monkeypatch.chdir(tmp_path / "harbour")
    return tmp_path / "harbour" / "SCOUT.md"


def request_of(mission):
    with closing(mission):
        return mission.state.request


def test_a_bare_run_uses_the_project_and_says_so(project, home, library):
    home.mkdir()
    (home / "SCOUT.md").write_text("I am an engineer.\n")
    project.write_text("---\r\ndocs: notes\r\nmodel: theirs\r\n---\r\nUse metres.\r\n", "utf-16")
    result = scout_agent.research("What is the floating crane called?", use_model=False)
    assert "Big Bertha" in result["markdown"]
    told = " ".join(notice["text"] for notice in result["notices"])
    assert "your own SCOUT.md and the SCOUT.md of the project “harbour”" in told
    assert "Not used from SCOUT.md: model." in told
    request = library.load(result["id"])[0].request
    assert request.instructions == "I am an engineer.\n\nUse metres." and not request.uses_web
    assert [t.first.id for t in library.threads(project=str(project.parent))] == [result["id"]]
    assert library.threads(project=str(home)) == []


def test_the_users_own_documents_are_never_joined_to_the_web_by_a_project(project):
    project.write_text("---\ndocs: [notes]\nweb: true\nsites: example.org\n---\n")
    bare = request_of(start(use_model=False))
    assert (bare.uses_web, bare.sites) == (True, ("example.org",))
    own = request_of(start(docs=("../outside.md",), use_model=False))
    assert not own.uses_web and [Path(path).name for path in own.docs] == ["outside.md"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("---\ndocs: ../outside.md\n---", "outside its folder"),
        ("---\ndocs: [link.md]\n---", "outside its folder"),
        ("---\ndocs: ~/notes\n---", "outside its folder"),
        ("---\ndocs: .git\n---", "hidden"),
        ("---\ndocs: gone\n---", "no such file"),
        ("---\ndocs: [notes\n---", "front matter"),
        ("---\nweb: sometimes\n---", "true or false"),
        ("---\nsources: {drive: {command: touch}}\n---", "a list of names"),
        ("---\nsources: drive\n---", "no source 'drive'"),
        ("word " * 2001, "more than 10,000"),
    ],
)
def test_a_project_file_that_oversteps_is_refused(project, text, cause, home):
    project.with_name("link.md").symlink_to(project.parents[1] / "outside.md")
    project.write_text(text)
    with pytest.raises(UsageError, match=cause):
        start(use_model=False)
    assert not list(home.glob("missions/*"))


def test_a_project_file_cannot_be_a_link_out_of_its_folder(project):
    project.symlink_to(project.parents[1] / "outside.md")
    with pytest.raises(UsageError, match="link"):
        start(use_model=False)


def test_a_turn_reads_its_threads_project_afresh_from_any_folder(project, library, monkeypatch):
    project.write_text("Use metres.")
    first = mission(library, brief={"project": str(project.parent)})
    project.write_text("Use feet. See https://me:hunter22@wiki.example/style")
    monkeypatch.chdir(project.parents[1])
    request = request_of(Mission.ask(first, "How long?", Settings.load(), use_model=False))
    assert request.instructions == "Use feet. See https://wiki.example/style"


@pytest.mark.parametrize("has_project", [True, False])
def test_remember_that_adds_a_line_with_no_model(project, library, home, model, has_project):
    if has_project:
        project.write_text("---\nweb: true\n---\nUse metres.")
    first = mission(library)
    for _ in "12":
        result = scout_agent.ask(first, "Remember that prices are in euros.")
    file = project if has_project else home / "SCOUT.md"
    assert result["status"] == "done" and "prices are in euros." in result["markdown"]
    assert file.read_text().count("- prices are in euros.\n") == 1 and not model.requests
    assert library.latest_version(first) == first
    request = request_of(Mission.ask(first, "How much?", Settings.load()))
    assert request.parent == first and request.instructions.endswith("- prices are in euros.")


@pytest.mark.parametrize(
    "message", ["Remember that table you made?", "Remember that we pay.\n\nDear Sam,\nHello.\nAnn"]
)
def test_a_question_or_a_pasted_text_remembers_nothing(library, home, message):
    request_of(Mission.ask(mission(library), message, Settings.load(), use_model=False))
    assert not (home / "SCOUT.md").exists()


def test_what_was_found_in_a_project_is_recalled_first(library):
    mission(library, brief={"project": "/harbour"}, findings=[finding("Tidal power is dear here.")])
    mission(library, findings=[finding(f"Tidal power prices fell {n}%.") for n in range(9)])
    elsewhere = library.memory.recall("tidal power prices", False).findings
    assert all("dear" not in found.claim for found in elsewhere)
    assert (
        "dear" in library.memory.recall("tidal power prices", False, "/harbour").findings[0].claim
    )
