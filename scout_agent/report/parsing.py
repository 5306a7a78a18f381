"""From a writer's Markdown to a draft whose statements await their check."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from scout_agent.report import marks
from scout_agent.report.blocks import BLANK, Chart, Code, Prose, Statement, Table, label
from scout_agent.report.citing import cite, lines_of
from scout_agent.report.draft import Draft, Headline, Piece
from scout_agent.report.evidence import Quote
from scout_agent.report.marks import Notes
from scout_agent.text.cleaning import clean

NOTHING_FOUND = re.compile(r"[-–—?]*|n/?a|not (found|stated)|unknown", re.IGNORECASE)
WRAPPED = re.compile(r"\s*(`{3,})(?:markdown|md)\n(.*?)(?:\1\s*)?", re.DOTALL)
BARE_PIPE = re.compile(r"(?<!\\)\|")
BARE_CITATION = re.compile(r"(?<= )\[([1-9]\d{0,2}(?:, ?\d{1,3})*)\](?=[.:।]?(?:\s|$))")
LONGEST_ROW_LABEL = 12  # words
FORMS: tuple[Literal["bar", "line", "scatter"], ...] = ("bar", "line", "scatter")


def parse(markdown: str, notes: Notes) -> Draft:
    if wrapped := WRAPPED.fullmatch(markdown):
        markdown = wrapped[2]
    pieces = _pieces(_nodes(markdown), notes, 0)
    return tuple(piece.revised(lambda s: [_named(s)]) or piece for piece in pieces)


def with_own_marks(markdown: str) -> str:
    """A weak model may cite [3] for [n3] throughout. Beside real marks, [3] is only text."""
    if re.search(r"\[n\d", markdown):
        return markdown
    parts = re.split(r"(```.*?```|`[^`\n]*`)", markdown, flags=re.DOTALL)
    parts[::2] = (BARE_CITATION.sub(r"[n\1]", prose) for prose in parts[::2])
    return "".join(parts)


def _named(statement: Statement) -> Statement:
    """By all that its ruling depends on, so that a ruling is found again after an edit."""
    spans = [(quote.source, quote.start, quote.end) for quote in statement.quotes]
    parts = (statement.kind, statement.in_context, spans, list(map(str, statement.calculations)))
    return replace(statement, id=sha256(ascii(parts).encode()).hexdigest()[:12])


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
    parser.inline.ruler.before("emphasis", "formula", _formula)
    return parser


def _formula(state: StateInline, silent: bool) -> bool:
    """Its stars are products, not emphasis."""
    found = marks.FORMULA.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _nodes(markdown: str) -> list[SyntaxTreeNode]:
    lines = re.split(r"\r\n?|\n", markdown)
    for token in _parser().parse(markdown) if "|" in markdown else ():
        if token.type == "table_open" and token.map:
            header, end = token.map
            rows = slice(header + 2, end)
            lines[rows] = (_with_whole_cells(row, lines[header]) for row in lines[rows])
    return SyntaxTreeNode(_parser().parse("\n".join(lines))).children


def _with_whole_cells(row: str, header: str) -> str:
    """A bare pipe would end its cell, and the parser drops the cells that are then too many."""
    row = re.sub(r"`[^`]+`", lambda code: BARE_PIPE.sub(r"\\|", code[0]), row)
    for place in reversed(_borders(row)[len(_borders(header)) :]):
        row = f"{row[:place]}\\{row[place:]}"
    return row


def _borders(row: str) -> list[int]:
    """Where one cell ends and the next begins."""
    edges = (len(row) - len(row.lstrip(" >")), len(row.rstrip()) - 1)
    return [pipe.start() for pipe in BARE_PIPE.finditer(row) if pipe.start() not in edges]


def _pieces(nodes: list[SyntaxTreeNode], notes: Notes, depth: int) -> Iterator[Piece]:
    for node in nodes:
        if node.type == "heading" and not depth:
            yield Headline(_label(_words(node)), int(node.tag[1]))
        elif node.type in ("paragraph", "heading"):
            if statements := _sentences(node, notes):
                yield Prose(statements, depth=depth)
        elif node.type == "fence" and node.info.split()[:1] == ["chart"]:
            yield from _chart(node, notes)
        elif node.type in ("fence", "code_block"):
            yield from _code(node, notes, depth)
        elif node.type == "table":
            yield _table(node, notes)
        elif node.type.endswith("_list"):
            yield from _items(node, notes, depth)
        else:
            yield from _pieces(node.children, notes, depth)


def _label(text: str) -> Statement:
    return Statement(text, (), "unchecked", kind="label") if text else label("")


def _sentences(node: SyntaxTreeNode, notes: Notes) -> tuple[Statement, ...]:
    """Only whole sentences can be bold, so that their text stays plain."""
    strong = (marks.sentences(_plain(part), {}) for part in node.walk() if part.type == "strong")
    bold = {statement.parts()[0] for statements in strong for statement in statements}
    statements = marks.sentences(_plain(node), notes)
    return tuple(replace(s, is_bold=s.parts()[0] in bold) for s in statements)


def _items(node: SyntaxTreeNode, notes: Notes, depth: int) -> Iterator[Piece]:
    kind: Literal["bullet", "numbered"] = "bullet" if node.type == "bullet_list" else "numbered"
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        pieces = list(_pieces(item.children, notes, depth + 1))
        if pieces and isinstance(first := pieces[0], Prose) and first.kind == "paragraph":
            pieces[0] = Prose(first.statements, kind, depth, number if kind == "numbered" else 0)
        yield from pieces


def _code(node: SyntaxTreeNode, notes: Notes, depth: int) -> Iterator[Code]:
    language, _, named = node.info.partition("[")
    if text := clean(node.content).strip("\n").rstrip():
        statement = Statement(
            text, cite(marks.quotes_named(named, notes)), "unchecked", kind="code"
        )
        name = re.match(r"\s*([\w+#-]{0,20})", language)
        yield Code(statement, name[1].lower() if name else "", depth=depth)


def _table(node: SyntaxTreeNode, notes: Notes) -> Table:
    head, *lines = (row.children for part in node.children for row in part.children)
    rows = []
    for line in lines:
        first, *cells = (_cell(_plain(cell), notes) for cell in line)
        is_bare = first.kind == "reasoning" and not (first.citations or first.calculations)
        if is_bare and len(first.text.split()) <= LONGEST_ROW_LABEL:
            first = _label(first.text)
        rows.append([first, *cells])
    return _placed(list(map(_words, head)), rows)


def _placed(names: list[str], rows: list[list[Statement]]) -> Table:
    def placed(first: Statement, *cells: Statement) -> tuple[Statement, ...]:
        pairs = zip(cells, names[1:], strict=False)
        others = (replace(cell, row=first.text, column=name) for cell, name in pairs)
        return replace(first, column=names[0]), *others

    return Table(tuple(map(_label, names)), tuple(placed(*row) for row in rows))


def _cell(text: str, notes: Notes) -> Statement:
    statement = marks.whole(text, notes)
    is_backed = statement.text and (statement.citations or statement.calculations)
    if NOTHING_FOUND.fullmatch(statement.text) and not is_backed:
        return label(statement.text or BLANK)
    return statement


def _chart(node: SyntaxTreeNode, notes: Notes) -> Iterator[Piece]:
    """Its first line is the title. Its data is a table below that, or the note that it names."""
    words, _, named = node.info.partition("[")
    line, _, rest = node.content.strip().partition("\n")
    title = marks.whole(clean(line).lstrip("# "), notes)
    quotes = [*marks.quotes_named(named, notes), *title.quotes]
    tables = [_table(table, notes) for table in _nodes(rest) if table.type == "table"]
    title = _label(title.text)
    if not tables:
        # The judge sees the query with the title, and so rules on whether the two agree.
        tables, title = list(quoted_table(quotes)), replace(title, citations=cite(quotes))
    if not tables or len(tables[0].header) < 2:
        reason = "a chart needs a table of labels and values, or a note that holds one"
        yield Prose((replace(title, verdict="unsupported", reason=reason),))
        return
    form = next((form for form in FORMS if form in words.split()), FORMS[0])
    unit = re.search(r"\(([^()]{1,30})\)$", title.text)
    yield Chart(title, form, tables[0], unit[1] if unit else "")


def quoted_table(quotes: list[Quote]) -> Iterator[Table]:
    """Code copies each value from its row, so there is nothing in them to judge."""
    lines = [line for quote in quotes[:1] for line in lines_of(quote) if line.text[0] == "|"]
    if not lines:
        return
    header = lines[0].context.rpartition("\n")[2]
    if not header.startswith("|"):
        header = lines.pop(0).text

    def cells(row: str) -> list[str]:
        return [cell.strip() for cell in BARE_PIPE.split(row)[1:-1]]

    rows = [
        [Statement(text or BLANK, cite([line]), "supported", 1) for text in cells(line.text)]
        for line in lines
        if len(cells(line.text)) == len(cells(header))
    ]
    if rows and cells(header):
        yield _placed(cells(header), [[label(first.text), *rest] for first, *rest in rows])


def _words(node: SyntaxTreeNode) -> str:
    return marks.unmarked(_plain(node))[0].strip()


def _plain(node: SyntaxTreeNode) -> str:
    """A link keeps its words and loses its address: only code makes links."""
    within = "".join(map(_plain, node.children))
    if node.type == "code_inline":
        return f"`{node.content.replace('`', '')}`"
    if node.type == "link" and re.fullmatch(marks.WORDS, within):
        return f"[{within}]"
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type == "em" and node.markup == "*" and _is_within_a_word(node):
        return f"*{within}*"  # 20*30*40 is a product
    return clean(node.content) if node.type == "text" else within


def _is_within_a_word(node: SyntaxTreeNode) -> bool:
    before = node.previous_sibling
    return bool(before and before.type == "text" and re.search(r"[\w)]$", before.content))
