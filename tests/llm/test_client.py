import asyncio
import json

import pytest

from scout_agent.errors import ModelError, TooLong, UsageError
from scout_agent.journal import events as ev
from scout_agent.llm.acting import act
from tests.llm.asking import TOOL, ask, client, filling, notices, request
from tests.rig.model import refusal, stall, stream


def piece(name="", arguments="", **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


async def test_sarvam_gets_an_explicit_null_and_nothing_it_would_refuse(model):
    reply, events = await ask(provider="sarvam")
    body = model.bodies()[0]
    assert reply.text == "ready"
    assert body["reasoning_effort"] is None and body["max_tokens"] == 4096
    assert body["model"] == "sarvam-105b" and body["stream_options"] == {"include_usage": True}
    assert not {"tools", "tool_choice", "parallel_tool_calls", "max_completion_tokens"} & set(body)
    (call,) = events
    assert call.cost == pytest.approx((call.input_tokens * 15 + call.output_tokens * 60) / 1e6)


async def test_reasoning_can_be_turned_off_everywhere(model):
    await ask(request(reasoning="medium"), reasoning="off", provider="sarvam")
    assert model.bodies()[0]["reasoning_effort"] is None


@pytest.mark.parametrize(
    "deltas",
    [
        [{"reasoning_content": "hm"}, {"content": "yes"}],
        [{"reasoning": "hm"}, {"content": "y\x1bes"}],
        [{"content": "<thi"}, {"content": "nk>hm</think>\n"}, {"content": "yes"}],
    ],
)
async def test_reasoning_is_kept_apart_from_the_text(model, deltas):
    model.next("other", stream(*deltas))
    reply, events = await ask()
    assert reply.text == "yes"
    assert "".join(e.text for e in events if isinstance(e, ev.Thought)) == "hm"


@pytest.mark.parametrize(
    "fields",
    [
        [{"id": "a"}, {"id": "b"}],
        [{"id": "a", "index": 0}, {"id": "b", "index": 0}],
        [{"id": "", "index": 0}, {"id": "", "index": 1}],
        [{"id": "", "index": 0}, {"id": "", "index": 0}],
        [{"id": "a", "index": 0}, {"id": "a", "index": 1}],
    ],
)
async def test_two_tool_calls_stay_two(model, fields):
    deltas = []
    for n, given in enumerate(fields):
        index = {"index": given["index"]} if "index" in given else {}
        deltas += [
            piece("f", '{"n"', **given, extra_content={"sig": n}),
            piece("", f": {n}}}", **index),
        ]
    model.next("other", stream(*deltas))
    reply, _ = await ask()
    assert [json.loads(call.arguments) for call in reply.calls] == [{"n": 0}, {"n": 1}]
    assert len({call.id for call in reply.calls} - {""}) == 2


async def test_an_empty_reply_is_retried_without_reasoning(model):
    model.next("other", stream({"reasoning_content": "on and on"}, finish="length"))
    reply, _ = await ask(request(reasoning="medium"))
    efforts = [body.get("reasoning_effort") for body in model.bodies()]
    assert reply.text == "ready" and efforts == ["medium", None]


@pytest.mark.parametrize(
    "fault",
    [
        stream({"content": "half a"}, finish=None),
        lambda body, exchange: exchange.send("<html>Gateway</html>"),
        lambda body, exchange: exchange.send("data: {oops\n\n", kind="text/event-stream"),
        lambda body, exchange: exchange.send("data: [1]\n\n", kind="text/event-stream"),
        lambda body, exchange: exchange.send('data: {"error": {"message": "x"}}\n\n'),
        refusal(500, "upstream took too long", "internal_server_error"),
        stall,
    ],
)
async def test_a_broken_reply_is_retried_in_view_and_not_used(model, fault):
    model.next("other", fault)
    shown = []
    reply, events = await ask(watch=lambda reply: shown.append(reply.text), chunk_timeout=1)
    assert reply.text == shown[-1] == "ready"
    assert sum(isinstance(event, ev.Waiting) for event in events) == 1


async def test_keep_alive_comments_do_not_hide_a_stall(model):
    def comments(body, exchange):
        exchange.begin(kind="text/event-stream")
        for _ in range(100):
            exchange.wfile.write(b": working\n\n")
            exchange.pause(0.1)

    model.next("other", comments)
    _, events = await ask(chunk_timeout=1)
    assert events[0].reason == "it timed out"


async def test_retry_after_is_honoured(model):
    model.next("other", refusal(429, "slow", "rate_limit_exceeded_error", {"Retry-After": "0.3"}))
    _, events = await ask()
    assert events[0] == ev.Waiting("model", "HTTP 429, slow", 0.3)


@pytest.mark.parametrize(
    "answer",
    [
        refusal(402, "pay up", "insufficient_quota_error"),
        refusal(429, "pay up", "insufficient_quota_error"),
        lambda body, exchange: exchange.send(
            'data: {"error": {"code": 402, "message": "pay"}}\n\n'
        ),
    ],
)
async def test_no_credit_is_never_retried(model, answer):
    model.always["*"] = answer
    async with client() as asked:
        for _ in range(2):
            with pytest.raises(ModelError, match="out of credit"):
                await asked.ask(request())
    assert len(model.requests) == 1


async def test_a_refused_key_names_both_ways_on(model):
    model.next("other", refusal(403, "no", "invalid_api_key_error"))
    with pytest.raises(UsageError, match=r"SCOUT_API_KEY.*--no-model"):
        await ask()


async def test_an_error_that_quotes_the_prompt_is_not_read_as_a_bad_key(model):
    error = {"message": "Flagged", "metadata": {"flagged_input": "Why is my API key invalid?"}}
    model.next("other", "ready", lambda body, exchange: exchange.send({"error": error}, 403))
    async with client() as asked:
        await asked.ask(request())
        with pytest.raises(ModelError, match="refused a request: HTTP 403, Flagged"):
            await asked.ask(request())
        assert (await asked.ask(request())).text == "ready"


async def test_an_echoed_key_is_hidden(model):
    model.next("other", refusal(404, "no model for sk-secret-123"))
    with pytest.raises(UsageError) as raised:
        await ask(api_key="sk-secret-123")
    assert "sk-secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("message", "field"),
    [
        ("unknown field stream_options", "stream_options"),
        ("this model does not support thinking", "reasoning_effort"),
        ("temperature must be 1", "temperature"),
        ("use max_completion_tokens instead of max_tokens", "max_tokens"),
    ],
)
async def test_a_refused_field_is_left_out(model, message, field):
    model.next("other", refusal(400, message))
    await ask(request(reasoning="low"))
    assert [field in body for body in model.bodies()] == [True, False]


