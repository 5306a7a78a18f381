import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from scout_agent.doctor import check_all
from scout_agent.errors import SourceError, UsageError
from scout_agent.pacing import cancel
from scout_agent.settings import Settings
from scout_agent.settings.servers import server_names, servers_named
from scout_agent.text.passages import cut
from tests.rig.providers import nodes
from tests.rig.running import wait_until
from tests.sources.connecting import connected

WIKI = str(Path(__file__).parents[1] / "rig" / "wiki.py")
SILENT = (
    "import os, time; open(os.environ['PID_FILE'], 'w').write(str(os.getpid())); time.sleep(60)"
)


@pytest.fixture
def configure(home, tmp_path):
    """Writes mcp.json, with the made-up wiki unless told otherwise. No process may be left."""
    pid_file = tmp_path / "pid"

    def write(**entry):
        env = {"PID_FILE": str(pid_file), "WIKI_TOKEN": "hunter2-hunter2"}
        wiki = {"command": sys.executable, "args": [WIKI], "env": env}
        entry = (
            {"tools": ["search", "fetch", "misbehave"]} | ({} if "url" in entry else wiki) | entry
        )
        home.mkdir(exist_ok=True)
        (home / "mcp.json").write_text(json.dumps({"mcpServers": {"My wiki": entry}}))

    yield write
    if pid_file.exists():
        with pytest.raises(ProcessLookupError):
            os.kill(int(pid_file.read_text()), 0)


def source(**settings):
    return connected(settings, sources=("My wiki",))


def installed(program):
    if not shutil.which(program) and not os.environ.get("CI"):
        pytest.skip(f"{program} is not on PATH; .ci/run shows how to install it")
    return program


async def read(connector, tool, **arguments):
    return await connector.open(await connector.act(f"My_wiki__{tool}", arguments))


async def test_a_wiki_is_searched_and_only_its_listed_tools_are_called(configure):
    configure(description="Our plant's notes.")
    async with source() as session:
        wiki = session.web
        await wiki.prepare()
        (hit,) = await wiki.search("How many pumps")
        page = await wiki.open(hit)
        assert await wiki.search("xyzzy") == [] and wiki.is_private
        assert [action.name for action in wiki.actions()] == ["My_wiki__misbehave"]
        assert "Our plant's notes." in wiki.overview()
        with pytest.raises(SourceError, match="not among the tools"):
            await wiki.open(wiki.named("mcp://My%20wiki/erase?{}"))
        with pytest.raises(SourceError, match=r"Bad key \*\*\*"):
            await read(wiki, "misbehave", how="leak")
        assert not wiki.named("mcp://other/fetch?{}") and not session.notices
        huge = await read(wiki, "misbehave", how="huge")
        with pytest.raises(SourceError, match="asked for input"):
            await read(wiki, "misbehave", how="ask")
        with pytest.raises(SourceError, match="failed at misbehave"):
            await read(wiki, "misbehave", how="dead")
    assert page.title == hit.title == 'Pump hall · My wiki: fetch(id="17")'
    assert page.text.startswith("The pump hall holds 14 pumps")
    assert huge.text.endswith("table.") and "first 1,000,000 characters" in huge.unread[0]
    assert len(session.notices) == 2 and all(event.changes_answer for event in session.events)


async def test_a_slow_call_is_given_up(configure):
    configure()
    async with source() as session:
        await session.web.prepare()
        session.web._session._seconds = 0.3
        with pytest.raises(SourceError, match=r"did not answer misbehave in 0\.3 s"):
            await read(session.web, "misbehave", how="slow")
    assert "did not answer" in session.notices[0]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"command": "no-such-program"}, "no-such-program was not found"),
        ({"args": ["-c", "print('Hello'); exit('Log in first')"]}, r"\(Log in first\)"),
        ({"args": ["-c", SILENT]}, "did not start in 2 s"),
        ({"url": "http://127.0.0.1:9/mcp?token=hunter2"}, r"\(no connection\)"),
    ],
)
async def test_a_server_that_does_not_start_is_told_of(configure, capfd, entry, said):
    configure(**entry)
    async with source(tool_timeout=2 if "start" in said else 30) as session:
        await session.web.prepare()
        assert session.web.actions() == [] and session.web.overview() == ""
        with pytest.raises(SourceError, match=said) as raised:
            await session.web.search("pumps")
    assert session.notices == [str(raised.value)] and capfd.readouterr().err == ""


