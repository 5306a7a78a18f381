"""JSON, with its numbers as they were written: parsing would turn version 1.10 into 1.1."""

import json
import re
from collections.abc import Iterator

from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import File

TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[{}\[\],:]|[^\s{}\[\],:"]+')
ESCAPE = re.compile(r"(?:\\u(?!00[01]|0022|005[cC])[0-9a-fA-F]{4})+|\\.")
DEEPEST_INDENT = 3  # four spaces would mean code


def read(file: File) -> Document:
    text = ESCAPE.sub(_unescaped, file.text).rstrip()
    if "\n" in text:
        return Document("", f"{text}\n")
    return Document("", "".join(_laid_out(text)) if _is_json(text) else text)


def _unescaped(escape: re.Match[str]) -> str:
    return str(json.loads(f'"{escape[0]}"')) if len(escape[0]) > 2 else escape[0]


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _laid_out(text: str) -> Iterator[str]:
    """One value a line."""
    depth = 0
    for token in TOKEN.findall(text):
        if token in ("}", "]"):
            depth -= 1
        elif token in ("{", "["):
            depth += 1
        line_break = "\n" + " " * min(depth, DEEPEST_INDENT)
        if token in ("}", "]"):
            yield line_break + token
        elif token in ("{", "[", ","):
            yield token + line_break
        else:
            yield ": " if token == ":" else token
