"""A seeded week of work on two machines that share a MongoDB, and the rules that must hold in it.

Each day, a few things are begun together, and the rules are checked once all of them have ended.
"""

import asyncio
import os
import random
import re
import zlib
from collections import Counter
from contextlib import closing, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pymongo

from scout_agent.errors import UsageError
from scout_agent.export.data import to_data
from scout_agent.journal import events as ev
from scout_agent.journal.request import MissionRequest
from scout_agent.library import Library
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from scout_tui import cli
from tests.table.firms import FIRMS, profile
from tests.threads.parrot import PRIVATE

FILLER = "It stands in the sound to the north of the harbour, and is looked after by our own crew."


@dataclass
class Thread:
    """What its user has a right to expect of it."""

    tag: str  # a word of its goal
    home: str
    id: str = ""
    is_table: bool = False
    is_private: bool = False
    is_forgotten: bool = False
    busy_on: set = field(default_factory=set)  # the homes that work on it today
    cells: dict = field(default_factory=dict)  # the user's own, by row
    marks: frozenset = frozenset()  # one for each change that the latest version must hold
    versions: dict = field(default_factory=dict)  # the marks of each
    stopped: list = field(default_factory=list)
    document: Path | None = None
    outdated: list = field(default_factory=list)  # figures that the document no longer holds


