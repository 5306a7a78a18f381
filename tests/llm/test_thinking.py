import asyncio

import pytest

from scout_agent.errors import ModelError
from scout_agent.llm import thinking
from scout_agent.llm.parsing import Shape
from scout_agent.settings import Settings
from tests.llm.asking import ask, calls_in, client, notices, request
from tests.rig import providers as rig

LONG = " ".join(f"word{n}" for n in range(1200))  # about 2,600 tokens


class Answer(Shape):
    text: str


def long_json(seen):
    return {"content": f'{{"text": "{LONG}"}}'}


async def mission(server, **settings):
    """The calls of a small mission, in its order. Returns its events."""
    async with client(**server.settings | settings) as model:
        replies = [await model.ask(request(role="planner", reasoning="medium"))]
        steps = [model.ask(request(role="executor", reasoning="low")) for _ in range(4)]
        replies += await asyncio.gather(*steps)
        replies.append(await model.ask(request(role="outliner", reasoning="low")))
        replies.append(await model.ask(request(role="writer")))
    assert {reply.text for reply in replies} == {"ready"}
    return model.events


def spent(events):
    return sum(call.output_tokens for call in calls_in(events))


def efforts(server, role):
    return [body.get("reasoning_effort") for body in server.bodies(role)]


@pytest.mark.parametrize("tokens", [3000, 4300])
@pytest.mark.parametrize("provider", ["sarvam", "generic"])
async def test_costly_thinking_is_stopped_and_remembered(provider, tokens):
    with rig.Sarvam(thinking=tokens) as server:
        first = await mission(server, provider=provider)
        assert efforts(server, "outliner") == [None]
        second = await mission(server, provider=provider)
    assert spent(first) < 2600 and spent(second) < 20
    assert len(notices(first)) == 1 and notices(second) == notices(first)


async def test_cheap_thinking_is_kept():
    with rig.Sarvam(thinking=500) as server:
        events = await mission(server) + await mission(server)
    assert efforts(server, "planner") == ["medium"] * 2 and notices(events) == []
    assert efforts(server, "executor") == ["low"] * 8


async def test_what_is_remembered_is_for_one_model_and_for_a_time(monkeypatch):
    with rig.Sarvam(thinking=3000) as server:
        await ask(request(reasoning="low"), **server.settings)
        await ask(request(reasoning="low"), **server.settings, model="another")
        monkeypatch.setattr(thinking, "REMEMBERED_SECONDS", 0)
        await ask(request(reasoning="low"), **server.settings)
    assert efforts(server, "other") == ["low", None] * 3


async def test_a_damaged_or_unwritable_cache_does_not_stop_a_call():
    cache = Settings.load().cache_dir
    with rig.Sarvam(thinking=3000) as server:
        await ask(request(reasoning="low"), **server.settings)
        (file,) = (cache / "models").iterdir()
        file.write_text('{"costly_roles": 7')
        assert (await ask(request(reasoning="low"), **server.settings))[0].text == "ready"
        file.unlink()
        file.mkdir()
        assert (await ask(request(reasoning="low"), **server.settings))[0].text == "ready"


async def test_unseen_thinking_that_cuts_a_reply_is_switched_off():
    with rig.OpenAI(long_json, thinking=3000) as server:
        async with client(**server.settings) as model:
            for _ in range(2):
                assert (await model.ask_for(Answer, request(reasoning="low"))).text == LONG
    assert efforts(server, "other") == ["low", "none", "none"]


@pytest.mark.parametrize("tokens", [4300, 20_000])
@pytest.mark.parametrize("service", [rig.Gemini, rig.Anthropic, rig.AlwaysThinks])
async def test_a_model_that_cannot_stop_gets_the_room_it_needs(service, tokens):
    with service(long_json, thinking=tokens) as server:
        server.least_thinking = ""
        for _ in range(2):
            async with client(**server.settings) as model:
                assert (await model.ask_for(Answer, request(reasoning="low"))).text == LONG
    assert len(calls_in(model.events)) == 1


async def test_thinking_that_can_never_fit_is_named_and_paid_for_once():
    with rig.Gemini(thinking=5000) as server, pytest.raises(ModelError, match="on thinking"):
        await ask(**server.settings, max_tokens=4096)
    assert [body["max_tokens"] for body in server.bodies()] == [4096]


async def test_always_lets_a_model_think():
    with rig.DeepSeek(long_json, thinking=3000) as server:
        async with client(**server.settings, reasoning="always") as model:
            for _ in range(2):
                assert (await model.ask_for(Answer, request(reasoning="low"))).text == LONG
    assert efforts(server, "other") == ["low", "low"] and notices(model.events) == []


@pytest.mark.parametrize(("takes", "refusals"), [("between_tools", 0), ("disabled", 1), ("", 2)])
async def test_claude_is_asked_for_the_least_thinking_that_it_takes(takes, refusals):
    with rig.Anthropic(thinking=3000) as server:
        server.least_thinking = takes
        events = await mission(server)
    assert len(server.refused) == refusals and (spent(events) < 100) == bool(takes)


async def test_always_leaves_claude_its_own_way():
    with rig.Anthropic() as server:
        await ask(request(reasoning="low"), **server.settings, reasoning="always")
    assert "thinking" not in server.bodies()[0]


async def test_thinking_that_fills_a_small_reply_is_switched_off():
    with rig.Sarvam(thinking=3000) as server:
        await mission(server, provider="generic", context_tokens=4096)
