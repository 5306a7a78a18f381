"""save_note: the model points at passages, and code copies the quotes."""

import re
from collections.abc import Sequence

from pydantic import Field

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.llm.parsing import Shape
from scout_agent.report.evidence import Note, Quote, readings
from scout_agent.sources.store import Label, labels_in
from scout_agent.text.figures import check_figures
from scout_agent.tools.calculator import worked
from scout_agent.tools.tool import Observation, StepContext, Tool

MOST_QUOTES = 12


class SaveNote(Shape):
    claim: str = Field(min_length=1, max_length=2000)
    passages: list[str] = Field(
        description='Labels, such as ["4.2"]; for an inference, also notes, such as "n3"'
    )
    calculation: str = Field(
        "", max_length=1000, description='The arithmetic behind derived figures, ";" between sums'
    )


async def save_note(context: StepContext, call: SaveNote) -> Observation:
    state = context.journal.state
    labels, earlier = _named(context, " ".join(call.passages))
    quotes = [*map(context.searcher.store.quote, labels)]
    quotes = list(dict.fromkeys(quotes + [quote for note in earlier for quote in note.quotes]))
    if len(quotes) > MOST_QUOTES:
        raise SourceError(f"not saved: more than {MOST_QUOTES} passages; split the claim")
    sums = [note.calculation for note in earlier if note.calculation]
    evidence = readings(quotes, state.sources, sums)
    # The goal's own figures, such as the year or version asked about, are no invention.
    asked = [state.request.goal, context.question]
    figures = check_figures(call.claim, evidence)
    # Models fill the field with "none" or with prose; it counts only where a figure needs it.
    if re.search(r"\d.*[-+*/×÷^(]|\(.*\d", call.calculation) and (
        figures.absent or figures.doubtful
    ):
        sums += worked(call.calculation, call.claim, [*evidence, *asked])
    if absent := check_figures(call.claim, readings(quotes, state.sources, sums) + asked).absent:
        raise SourceError(
            f"not saved: the passages do not state {', '.join(absent)}. Add the label of a passage"
            " that does, write the figure as the passage does, or give its sum in `calculation`."
        )
    premises = tuple(note.id for note in earlier)
    note = keep(context.journal, context.step, call.claim, quotes, premises, "; ".join(sums))
    sites = ", ".join(dict.fromkeys(state.sources[quote.source].site for quote in quotes))
    return Observation(
        f"note {note.id}, {sites}", f"Saved as n{note.id}. {note.calculation}".strip()
    )


SAVE_NOTE = Tool(
    "save_note",
    SaveNote,
    save_note,
    "Keep one finding for the report, with the labels of the passages that state it.",
    may_repeat=True,
)


def _named(context: StepContext, named: str) -> tuple[list[Label], list[Note]]:
    notes = context.journal.state.notes
    labels = labels_in(named)
    premises = dict.fromkeys(int(n) for n in re.findall(r"\b[nN](\d{1,9})", named))
    unknown = [str(label) for label in labels if label not in context.shown]
    unknown += [f"n{number}" for number in premises if number not in notes]
    if unknown or not (labels or premises):
        raise SourceError(
            f"not saved: {', '.join(unknown) or repr(named)} is no label that was shown."
            ' Give the labels in square brackets before the passages, such as "4.2".'
        )
    return labels, [notes[number] for number in premises]


def keep(
    journal: Journal,
    step: int,
    claim: str,
    quotes: Sequence[Quote],
    premises: tuple[int, ...] = (),
    calculation: str = "",
) -> Note:
    claim, quotes = " ".join(claim.split()), tuple(quotes)
    for note in journal.state.notes_of(step):
        if (note.claim, note.quotes) == (claim, quotes):
            return note
    note = Note(journal.state.last_note + 1, step, claim, quotes, premises, calculation)
    journal.emit(ev.NoteSaved(note))
    return note
