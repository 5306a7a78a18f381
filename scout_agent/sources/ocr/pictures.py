"""Read a document's pictures of text, here or by a service, and put their text in its place."""

import asyncio
import os
import re
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from scout_agent.errors import ScoutError, SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Emit
from scout_agent.pacing import cancel, in_thread
from scout_agent.settings import Settings
from scout_agent.sources.formats.document import Document, Photograph, Picture
from scout_agent.sources.formats.marks import page_ranges
from scout_agent.sources.formats.secrets import without_tokens
from scout_agent.sources.ocr import cache
from scout_agent.sources.ocr.cache import Reading
from scout_agent.sources.ocr.languages import install_command, installed_languages, script_of
from scout_agent.sources.workers import Workers
from scout_agent.text.cleaning import clean
from scout_agent.text.outline import from_a_picture, location_at

SECONDS_A_PICTURE = 120
MOST_WORKERS = 8
SENT_PIXELS = 3_000_000
WORDS_OF_A_LOGO = 4
TOO_LATE = "not read in the time that a web page is given"
LOOKS_LIKE_STRUCTURE = re.compile(r"^(?:#+ |(?=\[(?!unclear).*\]$))", re.MULTILINE)


@dataclass(frozen=True)
class RemoteReader:
    name: str
    read: Callable[[bytes, str], Awaitable[str]]  # a JPEG, and its script if known, to Markdown


class Pictures:
    def __init__(self, settings: Settings, emit: Emit) -> None:
        self.remote: RemoteReader | None = None
        self._settings, self._emit = settings, emit
        self._workers = Workers(min(MOST_WORKERS, os.cpu_count() or 1))
        self._under_way: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._done = self._total = 0

    def close(self) -> None:
        self._workers.close()

    @property
    def method(self) -> str:
        """Changes whenever a picture that could not be read may now be."""
        return ", ".join(self._ways()) or "off"

    @property
    def is_paid(self) -> bool:
        return bool(self._ways()) and not self._languages

    async def read(self, document: Document, url: str, seconds: float | None) -> Document:
        """Raises SourceError if the document has no other text and none could be read."""
        if not document.pictures:
            return document
        # Each document waits its own turns, so that a short one is not queued behind a long one.
        turns = asyncio.Semaphore(self._workers.count * (4 if self.is_paid else 1))
        self._total += len(document.pictures)
        tasks = [asyncio.create_task(self._reading(p, url, turns)) for p in document.pictures]
        try:
            done, _ = await asyncio.wait(tasks, timeout=seconds)
        finally:
            self._total -= sum(not task.done() for task in tasks)
            await cancel(*tasks)
        readings = [task.result() if task in done else Reading(fault=TOO_LATE) for task in tasks]
        return await in_thread(_completed, document, readings, url)

    @cached_property
    def _languages(self) -> tuple[str, ...]:
        return installed_languages() if self._settings.ocr in ("auto", "tesseract") else ()

    def _ways(self) -> dict[str, Callable[[Picture], Awaitable[Reading]]]:
        ways: dict[str, Callable[[Picture], Awaitable[Reading]]] = {}
        if self._languages:
            ways[f"tesseract {'+'.join(self._languages)}"] = self._by_tesseract
        if self.remote and self._settings.ocr in ("auto", "model"):
            ways[self.remote.name] = partial(self._by_service, self.remote)
        return ways

    async def _reading(self, picture: Picture, url: str, turns: asyncio.Semaphore) -> Reading:
        reading = Reading(fault=_why_no_way(self._settings.ocr, script_of(picture.broken_text)))
        is_new = False
        async with turns, self._under_way[picture.digest]:
            for method, read in self._ways().items():
                where = (self._settings.cache_dir, url, picture, method)
                if not (known := await in_thread(cache.recall, *where)):
                    is_new = True
                    if not self._done:
                        self._emit(ev.ReadingPictures(0, self._total))
                    try:
                        known = await read(picture)
                    except ScoutError as error:
                        reading = Reading(fault=error.message.rstrip("."))
                        continue
                    await in_thread(cache.keep, *where, known)
                reading = known
                if reading.text or not reading.fault or picture.is_slight:
                    break
        self._done += 1
        if is_new:
            self._emit(ev.ReadingPictures(self._done, self._total))
        return reading

    async def _by_tesseract(self, picture: Picture) -> Reading:
        return await self._workers.run(SECONDS_A_PICTURE, _recognise, picture, self._languages)

    async def _by_service(self, remote: RemoteReader, picture: Picture) -> Reading:
        image = await self._workers.run(SECONDS_A_PICTURE, _as_sent, picture)
        markdown = await remote.read(image, script_of(picture.broken_text))
        return Reading(await self._workers.run(SECONDS_A_PICTURE, _laid_out, markdown), "", image)


