"""Small tasks that use a model as a mission does. Each says how it went, or raises ModelError."""

import json
from time import monotonic

from scout_agent.errors import ModelError
from scout_agent.llm.acting import act
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape, schema_of
from scout_agent.llm.reply import Json, Reply
from scout_agent.llm.request import Request

PLANNING = (
    "List three short research questions that would show whether a small town should build a"
    " tidal barrage or a wind farm."
)
HEIGHT = "The lighthouse is 47 metres high."


class Query(Shape):
    query: str


class Height(Shape):
    metres: float


LOOK_UP: Json = {
    "type": "function",
    "function": {"name": "look_up", "description": "Find a fact.", "parameters": schema_of(Query)},
}


async def reply(model: Model, role: str) -> str:
    """Only a completion tests a key: some servers list their models to anyone."""
    settings = model.settings
    try:
        await model.ask(Request(role, _prompt("Reply with: ready")))
    except ModelError as error:
        hint = "Check that the server runs at that address (SCOUT_BASE_URL), and the account."
        raise ModelError(error.message, error.hint or hint) from None
    return settings.redact(f"{settings.model_for(role)} answers at {settings.endpoint}")


async def thinking(model: Model, role: str) -> str:
    start, first_word = monotonic(), 0.0
    attempts: dict[int, Reply] = {}

    def watch(so_far: Reply) -> None:
        nonlocal first_word
        attempts[id(so_far)] = so_far
        if not so_far.is_empty:
            first_word = first_word or monotonic()

    await model.ask(Request(role, _prompt(PLANNING), "medium"), watch)
    longest = max(attempts.values(), key=_thought)
    wait = f"the answer began after {first_word - start:.1f} s"
    if not _thought(longest):
        return f"none seen while planning; {wait}"
    if not longest.finish:
        return f"stopped after {_thought(longest):,} tokens while planning; {wait}"
    return f"about {_thought(longest):,} tokens while planning; {wait}"


async def tool_call(model: Model, role: str) -> str:
    messages = _prompt("How high is the lighthouse at Maren Sound? Use look_up.")
    turn = await act(model, Request(role, messages, "low", tools=[LOOK_UP]))
    name = model.settings.model_for(role)
    if not any(call.name == "look_up" for call in turn.whole_calls):
        raise ModelError(f"{name} did not call the tool it was given.", "Choose another model.")
    how = model.dialect_for(role).calls_tools or "in JSON"
    return f"{name} called a tool {how}"


async def json_reply(model: Model, role: str) -> str:
    example = json.dumps({"metres": 0})
    await model.ask_for(Height, Request(role, _prompt(f"{HEIGHT} Give its height as {example}.")))
    return f"{model.settings.model_for(role)} replied in the shape asked for"


def _thought(reply: Reply) -> int:
    return reply.thinking_tokens or reply.unseen_tokens


def _prompt(task: str) -> list[Json]:
    return [{"role": "system", "content": "Be brief."}, {"role": "user", "content": task}]
