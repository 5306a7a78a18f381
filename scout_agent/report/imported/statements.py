"""Anyone's Markdown report as Scout's blocks, with what each statement cites."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from markdown_it.tree import SyntaxTreeNode

from scout_agent.report.blocks import (
    Block,
    Code,
    Heading,
    Prose,
    Section,
    Statement,
    StatementKind,
    Table,
    label,
    statements_in,
)
from scout_agent.report.imported.addresses import markdown_parser
from scout_agent.report.imported.advice import is_advice
from scout_agent.report.imported.marks import (
    CHIP,
    OPEN,
    REASONING,
    UNCONFIRMED,
    Marker,
    clear,
    unmarked,
)
from scout_agent.report.imported.references import split_references
from scout_agent.text.sentences import sentence_spans
from scout_agent.text.terms import terms

FRONT_MATTER = re.compile(r"\A---\n\w+:(?:.*\n){1,100}?---\n")
COMMENT = re.compile(r"^<!--.*-->[ \t]*$", re.MULTILINE)
# Scout's own reports end with lines in italics on their marks and sums, and may give their quotes.
SIGNATURE = "<!-- Written by Scout -->"
LISTED_SOURCE = re.compile(r"^\d+\. .*\d{4}-\d\d-\d\d", re.MULTILINE)
APPENDIX = re.compile(r"^## .*\n\n### (?:1\.|\(1\)) ", re.MULTILINE)
LEGEND = re.compile(rf"(?:^\*.*\*\n\n){{1,8}}(?=\n*{SIGNATURE})", re.MULTILINE)
RETRACTED = re.compile(r"(?<=\d\]) \((?:[\d, ]{1,80}: )?retracted\)")  # tells of the source
# What the citation chips of chat services turn into when a report is copied out of them.
CHIPS = re.compile(
    "\ue200(?:file)?cite[^\ue200\ue201]*\ue201|(?:file)?cite(?:turn\\d+[a-z]+\\d+)+"
    r"|:contentReference\\?\[oaicite:\d+\\?\](?:\{index=\d+\})?"
    r"|\\?\[(?:cite|citation|web|attached\\?_file): ?\d[\d, ]{0,80}\\?\]"
)
WIDGETS = re.compile("\ue200[^\ue200\ue201]*\ue201" r"|\\?\[cite\\?_start\\?\]")
NAME_WIDGET = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue200\ue201]*\ue201')
SOURCE_COLUMN = re.compile(r"(?:key )?(?:sources?|references?|citations?|links?)(?:\(s\))?", re.I)
NOTHING_FOUND = re.compile(r"\W*+(?:n/?a|not (?:found|stated)|unknown)?\W*", re.IGNORECASE)
ITALIC_LINE = re.compile(r"\*[^*].*\*|_[^_].*_")
CITING_CAPTION = re.compile(r"(?:\*(?:[^*\\]|\\.)*\* )?((?:\[\d+\])+)(?: \(.*\))?")
Piece = Heading | Prose | Table | Code


@dataclass(frozen=True)
class Origin:
    line: int
    addresses: tuple[str, ...] = ()  # as written; in brackets where the report gives none


@dataclass(frozen=True)
class Imported:
    title: str
    sections: tuple[Section, ...]
    origins: dict[str, Origin]  # by statement id
    asides: tuple[str, ...] = ()  # captions and the like that are not checked, but could assert
    words_of_evidence: int = 0  # in its own copies of its quotes

    @property
    def assertions(self) -> list[Statement]:
        """Its facts and reasoning, in the file's order."""
        return [s for s in statements_in(self.sections) if s.kind in ("fact", "reasoning")]


