"""A report as it streams in: without marks, and grey until the judge has ruled on it."""

import re
from collections.abc import Iterator

from scout_agent.journal.state import AgentState
from scout_agent.report import draft
from scout_agent.report.blocks import Heading
from scout_agent.report.report import Report
from scout_tui.look import GOOD, WARN, ink
from scout_tui.widgets.document import DocumentView, report_pieces
from scout_tui.widgets.marks import Records
from scout_tui.widgets.typeset import LISTS, Piece, title_piece

# Where a block that is not nested begins. Fenced code is matched too, so as to be passed over.
BOUNDARY = re.compile(
    r"^ *(`{3,}).*?(?:^ *\1|\Z)|(?P<cut>\n\n(?=[^\s`])|\n(?=[-*] |\d+\. ))",
    re.MULTILINE | re.DOTALL,
)
UNFINISHED_MARK = re.compile(r"\s?(?:\[(?:n\d[^\]\n]*|[a-z]{0,5})|\{(?:=[^}\n]*)?)\Z")


class DraftPieces:
    """While it streams it is parsed block by block, so that a new word costs only its own."""

    def __init__(self) -> None:
        self._version: object = None
        self._parsed: dict[str, list[Piece]] = {}

    def of(self, state: AgentState) -> list[Piece]:
        # The parser and the checks are not needed to read a stored report.
        from scout_agent.checking.drafts import draft_of
        from scout_agent.report.parsing import parse

        version = len(state.rulings), len(state.edits), state.draft_ending
        known = self._parsed if version == self._version else {}
        self._version, self._parsed = version, {}
        if state.draft_ending or state.edits:
            self._parsed[""] = known.get("") or list(map(_piece, draft_of(state)))
            pieces = self._parsed[""]
        else:
            pieces = []
            for chunk in _chunks(state.draft):
                if chunk not in known:
                    ruled = draft.with_rulings(parse(chunk, state.notes), state.rulings)
                    known[chunk] = list(map(_piece, ruled))
                self._parsed[chunk] = known[chunk]
                pieces += known[chunk]
        in_list = False
        for piece in pieces:
            is_item = getattr(piece.block, "kind", "") in LISTS
            piece.tight, in_list = in_list and is_item, is_item
        return pieces


def _chunks(markdown: str) -> Iterator[str]:
    start = 0
    for found in BOUNDARY.finditer(markdown):
        if found["cut"]:
            yield markdown[start : found.start()]
            start = found.end()
    last = UNFINISHED_MARK.sub("", markdown[start:])
    yield "".join(last.rsplit("**", 1)) if last.count("**") % 2 else last


def _piece(block: draft.Piece) -> Piece:
    if not isinstance(block, draft.Headline):
        return Piece(block, is_draft=True)
    if block.level == 1:
        return title_piece(block.statement.text)
    return Piece(Heading(block.statement.text, block.level))


class Draft(DocumentView):
    follows = True

    def __init__(self) -> None:
        super().__init__("Draft", id="draft")
        self._report: Report | None = None
        self._pieces = DraftPieces()

    @property
    def awaits_judge(self) -> bool:
        statements = (statement for piece in self.items for statement in piece.statements)
        return any(statement.verdict == "unchecked" for statement in statements)

    def sync(self, state: AgentState) -> None:
        if state.report and (state.phase not in ("write", "edit") or state.status != "running"):
            if state.report is not self._report:
                self._report, self.following = state.report, False
                self.retitle(ink("Draft · ", ("✓ checked", GOOD)))
                self.show(list(report_pieces(state.report, Records(state.sources))))
                self.scroll_line(0)
        elif state.draft or state.edits:
            self.following |= self._report is not None
            self._report = None
            self.retitle(ink("Draft · ", ("grey is not yet checked", WARN)))
            self.show(self._pieces.of(state))
