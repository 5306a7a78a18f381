"""Run seeded missions among failing servers: python -m tests.bench.faults [FIRST [COUNT]]"""

import argparse
import sys
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.rig.chaos import survive


def outcome(seed):
    try:
        return survive(seed)
    except Exception:  # noqa: BLE001 - every seed is reported
        print(f"seed {seed}: {traceback.format_exc()}", flush=True)
        return seed, "BROKEN"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, nargs="?", default=0)
    parser.add_argument("count", type=int, nargs="?", default=200)
    options = parser.parse_args()
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(outcome, range(options.first, options.first + options.count)))
    endings = Counter(status for _, status in outcomes)
    print(dict(endings))
    sys.exit(bool(endings["BROKEN"]))
