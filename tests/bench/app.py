"""Times the app as a whole process on a pseudo-terminal: `python -m tests.bench.app`. Linux only.

A key counts as answered when the words that it brings have come out of the terminal.
Name measures, such as `live_mission`, to run those alone.
"""

import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import threading
import time
from itertools import cycle, islice
from pathlib import Path

from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal, MissionFolder
from scout_agent.library import Library
from scout_agent.settings import EMPTY_MEANS_OFF, FIELDS, Settings
from tests.app.driving import SCOUT, SURROUNDINGS, Terminal
from tests.app.stories import beginning, long_draft, small, store, timed
from tests.rig.analyst import Analyst, as_message
from tests.rig.model import ScriptedModel, deltas, stall
from tests.rig.web import Web

SIZE, PROMPT = (140, 40), "What do you want"
UP, DOWN, END, HOME, HISTORY, QUIT = "\x1b[A", "\x1b[B", "\x1b[F", "\x1b[H", "\x12", "\x11"


def app(*words):
    return Terminal(*SCOUT, *words, size=SIZE, controls=False)


def answer(terminal, key, text):
    start = time.perf_counter()
    terminal.send(key)
    terminal.expect(text)
    return time.perf_counter() - start


def report_keys(name, terminal, presses, between=lambda: None, count=100):
    times = []
    for key, text in islice(cycle(presses), count):
        between()
        terminal.listen(random.uniform(0.04, 0.1))
        times.append(1000 * answer(terminal, key, text))
    p95 = statistics.quantiles(times, n=20)[-1]
    print(f"key, {name}: median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms")


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid):
    """Proportional and resident size of a process and all that it started."""
    sizes = dict(
        line.split()[:2] for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    )
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    family = [megabytes(child) for file in lists for child in file.read_text().split()]
    own = int(sizes["Pss:"]) / 1024, int(sizes["Rss:"]) / 1024
    return tuple(map(sum, zip(own, *family, strict=True)))


def report_memory(name, terminal):
    shared, resident = megabytes(terminal.process.pid)
    print(f"memory, {name}: {shared:.0f} MB PSS, {resident:.0f} MB summed RSS")


def report_idle(name, terminal):
    terminal.listen(2)
    before, written = cpu_seconds(terminal.process.pid), terminal.listen(10)
    share = (cpu_seconds(terminal.process.pid) - before) * 10
    print(f"idle, {name}: {share:.1f}% CPU, {len(written)} bytes")


def first_paint(name, text, *words):
    times, work = [], []
    for _ in range(8):
        start = time.perf_counter()
        with app(*words) as terminal:
            terminal.expect(text)
            times.append(time.perf_counter() - start)
            work.append(cpu_seconds(terminal.process.pid))
    wall, cpu = statistics.median(times[1:]), statistics.median(work[1:])
    print(f"first paint, {name}: median {wall:.2f} s, CPU {cpu:.2f} s")


def first_paints():
    first_paint("Launch", PROMPT)
    first_paint("demo", "made-up web", "demo")


class LongWinded(Analyst):
    """Every section is long prose, varied so that it is not cut short as a loop."""

    def writer(self, prompt, body):
        sentences = super().writer(prompt, body).split(" [n")
        asides = ("".join(random.choices("abcdefgh", k=4)) for _ in sentences[1:])
        return (
            "".join(f"{s} {aside} [n" for s, aside in zip(sentences, asides, strict=False))
            + sentences[-1]
        )


