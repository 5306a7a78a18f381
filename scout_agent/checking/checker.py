"""Has a draft's statements judged, as they stream and as they are edited."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import replace

from scout_agent.checking.drafts import current_version
from scout_agent.checking.judge import Judge
from scout_agent.checking.looking import Looking
from scout_agent.checking.working import with_inputs
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.pacing import cancel, in_thread
from scout_agent.report.blocks import Statement
from scout_agent.report.citing import cite
from scout_agent.report.draft import Draft, statements_of, with_rulings
from scout_agent.report.edits import as_written
from scout_agent.report.evidence import Quote
from scout_agent.report.parsing import parse, with_own_marks
from scout_agent.roles.prompting import goal_of
from scout_agent.sources.searcher import Searcher
from scout_agent.text.passages import Passage, rank
from scout_agent.tools.notes import keep

BATCH_CHARS = 2200  # a batch is worth its instructions, and the last is soon judged
KNOWN = "known]"
OPENING_CHARS, CONTEXT_CHARS = 700, 3500  # of the draft's opening, and of what is near a batch
# Before a heading or a paragraph, so that a lead-in stays with its list, table or code.
BREAK = re.compile(r"```|\n\n(?=[^\s|`\d-])(?!\* )")


class Checker:
    def __init__(self, journal: Journal, searcher: Searcher, judge: Judge) -> None:
        self._journal, self._state, self._judge = journal, journal.state, judge
        self._looking = Looking(journal, searcher)
        self._checks: dict[str, asyncio.Task[None]] = {}  # by statement
        self._followed = self._looked = 0  # how far into the streaming draft

    async def close(self) -> None:
        await cancel(*self._checks.values())
        await self._looking.close()

    def follow(self, markdown: str) -> None:
        """Begin to judge the paragraphs of a streaming draft that are complete."""
        self._look_ahead(markdown)
        self._followed = min(self._followed, len(markdown))
        if len(markdown) < self._followed + BATCH_CHARS:
            return
        end, in_code = 0, False
        for found in BREAK.finditer(markdown):
            in_code ^= found[0] == "```"
            if not in_code and found[0] != "```":
                end = found.start()
        if end >= self._followed + BATCH_CHARS:
            self._followed = end
            self._begin(parse(with_own_marks(markdown[:end]), self._state.notes))

    def _look_ahead(self, markdown: str) -> None:
        """The search for a known fact's quote takes longer than the rest of its paragraph."""
        end = markdown.rfind(KNOWN) + len(KNOWN)
        if end >= len(KNOWN) and end != self._looked:
            self._looked = end
            paragraph = markdown[:end].rpartition("\n\n")[2]
            for statement in statements_of(parse(paragraph, {})):
                if statement.kind == "unconfirmed":
                    self._looking.for_fact(statement)

    async def check(self, draft: Draft) -> None:
        """Judge all of it that has no ruling. What the judge fails to rule on stays unchecked."""
        self._begin(draft)
        own = (self._checks.get(statement.id) for statement in statements_of(draft))
        await asyncio.gather(*set(filter(None, own)))

    def _begin(self, draft: Draft) -> None:
        draft = with_rulings(draft, self._state.rulings)
        unchecked = (s for s in statements_of(draft) if s.verdict == "unchecked")
        if waiting := {s.id: s for s in unchecked if s.id not in self._checks}:
            checking = asyncio.create_task(self._check(list(waiting.values()), draft))
            self._checks |= dict.fromkeys(waiting, checking)

    async def _check(self, statements: list[Statement], draft: Draft) -> None:
        context = _context(draft, {statement.id for statement in statements})
        if self._state.inherited and not self._state.is_revision:
            context += _of_report(current_version(self._state), statements)
        prepared = await asyncio.gather(*(self._with_evidence(s, draft) for s in statements))
        ruled = await self._rule(prepared, context)
        # What the judge took for a fact from memory is looked for as well, and judged with that.
        marked = {statement.id for statement in statements if statement.kind == "unconfirmed"}
        recalled = [s for s in ruled if s.kind == "unconfirmed" and s.id not in marked]
        found = await asyncio.gather(*map(self._looking.for_fact, recalled))
        again = [_with(s, quotes) for s, quotes in zip(recalled, found, strict=True) if quotes]
        ruled += await self._rule(again, context)
        settled = [s for s in {s.id: s for s in ruled}.values() if s.verdict != "unchecked"]
        for statement in settled:
            if statement.verdict == "supported":
                keep(self._journal, 0, statement.quotes)
        self._journal.emit(ev.Judged(tuple(settled), self._judge.is_credulous))

    async def _rule(self, statements: Sequence[Statement], context: str) -> list[Statement]:
        self._judge.goal = goal_of(self._state)  # steering may have added to it
        failed = [statement for statement in statements if statement.verdict == "unsupported"]
        open_ = [statement for statement in statements if statement not in failed]
        return failed + await self._judge.rule(open_, context, self._kept(of_user=False))

    async def _with_evidence(self, statement: Statement, draft: Draft) -> Statement:
        if statement.calculations:
            nearby = f"{_words_near(statement, draft)} {self._state.request.goal}"
            return await in_thread(with_inputs, statement, self._kept(of_user=True), nearby)
        if statement.kind == "unconfirmed":
            return _with(statement, await self._looking.for_fact(statement))
        if statement.kind == "reasoning" and not statement.quotes:
            return _with(statement, self._looking.restated_by(statement, self._kept(of_user=False)))
        return statement

    def _kept(self, of_user: bool) -> list[Quote]:
        quotes = (quote for note in self._state.notes.values() for quote in note.quotes)
        return [q for q in quotes if of_user or not self._state.sources[q.source].is_users_message]


def _with(statement: Statement, quotes: list[Quote]) -> Statement:
    return replace(statement, citations=cite(statement.quotes + quotes), premises=())


def _words_near(statement: Statement, draft: Draft) -> str:
    """Of its block and the two before, where an assumption would be stated."""
    place = next(n for n, piece in enumerate(draft) if statement in piece.statements)
    return " ".join(s.text for s in statements_of(draft[max(place - 2, 0) : place + 1]))


def _context(draft: Draft, judged: set[str]) -> str:
    """The opening, and the blocks nearest to those that are judged, such as code they speak of."""
    places = [n for n, piece in enumerate(draft) if any(s.id in judged for s in piece.statements)]
    others = {
        n: as_written([piece], {})
        for n, piece in enumerate(draft)
        if not all(s.id in judged or not s.text for s in piece.statements)
    }
    shown = {n: text[:OPENING_CHARS] for n, text in others.items() if n < 2}
    room = CONTEXT_CHARS
    for number in sorted(others, key=lambda n: min(abs(n - place) for place in places)):
        if (room := room - len(others[number])) < 0:
            break
        shown[number] = others[number]
    return "\n".join(text for _, text in sorted(shown.items()))


def _of_report(report: Draft, statements: Sequence[Statement]) -> str:
    """The blocks that an answer is likeliest to speak of."""
    texts = (as_written([piece], {})[:CONTEXT_CHARS] for piece in report)
    blocks = [Passage(0, len(text), text) for text in texts]
    best = rank(blocks, " ".join(statement.text for statement in statements))
    return "".join(f"\n{blocks[index].text}" for index, _ in best)[:CONTEXT_CHARS]
