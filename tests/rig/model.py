"""A model server that speaks real SSE and refuses what Sarvam refuses.

`python -m tests.rig.model --port N` serves the benchmark's fixed work, instantly.
"""

import argparse
import json
from collections import defaultdict, deque

from tests.rig.analyst import Analyst, Body, as_message, text_of
from tests.rig.server import Server
from tests.rig.work import analyst_for

PLAN_MAX_TOKENS = 4096


def refusal(status, message, code="invalid_request_error", headers=None):
    error = {"error": {"message": message, "code": code, "request_id": "r1"}}
    return lambda body, exchange: exchange.send(error, status, headers=headers)


def stream(*deltas, finish="stop", usage=None, gap=0):
    """A reply of exactly these deltas; with no `finish` the connection just closes."""

    def send(body, exchange):
        exchange.begin(kind="text/event-stream")
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        if finish:
            chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
            chunks += [{"choices": [], "usage": usage}] if usage else []
        for data in [*map(json.dumps, chunks), *["[DONE]"] * bool(finish)]:
            exchange.wfile.write(f"data: {data}\n\n".encode())
            exchange.pause(gap)

    return send


def stall(body, exchange):
    exchange.begin(kind="text/event-stream")
    exchange.pause(600)


def complaint(body):
    """What Sarvam would answer 400 to."""
    if body.get("reasoning_effort") not in (None, "low", "medium", "high"):
        return "body.reasoning_effort: not one of low, medium, high"
    if body.get("max_tokens", 0) > PLAN_MAX_TOKENS:
        return f"max_tokens exceeds your subscription tier (starter): {PLAN_MAX_TOKENS}"
    unanswered = set()
    for n, message in enumerate(body["messages"]):
        role, content = message["role"], message.get("content")
        blank = not isinstance(content, str) or not content.strip()
        if role == "developer" or (blank and not (content is None and "tool_calls" in message)):
            return f"body.messages.{n}.{role}.content"
        if (role == "tool") != bool(unanswered) or (role == "tool" and not body.get("tools")):
            return f"body.messages.{n}: out of turn"
        unanswered = unanswered - {message.get("tool_call_id")}
        unanswered |= {call["id"] for call in message.get("tool_calls", ())}
    return "tool_choice without tools" if "tool_choice" in body and not body.get("tools") else None


class ScriptedModel(Server):
    """The analyst answers, except where a test has scripted a role.

    A scripted reply is what a role's method would return, or a function of (body, exchange) that
    answers by itself or returns such a value.
    """

    def __init__(self, analyst=None, port=0):
        self.analyst, self.always = analyst or Analyst(), {}
        self.first_token, self.gap, self.thoughts = 0, 0, lambda body: "Weighing it up."
        self._next = defaultdict(deque)
        super().__init__(port=port)

    def next(self, role, *replies):
        self._next[role].extend(replies)

    def bodies(self, role=None):
        return [body for body in map(Body, self.requests) if role in (None, body.role)]

    def prompts(self, role=None):
        return [text_of(body) for body in self.bodies(role)]

    def answer(self, seen, exchange):
        body = Body(seen)
        if fault := complaint(body):
            return refusal(400, fault)(body, exchange)
        role = body.role
        reply = (
            self._next[role].popleft()
            if self._next[role]
            else self.always.get(role, self.always.get("*"))
        )
        if callable(reply) and (reply := reply(body, exchange)) is None:
            return None
        message = as_message(self.analyst.reply(body) if reply is None else reply, body)
        finish = "tool_calls" if "tool_calls" in message else "stop"
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": finish}
            return exchange.send(
                {"id": "1", "created": 0, "model": body["model"], "choices": [choice]}
            )
        thought = self.thoughts(body) if body.get("reasoning_effort", "medium") else ""
        usage = {
            "prompt_tokens": len(seen.body) // 4,
            "completion_tokens": len(str(message) + thought) // 4,
        }
        exchange.pause(self.first_token)
        return stream(*deltas(message, thought), finish=finish, usage=usage, gap=self.gap)(
            body, exchange
        )


def deltas(message, thought):
    def pieces(text):
        return [text[n : n + 24] for n in range(0, len(text), 24)]

    yield from ({"reasoning_content": piece} for piece in pieces(thought))
    yield from ({"content": piece} for piece in pieces(message["content"] or ""))
    for index, call in enumerate(message.get("tool_calls", ())):
        yield {
            "tool_calls": [{**call, "index": index, "function": {"name": call["function"]["name"]}}]
        }
        for piece in pieces(call["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}


class FixedWork(ScriptedModel):
    """Each plan begins a new mission; GET /shown tells what that mission has put to the model."""

    def answer(self, seen, exchange):
        if seen.path == "/shown":
            return exchange.send(self.analyst.shown())
        if Body(seen).role == "planner":
            self.analyst = analyst_for("\n".join(m["content"] for m in seen.json["messages"]))
            self.requests.clear()
        return super().answer(seen, exchange)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8805)
    with FixedWork(port=parser.parse_args().port) as server:
        server.closed.wait()
