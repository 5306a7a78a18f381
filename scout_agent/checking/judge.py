"""Rules on statements: code refuses what is certainly wrong, and a model judges the meaning."""

import asyncio
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scout_agent.checking.controls import control
from scout_agent.errors import ModelError, TooLong
from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape
from scout_agent.llm.request import Request, tokens_in
from scout_agent.report.verdicts import Verdict
from scout_agent.roles.prompting import prompt
from scout_agent.text.figures import check_figures
from scout_agent.text.matching import match

BATCH = 60
PROMPT_TOKENS = 1200  # the judge's instructions and the control
CANNOT_JUDGE = "The model passed a statement that was plainly false, so it cannot judge."
NO_RULING = "The model gave no ruling on some statements."


@dataclass(frozen=True)
class Case:
    text: str
    quotes: Sequence[str]  # as `readings` gives them
    kind: Literal["fact", "lead", "reasoning", "code", "label"] = "fact"
    remark: str = ""  # what code has noticed, for the judge to look at


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    score: float
    reason: str = ""
    is_final: bool = True  # False where a model's ruling was needed and none was had
    used: tuple[int, ...] = ()  # for a lead or code, the positions of the quotes that back it


class Objection(Shape):
    n: int
    why: str = ""


class Finding(Shape):
    n: int
    quotes: list[str] = []


class Verdicts(Shape):
    unsupported: list[Objection] = []
    supported: list[int] = []
    found: list[Finding] = []


class Judge:
    def __init__(self, model: Model | None, goal: str = "") -> None:
        """The goal's own figures and links may be repeated without a quote."""
        self._model, self._goal = model, goal
        self.failure = ""  # why some ruling is not final

    async def rule(self, cases: Sequence[Case]) -> list[Ruling]:
        """In order, since a statement is read beside its neighbours."""
        rulings = [self._in_code(case) for case in cases]
        if not self._model:
            return rulings
        open_ = {n: self._remarked(case) for n, case in enumerate(cases) if not rulings[n].is_final}
        batches = _batches(open_, self._model.room("judge") - PROMPT_TOKENS - tokens_in(self._goal))
        for ruled in await asyncio.gather(*(self._settle(b, self._model) for b in batches)):
            for number, ruling in ruled.items():
                half = rulings[number].score / 2
                rulings[number] = replace(ruling, score=ruling.score / 2 + half)
        return rulings

    def _in_code(self, case: Case) -> Ruling:
        known = [*case.quotes, self._goal]
        if case.kind != "code" and (links := _missing_links(case.text, known)):
            return Ruling("unsupported", 0, f"its quotes lack {links[0]}")
        if case.kind not in ("fact", "lead"):
            return Ruling("unchecked", 1, "only a model can judge it", is_final=False)
        if not case.quotes:
            return Ruling("unsupported", 0, "no source was found for it")
        found = match(case.text, case.quotes)
        if absent := check_figures(case.text, known).absent:
            return Ruling("unsupported", found.score, f"its quotes lack {', '.join(absent)}")
        return Ruling("matched" if found.ok else "unsupported", found.score, found.reason, False)

    def _remarked(self, case: Case) -> Case:
        if case.kind == "code":
            return case
        # In a fact, a figure that only the goal gives is as doubtful as any.
        known = case.quotes if case.kind in ("fact", "lead") else [*case.quotes, self._goal]
        figures = check_figures(case.text, known)
        if not (doubtful := figures.absent + figures.doubtful):
            return case
        remark = f"{case.remark} Its quotes do not plainly state {', '.join(doubtful)}."
        return replace(case, remark=remark.strip())

    async def _settle(self, batch: dict[int, Case], model: Model) -> dict[int, Ruling]:
        """What one reply leaves open is asked once more, with another control."""
        ruled: dict[int, Ruling] = {}
        for attempt in range(2):
            open_ = {number: case for number, case in batch.items() if number not in ruled}
            try:
                rulings, failure = await self._ask(open_, model, attempt)
            except ModelError as error:
                if isinstance(error, TooLong) and len(open_) > 1:
                    return ruled | await self._in_halves(open_, model)
                self.failure = str(error)
                return ruled
            ruled |= rulings
            if len(ruled) == len(batch):
                return ruled
        self.failure = failure
        return ruled

    async def _in_halves(self, batch: dict[int, Case], model: Model) -> dict[int, Ruling]:
        items, middle = list(batch.items()), len(batch) // 2
        halves = (self._settle(dict(half), model) for half in (items[:middle], items[middle:]))
        first, second = await asyncio.gather(*halves)
        return first | second

    async def _ask(
        self, batch: dict[int, Case], model: Model, attempt: int
    ) -> tuple[dict[int, Ruling], str]:
        """An objection always counts. A pass counts only beside an objection to the control."""
        # Seeded by the text, so that the same draft is always asked about in the same way.
        chance = random.Random(f"{attempt} {[case.text for case in batch.values()]}")
        false, quote = control(chance)
        shown: list[tuple[int | None, Case]] = list(batch.items())
        shown.insert(place := chance.randint(0, len(shown)), (None, Case(false, [quote])))
        quotes = dict.fromkeys(quote for _, case in shown for quote in case.quotes)
        names = {quote: f"Q{n}" for n, quote in enumerate(quotes, 1)}
        messages = prompt(
            "judge",
            goal=f"The report's goal: {self._goal}\n" if self._goal else "",
            quotes="\n\n".join(f"{name} {quote}" for quote, name in names.items()),
            statements="\n".join(_listed(n, case, names) for n, (_, case) in enumerate(shown, 1)),
        )
        given = await model.ask_for(Verdicts, Request("judge", messages))
        objections = {o.n: o.why or "its quotes do not back it" for o in given.unsupported}
        found = {finding.n: finding.quotes for finding in given.found}
        is_reading = place + 1 in objections
        rulings = {}
        for n, (number, case) in enumerate(shown, 1):
            if number is not None and n in objections:
                rulings[number] = Ruling("unsupported", 0, objections[n])
            elif number is not None and is_reading and (n in given.supported or found.get(n)):
                used = (
                    i for i, quote in enumerate(case.quotes) if names[quote] in found.get(n, ())
                )
                rulings[number] = Ruling("supported", 1, used=tuple(used))
        return rulings, CANNOT_JUDGE if place + 1 in given.supported else NO_RULING


def _listed(number: int, case: Case, names: dict[str, str]) -> str:
    quotes = ", ".join(names[quote] for quote in case.quotes) or "no quotes"
    text = f"\n```\n{case.text}\n```\n" if case.kind == "code" else case.text
    remark = f" NOTE: {case.remark}" if case.remark else ""
    return f"{number}. ({case.kind}) {text} <{quotes}>{remark}"


def _missing_links(text: str, quotes: Sequence[str]) -> list[str]:
    links = (url.rstrip(".,;)`") for url in re.findall(r"(?:https?://|www\.)\S+", text))
    return [url for url in links if not any(url in quote for quote in quotes)]


def _batches(cases: dict[int, Case], room: int) -> Iterator[dict[int, Case]]:
    batch, texts, tokens = dict[int, Case](), set[str](), 0
    for number, case in cases.items():
        own = {case.text, case.remark, *case.quotes}
        if batch and (len(batch) == BATCH or tokens + tokens_in(list(own - texts)) > room):
            yield batch
            batch, texts, tokens = {}, set(), 0
        batch[number] = case
        tokens += tokens_in(list(own - texts)) + 10
        texts |= own
    if batch:
        yield batch
