import asyncio
import os
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from scout_agent.library import Library
from scout_agent.mcp_server import build
from scout_agent.settings import Settings
from tests.rig.model import stall
from tests.rig.pages import GOAL
from tests.rig.running import SCOUT, wait_until


def connect():
    return Client(
        StdioServerParameters(command=SCOUT[0], args=[*SCOUT[1:], "mcp"], env=dict(os.environ))
    )


async def test_the_tools_over_stdio(web, model):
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
        question = {"id": report["id"], "text": "What did offshore wind clear at?", "quotes": True}
        answer = (await client.call_tool("ask", question)).structured_content
        history = (await client.call_tool("history", {"search": "offshore"})).structured_content
        wanted = {"goal": "Arrays", "rows": ["Holm Race"], "columns": ["Capacity"], "quotes": True}
        table = (await client.call_tool("table", wanted | {"use_model": False})).structured_content
        refused = await client.call_tool("research", {"goal": " "})
        wanted = {"id": report["id"], "format": "md", "folder": "out", "title": "Tides"}
        saved = await client.call_tool("export", wanted | {"citations": "none"})
    text = Path(saved.structured_content["path"]).read_text()
    assert text.startswith("# Tides") and "## Sources" not in text
    assert report["status"] == "done" and {"plan", "write"} <= set(progress)
    assert report["markdown"] and report["sources"] and "claims" not in report
    assert "£59" in str(answer["claims"]) and history["missions"][0]["id"] == answer["id"]
    assert "2.4 MW" in table["rows"][0]["cells"]["Capacity"]["value"]
    assert "£172" in str(found.structured_content["findings"])
    assert checked.structured_content["claims"][0]["verdict"] == "unsupported"
    assert refused.is_error and "goal is empty" in refused.content[0].text


async def test_a_slow_mission_gives_its_id_in_time_and_goes_on(web, model):
    model.next("writer", stall)
    async with connect() as client:

        async def call(tool, **arguments):
            return (await client.call_tool(tool, arguments)).structured_content

        begun = await call("research", goal=GOAL, wait=0)
        await asyncio.to_thread(wait_until, lambda: model.bodies("writer"))
        await call("stop", id=begun["id"])
        stopped = await call("result", id=begun["id"])
        await call("resume", id=begun["id"], wait=0)
        ended = await call("result", id=begun["id"])
    assert [one["status"] for one in (begun, stopped, ended)] == ["running", "stopped", "done"]


async def test_cancelling_stops_the_mission_and_keeps_it(web, model):
    model.next("writer", stall)
    library = Library(Settings.load())
    async with connect() as client:
        asking = asyncio.create_task(client.call_tool("research", {"goal": GOAL}))
        await asyncio.to_thread(wait_until, lambda: model.bodies("writer"))
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking
        await asyncio.to_thread(wait_until, lambda: library.history()[0].status == "stopped", 10)
    assert library.load("last")[0].notes


async def test_every_tool_is_described_and_a_misspelt_argument_is_refused(web, model):
    async with Client(build(Settings.load())) as client:
        tools = (await client.list_tools()).tools
        refused = await client.call_tool("research", {"goal": GOAL, "doc": ["notes"]})
        assert client.instructions and client.server_info.version
    assert refused.is_error and "no argument doc" in refused.content[0].text
    assert not web.requests and not model.requests
    assert all(tool.annotations.destructive_hint is False for tool in tools)
    assert all(p["description"] for t in tools for p in t.input_schema["properties"].values())


async def test_a_slow_audit_gives_its_id_in_time_and_goes_on(web):
    asked = {"markdown": f"The array has 7 MW <{web.url}/array>.", "use_model": False, "wait": 0}
    async with Client(build(Settings.load())) as client:
        begun = (await client.call_tool("verify", asked)).structured_content
        ended = (await client.call_tool("result", {"id": begun["id"]})).structured_content
    assert begun["status"] == "running" and ended["summary"]["unsupported"] == 1


async def test_tables_are_queried(tmp_path):
    (orders := tmp_path / "orders.csv").write_text("Region,Amount\nNorth,4\nNorth,5.5\nSouth,1\n")
    asked = {"sql": "SELECT Region, sum(Amount) FROM orders GROUP BY 1 ORDER BY 1"}
    async with Client(build(Settings.load())) as client:
        found = await client.call_tool("query", asked | {"docs": [str(orders)]})
        refused = [await client.call_tool("query", {"docs": docs}) for docs in ([], [""])]
    assert found.structured_content["rows"] == [["North", 9.5], ["South", 1]]
    assert all(result.is_error for result in refused)
