"""The notes that a role writes from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from scout_agent.journal.state import AgentState
from scout_agent.llm.request import tokens_in
from scout_agent.report.evidence import Note, Source
from scout_agent.sources.ranking import in_turns
from scout_agent.text.passages import Passage, rank
from scout_agent.tools.showing import under_sources


@dataclass
class Material:
    notes: Sequence[Note]  # those that matter most come first
    sources: Mapping[int, Source]
    most_tokens: float = float("inf")
    left_out: int = 0  # of the last prompt, for want of room

    def text(self, tokens: int) -> str:
        """As many notes as fit, source by source."""
        kept, room = len(self.notes), min(tokens, self.most_tokens)
        while (size := tokens_in(text := self._laid_out(self.notes[:kept]))) > room and kept:
            kept = min(kept - 1, int(kept * max(room, 0) / size))
        self.left_out = len(self.notes) - kept
        return text or "None."

    def _laid_out(self, notes: Iterable[Note]) -> str:
        named = [(f"n{note.id}", quote) for note in notes for quote in note.quotes]
        named.sort(key=lambda pair: (pair[1].source, pair[1].start))
        return under_sources(named, self.sources)


def all_notes(state: AgentState) -> Material:
    """Each step's first note before any step's second."""
    by_step = sorted(state.notes.values(), key=lambda note: note.step)
    notes = in_turns(list(own) for _, own in groupby(by_step, lambda note: note.step))
    return Material(notes, state.sources)


def notes_on(
    subjects: Sequence[str], state: AgentState, most_tokens: int, first: Iterable[int] = ()
) -> Material:
    """Those numbered `first`, then the best for each subject in turn."""
    notes = list(state.notes.values())
    texts = ("\n".join(f"{q.context}\n{q.text}" for q in note.quotes) for note in notes)
    passages = [Passage(0, len(text), text) for text in texts]
    best = in_turns([notes[index] for index, _ in rank(passages, one)] for one in subjects)
    chosen = dict.fromkeys([*(state.notes[n] for n in first if n in state.notes), *best])
    return Material(list(chosen), state.sources, most_tokens)