async def test_a_mission_that_is_stopped_leaves_no_process(configure, tmp_path):
    async def mission():
        async with source() as session:
            await session.web.prepare()

    configure(args=["-c", SILENT])
    running = asyncio.create_task(mission())
    await asyncio.to_thread(wait_until, (tmp_path / "pid").exists)
    await cancel(running)


async def test_a_server_over_http_gets_its_headers(configure, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listens():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    monkeypatch.setenv("TEAM", "pumps")
    configure(type="http", url=f"http://127.0.0.1:{port}/mcp", headers={"X-Team": "${TEAM}"})
    with subprocess.Popen([sys.executable, WIKI, str(port)]) as server:
        try:
            await asyncio.to_thread(wait_until, listens)
            async with source() as session:
                await session.web.prepare()
                assert "team pumps" in (await read(session.web, "misbehave", how="headers")).text
                with pytest.raises(SourceError, match="The source My wiki"):
                    await read(session.web, "misbehave", how="dead")
        finally:
            server.kill()


async def test_a_call_to_the_real_git_server_can_be_made_again_from_its_address(
    configure, tmp_path
):
    def commit(message):
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
        subprocess.run(["git", *author, "commit", "-q", "--allow-empty", "-m", message], check=True)

    subprocess.run(["git", "init", "-q"], check=True)
    commit("Raise the limit to 40")
    configure(command=installed("mcp-server-git"), args=[], tools=["git_log"])
    async with source() as session:
        git = session.web
        await git.prepare()
        (action,) = git.actions()
        hit = await git.act(action.name, {"repo_path": str(tmp_path)})
        before = await git.open(hit)
        commit("Lower the limit to 12\n\nThe disk was full.")
        commit("Tidy up")
        after = await git.open(git.named(hit.url))
    assert None not in nodes(action.parameters)
    assert before.title == f'My wiki: git_log(repo_path="{tmp_path}")'
    assert "limit to 40" in before.text and "limit to 12" not in before.text
    (reason,) = [passage for passage in cut(after.text) if "disk was full" in passage.text]
    assert "limit to 12" in reason.text and "limit to 40" not in reason.text


async def test_the_real_file_server_is_read_and_its_refusal_is_passed_on(configure, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (shared / "notes.txt").write_text("The notice period is 60 days.")
    program = installed("mcp-server-filesystem")
    configure(command=program, args=[str(shared)], tools=["read_text_file"])
    async with source() as session:
        await session.web.prepare()
        page = await read(session.web, "read_text_file", path=str(shared / "notes.txt"))
        with pytest.raises(SourceError, match=r"read_text_file failed: .*no such file"):
            await read(session.web, "read_text_file", path=str(shared / "other.txt"))
    assert page.text == "The notice period is 60 days."


async def test_the_doctor_names_a_misspelt_tool_and_those_on_offer(configure):
    configure(tools=["search", "fecth"])
    (check,) = [check for check in await check_all(Settings.load()) if "wiki" in check.name]
    assert not check.ok and "no tool fecth. It has search, fetch, misbehave, erase" in check.detail


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"tools": []}, "List the tools"),
        ({"command": ""}, 'either a "command" or a "url"'),
        ({"url": "wiki.example"}, "must start with http"),
        ({"type": "sse"}, "'stdio', 'http'"),
        ({"env": {"KEY": "${NOT_SET}"}}, "needs NOT_SET"),
    ],
)
def test_a_wrong_entry_is_refused_before_anything_starts(configure, entry, said):
    configure(**entry)
    with pytest.raises(UsageError, match=said):
        servers_named(["My wiki"], Settings.load())
    with pytest.raises(UsageError, match="It has My wiki"):
        servers_named(["wiki"], Settings.load())


def test_a_working_folder_cannot_name_a_program(configure, monkeypatch):
    configure()
    monkeypatch.delenv("SCOUT_HOME")
    monkeypatch.delenv("SCOUT_BROWSER")
    Path(".env").write_text("SCOUT_HOME=home\nSCOUT_BROWSER=./run.sh")
    settings = Settings.load()
    assert settings.browser == "" and "SCOUT_BROWSER" in settings.warnings[0]
    with pytest.raises(UsageError, match="can start programs"):
        server_names(settings)
