"""From a writer's Markdown to blocks of statements that await their check, and back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from textwrap import indent
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from scout_agent.report import marks
from scout_agent.report.blocks import (
    BLANK,
    Block,
    Code,
    Heading,
    Prose,
    Section,
    Statement,
    Table,
    flatten,
    label,
)
from scout_agent.report.citing import cite
from scout_agent.report.marks import Evidence
from scout_agent.text.cleaning import clean

NOTHING_FOUND = re.compile(r"[-–—?]*|n/?a|not (found|stated)|unknown", re.IGNORECASE)
WRAPPED = re.compile(r"\s*(`{3,})(?:markdown|md)\n(.*)\1\s*", re.DOTALL)
BARE_PIPE = re.compile(r"(?<!\\)\|")
LONGEST_ROW_LABEL = 12  # words


def unchecked_label(text: str) -> Statement:
    return Statement(text, (), "unchecked", kind="label") if text else label("")


def parse(markdown: str, evidence: Evidence, id: str = "0", heading: str = "") -> Section:
    """Any heading in the text, but for the section's own, begins a section within it."""
    if wrapped := WRAPPED.fullmatch(markdown):
        markdown = wrapped[2]
    parser = _parser()
    lines = re.split(r"\r\n?|\n", markdown)
    for token in parser.parse(markdown):
        if token.type == "table_open" and token.map:
            header, end = token.map
            rows = slice(header + 2, end)
            lines[rows] = (_with_whole_cells(row, lines[header]) for row in lines[rows])
    nodes = SyntaxTreeNode(parser.parse("\n".join(lines))).children
    if nodes and nodes[0].type == "heading" and _words(nodes[0]).casefold() == heading.casefold():
        nodes = nodes[1:]
    return Section(id, unchecked_label(heading), _nested(nodes, id, evidence))


def sentences(markdown: str, evidence: Evidence) -> tuple[Statement, ...]:
    """Of a line of text that is to take a statement's place."""
    return _sentences(SyntaxTreeNode(_parser().parseInline(markdown)), evidence)


def plain(markdown: str) -> str:
    return _plain(SyntaxTreeNode(_parser().parseInline(markdown)))


def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")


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


def _nested(nodes: list[SyntaxTreeNode], id: str, evidence: Evidence) -> tuple[Block, ...]:
    blocks: list[Block] = []
    groups: list[tuple[SyntaxTreeNode, list[SyntaxTreeNode]]] = []
    for node in nodes:
        if node.type == "heading" and not (groups and node.tag > groups[-1][0].tag):
            groups.append((node, []))
        elif groups:
            groups[-1][1].append(node)
        else:
            blocks += _blocks(node, evidence, 0)
    for number, (heading, within) in enumerate(groups, 1):
        own = f"{id}.{number}"
        blocks.append(
            Section(own, unchecked_label(_words(heading)), _nested(within, own, evidence))
        )
    return tuple(blocks)


def _blocks(node: SyntaxTreeNode, evidence: Evidence, depth: int) -> Iterator[Block]:
    if node.type in ("paragraph", "heading"):
        if statements := _sentences(node, evidence):
            yield Prose(statements, depth=depth)
    elif node.type in ("fence", "code_block"):
        yield from _code(node, evidence, depth)
    elif node.type == "table":
        yield _table(node, evidence)
    elif node.type.endswith("_list"):
        yield from _items(node, evidence, depth)
    else:
        for child in node.children:
            yield from _blocks(child, evidence, depth)


def _sentences(node: SyntaxTreeNode, evidence: Evidence) -> tuple[Statement, ...]:
    """Only a whole sentence can be bold, so that its text stays plain."""
    bold = {label(_words(part)).parts()[0] for part in node.walk() if part.type == "strong"}
    statements = marks.sentences(_plain(node), evidence)
    return tuple(replace(s, is_bold=s.parts()[0] in bold) for s in statements)


def _items(node: SyntaxTreeNode, evidence: Evidence, depth: int) -> Iterator[Block]:
    kind: Literal["bullet", "numbered"] = "bullet" if node.type == "bullet_list" else "numbered"
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        blocks = list(_blocks(item, evidence, depth + 1))
        if blocks and isinstance(first := blocks[0], Prose) and first.kind == "paragraph":
            blocks[0] = Prose(first.statements, kind, depth, number if kind == "numbered" else 0)
        yield from blocks


def _code(node: SyntaxTreeNode, evidence: Evidence, depth: int) -> Iterator[Code]:
    language, _, named = node.info.partition("[")
    if text := clean(node.content).strip("\n").rstrip():
        notes = marks.notes_named(named, evidence)
        statement = Statement(text, cite(notes), "unchecked", kind="code")
        name = re.match(r"\s*([\w+#-]{0,20})", language)
        yield Code(statement, name[1].lower() if name else "", depth=depth)


def _table(node: SyntaxTreeNode, evidence: Evidence) -> Table:
    head, *lines = (row.children for part in node.children for row in part.children)
    names = list(map(_words, head))
    rows = []
    for line in lines:
        first, *cells = (cell(_plain(node), evidence) for node in line)
        if first.lead == first.text and len(first.text.split()) <= LONGEST_ROW_LABEL:
            first = unchecked_label(first.text)
        pairs = zip(cells, names[1:], strict=True)
        placed = (replace(own, row=first.text, column=name) for own, name in pairs)
        rows.append((replace(first, column=names[0]), *placed))
    return Table(tuple(map(unchecked_label, names)), tuple(rows))


def cell(text: str, evidence: Evidence) -> Statement:
    statement = marks.whole(text, evidence)
    if NOTHING_FOUND.fullmatch(statement.text) and not (statement.text and statement.citations):
        return label(statement.text or BLANK)
    return statement


def _words(node: SyntaxTreeNode) -> str:
    return marks.unmarked(_plain(node))[0].strip()


def _plain(node: SyntaxTreeNode) -> str:
    """A link keeps its words and loses its address: only code makes links."""
    within = "".join(map(_plain, node.children))
    if node.type == "code_inline":
        return f"`{node.content.replace('`', '')}`"
    if node.type == "link" and re.fullmatch(marks.REFERENCES, within):
        return f"[{within}]"
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type == "em" and node.markup == "*" and _is_within_a_word(node):
        return f"*{within}*"  # 20*30*40 is a product
    return clean(node.content) if node.type == "text" else within


def _is_within_a_word(node: SyntaxTreeNode) -> bool:
    before = node.previous_sibling
    return bool(before and before.type == "text" and re.search(r"[\w)]$", before.content))


def as_written(blocks: Iterable[Block]) -> str:
    """Blocks as a writer would have written them, for a model to read or revise."""
    return "\n\n".join(map(_written, flatten(blocks, level=3)))


def _written(block: Heading | Prose | Table | Code) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {text}"
        case Table(header, rows):
            lines = [map(marks.marked, row) for row in (header, *rows)]
            cells = [" | ".join(text.replace("|", r"\|") for text in line) for line in lines]
            cells.insert(1, " | ".join("-" * len(header)))
            return "\n".join(f"| {line} |" for line in cells)
        case Code(statement, language, _, depth):
            fenced = f"```{language} [{marks.references(statement)}]\n{statement.text}\n```"
            return indent(fenced, "   " * depth)
        case Prose(statements, kind, depth, number):
            sign = {"bullet": "- ", "numbered": f"{number}. ", "quote": "> "}.get(kind, "")
            return "   " * depth + sign + " ".join(map(marks.marked, statements))
