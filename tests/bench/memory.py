"""Memory at 1,000 and 10,000 missions, on both stores: python -m tests.bench.memory [SIZE...]

Each mission has a report of 600 words, 10 findings, 3 lessons and 8 sites, all different, and every
fourth is a turn. Words follow Zipf's law over a made-up vocabulary with no stop words, so a query's
commonest word is in most findings and in every report.
"""

import os
import random
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate, product
from pathlib import Path
from statistics import median
from time import perf_counter

from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.journal.state import AgentState
from scout_agent.library import Library
from scout_agent.memory.records import record_of
from scout_agent.report.evidence import Finding, Quote, Source
from scout_agent.settings import Settings
from tests.memory.missions import mission, report_of
from tests.rig.mongo import Mongod

SYLLABLES = [a + b for a, b in product("bdfgkmpvz", "aiou")]
WORDS = ["".join(parts) + "k" for parts in product(SYLLABLES, repeat=3)][:30_000]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
rng = random.Random(1)


def words(count):
    return " ".join(rng.choices(WORDS, cum_weights=ZIPF, k=count))


def fill(library, missions):
    """Write journals and records as missions would have left them, but no index."""
    folder = None
    for n in range(missions):
        request = MissionRequest(words(7))
        if n % 4 == 3:
            request = MissionRequest(words(7), kind="ask", parent=folder.path.name)
        folder = library.new_folder()
        started = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=n)).isoformat()
        sources = [Source(k, f"https://{words(1)}.example/{n}/{k}") for k in range(8)]
        found = [Finding(words(12), words(30), s.url, words(5), "") for s in sources + sources[:2]]
        says = [words(20) for _ in range(30)]
        report = report_of(dict(enumerate(sources)), Quote(1, 0, 1, "A"), words(5), says)
        events = [
            ev.MissionStarted(folder.path.name, request, started, "m", "ddgs", "local"),
            *(ev.SourceRead(source, 1, 1) for source in sources),
            ev.ReportWritten(report),
            ev.Critiqued(rng.randint(4, 10)),
            ev.Learned(tuple(words(10) for _ in range(3)), tuple(found)),
            ev.MissionEnded("done"),
        ]
        folder.path.mkdir(parents=True)
        size = folder.journal.write_bytes("".join(f"{ev.to_json(e)}\n" for e in events).encode())
        library.memory.local.write(record_of(AgentState.fold(events)), size)


def cpu_seconds():
    return sum(os.times()[:4])


def measure(name, action, times=1):
    walls, cpu = [], cpu_seconds()
    for _ in range(times):
        start = perf_counter()
        action()
        walls.append((perf_counter() - start) * 1000)
    cpu = (cpu_seconds() - cpu) * 1000 / times
    p95 = sorted(walls)[int(times * 0.95)]
    print(f"  {name:32}{median(walls):8.0f} ms median{p95:8.0f} p95{cpu:8.0f} CPU", flush=True)


def questions(library, home, uri=""):
    memory = library.memory
    measure("recall", lambda: memory.recall(words(7), local=False), 60)
    measure("knowledge search", lambda: memory.knowledge(words(3), 50), 60)
    sites = [f"{words(1)}.example" for _ in range(8)]
    measure("reputation", lambda: memory.reputation(sites), 20)
    newest = library.history(limit=1)[0].id
    measure("one thread", lambda: library.thread(newest), 10)
    measure("20 threads", lambda: library.threads(limit=20), 10)
    measure("20 threads searched", lambda: library.threads(words(2), 20), 20)
    measure("all threads", library.threads, 3)
    measure("a mission stored", lambda: mission(library), 5)
    measure("a mission forgotten", lambda: library.forget("last"))
    measure("all lessons", memory.lessons)
    measure("all domains", memory.domains)
    # Bytecode is kept, as it is in an installed Scout.
    environment = os.environ | {
        "SCOUT_HOME": str(home),
        "MONGODB_URI": uri,
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(home.parent / "bytecode"),
    }
    run = partial(subprocess.run, env=environment, cwd=home, stdout=subprocess.DEVNULL, check=True)
    searches = f"history -n 20 {WORDS[0]}", f"history {WORDS[5000]}", f"history {WORDS[0]}"
    for line in ("history -n 20", "history", "history --json", *searches, "show last"):
        run([sys.executable, "-m", "scout_tui", *line.split()])
        measure(
            f"scout {line}", partial(run, [sys.executable, "-m", "scout_tui", *line.split()]), 7
        )
    library.close()


def benchmark(missions, root):
    one, two, data = (root / name for name in ("one", "two", "mongod"))
    local = Library(Settings(home=one))
    fill(local, missions)
    print(f"{missions:,} missions, local")
    measure("index rebuilt", local.history)
    questions(local, one)
    data.mkdir()
    with Mongod(data) as server:
        print(f"{missions:,} missions, MongoDB")
        first, second = (Library(Settings(home=h, mongodb_uri=server.uri())) for h in (one, two))
        measure("all indexed and sent", first.memory.check)
        measure("second machine's first sync", second.history)
        second.close()
        questions(first, one, server.uri())


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (1_000, 10_000)):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(size, Path(folder))
