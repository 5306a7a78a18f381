"""The text that a page carries as data, for its scripts and for search engines."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape, unescape
from itertools import islice
from typing import Any

from scout_agent.sources.formats.html.blocks import as_text, fragment_blocks
from scout_agent.sources.formats.html.tree import Element

ASSIGNMENT = re.compile(r"""[\w\]]\s*=\s*(JSON\.parse\(\s*)?(?=\{\s*"|"\{)""")
MOST_ASSIGNMENTS = 20
CONTENT_KEY = re.compile(
    r"body|content|text|description|html|markdown|paragraph|answer|article|transcript|abstract|^value$|^children$"
    r"|rendered",
    re.IGNORECASE,
)
FURNITURE_KEY = re.compile(
    r"i18n|locale|translation|messages|cookie|consent|footer|^nav|menu|related|recommend|promo"
    r"|config|legal|error|newsletter|comment",
    re.IGNORECASE,
)
HAS_BLOCKS = re.compile(r"</(?:p|div|li|h\d|td|a|b|em|strong)>|<br")
SHORTEST_PROSE = 80
LONGEST_REPAIRED = 20_000


def linked_data(tree: Element) -> list[dict[str, Any]]:
    """The things that JSON-LD says the page is, without those nested in them, such as comments."""
    things: list[Any] = []
    for script in tree.xpath("//script[@type='application/ld+json']/text()"):
        for thing in _listed(_json_at(script.strip(), 0) or _repaired(script)):
            things += _listed(thing.get("@graph", thing) if isinstance(thing, dict) else None)
    things = [thing for thing in things if isinstance(thing, dict)]
    return things + [t["mainEntity"] for t in things if isinstance(t.get("mainEntity"), dict)]


def script_sources(tree: Element) -> list[str]:
    return [str(s) for s in tree.xpath("//script[not(@type='application/ld+json')]/text()")]


def declared_article(things: list[dict[str, Any]]) -> str:
    bodies = (thing.get("articleBody") for thing in things)
    return _as_text([body for body in bodies if isinstance(body, str)])


def hydrated_text(scripts: list[str], things: list[dict[str, Any]]) -> str:
    """The prose in the data from which a script would draw the page."""
    data = [*things, *(value for script in scripts for value in _data_in(script.strip()))]
    with suppress(RecursionError):
        strings = list(_content(data, key=""))
        if any(_is_prose(string) for string in strings):
            return _as_text(strings)
    return ""


def _data_in(script: str) -> Iterator[Any]:
    if script.startswith(("{", "[")):
        yield _json_at(script, 0)
        return
    for assignment in islice(ASSIGNMENT.finditer(script), MOST_ASSIGNMENTS):
        value = _json_at(script, assignment.end())
        yield _json_at(value, 0) if isinstance(value, str) else value


def _json_at(text: str, start: int) -> Any:
    """None where a script holds something other than JSON."""
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(text, start)[0]
    return None


def _repaired(script: str) -> Any:
    """JSON-LD is often written by a template, with a stray comma or quote."""
    from json_repair import loads

    with suppress(ValueError, RecursionError):
        return loads(script) if len(script) <= LONGEST_REPAIRED else None
    return None


def _content(value: Any, key: str) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            if not FURNITURE_KEY.search(name):
                yield from _content(inner, name)
    elif isinstance(value, list) and (runs := _runs_of_a_paragraph(value)):
        yield runs
    elif isinstance(value, list):
        for inner in value:
            yield from _content(inner, key)
    elif _is_content(value, key):
        yield value


def _runs_of_a_paragraph(nodes: list[Any]) -> str:
    """Rich-text editors store a sentence in pieces, one for each change of style."""
    pieces = []
    for node in nodes:
        kind = isinstance(node, dict) and (
            node.get("nodeType") or node.get("_type") or node.get("type")
        )
        if kind in ("text", "span"):
            pieces.append(str(node.get("text") or node.get("value") or ""))
        elif kind in ("link", "hyperlink"):
            pieces.append(_runs_of_a_paragraph(_listed(node.get("content", node.get("children")))))
        else:
            return ""
    return "".join(pieces)


def _is_content(value: Any, key: str) -> bool:
    if not isinstance(value, str) or not CONTENT_KEY.search(key):
        return False
    return " " in value.strip() or not value.isascii()


def _is_prose(string: str) -> bool:
    return len(string) >= SHORTEST_PROSE and not string.lstrip().startswith(("{", "function"))


def _as_text(strings: list[str]) -> str:
    markup = [
        f"<div>{string}</div>" if HAS_BLOCKS.search(string) else _paragraphs(string)
        for string in dict.fromkeys(strings)
    ]
    return as_text(fragment_blocks("".join(markup))) if markup else ""


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(unescape(line))}</p>" for line in text.split("\n"))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
