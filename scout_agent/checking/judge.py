"""Rules on statements: a model says what kind each is and which sentence or row backs it, and code
refuses what it can see is wrong.
"""

import asyncio
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random

from scout_agent.checking import rules
from scout_agent.checking.controls import controls
from scout_agent.errors import ModelError, TooLong
from scout_agent.llm.client import Model
from scout_agent.llm.request import tokens_in
from scout_agent.report.backing import backing_of
from scout_agent.report.blocks import Statement
from scout_agent.report.citing import cite, holds, joined, lines_of, verbatim
from scout_agent.report.evidence import Quote, Source, readings
from scout_agent.roles import judge
from scout_agent.roles.judge import Ruling
from scout_agent.text.matching import match

BATCH = 60
CITED, RECALLED = -1, -2  # the numbers of the controls: one with a quote, and one from memory
PROMPT_TOKENS = 1400  # the judge's instructions and the controls
CANNOT_JUDGE = "The model passed a statement that was plainly false, so it cannot judge."
NO_RULING = "The model gave no usable ruling on some statements."
NO_SOURCE = "no source was found for it"


class Judge:
    """A statement that is put to it as a fact must be one. One put as reasoning may be any kind."""

    def __init__(self, model: Model | None, goal: str, sources: Mapping[int, Source]) -> None:
        """The goal's own figures and links may be repeated without a quote."""
        self._model, self.goal, self._sources = model, goal, sources
        self.failure = ""  # why some statement is still unchecked
        self.is_credulous = False  # it has vouched for a false statement from memory

    async def rule(
        self, statements: Sequence[Statement], context: str = "", spare: Sequence[Quote] = ()
    ) -> list[Statement]:
        """Each with its verdict, which stays `unchecked` where the model gave none.

        `context` is the text around them. Controls are made from the `spare` quotes.
        """
        prose = (statement.text for statement in statements if statement.kind != "label")
        around = [context, *prose, *self._read(spare)]
        ruled = {n: self._in_code(statement, around) for n, statement in enumerate(statements)}
        open_ = {n: s for n, s in ruled.items() if s.verdict == "unchecked"}
        if not self._model:
            return [self._by_wording(s) if n in open_ else s for n, s in ruled.items()]
        room = self._model.room("judge") - PROMPT_TOKENS - tokens_in(self.goal)
        context = context if tokens_in(context) < room / 2 else ""
        batches = self._batches(open_, room - tokens_in(context))
        for settled in await asyncio.gather(*(self._settle(b, context, spare) for b in batches)):
            ruled |= settled
        return list(ruled.values())

    def _read(self, quotes: Iterable[Quote]) -> list[str]:
        return readings(quotes, self._sources)

    def _in_code(self, statement: Statement, around: Sequence[str]) -> Statement:
        known = [*self._read(statement.quotes), self.goal]
        fault = "" if statement.kind == "code" else rules.invented_link(statement, known)
        if statement.kind == "fact" and not statement.quotes:
            fault = NO_SOURCE
        elif statement.kind == "fact" and (absent := rules.absent_figures(statement, known)):
            fault = f"its quotes lack {', '.join(absent)}"
        elif statement.kind == "label" and not statement.column:  # a row's name goes with its cells
            fault = fault or rules.invented_amount(statement, [*known, *around])
        return _failed(statement, fault) if fault else replace(statement, verdict="unchecked")

    def _by_wording(self, statement: Statement) -> Statement:
        if statement.kind != "fact":
            return replace(statement, reason="only a model can judge it")
        found = match(statement.in_context, self._read(statement.quotes))
        ruled = replace(statement, score=found.score, reason=found.reason)
        return replace(ruled, verdict="matched" if found.ok else "unsupported")

    def _batches(self, open_: dict[int, Statement], room: int) -> Iterator[dict[int, Statement]]:
        batch, texts, tokens = dict[int, Statement](), set[str](), 0
        for number, statement in open_.items():
            own = {statement.in_context, *self._read(statement.quotes)}
            if batch and (len(batch) == BATCH or tokens + tokens_in(list(own - texts)) > room):
                yield batch
                batch, texts, tokens = {}, set(), 0
            batch[number] = statement
            tokens += tokens_in(list(own - texts)) + 20
            texts |= own
        if batch:
            yield batch

    async def _settle(
        self, batch: dict[int, Statement], context: str, spare: Sequence[Quote]
    ) -> dict[int, Statement]:
        """What one reply leaves open is asked once more, with other controls."""
        ruled: dict[int, Statement] = {}
        for attempt in range(2):
            open_ = {n: statement for n, statement in batch.items() if n not in ruled}
            try:
                settled, failure = await self._ask(open_, context, spare, attempt)
            except ModelError as error:
                if isinstance(error, TooLong) and len(open_) > 1:
                    items, middle = list(open_.items()), len(open_) // 2
                    for half in (items[:middle], items[middle:]):
                        ruled |= await self._settle(dict(half), "", spare)
                    return ruled
                failure = str(error)
                break
            ruled |= settled
            if len(ruled) == len(batch):
                return ruled
        self.failure = failure
        return ruled

    async def _ask(
        self, batch: dict[int, Statement], context: str, spare: Sequence[Quote], attempt: int
    ) -> tuple[dict[int, Statement], str]:
        """An objection always counts. A pass counts only beside an objection to the control."""
        assert self._model
        # Seeded by the text, so that the same draft is always asked about in the same way.
        chance = Random(ascii([attempt, *(statement.text for statement in batch.values())]))
        shown = list(batch.items())
        for number, false in self._controls(list(batch.values()), spare, chance).items():
            shown.insert(chance.randint(0, len(shown)), (number, false))
        sources = {0: Source(0, "", "Notices"), **self._sources}
        given = await judge.rule(self._model, [s for _, s in shown], sources, self.goal, context)
        rulings = {
            number: given[place] for place, (number, _) in enumerate(shown) if place in given
        }
        cited, recalled = rulings.pop(CITED, None), rulings.pop(RECALLED, None)
        # A judge may misremember, but one that takes a false fact for advice passes anything.
        is_fooled = bool(cited and cited.kind != "failed") or bool(
            recalled and recalled.kind == "sound"
        )
        is_reading = bool(cited) and not is_fooled
        settled = {
            number: self._ruled(batch[number], ruling)
            for number, ruling in rulings.items()
            if is_reading or ruling.kind == "failed"
        }
        if any(statement.kind == "unconfirmed" for statement in settled.values()):
            self.is_credulous |= is_reading and not (recalled and recalled.kind == "failed")
        return settled, CANNOT_JUDGE if is_fooled else NO_RULING

    def _controls(
        self, batch: list[Statement], spare: Sequence[Quote], chance: Random
    ) -> dict[int, Statement]:
        """From quotes that the batch does not use, where there are such."""
        used = [quote for statement in batch for quote in statement.quotes]
        unused = [q for q in spare if not any(holds(q, other) for other in used)]
        topic = " ".join(statement.text for statement in batch)
        (text, quote), *others = controls(chance, unused if unused[1:] else unused + used, topic)
        kinds = {statement.kind for statement in batch}
        made = {
            CITED: Statement(text, cite([quote]), kind="fact" if "fact" in kinds else "reasoning")
        }
        if others and kinds & {"unconfirmed", "reasoning"}:
            made[RECALLED] = Statement(others[0][0], kind="unconfirmed")
        return made

    def _ruled(self, draft: Statement, ruling: Ruling) -> Statement:
        passed = replace(draft, verdict="supported", score=1, reason="", citations=(), premises=())
        if ruling.kind == "failed":
            return _failed(draft, ruling.why or "its quotes do not back it")
        if draft.kind == "label" and ruling.kind == "known":
            return _failed(draft, "it states a fact from memory, which needs a sentence of its own")
        if draft.kind == "label":
            return replace(passed, verdict=None, score=0)
        if draft.kind == "code":
            whole = [q for q in draft.quotes if any(holds(q, line) for line in ruling.lines)]
            return replace(passed, citations=cite(whole or draft.quotes))
        offered = [line for quote in draft.quotes for line in lines_of(quote)]
        inputs = [given.quote for one in draft.calculations for given in one.inputs]
        lines = list(dict.fromkeys([*ruling.lines, *filter(None, inputs)]))
        known = [*self._read([*draft.quotes, *lines]), self.goal]
        if fault := rules.misquotation(draft, [line.text for line in lines or offered], known):
            return _failed(draft, fault)
        passed = replace(passed, text=rules.with_doubts(draft.text, lines or offered))
        if ruling.kind == "fact" or (ruling.kind == "sound" and draft.kind == "fact"):
            return self._as_fact(draft, passed, lines, offered)
        if draft.kind == "fact":
            return _failed(draft, "its quotes do not state it")
        if ruling.kind == "known" or draft.kind == "unconfirmed":
            return replace(passed, kind="unconfirmed")
        return _as_reasoning(passed, joined(lines, draft.quotes))

    def _as_fact(
        self, draft: Statement, passed: Statement, lines: list[Quote], offered: list[Quote]
    ) -> Statement:
        """With the lines that the judge named, and any other that one of its figures needs."""
        lines = lines or backing_of(draft).shown
        if not lines and draft.kind == "fact":
            return _failed(draft, NO_SOURCE)
        if not lines:
            return replace(passed, kind="unconfirmed")
        absent = rules.absent_figures(draft, self._read(lines))
        for line in offered:
            if absent and len(
                left := rules.absent_figures(draft, self._read([*lines, line]))
            ) < len(absent):
                lines, absent = [*lines, line], left
        quotes = joined(lines, draft.quotes)
        lacking = rules.absent_figures(draft, [*self._read(lines), self.goal])
        # Only its row's or column's name has the figure, so to place it there was an inference.
        if lacking and draft.kind != "fact" and not rules.has_figures(draft.text):
            return _as_reasoning(passed, quotes)
        if lacking:
            hint = "; a derived figure needs a formula"
            return _failed(draft, f"its quotes lack {', '.join(lacking)}{hint}")
        is_assumed = any(not given.quote for one in draft.calculations for given in one.inputs)
        if draft.kind != "fact" and (absent or is_assumed):  # a figure in it is the user's own
            return _as_reasoning(passed, quotes)
        score = (1 + match(draft.in_context, self._read(quotes)).score) / 2
        return replace(passed, kind="fact", citations=cite(quotes), score=score)


def _failed(statement: Statement, reason: str) -> Statement:
    return replace(statement, verdict="unsupported", score=0, reason=reason)


def _as_reasoning(passed: Statement, quotes: list[Quote]) -> Statement:
    if not (quotes or passed.calculations) and re.search("[:：]$", passed.text):
        return replace(passed, kind="label", verdict=None, score=0)
    return replace(passed, kind="reasoning", premises=tuple(map(verbatim, quotes)))
