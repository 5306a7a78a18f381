import asyncio
import json
import threading

import pytest
from pydantic import Field

from scout_agent import pacing
from scout_agent.errors import ModelError, UsageError
from scout_agent.journal import events as ev
from scout_agent.llm import trials
from scout_agent.llm.acting import act
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request
from tests.llm.asking import TOOL, ask, calls_in, client, filling, notices, request
from tests.rig import providers as rig
from tests.rig.providers import Refused


class Part(Shape):
    weight: int = Field(1, ge=0, le=100)


class Whole(Shape):
    name: str = ""
    parts: list[Part] = Field([], max_length=3)


@pytest.fixture
def short_minute(monkeypatch):
    monkeypatch.setattr(pacing, "MINUTE", 0.4)
    return 0.2


@pytest.mark.parametrize("service", rig.HOSTED)
async def test_every_first_request_is_right(service):
    with service() as server:
        async with client(**server.settings, tpm=0) as model:
            server.tpm = 10**6
            assert (await model.ask(request())).text == "ready"
            assert (await model.ask_for(Whole, request(reasoning="medium"))).name == "light"
            assert "natively" in await trials.tool_call(model, "executor")
    assert server.refused == [] and notices(model.events) == []
    has_nulls = any(None in rig.nodes(body) for body in server.bodies())
    assert has_nulls == (service is rig.Sarvam)


@pytest.mark.parametrize(
    "service", [rig.OpenAI, rig.OpenAIWithoutNone, rig.Anthropic, rig.DeepSeek]
)
async def test_an_unknown_server_is_learned_and_keeps_its_native_tools(service):
    with service() as server:
        async with client(**server.settings | {"provider": "generic"}) as model:
            assert "natively" in await trials.tool_call(model, "executor")
            assert (await model.ask_for(Whole, request(reasoning="medium"))).name == "light"
            refused = len(server.refused)
            await trials.tool_call(model, "executor")
    assert 0 < refused == len(server.refused)
    assert server.bodies("other")[-1]["reasoning_effort"] == "medium"


async def test_a_model_that_refuses_none_keeps_its_tools_and_its_reasoning():
    with rig.OpenAIWithoutNone() as server:
        async with client(**server.settings) as model:
            assert "natively" in await trials.tool_call(model, "executor")
            await model.ask(request(reasoning="medium"))
    assert [body["reasoning_effort"] for body in server.bodies()] == ["none", "low", "medium"]


@pytest.mark.parametrize("service", rig.HOSTED)
async def test_a_bad_key_is_recognised_whatever_its_status(service):
    with service() as server, pytest.raises(UsageError, match="key was refused") as raised:
        await ask(**server.settings | {"api_key": "wrong"})
    assert service.bad_key[1][:14] in str(raised.value) and len(server.requests) == 1


@pytest.mark.parametrize("service", [rig.Gemini, rig.OpenRouterClaude])
async def test_the_real_cause_is_shown(service):
    with service() as server:
        server.faults = [Refused(400, "Your region is not served")]
        with pytest.raises(UsageError, match=r"HTTP 400, Your region is not served\. Check"):
            await ask(**server.settings)


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (Refused(400, "Your credit balance is too low"), "out of credit"),
        (Refused(429, "Limit on tokens per day (TPD). Try again in 1h2m3.5s."), "day's allowance"),
        (Refused(429, "Quota exceeded for requests, limit: 0. Retry in 17s."), "day's allowance"),
        (Refused(429, "Over RequestsPerDayPerProject. Please retry in 17s."), "day's allowance"),
    ],
)
async def test_what_waiting_cannot_mend_is_not_retried(fault, said):
    with rig.Anthropic() as server:
        server.faults = [fault]
        with pytest.raises(ModelError, match=said):
            await ask(**server.settings)
    assert len(server.requests) == 1


async def test_a_wait_and_a_limit_given_in_words_are_honoured(short_minute):
    quota = "Quota exceeded for metric: free_tier_requests, limit: 1. Please retry in 0.25s."
    with rig.Gemini() as server:
        server.faults = [Refused(429, quota)]
        async with client(**server.settings) as model:
            await model.ask(request())
            await model.ask(request())
    first, second = (event for event in model.events if isinstance(event, ev.Waiting))
    assert first.seconds == 0.25 and second.reason == "limit of 1 requests a minute"


async def test_tokens_a_minute_are_kept_with_no_call_refused(short_minute):
    with rig.Groq(minute=short_minute) as server:
        async with client(**server.settings) as model:
            await asyncio.gather(*(model.ask(filling()) for _ in range(3)))
    assert server.refused == [] and len(server.used) == 3
    assert any("8,000 tokens a minute" in getattr(event, "reason", "") for event in model.events)


@pytest.mark.parametrize("provider", ["groq", "generic"])
async def test_an_oversized_request_is_built_smaller_and_not_repeated(provider):
    with rig.Groq(tpm=6000) as server:
        reply, events = await ask(filling(), **server.settings | {"provider": provider})
    assert reply.text == "ready" and len(server.refused) == 1
    assert len(notices(events)) == 1 and "6,000 tokens a minute" in notices(events)[0]
    assert not any(isinstance(event, ev.Waiting) for event in events)


@pytest.mark.parametrize(("tpm", "is_larger"), [(None, True), (8000, False)])
async def test_a_larger_plan_is_used_unless_the_user_set_the_limit(tpm, is_larger):
    with rig.Groq(tpm=250_000) as server:
        async with client(**server.settings, tpm=tpm) as model:
            await model.ask(request())
            assert (model.room("writer") > 100_000) == is_larger


