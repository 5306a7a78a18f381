"""A quote as its source had it, whether prose, a table or code, and the source's particulars."""

import re
from dataclasses import replace
from textwrap import dedent

from textual.content import Content

from scout_agent.export import captions
from scout_agent.export.elements import QuotedTable
from scout_agent.export.excerpts import parts_of, table_header
from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Quote, Source
from scout_agent.report.labels import Labels
from scout_tui.look import BAD, FAINT, KEY, MARKER, MUTED, RULE, WARN, dotted, ink
from scout_tui.widgets.tables import table_lines

FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
BREAK = re.compile(r"^(?:#+ |\||```).*$", re.MULTILINE)
ENGLISH = Labels()


def about(source: Source) -> Content:
    return dotted(*((detail, MUTED) for detail in captions.source_details(source, ENGLISH)))


def caveats(source: Source) -> Content:
    named = source.metadata.caveats
    return dotted(*((caveat, f"bold {BAD}" if caveat == "retracted" else WARN) for caveat in named))


def place_of(quote: Quote, title: str) -> Content:
    """Its heading or its table's caption, less the source's own title, and its page."""
    lines = (line for line in captions.place(quote, ENGLISH) if line != table_header(quote))
    named = (line.removeprefix(f"{title} › ") for line in lines if line != title)
    return dotted(*((line, f"italic {MUTED}") for line in named))


def quote_lines(
    quote: Quote, page: str | None, statement: Statement, width: int, reach: int
) -> list[Content]:
    """Prose gets `reach` characters of its page on each side. With 0, a table has no frame."""
    parts, lines = parts_of(_indented(quote, page)), []
    for part in parts:
        if isinstance(part, QuotedTable):
            cells = [[_with_figures(cell, statement.text, "") for cell in row] for row in part.rows]
            lines += table_lines(list(map(ink, part.header)), cells, width, is_framed=reach > 0)
        elif part.kind == "code":
            code = ink(dedent(part.text.expandtabs(4))).split(allow_blank=True)
            lines += [ink(("▎ ", RULE), fold) for line in code for fold in line.fold(width - 2)]
        else:
            around = page if len(parts) == 1 else None
            lines += _prose(replace(quote, text=part.text), around, statement.text, reach).wrap(
                width
            )
    return lines


def _indented(quote: Quote, page: str | None) -> Quote:
    """A quote starts at its first word, so the page gives the first line its indentation."""
    before = (page or "")[: quote.start].rpartition("\n")[2]
    if before.isspace() and "\n" in quote.text:
        return replace(quote, text=before + quote.text)
    return quote


def _prose(quote: Quote, page: str | None, claim: str, reach: int) -> Content:
    marked = ink(("“", KEY), _with_figures(quote.text, claim, MARKER), ("”", KEY))
    if not page or not reach:
        return marked
    # What lies beyond a heading, a table or code is no context.
    before = BREAK.split(page[max(quote.start - 3 * reach, 0) : quote.start])[-1]
    after = BREAK.split(page[quote.end : quote.end + 3 * reach])[0]
    before, after = (re.sub(r"\s+", " ", words) for words in (before.lstrip(), after.rstrip()))
    if len(before) > reach:
        before = "…" + before[-reach:].split(" ", 1)[-1]
    if len(after) > reach:
        after = after[:reach].rsplit(" ", 1)[0] + "…"
    return ink((before, FAINT), marked, (after, FAINT))


def _with_figures(words: str, claim: str, style: str) -> Content:
    """The claim's own figures are underlined."""
    text, figures = ink((words, style)), set(FIGURE.findall(claim))
    for found in FIGURE.finditer(words):
        if found[0] in figures:
            text = text.stylize("bold underline", *found.span())
    return text
