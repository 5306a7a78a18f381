"""`scout run --docs` as a whole process: with no index, and then with one.

python -m tests.bench.documents FOLDER...
"""

import os
import subprocess
import sys
import tempfile
import time

GOAL = "How does a write-ahead log checkpoint work?"


def run(folders, home):
    docs = [argument for folder in folders for argument in ("--docs", folder)]
    command = [sys.executable, "-m", "scout_tui", "run", GOAL, "--no-model", *docs]
    started = time.perf_counter()
    done = subprocess.run(
        command, env=os.environ | {"SCOUT_HOME": home}, capture_output=True, check=True
    )
    assert b"checkpoint" in done.stdout.partition(b"\n")[2]
    return time.perf_counter() - started


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as home:
        first, *later = (run(sys.argv[1:], home) for _ in range(6))
    print(f"first {first:.1f} s; then {sorted(later)[2]:.2f} s (median of 5)")
