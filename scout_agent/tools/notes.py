"""save_note: the model points at passages, and code copies them."""

from collections.abc import Iterable

from pydantic import Field

from scout_agent.errors import SourceError
from scout_agent.journal import events as ev
from scout_agent.journal.files import Journal
from scout_agent.llm.parsing import Shape
from scout_agent.report.evidence import Note, Quote
from scout_agent.report.marks import notes_behind
from scout_agent.sources.store import labels_in
from scout_agent.text.wording import abridged, count
from scout_agent.tools.tool import Observation, StepContext, Tool

LONGEST_ANSWER = 200


class SaveNote(Shape):
    passages: list[str] = Field([], description='Labels, such as "4.2", the most important first')
    answer: str = Field("", description="Only if asked for: the name or value itself")
    missing: str = Field("", description="What was sought in vain, in a few words")


async def save_note(context: StepContext, call: SaveNote) -> Observation:
    labels = [label for label in labels_in(" ".join(call.passages)) if label in context.shown]
    if call.passages and not labels:
        raise SourceError('none of those was shown; give labels like "4.2", as strings')
    keep(context.journal, context.step.id, map(context.searcher.store.quote, labels))
    context.answer = abridged(call.answer, LONGEST_ANSWER) or context.answer
    context.missing = abridged(call.missing, LONGEST_ANSWER)
    return Observation(f"{count(len(labels), 'passage')} kept")


SAVE_NOTE = Tool("save_note", SaveNote, save_note, "Keep passages for the writer.", reads=False)


def keep(journal: Journal, step: int, quotes: Iterable[Quote]) -> None:
    """A note for each quote that none holds yet. A step's find counts even if the thread had it."""
    for quote in quotes:
        if not notes_behind(
            [quote], {n: k for n, k in journal.state.notes.items() if k.step or not step}
        ):
            journal.emit(ev.NoteSaved(Note(journal.state.last_note + 1, step, (quote,))))
