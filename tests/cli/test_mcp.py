import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters

from scout_agent.library import Library
from scout_agent.settings import Settings
from tests.rig.model import stall
from tests.rig.pages import GOAL
from tests.rig.running import SCOUT, wait_until


def connect():
    return Client(
        StdioServerParameters(command=SCOUT[0], args=[*SCOUT[1:], "mcp"], env=dict(os.environ))
    )


async def test_the_three_tools_over_stdio(web, model):
    progress = []

    async def note(done, total, message):
        progress.append(message)

    async with connect() as client:
        report = (
            await client.call_tool("research", {"goal": GOAL}, progress_callback=note)
        ).structured_content
        found = await client.call_tool("memory_search", {"query": "tidal auction"})
        markdown = f"The array has a capacity of 7 MW ([source]({web.url}/array))."
        checked = await client.call_tool("verify", {"markdown": markdown})
        refused = await client.call_tool("research", {"goal": " "})
    assert report["status"] == "done" and {"plan", "write"} <= set(progress)
    assert "£172" in str(found.structured_content["findings"])
    assert checked.structured_content["claims"][0]["verdict"] == "unsupported"
    assert refused.is_error and "goal is empty" in refused.content[0].text


async def test_cancelling_stops_the_mission_and_keeps_it(web, model):
    model.next("outliner", stall)
    library = Library(Settings.load())
    async with connect() as client:
        asking = asyncio.create_task(client.call_tool("research", {"goal": GOAL}))
        await asyncio.to_thread(wait_until, lambda: model.bodies("outliner"))
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking
        await asyncio.to_thread(wait_until, lambda: library.history()[0].status == "stopped", 10)
    assert library.load("last")[0].notes