async def test_one_malformed_tool_call_does_not_end_native_tools():
    with rig.Groq() as server:
        server.faults = [Refused(400, "Failed to call a function.", "tool_use_failed")]
        async with client(**server.settings) as model:
            reply = await act(model, request(role="executor", tools=[TOOL]))
    assert reply.calls and model.calls_tools == "natively"
    assert all("tools" in body for body in server.bodies())


async def test_each_role_has_its_model_and_all_share_one_allowance():
    names = {"model": "main", "fast_model": "fast", "judge_model": "strict"}
    with rig.StandIn() as server:
        async with client(**server.settings, **names, price_input=10**6) as model:
            for role in ("planner", "executor", "extractor", "judge"):
                await model.ask(request(role=role))
            model.allowance = sum(call.cost for call in calls_in(model.events)) + 1
            with pytest.raises(ModelError, match="cost limit"):
                await model.ask(request(role="judge"))
    assert [body["model"] for body in server.bodies()] == ["main", "fast", "fast", "strict"]
    assert len(server.bodies("extractor")) == 1


async def test_a_mistyped_judge_model_is_named_and_the_others_go_on():
    with rig.StandIn() as server:
        async with client(**server.settings, judge_model="typo") as model:
            await model.ask(request())
            server.faults = [Refused(404, "no such model")]
            with pytest.raises(ModelError, match="SCOUT_JUDGE_MODEL"):
                await model.ask(request(role="judge"))
            assert (await model.ask(request())).text == "ready"


async def test_sixteen_calls_are_in_flight_together():
    together = threading.Barrier(16, timeout=30)
    with rig.StandIn(lambda seen: {"content": json.dumps(together.wait())}) as server:
        async with client(**server.settings) as model:
            replies = await asyncio.gather(*(model.ask(request()) for _ in range(16)))
    assert {int(reply.text) for reply in replies} == set(range(16))


async def test_a_limit_on_output_tokens_shortens_replies_and_not_prompts():
    limit = "Request too large on output tokens per minute (OTPM): Limit 1000, Requested 2500"
    with rig.Groq(tpm=250_000) as server:
        server.faults = [Refused(413, limit, "rate_limit_exceeded")]
        async with client(**server.settings) as model:
            await model.ask(request())
    assert server.bodies()[-1]["max_tokens"] == 1000 and model.room("writer") > 100_000


@pytest.mark.parametrize("words", [20, 3000])
async def test_the_cost_limit_holds_and_cheap_calls_all_get_their_turn(words):
    text = " ".join(f"w{n}" for n in range(words))
    with rig.Sarvam(lambda seen: {"content": text}) as server:
        async with client(**server.settings) as model:
            model.allowance = 0.45
            calls = [model.ask(request("A passage. " * 99)) for _ in range(8)]
            replies = await asyncio.gather(*calls, return_exceptions=True)
    spent = sum(call.cost for call in calls_in(model.events))
    if words == 20:
        assert [reply.text for reply in replies] == [text] * 8
    else:
        assert 0.4 < spent <= 0.45 and "cost limit" in str(replies[-1])


def marked(body, mark):
    return [n for n, message in enumerate(body["messages"]) if mark in json.dumps(message)]


@pytest.mark.parametrize(
    ("service", "name", "mark", "field"),
    [
        (rig.OpenAI, "gpt-5.6", "prompt_cache_breakpoint", "prompt_cache_options"),
        (rig.OpenRouterClaude, "anthropic/claude", "cache_control", "session_id"),
    ],
)
async def test_only_what_will_be_read_again_is_written_to_a_cache(service, name, mark, field):
    with service() as server:
        async with client(**server.settings, model=name) as model:
            for asked in (request(), request("Again"), request(tools=[TOOL])):
                await model.ask(asked)
        await ask(request(tools=[TOOL]), **server.settings)
    assert [marked(body, mark) for body in server.bodies()] == [[], [0], [0], []]
    assert len({str(body[field]) for body in server.bodies()[:3]}) == 1


async def test_cache_writes_are_in_the_cost():
    with rig.OpenAI() as server:
        details = {"cached_tokens": 400, "cache_write_tokens": 200}
        server.usage = lambda *_: {"prompt_tokens": 1000, "prompt_tokens_details": details}
        _, events = await ask(**server.settings, price_input=10**6, price_cached=10**5)
    assert calls_in(events)[0].cost == pytest.approx(400 + 400 * 0.1 + 200 * 1.25)


async def test_a_picture_is_not_counted_as_text_and_its_refusal_teaches_nothing():
    parts = [{"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 10**6}}]
    asked = Request("ocr", [{"role": "user", "content": parts}])
    with rig.OpenAI() as server:
        server.faults = [Refused(413, "The payload is too large")]
        async with client(**server.settings) as model:
            with pytest.raises(ModelError, match="refused a picture"):
                await model.ask(asked)
            assert (await model.ask(asked)).text == "ready" and not notices(model.events)
    assert server.bodies()[1]["messages"][0]["content"] == parts


async def test_work_at_a_fixed_price_shares_the_allowance(model):
    async with client() as asked:
        asked.allowance = 0.9
        with asked.charging("ocr", 0.5):
            pass
        with pytest.raises(ModelError, match="cost limit"), asked.charging("ocr", 0.5):
            pass
    assert [call.cost for call in calls_in(asked.events)] == [0.5]
