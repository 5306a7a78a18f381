"""Sarvam's OCR, for its models take no pictures."""

import asyncio
from functools import partial
from typing import Any
from urllib.parse import quote, urljoin

from scout_agent.errors import ModelError
from scout_agent.llm.client import Model
from scout_agent.pacing import RateLimit, Service, Transient, retry_after
from scout_agent.sources.api import field, items, text
from scout_agent.sources.network import trusted_certificates

NAME = "Sarvam's OCR"
PRICE, JOBS_A_MINUTE = 0.5, 10  # rupees a page
FIRST_WAIT, LONGEST_JOB = 0.5, 180  # seconds
ENDS = ("completed", "partially_completed", "failed", "rejected")


class SarvamOcr:
    def __init__(self, model: Model) -> None:
        self._model = model
        # On the model's own host, so that its key goes nowhere else.
        self._jobs = urljoin(model.settings.endpoint, "/doc-ai/v1/job")
        self._starts = RateLimit(NAME, "pages", JOBS_A_MINUTE, model.emit)
        self._service = Service(NAME, model.emit, at_once=JOBS_A_MINUTE)

    async def read(self, jpeg: bytes, script: str) -> str:
        await self._starts.take()
        # With no language it expects an Indian one, so English is named only if it is certain.
        form = {"language": "en-IN"} if script == "Latin" else {}
        with self._model.charging("ocr", PRICE):
            upload = {"file": ("page.jpg", jpeg, "image/jpeg")}
            started = await self._call("POST", "digitise", files=upload, data=form)
        job = quote(text(started, "job_id"), safe="")
        try:
            status = await asyncio.wait_for(self._end_of(job), LONGEST_JOB)
        except TimeoutError:
            raise ModelError(f"{NAME} did not finish in {LONGEST_JOB} s.") from None
        if status != "completed":
            raise ModelError(f"{NAME} ended its job as {status.replace('_', ' ')}.")
        results = await self._call("GET", f"{job}/results", params={"format": "md"})
        pages = (page for one in items(results, "documents") for page in items(one, "pages"))
        return "\n\n".join(text(page, "content") for page in pages)

    async def _end_of(self, job: str) -> str:
        wait = FIRST_WAIT
        while (status := field(await self._call("GET", f"{job}/status"), "status")) not in ENDS:
            await asyncio.sleep(wait)
            wait *= 1.5
        return str(status)

    async def _call(self, method: str, path: str, **request: Any) -> object:
        try:
            return await self._service.call(partial(self._try, method, path, request))
        except Transient as failure:
            raise ModelError(f"{NAME} failed: {failure.reason}.") from None

    async def _try(self, method: str, path: str, request: dict[str, Any]) -> object:
        import httpx

        key = {"api-subscription-key": self._model.settings.model_key.get_secret_value()}
        try:
            async with httpx.AsyncClient(verify=trusted_certificates(), timeout=60) as http:
                reply = await http.request(method, f"{self._jobs}/{path}", headers=key, **request)
            if reply.status_code in (409, 429) or reply.is_server_error:
                raise Transient(f"HTTP {reply.status_code}", retry_after(reply.headers))
            if not reply.is_success:
                raise ModelError(f"{NAME} refused it: HTTP {reply.status_code}.")
            return reply.json()
        except httpx.HTTPError:
            raise Transient("no connection") from None
        except ValueError:
            raise ModelError(f"{NAME} failed: its reply was not JSON.") from None
