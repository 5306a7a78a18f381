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

from scout_agent.journal.request import MissionRequest
from scout_agent.mission import Mission
from scout_agent.settings import Settings
from tests.rig.analyst import Analyst, call, passages_in, text_of
from tests.rig.model import ScriptedModel
from tests.rig.pages import GOAL
from tests.rig.web import Web

ARRAYS = "Which tidal arrays are running in the Skerrin Isles?"
COST = "What does the islands' tidal power cost?"
WILDLIFE = "What are the effects on wildlife?"
RELIABLE = "How reliable is the largest array?"
RELIABLE_NAMED = "How reliable is the Maren Sound array?"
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
    RELIABLE_NAMED: [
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
    ARRAYS: "Two arrays are running; Maren Sound is the larger, at 6 MW.",
    COST: "£172 per MWh in 2026: falling, and still far above offshore wind.",
    WILDLIFE: "No collisions were seen, though seals avoid the turbines. Birds were not studied.",
    RELIABLE_NAMED: "The operator says 95%; the grid's meters say 88%.",
    CABLE: "Not before a new cable is laid, which is planned for 2029.",
}
SECTIONS = {
    "The two arrays": ("table", "maren table output metered"),
    "Cost": ("prose", "price wind fall"),
    "Reliability": ("prose", "claimed metered"),
    "Wildlife": ("prose", "seals sonar"),
}
TEXTS = {
    "The two arrays": """| | Maren Sound | Holm Race |
|---|---|---|
| Capacity | 6 MW {maren} | 2.4 MW {table} |
| Turbines | Four, on the seabed {maren} | Two, floating {table} |
| Running since | 2021 {maren} | 2024 {metered} |
| Output in 2025 | 17.9 GWh {output} | 6.1 GWh {table} |""",
    "Cost": "New tidal projects cleared at £172 per MWh in the 2026 auction, on contracts that run"
    " for 15 years {price}. That price is about 13% below the £198 of 2023 {fall}. Offshore wind"
    " cleared at £59 per MWh in the same auction {wind}. The agency expects the gap to narrow only"
    " if turbines are built in larger batches {wind}.",
    "Reliability": "The operator of Maren Sound reports 95% availability for 2025, leaving out"
    " planned maintenance {claimed}. The grid's meters, which count every outage, put it at 88%"
    " {metered}. Holm Race reached 91%, because its floating turbines can be repaired without a"
    " heavy vessel {metered}.",
    "Wildlife": "Four years of sonar monitoring at Maren Sound recorded no collision with a seal"
    " {seals}. Seal numbers within 2 km fell by 27% while the turbines turned, and recovered at"
    " slack water {seals}. The evidence is narrow: the sonar covered one turbine of four and could"
    " not detect diving birds {sonar}. Seabirds are unharmed by the turbines {sonar}.",
    CABLE: "The cable to the mainland can export only 12 MW, so the new projects cannot run at full"
    " power until it is replaced {limit}. A 60 MW replacement won consent in June 2026 and is"
    " planned for 2029, at an estimated £84 million {consent}.",
}
ANSWER = (
    "Tidal power works in the Skerrin Isles, where two arrays supplied 11% of the electricity in"
    " 2025 {share}. New projects are costly, at £172 per MWh against £59 for offshore wind, though"
    " the price has fallen by about 13% since 2023 {price} {wind} {fall}."
)
GROWTH = " Growth now waits on a larger export cable, planned for 2029 {limit} {consent}."
MUSINGS = {
    ARRAYS: "The grid's table lists both arrays, and the operator adds detail on the larger.",
    COST: "Two auction prices allow a percentage. Offshore wind is the yardstick.",
    WILDLIFE: "The journal is blocked, but the trust's study gives findings and their limits.",
    RELIABLE_NAMED: "The operator and the grid disagree, as they count outages differently.",
    CABLE: "The council states both the present limit and the planned replacement.",
}
THOUGHTS = {
    "planner": "The goal has two halves: whether it works, and its cost. Working covers output,"
    " reliability and harm done. Reliability has to wait until I know which array is the largest.",
    "replanner": "The first step has named the largest array, so the last can ask by name.",
    "outliner": "Two arrays with shared criteria suit a table. The rest reads better as prose.",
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

    def numbers(self):
        claims = {note.claim: note.id for note in self.state().notes.values()}
        return {n[0]: claims[n[2]] for notes in NOTES.values() for n in notes if n[2] in claims}

    def planner(self, prompt, body):
        steps = [
            {"question": ARRAYS, "queries": ["tidal arrays in operation capacity output"]},
            {"question": COST, "queries": ["tidal auction price per MWh"]},
            {"question": WILDLIFE, "queries": ["tidal turbines seals wildlife effects"]},
            {"question": RELIABLE, "needs": [1]},
        ]
        return {"steps": steps, "title": "Tidal power in the Skerrin Isles"}

    def executor(self, prompt, body):
        question, calls = re.search(r"Your question: (.*)", prompt)[1], []
        for _, words, claim, *calculation in NOTES[question]:
            label = next(label for label, text in passages_in(prompt) if words in text)
            calls.append(
                call("save_note", claim=claim, passages=[label], calculation="".join(calculation))
            )
        return SUMMARIES[question], calls

    def replanner(self, prompt, body):
        if "Step 1 (done" not in prompt or RELIABLE_NAMED in prompt:
            return super().replanner(prompt, body)
        step = {"id": 4, "question": RELIABLE_NAMED, "queries": ["Maren Sound availability outage"]}
        return {"decision": "revise", "reason": "the largest array is Maren Sound", "steps": [step]}

    def outliner(self, prompt, body):
        sections = [
            {
                "heading": heading,
                "shape": shape,
                "notes": [self.numbers()[n] for n in names.split()],
            }
            for heading, (shape, names) in SECTIONS.items()
        ]
        return {"sections": sections}

    def writer(self, prompt, body):
        marks = {name: f"[n{number}]" for name, number in self.numbers().items()}
        heading = re.search(r'Write "(.*?)"', prompt)
        return (TEXTS[heading[1]] if heading else ANSWER + GROWTH * ("limit" in marks)).format(
            **marks
        )

    def critic(self, prompt, body):
        if "limit" in self.numbers():
            return {"score": 9, "gaps": [{"question": "Who will pay for the new cable?"}]}
        return {"score": 6, "gaps": [{"question": CABLE, "query": "mainland cable export consent"}]}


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
                wikipedia_url="",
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
