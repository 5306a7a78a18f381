"""Whether a mission with no model quotes the right filing and page, and how long it takes.

    python -m tests.bench.filings DATA PDFS [HOME]

DATA holds `questions.jsonl`, with a question, its file and its pages on each line, and PDFS is the
folder to search. The index is built in a temporary home, or kept in HOME.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median


def ask(question, folder, home):
    """The file name and page of each quote in order, and the seconds of the whole process."""
    options = ["--no-model", "--no-memory", "--json", "--docs", folder]
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "scout_tui", "run", question, *options],
        env=os.environ | {"SCOUT_HOME": home},
        capture_output=True,
        check=False,
    )
    seconds = time.perf_counter() - started
    assert done.stdout, done.stderr.decode()
    quotes = [quote for claim in json.loads(done.stdout)["claims"] for quote in claim["evidence"]]
    return [(quote["url"].rpartition("/")[2], quote["page"]) for quote in quotes], seconds


def measure(data, folder, home):
    lines = (Path(data) / "questions.jsonl").read_text("utf-8").splitlines()
    is_first, has_page, times = [], [], []
    for case in map(json.loads, lines):
        quoted, seconds = ask(case["question"], folder, home)
        is_first.append(bool(quoted) and quoted[0][0] == case["file"])
        has_page.append(any((case["file"], page) in quoted for page in case["pages"]))
        times.append(seconds)
    print(f"The right filing comes first: {mean(is_first):.0%} of {len(lines)}")
    print(f"A page with the evidence is quoted: {mean(has_page):.0%}")
    print(f"First mission {times[0]:.1f} s; then {median(times[1:]):.2f} s (median)")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        measure(*[*sys.argv[1:], temporary][:3])
