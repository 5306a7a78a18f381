import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scout_agent.errors import TooLong
from scout_agent.llm.acting import act
from scout_agent.llm.continuation import GO_ON, joined, request_for_rest
from scout_agent.llm.parsing import Shape
from tests.llm.asking import TOOL, ask, client, notices, request
from tests.rig.model import refusal, stream
from tests.rig.providers import StandIn

PROSE = " ".join(f"Turbine {n} gave {n * 37} kilowatts in its first year." for n in range(60))
SPARSE = "\n".join(f"| Model {n} " + "| not found in the sources " * 10 + "|" for n in range(10))


class Items(Shape):
    items: list[dict] = []


def asked_to_repeat(messages):
    return messages[-1]["content"].removeprefix(GO_ON)


@pytest.mark.parametrize("repeats", [True, False])
async def test_cut_text_is_continued_and_only_ever_grows(repeats):
    def respond(seen):
        messages = seen.json["messages"]
        if len(messages) == 2:
            return {"content": PROSE}
        rest = PROSE.removeprefix(messages[2]["content"])
        return {"content": asked_to_repeat(messages) + rest if repeats else rest}

    shown = []
    with StandIn(respond) as server:
        server.gap = 0.01
        watch = lambda reply: shown.append(reply.text)  # noqa: E731
        reply, _ = await ask(watch=watch, **server.settings, max_tokens=350)
    assert reply.text == shown[-1] == PROSE and not reply.is_cut and len(server.requests) == 3
    assert all(later.startswith(earlier) for earlier, later in pairwise(shown))


@given(st.sampled_from([PROSE, SPARSE, "潮汐发电站。" + PROSE]), st.integers(1, 2600), st.data())
def test_no_word_is_doubled_or_lost_at_the_seam(text, cut, data):
    written = text[:cut]
    repeated = asked_to_repeat(request_for_rest(request(), written).prompt(9999))
    rest = data.draw(st.sampled_from([repeated + text[cut:], f"…{repeated}{text[cut:]}", text]))
    assert joined(written, rest) == text
    assert text.startswith(joined(written, rest[: data.draw(st.integers(0, 900))], finished=False))


@pytest.mark.parametrize(
    ("written", "rest", "whole"),
    [
        ("It is in the bay and", " the firth.", "It is in the bay and the firth."),
        ("It is in the bay and", "the firth.", "It is in the bay and the firth."),
        ("It uses Postgre", "SQL.", "It uses PostgreSQL."),
        ("It uses Postgre", "PostgreSQL.", "It uses PostgreSQL."),
        ("It is cheap.", "It is new.", "It is cheap. It is new."),
        ("It costs 3.", "5 million.", "It costs 3.5 million."),
        ("It opened in 20", "2020 at last.", "It opened in 2020 at last."),
        ("Of 5 sites one gave 2", "5 MW.", "Of 5 sites one gave 25 MW."),
    ],
)
def test_a_model_that_goes_straight_on(written, rest, whole):
    assert joined(written, rest) == whole


async def test_a_text_that_never_ends_is_marked_cut():
    with StandIn(lambda seen: {"content": PROSE}) as server:
        reply, _ = await ask(**server.settings, max_tokens=256)
    assert reply.is_cut and PROSE.startswith(reply.text) and len(server.requests) == 2


async def test_a_failed_continuation_keeps_the_text_and_says_why(model):
    model.next("other", stream({"content": "Half"}, finish="length"), refusal(402, "pay up"))
    reply, events = await ask()
    assert reply.text == "Half" and reply.is_cut and "out of credit" in notices(events)[0]


@pytest.mark.parametrize(
    "ending", [{"finish": "content_filter"}, {"usage": {"completion_tokens": 256}}]
)
async def test_other_ways_of_being_cut_are_not_taken_as_whole(model, ending):
    model.always["*"] = stream({"content": '{"items": [{"a": "' + "x " * 300}, **ending)
    async with client(max_tokens=256) as asked:
        with pytest.raises(TooLong):
            await asked.ask_for(Items, request())


async def test_a_loop_is_stopped_and_kept_once(model):
    turn = "Round and round it goes. "
    model.next("other", stream({"content": "Start.\n"}, *[{"content": turn * 9}] * 400, gap=0.01))
    reply, _ = await ask()
    assert reply.is_cut and reply.text == f"Start.\n{turn}" and len(model.requests) == 1


async def test_a_sparse_table_is_no_loop(model):
    model.next("other", SPARSE)
    reply, _ = await ask()
    assert reply.text == SPARSE and not reply.is_cut


@pytest.mark.parametrize("natively", [True, False])
async def test_only_the_whole_calls_of_a_cut_reply_count(natively):
    calls = [{"name": "f", "arguments": {"note": f"{n} " + "word " * 70}} for n in range(5)]

    def respond(seen):
        if "tools" not in seen.json:
            return {"content": json.dumps({"calls": calls})}
        functions = [call | {"arguments": json.dumps(call["arguments"])} for call in calls]
        return (
            {"tool_calls": [{"function": f} for f in functions]} if natively else {"content": "?"}
        )

    with StandIn(respond) as server:
        async with client(**server.settings, max_tokens=256) as model:
            reply = await act(model, request(tools=[TOOL]))
    whole = [json.loads(call.arguments) for call in reply.whole_calls]
    assert reply.is_cut and whole == [call["arguments"] for call in calls[:2]]


async def test_a_bare_list_is_read_whole(model):
    model.next("other", 'Here: [{"a": 1}, {"a": 2}]')
    async with client() as asked:
        assert (await asked.ask_for(Items, request())).items == [{"a": 1}, {"a": 2}]