def describe(choice: str, has_remote: bool) -> tuple[bool, str]:
    """Whether pictures of text can be read with this SCOUT_OCR, and how or why not."""
    languages = [name for name in installed_languages() if name != "osd"]
    if languages and choice in ("auto", "tesseract"):
        return True, f"Tesseract, in {', '.join(languages)}"
    if has_remote and choice in ("auto", "model"):
        return True, "sent to the model's provider"
    return choice == "off", _why_no_way(choice, "")


def _why_no_way(choice: str, script: str) -> str:
    if choice == "off":
        return "not read, as SCOUT_OCR is off"
    if choice == "model":
        return "not read, as SCOUT_OCR is model and no model is in use"
    return f"not read without Tesseract. To install it: {install_command(script)}"


def _recognise(picture: Picture, languages: tuple[str, ...]) -> Reading:
    from scout_agent.sources.ocr import tesseract

    return tesseract.read(picture, languages)


def _as_sent(picture: Picture) -> bytes:
    from scout_agent.sources.ocr.images import image_of, jpeg

    image = image_of(picture, SENT_PIXELS)
    return jpeg(image, image.size)


def _laid_out(markdown: str) -> str:
    from scout_agent.sources.formats.html.blocks import as_text
    from scout_agent.sources.formats.markdown import markdown_blocks

    return as_text(markdown_blocks(markdown)) if markdown.strip() else ""


def _completed(document: Document, readings: list[Reading], url: str) -> Document:
    pieces, start, failed = [], 0, []
    for picture, reading in zip(document.pictures, readings, strict=True):
        pieces.append(document.text[start : picture.at])
        start = picture.at
        if reading.text and not _is_logo(picture, reading.text):
            # A picture's words must not pass for a slide's heading or the end of the picture.
            text = LOOKS_LIKE_STRUCTURE.sub(" ", clean(reading.text))
            gap = "" if document.text[start - 1 : start] in ("", "\f") else "\n\n"
            pieces.append(f"{gap}{from_a_picture(text)}\n")
        if reading.fault and not picture.is_slight:
            failed.append((picture, reading.fault))
    text = "".join([*pieces, document.text[start:]]).replace("picture]\n\n\n", "picture]\n\n")
    unread = tuple(_unread(document.text, failed))
    if not text.strip():
        raise SourceError("; ".join(unread)) if unread else Photograph()
    was_nearly_whole = document.is_nearly_whole or not document.unread
    whole = replace(
        document,
        text=text.rstrip("\n"),
        unread=(*document.unread, *unread),
        is_nearly_whole=was_nearly_whole and len(failed) <= (text.count("\f") + 1) / 10,
        pictures=(),
    )
    return without_tokens(whole) if url.startswith("file:") else whole


def _is_logo(picture: Picture, text: str) -> bool:
    is_brief = len(text.split()) <= WORDS_OF_A_LOGO and not any(map(str.isdecimal, text))
    return is_brief and (picture.is_slight or not picture.is_page)


def _unread(text: str, failed: list[tuple[Picture, str]]) -> Iterator[str]:
    """Such as "pages 2-4, 9: a picture of text, not read, as SCOUT_OCR is off"."""
    pages: dict[tuple[str, str], list[int]] = defaultdict(list)
    page, start = 1, 0
    for picture, fault in failed:
        cause = (
            f"{'a broken font encoding' if picture.broken_text else 'a picture of text'}, {fault}"
        )
        if "\f" in text:
            page, start = page + text.count("\f", start, picture.at), picture.at
            pages["", cause].append(page)
        else:
            location = location_at(text, picture.at)
            pages[", ".join(filter(None, (location.attachment, location.part))), cause] = []
    for (part, cause), numbers in pages.items():
        yield ": ".join(filter(None, (page_ranges(numbers) if numbers else part, cause)))
