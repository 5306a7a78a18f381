"""The style sheets that a page links to, which may hide or strike out its text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

MOST_SHEETS, LARGEST_SHEET = 10, 1_000_000  # bytes
TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<noscript.*?(?:</noscript|\Z)|<(link|base)\b([^<>]*)>", re.I | re.S
)
ATTRIBUTE = re.compile(r"""\b(rel|href|media|disabled)\b(?:\s*=\s*("[^"]*"|'[^']*'|\S+))?""", re.I)
IMPORT = re.compile(
    rb"""@import\s*(?:url\(\s*)?["']?([^"')\s;]{1,500})["']?\s*\)?\s*(?:screen|all)?\s*;"""
)


def sheets_linked(body: bytes, url: str) -> list[str]:
    """The addresses of those that a page links to or imports, or that a sheet imports."""
    base, links = url, []
    with suppress(ValueError):
        for name, attributes in _tags(body):
            address = urljoin(base, attributes.get("href", ""))
            if name == "base":
                base = address
            elif _is_for_any_screen(attributes):
                links.append(address)
        links += [urljoin(base, found.decode("latin-1")) for found in IMPORT.findall(body)]
    return list(dict.fromkeys(links))[:MOST_SHEETS]


def sheets_beside(body: bytes, url: str, depth: int = 2) -> Iterator[str]:
    """A saved page may be anyone's, so only `.css` files on this disk are opened."""
    for address in sheets_linked(body, url) if depth else ():
        scheme, host, path, *_ = urlsplit(address)
        if scheme == "file" and not host and path.endswith(".css") and not path.startswith("//"):
            with suppress(OSError, ValueError):
                file = Path(url2pathname(path))
                if file.is_file() and file.stat().st_size <= LARGEST_SHEET:
                    sheet = file.read_bytes()
                    yield from sheets_beside(sheet, address, depth - 1)
                    yield sheet.decode(errors="replace")


def _tags(body: bytes) -> Iterator[tuple[str, dict[str, str]]]:
    for name, inside in TAG.findall(body):
        pairs = ATTRIBUTE.findall(inside.decode(errors="replace"))
        if name:
            yield name.decode().lower(), {k.lower(): unescape(v.strip("\"' ")) for k, v in pairs}


def _is_for_any_screen(link: dict[str, str]) -> bool:
    media = {medium.strip() for medium in link.get("media", "").lower().split(",")}
    is_sheet = link.get("rel", "").lower() == "stylesheet" and "disabled" not in link
    return is_sheet and bool(link.get("href")) and not media.isdisjoint(("", "all", "screen"))
