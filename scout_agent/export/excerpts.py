"""A quote's tables and code, told from its prose, and the address that scrolls to it."""

import re
from collections.abc import Iterator
from itertools import groupby
from urllib.parse import quote as percent_encode

from scout_agent.export.direction import direction_of
from scout_agent.export.elements import QuotedPart, QuotedTable, QuotedText
from scout_agent.report.evidence import Quote

FENCE = re.compile(r"\s*(?:`{3,}|~{3,})[\w+#.-]*\s*")
RULE = re.compile(r"[|: ]*-[-|: ]*")
# An indented line that is no item of a nested list.
INDENTED = re.compile(r"^(?: {2,}|\t+)(?![-*+] |\d+\. )\S", re.MULTILINE)
FRAGMENT_WORDS = 5


def parts_of(quote: Quote) -> list[QuotedPart]:
    lines = quote.text.splitlines()
    parts: list[QuotedPart] = []
    for kind, run in groupby(_classified(lines), key=lambda pair: pair[0]):
        own = [line for _, line in run]
        text = "\n".join(own).strip("\n")
        if kind == "fence" or not text.strip():
            continue
        if kind == "table":
            parts.append(_table(own, "" if parts else table_header(quote)))
        elif kind == "code" or INDENTED.search(text):
            parts.append(QuotedText(text, "ltr", "code"))
        else:
            parts.append(QuotedText(text, direction_of(text)))
    return parts or [QuotedText(quote.text, "ltr")]


def table_header(quote: Quote) -> str:
    """The header row in its context, if it begins within a table."""
    last = quote.context.rpartition("\n")[2]
    return last if last.startswith("|") and quote.text.startswith("|") else ""


def link_to_quote(link: str, quote: Quote) -> str:
    """What makes a browser scroll to the quote: its page, or its longest unbroken stretch."""
    if not link:
        return ""
    address = link.partition("#")[0]
    if quote.page:
        return f"{address}#page={quote.page}"
    stretch = max(re.split(r"[\n|]", quote.text), key=len)
    words = re.sub(r"^\s*(?:[-*>]|#+|\d+\.)\s|\*\*|`", "", stretch).split()
    ends = [words]
    if len(words) > 2 * FRAGMENT_WORDS:
        ends = [words[:FRAGMENT_WORDS], words[-FRAGMENT_WORDS:]]
    encoded = (percent_encode(" ".join(end), safe="", errors="replace") for end in ends)
    return f"{address}#:~:text=" + ",".join(encoded).replace("-", "%2D")


def _classified(lines: list[str]) -> Iterator[tuple[str, str]]:
    in_code = False
    for line in lines:
        if FENCE.fullmatch(line):
            in_code = not in_code
            yield "fence", line
        elif in_code:
            yield "code", line
        elif line.startswith("|"):
            yield "table", line
        else:
            yield "text", line


def _table(lines: list[str], header: str) -> QuotedTable:
    if len(lines) > 1 and RULE.fullmatch(lines[1]):
        header, lines = lines[0], lines[2:]
    elif lines[0] == header:
        lines = lines[1:]
    head = _cells(header) if header else []
    rows = list(map(_cells, lines))
    width = max(map(len, [head, *rows]))
    for row in filter(None, [head, *rows]):
        row += [""] * (width - len(row))
    return QuotedTable(head, rows, direction_of(" ".join([header, *lines])))


def _cells(row: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", row.strip())
    return [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]
