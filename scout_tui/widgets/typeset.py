"""A report's blocks as lines of text, in which each mark can be pointed at."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field

from textual.content import Content
from textual.style import Style

from scout_agent.export.captions import chart_title
from scout_agent.export.excerpts import shaped
from scout_agent.report.blocks import (
    Chart,
    Code,
    Drawn,
    Heading,
    Prose,
    Statement,
    Table,
    label,
    runs,
)
from scout_tui.charts import BARS, POINTS, chart_lines
from scout_tui.look import (
    ACCENT,
    BAD,
    BLANK,
    FAINT,
    GOOD,
    KEY,
    MUTED,
    RULE,
    SECOND,
    WARN,
    fit,
    hang,
    ink,
    keys,
    spread,
    verdict_sign,
)
from scout_tui.widgets.marks import Mark, Records, marks_of
from scout_tui.widgets.quoting import lead_in_of, place_of, quote_lines
from scout_tui.widgets.tables import Ruled

LISTS = ("bullet", "numbered")
INDENT = 3  # cells for each list item that a block lies within
LIT = Style.from_meta({"lit": True})
CODE_GROUND = "on $foreground 6%"
IN_DRAFT: dict[str | None, str] = {"unchecked": FAINT, "unsupported": f"strike {WARN}"}
MEASURE = 100  # longer lines of prose are hard to read
SERIES = (ACCENT, SECOND, GOOD, WARN, BAD, MUTED)


@dataclass(eq=False)
class Piece:
    """A block, or a line of Scout's own, and how it stands on the page."""

    block: Drawn | Content
    lead: Content = BLANK
    tight: bool = False  # no blank line above it
    is_draft: bool = False  # it has no marks, and shows its verdicts by its looks
    marks: list[Mark] = field(default_factory=list)
    signpost: Content = BLANK  # its name in the outline, if it is no heading
    added: Set[str] = frozenset()  # ids of statements that the previous version lacks
    part: int = 0  # the one in sight, of a table that is too wide
    parts: int = 1

    @property
    def statements(self) -> tuple[Statement, ...]:
        return () if isinstance(self.block, Heading | Content) else self.block.statements

    @property
    def text(self) -> str:
        if isinstance(self.block, Content):
            return self.block.plain
        if isinstance(self.block, Heading):
            return self.block.text
        return " ".join(statement.text for statement in self.statements).replace("`", "")


def pieces(blocks: Iterable[Drawn], records: Records) -> Iterator[Piece]:
    in_list = False
    for block in blocks:
        piece = Piece(block, tight=in_list and block.kind in LISTS)
        piece.marks = list(marks_of(block, records))
        in_list = block.kind in LISTS
        yield piece


def title_piece(text: str) -> Piece:
    return Piece(ink((text, "bold")), ink(("▍", ACCENT)), signpost=ink("The answer"))


def _lead(block: Drawn | Content) -> Content:
    if not isinstance(block, Prose | Code):
        return BLANK
    sign = ""
    if isinstance(block, Prose):
        bullet = "◦ " if block.depth else "• "
        sign = {"bullet": bullet, "numbered": f"{block.number}. ", "quote": "▎ "}.get(
            block.kind, ""
        )
    return ink(" " * min(INDENT * block.depth, 4 * INDENT), (sign, ACCENT))


