"""What was read in each picture, kept with the picture so that a quote can open onto it."""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from scout_agent.errors import StorageError
from scout_agent.report.evidence import Quote
from scout_agent.sources.addresses import without_secrets
from scout_agent.sources.caches import opened_cache
from scout_agent.sources.formats.document import Picture
from scout_agent.sources.formats.secrets import withhold
from scout_agent.text.outline import UNCLEAR

NAME = "pictures-1.sqlite"
SCHEMA = """CREATE TABLE IF NOT EXISTS readings (
    url, digest, method, page, text, fault, image, places, PRIMARY KEY (url, digest, method)
);
CREATE INDEX IF NOT EXISTS by_digest ON readings (digest)"""
MARGIN = 0.02  # of the picture's height, around a quote
PlacedLine = tuple[str, float, float]  # a line, and its top and bottom as shares of the height


class Reading(NamedTuple):
    text: str = ""
    fault: str = ""  # why some or all of it was not read
    image: bytes = b""  # as it was read: upright and straight
    places: Sequence[PlacedLine] = ()


def recall(cache_dir: Path, url: str, picture: Picture, method: str) -> Reading | None:
    """A copy of the file, or another file with the same picture, may have been read before."""
    query = """SELECT url, text, fault, image, places FROM readings
        WHERE digest = ? AND method = ? ORDER BY url = ? DESC"""
    row = None
    with suppress(StorageError), opened_cache(cache_dir / NAME, SCHEMA) as database:
        row = database.execute(query, (picture.digest, method, _key(url))).fetchone()
    if not row:
        return None
    reading = Reading(row[1], row[2], row[3], json.loads(row[4]))
    if row[0] != _key(url):
        keep(cache_dir, url, picture, method, reading)
    return reading


def keep(cache_dir: Path, url: str, picture: Picture, method: str, reading: Reading) -> None:
    row = (
        _key(url),
        picture.digest,
        method,
        picture.page + 1,
        *reading[:3],
        json.dumps(reading.places),
    )
    with suppress(StorageError), opened_cache(cache_dir / NAME, SCHEMA) as database:
        database.execute("REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def forget_pictures(prefixes: tuple[str, ...], cache_dir: Path) -> None:
    """Those of the files at or under these addresses, each of which ends with a slash."""
    if (cache_dir / NAME).exists():
        with opened_cache(cache_dir / NAME, SCHEMA) as database:
            for prefix in prefixes:
                database.execute("DELETE FROM readings WHERE instr(url || '/', ?) = 1", (prefix,))


def picture_behind(url: str, quote: Quote, cache_dir: Path) -> bytes | None:
    """A PNG of the lines that hold the quote, if its picture is still kept."""
    from PIL import Image

    query = """SELECT image, places, text FROM readings WHERE url = ? AND instr(text, ?)
        ORDER BY page = ? DESC, rowid DESC"""
    row = None
    if quote.is_ocr and (cache_dir / NAME).exists():
        with suppress(StorageError), opened_cache(cache_dir / NAME, SCHEMA) as database:
            row = database.execute(query, (_key(url), quote.text, quote.page)).fetchone()
    # A key that is withheld from the text would still show in the picture.
    if not row or withhold(row[2])[1]:
        return None
    image = Image.open(io.BytesIO(row[0]))
    top, bottom = _extent(quote.text, json.loads(row[1]))
    top, bottom = max(0, top - MARGIN), min(1, bottom + MARGIN)
    part = image.crop((0, int(top * image.height), image.width, int(bottom * image.height)))
    part.quantize(16).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _extent(quoted: str, places: list[PlacedLine]) -> tuple[float, float]:
    """Of the run of lines that has most of the quote's words and pairs of words, and few others."""
    wanted = _pieces(UNCLEAR.sub(r"\1", quoted))
    best, extent = 0.0, (0.0, 1.0)
    for first in range(len(places)):
        found, others = set[str](), 0
        for text, _, bottom in places[first:]:
            pieces = _pieces(text)
            found, others = found | (pieces & wanted), others + 1
            if (merit := len(found) - others / 2) > best:
                best, extent = merit, (places[first][1], bottom)
    return extent


def _pieces(text: str) -> set[str]:
    words = re.findall(r"[^\s|$]+", text)
    return {*words, *map(" ".join, pairwise(words))}


def _key(url: str) -> str:
    return without_secrets(url).partition("#")[0]
