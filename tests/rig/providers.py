"""Stand-ins for model services, each with the habits that its docs and its users report.

They differ in what they refuse, how they think and how they word an error. What they say comes
from `respond`, a function from a request to an assistant message.
"""

import json
import threading
from time import monotonic
from urllib.request import Request, urlopen

from tests.rig.server import Server

KEY = "sk-stand-in"
EFFORT = "reasoning_effort"


class Refused(Exception):
    def __init__(self, status, message, code="invalid_request_error", headers=None):
        self.status, self.message, self.code, self.headers = status, message, code, headers


def example_of(schema):
    if schema["type"] == "object":
        return {name: example_of(field) for name, field in schema.get("properties", {}).items()}
    return {"number": 47, "integer": 47, "array": [], "boolean": True}.get(schema["type"], "light")


def obliging(seen):
    """Calls the first tool once, fills in a schema, or says "ready"."""
    body = seen.json
    if body.get("tools") and body["messages"][-1]["role"] != "tool":
        tool = body["tools"][0]["function"]
        function = {"name": tool["name"], "arguments": json.dumps(example_of(tool["parameters"]))}
        return {"tool_calls": [{"id": "call-1", "type": "function", "function": function}]}
    if named := body.get("response_format", {}).get("json_schema"):
        return {"content": json.dumps(example_of(named["schema"]))}
    if in_prompt := text_of(body["messages"][0]).partition("Its schema:")[2]:
        return {"content": json.dumps(example_of(json.loads(in_prompt)))}
    return {"content": "ready"}


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def relay(url):
    """Says what the server at `url` says, so that a whole mission can pass through a stand-in."""

    def respond(seen):
        body = {k: v for k, v in seen.json.items() if k in ("model", "tools", "response_format")}
        body["messages"] = [{"content": None} | message for message in seen.json["messages"]]
        headers = {"X-Scout-Role": seen.headers["x-scout-role"]}
        with urlopen(Request(f"{url}/chat/completions", json.dumps(body).encode(), headers)) as r:
            return json.load(r)["choices"][0]["message"]

    return respond


def nodes(value):
    yield value
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from nodes(child)


def budget(body):
    return body.get("max_tokens") or body.get("max_completion_tokens") or 2048


def pieces(text, size=80):
    return [text[n : n + size] for n in range(0, len(text), size)]


