"""Plain text, line for line."""

import re

from scout_agent.sources.formats.blocked_pages import refuse_wall
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import File

WIKI_HEADING = re.compile(r"^(={2,6}) (.{1,200}) \1$", re.MULTILINE)
TEXT_SUFFIXES = (".txt", ".text", ".log", ".rst", ".adoc", ".org", ".tex")


def read(file: File) -> Document:
    if not file.is_local:
        refuse_wall("", file.text)
    text = WIKI_HEADING.sub(lambda line: f"{'#' * len(line[1])} {line[2]}", file.text)
    # The final line break says that lines may be cited. Those of a page's text that a search
    # service has sent are no lines that a reader could find.
    if not file.is_local and file.suffix not in TEXT_SUFFIXES:
        text = text.rstrip("\n")
    elif "\n" in text and not text.endswith("\n"):
        text += "\n"
    return Document("", text)
