"""save_note: the model points at passages, and code copies the quotes."""

import math
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from pydantic import Field

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.llm.parsing import Shape
from scout_agent.report.evidence import Note, Quote, readings
from scout_agent.sources.shelf import Label
from scout_agent.text import quantities
from scout_agent.text.figures import missing_figures
from scout_agent.tools.calculator import MAX_CHARS, evaluate
from scout_agent.tools.desk import Desk
from scout_agent.tools.registry import Observation, Tool, Workspace

MAX_QUOTES = 6
UNIT_FACTORS = {2, 7, 12, 24, 52, 60, 365, 1024, 3600, 8760}


class SaveNote(Shape):
    """Keep one fact for the report, with the labels of the passages that state it."""

    claim: str = Field(min_length=1, max_length=800)
    passages: list[str] = Field(
        description='Labels, such as ["4.2"]; for an inference, also notes, such as "n3"'
    )
    calculation: str = Field(
        "", max_length=MAX_CHARS, description="The arithmetic behind a derived figure"
    )


async def save_note(space: Workspace, call: SaveNote) -> Observation:
    desk, named = space.desk, " ".join(call.passages)
    labels = [Label(int(s), int(n)) for s, n in re.findall(r"(\d{1,9})\.(\d{1,9})", named)]
    premises = tuple(dict.fromkeys(int(n) for n in re.findall(r"\b[nN](\d{1,9})", named)))
    unknown = [str(label) for label in labels if label not in space.shown]
    unknown += [f"n{number}" for number in premises if number not in desk.state.notes]
    if unknown or not (labels or premises):
        raise SourceError(
            f"not saved: {', '.join(unknown) or repr(named)} is no label that was shown"
        )
    earlier = [desk.state.notes[number] for number in premises]
    quotes = [*map(desk.shelf.quote, labels), *(quote for note in earlier for quote in note.quotes)]
    quotes = list(dict.fromkeys(quotes))
    if len(quotes) > MAX_QUOTES:
        raise SourceError(f"not saved: more than {MAX_QUOTES} passages; split the claim")
    sums = [note.calculation for note in earlier if note.calculation]
    # Models fill the field with "none" or with prose; it counts only where a figure needs it.
    if call.calculation and missing_figures(call.claim, readings(quotes, desk.state.sources, sums)):
        sums.append(_worked(call, readings(quotes, desk.state.sources, sums)))
    if missing := missing_figures(call.claim, readings(quotes, desk.state.sources, sums)):
        raise SourceError(f"not saved: the passages do not state {', '.join(missing)}")
    note = keep(desk, space.step, call.claim, quotes, premises, "; ".join(sums))
    sites = ", ".join(dict.fromkeys(desk.state.sources[quote.source].site for quote in quotes))
    return Observation(
        f"Saved as n{note.id}. {note.calculation}".strip(), f"note {note.id}, {sites}"
    )


def keep(
    desk: Desk,
    step: int,
    claim: str,
    quotes: Sequence[Quote],
    premises: tuple[int, ...] = (),
    calculation: str = "",
) -> Note:
    claim, notes = " ".join(claim.split()), desk.state.notes
    same = (
        n for n in notes.values() if (n.step, n.claim, n.quotes) == (step, claim, tuple(quotes))
    )
    if not (note := next(same, None)):
        note = Note(len(notes) + 1, step, claim, tuple(quotes), premises, calculation)
        desk.emit(ev.NoteSaved(note))
    return note


def _worked(call: SaveNote, evidence: list[str]) -> str:
    """A figure may enter a sum only from the quotes, or else a sum could launder any figure."""
    expression = call.calculation.partition("=")[0].strip()
    result, operands = evaluate(expression)
    dates, amounts = quantities.find("\n".join(evidence))
    stated = {float(abs(value)) for amount in amounts for value, _ in _values(amount)}
    foreign = [n for n in operands if n not in stated | {date.year for date in dates}]
    factors = UNIT_FACTORS | {len(operands) - 1}  # the divisor of a mean
    invented = [n for n in foreign if n not in factors and not (n and math.log10(n).is_integer())]
    if invented or len(foreign) == len(operands):
        figures = ", ".join(f"{n:.15g}" for n in invented or foreign)
        raise SourceError(f"not saved: the calculation uses {figures}, which no passage states")
    # The result as the claim rounds it and with the claim's unit, which arithmetic cannot know.
    for amount in quantities.find(call.claim)[1]:
        for value, step in _values(amount):
            if abs(abs(value) - abs(Decimal(result))) <= min(step / 2, abs(value) / 20):
                return f"{expression} = {result}, or {call.claim[amount.start : amount.end]}"
    return f"{expression} = {result}"


def _values(amount: quantities.Amount) -> Iterator[tuple[Decimal, Decimal]]:
    """Each way to read an amount, with the step of its last digit: 2.5 million is also 2.5."""
    for value in amount.values:
        step = Decimal(10) ** int(value.normalize().as_tuple().exponent)
        yield from ((value * scale, step * scale) for scale in (1, amount.scale))


SAVE_NOTE = Tool("save_note", SaveNote, save_note, may_repeat=True)
