"""A server's error, whatever its shape, and what it means."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

from scout_agent.pacing import LONGEST_WAIT, retry_after
from scout_agent.text.cleaning import clean

BAD_KEY = re.compile(
    r"invalid_api_key|authentication_error|api[ _-]?key.{0,24}(not valid|invalid|expired)"
    r"|(invalid|incorrect|pass a valid) (x-)?api[ _-]?key"
)
NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credit)|credit balance is too low")
BAD_GENERATION = re.compile(r"tool_use_failed|json_validate_failed|output_parse_failed")
STATED_WAIT = re.compile(r"(?:retry|try again) in ((?:\d{1,6}(?:\.\d+)?(?:ms|[hms]))+)")
SECONDS_IN = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}
ECHOES = ("failed_generation", "flagged_input", "input")
LONGEST_BODY = 20_000


class Refusal(Exception):
    def __init__(self, status: int, body: object, headers: Mapping[str, str]) -> None:
        super().__init__(status)
        self.status, self.headers = status, headers
        self.cause = " ".join(clean(_message_in(body)).split())
        self.complaint = str(_without_echoes(body))[:LONGEST_BODY].lower()  # with its codes

    def __str__(self) -> str:
        return f"HTTP {self.status}, {self.cause}"

    @property
    def is_bad_key(self) -> bool:
        return self.status == 401 or bool(BAD_KEY.search(self.complaint))

    @property
    def is_forbidden(self) -> bool:
        """As opposed to a refusal of this one prompt."""
        return self.status == 403 and not re.search("moderat|flagged", self.complaint)

    @property
    def is_no_credit(self) -> bool:
        return self.status == 402 or bool(NO_CREDIT.search(self.complaint))

    @property
    def is_bad_generation(self) -> bool:
        """The server checks what the model wrote, and this once it was malformed."""
        return bool(BAD_GENERATION.search(self.complaint))

    @property
    def is_daily_limit(self) -> bool:
        return self.status == 429 and bool(re.search("per[ -]?day", self.complaint))

    @property
    def is_spent_for_the_day(self) -> bool:
        """Groq's day rolls on, so a short wait helps. Gemini names one although its day is over."""
        if self.status == 429 and re.search(r"perday|limit: 0\b", self.complaint):
            return True
        return self.is_daily_limit and (self.wait or LONGEST_WAIT) >= LONGEST_WAIT

    @property
    def names_a_field(self) -> bool:
        return bool(
            re.search("max_\\w*tokens|temperature|stream_opt|reasoning|think", self.complaint)
        )

    @property
    def is_transient(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def wait(self) -> float | None:
        """The seconds that the server asks for, in a header or in its words."""
        if stated := STATED_WAIT.search(self.complaint):
            parts = re.findall(r"([\d.]+)([a-z]+)", stated[1])
            return retry_after(self.headers) or sum(float(n) * SECONDS_IN[u] for n, u in parts)
        return retry_after(self.headers)

    def stated_limit(self, unit: str) -> int:
        """The "tokens", "output tokens" or "requests" a minute that the server allows, or 0."""
        pattern = rf"{unit}(?: per min\w* \(\w+\):|,) limit:? (\d{{1,9}})"
        stated = re.search(pattern, self.complaint)
        return int(stated[1]) if stated and not self.is_daily_limit else 0


def _without_echoes(body: object) -> object:
    """Some errors quote the prompt or the reply, whose words could read like any other error."""
    if isinstance(body, dict):
        return {key: _without_echoes(value) for key, value in body.items() if key not in ECHOES}
    if isinstance(body, list):
        return [_without_echoes(item) for item in body]
    return body


def _message_in(body: object) -> str:
    """Gemini wraps its error in a list, and OpenRouter has the real one in `metadata.raw`."""
    if isinstance(body, str) and body.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return _message_in(json.loads(body))
    if isinstance(body, list) and body:
        return _message_in(body[0])
    if isinstance(body, dict) and (inner := _inner(body)):
        return _message_in(inner)
    return str(body or "no reason given")


def _inner(error: dict[str, object]) -> object:
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):
        return metadata["raw"]
    return error.get("error") or error.get("message") or error.get("detail")
