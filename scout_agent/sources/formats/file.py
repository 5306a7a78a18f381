"""What a format is given to read."""

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document, NotADocument
from scout_agent.sources.formats.names import name_of, suffix_of

LONGEST_TEXT = 10_000_000  # characters, markup included
# Servers claim Latin-1 and ASCII by default, so those two say nothing about a page.
CHARSET = re.compile(
    r"""charset=["']?(utf-8|windows-125[0-8]|iso-8859-[2-9]|koi8-r|gbk|big5|shift_jis|euc-jp)\b""",
    re.IGNORECASE,
)
SIGN_OF_MAC = re.compile(rb"\r[^\n\0]|[a-z][\x8a\x8d-\x8f\x9f]")  # its line end, or an accent
PACKAGE_START = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf")  # of an office file
IMAGE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|(?s:RIFF.{4}WEBP|BM.{4}\0{4}|.{4}ftypavif)"
)
COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*[mK]")


@dataclass(frozen=True)
class File:
    body: bytes
    content_type: str
    url: str
    read_attachment: Callable[[bytes, str, str], Document]  # of a body, its type and its address
    style_sheets: tuple[str, ...] = ()  # that a web page links to
    most_pages: int | None = None  # of a PDF, where its opening is enough

    @property
    def name(self) -> str:
        return name_of(self.url)

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:")

    @cached_property
    def text(self) -> str:
        return decode(self.body, self.content_type)


def decode(body: bytes, content_type: str = "") -> str:
    body = COLOUR_CODE.sub(b"", body)
    text = body.decode(encoding_of(body, content_type), "replace")
    return within_limit(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))


def encoding_of(body: bytes, content_type: str = "") -> str:
    import chardet

    # Were the Mac encodings always tried, "€55" in a short Windows file would be taken for "Ä55".
    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(
        body,
        encoding_era=era | chardet.EncodingEra.LEGACY_MAC if SIGN_OF_MAC.search(body) else era,
        prefer_superset=True,
        max_bytes=len(body) + 1,
    )
    declared = not body.startswith((codecs.BOM_LE, codecs.BOM_BE)) and CHARSET.search(content_type)
    if not guess["encoding"]:
        raise NotADocument
    return declared[1] if declared else guess["encoding"]


def within_limit(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise SourceError(f"longer than {LONGEST_TEXT:,} characters")
    return text
