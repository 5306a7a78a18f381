"""Time keyless search with its first engine well, blocked and hanging.

python -m tests.bench.search [--runs N] [--missions]

The real ddgs library asks stand-in engines that answer in 1 s. Each run starts with a new home, so
nothing is remembered. It times 24 searches at once, or with --missions a standard mission on the
instant model.
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from functools import partial

import scout_agent
from scout_agent.journal.request import MissionRequest
from scout_agent.settings import EMPTY_MEANS_OFF, FIELDS, Settings
from scout_agent.sources.connectors.registry import connect
from scout_agent.sources.connectors.web import ddgs_worker
from scout_agent.sources.reader import Reader
from tests.rig.engines import loopback_ddgs
from tests.rig.model import ScriptedModel
from tests.rig.services import Services

SEARCHES = 24
GOAL = "How much power does the Maren Sound tidal array make, and how does it affect seals?"


async def searches(settings):
    async with (
        Reader(settings) as reader,
        connect(MissionRequest(GOAL), settings, reader, print) as (web,),
    ):
        await web.prepare()
        found = await asyncio.gather(*(web.search(f"Maren Sound {n}") for n in range(SEARCHES)))
    assert all(found)


def mission(settings):
    result = scout_agent.research(GOAL, settings)
    assert result["status"] == "done" and result["claims"], result["status"]


def run_once(state, whole_mission):
    with Services() as services, ScriptedModel() as model, tempfile.TemporaryDirectory() as home:
        services.search_delay, services.engines["duckduckgo"] = 1, state
        ddgs_worker.look_up = partial(loopback_ddgs, services.url)
        off = {FIELDS[name]: "" for name in EMPTY_MEANS_OFF}
        settings = Settings(
            home=home, base_url=model.url, allow_hosts="127.0.0.0/8", browser="off", **off
        )
        start = time.monotonic()
        if whole_mission:
            mission(settings)
        else:
            asyncio.run(searches(settings))
        return time.monotonic() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--missions", action="store_true")
    options = parser.parse_args()
    for state in ("well", "blocked", "hanging"):
        seconds = statistics.median(run_once(state, options.missions) for _ in range(options.runs))
        print(json.dumps({"first_engine": state, "seconds": round(seconds, 1)}), flush=True)


if __name__ == "__main__":
    main()
