"""A Jupyter notebook: its prose, its code and what the code printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from scout_agent.errors import SourceError
from scout_agent.sources.formats.document import Document
from scout_agent.sources.formats.file import File
from scout_agent.sources.formats.html.blocks import as_text, fragment_blocks
from scout_agent.sources.formats.markdown import markdown_blocks
from scout_agent.sources.formats.marks import indented


def read(file: File) -> Document:
    try:
        cells = json.loads(file.text)["cells"]
        parts = [
            part
            for number, cell in enumerate(cells, 1)
            for part in (f"[cell {number}]", *_cell_parts(cell))
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise SourceError("a damaged notebook") from None
    text = "\n\n".join(filter(None, parts))
    title = re.search(r"^# (.+)", text, re.MULTILINE)
    return Document(title[1] if title else "", text)


def _cell_parts(cell: dict[str, Any]) -> Iterator[str]:
    source = "".join(cell.get("source", ""))
    if cell["cell_type"] == "markdown":
        yield as_text(markdown_blocks(source))
        return
    yield indented(source)
    if outputs := list(filter(None, map(_output, cell.get("outputs", [])))):
        yield "Output:"
        yield from outputs


def _output(output: dict[str, Any]) -> str:
    if output.get("output_type") == "error":
        return indented(f"{output['ename']}: {output['evalue']}")
    forms = {
        kind: form for kind, form in output.get("data", {}).items() if kind.startswith("text/")
    }
    if "<table" in (markup := "".join(forms.get("text/html", ""))):
        return as_text(fragment_blocks(markup))
    if "text/markdown" in forms:
        return as_text(markdown_blocks("".join(forms["text/markdown"])))
    printed = "".join(output.get("text") or forms.get("text/plain", ""))
    return indented(re.sub(r"\x1b\[[\d;]*m", "", printed))
