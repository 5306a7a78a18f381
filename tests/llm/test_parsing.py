import json
from contextlib import suppress
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from scout_agent.llm.parsing import Shape, parse, whole_items
from scout_agent.llm.reply import Reply

KEYS = st.sampled_from(
    [
        "choices",
        "delta",
        "content",
        "tool_calls",
        "function",
        "name",
        "index",
        "id",
        "arguments",
        "usage",
        "prompt_tokens",
        "finish_reason",
    ]
)
JUNK = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
)
WORDS = st.text('ab {}[]",:\\\n')


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"a": "x\ny"}\n```',
        'Here it is: {"a": "x\\ny"} Hope that helps {}',
        "{'a': 'x\\ny',}",
        '{"a": "x\\n\\u001by"',
    ],
)
def test_wrapped_and_sloppy_json(text):
    assert parse(text) == {"a": "x\ny"}


@given(st.lists(st.fixed_dictionaries({"q": WORDS}), max_size=4), st.integers(0, 200))
def test_a_cut_reply_gives_exactly_its_whole_items(items, cut):
    text = json.dumps({"steps": items})
    ends = [len(json.dumps({"steps": items[: n + 1]})) - 2 for n in range(len(items))]
    assert list(whole_items(text[:cut])) == [
        item for item, end in zip(items, ends, strict=True) if end <= cut
    ]


@given(WORDS | st.text())
def test_any_text_parses_to_json_or_to_nothing(text):
    assert json.dumps(parse(text), ensure_ascii=False).encode()


@given(st.lists(JUNK | JUNK.map(lambda junk: {"choices": [{"delta": junk}]}), max_size=4))
def test_junk_chunks_raise_only_value_error(chunks):
    reply = Reply()
    with suppress(ValueError):
        for chunk in chunks:
            reply.add(chunk)
    assert isinstance(reply.text, str) and all(call.id for call in reply.calls)


@given(st.lists(st.integers(1, 40), max_size=6))
def test_text_does_not_depend_on_where_chunks_end(cuts):
    whole, reply = '<think>try {"a":1}</think>{"steps":[]}', Reply()
    edges = [0, *sorted(cuts), 99]
    for start, end in pairwise(edges):
        reply.add({"choices": [{"delta": {"content": whole[start:end]}}]})
        assert '{"steps":[]}'.startswith(reply.text)
    assert parse(reply.text) == {"steps": []}


class Outline(Shape):
    title: str = ""
    sections: list[str] = []


@pytest.mark.parametrize(
    "given",
    [
        {"sections": ["A"], "extra": {"sections": ["B"]}},
        {"outline": {"sections": ["A"]}},
        {"thought": "First this.", "result": {"outline": {"sections": ["A"]}}},
        {"sections": {"sections": ["A"]}},
        {"outline": ["A"]},
    ],
)
def test_a_needless_wrapper_is_seen_through(given):
    assert Outline.model_validate(given).sections == ["A"]


@pytest.mark.parametrize("given", [{"error": "No."}, {"outline": {"parts": 2}}, {"a": {}, "b": {}}])
def test_another_object_is_not_taken_for_the_defaults(given):
    with pytest.raises(ValidationError, match="expected the fields title, sections"):
        Outline.model_validate(given)