def read_report(markdown: str, asides: Sequence[str] = ()) -> Imported:
    """`asides` is what a conversion to Markdown has set aside already."""
    text, evidence = _split_appendix(_tidied(markdown))
    legend = [line.strip("*") for lines in LEGEND.findall(text) for line in lines.split("\n")]
    body, references = split_references(_blanked(text, FRONT_MATTER, LEGEND, COMMENT, RETRACTED))
    reader = _Reader(Marker(body, references))
    pieces = list(reader.pieces(SyntaxTreeNode(markdown_parser().parse(body))))
    title = ""
    if pieces and isinstance(pieces[0], Heading):
        title = pieces[0].text
        del pieces[0]
    unchecked = tuple(filter(_may_assert, dict.fromkeys([*asides, *reader.captions, *legend])))
    return Imported(title, _sections(pieces), reader.origins, unchecked, len(evidence.split()))


def without_images(markdown: str) -> str:
    """Exports embed their pictures, which can be far longer than their text."""
    return re.sub(r"data:image/[\w+.-]+;base64,[\w+/=]+", "data:", markdown)


def _tidied(markdown: str) -> str:
    text = NAME_WIDGET.sub(r"\1", re.sub(r"\r\n?", "\n", markdown))
    return clear(WIDGETS.sub("", CHIPS.sub(CHIP, text)))


def _split_appendix(text: str) -> tuple[str, str]:
    report, signature, rest = text.rpartition(SIGNATURE)
    ends = [source.end() for source in LISTED_SOURCE.finditer(report)]
    if not ends or not (found := APPENDIX.search(report, ends[-1])):
        return text, ""
    evidence = report[found.start() :]
    return report[: found.start()] + "\n" * evidence.count("\n") + signature + rest, evidence


def _blanked(text: str, *patterns: re.Pattern[str]) -> str:
    """Every line keeps its number."""
    for pattern in patterns:
        text = pattern.sub(lambda found: "\n" * found[0].count("\n"), text)
    return text


