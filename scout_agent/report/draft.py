"""From a writer's Markdown, which cites notes as [n12], to blocks of sentences with citations.

A parsed sentence is `unchecked` while it awaits a check, `unsupported` when it cites no real note,
and has no verdict when it is only a table's label. `unchecked` with no citation says that it
claims nothing: it is marked [gap], or it leads into a list.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from scout_agent.report.blocks import Block, Citation, Prose, Sentence, Table
from scout_agent.report.evidence import Note
from scout_agent.text.cleaning import clean
from scout_agent.text.sentences import sentence_spans

# Code comes first, so that nothing inside it is taken for a citation.
MARK = re.compile(
    r"`[^`]+`|\s?[\[【(](?P<notes>\^?n\d{1,9}(?:\s?[,;，–-]\s?n?\d{1,9})*|gap)[\]】)]"
    r"|\s(?P<foreign>(?:\[\d{1,3}\])+)",
    re.IGNORECASE,
)
NOTHING_FOUND = re.compile(r"[-–—?]*|n/?a|not (found|stated)|unknown", re.IGNORECASE)
LEANS_BACK = re.compile(
    r"(It|Its|They|Their|This|These|That|Those|He|She|Such|Both)\b|यह|वह|इस|这|它"
)
CONNECTIVE = re.compile(r"(However|Also|Moreover|Instead|Therefore|Similarly|(In|By) \w+), (?=\w)")
LONGEST_LABEL = 8
BLANK = Sentence("—")
Notes = Mapping[int, Note]


def parse(markdown: str, notes: Notes) -> list[Block]:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
    fenced = re.fullmatch(r"\s*```(?:markdown|md)?\n(.*)```\s*", markdown, re.DOTALL)
    tree = SyntaxTreeNode(parser.parse(fenced[1] if fenced else markdown))
    return list(_blocks(tree, notes, "paragraph"))


def _blocks(
    parent: SyntaxTreeNode, notes: Notes, kind: Literal["paragraph", "bullet", "numbered"]
) -> Iterator[Block]:
    """Headings are the outline's to give, and a code block cannot be cited, so both are left."""
    for node in parent.children:
        if node.type == "paragraph" and (sentences := split(_plain(node), notes)):
            yield Prose(sentences, kind)
        elif node.type == "table":
            header, *rows = (
                [_plain(cell) for cell in row.children]
                for part in node.children
                for row in part.children
            )
            cells = (tuple(_cell(c, notes, first=not n) for n, c in enumerate(row)) for row in rows)
            yield Table(tuple(_unmarked(text)[0] for text in header), tuple(cells))
        elif node.type.endswith("_list"):
            yield from _blocks(node, notes, "bullet" if node.type == "bullet_list" else "numbered")
        elif node.type in ("list_item", "blockquote"):
            yield from _blocks(node, notes, kind)


def _plain(node: SyntaxTreeNode) -> str:
    """A link keeps its words and loses its address: only code makes links."""
    if node.type == "code_inline":
        return f"`{node.content.replace('`', '')}`"
    if node.type == "link" and MARK.fullmatch(mark := f"[{''.join(map(_plain, node.children))}]"):
        return mark
    if node.type in ("softbreak", "hardbreak"):
        return " "
    return clean(node.content) if node.type == "text" else "".join(map(_plain, node.children))