class Week:
    BEGINNINGS = ("run", "run_on_documents", "table", "table_on_documents")
    TURNS = ("change",) * 4 + ("question", "refresh", "restore", "resume", "forget", "edit")
    ADDITIONS = ("add_documents", "add_web", "paste")

    def __init__(self, seed, folder, uri, web):
        self.rng, self.folder, self.uri, self.web = random.Random(seed), folder, uri, web
        self.homes = {name: Settings.load(home=folder / name, mongodb_uri=uri) for name in "AB"}
        self.threads, self.running, self.done, self.log = [], [], Counter(), []
        self.broken, self._numbers = {}, iter(range(100, 1000))
        web.pages += [profile(name, *facts) for name, facts in FIRMS.items()]

    async def live(self, days):
        """Gives each rule that was broken, with the first case of it."""
        for _ in range(days):
            for thread in self.threads:
                thread.busy_on.clear()
            for begun in range(self.rng.randint(2, 4)):
                while len(self.running) <= begun:  # what is drawn may not apply
                    self._begin_something()
                await asyncio.sleep(self.rng.choice([0, 0, 0.05]))
            await self._end_the_day()
        return self.broken

    async def play(self, *actions):
        """These, a day each, in one thread on one machine."""
        self.threads.append(thread := Thread("Tag1x", "A"))
        for action in actions:
            self._drawn = action
            getattr(self, action)(thread, "A")
            await self._end_the_day()
        return self.broken

    async def _end_the_day(self):
        await asyncio.gather(*self.running)
        self.running.clear()
        self._check()

    def _begin_something(self):
        alive = [thread for thread in self.threads if not thread.is_forgotten]
        home = self.rng.choice("AB")
        if not alive or self.rng.random() < 0.15:
            self.threads.append(thread := Thread(f"Tag{next(self._numbers)}x", home))
            action = self.rng.choice(self.BEGINNINGS)
        else:
            thread = self.rng.choice([*alive, *(t for t in alive if t.busy_on), alive[-1]])
            action = self.rng.choice(self.TURNS + self.ADDITIONS)
            if thread.is_private or not thread.versions:
                home = thread.home
        self._drawn = f"{action} {thread.tag} on {home}"
        getattr(self, action)(thread, home)

    def run(self, thread, home, **options):
        goal = f"What does tidal power cost for {thread.tag}?"
        request = MissionRequest(goal, self.rng.choice(["quick", "standard"]), **options)
        self._follow(thread, home, Mission.start(request, self.homes[home]))

    def run_on_documents(self, thread, home):
        thread.is_private = True
        self.run(thread, home, docs=(self._documents(thread),), web=self.rng.random() < 0.5)

    def table(self, thread, home):
        thread.is_table = thread.is_private = True
        thread.cells = {name: f"{self._secret()} net 030" for name in FIRMS}
        file = self.folder / f"rows{next(self._numbers)}.csv"
        file.write_text("Name,Terms\n" + "".join(f"{n},{c}\n" for n, c in thread.cells.items()))
        self.run(thread, home, kind="table", rows_file=str(file), columns=("Founded",))

    def table_on_documents(self, thread, home):
        thread.is_table = thread.is_private = True
        docs, rows = (self._documents(thread),), tuple((name,) for name in FIRMS)
        self.run(thread, home, kind="table", rows=rows, columns=("Founded",), docs=docs)

    def change(self, thread, home, **added):
        mark = f"Mark{next(self._numbers)}x"
        text = self.rng.choice([f"Add a section {mark}", f"Look into it and add a section {mark}"])
        if thread.is_table:
            tasks = [(mark, f"Add a row for {mark}"), (mark, f"Add a column for {mark}")]
            tasks += [("", "Sort it by Founded, please"), ("", "sort by Founded descending")]
            mark, text = self.rng.choice(tasks)
        mission = Mission.ask(thread.id, text, self.homes[home], **added)
        self._follow(thread, home, mission, mark)
        return mission

    def question(self, thread, home, pasted=""):
        text = self.rng.choice(["What does it cost?", "Look into what it costs"]) + pasted
        self._follow(thread, home, Mission.ask(thread.id, text, self.homes[home]))

    def refresh(self, thread, home):
        if thread.versions:
            self._follow(thread, home, Mission.refresh(thread.id, self.homes[home]))

    def restore(self, thread, home):
        if thread.versions:
            version = self.rng.choice(list(thread.versions))
            self._follow(thread, home, Mission.restore(version, self.homes[home]))

    def resume(self, thread, home):
        if thread.stopped:
            id, first_home, mark = thread.stopped.pop()
            home = thread.home if thread.is_private else first_home
            self._follow(thread, home, Mission.resume(id, self.homes[home]), mark, may_stop=False)

    def add_documents(self, thread, home):
        if not thread.document and self._make_private(thread, home):
            self.change(thread, home, docs=[self._documents(thread)])

    def add_web(self, thread, home):
        self.change(thread, home, web=True)

    def paste(self, thread, home):
        word = self._secret()
        blocks = [f"\nSite,Cost\n{word},61\nOsk,72", f"\n> What it costs at {word} is 61. {FILLER}"]
        if self._make_private(thread, home):
            self.question(thread, home, self.rng.choice(blocks))

    def edit(self, thread, home):
        if thread.document and not thread.busy_on:
            before = re.search(r"\d+ MW", text := thread.document.read_text())[0]
            thread.document.write_text(text.replace(before, f"{next(self._numbers)} MW"))
            thread.outdated.append(before)
            self.change(thread, home)

    def forget(self, thread, home):
        """At times in the middle of a turn on the other machine."""
        if home in thread.busy_on:
            return
        thread.is_forgotten, under_way = True, asyncio.Event()

        async def forget():
            await under_way.wait()
            with closing(Library(self.homes[home])) as library:
                library.forget(thread.id)
            self.done["forget"] += 1
            self.log.append(f"{thread.tag} is forgotten on {home}")

        def hear(event):
            if isinstance(event, ev.ModelCalled | ev.MissionEnded):
                under_way.set()

        if thread.is_private or self.rng.random() < 0.3:
            under_way.set()
        else:
            self.change(thread, "B" if home == "A" else "A").journal.listeners.append(hear)
        self.running.append(asyncio.create_task(forget()))

    def _make_private(self, thread, home):
        """Not under another machine's hands, whose change would then stay on that machine."""
        if thread.busy_on <= {home}:
            thread.is_private, thread.home = True, home
        return thread.busy_on <= {home}

    def _secret(self):
        return "Qzx" + "".join(self.rng.choices("bcdfghk", k=6))

    def _documents(self, thread):
        (folder := self.folder / f"documents{next(self._numbers)}").mkdir()
        thread.document = folder / "array.md"
        fact = f"Our tidal array at {self._secret()} delivers {next(self._numbers)} MW at low cost."
        fact += " The year that Alder Pumps was founded is 1987."
        thread.document.write_text(f"# Our array\n\n{fact} {FILLER}\n")
        (folder / "prices.csv").write_text(f"Buyer,Price\n{self._secret()},61\nOsk,72\n")
        return str(folder)

    def _follow(self, thread, home, mission, mark="", may_stop=True):
        stop_after = (
            self.rng.randint(1, 25) if may_stop and thread.id and self.rng.random() < 0.2 else 0
        )
        thread.id = thread.id or mission.id
        thread.busy_on.add(home)
        self.log.append(f"{self._drawn}: {mission.id} {mission.state.request.goal} {stop_after}")

        def hear(event):
            if len(mission.journal.events) == stop_after:
                mission.stop()
            if isinstance(event, ev.MissionEnded):
                self._take_in(thread, home, mission.state, mark)

        async def run():
            try:
                await mission.run()
            except UsageError as error:
                self.log.append(f"{mission.id} is refused: {error}")

        mission.journal.listeners.append(hear)
        self.running.append(asyncio.create_task(run()))

    def _take_in(self, thread, home, state, mark):
        self.done[f"{state.request.kind} {state.status}"] += 1
        self.log.append(f"{state.id} is {state.status} on {state.request.parent} {state.reason}")
        if state.status == "stopped":
            thread.stopped.append((state.id, home, mark))
        elif state.status == "failed" and not thread.is_forgotten:
            self._breaks("what is asked is done", state.id, state.reason)
        data = to_data(state)
        self.done["queries of data"] += any(
            getattr(s.metadata, "query", 0) for s in state.sources.values()
        )
        if state.id in thread.versions or not (
            state.is_version or (mark and state.status == "done")
        ):
            return
        if state.request.kind == "restore":
            thread.marks = thread.versions[state.request.parent]
        elif mark and (state.status == "done" or mark in data["markdown"]):
            thread.marks |= {mark}
        thread.versions[state.id] = thread.marks
        facts = " ".join(claim["text"] for claim in data["claims"])
        if state.request.kind == "ask" and any(figure in facts for figure in thread.outdated):
            self._breaks("a change holds no figure that its document has lost", state.id)

    def _check(self):
        histories = {}
        for home in "ABAB":
            with closing(Library(self.homes[home])) as library:
                histories[home] = {mission.id for mission in library.history()}
        shared, site = self._mongodb(), self._export(self.rng.choice("AB"))
        places = {"the web": repr(self.web.requests), "MongoDB": shared, "the site": site}
        for name, text in places.items():
            if found := PRIVATE.search(text):
                self._breaks(
                    f"no private word reaches {name}",
                    text[max(found.start() - 200, 0) : found.end()],
                )
        for thread in self.threads:
            if thread.is_private and thread.tag in shared + site:
                self._breaks("a private thread is neither shared nor published", thread.tag)
            if not thread.is_forgotten:
                self._check_latest_version(thread)
            elif thread.tag in shared + site + self._files(*self.homes) or any(
                ids & thread.versions.keys() for ids in histories.values()
            ):
                self._breaks("the forgotten stays forgotten", thread.tag)

    def _check_latest_version(self, thread):
        for home in thread.home if thread.is_private else "AB":
            with closing(Library(self.homes[home])) as library:
                data = to_data(library.load(library.latest_version(thread.id))[0])
            if lost := [mark for mark in thread.marks if mark not in data["markdown"]]:
                self._breaks("every accepted change is in the latest version", thread.tag, lost)
            given = {row["name"]: row["given"].get("Terms") for row in data.get("rows", ())}
            if not thread.cells.items() <= given.items():
                self._breaks("the user's cells are unchanged", thread.tag, given)

    def _mongodb(self):
        with pymongo.MongoClient(self.uri) as client:
            records = list(client.get_default_database().records.find())
        journals = (zlib.decompress(r["journal"]).decode() for r in records if r["journal"])
        return repr([record | {"journal": ""} for record in records]) + "".join(journals)

    def _export(self, home):
        variables = {"SCOUT_HOME": str(self.folder / home), "MONGODB_URI": self.uri}
        with (
            patch.dict(os.environ, variables),
            redirect_stdout(StringIO()),
            redirect_stderr(StringIO()),
        ):
            cli.build()(["export", "--all", "-o", str(self.folder / "site")], standalone_mode=False)
        return self._files("site")

    def _files(self, *folders):
        files = (file for name in folders for file in (self.folder / name).rglob("*"))
        return "".join(file.read_text("utf-8", "replace") for file in files if file.is_file())

    def _breaks(self, rule, *case):
        self.broken.setdefault(rule, case)