class _Reader:
    def __init__(self, marker: Marker) -> None:
        self._marker = marker
        self.origins: dict[str, Origin] = {}
        self.captions: list[str] = []

    def pieces(self, parent: SyntaxTreeNode, depth: int = 0) -> Iterator[Piece]:
        for above, node in pairwise([parent, *parent.children]):
            line = node.map[0] + 1 if node.map else 0
            match node.type:
                case "heading":
                    yield Heading(unmarked(self._marked(node, line))[0], int(node.tag[1]))
                case "blockquote" if _is_quoted_table(node):
                    yield self._quoted_table(node, line)
                case "paragraph":
                    yield self._paragraph(node, above, line, depth)
                case "html_block":
                    visible = re.sub(r"(?s)<!--.*|<(?!/?sup>)[^<>]*>", " ", node.content)
                    yield Prose(self._sentences(self._marker.plain(visible, line), line))
                case "fence" | "code_block":
                    code = Statement(node.content.rstrip("\n"), verdict="unchecked", kind="code")
                    yield Code(code, node.info.strip(), depth=depth)
                case "table":
                    yield self._table(node)
                case "bullet_list" | "ordered_list":
                    yield from self._items(node, depth)
                case "blockquote":
                    yield from self.pieces(node, depth)

    def _quoted_table(self, quotation: SyntaxTreeNode, line: int) -> Prose:
        """It is one passage, which the caption under it cites."""
        rows = []
        for node in quotation.walk():
            if node.type in ("tr", "paragraph"):
                rows.append(
                    " · ".join(part.content for part in node.walk() if part.type == "inline")
                )
            elif node.type == "fence":
                rows.append(node.content.strip())
        assert quotation.next_sibling
        cited = [address for _, address in unmarked(self._marked(quotation.next_sibling, line))[1]]
        text = "; ".join(row for row in rows if row.strip(" ·"))
        return Prose((self._statement(text, "fact", line, cited),), "quote")

    def _items(self, items: SyntaxTreeNode, depth: int) -> Iterator[Piece]:
        for number, item in enumerate(items.children, int(items.attrs.get("start", 1))):
            for position, piece in enumerate(self.pieces(item, depth + 1)):
                if position or not isinstance(piece, Prose):
                    yield piece
                elif items.type == "ordered_list":
                    yield replace(piece, kind="numbered", depth=depth, number=number)
                else:
                    yield replace(piece, kind="bullet", depth=depth)

    def _marked(self, node: SyntaxTreeNode, line: int) -> str:
        inline = node.children[0].token
        return self._marker.inline(inline, line, _shared_marks(node)) if inline else ""

    def _paragraph(
        self, node: SyntaxTreeNode, above: SyntaxTreeNode, line: int, depth: int
    ) -> Prose:
        marked = self._marked(node, line)
        beside = (above.type, node.next_sibling and node.next_sibling.type)
        names_a_table = "table" in beside and self._cited_by_caption(node)
        cites_a_quote = above is not node.parent and _marks_in_caption(above)
        if names_a_table or cites_a_quote or _is_caption(node, above, marked):
            self.captions.append(unmarked(marked)[0])
            return Prose((label(self.captions[-1]),), depth=depth)
        return Prose(self._sentences(marked, line), depth=depth)

    def _sentences(self, marked: str, line: int) -> tuple[Statement, ...]:
        """A sentence with no citation shares the next one in its paragraph."""
        sentences = _cited_sentences(marked)
        statements: list[Statement] = []
        following: list[str] = []
        for text, own in reversed(sentences):
            following = own or following
            kind = _kind(text, own)
            if kind == "fact" and REASONING in following:
                kind = "reasoning"  # one dagger stands for a run of sentences
            statements.append(self._statement(text, kind, line, following))
        return tuple(reversed(statements))

    def _table(self, table: SyntaxTreeNode) -> Table:
        head, *rows = [row for part in table.children for row in part.children]
        header = [unmarked(self._marked(cell, 0))[0] for cell in head.children]
        captioned = self._cited_by_caption(table.next_sibling)
        captioned = captioned or self._cited_by_caption(table.previous_sibling)
        drawn = (self._row(row, header, captioned) for row in rows)
        return Table(tuple(map(label, header)), tuple(drawn))

    def _cited_by_caption(self, node: SyntaxTreeNode | None) -> list[str]:
        """Of a paragraph that only names a table or its source, such as "Query [1]"."""
        if not node or node.type != "paragraph" or not node.map:
            return []
        text, cited = unmarked(self._marked(node, node.map[0] + 1))
        return [] if _asserts(text.strip()) else [address for _, address in cited]

    def _row(
        self, row: SyntaxTreeNode, header: list[str], captioned: list[str]
    ) -> tuple[Statement, ...]:
        """A cell is read with its row's name and header, and shares its row's or table's source."""
        line = row.map[0] + 1 if row.map else 0
        cells = [
            self._cell(cell, column, line)
            for cell, column in zip(row.children, header, strict=True)
        ]
        shared = [address for _, own in cells if REASONING not in own for address in own]
        name, statements = "", []
        if len(cells) > 1:
            name, _ = cells.pop(0)
            statements.append(label(name))
        for column, (text, own) in zip(header[-len(cells) :], cells, strict=True):
            if NOTHING_FOUND.fullmatch(text) or SOURCE_COLUMN.fullmatch(column):
                statements.append(label(text))
                continue
            kind: StatementKind = "reasoning" if REASONING in own else "fact"
            statement = self._statement(text, kind, line, own or shared or captioned)
            statements.append(replace(statement, row=name, column=column))
        return tuple(statements)

    def _cell(self, cell: SyntaxTreeNode, column: str, line: int) -> tuple[str, list[str]]:
        marked = self._marked(cell, line)
        if SOURCE_COLUMN.fullmatch(column):
            marked = self._marker.source_cell(marked)
        text, cited = unmarked(marked)
        return text.strip(), [address for _, address in cited]

    def _statement(self, text: str, kind: StatementKind, line: int, cited: list[str]) -> Statement:
        name = str(len(self.origins))
        addresses = dict.fromkeys(
            address for address in cited if address not in (REASONING, UNCONFIRMED)
        )
        self.origins[name] = Origin(line, tuple(addresses))
        return Statement(text, kind=kind, id=name)


