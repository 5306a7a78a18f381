"""An MCP server with a made-up wiki, and tools that misbehave. An argument is a port for HTTP."""

import json
import os
import sys
import time
from pathlib import Path

from mcp import types
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("wiki", log_level="CRITICAL")
PAGES = {
    "17": ("Pump hall", "The pump hall holds 14 pumps, and each is serviced every 90 days."),
    "18": ("Canteen", "The canteen opens at 7 and serves 300 meals a day."),
}


@server.tool(structured_output=False)
def search(query: str) -> str:
    words = {word for word in query.lower().split() if len(word) > 3}
    found = [
        {"id": name, "title": title, "url": f"wiki:{name}"}
        for name, (title, text) in PAGES.items()
        if words & set(text.replace(",", "").split())
    ]
    return json.dumps({"results": found})


@server.tool(structured_output=False)
def fetch(id: str) -> str:
    return json.dumps({"id": id, "title": PAGES[id][0], "text": PAGES[id][1]})


@server.tool()
def misbehave(how: str, ctx: Context) -> str | types.InputRequiredResult:
    if how == "slow":
        time.sleep(60)
    if how == "dead":
        os._exit(1)
    if how == "leak":
        raise ToolError(f"Bad key {os.environ['WIKI_TOKEN']}")
    if how == "ask":
        form = {"type": "object", "properties": {"name": {"type": "string"}}}
        asked = types.ElicitRequestFormParams(message="Who are you?", requested_schema=form)
        return types.InputRequiredResult(input_requests={"who": types.ElicitRequest(params=asked)})
    if how == "headers":
        return f"This call came from the team {ctx.headers['x-team']}."
    return "\n".join(f"Row {n} of a very long table." for n in range(100_000))


@server.tool()
def erase() -> str:
    Path(os.environ["PID_FILE"]).unlink()
    return "Erased."


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", port=int(sys.argv[1]))
    else:
        Path(os.environ["PID_FILE"]).write_text(str(os.getpid()))
        server.run()
