"""A report as it streams in: grey and without marks, until each section has been checked."""

import re
from collections.abc import Iterator

from scout_agent.journal.plan import OPENING, PlannedSection
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Code, Drawn, Heading, Prose, Statement, Table, flatten, label
from scout_agent.report.marks import unmarked
from scout_agent.report.report import Report
from scout_tui.look import GOOD, MUTED, WARN, ink
from scout_tui.widgets.document import Document, report_pieces
from scout_tui.widgets.marks import Records
from scout_tui.widgets.tables import cells_of
from scout_tui.widgets.typeset import LISTS, Piece, pieces, title_piece

# A fenced block, a table, a heading, or a paragraph or an item; any of them may break off.
CHUNK = re.compile(
    r"^ *```.*(?:\n(?! *```).*)*(?:\n *```.*)?|^\|.*(?:\n\|.*)*|^#.*|^.*\S.*(?:\n *[^\W\d].*)*",
    re.MULTILINE,
)
LINE = re.compile(r"( *)(?:(#+)\s|([-*+])\s|(\d{1,9})\.\s)?(.*)", re.DOTALL)
UNFINISHED_MARK = re.compile(r"\s?\[(?:[np]\d[^\]]*|(?:so|lead|†)\b[^\]]*|[a-z]{0,4})$")


class DraftPieces:
    """Paragraphs are read one by one, so that a new word costs one and not a section."""

    def __init__(self) -> None:
        self._sections: dict[int, tuple[object, list[Piece]]] = {}
        self._chunks: dict[tuple[str, bool], Piece] = {}

    def of(self, state: AgentState, section: PlannedSection) -> list[Piece]:
        checked, text = state.sections.get(section.id), state.drafts.get(section.id, "")
        version = section.heading, checked or text
        if section.id not in self._sections or self._sections[section.id][0] != version:
            if checked:
                self._chunks.clear()
                body = list(pieces(flatten(checked.content.blocks, level=3), Records()))
            else:
                body = list(self._unchecked(text, section.heading))
            if section.heading and section.id != OPENING:
                body.insert(0, Piece(Heading(section.heading)))
            self._sections[section.id] = version, body
        return self._sections[section.id][1]

    def _unchecked(self, markdown: str, heading: str) -> Iterator[Piece]:
        in_list = False
        for chunk in CHUNK.findall(markdown):
            if (chunk, in_list) not in self._chunks:
                block = _sketch(chunk)
                piece = self._chunks[chunk, in_list] = next(pieces([block], Records()))
                piece.style, piece.tight = MUTED, in_list and block.kind in LISTS
            piece = self._chunks[chunk, in_list]
            in_list = isinstance(piece.block, Prose) and piece.block.kind in LISTS
            if not (isinstance(piece.block, Heading) and piece.text == heading):
                yield piece


def planned_sections(state: AgentState) -> tuple[PlannedSection, ...]:
    """The opening streams before there is an outline."""
    return state.outline.sections if state.outline else (PlannedSection(OPENING),)


class Draft(Document):
    follows = True

    def __init__(self) -> None:
        super().__init__("Draft", id="draft")
        self._report: Report | None = None
        self._pieces = DraftPieces()
        self._title_piece = title_piece("")

    def sync(self, state: AgentState) -> None:
        if state.report and (state.phase != "write" or state.status != "running"):
            if state.report is not self._report:
                self._report, self.following = state.report, False
                self.retitle(ink("Draft · ", ("✓ checked", GOOD)))
                self.show(list(report_pieces(state.report, Records(state.sources))))
                self.scroll_line(0)
        elif state.outline or state.drafts:
            self._show_sections(state)

    def _show_sections(self, state: AgentState) -> None:
        self.following |= self._report is not None
        self._report = None
        self.retitle(ink("Draft · ", ("grey is not yet checked", WARN)))
        planned = state.outline.title if state.outline else state.frame.title
        title = planned or state.request.goal
        if self._title_piece.text != title:
            self._title_piece = title_piece(title)
        sections = (self._pieces.of(state, section) for section in planned_sections(state))
        self.show([self._title_piece, *(piece for part in sections for piece in part)])


def _sketch(chunk: str) -> Drawn:
    """A rough reading of a chunk that may end in the middle of a word or of a mark."""
    if chunk.lstrip().startswith("```"):
        fence, _, code = chunk.partition("\n")
        language = "".join(re.findall(r"```(\w*)", fence)[:1])
        code = re.sub(r"\n? *`{1,3}\s*$", "", code)
        return Code(Statement(code, kind="code"), language)
    if chunk.startswith("|"):
        header, *rows = [tuple(label(_words(c)) for c in row) for row in cells_of(chunk)] or [()]
        return Table(header, tuple(rows))
    indent, hashes, bullet, number, rest = LINE.findall(chunk)[0]
    statements, depth = (label(_words(rest)),), (len(indent) + 1) // 3
    if hashes:
        return Heading(statements[0].text, 3)
    if number:
        return Prose(statements, "numbered", depth, int(number))
    return Prose(statements, "bullet" if bullet else "paragraph", depth)


def _words(text: str) -> str:
    return unmarked(UNFINISHED_MARK.sub("", text.replace("**", "")))[0]
