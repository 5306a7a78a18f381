"""Time each command and interface on the fixed work, and on work ten times its size.

python -m tests.bench.interfaces [usual] [large] [--pace 0]

At pace 0 the model and the web answer at once, which leaves Scout's own time. Linux only.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.app.driving import SCOUT, Terminal
from tests.bench.missions import Case, environment, rig
from tests.rig.work import GOAL, LARGE_GOAL, LARGE_WORDS

SIZES = {
    "usual": {"goal": GOAL},
    "large": {"goal": LARGE_GOAL, "max_steps": 40, "words": LARGE_WORDS},
}
QUESTION, CHANGE = "How does a checkpoint help recovery?", "Rework the second section"
TURNS, PATIENCE = 20, 900
TO_LENGTH = "\t" * 7 + " \t\t"  # from the question, through the folded options


def timed(name, work):
    start = time.monotonic()
    result = work()
    print(f"  {name}: {time.monotonic() - start:.2f} s", flush=True)
    return result


def scout(home, *arguments, succeeds=True):
    done = subprocess.run(
        [*SCOUT, *arguments, "--json"], env=environment(home), cwd=home, capture_output=True
    )
    assert done.returncode == 0 or not succeeds, done.stderr.decode()[-2000:]
    return json.loads(done.stdout)


def flags(options):
    named = {name: value for name, value in options.items() if name != "goal"}
    return [f"--{name.replace('_', '-')}={value}" for name, value in named.items()]


def commands(home, options):
    report = timed("run", lambda: scout(home, "run", options["goal"], *flags(options)))
    words = len(report["markdown"].partition("## Sources")[0].split())
    print(f"    {words} words, {len(report['claims'])} facts, {len(report['sources'])} sources")
    Path(home, "report.md").write_text(report["markdown"], "utf-8")
    audit = timed("verify", lambda: scout(home, "verify", "report.md", succeeds=False))
    assert len(audit["claims"]) > len(report["claims"]) / 2
    timed("doctor", lambda: scout(home, "doctor", succeeds=False))
    timed("refresh", lambda: scout(home, "refresh", "last"))
    for turn in range(1, TURNS + 1):
        name, message = ("answer", QUESTION) if turn % 2 else ("change", CHANGE)
        ask = partial(scout, home, "ask", "last", message)
        if turn in (1, 2, TURNS - 1, TURNS):
            timed(f"ask, turn {turn}, {name}", ask)
        else:
            ask()


def python_call(home, options):
    program = f"import scout_agent; assert scout_agent.research(**{options!r})['status'] == 'done'"
    command = [sys.executable, "-c", program]
    timed("Python", lambda: subprocess.run(command, env=environment(home), cwd=home, check=True))


def mcp_call(home, options):
    server = StdioServerParameters(
        command=SCOUT[0], args=[*SCOUT[1:], "mcp"], env=environment(home), cwd=home
    )

    async def research():
        async with Client(server) as client:
            result = (await client.call_tool("research", options)).structured_content
            while result["status"] == "running":
                result = (await client.call_tool("result", {"id": result["id"]})).structured_content
        assert result["status"] == "done", result

    timed("MCP", lambda: asyncio.run(research()))


def in_the_app(home, options):
    """From the key that starts the mission to the report on the screen."""
    variables = environment(home) | {"MAX_STEPS": str(options.get("max_steps", ""))}
    with Terminal(*SCOUT, size=(140, 40), controls=False, **variables) as terminal:
        terminal.expect("What do you want")
        terminal.send(options["goal"])
        terminal.expect("recovery")
        if words := options.get("words"):
            terminal.send(f"{TO_LENGTH}{words}")
            terminal.expect("Length")
        terminal.send("\r")
        timed("app", lambda: terminal.expect("claims supported", PATIENCE))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--pace", type=int, default=1)
    options = parser.parse_args()
    with rig(Case(pace=options.pace)):
        for size in options.sizes:
            print(size)
            for measure in (commands, python_call, mcp_call, in_the_app):
                with tempfile.TemporaryDirectory() as home:
                    measure(home, SIZES[size])


if __name__ == "__main__":
    main()
