"""A quote as its source had it, whether prose, a table or code, and the source's particulars."""

import re
from textwrap import dedent

from textual.content import Content

from scout_agent.report.blocks import Statement
from scout_agent.report.evidence import Quote, Source
from scout_tui.look import BAD, FAINT, KEY, MARKER, MUTED, RULE, WARN, dotted, ink
from scout_tui.widgets.tables import cells_of, table_lines

FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
BREAK = re.compile(r"^(?:#+ |\||```).*$", re.MULTILINE)
FENCE = re.compile(r"^ *```.*\n?", re.MULTILINE)
MOST_AUTHORS = 3


def about(source: Source) -> Content:
    """Whose it is, where it appeared and when it was read."""
    known = source.metadata
    authors = ", ".join(known.authors)
    if len(known.authors) > MOST_AUTHORS:
        authors = f"{known.authors[0]} et al."
    parts = [authors, known.venue or source.site, source.published]
    if known.doi:
        parts.append(f"doi:{known.doi}")
    if known.archived:
        parts.append(f"archived copy of {known.archived}")
    if source.retrieved:
        parts.append(
            f"{'recalled, read' if source.origin == 'memory' else 'read'} {source.retrieved}"
        )
    return dotted(*((part, MUTED) for part in parts))


def caveats(source: Source) -> Content:
    named = source.metadata.caveats
    return dotted(*((caveat, f"bold {BAD}" if caveat == "retracted" else WARN) for caveat in named))


def quote_lines(
    quote: Quote, page: str | None, statement: Statement, width: int, reach: int
) -> list[Content]:
    """Its place, then its words, with `reach` characters of the page on each side of prose."""
    context = [line for line in quote.context.splitlines() if line not in quote.text.splitlines()]
    if all(line.startswith("|") for line in quote.text.splitlines()):
        header = context.pop() if context and "|" in context[-1] else ""
        body = _table(header, quote, statement.text, width)
    elif statement.kind == "code" or re.search(r"^(?:```|[ \t]+\S)", quote.text, re.MULTILINE):
        body = _code(quote, page, width)
    else:
        body = _prose(quote, page, statement.text, reach).wrap(width)
    if quote.page:
        context.append(f"page {quote.page}")
    place = dotted(*((line, f"italic {MUTED}") for line in (*context, quote.locator)))
    return [*place.wrap(width), *body] if place else body


def _table(header: str, quote: Quote, claim: str, width: int) -> list[Content]:
    rows = cells_of(quote.text)
    names = next(iter(cells_of(header)), [])
    own_header = quote.context.splitlines()[-1:] == quote.text.splitlines()[:1]
    if len(rows) > 1 and (own_header or re.match(r".*\n\|[-:| ]+\n", quote.text)):
        names = rows.pop(0)
    cells = [[_with_figures(cell, claim, "") for cell in row] for row in rows]
    return table_lines([ink(name) for name in names], cells, width)


def _code(quote: Quote, page: str | None, width: int) -> list[Content]:
    """A quote starts at its first word, so the page gives the first line its indentation."""
    before = (page or "")[: quote.start].rpartition("\n")[2]
    indented = quote.text if before.strip() else before + quote.text
    code = dedent(FENCE.sub("", indented).expandtabs(4)).rstrip()
    lines = ink(code).split(allow_blank=True)
    return [ink(("▎ ", RULE), part) for line in lines for part in line.fold(width - 2)]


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