def typeset(piece: Piece, width: int, lit: Mark | None = None) -> list[Content]:
    """Prose keeps to a column in the middle; a table may spread beyond it."""
    lines = _lines(piece, width if isinstance(piece.block, Table) else min(width, MEASURE), lit)
    widest = max(MEASURE, lines[0].cell_length if lines else 0)
    lines = [line.pad_left(max(width - widest, 0) // 2) for line in lines]
    return lines if piece.tight else [BLANK, *lines]


def _lines(piece: Piece, width: int, lit: Mark | None) -> list[Content]:
    def written(statements: Iterable[Statement]) -> list[Content]:
        return [_statement(statement, piece, lit) for statement in statements]

    lead = (piece.lead or _lead(piece.block)).truncate(width - 4)
    match piece.block:
        case Heading(text, level):
            lines = hang(lead, with_code(text).stylize_before(KEY if level <= 2 else "bold"), width)
        case Prose(statements, "quote"):
            lines = [lead + line for line in _quote(statements, piece, lit, width - len(lead))]
        case Prose(statements):
            lines = hang(lead, ink(" ").join(written(statements)), width)
        case Table(header, rows):
            lines = _table(piece, Ruled(written(header), list(map(written, rows)), width))
        case Chart() as chart:
            lines = _chart(chart, piece, lit, width)
        case Code() as code:
            drawn = _code(code, piece, lit, width - lead.cell_length)
            lines = [ink(lead, line) for line in drawn]
        case Content() as text:
            lines = hang(lead, text, width)
    return lines


def with_code(text: str) -> Content:
    return ink(*((run, SECOND if is_code else "") for run, is_code in runs(text)))


def _statement(statement: Statement, piece: Piece, lit: Mark | None) -> Content:
    marks = _marks(statement, piece, lit)
    words, stop = statement.parts() if marks else (statement.text, "")
    drawn = with_code(words)
    if statement.is_bold:
        drawn = drawn.stylize("bold")
    text = ink(drawn, marks, stop)
    if piece.is_draft:
        return text.stylize(IN_DRAFT.get(statement.verdict, ""))
    if lit and any(covered is statement for covered in lit.covers):
        return text.stylize_before("on $primary 18%").stylize(LIT)
    if statement.id in piece.added:
        return text.stylize_before("on $success 14%")
    return text


def _marks(statement: Statement, piece: Piece, lit: Mark | None) -> Content:
    """Quiet when the statement has passed; else in its verdict's colour, and with its sign."""
    drawn, warning = [], BLANK
    for index, mark in enumerate(piece.marks):
        if mark.covers[-1] is not statement:
            continue
        sign, tone = verdict_sign(mark.statement.verdict)
        if mark.statement.kind == "unconfirmed":
            tone = WARN
        elif mark.statement.verdict == "supported":
            tone = f"{ACCENT} 70%" if mark.citations else SECOND
        elif mark.citations:
            warning = ink((sign, f"bold {tone}"))
        shown = ink((mark.label, f"reverse bold {ACCENT}" if mark is lit else tone))
        drawn.append(shown.stylize(Style.from_meta({"mark": index})))
        if mark.is_retracted:
            drawn.append(ink((" (retracted)", BAD)))
    return ink(*drawn, warning)


def is_lit(text: Content) -> bool:
    return any(span.style == LIT for span in text.spans)


def _table(piece: Piece, table: Ruled) -> list[Content]:
    piece.parts = len(table.parts)
    lit = table.part_with(is_lit)
    piece.part = min(piece.part, piece.parts - 1) if lit is None else lit
    lines = table.lines(piece.part)
    if piece.parts == 1:
        return lines
    back = ink(("◂ h ", KEY if piece.part else FAINT)).stylize(Style.from_meta({"shift": -1}))
    on = ink((" l ▸", KEY if piece.part < piece.parts - 1 else FAINT))
    on = on.stylize(Style.from_meta({"shift": 1}))
    hint = ink(back, (f" {table.place_of(piece.part)} ", MUTED), on)
    return [spread(BLANK, hint, lines[0].cell_length), *lines]


def _chart(chart: Chart, piece: Piece, lit: Mark | None, width: int) -> list[Content]:
    title = with_code(chart_title(chart)).stylize_before("bold")
    drawing = ink("\n".join(chart_lines(chart, width))).highlight_regex("[─-╋]+", style=RULE)
    drawing = drawing.highlight_regex("[▀-▟]+", style=ACCENT).highlight_regex("·+", style=MUTED)
    for bar, point, tone in zip(BARS, POINTS, SERIES[: len(chart.table.header) - 1], strict=False):
        drawing = drawing.highlight_regex(f"[{bar}{point}]+", style=tone)
    lines = [*title.wrap(width), *drawing.split()]
    if piece.is_draft:
        is_sound = all(cell.verdict not in IN_DRAFT for cell in chart.statements)
        return lines if is_sound else [line.stylize(FAINT) for line in lines]
    caption = ink(("└ ", RULE), ("data ", MUTED), _marks(chart.title, piece, lit))
    return [*lines, caption.stylize(LIT)]


def _quote(
    statements: Sequence[Statement], piece: Piece, lit: Mark | None, width: int
) -> list[Content]:
    """A source's own words, under their heading: a line under "Myths" misleads without it."""
    quotes = [quote for statement in statements for quote in statement.quotes]
    above = (line for quote in quotes[:1] for line in (place_of(quote, ""), lead_in_of(quote)))
    lines = [line for text in above if text for line in text.wrap(width)]
    if not shaped(statements):
        return lines + ink(" ").join(_statement(s, piece, lit) for s in statements).wrap(width)
    for quote in quotes:
        lines += quote_lines(quote, None, label(""), width, None)
    return [*lines, ink(*(_marks(s, piece, lit) for s in statements)).stylize(LIT)]


def highlighted(code: str, language: str) -> list[Content]:
    """A line for each of its own, with the indentation kept."""
    from textual.highlight import highlight  # Pygments takes 40 ms to load

    plain = ink(code.expandtabs(4)).plain
    return highlight(plain, language=language or "text").split(allow_blank=True)


def _code(code: Code, piece: Piece, lit: Mark | None, width: int) -> list[Content]:
    lines = []
    for line in highlighted(code.statement.text, code.language):
        first, *rest = line.fold(max(width - 2, 2))
        lines += [ink(" ", first), *(ink(("↪", FAINT), part) for part in rest)]
    lines = [fit(line, width).stylize_before(CODE_GROUND) for line in lines]
    if piece.is_draft or not code.statement.verdict:
        return [line.stylize(IN_DRAFT.get(code.statement.verdict, "")) for line in lines]
    marks = _marks(code.statement, piece, lit)
    if code.origin == "quoted":
        caption = ink(("from ", MUTED), marks)
    else:
        caption = ink(("written from " if marks else "written", MUTED), marks, (", not run", MUTED))
    copy = keys(("Y", "copy")).stylize(Style.from_meta({"copy": True}))
    return [*lines, spread(ink(("└ ", RULE), caption), copy, width).stylize(LIT)]
