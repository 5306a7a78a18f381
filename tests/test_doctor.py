import json

import pytest

from scout_agent.doctor import check_all, check_model
from scout_agent.settings import Settings, variable_for
from scout_agent.sources.connectors.papers import index
from tests.rig import providers as rig
from tests.rig.running import scout


async def examined(server, **settings):
    checks = await check_all(Settings.load(**server.settings | settings))
    return {check.name: check for check in checks}


def failed(checks):
    return [name for name, check in checks.items() if not check.ok]


def test_the_command_tries_everything_that_a_mission_uses(web, monkeypatch):
    monkeypatch.setenv("SCOUT_WIKIPEDIA_URL", f"{web.url}/w/api.php")
    with rig.DeepSeek(thinking=300) as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(variable_for(name), value)
        done = scout("doctor", "--json")
    details = {check["name"]: check["detail"] for check in json.loads(done.stdout)}
    assert done.returncode == 0 and server.refused == []
    assert list(details) == [
        *("model", "thinking", "tools", "json", "search", "wikipedia", "page", "ocr", "memory")
    ]
    assert "300 tokens" in details["thinking"] and "natively" in details["tools"]


@pytest.mark.parametrize(
    ("service", "said"), [(rig.Sarvam, "stopped after 1,2"), (rig.Anthropic, "about 2,99")]
)
async def test_long_thinking_is_reported_and_leaves_no_trace(service, said):
    with service(thinking=3000) as server:
        server.least_thinking = ""
        checks = await examined(server)
    assert said in checks["thinking"].detail and failed(checks) == ["search"]
    assert "SCOUT_SEARCH_URL" in checks["search"].detail
    assert not (Settings.load().cache_dir / "models").exists()


async def test_a_model_without_tools_and_unreadable_pages_are_found(web):
    def respond(seen):
        return {"content": '{"metres": 47}'}

    for page in web.pages:
        page.status = 403
    with rig.Sarvam(respond) as server:
        checks = await examined(server)
    assert failed(checks) == ["tools", "page"] and "did not call" in checks["tools"].detail


async def test_the_fast_and_judge_models_are_tried_at_their_own_work():
    with rig.StandIn() as server:
        await examined(server, fast_model="fast", judge_model="strict")
    assert {body["model"] for body in server.bodies() if "tools" in body} == {"fast"}
    assert {body["model"] for body in server.bodies() if "response_format" in body} == {"strict"}


async def test_a_bad_key_fails_once_and_is_not_shown():
    with rig.Gemini() as server:
        server.bad_key = (400, "API key not valid: sk-wrong")
        checks = await examined(server, api_key="sk-wrong")
        quick = await check_model(Settings.load(**server.settings | {"api_key": "sk-wrong"}))
    assert quick == checks["model"] and "tools" not in checks
    assert "SCOUT_API_KEY" in quick.detail and "sk-wrong" not in quick.detail


@pytest.mark.parametrize("cause", ["no connection", "HTTP 503", "did not answer"])
async def test_an_index_that_gives_no_answer_fails_with_the_cause(web, monkeypatch, cause):
    web.routes["/down"] = lambda seen, exchange: exchange.send("", status=503)
    web.routes["/slow"] = lambda seen, exchange: exchange.pause(30)
    urls = {"no connection": "http://127.0.0.1:9", "HTTP 503": f"{web.url}/down"}
    monkeypatch.setattr(index, "PATIENCE", 3)
    with rig.StandIn() as server:
        checks = await examined(server, arxiv_url=urls.get(cause, f"{web.url}/slow"))
    assert failed(checks) == ["arxiv"] and "rate limit" not in str(checks)
    assert cause in checks["arxiv"].detail and "SCOUT_ARXIV_URL" in checks["arxiv"].detail
