"""A thread as one page: each turn's words, then its answer or its version of the report.

One version is open at a time, and the others are a line each.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from textual.content import Content

from scout_agent.journal.events import Waiting
from scout_agent.journal.state import AgentState
from scout_agent.report.blocks import Statement, statements_in
from scout_agent.report.report import Report
from scout_agent.text.wording import count
from scout_tui.feeds import Feed
from scout_tui.look import ACCENT, BAD, GOOD, MUTED, SECOND, SIGNS, dotted, ink, keys
from scout_tui.widgets.document import body_pieces, report_pieces
from scout_tui.widgets.draft import DraftPieces
from scout_tui.widgets.marks import Records
from scout_tui.widgets.quoting import caveats
from scout_tui.widgets.sidebar import notice_rows
from scout_tui.widgets.typeset import Piece

WAITING = ink(("○ Waiting for the turn before it", MUTED))


class TurnView:
    """One mission of a thread."""

    def __init__(self, feed: Feed) -> None:
        self.feed, self.state, self.is_running = feed, AgentState(), True
        refreshes = feed.request.kind == "refresh"
        asked = ink("Refresh" if refreshes else feed.request.goal)
        sign = ink(("↻ " if refreshes else "› ", f"bold {SECOND}"))
        self.question = Piece(asked.stylize_before(f"bold {SECOND}"), sign, signpost=sign + asked)
        self.result: list[Piece] = []  # once it has ended
        self._draft = DraftPieces()
        self.catch_up()

    @property
    def version(self) -> Report | None:
        return self.state.report if self.state.is_version and not self.is_running else None

    @property
    def is_change(self) -> bool:
        return bool(self.state.turn and self.state.turn.is_change)

    @property
    def is_waiting(self) -> bool:
        last = self.feed.events[self.state.events - 1] if self.state.events else None
        return self.is_running and isinstance(last, Waiting) and last.service == "the thread"

    def catch_up(self) -> bool:
        """Take in the events that have come; returns whether anything is new."""
        # Asked in this order, a feed that has come to rest has handed over every event.
        is_over = self.feed.is_over
        events = self.feed.events[self.state.events :]
        for event in events:
            self.state.apply(event)
        if is_over and self.is_running:
            self.is_running = False
            if self.state.status == "running":
                self.state.status = "interrupted"
            self.result = list(self._result())
            return True
        return bool(events)

    def draft(self) -> Iterator[Piece]:
        """What it is writing. Edits show only when they have made the next version."""
        if self.is_waiting:
            yield Piece(WAITING, ink("  "), tight=True)
        if self.state.draft:
            yield from self._draft.of(self.state)

    def _result(self) -> Iterator[Piece]:
        state, records = self.state, Records.of(self.state, self.feed.folder)
        if self.version:
            yield from report_pieces(self.version, records)
            return
        if state.report:
            yield from body_pieces(state.report, records)
            for n, source in enumerate(state.report.sources, 1):
                text = dotted((source.title, MUTED), (source.site, MUTED), caveats(source))
                yield Piece(text, ink((f"[{n}] ", ACCENT)), tight=n > 1)
        else:
            sign, tone = SIGNS[state.status]
            text = dotted((state.status.title(), tone), state.reason, keys(("c", "resume")))
            yield Piece(text, ink((f"{sign} ", tone)))
        for row in notice_rows(state.notices, state.report):
            yield Piece(row.text, row.lead, tight=True)


@dataclass(frozen=True)
class Changes:
    added: frozenset[str]  # ids
    dropped: tuple[Statement, ...]

    @classmethod
    def between(cls, old: Report, new: Report) -> "Changes":
        before, after = _asserted(old), _asserted(new)
        dropped = tuple(statement for id, statement in before.items() if id not in after)
        return cls(frozenset(after.keys() - before.keys()), dropped)

    def __bool__(self) -> bool:
        return bool(self.added or self.dropped)


def _asserted(report: Report) -> dict[str, Statement]:
    return {s.id: s for s in statements_in(report.body) if s.kind != "label"}


def thread_pieces(
    turns: Sequence[TurnView], shown: TurnView | None, compare: bool
) -> Iterator[Piece]:
    """The turns that have ended. With `compare`, the open version shows what it changed."""
    versions = [turn for turn in turns if turn.version]
    for turn in turns:
        if turn.is_running:
            continue
        if not (turn is turns[0] and versions == [turn]):  # else the title bar has the question
            yield turn.question
        if turn in versions and len(versions) > 1:
            yield from _version(turn, versions, turn is shown, compare)
        else:
            yield from turn.result


def _version(
    turn: TurnView, versions: list[TurnView], is_open: bool, compare: bool
) -> Iterator[Piece]:
    index, changes = versions.index(turn), None
    if index > 0 and turn.version and (previous := versions[index - 1].version):
        changes = Changes.between(previous, turn.version)
    line = _version_line(index + 1, changes, is_open, is_last=turn is versions[-1])
    yield Piece(line, ink("  "), tight=True)
    if is_open:
        yield from _compared(turn.result, changes if compare else None)


def _version_line(number: int, changes: Changes | None, is_open: bool, is_last: bool) -> Content:
    parts = [ink((f"{'▾' if is_open else '▸'} Version {number}", "" if is_open else MUTED))]
    if changes:
        parts.append(ink((f"{count(len(changes.added), 'statement')} new", GOOD)))
        parts.append(ink((f"{len(changes.dropped)} gone", MUTED)))
    elif changes is not None:
        parts.append(ink(("no statement changed", MUTED)))
    if not is_open:
        return dotted(*parts)
    hints = [("[ ]", "versions")]
    if changes:
        hints.append(("d", "compare"))
    if not is_last:
        hints.append(("b", "go back to this"))
    return ink(dotted(*parts), "   ", keys(*hints))


def _compared(pieces: Sequence[Piece], changes: Changes | None) -> Iterator[Piece]:
    for statement in changes.dropped if changes else ():
        struck = ink((statement.in_context, f"strike {MUTED}"))
        yield Piece(struck, ink(("  − ", BAD)), tight=True)
    for piece in pieces:
        piece.added = changes.added if changes else frozenset()
        yield piece
