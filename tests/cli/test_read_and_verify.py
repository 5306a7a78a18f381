import json
import os
import subprocess
import sys

import pytest

from tests.sources.pdfs import pdf


def scout(*arguments, **variables):
    command = [sys.executable, "-m", "scout_tui", *arguments]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | variables
    )


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "pier.pdf").write_bytes(pdf("Seals rest here.", "The [b]pier[/] opened in 1904."))


def test_read_prints_a_line_per_target_in_order(web):
    address = web.address(web.pages[0])
    done = scout(
        "read", address, "gone.md", "pier.pdf", "--json", "--focus", "pier", "--focus", "x"
    )
    page, gone, pier = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, done.stderr) == (0, "")
    assert (page["url"], page["title"], page["error"]) == (address, web.pages[0].title, None)
    assert (gone["text"], gone["error"]) == ("", "no such file")
    [passage], nothing = (focus["passages"] for focus in pier["focus"])
    assert pier["text"][passage["start"] : passage["end"]] == passage["text"]
    assert (passage["page"], nothing) == (2, [])


def test_read_shows_markup_literally_on_a_terminal():
    shown = scout("read", "pier.pdf", "--focus", "opened", TTY_COMPATIBLE="1", TERM="xterm").stdout
    assert "The [b]pier[/] \x1b[1mopened" in shown
    assert "page 2" in shown


def test_read_fails_when_nothing_can_be_read():
    done = scout("read", "gone.md")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no such file" in done.stderr