def _marks_in_caption(node: SyntaxTreeNode) -> str:
    """Of a quotation that is cited by the line under it."""
    below = node.next_sibling
    if node.type != "blockquote" or not below or below.type != "paragraph":
        return ""
    caption = CITING_CAPTION.fullmatch(below.children[0].content)
    return caption[1] if caption else ""


def _shared_marks(node: SyntaxTreeNode) -> str:
    """A quotation's caption cites every paragraph in it."""
    return (_marks_in_caption(node.parent) or _shared_marks(node.parent)) if node.parent else ""


def _is_quoted_table(node: SyntaxTreeNode) -> bool:
    return any(child.type == "table" for child in node.children) and bool(_marks_in_caption(node))


def _is_caption(paragraph: SyntaxTreeNode, above: SyntaxTreeNode, marked: str) -> bool:
    """A line in italics under the title, a quote or code tells of the report, not its subject."""
    if not ITALIC_LINE.fullmatch(paragraph.children[0].content):
        return False
    is_second = above.type == "paragraph" and ITALIC_LINE.fullmatch(above.children[0].content)
    top = above.previous_sibling if is_second else above
    is_title = top is not None and top.tag == "h1"
    if above.type == "fence":
        return True
    return (is_title or above.type == "blockquote") and OPEN not in marked


def _may_assert(text: str) -> bool:
    return any(_asserts(text[start:end]) for start, end in sentence_spans(text))


def _cited_sentences(marked: str) -> list[tuple[str, list[str]]]:
    text, cited = unmarked(marked)
    spans = sentence_spans(text)
    starts = [start for start, _ in spans]
    sentences: list[tuple[str, list[str]]] = [(text[start:end], []) for start, end in spans]
    for place, address in cited if spans else ():
        _, own = sentences[max(0, bisect_right(starts, place - 1) - 1)]
        own.append(address)
    return sentences


def _kind(sentence: str, own: list[str]) -> StatementKind:
    if not terms(re.sub(r"(?i)^(?:sources?|see also)\b", "", sentence)):
        return "label"
    if REASONING in own:
        return "reasoning"
    if own:
        return "fact"
    if not _asserts(sentence):
        return "label"
    return "reasoning" if is_advice(sentence) else "fact"


def _asserts(sentence: str) -> bool:
    """Not a question, a lead-in or a label."""
    if sentence.endswith(("?", "？", ":", "：")):
        return False
    is_whole = sentence.endswith((".", "。", "।")) or re.search(r"\d", sentence)
    return len(terms(sentence)) >= (2 if is_whole else 5)


def _sections(pieces: Sequence[Piece], prefix: str = "") -> tuple[Section, ...]:
    """Each heading holds what follows it, up to the next heading that is no deeper."""
    parts: list[tuple[Heading, list[Piece]]] = [(Heading("", level=7), [])]
    for piece in pieces:
        if isinstance(piece, Heading) and piece.level <= parts[-1][0].level:
            parts.append((piece, []))
        elif isinstance(piece, Heading) or piece.statements:
            parts[-1][1].append(piece)
    sections: list[Section] = []
    for heading, inner in parts:
        name = f"{prefix}{len(sections) + 1}"
        if blocks := _blocks(inner, name):
            sections.append(Section(name, label(heading.text), blocks))
    return tuple(sections)


def _blocks(pieces: list[Piece], section: str) -> tuple[Block, ...]:
    own: list[Block] = []
    for position, piece in enumerate(pieces):
        if isinstance(piece, Heading):
            return (*own, *_sections(pieces[position:], f"{section}."))
        own.append(piece)
    return tuple(own)
