"""Gathers each statement's evidence, has it ruled on, and makes notes of the passages that held."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from scout_agent.checking.judge import Case, Judge, Ruling
from scout_agent.checking.leads import FLAG, Leads
from scout_agent.errors import SourceError
from scout_agent.journal.files import Journal
from scout_agent.report.blocks import Statement
from scout_agent.report.citing import cite, passing_note, verbatim
from scout_agent.report.evidence import Note, Quote, readings
from scout_agent.sources.store import Label, SourceStore
from scout_agent.tools.calculator import evaluate, expressions, with_result
from scout_agent.tools.notes import keep


@dataclass(frozen=True)
class Prepared:
    statement: Statement
    remark: str = ""
    fault: str = ""  # what settles it without a judge
    guesses: frozenset[Quote] = frozenset()  # quotes that stay only if the judge relies on them


class Examiner:
    def __init__(self, journal: Journal, store: SourceStore, leads: Leads, judge: Judge) -> None:
        self._journal, self._state, self._store = journal, journal.state, store
        self._leads, self._judge = leads, judge

    async def examine(
        self, statements: Sequence[Statement], passed: Mapping[object, Statement]
    ) -> list[Statement]:
        """Each comes back `supported`, `unsupported` with its reason, or still `unchecked`.

        A label that passes has no verdict. What is in `passed`, by `identity`, is not judged again.
        """
        settled = {
            s.id: replace(passed[identity(s)], id=s.id) for s in statements if identity(s) in passed
        }
        open_ = [s for s in statements if s.verdict == "unchecked" and s.id not in settled]
        prepared = await asyncio.gather(*map(self._prepare, open_))
        for one in prepared:
            if one.fault:
                settled[one.statement.id] = replace(
                    one.statement, verdict="unsupported", reason=one.fault
                )
        asked = [one for one in prepared if not one.fault]
        rulings = await self._judge.rule([self._case(one, statements, settled) for one in asked])
        for one, ruling in zip(asked, rulings, strict=True):
            settled[one.statement.id] = self._ruled(one, ruling)
        return [settled.get(statement.id, statement) for statement in statements]

    async def _prepare(self, statement: Statement) -> Prepared:
        if statement.kind == "code":
            return await self._prepare_code(statement)
        if statement.lead:
            lead = self._with_passages(statement, await self._leads.look_up(statement))
            return Prepared(lead, guesses=frozenset(lead.quotes))
        if statement.kind == "reasoning" and statement.calculation:
            return _calculated(statement)
        return Prepared(statement)

    async def _prepare_code(self, code: Statement) -> Prepared:
        labels, nowhere = await self._leads.for_code(code)
        if flags := list(filter(FLAG.fullmatch, nowhere)):
            await self._leads.search(_command_with(flags, code.text))
            labels, nowhere = await self._leads.for_code(code)
        named, code = code.quotes, self._with_passages(code, labels)
        if flags := list(filter(FLAG.fullmatch, nowhere)):
            return Prepared(code, fault=f"no source has {', '.join(flags)}")
        if nowhere and not code.citations:
            return Prepared(code, fault="it names no source for what it depends on")
        remark = f"No source has these names: {', '.join(nowhere)}." if nowhere else ""
        return Prepared(code, remark, guesses=frozenset(code.quotes).difference(named))

    def _with_passages(self, statement: Statement, labels: list[Label]) -> Statement:
        found = [passing_note(self._store.quote(label)) for label in labels]
        return replace(statement, citations=cite([*self._notes(statement), *found]))

    def _notes(self, statement: Statement) -> list[Note]:
        """Its notes, and a passing one for each quote that is in none of them."""
        notes = [
            self._state.notes[number] for number in statement.notes if number in self._state.notes
        ]
        noted = {quote for note in notes for quote in note.quotes}
        return notes + [passing_note(quote) for quote in statement.quotes if quote not in noted]

    def _case(
        self, one: Prepared, neighbours: Sequence[Statement], settled: Mapping[str, Statement]
    ) -> Case:
        statement, remark = one.statement, one.remark
        sums = [statement.calculation, *(premise.calculation for premise in statement.premises)]
        quotes = readings(statement.quotes, self._state.sources, sums)
        position = next(n for n, other in enumerate(neighbours) if other.id == statement.id)
        # The judge reads statements in order, but is not asked about those already settled.
        before = neighbours[max(position - 1, 0)]
        is_unseen = before.id in settled or before.verdict != "unchecked"
        stays = before.text and before.verdict != "unsupported"
        if is_unseen and stays and before.kind != "code" and not statement.column:
            remark = f"It follows “{before.text}” {remark}".strip()
        return Case(
            statement.in_context, quotes, "lead" if statement.lead else statement.kind, remark
        )

    def _ruled(self, one: Prepared, ruling: Ruling) -> Statement:
        statement = one.statement
        if not ruling.is_final:
            return statement
        if ruling.verdict != "supported":
            return replace(statement, verdict="unsupported", reason=ruling.reason)
        if statement.kind == "label":
            return replace(statement, verdict=None)
        passed = replace(statement, verdict="supported", score=ruling.score, lead="")
        if statement.kind == "reasoning":
            notes = [self._saved(note, note.claim) for note in self._notes(statement)]
            return replace(passed, premises=tuple(map(verbatim, notes)))
        unused = one.guesses - _used(statement.quotes, ruling.used)
        notes = [note for note in self._notes(statement) if not unused.issuperset(note.quotes)]
        if statement.lead and not notes:  # the judge has not said which of them state it
            notes = self._notes(statement)
        claim = statement.in_context if statement.kind == "fact" else ""
        return replace(passed, citations=cite(self._saved(n, claim or n.claim) for n in notes))

    def _saved(self, note: Note, claim: str) -> Note:
        """A published fact always comes from a note."""
        return note if note.id else keep(self._journal, 0, claim, note.quotes)


def identity(statement: Statement) -> object:
    """What must be the same for an earlier ruling to hold."""
    return statement.kind, statement.in_context, frozenset(statement.quotes)


def _used(quotes: list[Quote], positions: tuple[int, ...]) -> set[Quote]:
    return {quote for position, quote in enumerate(quotes) if position in positions}


def _calculated(reasoning: Statement) -> Prepared:
    try:
        sums = [
            with_result(expression, evaluate(expression)[0], reasoning.text)
            for expression in expressions(reasoning.calculation)
        ]
    except SourceError as error:
        return Prepared(reasoning, fault=str(error))
    return Prepared(replace(reasoning, calculation="; ".join(sums)))


def _command_with(flags: list[str], code: str) -> str:
    line = next(line for line in code.splitlines() if flags[0] in line)
    return " ".join([line.split()[0].rpartition("/")[2], *flags])
