"""Tell a report that Scout wrote, in any of its formats, from a document."""

import io
import re
import zipfile
import zlib

from scout_agent.sources.formats import pdf

OWN_MARK = re.compile(r"^(?:<!-- Written by Scout -->|% Written by Scout)\s*$", re.MULTILINE)
# Reports had no mark at first, and are known by the list of sources that ends them.
OWN_SOURCES = re.compile(r"^## .*\n\s*(?:\d+\. .*\bread \d{4}-\d\d-\d\d\).*\s*)+\Z", re.MULTILINE)
OWN_PAGE = b'<meta name="generator" content="Scout">'
OWN_KEYS = (b'"goal":', b'"markdown":', b'"claims":')
OWN_CREATOR = re.compile(rb"<dc:creator\b[^>]*>Scout</dc:creator>")


def is_by_scout(body: bytes) -> bool:
    if body.startswith(b"%PDF-"):
        return "Scout" in pdf.makers(body)
    if body.startswith(b"PK"):
        return bool(OWN_CREATOR.search(_office_properties(body)))
    start = body[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"<") and OWN_PAGE in start:
        return True
    if start.startswith(b"{") and all(key in body for key in OWN_KEYS):
        return True
    end = body[-200_000:].decode(errors="replace")
    return bool(OWN_MARK.search(end) or OWN_SOURCES.search(end))


def _office_properties(body: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(body)) as archive, archive.open("docProps/core.xml") as xml:
            return xml.read(10_000)
    except (KeyError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError):
        return b""  # not an Office file, or a damaged one, which extraction reports
