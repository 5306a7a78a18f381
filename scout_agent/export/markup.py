"""Markdown's syntax, written so that text from pages and models stays text."""

import re
from collections.abc import Iterable, Sequence

from scout_agent.export.elements import QuotedPart, QuotedTable
from scout_agent.report.blocks import runs

MARKUP = re.compile(r"[\\`*\[\]]|<(?! )|(?<![^\W_])_|_(?![^\W_])|~(?=~)|(?<! )~|&(?=#?\w+;)")
LINE_MARKER = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[#>|]|[-+=]+(?:\s|$)))")
LIST_ITEM = re.compile(r"^([-*+] |\d{1,3}\. )")


def escape(text: str) -> str:
    escaped, after_code = "", False
    for run, code in runs(" ".join(text.split())):
        if not code:
            escaped += MARKUP.sub(r"\\\g<0>", run)
        elif after_code:  # two spans that touch would read as one with backticks inside
            escaped = f"{escaped[:-1]}{run}`"
        else:
            escaped += f"`{run}`"
        after_code = code
    return escaped


def heading(text: str, level: int) -> str:
    # Markdown drops the number signs that end a heading.
    return "#" * min(level, 6) + re.sub(r" (#+)$", r" \\\1", f" {escape(text)}")


def italic(markdown: str) -> str:
    return f"*{markdown}*" if markdown else ""


def unmarked(line: str) -> str:
    """So that its first characters begin no list, heading or quote."""
    return LINE_MARKER.sub(r"\1\\", line.strip())


def table(rows: Sequence[Sequence[str]]) -> str:
    header, *body = ("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in rows)
    return "\n".join([header, "|" + " --- |" * len(rows[0]), *body])


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    name = re.split(r"[^\w+#.-]", language)[0]
    return f"{fence}{name}\n{code}\n{fence}"


def quoted(parts: Iterable[QuotedPart]) -> str:
    lines = "\n\n".join(map(_part, parts)).splitlines()
    return "\n".join(f"> {line}".rstrip() for line in lines)


def _part(part: QuotedPart) -> str:
    if isinstance(part, QuotedTable):
        header = part.header or [""] * len(part.rows[0])
        return table([list(map(escape, row)) for row in (header, *part.rows)])
    if part.kind == "code":
        return fenced(part.text)
    # A list's own markers are kept, so that it is still a list.
    lines = (LIST_ITEM.split(line.strip(), maxsplit=1) for line in part.text.splitlines())
    return "\n".join("".join(marker) + unmarked(escape(words)) for *marker, words in lines)
