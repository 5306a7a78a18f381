"""A turn with tools: by native function calling, or as JSON in the prompt where that fails."""

import json
from contextlib import suppress
from dataclasses import replace

from scout_agent.errors import ModelError
from scout_agent.llm.client import Model, ToolsRefused, Watcher
from scout_agent.llm.parsing import parse, whole_items
from scout_agent.llm.reply import Json, Reply, ToolCall
from scout_agent.llm.request import Request, tokens_in

Choices = dict[str, list[str]]
IN_PROMPT = """

Call tools by replying with one JSON object and nothing else:
{"calls": [{"name": "TOOL", "arguments": {...}}], "summary": "empty until you are done"}
The tools:
"""


async def act(
    model: Model, request: Request, choices: Choices | None = None, watch: Watcher | None = None
) -> Reply:
    """`choices` names what a list argument may hold; a server with grammars then enforces it."""
    if model.calls_tools != "in JSON" and "tools" not in model.dialect.refused:
        with suppress(ToolsRefused):
            reply = await model.ask(request, watch)
            model.calls_tools = "natively" if reply.calls else model.calls_tools
            if model.calls_tools == "natively":
                return reply
    # Prose from a model that has yet to call anything may mean that the server ignores tools.
    reply = await _act_in_json(model, request, choices or {})
    model.calls_tools = model.calls_tools or ("in JSON" if reply.calls else None)
    return reply


async def _act_in_json(model: Model, request: Request, choices: Choices) -> Reply:
    tools = [tool["function"] for tool in request.tools or ()]
    manual = IN_PROMPT + "\n".join(map(json.dumps, tools))

    def build(room: int) -> list[Json]:
        messages = _as_plain_turns(request.prompt(room - 2 * tokens_in(manual)))
        messages[0]["content"] += manual
        return messages

    messages = build(model.room(request.role))
    call = [
        _object(name={"const": t["name"]}, arguments=_narrowed(t["parameters"], choices))
        for t in tools
    ]
    # A weak model takes the shortest way out, so its first turn must hold a call.
    some: Json = {
        "type": "array",
        "items": {"anyOf": call},
        "minItems": int(len(messages) == 2),
        "maxItems": 8,
    }
    schema = _object(calls=some, summary={"type": "string", "maxLength": 600})
    answer = await model.ask(replace(request, messages=build, tools=None, schema=schema))
    data = {"calls": list(whole_items(answer.text))} if answer.is_cut else parse(answer.text)
    if not isinstance(data, dict) or not isinstance(listed := data.get("calls") or [], list):
        raise ModelError("The model calls no tools, natively or in JSON.")
    calls = [
        ToolCall(f"call_{n}", str(call.get("name")), _json(call.get("arguments") or {}))
        for n, call in enumerate(listed)
        if isinstance(call, dict)
    ]
    return Reply(str(data.get("summary") or ""), calls, answer.finish)


def _narrowed(parameters: Json, choices: Choices) -> Json:
    listed = {
        name: {"type": "array", "items": {"enum": choices[name]}, "minItems": 1, "maxItems": 3}
        for name in parameters.get("properties", ())
        if choices.get(name)
    }
    return parameters | {"properties": parameters.get("properties", {}) | listed}


def _as_plain_turns(messages: list[Json]) -> list[Json]:
    """Without `tools` in the request, tool messages in the history are refused."""
    turns: list[Json] = []
    for message in messages:
        role, text = message["role"].replace("tool", "user"), message["content"] or ""
        if role == "assistant":
            functions = [call["function"] for call in message.get("tool_calls", ())]
            calls = [{"name": f["name"], "arguments": parse(f["arguments"])} for f in functions]
            text = _json({"calls": calls, "summary": text})
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += f"\n\n{text}"
        else:
            turns.append({"role": role, "content": text})
    return turns


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
