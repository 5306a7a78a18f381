"""A mission's draft as it now stands: written, ruled on and edited. It follows from the state."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from scout_agent.checking.rules import needs_a_quote
from scout_agent.journal.state import AgentState
from scout_agent.report import edits
from scout_agent.report.blocks import Chart, Statement
from scout_agent.report.draft import (
    Draft,
    Piece,
    from_report,
    opening_of,
    statements_of,
    with_rulings,
)
from scout_agent.report.edits import Edit
from scout_agent.report.parsing import parse, quoted_table, with_own_marks

NOT_JUDGED = "it could not be judged"


class Undone(NamedTuple):
    """An edit that would have put failed text in the place of sound text."""

    edit: Edit
    reason: str
    kept: list[Statement]


class Standing(NamedTuple):
    draft: Draft
    undone: list[Undone]  # and not made good by a later edit


def draft_of(state: AgentState) -> Draft:
    return standing(state).draft


def standing(state: AgentState, is_final: bool = False) -> Standing:
    """In the end, what is still unchecked has failed."""
    draft, undone = _written(state, is_final), list[Undone]()
    for edited in state.edits:
        together = with_rulings(edits.apply(draft, edited.edits, state.notes), state.rulings)
        faults = faults_in(together, state, is_final)
        spoiled = [u for edit in edited.edits for u in _spoiled(draft, edit, faults, state)]
        sound = [edit for edit in edited.edits if all(edit != u.edit for u in spoiled)]
        draft = with_rulings(edits.apply(draft, sound, state.notes), state.rulings)
        undone += spoiled * (edited.purpose != "warn")
    there = {statement.in_context for statement in statements_of(draft)}
    return Standing(draft, [u for u in undone if there >= {s.in_context for s in u.kept}])


def _written(state: AgentState, is_final: bool) -> Draft:
    """A report stays as it was unless it has been written anew to its end, and judged."""
    if state.is_revision and state.inherited and state.inherited.report:
        ending = state.draft_ending
        if not state.draft or not ending or ending.failure or (is_final and is_unjudged(state)):
            return current_version(state)
    return _parsed(state)


def _parsed(state: AgentState) -> Draft:
    return with_rulings(parse(with_own_marks(state.draft), state.notes), state.rulings)


def is_unjudged(state: AgentState) -> bool:
    """Whether most of what was written has no ruling."""
    verdicts = [statement.verdict for statement in statements_of(_parsed(state))]
    return 2 * verdicts.count("unchecked") > len(verdicts)


def current_version(state: AgentState) -> Draft:
    """The thread's report, as it stands on today's sources."""
    report = state.inherited.report if state.inherited else None
    pieces = (_redrawn(piece, state) for piece in from_report(report)) if report else ()
    return with_rulings(pieces, state.rulings)


def _redrawn(piece: Piece, state: AgentState) -> Piece:
    """A chart of a query that has been run again shows today's result."""
    if not isinstance(piece, Chart):
        return piece
    drawn_from = {state.sources[q.source] for cell in piece.statements for q in cell.quotes}
    queries = {s.url for s in drawn_from if s.metadata.query and s.origin == "memory"}
    for quote in (note.quotes[0] for note in state.notes.values()):
        source = state.sources[quote.source]
        if {source.url} == queries and source.origin != "memory" and not quote.start:
            return replace(piece, table=next(quoted_table([quote]), piece.table))
    return piece


def _spoiled(
    draft: Draft, edit: Edit, faults: dict[str, str], state: AgentState
) -> Iterator[Undone]:
    """Keep the original if half of its replacement failed the check."""
    old = edits.statements_at(draft, edit.place)
    if edit.action != "replace" or any(statement.verdict == "unsupported" for statement in old):
        return
    edited = edits.apply(draft, [edit], state.notes)
    before = {statement.id for statement in statements_of(draft)}
    new = [statement for statement in statements_of(edited) if statement.id not in before]
    failed = [statement for statement in new if statement.id in faults]
    if failed and 2 * sum(len(s.text) for s in failed) >= sum(len(s.text) for s in new):
        yield Undone(edit, faults[failed[0].id], old)


def faults_in(draft: Draft, state: AgentState, is_final: bool = False) -> dict[str, str]:
    """Why each statement that may not be published may not, by its id."""
    opening, faults = opening_of(draft), {}
    for statement in statements_of(draft):
        if statement.verdict == "unsupported":
            faults[statement.id] = statement.reason or "it failed its check"
        elif statement.verdict == "unchecked" and is_final:
            faults[statement.id] = NOT_JUDGED
        elif statement.verdict == "supported" and statement.kind == "unconfirmed":
            faults[statement.id] = _may_not_be_unconfirmed(statement, opening, state)
    return {id: reason for id, reason in faults.items() if reason}


def _may_not_be_unconfirmed(
    statement: Statement, opening: tuple[Statement, ...], state: AgentState
) -> str:
    if state.request.strict:
        return "no quote was found for it, and this report is strict"
    if state.is_private:
        return "no quote was found for it, and beside private sources every fact needs one"
    if state.is_judge_credulous:
        return "no quote was found for it, and the judge vouched for a false statement too"
    is_backed = any(s.quotes and s.verdict == "supported" for s in opening)
    if statement in opening and (statement == opening[0] or not is_backed):
        return "no quote was found for it, and the answer cannot rest on memory alone"
    return needs_a_quote(statement)