async def test_json_mode_steps_down(model):
    model.next("other", *[refusal(400, "response_format is not supported")] * 2)
    await ask(request(schema={"type": "object"}))
    modes = [body.get("response_format", {}).get("type") for body in model.bodies()]
    assert modes == ["json_schema", "json_object", None]
    assert '{"type": "object"}' in model.bodies()[-1]["messages"][0]["content"]


async def test_the_plans_cap_on_tokens_is_learned(model):
    await ask(max_tokens=16000, context_tokens=128000)
    assert [body["max_tokens"] for body in model.bodies()] == [16000, 4096]


@pytest.mark.parametrize(
    "message",
    ["exceeds the available context size (8192 tokens)", "exceeds the model context window"],
)
async def test_a_prompt_is_built_anew_for_a_small_window(model, message):
    def window(body, exchange):
        if len(json.dumps(body["messages"])) // 4 + body["max_tokens"] > 8192:
            return refusal(400, message)(body, exchange)
        return "fits"

    model.always["*"] = window
    reply, events = await ask(filling())
    assert reply.text == "fits" and len(notices(events)) == 1


async def test_a_prompt_that_does_not_fit_is_never_cut(model):
    with pytest.raises(TooLong, match="SCOUT_CONTEXT_TOKENS"):
        await ask(request("a note\n" * 2000), context_tokens=4096)
    assert model.requests == []


