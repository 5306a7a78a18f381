"""The wire: one streamed request, with every failure as a Refusal or a Transient."""

import asyncio
import json
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from scout_agent.llm.refusal import Refusal
from scout_agent.llm.reply import Json
from scout_agent.pacing import Transient
from scout_agent.settings import Settings

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Receiver = Callable[[object], bool]  # given each chunk; returns whether to go on


class Connection:
    """Slow to make, since it imports the SDK."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._sdk = _client(settings)

    async def close(self) -> None:
        await self._sdk.close()

    async def stream(self, body: Json, role: str, receive: Receiver) -> Mapping[str, str]:
        """Returns the response's headers."""
        import openai

        try:
            async with asyncio.timeout(self.settings.call_timeout):
                return await self._stream(body, role, receive)
        except openai.APIStatusError as error:
            raise Refusal(error.status_code, error.body, error.response.headers) from None
        except (openai.APITimeoutError, TimeoutError):
            raise Transient("it timed out") from None
        except openai.APIConnectionError as error:
            cause = f" ({error.__cause__})" if str(error.__cause__ or "") else ""
            raise Transient(
                self.settings.redact(
                    f"no connection to {self._sdk.base_url.netloc.decode()}{cause}"
                )
            ) from None
        except openai.APIError as error:
            # An error inside a stream that began with 200; some carry a status as their code.
            code = str(error.code)
            raise Refusal(int(code) if code.isdecimal() else 502, error.body, {}) from None
        except (ValueError, RecursionError):
            raise Transient("its reply was garbled") from None

    async def _stream(self, body: Json, role: str, receive: Receiver) -> Mapping[str, str]:
        from openai import AsyncStream

        # Plain dictionaries: the SDK's typed chunks cost more time than all else in a call.
        stream = await self._sdk.post(
            "/chat/completions",
            body=body,
            cast_to=object,
            stream=True,
            stream_cls=AsyncStream[object],
            options={"headers": {"X-Scout-Role": role}},
        )
        loop, patience = asyncio.get_running_loop(), self.settings.chunk_timeout
        # The SDK's own time-out is reset by keep-alive comments; this one only by chunks.
        async with stream, asyncio.timeout(patience) as silence:
            if stream.response.headers.get("content-type", "").startswith("application/json"):
                _raise_if_error(await stream.response.aread())
            async for chunk in stream:
                silence.reschedule(loop.time() + patience)
                if not receive(chunk):
                    break
        return stream.response.headers


def _raise_if_error(body: bytes) -> None:
    """LM Studio, for one, sends its errors with the status 200."""
    said = json.loads(body) if body.lstrip().startswith(b"{") else {}
    if error := said.get("error"):
        code = error.get("code") if isinstance(error, dict) else None
        raise Refusal(code if isinstance(code, int) else 200, said, {})


def _client(settings: Settings) -> "AsyncOpenAI":
    from openai import AsyncOpenAI, omit

    key = settings.model_key.get_secret_value() or "none"
    headers: Json = {}
    if not settings.endpoint.startswith("https://api.openai.com/"):
        # The SDK would send these OPENAI_* variables to any host.
        custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
        names = [line.partition(":")[0].strip() for line in custom]
        names = [name for name in names if name.lower() != "authorization"]
        headers = dict.fromkeys([*names, "OpenAI-Organization", "OpenAI-Project"], omit)
    return AsyncOpenAI(
        api_key=key,
        base_url=settings.endpoint,
        max_retries=0,
        timeout=settings.chunk_timeout,
        default_headers=headers | {"Authorization": f"Bearer {key}"},
    )