def chunk(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()


def live_mission(model):
    """Three steps reason at once, then a long draft streams, each at 50 pieces a second."""
    model.gap, model.analyst = 0.02, LongWinded(section_words=1300)
    model.analyst.first_shape = "prose"
    measured = threading.Event()

    def think(body, exchange):
        """Until the keys of this phase have been timed."""
        exchange.begin(kind="text/event-stream")
        send = exchange.wfile.write
        while not measured.wait(model.gap):
            send(chunk({"reasoning_content": "Weighing it up. "}))
        message = as_message(model.analyst.reply(body), body)
        send(b"".join([*map(chunk, deltas(message, "")), chunk({}, "stop"), b"data: [DONE]\n\n"]))

    model.always["executor"] = think
    with app() as terminal:
        terminal.expect(PROMPT)
        report_idle("Launch", terminal)
        answer(terminal, "Is tidal power working?\r", "── Plan")
        report_keys("a mission starts and streams", terminal, [(HOME, "follow"), (END, "─╯")])
        report_keys("a dialog over it", terminal, [("?", "Help"), ("q", "Trace")], count=40)
        report_memory("a live mission", terminal)
        measured.set()
        terminal.expect("Sources say")
        terminal.listen(3)
        report_keys("its draft streams", terminal, [(HOME, "▍What the"), (END, "say")], count=60)
        report_keys("zooming it", terminal, [("z", "next"), ("z", "Plan ─")], count=60)
        terminal.expect("claims supported")
        report_keys("citations", terminal, [("n", "]")])
        report_idle("Report", terminal)


def quit_in_a_stall(model):
    model.always["planner"] = stall
    with app() as terminal:
        terminal.expect(PROMPT)
        answer(terminal, "Tides?\r", "● Plan")
        terminal.listen(3)
        answer(terminal, "\x1b", "again")
        print(f"stop in a stall: {answer(terminal, chr(27), 'Stopped'):.2f} s")
        start = time.perf_counter()
        terminal.send(QUIT)
        terminal.wait()
        print(f"quit after it: {time.perf_counter() - start:.2f} s")


def many_events(settings):
    calls = (
        (ev.ToolCalled(n, 1, "web_search", f"query {n}."), ev.ToolReturned(n, True, "8 hits"))
        for n in range(5000)
    )
    events = [*beginning("Many"), *(e for pair in calls for e in pair), ev.MissionEnded("stopped")]
    with app("open", store(settings, timed(events, 0.05)).path.name) as terminal:
        terminal.expect("query 4999.")
        report_keys("10,000 events", terminal, [(HOME, "query 0."), (END, "query 4999.")])


def long_list(settings):
    events = iter(long_draft(2000))
    journal = Journal(MissionFolder(settings.data_dir / "missions" / beginning("")[0].id))

    def write(count=19):
        for event in islice(events, count):
            journal.emit(event)

    write(100)
    with app("watch", "last") as terminal:
        terminal.expect("Item 80 ")
        presses = [(HOME, "Item 0 "), (END, "Item ")]
        report_keys("2,000 list items streaming", terminal, presses, write)
    journal.close()


def many_missions(settings):
    for number in range(10_000):
        store(settings, small(f"Question {number}.", 3 + number % 7, number=number))
    Library(settings).history()
    first_paint("Launch, 10,000 missions", PROMPT)
    with app() as terminal:
        terminal.expect("Question 9999.")
        print(f"History opens: {answer(terminal, HISTORY, '10,000 missions'):.2f} s")
        report_keys("10,000 missions", terminal, [(END, "Question 0."), (HOME, "Question 9999.")])
        answer(terminal, "/", "results")
        report_keys("typing a search", terminal, [("9", "9"), ("\x7f", "ords of a question")])
        report_memory("10,000 missions", terminal)


def main():
    for name in [*FIELDS, *SURROUNDINGS, "PYTHONDONTWRITEBYTECODE"]:
        os.environ.pop(name, None)
    with Web() as web, ScriptedModel() as model, tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            SCOUT_HOME=f"{folder}/home",
            SCOUT_BASE_URL=model.url,
            SCOUT_SEARCH="searxng",
            SCOUT_SEARCH_URL=web.url,
            **dict.fromkeys(EMPTY_MEANS_OFF, ""),
            SCOUT_BROWSER="off",
            SCOUT_REASONING="always",  # or the long thoughts would be stopped
            SCOUT_ALLOW_HOSTS="127.0.0.0/8",
            no_proxy="*",
        )
        os.environ.setdefault("PYTHONPYCACHEPREFIX", f"{folder}/bytecode")
        os.chdir(folder)
        print(f"load average {os.getloadavg()[0]:.1f}")
        measures = {
            "first_paints": first_paints,
            "live_mission": lambda: live_mission(model),
            "quit_in_a_stall": lambda: quit_in_a_stall(model),
            "many_events": lambda: many_events(Settings.load()),
            "long_list": lambda: long_list(Settings.load()),
            "many_missions": lambda: many_missions(Settings.load()),
        }
        for name in sys.argv[1:] or measures:
            shutil.rmtree(f"{folder}/home", ignore_errors=True)
            measures[name]()


if __name__ == "__main__":
    main()
