"""Watch Scout's own overhead: time `scout run` on a stand-in model that writes filler.

python -m tests.bench.missions [CASE ...] [--runs N]

Linux only; it serves the manuals of python3.11-doc, postgresql-doc-15 and sqlite3-doc.
"""

import argparse
import json
import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from scout_agent.settings import EMPTY_MEANS_OFF
from tests.rig.work import BRIEF, DEEP_WORDS, GOAL, HARD_GOAL, REPORT_WORDS

WEB, STAND_IN, MODEL = (int(os.environ.get("BENCH_PORT", 8811)) + n for n in (0, 4, 3))


class Case(NamedTuple):
    arguments: tuple = (GOAL,)
    variables: dict = {}
    web: tuple = ()  # further arguments of the paced web
    model: tuple = ()  # and of the paced model
    pace: int = 1
    words: int = REPORT_WORDS


LIMITED = {"variables": {"SCOUT_RPM": "40"}, "model": ("--rpm", 40)}
CASES = {
    "quick": Case((GOAL, "--depth", "quick"), words=0),
    "standard": Case(),
    "brief": Case((BRIEF,)),
    "revised": Case((HARD_GOAL,)),
    "deep": Case((GOAL, "--depth", "deep"), **LIMITED, words=DEEP_WORDS),
    "40-rpm": Case(**LIMITED),
    "tail": Case(web=("--tail",)),
    "thinking-3000": Case(model=("--thinking", 3000)),
    "thinking-4300": Case(model=("--thinking", 4300)),
    "parallel-1": Case((GOAL, "--parallel", "1")),
    "pace-0": Case(pace=0),
}


@contextmanager
def serving(module, port, *arguments):
    command = [sys.executable, "-m", module, "--port", str(port), *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield
        finally:
            server.kill()


def meter(port, reset=False):
    return json.load(urlopen(f"http://127.0.0.1:{port}/_meter", b"" if reset else None))


def megabytes(pid):
    """The proportional set size of a process and all its descendants."""
    with suppress(OSError):
        own = re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
        children = " ".join(f.read_text() for f in Path(f"/proc/{pid}/task").glob("*/children"))
        return int(own[1] if own else 0) / 1024 + sum(map(megabytes, children.split()))
    return 0


@contextmanager
def rig(case):
    """The paced web and model, with the stand-in behind the model."""
    upstream = ("--upstream", f"http://127.0.0.1:{STAND_IN}", "--pace", case.pace)
    with (
        serving("tests.bench.paced.web", WEB, "--pace", case.pace, *case.web),
        serving("tests.rig.model", STAND_IN),
        serving("tests.bench.paced.pace", MODEL, *upstream, *case.model),
    ):
        yield


def environment(home):
    return dict.fromkeys(EMPTY_MEANS_OFF, "") | {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "SCOUT_HOME": home,
        "SCOUT_BASE_URL": f"http://127.0.0.1:{MODEL}/v1",
        "SCOUT_CONTEXT_TOKENS": "128000",  # the default model's
        "SCOUT_SEARCH": "searxng",
        "SCOUT_SEARCH_URL": f"http://127.0.0.1:{WEB}",
        "SCOUT_WIKIPEDIA_URL": f"http://127.0.0.1:{WEB}/w/api.php",
        "SCOUT_ALLOW_HOSTS": "127.0.0.0/8",
        "SCOUT_BROWSER": "off",
    }


def run_once(case):
    meter(MODEL, reset=True)
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "scout_tui", "run", *case.arguments, "--json"]
        start, sizes, pipe = time.monotonic(), [0], subprocess.PIPE
        with subprocess.Popen(
            command, env=environment(home) | case.variables, cwd=home, stdout=pipe, stderr=pipe
        ) as scout:

            def watch():
                while scout.returncode is None:
                    sizes.append(megabytes(scout.pid))
                    time.sleep(0.25)

            threading.Thread(target=watch).start()
            scout.stderr.readline()
            first_line = time.monotonic() - start
            out, errors = scout.communicate()
        seconds = time.monotonic() - start
        journal = next(Path(home).glob("missions/*/journal.jsonl")).read_text()
    if keep := os.environ.get("KEEP_JOURNAL"):
        Path(keep).write_text(journal)
    assert scout.returncode == 0, errors.decode()
    events = list(map(json.loads, journal.splitlines()))
    opening = next(e["at"] for e in events if e["event"] == "Drafted")
    figures = {"seconds": seconds, "first_line": first_line, "first_words": first_line + opening}
    return figures | {"mb": max(sizes)} | the_work(json.loads(out), events, case)


def the_work(result, events, case):
    used = meter(MODEL)
    requests = json.load(urlopen(f"http://127.0.0.1:{STAND_IN}/shown"))
    facts = [claim for claim in result["claims"] if not claim["id"].startswith("q")]
    statements = facts + result["reasoning"]
    work = {
        "calls": used["calls"],
        "prompt_tokens": used["prompt_tokens"],
        "reasoning_tokens": used["reasoning_tokens"],
        "refused": used["refused"],
        "notes": sum(event["event"] == "NoteSaved" for event in events),
        "words": sum(len(c["text"].split()) for c in statements),
        "sources": len(result["sources"]),
        "pages_shown": len(requests["sources"]),
    }
    assert work["words"] >= case.words and result["code"] and result["reasoning"], work
    assert {claim["verdict"] for claim in result["claims"]} == {"supported"}
    assert not result["removed"], result["removed"]
    assert result["score"] == 8
    return work


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for name in options.cases:
        with rig(CASES[name]):
            runs = [run_once(CASES[name]) for _ in range(options.runs)]
        medians = {key: round(statistics.median(run[key] for run in runs), 2) for key in runs[0]}
        print(json.dumps({"case": name, **medians}), flush=True)


if __name__ == "__main__":
    main()
