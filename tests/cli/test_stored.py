"""history, show, memory, forget and export, through the command line's own entry point."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scout_agent.journal import events as ev
from scout_agent.library import Library
from scout_agent.settings import Settings
from scout_tui.cli import main
from tests.memory.missions import QUOTE, begin, end, finding, mission, turn, work
from tests.rig.mongo import find_program

LESSON = "Search for each operator by name."


@pytest.fixture
def library():
    return Library(Settings.load())


@pytest.fixture
def scout(monkeypatch, capsys):
    def run(*words, status=0, terminal=False):
        monkeypatch.setattr(sys, "argv", ["scout", *words])
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        monkeypatch.setenv("NO_COLOR", "1")
        monkeypatch.setenv("COLUMNS", "80")
        with pytest.raises(SystemExit) as ended:
            main()
        assert (ended.value.code or 0) == status
        return capsys.readouterr()

    return run


def test_an_empty_home_says_how_to_fill_it(scout):
    assert scout("history", "--json").out == "[]\n"
    assert "scout run" in scout("history").err
    assert "empty" in scout("memory").err
    assert "scout history" in scout("show", "4f2a", status=2).err


def test_history_as_json_plain_lines_and_a_table(scout, library):
    goal = "[/] [b]Wind\x1b]0;x\x07\n\tpower"
    first, second = mission(library, score=2), mission(library, goal, "partial", score=10)
    listed = json.loads(scout("history", "--json").out)
    assert [(m["id"], m["status"], m["score"]) for m in listed] == [
        (second, "partial", 10),
        (first, "done", 2),
    ]
    [line] = scout("history", "wind").out.splitlines()
    assert line.split("\t")[::5] == [second, "[/] [b]Wind ]0;x power"]
    table = scout("history", terminal=True).out
    assert "[/] [b]Wind" in table and "▂█ mean 6.0" in table and "\x07" not in table


def test_history_has_a_row_a_thread_on_a_terminal_and_a_row_a_mission_elsewhere(scout, library):
    line = "Far " * 60 + "VACUUM ends bloat."
    first = mission(library, says=[line])
    refreshed = turn(library, first, "refresh", changed=True)
    table = re.sub(r"(\x1b\[\d+m|\s)+", " ", scout("history", "vacuum", terminal=True).out)
    assert f"2 turns, latest {refreshed[:8]} · refresh found changes" in table
    assert "VACUUM ends bloat.”" in table and "1 thread" in table and table.count("done") == 1
    assert [row.split("\t")[0] for row in scout("history").out.splitlines()] == [refreshed, first]
    [found] = json.loads(scout("history", "vacuum", "--json").out)
    assert (found["id"], found["thread"], found["match"]) == (first, first, line)


def test_the_shell_completes_ids_and_is_given_only_words(scout, library, monkeypatch):
    name = mission(library, 'Why \\"$(date)`id`?')
    monkeypatch.setenv("_SCOUT_COMPLETE", "complete_zsh")
    monkeypatch.setenv("_TYPER_COMPLETE_ARGS", f"scout show {name[:2]}")
    offered = scout().out
    assert f'"{name}":"Why date id"' in offered and "last" not in offered
    monkeypatch.setenv("_TYPER_COMPLETE_ARGS", "scout forget l")
    offered = scout().out
    assert "last" in offered and name not in offered
    for typed, completed in ((f"export {name[:2]}", name), ("export last -f do", "docx")):
        monkeypatch.setenv("_TYPER_COMPLETE_ARGS", f"scout {typed}")
        assert completed in scout().out


def test_show_tells_of_notices_and_a_newer_version(scout, library):
    journal = begin(library)
    journal.emit(ev.Noticed("Skipped a\x1b page."))
    work(journal)
    first = end(library, journal)
    refreshed = turn(library, first, "refresh")
    out, err = scout("show", first)
    assert "Skipped a page." in err and f"scout show {refreshed}" in err and refreshed not in out
    assert scout("show", refreshed).err == ""


def test_history_names_a_damaged_journal(scout, library):
    journal = library.folder(mission(library)).journal
    journal.write_text("junk\n")
    out, err = scout("history", "--json")
    assert out == "[]\n" and str(journal) in err


def test_show_prints_the_report_or_the_way_on(scout, library):
    name = mission(library)
    out, err = scout("show", name[:4])
    assert out.startswith("# Tides\n") and err == ""
    data = json.loads(scout("show", "last", "--json").out)
    assert (data["markdown"], data["claims"][0]["evidence"][0]["quote"]) == (out, QUOTE)
    begin(library).close()
    assert "scout resume" in scout("show", "last", status=1).err
    assert json.loads(scout("show", "last", "--json").out)["status"] == "interrupted"


def test_memory_lists_searches_and_removes(scout, library):
    for claim in ("Tidal power is dear.", "Bread is cheap."):
        mission(library, lessons=[LESSON], findings=[finding(claim)])
    held = json.loads(scout("memory", "--json").out)
    assert (held["lessons"][0]["count"], held["domains"][0]["cited"]) == (2, 2)
    assert "2×" in scout("memory", terminal=True).out
    [line] = scout("memory", "tidal").out.splitlines()
    kind, name, *_ = line.split("\t")
    assert kind == "finding"
    for entry in (name, held["lessons"][0]["id"], "agency.example"):
        assert "Removed" in scout("memory", "--remove", entry).err
    assert [line.split("\t")[3][:5] for line in scout("memory").out.splitlines()] == ["Bread"]
    assert "no entry" in scout("memory", "--remove", "nothing", status=2).err


def test_forget(scout, library):
    name = mission(library)
    assert json.loads(scout("forget", "last", "--json").out) == {"forgotten": name}
    assert "no mission" in scout("show", name, status=2).err


def test_forget_wants_enough_of_an_id_and_names_the_turns_that_go_too(scout, library):
    first = mission(library)
    assert "at least 4" in scout("forget", first[0], status=2).err
    asked, kept = turn(library, first), turn(library, first)
    later = turn(library, asked)
    assert f"1 later turn that built on it: {later}" in scout("forget", asked[:8]).err
    assert json.loads(scout("forget", first, "--json").out) == {"forgotten": first, "turns": [kept]}
    assert library.history() == []


def test_export_to_a_file_a_folder_or_stdout(scout, library):
    name = mission(library)
    assert scout("export", "last", "-o", "a/r.HTML").out == f"{Path('a/r.HTML')}\n"
    assert Path("a/r.HTML").read_bytes().startswith(b"<!doctype html>")
    written = Path(scout("export", "last", "--format", "json", "-o", "new/").out.strip())
    assert (written.parent.name, json.loads(written.read_bytes())["id"]) == ("new", name)
    assert scout("export", "last", "-o", "-").out == scout("show", "last").out
    for wrong in ([], ["last", "--all"], ["--all"], ["--all", "-f", "pdf", "-o", "site"]):
        assert "--all" in scout("export", *wrong, status=2).err


def test_the_site_leaves_out_local_documents_unless_asked(scout, library):
    mission(library)
    mission(library, "Salaries", brief={"docs": ("notes",)})
    begin(library).close()
    scout("export", "--all", "--include-local", "-o", "site")
    assert len(list(Path("site/reports").iterdir())) == 2
    assert "Left out 1" in scout("export", "--all", "--format", "html", "-o", "site").err
    assert [page.name[:5] for page in Path("site/reports").iterdir()] == ["tidal"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
@pytest.mark.parametrize("format", [1, 2])
def test_a_read_only_home_is_listed_searched_and_shown(library, home, format):
    if format == 1:
        shutil.copytree(Path(__file__).parents[1] / "fixtures" / "home-1", home)
    else:
        mission(library, says=["The auction cleared."])
        begin(library).close()
    missions = len(list((home / "missions").iterdir()))
    command = [sys.executable, "-m", "scout_tui"]
    if os.geteuid() == 0:  # root would write whatever the modes say
        command = [find_program("setpriv"), "--bounding-set=-dac_override", *command]

    def scout(*words):
        return subprocess.run([*command, *words], capture_output=True, text=True, check=False)

    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    listed = scout("history")
    name = scout("history", "auction").stdout.split("\t")[0]
    refused, shown = scout("forget", name), scout("show", name)
    subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert len(listed.stdout.splitlines()) == missions and "working without it" in listed.stderr
    assert "auction" in shown.stdout
    assert refused.returncode == 1 and "error: Cannot" in refused.stderr


def test_history_loads_nothing_heavy(library):
    mission(library)
    command = [sys.executable, "-X", "importtime", "-m", "scout_tui", "history"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "sqlite3" in loaded
    assert not {"pymongo", "textual", "jinja2", "openai", "httpx"} & set(loaded)