class StandIn(Server):
    """A token is four characters. Thinking comes out of the reply's budget, and cuts the reply.

    `thinking` is how many tokens the model thinks when it does: a number, or one for each role.
    """

    provider = "generic"
    thinking_field = "reasoning_content"  # None if the thinking is not shown
    bad_key = (401, "Incorrect API key provided", "invalid_api_key")

    def __init__(self, respond=obliging, thinking=20):
        self.respond, self.thinking = respond, thinking
        self.refused, self.faults, self.headers, self.models = [], [], {}, ["small", "large"]
        self.gap, self.lock = 0, threading.Lock()
        super().__init__()

    @property
    def settings(self):
        return {"provider": self.provider, "base_url": self.url, "api_key": KEY}

    def bodies(self, role=None):
        posted = [seen for seen in self.requests if seen.body]
        return [seen.json for seen in posted if role in (None, seen.headers["x-scout-role"])]

    def check(self, body):
        """Raises Refused for what the service would not take."""

    def thinks(self, body):
        return body.get(EFFORT) not in (None, "none")

    def error(self, refused):
        return {"error": {"message": refused.message, "code": refused.code}}

    def answer(self, seen, exchange):
        try:
            if self.bad_key and seen.headers.get("authorization") != f"Bearer {KEY}":
                raise Refused(*self.bad_key)
            if seen.path.endswith("/models"):
                return exchange.send({"data": [{"id": name} for name in self.models] or None})
            with self.lock:
                if self.faults:
                    raise self.faults.pop(0)
                self.check(seen.json)
        except Refused as refused:
            self.refused.append(refused.message)
            error = json.dumps(self.error(refused))
            return exchange.send(error, refused.status, "application/json", refused.headers)
        exchange.begin(kind="text/event-stream", headers=self.headers)
        for chunk in self.chunks(seen):
            exchange.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
            exchange.pause(self.gap)
        return exchange.wfile.write(b"data: [DONE]\n\n")

    def chunks(self, seen):
        body, message, wanted = seen.json, self.respond(seen), self.thinking
        if isinstance(wanted, dict):
            wanted = wanted[seen.headers["x-scout-role"]]
        thought = min(wanted, budget(body)) if self.thinks(body) else 0
        deltas, spent, finish = self.thinking_deltas("hmm " * thought), thought, "stop"
        for size, delta in self.reply_deltas(message):
            if spent + size / 4 > budget(body):
                spent, finish = budget(body), "length"
                break
            spent += size / 4
            deltas.append(delta)
        yield from ({"choices": [{"index": 0, "delta": delta}]} for delta in deltas)
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}
        yield {"choices": [], "usage": self.usage(len(seen.body) // 4, int(spent), thought)}

    def thinking_deltas(self, thought):
        return [{self.thinking_field: piece} for piece in pieces(thought) if self.thinking_field]

    def reply_deltas(self, message):
        for piece in pieces(message.get("content") or ""):
            yield len(piece), {"content": piece}
        for index, call in enumerate(message.get("tool_calls", ())):
            head = call | {"index": index, "function": {"name": call["function"]["name"]}}
            yield 0, {"tool_calls": [head]}
            for piece in pieces(call["function"]["arguments"]):
                part = {"index": index, "function": {"arguments": piece}}
                yield len(piece), {"tool_calls": [part]}

    def usage(self, prompt, output, thought):
        return {"prompt_tokens": prompt, "completion_tokens": output}


class Sarvam(StandIn):
    """Thinks unless the effort is null. Its starter plan caps a reply at 4,096 tokens."""

    provider = "sarvam"
    bad_key = (403, "Invalid or missing credentials", "invalid_api_key_error")

    def check(self, body):
        if body.get(EFFORT) not in (None, "low", "medium", "high"):
            raise Refused(400, "body.reasoning_effort: not one of low, medium, high")
        if budget(body) > 4096:
            raise Refused(400, "max_tokens exceeds your subscription tier (starter): 4096")

    def thinks(self, body):
        return body.get(EFFORT, "medium") is not None


class OpenAI(StandIn):
    """A newer model: it thinks unseen, and takes tools only with the effort "none"."""

    provider, thinking_field = "openai", None

    def check(self, body):
        if "max_tokens" in body:
            raise Refused(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if "temperature" in body:
            raise Refused(400, "'temperature' does not support 0.2 with this model.")
        self.check_effort(body)

    def check_effort(self, body):
        if "tools" in body and self.thinks(body):
            raise Refused(400, "Function tools with reasoning_effort are not supported here.")

    def thinks(self, body):
        return body.get(EFFORT) != "none"

    def usage(self, prompt, output, thought):
        details = {"completion_tokens_details": {"reasoning_tokens": thought}}
        return super().usage(prompt, output, thought) | details


class OpenAIWithoutNone(OpenAI):
    def check_effort(self, body):
        if body.get(EFFORT, "low") not in ("low", "medium", "high"):
            raise Refused(400, f"'reasoning_effort' does not support {body[EFFORT]!r}.")


class Anthropic(StandIn):
    """Thinks unseen and uncounted, and takes strict schemas only."""

    least_thinking = "between_tools"  # it differs from model to model
    provider, thinking_field = "anthropic", None
    bad_key = (401, "invalid x-api-key", "authentication_error")

    def check(self, body):
        if "temperature" in body:
            raise Refused(400, "`temperature` is deprecated for this model.")
        if "thinking" in body and body["thinking"]["type"] != self.least_thinking:
            raise Refused(400, f"thinking.type: {body['thinking']['type']} is not for this model")
        if "response_format" not in body:
            return
        named = body["response_format"].get("json_schema", {})
        if not named.get("strict"):
            raise Refused(400, "response_format: must be a strict json_schema")
        for node in (node for node in nodes(named["schema"]) if isinstance(node, dict)):
            is_closed = node.get("additionalProperties") is False
            is_full = set(node.get("required", ())) == set(node.get("properties", ()))
            if node.get("type") == "object" and not (is_closed and is_full):
                raise Refused(400, "response_format: an object is open or has optional fields")
            if node.keys() & {"minimum", "maximum", "maxItems"}:
                raise Refused(400, "response_format: bounds are not supported")

    def thinks(self, body):
        return "thinking" not in body


class Gemini(StandIn):
    """Always thinks, and refuses nulls and unknown fields."""

    provider, thinking_field = "gemini", None
    bad_key = (400, "API key not valid. Please pass a valid API key.", "INVALID_ARGUMENT")
    FIELDS = {"model", "messages", "stream", "stream_options", "max_tokens", "temperature"}
    SIGNED = {"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}}

    def check(self, body):
        if unknown := body.keys() - self.FIELDS - {"tools", "response_format", EFFORT}:
            raise Refused(400, f"Invalid JSON payload. Unknown name {unknown.pop()!r}.")
        if None in nodes(body):
            raise Refused(400, "Value is not a string: null")
        if body.get(EFFORT) == "none":
            raise Refused(400, "Thinking cannot be disabled for this model.")

    def thinks(self, body):
        return True

    def error(self, refused):
        error = {"code": refused.status, "message": refused.message, "status": refused.code}
        return [{"error": error}]

    def reply_deltas(self, message):
        yield from super().reply_deltas({"content": message.get("content")})
        for number, call in enumerate(message.get("tool_calls", ())):
            signature = {} if number else self.SIGNED
            yield len(call["function"]["arguments"]), {"tool_calls": [call | signature]}

    def usage(self, prompt, output, thought):
        return super().usage(prompt, output - thought, 0) | {"total_tokens": prompt + output}


class DeepSeek(StandIn):
    """Thinks unless told not to in its own way."""

    provider = "deepseek"
    bad_key = (401, "Authentication Fails, Your api key is invalid", "invalid_request_error")

    def check(self, body):
        mode = body.get("response_format", {}).get("type")
        if mode == "json_schema":
            raise Refused(400, "This response_format type is unavailable now")
        if mode == "json_object" and "json" not in str(body["messages"]).lower():
            raise Refused(400, "Prompt must contain the word 'json' to use json_object")

    def thinks(self, body):
        return body.get("thinking") != {"type": "disabled"}


class OpenRouterClaude(StandIn):
    """Streams signed reasoning in pieces, and hides an upstream error in its metadata."""

    provider = "openrouter"
    bad_key = (401, "User not found.", 401)

    def error(self, refused):
        if refused.status == 401:
            return super().error(refused)
        raw = json.dumps({"type": "error", "error": {"message": refused.message}})
        error = {"message": "Provider returned error", "code": refused.status}
        return {"error": error | {"metadata": {"raw": raw, "provider_name": "Anthropic"}}}

    def thinking_deltas(self, thought):
        block = {"type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1"}
        deltas = [
            {"reasoning": piece, "reasoning_details": [block | {"text": piece, "signature": None}]}
            for piece in pieces(thought, 16)
        ]
        if thought:
            deltas.append({"reasoning_details": [block | {"signature": f"signed {len(thought)}"}]})
        return deltas


class Groq(StandIn):
    """Counts a prompt and all the room asked for against its tokens a `minute`."""

    provider, thinking_field = "groq", "reasoning"

    def __init__(self, respond=obliging, thinking=20, tpm=8000, minute=60):
        super().__init__(respond, thinking)
        self.tpm, self.minute, self.used = tpm, minute, []
        self.headers = {"x-ratelimit-limit-tokens": str(tpm)}

    def check(self, body):
        if any("reasoning_content" in message for message in body["messages"]):
            raise Refused(400, "property 'reasoning_content' is unsupported")
        if "response_format" in body:
            raise Refused(400, "response_format does not support streaming")
        asked = len(json.dumps([body["messages"], body.get("tools")])) // 4 + budget(body)
        limit = f"on tokens per minute (TPM): Limit {self.tpm}, Requested {asked}"
        if asked > self.tpm:
            raise Refused(413, f"Request too large {limit}", "rate_limit_exceeded")
        if asked + sum(n for at, n in self.used if at > monotonic() - self.minute) > self.tpm:
            message = f"Rate limit reached {limit}. Please try again in {self.minute}s."
            raise Refused(429, message, "rate_limit_exceeded")
        self.used.append((monotonic(), asked))

    def thinks(self, body):
        return True


class AlwaysThinks(StandIn):
    """A server of one's own, with no key, whose model thinks whatever it is sent."""

    bad_key = None

    def thinks(self, body):
        return True


HOSTED = [Sarvam, OpenAI, Anthropic, Gemini, DeepSeek, Groq, OpenRouterClaude]
