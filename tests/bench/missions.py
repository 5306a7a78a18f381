"""Time whole `scout run` processes on the fixed work, and assert that the work was done.

python -m tests.bench.missions [CASE ...] [--runs N] [--peer NAME COMMAND ...]

Linux only; it serves the manuals of python3.11-doc, postgresql-doc-15 and sqlite3-doc. A peer's
command is timed in the same run and is expected to bring its own model and web at the same pace.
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
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

from tests.rig.work import BRIEF, GOAL, REPORT_WORDS

WEB, STAND_IN, MODEL = 8811, 8815, 8814
PEER_TERMS = {"SCOUT_REASONING": "off", "SCOUT_SEARCH": "tavily"}
CASES = {  # arguments, variables, pace, requests a minute, the least reasoning tokens
    "quick": ([GOAL, "--depth", "quick"], {}, 1, 0, 4 * 120),
    "peer-terms": ([GOAL], PEER_TERMS, 1, 0, 0),
    "standard": ([GOAL], {}, 1, 0, 400 + 9 * 120),
    "brief": ([BRIEF], {}, 1, 0, 400 + 9 * 120),
    "deep": ([GOAL, "--depth", "deep"], {}, 1, 0, 400 + 20 * 120),
    "40-rpm": ([GOAL], {"SCOUT_RPM": "40"}, 1, 40, 400 + 9 * 120),
    "parallel-1": ([GOAL, "--parallel", "1"], {}, 1, 0, 400 + 9 * 120),
    "pace-0": ([GOAL], {}, 0, 0, 400 + 9 * 120),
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


def run_once(arguments, variables, reasoning):
    meter(MODEL, reset=True)
    with tempfile.TemporaryDirectory() as home:
        env = {
            "SCOUT_HOME": home,
            "SCOUT_BASE_URL": f"http://127.0.0.1:{MODEL}/v1",
            "SCOUT_SEARCH": "searxng",
            "SCOUT_SEARCH_URL": f"http://127.0.0.1:{WEB}",
            "SCOUT_WIKIPEDIA_URL": f"http://127.0.0.1:{WEB}/w/api.php",
            "SCOUT_ALLOW_HOSTS": "127.0.0.0/8",
        }
        command = [sys.executable, "-m", "scout_tui", "run", *arguments, "--json"]
        start, sizes, pipe = time.monotonic(), [0], subprocess.PIPE
        with subprocess.Popen(
            command, env=env | variables, cwd=home, stdout=pipe, stderr=pipe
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
        assert scout.returncode == 0, errors.decode()
        journal = next(Path(home).glob("missions/*/journal.jsonl")).read_text()
    if keep := os.environ.get("KEEP_JOURNAL"):
        Path(keep).write_text(journal)
    figures = {"seconds": seconds, "first_line": first_line, "mb": max(sizes)}
    return figures | the_work(
        json.loads(out), list(map(json.loads, journal.splitlines())), reasoning
    )


def the_work(result, events, reasoning):
    used = meter(MODEL)
    requests = json.load(urlopen(f"http://127.0.0.1:{STAND_IN}/shown"))
    work = {
        "calls": used["calls"],
        "prompt_tokens": used["prompt_tokens"],
        "reasoning_tokens": used["reasoning_tokens"],
        "refused": used["refused"],
        "notes": sum(event["event"] == "NoteSaved" for event in events),
        "words": sum(len(c["text"].split()) for c in result["claims"]),
        "pages_shown": len(requests["sources"]),
        "judged": requests["judged"],
    }
    assert work["notes"] >= 24 and work["pages_shown"] >= 13, work
    assert work["words"] >= REPORT_WORDS and work["reasoning_tokens"] >= reasoning, work
    assert {claim["verdict"] for claim in result["claims"]} == {"supported"}
    assert not result["removed"] and work["judged"] >= len(result["claims"]), result["removed"]
    assert result["score"] == 8 and any(e["event"] == "Learned" and e["lessons"] for e in events)
    return work


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"))
    options = parser.parse_args()
    for name in options.cases:
        arguments, variables, pace, rpm, reasoning = CASES[name]
        upstream = ("--upstream", f"http://127.0.0.1:{STAND_IN}")
        with ExitStack() as servers:
            servers.enter_context(serving("tests.bench.paced.web", WEB, "--pace", pace))
            servers.enter_context(serving("tests.rig.model", STAND_IN))
            servers.enter_context(
                serving("tests.bench.paced.pace", MODEL, *upstream, "--pace", pace, "--rpm", rpm)
            )
            runs = [run_once(arguments, variables, reasoning) for _ in range(options.runs)]
        medians = {key: round(statistics.median(run[key] for run in runs), 2) for key in runs[0]}
        print(json.dumps({"case": name, **medians}), flush=True)
    for name, command in options.peer:
        seconds = []
        for _ in range(options.runs):
            done = subprocess.run(command, shell=True, check=True, capture_output=True)
            seconds.append(json.loads(done.stdout.splitlines()[-1])["wall_s"])
        print(json.dumps({"peer": name, "seconds": statistics.median(seconds)}), flush=True)


if __name__ == "__main__":
    main()