def _unmarked(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without its marks, and where in it each mark stood."""
    marks, removed = [], 0

    def take(mark: re.Match[str]) -> str:
        nonlocal removed
        if not mark.lastgroup:
            return mark[0]
        marks.append((mark.start() - removed, mark["notes"] or ""))
        removed += len(mark[0])
        return ""

    return MARK.sub(take, " ".join(text.split())), marks


def split(text: str, notes: Notes) -> tuple[Sentence, ...]:
    bare, marks = _unmarked(text)
    spans = sentence_spans(bare)
    starts, owned = [start for start, _ in spans], [""] * len(spans)
    for position, mark in marks if spans else ():
        owned[max(bisect_left(starts, position) - 1, 0)] += f" {mark}"
    pairs = zip(spans, owned, strict=True)
    return tuple(_sentence(bare[start:end], marked, notes) for (start, end), marked in pairs)


def whole(text: str, notes: Notes) -> Sentence:
    """Text that is checked as one claim, however many sentences it has."""
    bare, marks = _unmarked(text)
    return _sentence(bare, " ".join(mark for _, mark in marks), notes)


def _cell(text: str, notes: Notes, first: bool) -> Sentence:
    cell = whole(text, notes)
    label = first and not cell.citations and len(cell.text.split()) <= LONGEST_LABEL
    return Sentence(cell.text or "—") if label or NOTHING_FOUND.fullmatch(cell.text) else cell


def _sentence(text: str, marks: str, notes: Notes) -> Sentence:
    text = re.sub(r",+(?=[.,]|$)", "", text) if marks.count("n") > 1 and "`" not in text else text
    numbers = dict.fromkeys(map(int, re.findall(r"\d+", marks)))
    cited = [notes[number] for number in numbers if number in notes]
    claims_nothing = "gap" in marks.lower() or text.endswith((":", "："))
    sums = "; ".join(dict.fromkeys(note.calculation for note in cited if note.calculation))
    verdict: Literal["unchecked", "unsupported"] = (
        "unchecked" if cited or claims_nothing else "unsupported"
    )
    return Sentence(text.strip(), cite(cited), verdict, calculation=sums)


def cite(notes: Iterable[Note]) -> tuple[Citation, ...]:
    """One citation for each source, holding that source's quotes."""
    pairs = sorted(((q, note.id) for note in notes for q in note.quotes), key=lambda p: p[0].source)
    citations = []
    for source, group in groupby(pairs, lambda pair: pair[0].source):
        quotes, numbers = zip(*group, strict=True)
        citations.append(
            Citation(source, tuple(dict.fromkeys(quotes)), tuple(dict.fromkeys(numbers)))
        )
    return tuple(citations)


def with_marks(sentence: Sentence) -> str:
    """A sentence as a writer would have written it."""
    numbers = dict.fromkeys(number for citation in sentence.citations for number in citation.notes)
    words, stop = sentence.parts()
    gap = " [gap]" * (sentence.verdict == "unchecked" and not numbers)
    return words + "".join(f" [n{number}]" for number in numbers) + gap + stop


def headers(blocks: Iterable[Block]) -> Iterator[str]:
    """For each sentence in order, what it is read with: a cell's row and column, or nothing."""
    for block in blocks:
        if isinstance(block, Prose):
            yield from ("" for _ in block.sentences)
        elif isinstance(block, Table):
            for row in block.rows:
                yield f"{block.header[0]}: "
                yield from (f"{row[0].text}, {column}: " for column in block.header[1:])


def rebuild(blocks: Iterable[Block], sentences: Sequence[Sentence | None]) -> list[Block]:
    """Put sentences back in order, closing up where one is None."""
    supply, kept = iter(sentences), list[Block]()
    for block in blocks:
        if isinstance(block, Table):
            rows = [tuple(next(supply) or BLANK for _ in row) for row in block.rows]
            # A row's label is checked as part of its cells, so it cannot stay without one.
            if rows := [r for r in rows if r[0] is not BLANK and any(cell.verdict for cell in r)]:
                kept.append(Table(block.header, tuple(rows)))
        elif isinstance(block, Prose) and (
            left := [s for _ in block.sentences if (s := next(supply))]
        ):
            kept.append(Prose(tuple(left), block.kind))
    return [
        block
        for block, then in zip(kept, [*kept[1:], None], strict=False)
        if not _leads_nowhere(block, then)
    ]


def _leads_nowhere(block: Block, then: Block | None) -> bool:
    only = block.sentences[0] if isinstance(block, Prose) and len(block.sentences) == 1 else None
    leads = only and not only.verdict and only.text.endswith((":", "："))
    return bool(leads) and (not then or then.kind == "paragraph")


def standing_alone(text: str) -> str | None:
    """A sentence as it reads once the one before it is gone; None if it would change meaning."""
    if connective := CONNECTIVE.match(text):
        rest = text[connective.end() :]
        joins = connective[2] is None or connective[1].endswith(("contrast", "addition", "turn"))
        text = rest[0].upper() + rest[1:] if joins else text
    return None if LEANS_BACK.match(text) else text
