"""The judge's call: statements beside their numbered quotes, and its ruling on each."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from pydantic import model_validator

from scout_agent.llm.client import Model
from scout_agent.llm.parsing import Shape, terse_schema
from scout_agent.llm.request import Request
from scout_agent.report.blocks import Statement
from scout_agent.report.citing import lines_of
from scout_agent.report.evidence import Quote, Source, attribution
from scout_agent.roles.prompting import prompt
from scout_agent.text.figures import missing_figures
from scout_agent.text.wording import set_off

TAGS = {"fact": "(fact) ", "unconfirmed": "(from memory) ", "code": "(code) ", "label": "(label) "}


class Ruling(NamedTuple):
    kind: Literal["failed", "fact", "sound", "known"]
    lines: tuple[Quote, ...] = ()  # that back it
    why: str = ""


class Numbered(Shape):
    n: int

    @model_validator(mode="before")
    @classmethod
    def _from_number(cls, value: object) -> object:
        return {"n": value} if isinstance(value, int) else value


class Failure(Numbered):
    why: str = ""


class Pass(Numbered):
    at: list[str] = []


class Rulings(Shape):
    failed: list[Failure] = []
    facts: list[Pass] = []
    sound: list[Pass | int] = []
    known: list[Pass | int] = []


async def rule(
    model: Model,
    statements: Sequence[Statement],
    sources: Mapping[int, Source],
    goal: str,
    context: str,
) -> dict[int, Ruling]:
    """By position. A reply that does not fit the statements is void, as one counted from 0 is."""
    lines = {line for s in statements for quote in s.quotes for line in lines_of(quote)}
    ordered = sorted(lines, key=lambda line: (line.source, line.start, line.end, line.context))
    numbers = {line: number for number, line in enumerate(ordered, 1)}
    messages = prompt(
        "judge",
        goal=f"The report's goal: {set_off(goal)}\n" if goal else "",
        context=f"\nOther parts of the report, checked apart:\n│ {set_off(context)}\n"
        * bool(context),
        quotes=_quotes(numbers, sources),
        statements="\n".join(
            f"{n}. {_statement(statement, numbers)}" for n, statement in enumerate(statements, 1)
        ),
    )
    schema = terse_schema(Rulings)
    for listed in schema["properties"].values():  # or a weak model counts on without end
        listed["maxItems"] = len(statements)
    given = await model.ask_for(Rulings, Request("judge", messages, schema=schema))

    def passed(kind: Literal["fact", "sound", "known"], one: Pass | int) -> tuple[int, Ruling]:
        if isinstance(one, int):
            return one, Ruling(kind)
        named = (n for n in _numbers_in(" ".join(one.at)) if 1 <= n <= len(ordered))
        return one.n, Ruling(kind, tuple(ordered[n - 1] for n in named))

    # Of two rulings on one statement the later stands, and so the more doubtful.
    rulings = dict(
        [
            *(passed("sound", one) for one in given.sound),
            *(passed("fact", one) for one in given.facts),
            *(passed("known", one) for one in given.known),
            *((one.n, Ruling("failed", why=one.why)) for one in given.failed),
        ]
    )
    if not all(1 <= number <= len(statements) for number in rulings):
        return {}
    return {number - 1: ruling for number, ruling in rulings.items()}


def _numbers_in(text: str) -> list[int]:
    ranges = re.findall(r"(\d{1,4})(?:\s?[-–]\s?Q?(\d{1,4}))?", text)
    return [n for first, last in ranges for n in range(int(first), int(last or first) + 1)]


def _quotes(numbers: Mapping[Quote, int], sources: Mapping[int, Source]) -> str:
    shown = []
    for about, lines in groupby(numbers, lambda line: attribution(line, sources[line.source])):
        shown.append(f"§ {set_off(about)}")
        shown += (f"Q{numbers[line]} {set_off(line.text)}" for line in lines)
    return "\n".join(shown) or "None."


def _statement(statement: Statement, numbers: Mapping[Quote, int]) -> str:
    own = sorted({numbers[line] for quote in statement.quotes for line in lines_of(quote)})
    runs = (
        [n for _, n in run] for _, run in groupby(enumerate(own), lambda pair: pair[1] - pair[0])
    )
    named = ", ".join(f"Q{run[0]}" + f"-{run[-1]}" * (len(run) > 1) for run in runs)
    parts = [TAGS.get(statement.kind, "") + set_off(statement.in_context)]
    if named:
        parts.append(f"<{named}>")
    for calculation in statement.calculations:
        origins = (
            f"{given.name} = {given.value}"
            + (f" from Q{numbers.get(given.quote)}" if given.quote else " assumed")
            for given in calculation.inputs
        )
        parts.append(
            f"WORKING: {calculation.formula} = {calculation.result}; {'; '.join(origins)}."
        )
    if own and statement.kind not in ("code", "label"):
        stated = [f"{quote.context}\n{quote.text}" for quote in statement.quotes]
        stated += map(str, statement.calculations)
        if doubtful := missing_figures(statement.text, stated):
            parts.append(f"NOTE: its quotes do not plainly state {', '.join(doubtful)}.")
    return " ".join(parts)
