"""A turn with tools: by native function calling, or as JSON in the prompt where that fails.

Calls are never sent back as history, so no provider's signatures or reasoning need to be kept.
"""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from scout_agent.errors import ModelError
from scout_agent.llm.caller import ToolsRefused
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import is_whole, parse, whole_items
from scout_agent.llm.reply import Json, Reply, ToolCall
from scout_agent.llm.request import Request, tokens_in
from scout_agent.llm.watching import Watcher

Choices = dict[str, list[str]]
MOST_CALLS = 8  # in one turn in JSON
IN_PROMPT = """

Call tools by replying with one JSON object and nothing else:
{"calls": [{"name": "TOOL", "arguments": {...}}], "summary": "empty until you are done"}
The tools:
"""


async def act(
    model: Model, request: Request, choices: Choices | None = None, watch: Watcher | None = None
) -> Reply:
    """`choices` names what a list argument may hold; a server with grammars then enforces it."""
    dialect = model.dialect_for(request.role)
    if dialect.calls_tools != "in JSON":
        with suppress(ToolsRefused):
            reply = await model.ask(request, watch)
            if reply.calls:
                dialect.calls_tools = "natively"
                return reply
            if dialect.calls_tools == "natively" and not _spells_out_a_call(reply.text, request):
                return reply
    # Prose from a model that has yet to call anything may mean that the server ignores tools.
    reply = await _act_in_json(model, request, choices or {})
    if reply.calls:
        model.notice(f"The model ({dialect.model}) was asked for its tool calls in JSON.")
        # A hosted model that once answered in prose gets another chance.
        if "tools" in dialect.refused or not dialect.preset.key_variable:
            dialect.calls_tools = dialect.calls_tools or "in JSON"
    return reply


def _spells_out_a_call(text: str, request: Request) -> bool:
    """Now and then a server passes a call on as text: in JSON, in tags or as code."""
    names = "|".join(tool["function"]["name"] for tool in request.tools or ())
    return bool(re.search(rf"\b(?:{names})(?:[\"'(]|\s*[<>{{])", text))


async def _act_in_json(model: Model, request: Request, choices: Choices) -> Reply:
    tools = [tool["function"] for tool in request.tools or ()]
    manual = IN_PROMPT + "\n".join(map(json.dumps, tools))

    def build(room: int) -> list[Json]:
        first, *rest = request.prompt(room - tokens_in(manual))
        return [first | {"content": first["content"] + manual}, *rest]

    schema = _turn_schema(tools, choices)
    answer = await model.ask(replace(request, messages=build, tools=None, schema=schema))
    return _read_turn(answer)


def _read_turn(answer: Reply) -> Reply:
    if answer.is_cut and not is_whole(answer.text):
        return Reply("", _calls(whole_items(answer.text)), answer.finish)
    data = parse(answer.text)
    if isinstance(data, list):
        data = {"calls": data}
    if not isinstance(data, dict) or not isinstance(data.get("calls") or [], list):
        raise ModelError("The model calls no tools, natively or in JSON.")
    # A lone call is often written without the list around it.
    listed = [data] if "name" in data else data.get("calls") or []
    return Reply(str(data.get("summary") or ""), _calls(listed), "stop")


def _turn_schema(tools: list[Json], choices: Choices) -> Json:
    """A weak model takes the shortest way out, and once it is calling it may never stop."""
    options = [
        _object(name={"const": tool["name"]}, arguments=_narrowed(tool["parameters"], choices))
        for tool in tools
    ]
    calls = {"type": "array", "items": {"anyOf": options}, "minItems": 1, "maxItems": MOST_CALLS}
    return _object(calls=calls, summary={"type": "string", "maxLength": 600})


def _calls(listed: Iterable[object]) -> list[ToolCall]:
    calls = []
    for number, call in enumerate(listed):
        if isinstance(call, dict):
            arguments = call.get("arguments") or {}
            text = arguments if isinstance(arguments, str) else _json(arguments)
            calls.append(ToolCall(f"call_{number}", str(call.get("name")), text))
    return calls


def _narrowed(parameters: Json, choices: Choices) -> Json:
    listed = {
        name: {"type": "array", "items": {"enum": choices[name]}, "minItems": 1, "maxItems": 3}
        for name in parameters.get("properties", ())
        if choices.get(name)
    }
    return parameters | {"properties": parameters.get("properties", {}) | listed}


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
