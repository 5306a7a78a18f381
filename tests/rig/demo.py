"""Records the demo: the real agent on the made-up web, with a scripted model.

`python -m tests.rig.demo scout_tui/demo`
"""

import asyncio
import os
import re
import shutil
import socket
import sys
import tempfile
from pathlib import Path
from string import Template

from scout_agent.journal.request import MissionRequest
from scout_agent.mission import Mission
from scout_agent.settings import EMPTY_MEANS_OFF, FIELDS, Settings
from tests.rig.analyst import Analyst, call, passages_in
from tests.rig.model import ScriptedModel
from tests.rig.pages import GOAL, Page
from tests.rig.web import Web

ARRAYS = "Which tidal arrays are running in the Skerrin Isles?"
COST = "What does the islands' tidal power cost?"
WILDLIFE = "What are the effects on wildlife?"
RELIABLE = "How reliable is the largest array?"
DATA = "Where are the grid's meter readings published?"
CABLE = "Can the grid export the power of the new projects?"
NOTES = {  # for each question: a name for each note, and words of its passage
    ARRAYS: {"share": "supplied 11%", "maren": "four seabed", "table": "| Holm Race"},
    COST: {"price": "£172", "wind": "£59"},
    WILDLIFE: {"seals": "no collisions", "sonar": "covered only"},
    RELIABLE: {"claimed": "of 95%", "metered": "88%"},
    DATA: {"open": "open data", "fields": "each record"},
    CABLE: {"limit": "only 12 MW", "consent": "granted consent"},
}
OPEN_DATA = Page(
    "data.isles-grid.example",
    "/docs/output",
    "Open data: meter readings",
    "Where the grid's meter readings of tidal output are published as open data.",
    raw="""<!doctype html><html lang="en"><head><title>Open data: meter readings</title></head>
<body><main><article><h1>Open data: meter readings</h1><h2>Metered output</h2>
<p>The grid publishes the metered output of every array as open data, for each half hour since
2021. No key is needed, and the readings of a month appear on its last day.</p>
<h2>Asking for a year</h2>
<p>The reply is a list in which each record has the fields start, array and mwh. Ask with the
parameters array and year, and add the records up with a tool such as jq:</p>
<pre><code>curl -s "https://data.isles-grid.example/output?array=holm-race&amp;year=2024" \\
  | jq 'map(.mwh) | add'</code></pre></article></main></body></html>""",
)
# $name stands for that note, such as n3.
DRAFT = Template("""# Tidal power in the Skerrin Isles

**Yes, it works, but it is too dear to build for the energy alone** [$share, $price]. Two arrays
supplied 11% of the islands' electricity in 2025 [$share]. New projects cleared at £172 per MWh
[$price]. That is {= round(tidal / wind, 1); tidal = 172; wind = 59} times the price of offshore
wind [$price, $wind]. It earns that premium only where predictable output replaces diesel.

```chart bar
Auction prices (£ per MWh)
| Contract | Price |
|-|-|
| Tidal, 2023 | 198 [$price] |
| Tidal, 2026 | 172 [$price] |
| Offshore wind, 2026 | 59 [$wind] |
```

## The two arrays

| | Maren Sound | Holm Race |
|---|---|---|
| Capacity | 6 MW [$table] | 2.4 MW [$table] |
| Output in 2025 | 17.9 GWh [$table] | 6.1 GWh [$table] |
| Capacity factor | {= round(gwh * 1000 / (mw * 8760) * 100); gwh = 17.9; mw = 6}% [$table] \
| {= round(gwh * 1000 / (mw * 8760) * 100); gwh = 6.1; mw = 2.4}% [$table] |
| Metered availability | 88% [$metered] | 91% [$metered] |

The operator of Maren Sound reports 95% availability, leaving out planned maintenance [$claimed].
Plan on the metered 88%, since it counts every outage [$metered]. Tides can be predicted years
ahead, unlike the wind [known].

## Check the output yourself

The grid publishes every array's metered output, with no key needed [$open]. This adds up Maren
Sound's for 2025:

```bash [$fields]
curl -s "https://data.isles-grid.example/output?array=maren-sound&year=2025" \\
  | jq 'map(.mwh) | add'
```

## Before building more

1. Study the wildlife again [$sonar].
   - Four years of sonar recorded no collision with a seal [$seals].
   - The sonar covered one turbine of four and could not detect diving birds [$sonar].
   - Seabirds are unharmed by the turbines [$sonar].""")
