"""A quote's tables and code, told from its prose."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import dedent

from scout_agent.export.columns import columns_of
from scout_agent.export.direction import direction_of
from scout_agent.export.elements import QuotedPart, QuotedTable, QuotedText
from scout_agent.report.backing import is_bare
from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Query, Quote

FENCE = re.compile(r"^[ \t]*(?:`{3,}|~{3,})[\w+#.-]*[ \t]*$\n?", re.MULTILINE)
RULE = re.compile(r"[|: ]*-[-|: ]*")
# An indented line that is no item of a nested list.
INDENTED = re.compile(r"(?: {2,}|\t+)(?![-*+] |\d+\. )\S")
# Nine words with nothing between them but spaces and commas.
PROSE = re.compile(r"(?:\b[^\W\d_]+,? ){8}[^\W\d_]")
MOST_ROWS = 50  # of a query's result


def parts_of(quote: Quote) -> list[QuotedPart]:
    parts: list[QuotedPart] = []
    for kind, run in groupby(_classified(quote.text), key=lambda pair: pair[0]):
        own = [line for _, line in run]
        text = "\n".join(own).strip("\n")
        if not text.strip():
            continue
        if kind == "table":
            # A table that begins within the quote begins with its header.
            parts.append(_table(own, own[0] if parts and own[1:] else _table_header(quote)))
        elif kind == "code":
            parts.append(QuotedText(dedent(text), "ltr", "code"))
        else:
            parts.append(QuotedText(_unwrapped(text), direction_of(text)))
    return parts or [QuotedText(quote.text, "ltr")]


def shaped(statements: Sequence[Statement]) -> list[QuotedPart]:
    """The parts of a block that quotes a table, a list or code; nothing for plain prose."""
    if len(statements) != 1 or len(statements[0].quotes) != 1 or not is_bare(statements[0]):
        return []
    parts = parts_of(statements[0].quotes[0])
    is_plain = all(isinstance(p, QuotedText) and p.kind == "text" for p in parts)
    text = _unwrapped(statements[0].quotes[0].text)
    return [] if is_plain and "\n" not in text and not text.startswith("- ") else parts


def lead_in(quote: Quote) -> list[QuotedPart]:
    """The line that introduces its list or table, which may say that these are not supported."""
    lines = [line for line in quote.context.splitlines() if line.endswith((":", "："))]
    return [QuotedText(line, direction_of(line)) for line in lines[-1:] if line not in quote.text]


def result_of(query: Query) -> list[QuotedPart]:
    """The SQL and its first rows."""
    rows = [["" if value is None else str(value) for value in row] for row in query.rows]
    if len(rows) > MOST_ROWS:
        rest = [f"… +{len(rows) - MOST_ROWS:,}", *[""] * (len(query.columns) - 1)]
        rows = [*rows[:MOST_ROWS], rest]
    table = QuotedTable(list(query.columns), rows, columns_of(query.columns, rows), "ltr")
    return [QuotedText(query.sql, "ltr", "code"), table]


def _table_header(quote: Quote) -> str:
    """The header row in its context, if it begins within a table."""
    last = quote.context.rpartition("\n")[2]
    return last if last.startswith("|") and quote.text.startswith("|") else ""


def _classified(text: str) -> Iterator[tuple[str, str]]:
    """Each line with its kind. An indented paragraph is code, unless it reads as prose."""
    for index, stretch in enumerate(FENCE.split(text)):
        for paragraph in re.split(r"(?<=\n)(?=\n)", stretch):
            lines = paragraph.splitlines()
            is_code = any(map(INDENTED.match, lines)) and not PROSE.search(paragraph)
            for line in lines:
                if index % 2 == 0 and line.startswith("|"):
                    yield "table", line
                else:
                    yield "code" if index % 2 == 1 or is_code else "text", line


def _unwrapped(text: str) -> str:
    """Without the source's own line breaks, but for those before a paragraph or a list's item."""
    return re.sub(r"(?<=\S)[ \t]*\n[ \t]*+(?![-*+•] |\d+[.)] |\n)", " ", text).strip()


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
    direction = direction_of(" ".join([header, *lines]))
    return QuotedTable(head, rows, columns_of(head, rows), direction)


def _cells(row: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", row.strip())
    return [cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]