def counting(count):
    def answer(body, exchange):
        characters = sum(len(message["content"]) for message in body["messages"])
        text = "blind" if count(characters) < characters // 5 else "ready"
        stream({"content": text}, usage={"prompt_tokens": count(characters)})(body, exchange)

    return answer


async def test_silent_truncation_is_noticed_and_mended(model):
    model.always["*"] = counting(lambda characters: min(characters // 4, 4096))
    reply, events = await ask(filling())
    assert reply.text == "ready" and len(model.prompts()[-1]) < 4096 * 3
    assert "OLLAMA_CONTEXT_LENGTH" in notices(events)[0]


@pytest.mark.parametrize(("provider", "probes"), [("sarvam", 0), ("generic", 1)])
async def test_an_honest_count_just_under_a_power_of_two_shrinks_nothing(model, provider, probes):
    model.always["*"] = counting(lambda characters: characters // 5)
    async with client(provider=provider) as asked:
        room = asked.room("judge")
        await asyncio.gather(*(asked.ask(request("word " * 2040)) for _ in range(5)))
    assert asked.room("judge") == room and notices(asked.events) == []
    assert len(model.requests) == 5 + probes


async def test_an_error_sent_with_status_200_is_told(model):
    model.always["*"] = lambda _, exchange: exchange.send({"error": "Unexpected endpoint"})
    with pytest.raises(UsageError, match=r"Unexpected endpoint.*ends in /v1"):
        await ask()
    assert len(model.requests) == 1


@pytest.mark.parametrize("native", [refusal(400, "tools are not supported"), "I would call f."])
async def test_tools_fall_back_to_json_for_the_rest_of_the_mission(model, native):
    model.next("other", native)
    model.always["*"] = {"calls": [{"name": "f", "arguments": {"n": 1}}]}
    async with client() as asked:
        replies = [await act(asked, request(tools=[TOOL])) for _ in range(2)]
    assert [(r.calls[0].name, r.calls[0].arguments) for r in replies] == [("f", '{"n": 1}')] * 2
    assert ["tools" in body for body in model.bodies()] == [True, False, False]
    assert asked.calls_tools == "in JSON" and len(notices(asked.events)) == 1


@pytest.mark.parametrize(
    ("text", "is_a_call"),
    [
        ('{"content": "Done.", "tool_calls": [{"name": "f", "arguments": {"n": 1}}]}', True),
        ("<tool_call>f\n<arg_key>n</arg_key><arg_value>1</arg_value></tool_call>", True),
        ('<function=f>{"n": 1}</function>', True),
        ("f(n=1)", True),
        ("I used f, and found the half (of 2).", False),
    ],
)
async def test_a_call_that_comes_as_text_is_asked_for_again(model, text, is_a_call):
    model.next("other", stream({"tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]}))
    model.next("other", text)
    model.always["*"] = {"calls": [{"name": "f", "arguments": {"n": 1}}]}
    async with client() as asked:
        _, reply = [await act(asked, request(tools=[TOOL])) for _ in range(2)]
    assert [call.arguments for call in reply.calls] == (['{"n": 1}'] if is_a_call else [])
    assert asked.calls_tools == "natively"


async def test_no_other_key_or_header_reaches_a_custom_server(model, monkeypatch):
    for name in (
        "OPENAI_API_KEY",
        "SARVAM_API_KEY",
        "OPENAI_ORG_ID",
        "OPENAI_PROJECT_ID",
        "OPENAI_ADMIN_KEY",
    ):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer private\nX-Team: private")
    await ask(provider="sarvam", api_key="mine")
    headers = model.requests[0].headers
    assert headers["authorization"] == "Bearer mine" and "private" not in str(headers)