CABLE_ITEM = Template("""1. Wait for the cable [$limit].
   - Today's can export only 12 MW [$limit].
   - A 60 MW replacement is planned for 2029, at an estimated £84 million [$consent].""")
ADVICE = ("Yes, it works", "Plan on", "Study the", "Wait for")


class Demo(Analyst):
    def __init__(self, state):
        super().__init__()
        self.state = state
        self.lies += ["Seabirds"]
        self.lessons = [
            "For energy questions, compare an operator's figures with the grid's own.",
            "When asking whether a power source works, plan a step on grid limits.",
        ]

    def names(self):
        kept = [(f"n{note.id}", note.quotes[0].text) for note in self.state().notes.values()]
        wanted = (pair for notes in NOTES.values() for pair in notes.items())
        return {name: n for name, words in wanted for n, text in kept[::-1] if words in text}

    def planner(self, prompt, body):
        steps = [
            {"question": ARRAYS, "queries": ["tidal arrays in operation capacity output"]},
            {"question": COST, "queries": ["tidal auction price per MWh"]},
            {"question": WILDLIFE, "queries": ["tidal turbines seals wildlife effects"]},
            {"question": RELIABLE, "queries": ["{1} availability outage"], "needs": [1]},
            {"question": DATA, "queries": ["grid meter readings open data"]},
        ]
        return {"steps": steps, "language": "en"}

    def executor(self, prompt, body):
        question = re.search(r"Your question: (.*)", prompt)[1]
        wanted = [words for notes in NOTES.values() for words in notes.values()]
        labels = [n for n, text in passages_in(prompt) if any(words in text for words in wanted)]
        answer = "Maren Sound" if question == ARRAYS else ""
        return "", [call("save_note", passages=labels, answer=answer)]

    def writer(self, prompt, body):
        return DRAFT.substitute(self.names())

    def is_stated(self, text, own, shared):
        return not text.startswith(ADVICE) and not text.startswith("Tides can")

    def critic(self, prompt, body):
        return {"score": 7, "gaps": [{"question": CABLE, "query": "mainland cable export consent"}]}

    def mender(self, prompt, body):
        first = re.search(r"<(\d+)> 1\. Study", prompt)[1]
        text = CABLE_ITEM.substitute(self.names())
        return {"edits": [{"at": first, "do": "before", "text": text}]}


def learn_a_lesson(settings):
    """An earlier mission, so that the demo has something to recall."""
    analyst = Analyst({"Who works at the yard?": ["yard apprentices"]}, notes_per_turn=1)
    analyst.lessons = ["For the cost of tidal power, search for auction results by name."]
    with ScriptedModel(analyst) as model:
        earlier = settings.model_copy(update={"base_url": model.url})
        asyncio.run(Mission.start(MissionRequest("Does tidal power bring jobs?"), earlier).run())


def record(folder):
    look_up = socket.getaddrinfo
    socket.getaddrinfo = lambda host, *rest, **more: look_up("127.0.0.1", *rest, **more)
    with Web(named=True) as web, ScriptedModel(Demo(lambda: mission.state)) as model:
        os.environ.update(http_proxy=web.url, no_proxy="127.0.0.1")
        web.pages.append(OPEN_DATA)
        web.search_delay, model.first_token, model.gap = 0.9, 0.8, 0.06
        for number, page in enumerate(web.pages):
            page.delay = 0.3 + 0.1 * number
        with tempfile.TemporaryDirectory() as home:
            settings = Settings(
                base_url=model.url,
                model="scripted model",
                search="searxng",
                search_url=web.url,
                **{FIELDS[name]: "" for name in EMPTY_MEANS_OFF},
                browser="off",
                allow_hosts="127.0.0.1",
                home=home,
                price_input=15,
                price_output=60,
                currency="₹",
            )
            learn_a_lesson(settings)
            mission = Mission.start(MissionRequest(GOAL), settings)
            state = asyncio.run(mission.run())
            assert (state.status, state.score) == ("done", 7), state.reason
            shutil.rmtree(folder / "sources", ignore_errors=True)
            ignored = shutil.ignore_patterns("lock", "line", "report.md")
            shutil.copytree(mission.journal.folder.path, folder, ignore=ignored, dirs_exist_ok=True)
            print(mission.journal.folder.report.read_text("utf-8"), state.report.removed)


if __name__ == "__main__":
    record(Path(sys.argv[1]))
