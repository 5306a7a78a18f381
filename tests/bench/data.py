"""How long `scout query` takes on a generated CSV file, and how much memory (Linux only).

python -m tests.bench.data [ROWS...]
"""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

SQL = "SELECT sum(amount) FROM (SELECT region, sum(amount) AS amount FROM orders GROUP BY 1)"


def write_orders(file, rows):
    """Ends with a totals row. Returns the total."""
    chance, total = random.Random(1), 0
    regions = ["North", "South", "East", "West"]
    days = [str(date(2023, 1, 1) + timedelta(n)) for n in range(900)]
    with file.open("w") as text:
        text.write("id,date,region,quantity,amount\n")
        for n in range(rows):
            total += (cents := chance.getrandbits(16))
            day, region = days[n * len(days) // rows], regions[cents % 4]
            text.write(f"{n},{day},{region},{cents % 9 + 1},{cents / 100:.2f}\n")
        text.write(f"Total,,,,{total / 100:.2f}\n")
    return total / 100


def family(pid):
    """The resident bytes and CPU seconds of a process and of each of its descendants."""
    found = {}
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        found[pid] = int(fields[21]) * os.sysconf("SC_PAGE_SIZE"), seconds
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                found |= family(child)
    return found


def measured(file, total):
    start, peak, cpu = time.monotonic(), 0, {}
    command = ["scout", "query", SQL, "--docs", file, "--json"]
    environment = os.environ | {"SCOUT_HOME": str(file.with_name("home"))}
    process = subprocess.Popen(command, env=environment, stdout=-1, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        now = family(process.pid)
        peak = max(peak, sum(size for size, _ in now.values()))
        cpu |= {pid: seconds for pid, (_, seconds) in now.items()}
        time.sleep(0.02)
    assert json.load(process.stdout)["rows"] == [[total]]
    return f"{time.monotonic() - start:.2f} s ({sum(cpu.values()):.1f} s CPU), {peak / 1e6:.0f} MB"


if __name__ == "__main__":
    for rows in list(map(int, sys.argv[1:])) or [500_000, 5_000_000]:
        with TemporaryDirectory() as folder:
            total = write_orders(file := Path(folder, "orders.csv"), rows)
            print(f"{rows:,} rows: first {measured(file, total)}; later {measured(file, total)}")
