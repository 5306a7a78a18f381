"""Records the demo: the real agent on the made-up web, with a scripted model.

`python -m tests.rig.demo scout_tui/demo`
"""

import asyncio
import json
import os
import re
import shutil
import socket
import sys
import tempfile
from pathlib import Path

from scout_agent.journal.request import MissionRequest
from scout_agent.mission import Mission
from scout_agent.settings import EMPTY_MEANS_OFF, FIELDS, Settings
from tests.rig.analyst import Analyst, call, passages_in, text_of
from tests.rig.model import ScriptedModel
from tests.rig.pages import GOAL, Page
from tests.rig.web import Web

ARRAYS = "Which tidal arrays are running in the Skerrin Isles?"
COST = "What does the islands' tidal power cost?"
WILDLIFE = "What are the effects on wildlife?"
RELIABLE = "How reliable is the largest array?"
DATA = "Where are the grid's meter readings published?"
CABLE = "Can the grid export the power of the new projects?"
NOTES = {  # for each question: a name for each note, words of its passage, and its claim
    ARRAYS: [
        (
            "share",
            "supplied 11%",
            "Two tidal arrays supplied 11% of the islands' electricity in 2025.",
        ),
        (
            "maren",
            "four seabed",
            "Maren Sound has four seabed turbines, 6 MW in all, running since 2021.",
        ),
        ("table", "| Holm Race", "Holm Race has 2.4 MW and gave 6.1 GWh in 2025."),
        ("output", "generated 17.9", "Maren Sound generated 17.9 GWh in 2025."),
    ],
    COST: [
        ("price", "£172", "Tidal stream cleared at £172 per MWh in 2026, down from £198 in 2023."),
        ("wind", "£59", "Offshore wind cleared at £59 per MWh in the same auction."),
        (
            "fall",
            "£172",
            "The tidal price fell by about 13% from 2023 to 2026.",
            "(198 - 172) / 198 * 100",
        ),
    ],
    WILDLIFE: [
        (
            "seals",
            "no collisions",
            "Sonar saw no seal collisions in four years, but 27% fewer seals nearby.",
        ),
        (
            "sonar",
            "covered only",
            "The sonar covered one of four turbines and could not detect birds.",
        ),
    ],
    RELIABLE: [
        (
            "claimed",
            "of 95%",
            "The operator reports 95% availability, leaving out planned maintenance.",
        ),
        (
            "metered",
            "88%",
            "The grid's meters put Maren Sound at 88% and Holm Race at 91% in 2025.",
        ),
    ],
    DATA: [
        ("open", "open data", "The grid publishes each array's metered output as open data."),
        ("fields", "each record", "Each record has the fields `start`, `array` and `mwh`."),
    ],
    CABLE: [
        ("limit", "only 12 MW", "The cable to the mainland can export only 12 MW."),
        (
            "consent",
            "granted consent",
            "A 60 MW cable has consent and is planned for 2029, at £84 million.",
        ),
    ],
}
SUMMARIES = {
    ARRAYS: "Answer: Maren Sound\nIt is the larger of two arrays, at 6 MW.",
    COST: "£172 per MWh in 2026: falling, and still far above offshore wind.",
    WILDLIFE: "No collisions were seen, though seals avoid the turbines. Birds were not studied.",
    RELIABLE: "The operator says 95%; the grid's meters say 88%.",
    DATA: "In the grid's open data, half-hourly and without a key.",
    CABLE: "Not before a new cable is laid, which is planned for 2029.",
}
COVERS = {
    ARRAYS: ["capacity and output", "share of demand"],
    COST: ["auction price and its trend", "the price of the alternative"],
    WILDLIFE: ["collisions", "what was not studied"],
    RELIABLE: ["claimed and metered availability"],
    DATA: ["how to check the figures"],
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
# In the texts, {name} stands for that note, such as n3.
ANSWER = (
    "Yes, it works, but it is too dear to build for the energy alone [so {share}, {price}, {wind}]."
    " Two arrays supplied 11% of the islands' electricity in 2025 [{share}]. New projects cleared"
    " at £172 per MWh [{price}]. Offshore wind cleared at £59 [{wind}]. So tidal costs about 2.9"
    " times as much [so {price}, {wind} = 172 / 59]. It earns that premium only where"
    " predictable output replaces diesel, as it has here [so {share}]."
)
GROWTH = " Growth now waits on a larger export cable, planned for 2029 [{limit}, {consent}]."
TEXTS = {
    "The two arrays": """| | Maren Sound | Holm Race |
|---|---|---|
| Capacity | 6 MW [{maren}] | 2.4 MW [{table}] |
| Output in 2025 | 17.9 GWh [{output}] | 6.1 GWh [{table}] |
| Capacity factor | 34% [so {maren}, {output} = 17900 / (6 * 8760) * 100] \
| 29% [so {table} = 6100 / (2.4 * 8760) * 100] |
| Metered availability | 88% [{metered}] | 91% [{metered}] |

The operator of Maren Sound reports 95% availability, leaving out planned maintenance [{claimed}].
Plan on the metered 88%, since it counts every outage [so {claimed}, {metered}].""",
    "Check the output yourself": """The grid publishes every array's metered output, with no key
needed [{open}]. This adds up Maren Sound's for 2025:

```bash [{fields}]
curl -s "https://data.isles-grid.example/output?array=maren-sound&year=2025" \\
  | jq 'map(.mwh) | add'
```""",
    "Cost": """The price has fallen by about 13% since 2023, when it was £198 [{fall}].
The agency expects the gap to narrow only if turbines are built in larger batches [{wind}].
So do not count on that fall to continue by itself [so {fall}, {wind}].""",
    "Before building more": """1. Study the wildlife again [so {seals}, {sonar}].
   - Four years of sonar recorded no collision with a seal [{seals}].
   - The sonar covered one turbine of four and could not detect diving birds [{sonar}].
   - Seabirds are unharmed by the turbines [{sonar}].""",
}
CABLE_ITEM = """
2. Wait for the cable [so {limit}, {consent}].
   - Today's can export only 12 MW [{limit}].
   - A 60 MW replacement is planned for 2029, at an estimated £84 million [{consent}]."""
MUSINGS = {
    ARRAYS: "The grid's table lists both arrays, and the operator adds detail on the larger.",
    COST: "Two auction prices allow a percentage. Offshore wind is the yardstick.",
    WILDLIFE: "The journal is blocked, but the trust's study gives findings and their limits.",
    RELIABLE: "The operator and the grid disagree, as they count outages differently.",
    DATA: "The grid documents its open data, with an example that can be adapted.",
    CABLE: "The council states both the present limit and the planned replacement.",
}
THOUGHTS = {
    "planner": "The goal has two halves: whether it works, and its cost. Working covers output,"
    " reliability and harm done. Reliability has to wait until I know which array is the largest.",
    "outliner": "It works, and the price decides. Two arrays with shared criteria suit a table.",
}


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
        claims = {note.claim: f"n{note.id}" for note in self.state().notes.values()}
        return {n[0]: claims[n[2]] for notes in NOTES.values() for n in notes if n[2] in claims}

    def planner(self, prompt, body):
        steps = [
            {"question": ARRAYS, "queries": ["tidal arrays in operation capacity output"]},
            {"question": COST, "queries": ["tidal auction price per MWh"]},
            {"question": WILDLIFE, "queries": ["tidal turbines seals wildlife effects"]},
            {"question": RELIABLE, "queries": ["{1} availability outage"], "needs": [1]},
            {"question": DATA, "queries": ["grid meter readings open data"]},
        ]
        steps = [step | {"covers": COVERS[step["question"]]} for step in steps]
        return {"steps": steps, "language": "en", "title": "Tidal power in the Skerrin Isles"}

    def executor(self, prompt, body):
        question = re.search(r"Your question: (.*)", prompt)[1]
        unsaved = [note for note in NOTES[question] if note[0] not in self.names()]
        calls = []
        for _, words, claim, *sums in unsaved:
            if labels := [label for label, text in passages_in(prompt) if words in text]:
                note = {"claim": claim, "passages": labels[:1], "calculation": "".join(sums)}
                calls.append(call("save_note", **note))
        if len(calls) < len(unsaved):
            unopened = re.search(r"Not opened: \[(\d+)\]", prompt)[1]
            return "", [call("fetch_page", source=unopened, focus=question), *calls]
        return SUMMARIES[question], calls

    def outliner(self, prompt, body):
        sections = [{"heading": heading, "aim": "as it says", "words": 80} for heading in TEXTS]
        outline = json.dumps({"example": "", "sections": sections, "open_questions": []})
        return f"{ANSWER.format(**self.names())}\nOUTLINE\n{outline}"

    def writer(self, prompt, body):
        task, names = prompt.rpartition("\n\n")[2], self.names()
        if heading := re.match(r'Write "(.*?)"', task):
            return TEXTS[heading[1]].format(**names)
        if re.match("Rewrite section [1-9]", task):
            return (TEXTS["Before building more"] + CABLE_ITEM).format(**names)
        return (ANSWER + GROWTH).format(**names)

    def critic(self, prompt, body):
        if "limit" in self.names():
            return {"score": 9, "gaps": [{"question": "Who will pay for the new cable?"}]}
        gap = {"question": CABLE, "query": "mainland cable export consent", "section": len(TEXTS)}
        rewrite = {"section": 0, "instruction": "Say what limits growth."}
        return {"score": 6, "gaps": [gap], "rewrites": [rewrite]}


def learn_a_lesson(settings):
    """An earlier mission, so that the demo has something to recall."""
    analyst = Analyst({"Who works at the yard?": ["yard apprentices"]}, notes_per_turn=1)
    analyst.lessons = ["For the cost of tidal power, search for auction results by name."]
    with ScriptedModel(analyst) as model:
        earlier = settings.model_copy(update={"base_url": model.url})
        asyncio.run(Mission.start(MissionRequest("Does tidal power bring jobs?"), earlier).run())


def thought(body):
    if question := re.search(r"Your question: (.*)", text_of(body)):
        return MUSINGS[question[1]]
    return THOUGHTS.get(body.role, "")


def record(folder):
    look_up = socket.getaddrinfo
    socket.getaddrinfo = lambda host, *rest, **more: look_up("127.0.0.1", *rest, **more)
    with Web(named=True) as web, ScriptedModel(Demo(lambda: mission.state)) as model:
        os.environ.update(http_proxy=web.url, no_proxy="127.0.0.1")
        web.pages.append(OPEN_DATA)
        web.search_delay, model.first_token, model.gap = 0.9, 0.8, 0.1
        model.thoughts = thought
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
            assert (state.status, state.score) == ("done", 9), state.reason
            shutil.rmtree(folder / "sources", ignore_errors=True)
            ignored = shutil.ignore_patterns("lock", "report.md")
            shutil.copytree(mission.journal.folder.path, folder, ignore=ignored, dirs_exist_ok=True)
            print(mission.journal.folder.report.read_text("utf-8"), state.report.removed)


if __name__ == "__main__":
    record(Path(sys.argv[1]))
