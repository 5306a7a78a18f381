"""What one server accepts: begun from its preset, and learned from what it refuses."""

import re

from scout_agent.errors import TooLong
from scout_agent.llm.reply import Json
from scout_agent.llm.request import Request, tokens_in
from scout_agent.settings import Settings

SMALLEST_WINDOW = 2048
TOO_LONG = re.compile(
    r"context[ _](window|size|length)|exceed_context|too many tokens"
    r"|(prompt|input).{0,20}too long"
)
STATED_WINDOW = re.compile(r"(?:n_ctx|context[ _](?:window|size|length))\D{1,16}(\d{4,7})")
OPTIONAL_FIELDS = {
    "stream_options": "stream_options|include_usage",
    "temperature": "temperature",
    "reasoning_effort": "reasoning|think",
}


class Dialect:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.preset = settings, settings.preset
        self.window = settings.context_tokens or self.preset.context
        self.max_tokens = settings.max_tokens
        self.max_tokens_field = self.preset.max_tokens_field
        self.refused: set[str] = set()

    @property
    def reply_room(self) -> int:
        return min(self.max_tokens, self.window // 4)

    def body(self, request: Request) -> Json:
        reasons = self.settings.reasoning == "on" and (
            self.preset.reasons_with_tools or not request.tools
        )
        effort = request.reasoning if reasons else None
        body: Json = {
            "model": self.settings.model_name,
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": 0.2,
            # Reasoning may spend the whole budget, so a larger one is kept for the retry.
            self.max_tokens_field: self.reply_room * 3 // 4 if effort else self.reply_room,
            **({"reasoning_effort": effort} if effort else self.preset.reasoning_off),
        }
        if request.tools:
            body["tools"] = request.tools
        if request.schema and "json_schema" not in self.refused:
            named = {"name": request.role, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif request.schema and "json_object" not in self.refused:
            body["response_format"] = {"type": "json_object"}
        room = self.window - self.reply_room - tokens_in(request.tools)
        body["messages"] = request.prompt(room)
        if (size := tokens_in(body["messages"])) > room:
            raise TooLong(f"A prompt of {size:,} tokens does not fit the model's {room:,}.")
        return {name: value for name, value in body.items() if name not in self.refused}

    def learn(self, body: Json, complaint: str, suspect_tools: bool) -> bool:
        """Adapt to the server's complaint about `body`; False if there is nothing to change."""
        complaint = complaint.lower()
        if TOO_LONG.search(complaint):
            used: int = tokens_in(body["messages"]) + body.get(self.max_tokens_field, 0)
            stated = STATED_WINDOW.search(complaint)
            window = int(stated[1]) if stated and int(stated[1]) < used else used * 3 // 4
            self.window = min(self.window, max(window, SMALLEST_WINDOW))
            return used > SMALLEST_WINDOW
        if "max_completion_tokens" in complaint and "max_tokens" in body:
            self.max_tokens_field = "max_completion_tokens"
            return True
        if re.search("max_tokens|output length|subscription tier", complaint):
            asked = body.get(self.max_tokens_field, 0)
            caps = [int(n) for n in re.findall(r"\b\d{3,6}\b", complaint) if 256 <= int(n) < asked]
            self.max_tokens = min(self.max_tokens, max(caps, default=asked // 2))
            return self.max_tokens >= 256
        refused = self._field_named(body, complaint, suspect_tools)
        self.refused.update(filter(None, [refused]))
        return bool(refused)

    @staticmethod
    def _field_named(body: Json, complaint: str, suspect_tools: bool) -> str | None:
        for name, signs in OPTIONAL_FIELDS.items():
            if name in body and re.search(signs, complaint):
                return name
        if "tools" in body and (suspect_tools or re.search("tool|function", complaint)):
            return "tools"
        if "response_format" in body and re.search("format|json|schema|grammar", complaint):
            return str(body["response_format"]["type"])
        return None

    def was_truncated(self, body: Json, counted: int) -> bool:
        """Some servers drop what does not fit and say nothing; only their token count tells."""
        sent = sum(len(message["content"] or "") for message in body["messages"])
        window = 1 << (counted - 1).bit_length()
        # A count right at a power of two is suspect sooner than one that could be a real count.
        fewest = sent / (4.6 if window - counted < 64 else 7)
        if not SMALLEST_WINDOW / 2 < counted < fewest or tokens_in(body["messages"]) < window:
            return False
        self.window = min(self.window, window)
        return True
