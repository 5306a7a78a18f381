"""Checks one section: what fails is repaired once and checked again, or else removed and listed."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count

from scout_agent.checking.examiner import Examiner, identity
from scout_agent.checking.judge import Judge
from scout_agent.checking.leads import Leads
from scout_agent.errors import ModelError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.llm.client import Model
from scout_agent.report import draft, marks, removal
from scout_agent.report.blocks import (
    Block,
    Removed,
    Revision,
    Section,
    Statement,
    label,
    statements_in,
)
from scout_agent.report.citing import as_quotes, passing_note
from scout_agent.report.evidence import Note
from scout_agent.roles import repairer
from scout_agent.roles.material import Material, by_relevance
from scout_agent.roles.prompting import goal_of
from scout_agent.sources.searcher import Searcher
from scout_agent.sources.store import Label

REPAIR_TOKENS, NOTES_A_FAULT = 8000, 4  # besides the failed statements' own, which come first
LEAD_MARK = re.compile(r"\[lead[^\[\]]*\][^\n]*?(?:\n|[.!?।。] )", re.IGNORECASE)


class Checker:
    def __init__(self, journal: Journal, searcher: Searcher, model: Model) -> None:
        self._journal, self._state, self._store = journal, journal.state, searcher.store
        self._model, self._leads = model, Leads(journal, searcher)
        self._ids = map(str, count(1))
        self._previewed: dict[int, int] = {}

    async def close(self) -> None:
        await self._leads.close()

    def evidence(self, reference: str) -> Note | None:
        if reference.startswith("n"):
            return self._state.notes.get(int(reference[1:]))
        named = Label(*map(int, reference[1:].split(".")))
        return passing_note(self._store.quote(named)) if self._store.holds(named) else None

    def preview(self, number: int, markdown: str) -> None:
        """Look for the quotes of a draft's leads while the rest of it is still being written."""
        ends = [found.end() for found in LEAD_MARK.finditer(markdown)]
        if ends and ends[-1] != self._previewed.get(number):
            self._previewed[number] = ends[-1]
            for statement in draft.parse(markdown[: ends[-1]], self.evidence).statements:
                if statement.lead and statement.lead != statement.text:
                    self._leads.look_up(statement)

    async def check(self, number: int, section: Section) -> ev.SectionChecked:
        judge = Judge(self._model, goal_of(self._state))
        examiner = Examiner(self._journal, self._store, self._leads, judge)
        section = _revised(section, lambda statement: [replace(statement, id=next(self._ids))])
        earlier = self._state.earlier.values()
        passed = {identity(s): s for s in statements_in(earlier) if self._still_stands(s)}
        section = _with(section, await examiner.examine(section.statements, passed))
        if _faults(section) and not judge.failure:
            section = await self._repaired(section, examiner)
        unjudged = [s for s in section.statements if s.verdict == "unchecked"]
        faults = _faults(section) | {s.id: "it could not be judged" for s in unjudged}
        left, gone = removal.without(section, faults)
        removed = tuple(
            Removed(s.in_context, gone[s.id]) for s in section.statements if s.id in gone
        )
        if not unjudged:
            return ev.SectionChecked(number, left, removed, "", removal.lost_steps(section, gone))
        quotes = as_quotes(self._notes_of([s for s in unjudged if not s.lead]))
        return ev.SectionChecked(number, _followed_by(left, quotes), removed, judge.failure)

    def _still_stands(self, statement: Statement) -> bool:
        return statement.verdict in ("supported", None) and all(
            number in self._state.notes for number in statement.notes
        )

    def _notes_of(self, statements: Sequence[Statement]) -> list[Note]:
        numbers = dict.fromkeys(number for statement in statements for number in statement.notes)
        return [self._state.notes[number] for number in numbers]

    async def _repaired(self, section: Section, examiner: Examiner) -> Section:
        """A fix takes a statement's place only if it passes; else the first fault is listed."""
        statements, faults = [s for s in section.statements if s.text], _faults(section)
        failed = [statement for statement in statements if statement.id in faults]
        material, goal = await self._material(failed), goal_of(self._state)
        try:
            texts = await repairer.repair(statements, faults, goal, material, self._model)
        except ModelError as error:
            self._journal.notice(f"Statements that failed their check were not repaired. {error}")
            return section
        fixes = {s.id: list(self._fixes(s, texts[s.id])) for s in statements if texts.get(s.id)}
        mended = [fix for statement in statements for fix in fixes.get(statement.id, [statement])]
        examined = {s.id: s for s in await examiner.examine(mended, {})}

        def revise(statement: Statement) -> list[Statement]:
            own = [examined[fix.id] for fix in fixes.get(statement.id, ())]
            sound = [fix for fix in own if fix.verdict in ("supported", None)]
            # A sound sentence outlives a bad rewording.
            if not sound or (statement.id not in faults and sound != own):
                return [statement]
            return own

        return _revised(section, revise)

    async def _material(self, failed: list[Statement]) -> Material:
        async def passages(statement: Statement) -> list[Label]:
            if statement.lead:
                await self._leads.search(statement.lead)
            return await self._leads.at_hand(statement)

        found = await asyncio.gather(*map(passages, failed))
        subject = " ".join(statement.in_context for statement in failed)
        near = by_relevance(list(self._state.notes.values()), subject)[
            : NOTES_A_FAULT * len(failed)
        ]
        notes = list(dict.fromkeys(self._notes_of(failed) + near))
        labels = list(dict.fromkeys(chain.from_iterable(found)))
        return Material(notes, labels, self._store, self._state.sources, REPAIR_TOKENS)

    def _fixes(self, failed: Statement, text: str) -> Iterator[Statement]:
        if failed.kind == "code":
            fenced = text if "```" in text else f"``` [{marks.references(failed)}]\n{text}\n```"
            parsed = draft.parse(fenced, self.evidence).statements
            fixes = [statement for statement in parsed if statement.kind == "code"][:1]
        elif failed.kind == "label" and not failed.text.endswith((":", ".")):
            fixes = [draft.unchecked_label(marks.unmarked(draft.plain(text))[0])]
        elif failed.column:
            words = re.sub(r"^\(cell [^()]*\) ", "", draft.plain(text))
            fixes = [draft.cell(words, self.evidence)]
        else:
            fixes = list(draft.sentences(text, self.evidence))
        for fix in fixes:
            yield replace(fix, id=next(self._ids), row=failed.row, column=failed.column)


def _faults(section: Section) -> dict[str, str]:
    return {s.id: s.reason for s in section.statements if s.verdict == "unsupported"}


def _revised(section: Section, revise: Revision) -> Section:
    return section.revised(revise) or replace(section, heading=label(""))


def _with(section: Section, statements: Sequence[Statement]) -> Section:
    by_id = {statement.id: statement for statement in statements}
    return _revised(section, lambda statement: [by_id[statement.id]])


def _followed_by(section: Section, quotes: Sequence[Block]) -> Section:
    own = [block for block in section.blocks if not isinstance(block, Section)]
    within = [block for block in section.blocks if isinstance(block, Section)]
    return replace(section, blocks=(*own, *quotes, *within))
