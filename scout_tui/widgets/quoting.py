"""A quote as its source had it, whether prose, a table or code, and the source's particulars."""

import re
from dataclasses import replace
from textwrap import dedent

from textual.content import Content

from scout_agent.export import captions
from scout_agent.export.elements import QuotedTable
from scout_agent.export.excerpts import lead_in, parts_of
from scout_agent.report.backing import marked_spans
from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.labels import Labels
from scout_tui.look import BAD, FAINT, KEY, MARKER, MUTED, RULE, WARN, dotted, ink
from scout_tui.widgets.tables import Ruled

BACKING = f"bold {MARKER}"  # bold, so that it shows without colour
ENGLISH = Labels()
SOFT_BREAK = re.compile(r"(?<!\s)\s++(?![-*] |\d+\. )")  # any but the one before a list item


def address_of(source: Source) -> Content:
    """Without the SQL in a query's address, which its card shows in a form that can be read."""
    return ink((source.url.partition("?")[0] if source.metadata.query else source.url, MUTED))


def name_of(source: Source) -> str:
    return captions.source_title(source, ENGLISH)


def about(source: Source) -> Content:
    return dotted(*((detail, MUTED) for detail in captions.source_details(source, ENGLISH)))


def caveats(source: Source) -> Content:
    named = source.metadata.caveats
    return dotted(*((caveat, f"bold {BAD}" if caveat == "retracted" else WARN) for caveat in named))


def place_of(quote: Quote, title: str) -> Content:
    """Its heading or its table's caption, less the source's own title, and its page."""
    return dotted(*((line, f"italic {MUTED}") for line in captions.place(quote, ENGLISH, title)))


def lead_in_of(quote: Quote) -> Content:
    return dotted(*((part.text, MUTED) for part in lead_in(quote) if part.kind != "table"))


def quote_lines(
    quote: Quote, page: str | None, statement: Statement, width: int, most: int | None
) -> list[Content]:
    """In at most so many lines, which are those that best back the statement."""
    drawn = []
    for part in parts_of(_indented(quote, page)):
        if isinstance(part, QuotedTable):
            rows = [[_marked(cell, statement) for cell in row] for row in part.rows]
            drawn.append(table_lines(list(map(ink, part.header)), rows, width, most))
        elif part.kind == "code":
            code = _marked(dedent(part.text.expandtabs(4)), statement).split(allow_blank=True)
            drawn.append([ink(("▎ ", RULE), f) for line in code for f in line.fold(width - 2)])
        else:
            text = SOFT_BREAK.sub(" ", part.text.strip())
            words = _marked(text if "\n" in text else text.removeprefix("- "), statement)
            drawn.append(ink(("“", KEY), words, ("”", KEY)).wrap(width))
    lines = [line for part in drawn for line in part]
    if most is None or len(lines) <= most:
        return lines
    lines = max(drawn, key=lambda part: sum(map(_backing, part)))
    shown = max(most - 1, 1)
    starts = range(max(len(lines) - shown, 0) + 1)
    start = max(starts, key=lambda start: sum(map(_backing, lines[start : start + shown])))
    return [*lines[start : start + shown], ink(("… part of a longer quote", FAINT))]


def table_lines(
    header: list[Content], rows: list[list[Content]], width: int, most: int | None
) -> list[Content]:
    """All of it; or within `most` lines its header, and the rows and columns most marked."""
    table = Ruled(header, rows, width)
    if most is None:
        return [line for part in range(len(table.parts)) for line in table.lines(part)]
    best = sorted(range(len(rows)), key=lambda y: -sum(map(_backing, rows[y])))
    for kept in range(min(len(rows), most), 0, -1):
        table = Ruled(header, [rows[y] for y in sorted(best[:kept])], width)
        part = table.part_with(lambda cell: _backing(cell) > 0) or 0
        left_out = dotted(
            (f"{kept} of {len(rows):,} rows" if kept < len(rows) else "", FAINT),
            (table.place_of(part) if len(table.parts) > 1 else "", FAINT),
        )
        for is_framed in (True, False):
            lines = table.lines(part, is_framed) + ([left_out] if left_out else [])
            if len(lines) <= most or (kept == 1 and not is_framed):
                return lines
    return table.lines(0)


def _indented(quote: Quote, page: str | None) -> Quote:
    """A quote starts at its first word, so the page gives the first line its indentation."""
    before = (page or "")[: quote.start].rpartition("\n")[2]
    if before.isspace() and "\n" in quote.text:
        return replace(quote, text=before + quote.text)
    return quote


def _marked(words: str, statement: Statement) -> Content:
    text = ink(words)
    for start, end in marked_spans(statement, words):
        text = text.stylize(BACKING, start, end)
    return text


def _backing(line: Content) -> int:
    return sum(end - start for start, end, style in line.spans if style == BACKING)
