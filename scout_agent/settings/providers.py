"""What each provider's server takes, so that the first request to it is right."""

from dataclasses import dataclass
from typing import Any

Fields = dict[str, Any]
EFFORT_NONE: Fields = {"reasoning_effort": "none"}
EFFORT_NULL: Fields = {"reasoning_effort": None}


@dataclass(frozen=True)
class Provider:
    """How one OpenAI-compatible service differs from the rest."""

    title: str
    base_url: str = ""
    model: str = ""
    key_variable: str = ""  # only a hosted service has one
    context: int = 128_000
    max_tokens_field: str = "max_tokens"
    takes_temperature: bool = True
    json_modes: tuple[str, ...] = ("json_schema", "json_object")  # the best first
    strict_schemas: bool = False
    takes_pictures: bool = False

    efforts: tuple[str, ...] = ("low", "medium")  # what `reasoning_effort` may be, the least first
    reasoning_off: tuple[Fields, ...] = (EFFORT_NONE,)  # the ways to stop thinking, tried in turn
    least_thinking: tuple[Fields, ...] = ({"reasoning_effort": "low"},)  # where none of them works
    reasons_with_tools: bool = True
    thinking_room: int = 12_000  # tokens on top of the reply's, where thinking cannot be stopped

    rpm: int = 0
    tpm: int = 0  # of the smallest plan; the server's headers tell of a larger one
    prices: tuple[float, float, float] = (0, 0, 0)  # input, cached, output; per million tokens
    currency: str = ""


PROVIDERS = {
    "sarvam": Provider(
        "Sarvam",
        "https://api.sarvam.ai/v1",
        "sarvam-105b",
        "SARVAM_API_KEY",
        reasoning_off=(EFFORT_NULL,),
        rpm=40,
        prices=(15, 5, 60),
        currency="₹",
    ),
    "openai": Provider(
        "OpenAI",
        "https://api.openai.com/v1",
        "gpt-5.4-mini",
        "OPENAI_API_KEY",
        takes_pictures=True,
        max_tokens_field="max_completion_tokens",
        takes_temperature=False,
        reasons_with_tools=False,
    ),
    "anthropic": Provider(
        "Anthropic",
        "https://api.anthropic.com/v1",
        "claude-sonnet-5-5",
        "ANTHROPIC_API_KEY",
        takes_pictures=True,
        takes_temperature=False,
        json_modes=("json_schema",),
        strict_schemas=True,
        efforts=(),
        reasoning_off=(),
        # Sonnet's way, then Haiku's. Whether one is obeyed cannot be seen, so the room stays.
        least_thinking=(
            {"thinking": {"type": "between_tools"}},
            {"thinking": {"type": "disabled"}},
        ),
    ),
    "gemini": Provider(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "gemini-3.8-flash",
        "GEMINI_API_KEY",
        takes_pictures=True,
        takes_temperature=False,
        efforts=("low",),
        reasoning_off=(),
    ),
    "deepseek": Provider(
        "DeepSeek",
        "https://api.deepseek.com",
        "deepseek-flash",
        "DEEPSEEK_API_KEY",
        takes_pictures=True,
        json_modes=("json_object",),
        efforts=("low",),
        reasoning_off=({"thinking": {"type": "disabled"}},),
    ),
    "groq": Provider(
        "Groq",
        "https://api.groq.com/openai/v1",
        "openai/gpt-oss-120b",
        "GROQ_API_KEY",
        json_modes=(),  # they do not stream
        efforts=("low",),
        reasoning_off=(),
        thinking_room=500,  # room that is asked for counts against the minute's tokens
        tpm=8000,
    ),
    "openrouter": Provider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "openrouter/auto",
        "OPENROUTER_API_KEY",
        takes_temperature=False,
    ),
    "ollama": Provider("Ollama", "http://localhost:11434/v1", context=32_000),
    "generic": Provider(
        "Any OpenAI-compatible server",
        context=32_000,
        # Nothing is sent until the model is seen to think unasked. Then come the conventions of
        # OpenAI, of llama.cpp and vLLM, and of Sarvam.
        reasoning_off=(
            {},
            EFFORT_NONE,
            {"chat_template_kwargs": {"enable_thinking": False}},
            EFFORT_NULL,
        ),
    ),
}
