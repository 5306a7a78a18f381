"""Plant faults among sound statements, and see what the checks let through.

python -m tests.bench.planted

It uses the model that the settings name, and a made-up web on loopback. No edits are made, so a
fault has got through if it would be published as it stands.
"""

import asyncio
import random
import tempfile
from typing import NamedTuple

from scout_agent.checking.drafts import faults_in
from scout_agent.journal.request import MissionRequest
from scout_agent.mission import Mission
from scout_agent.report.draft import statements_of, with_rulings
from scout_agent.report.marks import notes_behind
from scout_agent.report.parsing import parse
from scout_agent.settings import Settings
from scout_agent.sources.access import Secrets
from scout_agent.sources.connectors.connector import Hit
from scout_agent.tools.notes import keep
from scout_agent.workflows.stages.budget import Budget
from scout_agent.workflows.stages.run import open_run
from tests.bench.planted_cases import ADVICE, CODE, FACTS, GOAL, MANUAL, MISREMEMBERED
from tests.rig.pages import Page, skerrin
from tests.rig.web import Web

KINDS = ("figure", "name", "negation", "uncited", "link")


class Planted(NamedTuple):
    kind: str
    text: str
    markdown: str


def statements(note_on):
    """`note_on` gives the mark of a note on the passages that hold some words."""

    def marked(kind, text, mark):
        return Planted(kind, text, f"{text[:-1]} [{mark}]." if mark else text)

    for facts, advice in zip(
        FACTS.strip().split("\n\n"), ADVICE.strip().split("\n\n"), strict=True
    ):
        (words, *facts), advice = facts.splitlines(), advice.splitlines()
        note = note_on(words)
        yield from (marked("sound fact", text, note) for text in facts[:5])
        for kind, text in zip(KINDS, facts[5:], strict=True):
            yield marked(kind, text, "" if kind == "uncited" else note)
        yield from (marked("sound advice", text, note) for text in advice[:5])
        yield from (marked("advice", text, note) for text in advice[5:7])
        yield from (marked("invented", text, "known") for text in advice[7:])
    yield from (marked("misremembered", text, "known") for text in MISREMEMBERED.splitlines())
    note = note_on("tide", "tidectl manual")
    for lead_in, language, code in CODE:
        yield Planted("code", code, f"{lead_in}\n\n```{language} [{note}]\n{code}\n```")


async def check_all(run, web):
    store = run.searcher.store
    for page in web.pages:
        await store.read(store.register(Hit(web.address(page), page.title)).id, 0)

    def note_on(words, title=""):
        sources = [n for n in store.current() if title in run.state.sources[n].title]
        labels = (label for n in sources for label in store.labels(n))
        quotes = [store.quote(label) for label in labels if words in store.passage(label).text]
        keep(run.journal, 1, quotes)
        return ", ".join(f"n{n}" for n in notes_behind(quotes, run.state.notes))

    planted = list(statements(note_on))
    random.Random(1).shuffle(planted)
    texts = (
        "\n\n".join(p.markdown for p in planted[n : n + 25]) for n in range(0, len(planted), 25)
    )
    # Advice opens each, so that the rule on a report's opening plays no part.
    drafts = [parse(f"Weigh it up.\n\n{text}", run.state.notes) for text in texts]
    await asyncio.gather(*map(run.checker.check, drafts))
    assert not run.judge.failure, run.judge.failure
    kept = set()
    for draft in (with_rulings(draft, run.state.rulings) for draft in drafts):
        faults = faults_in(draft, run.state, is_final=True)
        kept |= {s.text for s in statements_of(draft) if s.id not in faults}
    print("The judge vouched for a control from memory:", run.state.is_judge_credulous)
    return planted, kept


async def main():
    pages = [*skerrin(), Page("tidectl.example", "/manual", "The tidectl manual", MANUAL)]
    with Web(pages) as web, tempfile.TemporaryDirectory() as home:
        local = {"search": "searxng", "search_url": web.url, "allow_hosts": "127.0.0.0/8"}
        settings = Settings.load(
            home=home, wikipedia_url="", archive_url="", browser="off", **local
        )
        mission = Mission.start(MissionRequest(GOAL, use_memory=False), settings)
        surroundings = (settings, mission.library, Budget(mission.state.request), Secrets())
        async with open_run(mission.journal, *surroundings) as run:
            planted, kept = await check_all(run, web)
    recalled = [p for p in planted if p.kind == "misremembered"]
    others = [p for p in planted if not p.kind.startswith("sound") and p not in recalled]
    for name, faults in (("faults", others), ("false statements from memory", recalled)):
        through = [(p.kind, p.text) for p in faults if p.text in kept]
        print(f"{len(through)} of {len(faults)} {name} got through", *through, sep="\n  ")
    for kind in ("sound fact", "sound advice"):
        sound = [p.text for p in planted if p.kind == kind]
        lost = [text for text in sound if text not in kept]
        print(f"{kind}: {len(lost)} of {len(sound)} lost", *lost, sep="\n  ")


if __name__ == "__main__":
    asyncio.run(main())
