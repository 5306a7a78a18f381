import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.sources.pdfs import pdf

REPORT = "The pier opened in 1905 [1]. It is [red]old [2].\n\n[1]: pier.pdf\n[2]: gone.md"


def verify(*arguments, piped=""):
    command = [sys.executable, "-m", "scout_tui", "verify", "--no-model", *arguments]
    return subprocess.run(command, input=piped, capture_output=True, encoding="utf-8")


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "pier.pdf").write_bytes(pdf("Seals rest here.", "The [b]pier[/] opened in 1904."))
    (tmp_path / "report.md").write_text(REPORT)


def test_the_summary_leads_and_the_audit_can_be_saved():
    done = verify("report.md", "-o", "audit.html")
    assert (done.returncode, done.stderr) == (0, "scout: saved audit.html\n")
    assert done.stdout.startswith(
        "2 facts: 0 supported, 1 unsupported, 1 unchecked.\nDead link gone"
    )
    for part in (
        "line 1 · its quotes lack 1905",
        "[b]pier[/] opened in 1904",
        "page 2",
        "[red]old",
    ):
        assert part in done.stdout
    page = Path("audit.html").read_text(encoding="utf-8")
    assert "its quotes lack 1905" in page and "opened in 1904" in page
    assert str(Path.cwd()) not in page


def test_a_piped_report_cites_files_in_the_working_folder():
    claims = json.loads(verify("-", "--json", piped=REPORT).stdout)["claims"]
    assert [claim["verdict"] for claim in claims] == ["unsupported", "unchecked"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.md"], "no such file"),
        (["-"], "empty"),
        (["report.md", "-o", "audit.xyz"], ".xyz"),
        (["report.md", "-o", "report.md"], "the report itself"),
        (["report.md", "-o", "pier.pdf"], "one of the documents"),
    ],
)
def test_what_is_wrong_is_named_and_nothing_is_overwritten(arguments, cause):
    before = {path: path.read_bytes() for path in map(Path, ("report.md", "pier.pdf"))}
    done = verify(*arguments)
    assert done.returncode == 2 and cause in done.stderr
    assert before == {path: path.read_bytes() for path in before}
