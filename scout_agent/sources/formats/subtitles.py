"""SubRip and WebVTT subtitles as running text, with the time every half minute or so."""

import re
from collections.abc import Iterator
from html import unescape

from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import File

CUE = re.compile(r"^ *(?:(\d{1,3}):)?(\d\d):(\d\d)[.,]\d+ *-->.*\n((?:.*\S.*\n?)*)", re.MULTILINE)
VOICE = re.compile(r"<v(?:\.[\w.]+)? ([^<>]+)>")
STYLING = re.compile(r"</?[a-z\d][^<>]*>|\{\\[^{}]*\}")
USUAL_SECONDS, MOST_SECONDS = 30, 90


def read(file: File) -> Document:
    paragraphs: list[tuple[int, list[str]]] = []
    for second, line in _lines(file.text):
        if not paragraphs or _is_complete(*paragraphs[-1], now=second):
            paragraphs.append((second, []))
        paragraphs[-1][1].append(line)
    parts = (f"[at {_clock(start)}]\n\n{' '.join(lines)}" for start, lines in paragraphs)
    return Document("", "\n\n".join(parts))


def _lines(source: str) -> Iterator[tuple[int, str]]:
    shown: list[str] = []
    for hours, minutes, seconds, cue in CUE.findall(source):
        spoken = unescape(STYLING.sub("", VOICE.sub(r"\1: ", cue)))
        lines = [" ".join(line.split()) for line in spoken.split("\n") if line.strip()]
        # Rolling captions open with the line that the last cue ended on.
        fresh = lines[1:] if lines[:1] == shown[-1:] else lines
        shown = lines
        for line in fresh:
            yield 3600 * int(hours or 0) + 60 * int(minutes) + int(seconds), line


def _is_complete(start: int, lines: list[str], now: int) -> bool:
    ends_sentence = lines[-1].endswith((".", "?", "!", "。", "।"))
    return now - start >= (USUAL_SECONDS if ends_sentence else MOST_SECONDS)


def _clock(second: int) -> str:
    return f"{second // 3600}:{second // 60 % 60:02}:{second % 60:02}"
