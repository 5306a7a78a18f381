"""A report's blocks as lines of text, in which each citation knows its place in the report."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, zip_longest

from textual.content import Content
from textual.style import Style

from scout_agent.report.blocks import Block, Heading, Prose, Statement, Table, runs
from scout_tui.look import ACCENT, BLANK, FAINT, KEY, MUTED, RULE, SECOND, fit, hang, ink

LISTS = ("bullet", "numbered")
NARROWEST_COLUMN = 12
LIT = Style.from_meta({"lit": True})


@dataclass(eq=False)
class Piece:
    """A block, or a line of Scout's own, and where it stands."""

    block: Block | Content
    lead: Content = BLANK
    tight: bool = False  # no blank line above it
    style: str = ""
    first: int = 0  # how many citations come before it


def pieces(blocks: Iterable[Block]) -> Iterator[Piece]:
    previous, position = "", 0
    for block in blocks:
        position = position + 1 if block.kind == previous else 1
        lead = {"bullet": "• ", "numbered": f"{position}. ", "quote": "▎ "}.get(block.kind, "")
        yield Piece(block, ink((lead, ACCENT)), tight=position > 1 and block.kind in LISTS)
        previous = block.kind


def typeset(piece: Piece, width: int, active: int | None = None) -> list[Content]:
    """`active` is the citation whose sentence is lit."""
    places = count(piece.first)
    match piece.block:
        case Heading(text, level):
            lines = hang(piece.lead, ink((text, KEY if level <= 2 else "bold")), width)
        case Prose(sentences, kind):
            text = ink(" ").join([_sentence(s, places, active) for s in sentences])
            lines = hang(piece.lead, text, width, piece.lead if kind == "quote" else None)
        case Table(header, rows):
            cells = [[_sentence(cell, places, active) for cell in row] for row in rows]
            lines = _table([ink((name, "bold")) for name in header], cells, width)
        case Content() as text:
            lines = hang(piece.lead, text, width)
    lines = [line.stylize_before(piece.style) for line in lines]
    return lines if piece.tight else [BLANK, *lines]


def _sentence(sentence: Statement, places: Iterator[int], active: int | None) -> Content:
    words, stop = sentence.parts() if sentence.citations else (sentence.text, "")
    text = ink(*((run, SECOND if code else "") for run, code in runs(words)))
    cited = list(zip(sentence.citations, places, strict=False))
    marks = [
        ink((f"[{citation.n or '·'}]", f"reverse {KEY}" if place == active else ACCENT)).stylize(
            Style.from_meta({"citation": place})
        )
        for citation, place in cited
    ]
    text = ink(text, " " if marks else "", *marks, stop)
    lit = any(place == active for _, place in cited)
    return text.stylize_before("on $primary 18%").stylize(LIT) if lit else text


def _table(header: list[Content], rows: list[list[Content]], width: int) -> list[Content]:
    columns = list(zip_longest(header, *rows, fillvalue=BLANK))
    widths = _share([max(cell.cell_length for cell in cells) or 1 for cells in columns], width)
    if not widths:
        return _records(header, rows, width)

    def rule(left: str, joint: str, right: str) -> Content:
        return ink((left + joint.join("─" * (size + 2) for size in widths) + right, RULE))

    def row(cells: list[Content]) -> Iterator[Content]:
        padded = cells + [BLANK] * (len(widths) - len(cells))
        wrapped = (cell.wrap(size) for cell, size in zip(padded, widths, strict=True))
        for line in zip_longest(*wrapped, fillvalue=BLANK):
            yield ink(("│ ", RULE), ink((" │ ", RULE)).join(map(fit, line, widths)), (" │", RULE))

    body = [list(row(cells)) for cells in rows]
    ruled = any(len(lines) > 1 for lines in body)
    lines = [rule("╭", "┬", "╮"), *row(header)]
    for index, drawn in enumerate(body):
        lines += [rule("├", "┼", "┤")] * (ruled or not index) + drawn
    return [*lines, rule("╰", "┴", "╯")]


def _share(wanted: list[int], width: int) -> list[int]:
    """Narrow the widest columns until the table fits; empty when that would make it unreadable."""
    room = width - 3 * len(wanted) - 1
    for most in range(width, NARROWEST_COLUMN - 1, -1):
        if sum(widths := [min(size, most) for size in wanted]) <= room:
            return widths
    return []


def _records(header: list[Content], rows: list[list[Content]], width: int) -> list[Content]:
    """A table that is too wide for the terminal, a row at a time."""
    edge, lines = ink(("│ ", RULE)), []
    for name, *cells in filter(None, rows):
        lines += [BLANK, *hang(edge, name.stylize_before("bold"), width, edge)]
        for label, cell in zip_longest(header[1:], cells, fillvalue=BLANK):
            lines += hang(edge, ink((label.plain, MUTED), (": ", FAINT), cell), width, edge)
    return lines[1:] or [BLANK]
