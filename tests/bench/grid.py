"""Times keys in the grid at 1,000 rows, on a pseudo-terminal: `python -m tests.bench.grid`."""

import os
import tempfile
import time
from pathlib import Path

from scout_agent.journal.table import Column
from scout_agent.settings import EMPTY_MEANS_OFF, Settings
from tests.app.stories import store
from tests.bench.app import (
    DOWN,
    END,
    HOME,
    PROMPT,
    UP,
    app,
    cpu_seconds,
    report_keys,
    report_memory,
)
from tests.rig.model import ScriptedModel
from tests.rig.web import Web
from tests.table.firms import directory
from tests.table.stories import COLUMNS, suppliers

RIGHT = "\x1b[C"
STEPS, JUMPS = [(DOWN, "row 2 "), (UP, "row 1 ")], [(END, "row 1,000"), (HOME, "row 1 ")]


def keys(name, terminal, presses, count=60):
    before = cpu_seconds(terminal.process.pid)
    report_keys(name, terminal, presses, count=count)
    print(f"  CPU {1000 * (cpu_seconds(terminal.process.pid) - before) / count:.0f} ms a key")


def stored(columns):
    extra = tuple(Column(f"Standard {n}") for n in range(columns - len(COLUMNS)))
    events, pages = suppliers(1000, columns=COLUMNS + extra)
    with tempfile.TemporaryDirectory() as home:
        os.environ["SCOUT_HOME"] = home
        store(Settings.load(), events, pages)
        start = time.perf_counter()
        with app("open", events[0].id) as terminal:
            terminal.expect("Alder Pumps")
            print(f"1,000 rows by {columns} open in {time.perf_counter() - start:.1f} s")
            keys("down and up", terminal, STEPS)
            keys("end and home", terminal, JUMPS)
            terminal.send(RIGHT * 2)
            keys("sort", terminal, [("s", "↑"), ("s", "↓"), ("s", "Alder Pumps")])
            terminal.send("\r")
            keys("with the popover", terminal, [(DOWN, "note 2"), (UP, "note 1")])
            report_memory("the grid", terminal)


def live(model):
    """While a mission of this very process searches, reads and fills."""
    model.first_token = 1
    Path("rows.txt").write_text("\n".join(f"Firm{n}x" for n in range(1000)))
    with app() as terminal:
        terminal.expect(PROMPT)
        terminal.send("Supplier list\x14")
        terminal.expect("Research a table")
        terminal.send(f"rows.txt{DOWN}Founded; Owner\r")
        terminal.expect("Review the table")
        terminal.send("\r")
        terminal.expect("of 2,000 cells")
        report_keys("filling in", terminal, STEPS)
        terminal.send("")
        terminal.expect("of 2,000 cells")  # it was still at work


def main():
    with (
        Web([directory(1000)]) as web,
        ScriptedModel() as model,
        tempfile.TemporaryDirectory() as folder,
    ):
        os.environ.update(
            dict.fromkeys(EMPTY_MEANS_OFF, ""),
            SCOUT_HOME=f"{folder}/home",
            SCOUT_BASE_URL=model.url,
            SCOUT_SEARCH="searxng",
            SCOUT_SEARCH_URL=web.url,
            SCOUT_BROWSER="off",
            SCOUT_ALLOW_HOSTS="127.0.0.0/8",
        )
        os.chdir(folder)
        print(f"load average {os.getloadavg()[0]:.1f}")
        live(model)
        stored(4)
        stored(30)


if __name__ == "__main__":
    main()
