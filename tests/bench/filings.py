"""Whether a mission with no model quotes the right filing and page, and how long it takes.

    python -m tests.bench.filings DATA PDFS [HOME]

DATA holds `questions.jsonl`, with a question, its file and its pages on each line, and PDFS is the
folder to search. The index is built in a temporary home, or kept in HOME.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median

FOUR = "Compare the revenue of Nike, Boeing, Costco and Netflix"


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


def about_four(folder, home):
    """When the research starts and the mission ends, by the progress lines, and its CPU time."""
    options = ["--no-model", "--no-memory", "--docs", folder]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, "-m", "scout_tui", "run", FOUR, *options],
        env=os.environ | {"SCOUT_HOME": home},
        capture_output=True,
        text=True,
        check=False,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    start, end = re.findall(r"([\d.]+) s +(?:Research|Done|Partial)", done.stderr)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"research starts at {start} s and the mission ends at {end} s ({cpu:.1f} s of CPU)"


def measure(data, folder, home):
    lines = (Path(data) / "questions.jsonl").read_text("utf-8").splitlines()
    print(f"A first question about four filings: {about_four(folder, home)}")
    print(f"The same again: {about_four(folder, home)}", flush=True)
    is_first, has_page, times = [], [], []
    for case in map(json.loads, lines):
        quoted, seconds = ask(case["question"], folder, home)
        is_first.append(bool(quoted) and quoted[0][0] == case["file"])
        has_page.append(any((case["file"], page) in quoted for page in case["pages"]))
        times.append(seconds)
    print(f"The right filing comes first: {mean(is_first):.0%} of {len(lines)}")
    print(f"A page with the evidence is quoted: {mean(has_page):.0%}")
    print(f"A whole mission: {median(times):.2f} s (median)")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        measure(*[*sys.argv[1:], temporary][:3])
